// A finding is a violation as the user gets it: a small scenario that fails, with a trace that
// shows why. This file makes one from a counterexample, by writing it as a scenario and shrinking
// that.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "checker/findings/defect_bisection.hpp"
#include "checker/search/limits.hpp"
#include "checker/trace/limitation.hpp"
#include "checker/trace/trace_text.hpp"
#include "checker/trace/violation_id.hpp"
#include "model/scenario/scenario.hpp"

namespace schedcheck {

/// How long a pod that has lost its wake-up waits, as running the scenario on shows.
enum class Delay : std::uint8_t { Unknown, UntilPodsAreGone, UntilFlush, ForEver };

/// How much a finding matters to the owner of the input, and what they can do (see assessment.hpp).
struct Assessment {
  enum class Severity : std::uint8_t { Low, Medium, High };

  /// A place in the input, as "file:line:column", and the field of a pod's spec that stands there.
  /// The field is empty if the place is that of a whole object.
  struct Location {
    std::string place;
    Path field;

    bool operator==(const Location&) const = default;
  };

  Severity severity = Severity::High;
  std::string trigger = {};
  std::string workaround = {};
  /// The field of a pod's spec without which the scenario passes, or else nothing. `owners` are the
  /// names of that pod and of its workload.
  Path field = {};
  std::vector<std::string> owners = {};
  /// Where the input has the field or, failing that, the owner. The same follows for each other
  /// workload that has the finding.
  std::vector<Location> locations = {};
};

struct Finding {
  ViolationId violationId;
  std::string summary;
  Scenario scenario;
  std::vector<TraceLine> trace;
  /// False if the scenario consists of changes alone, and fails under every nondeterministic
  /// choice.
  bool race = true;
  /// Whether a real kube-scheduler can run the scenario, and must fail it however its actors
  /// interleave.
  bool confirmable = false;
  /// If this is set, the finding is only a note and does not count against the verdict.
  std::optional<Limitation> downgradeReason = {};
  /// The release that fails the scenario, and its defects that are responsible.
  std::string release = {};
  std::vector<std::string> defects = {};
  /// The release on which the trace was recorded.
  std::optional<Release> tracedOn = {};
  /// If several releases were checked, the result on each.
  std::vector<ReleaseOutcome> releaseOutcomes = {};
  /// Set by `prove`: what to change in the plugin and, if it fails to register for an event, that
  /// event.
  std::string suggestion = {};
  std::optional<ClusterEvent> missing = {};
  /// Set by `prove`: why the violation shows only with other plugins turned off, and the plugins
  /// whose hints hide it.
  std::string hidden = {};
  std::vector<std::string> hiddenBy = {};
  /// If the scenario was run on a real scheduler: whether that fails it too, and what it did.
  std::optional<bool> confirmed = {};
  std::string confirmation = {};
  /// For a remote plugin: the places in its source, or the stack trace and the input of a call.
  std::string detail = {};
  /// If the violation was found in a slice, the pod whose counterexample was replayed on the whole
  /// input.
  std::string replayedFor = {};
  /// Other pods whose slices have a violation with this id. Their counterexamples were not
  /// replayed.
  std::vector<std::string> alsoSeenFor = {};
  /// The workloads whose pods have a violation with this id, and the one that the scenario shows.
  std::set<std::string> workloads = {};
  std::string workload = {};
  /// The pod that the violation is about, if any.
  std::optional<ObjectKey> pod = {};
  Delay delay = Delay::Unknown;
  /// The ids of the findings with the same cause that have been merged into this one.
  std::vector<ViolationId> mergedIds = {};
  /// Set by `check`.
  std::optional<Assessment> assessment = {};

  /// Whether it is a note because any pod can meet it.
  bool isCommon() const {
    return downgradeReason && downgradeReason->kind == Limitation::Kind::CommonFault;
  }
  /// Whether the user's list of known findings has this one.
  bool isKnown() const {
    return downgradeReason && downgradeReason->kind == Limitation::Kind::Known;
  }
};

/// Thrown if a counterexample does not replay as a scenario. That is a bug in schedcheck, unless a
/// plugin in another process has changed its answers.
struct NoReplay : std::logic_error {
  NoReplay() : logic_error("a counterexample does not replay") {}
};

struct FindingOptions {
  /// Shrinking stops at the deadline.
  search::Limits limits;
  /// If set, a release that has to pass the scenario.
  std::optional<Release> baseline = {};
  /// If set, a measure of a scenario that shrinking must not increase.
  std::function<int(const Scenario&)> cost = {};
  /// Plugins that the violation was found without. They are disabled where they would matter.
  std::vector<std::string> leftOut = {};
  /// The objects are the user's, so shrinking may drop them but not their fields.
  bool keepsFields = false;
};

/// Writes the trace as a scenario, shrinks it, and makes sure that `replay` fails it. The result is
/// empty if the baseline fails it too.
std::optional<Finding> makeFinding(const Testbed& testbed, const Trace& trace,
                                   const ViolationId& violationId,
                                   const FindingOptions& options = {});

/// Makes a finding from a scenario that consists of changes alone. The result is empty unless the
/// scenario violates the property because of this plugin.
std::optional<Finding> makeFinding(const Release& release, Scenario scenario, Property property,
                                   const std::string& plugin, const FindingOptions& options = {});

/// Whether the scenario reaches a violation with this id under the setup.
bool reproduces(const SchedulerSetup& setup, const Scenario& scenario,
                const ViolationId& violationId);

/// The defects of the release that are responsible for the finding.
std::vector<std::string> responsibleDefects(const Release& release, const Finding& finding);

/// Sorts the findings: the user's invariants first, then by severity, and then those without a
/// race. It names each scenario after its property, such as "no-lost-wakeup-1".
void sortAndName(std::vector<Finding>& findings);

/// Merges the findings that have the same responsible defects into the most severe of them.
void mergeByCause(std::vector<Finding>& findings);

}  // namespace schedcheck
