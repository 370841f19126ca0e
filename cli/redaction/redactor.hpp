// Takes out of an input what no plugin can read, before anything else sees it. What is not there
// cannot get into a report, however the run ends. docs/formats.md has the rules.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "cli/redaction/field_tree.hpp"
#include "model/scenario/scenario.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {
class Release;
}

namespace schedcheck::redaction {

/// A value that is about to be dropped or replaced: a scalar, or an empty list or map.
struct UnreadValue {
  /// The object or the plugin, and the way from there to the value.
  std::string place;
  /// The same without the name of the object and the positions in lists.
  std::string field;
  Value value;
};

class Redactor {
 public:
  /// Is asked about each unread value, and says whether it stays after all.
  using Exemption = std::function<bool(const UnreadValue&)>;

  /// `plugins` are all of the user's, those of the world among them. The reads of a remote plugin
  /// are not known, and count for nothing.
  Redactor(const World& world, const std::vector<Document>& plugins,
           std::span<const Release> releases);
  Redactor(const Scenario& scenario, std::span<const Release> releases);

  void redact(World& world, const Exemption& exemption = {});
  void redact(Scenario& scenario, const Exemption& exemption = {});

  /// The numbers of the Symbols of all texts that are read, or that a schema allows.
  std::unordered_set<std::uint32_t> readTexts() const;

 private:
  class Walk;

  void redact(SchedulerConfig& config, const Exemption& exemption);
  void redact(Change& change, const Exemption& exemption);
  void redact(Object& object, const Exemption& exemption);
  Value placeholderFor(const Value& scalar, const FieldNode& node);

  FieldTree tree_;
  /// The values that have been replaced, numbered from 1.
  std::unordered_map<Value, std::size_t, ValueHash> numbers_;
};

/// The configuration, the plugins and the changes of the scenario.
World worldOf(const Scenario& scenario);

}  // namespace schedcheck::redaction
