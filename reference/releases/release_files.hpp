// The modelled releases of kube-scheduler, as the files in data/ describe them. Each file holds the
// difference from its parent, and a ReleaseRow is the sum of a file and its ancestors.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace schedcheck {

/// What a release has, by name, each with the condition under which it has it. That is one of
/// conditionWords(), or empty for always.
using Conditions = std::map<std::string, std::string>;

/// "hints" or "async", followed by "on" or "off".
const std::vector<std::string>& conditionWords();

/// One patch release.
struct ReleaseRow {
  int minor = 0;
  int patch = 0;
  /// True for the patch that the name of the minor release stands for, which is the last of its
  /// rows.
  bool isLatestPatch = false;
  /// True if a binary of this release has been seen to do what the reference does.
  bool confirmed = false;
  /// The features that a feature gate can turn on and off.
  Conditions gates;
  /// The features that are on by default.
  Conditions features;
  Conditions defects;
  /// What its API server does that the oldest one does not.
  Conditions apiServer;
  /// The pod fields that its API server keeps and the oldest one drops, as dotted paths.
  std::vector<std::string> podFields;
  /// The plugins of its default profile, in their order.
  std::vector<std::string> defaultPlugins;

  std::string minorName() const { return "1." + std::to_string(minor); }
  std::string version() const { return minorName() + "." + std::to_string(patch); }
  /// The shortest name that selects it, such as "1.37" or "1.37.2".
  std::string name() const { return isLatestPatch ? minorName() : version(); }
};

/// Every modelled patch release, by minor release and then by patch.
const std::vector<ReleaseRow>& patchRows();
/// The latest patch of each minor release, oldest first.
const std::vector<ReleaseRow>& releaseRows();

/// Describes the releases that have `name` in a section, such as "1.24..1.26, 1.31..1.35.4 hints
/// on". A range that starts at the oldest release is shown as starting at `oldest`.
std::string releasesWith(Conditions ReleaseRow::* section, const std::string& name,
                         const std::string& oldest = releaseRows().front().name());

}  // namespace schedcheck
