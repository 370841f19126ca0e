// Which kube-scheduler the reference models: a set of features and a set of defects.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reference/releases/defect.hpp"
#include "reference/releases/feature.hpp"
#include "reference/releases/release_files.hpp"

namespace schedcheck {

/// The name of the newest release without its defects. For any release, the suffix "-ideal" names
/// that form, as in "1.35-ideal".
constexpr const char* idealRelease = "ideal";

/// The name of the newest release, which applies where nothing selects another.
inline std::string defaultRelease() {
  return releaseRows().back().name();
}

/// Expands a list such as "1.25,1.29..1.34,1.36.3,ideal" to the names of its releases, each once. A
/// range has the latest patch of each minor release between its ends. If both ends are in one minor
/// release, it has every patch.
std::vector<std::string> expandReleases(const std::string& list);
/// The opposite: writes more than two names as a range if that expands to them, and else as a list.
std::string abbreviateReleases(const std::vector<std::string>& names);

/// A version of Kubernetes as a node or a binary reports it, such as "v1.33.4-eks-1a2b3c".
struct Version {
  int minor = 0;
  int patch = 0;

  /// Returns nothing if the text is no version of Kubernetes 1.
  static std::optional<Version> parse(const std::string& text);
  std::string text() const { return "1." + std::to_string(minor) + "." + std::to_string(patch); }
  /// The modelled patch release that is nearest to it. That is of another minor release only if
  /// this one is not modelled.
  const ReleaseRow& nearestRow() const;
  auto operator<=>(const Version&) const = default;
};

class Release {
 public:
  /// Fails with the known names if there is no such release.
  static Release named(const std::string& name);
  /// Returns a release without defects, with all that this one needs in order to show.
  static Release baselineOf(const Defect& defect);

  /// Applies a list such as "SchedulerAsyncPreemption=false,...". An upstream release also gets the
  /// defects that go with those gates. A setting that the release does not accept is added to
  /// `skipped` if that is given, and is an error otherwise.
  Release withGates(const std::string& gates, std::vector<std::string>* skipped = nullptr) const;
  Release with(const Defect& defect) const;
  Release with(Feature feature, bool on) const;
  Release without(const std::vector<std::string>& ids) const;
  Release withoutDefects() const;
  /// Removes only the defects that change which nodes a Filter accepts.
  Release withoutFilterDefects() const;

  const std::string& name() const { return name_; }
  /// The settings that withGates has applied.
  const std::vector<std::string>& gates() const { return gates_; }
  /// The upstream release whose API server and plugins this one has.
  const ReleaseRow& row() const { return *row_; }
  int minor() const { return row_->minor; }

  /// The reference asks this only of a feature gate that the newest release can set.
  bool has(Feature feature) const { return isSet(features_, feature); }

  // None of these five holds in the code that the newest release runs, so a reader who wants only
  // that release can skip every branch that they guard. release_test.cpp checks that.

  /// The release is older than a feature of the newest one, or has its gate turned off.
  bool lacks(Feature feature) const { return !has(feature); }
  /// The release still has a mechanism that upstream has removed since.
  bool retains(Feature feature) const { return has(feature); }
  bool oldBug(OldBug bug) const { return isSet(oldBugs_, bug); }
  bool mutant(Mutant fault) const { return isSet(mutants_, fault); }
  bool proposedFix(ProposedFix fix) const { return !isSet(unfixed_, fix); }

  // What a search must know about the defects in order to leave out interleavings. The search
  // never names a defect, so that it cannot be tuned to find one.

  /// An event in inFlightEvents can have an effect although no hint ever queues a pod for it.
  bool skippedEventsMatter() const { return mutant(B07_DoneHidesLaterEvents); }
  /// An event can requeue a pod whatever the hints say, or what happens to one pod in the queue can
  /// affect another.
  bool couplesQueuedPods() const {
    return lacks(Feature::SchedulerQueueingHints) || retains(Feature::PreCheck) ||
           skippedEventsMatter() || oldBug(B08_ErrorIsTreatedAsRejection) ||
           oldBug(B29_UpdateQueuesPodTwice) || oldBug(B32_SecondPopLeaks) ||
           mutant(S01_FailureHandlerIsAsync) || mutant(S04_FailedPodKeepsTimestamp);
  }
  bool requeuesFromMarker() const { return proposedFix(B30_RequeueLatestUpdate); }
  bool requeueMayRaceWithPop() const { return !proposedFix(B34_DoneBeforeNextPop); }
  bool deletionMarksPodInFlight() const { return proposedFix(N16_DropPodDeletedInFlight); }
  bool deletionForgetsAssumedPod() const { return !oldBug(B60_DeletedPodStaysAssumed); }
  bool nominatorEmitsEvents() const {
    return proposedFix(N18_EmitEndOfNomination) || proposedFix(N19_EmitNominatedPodUpdates);
  }

  bool hasDefect(const std::string& id) const { return defects_.contains(id); }
  /// Returns the ids in the order of defects.yaml.
  std::vector<std::string> defectIds() const;

  /// Whether a text such as "..1.26, 1.29, 1.31..1.35.4 hints off" includes this release. A minor
  /// release stands for all its patches here. Fails if the text is no such list.
  bool isAmong(const std::string& releases) const;

 private:
  Release() = default;

  /// One flag for each enumerator of an enum, however many there are.
  using Flags = std::vector<std::uint8_t>;

  template <class Enum>
  static bool isSet(const Flags& flags, Enum which) {
    return flags[static_cast<std::size_t>(which)] != 0;
  }

  bool meets(const std::string& condition) const;
  bool isWithin(const std::string& term) const;
  /// Sets the features and the defects that follow from the release's file and the gates.
  void applyRow();
  /// Sets the flags that the reference reads from `defects_`.
  void indexDefects();

  std::string name_;
  std::vector<std::string> gates_;
  const ReleaseRow* row_ = nullptr;
  bool isUpstream_ = false;
  Flags features_ = Flags(features().size());
  /// The features that were set explicitly, which applyRow leaves alone.
  std::set<Feature> chosen_;
  std::set<std::string> defects_;
  Flags oldBugs_, mutants_, unfixed_;
};

/// Returns the release with its default gates and, if it lets SchedulerQueueingHints be set, also
/// with that gate the other way.
std::vector<Release> withHintsOnAndOff(const ReleaseRow& row);

}  // namespace schedcheck
