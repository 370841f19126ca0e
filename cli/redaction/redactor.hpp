// Removes from an input every field that no plugin can read, such as `env`, before the checker sees
// it. A secret that is no longer in the input cannot get into a report, however the run ends.
// docs/formats.md has the rules.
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
  /// The name of the object or the plugin, followed by the path from there to the value.
  std::string path;
  /// The kind or the plugin, followed by the path without list indices. It is the same for this
  /// field in every object.
  std::string field;
  Value value;
};

class Redactor {
 public:
  /// A callback that is given each unread value, and returns true to keep it unchanged.
  using Exemption = std::function<bool(const UnreadValue&)>;

  /// Analyses what the model and the plugins can read of the world. `plugins` must have all of the
  /// user's plugins, including those of the world. A remote plugin has no text to analyse, and is
  /// taken to read nothing; remote_reports.hpp deals with those.
  Redactor(const World& world, const std::vector<Document>& plugins,
           std::span<const Release> releases);
  Redactor(const Scenario& scenario, std::span<const Release> releases);

  void redact(World& world, const Exemption& exemption = {});
  void redact(Scenario& scenario, const Exemption& exemption = {});

  /// The values that occur in a field whose content is read, or that a schema lists in an enum, as
  /// the numbers of their Symbols.
  std::unordered_set<std::uint32_t> readTexts() const;

 private:
  class Walk;

  void redact(SchedulerConfig& config, const Exemption& exemption);
  void redact(Change& change, const Exemption& exemption);
  void redact(Object& object, const Exemption& exemption);
  Value placeholderFor(const Value& scalar, const FieldNode& node);

  FieldTree tree_;
  /// The number in the placeholder of each value that has been replaced, counting from 1.
  std::unordered_map<Value, std::size_t, ValueHash> numbers_;
};

/// The steps of the scenario that are changes.
std::vector<Change> changesIn(const Scenario& scenario);

/// A world with the configuration, the plugins and the changes of the scenario.
World worldOf(const Scenario& scenario);

}  // namespace schedcheck::redaction
