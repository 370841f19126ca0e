// Which scheduler the reference plays: a set of features and a set of defects.
#pragma once

#include <bitset>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reference/releases/defect.hpp"
#include "reference/releases/feature.hpp"

namespace schedcheck {

/// A minor release has the features and the defects whose rows name it.
struct ReleaseRow {
  int minor;
  /// The patch release that it stands for.
  int patch;
  /// A binary of it has been seen to do what the reference does.
  bool confirmed;

  std::string name() const { return "1." + std::to_string(minor); }
  std::string version() const { return name() + "." + std::to_string(patch); }
};

/// Oldest first.
const std::vector<ReleaseRow>& releaseRows();
constexpr const char* defaultRelease = "1.34";
/// The default release without its defects.
constexpr const char* idealRelease = "ideal";

/// The names in a list such as "1.25,1.29..1.34,ideal", each once.
std::vector<std::string> expandReleases(const std::string& list);

class Release {
 public:
  /// Fails with the known names if there is no such release.
  static Release named(const std::string& name);
  /// `ideal`, with what the defect needs in order to show, but without the defect.
  static Release baselineOf(const Defect& defect);

  /// Applies a list such as "SchedulerAsyncPreemption=false,...". A release of upstream's gets the
  /// defects that go with those gates. It fails on a setting that the release does not have, unless
  /// `passedOver` is there to receive it.
  Release withGates(const std::string& gates, std::vector<std::string>* passedOver = nullptr) const;
  Release with(const Defect& defect) const;
  Release with(Feature feature, bool on) const;
  Release without(const std::vector<std::string>& ids) const;
  Release withoutDefects() const;

  const std::string& name() const { return name_; }
  /// The settings that withGates has applied.
  const std::vector<std::string>& gates() const { return gates_; }
  /// Whose API server and whose plugins it has.
  int minor() const { return minor_; }
  bool has(Feature feature) const { return features_[static_cast<std::size_t>(feature)]; }
  bool has(Switch toggle) const { return switches_[static_cast<std::size_t>(toggle)]; }
  bool hasDefect(const std::string& id) const { return defects_.contains(id); }
  /// In the order of their rows.
  std::vector<std::string> defectIds() const;

  /// Whether a text such as "..1.26, 1.29, 1.31.. hints off" names this release. The conditions are
  /// "hints" and "async", "on" or "off". Fails if the text is no such list.
  bool isAmong(const std::string& releases) const;

 private:
  bool isWithin(const std::string& term) const;
  void set(const Defect& defect, bool on);
  /// Brings up to date all that follows from the minor release and the gates.
  void derive();

  std::string name_;
  std::vector<std::string> gates_;
  int minor_ = 0;
  bool isUpstream_ = false;
  std::bitset<32> features_;
  /// The features that were set by hand.
  std::bitset<32> chosen_;
  std::set<std::string> defects_;
  std::bitset<256> switches_;
};

}  // namespace schedcheck
