// A violation as a user gets it: a small scenario that fails, and the story of why.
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

struct Finding {
  ViolationId diagnosis;
  std::string summary;
  Scenario scenario;
  std::vector<TraceLine> story;
  /// False if the scenario is plain, and fails under every open choice.
  bool race = true;
  /// A real kube-scheduler can run the scenario, and has to fail it however its actors interleave.
  bool confirmable = false;
  /// Why it does not count against the verdict; none if it does.
  std::optional<Limitation> excuse = {};
  /// The one that fails the scenario, and those of its defects that are to blame.
  std::string release = {};
  std::vector<std::string> defects = {};
  /// The release that the story is a run of.
  std::optional<Release> toldOn = {};
  /// When several releases were checked, how each fares.
  std::vector<ReleaseOutcome> standings = {};
  /// From `prove`: where the gap is and, if a registration is missing, which.
  std::string remedy = {};
  std::optional<ClusterEvent> missing = {};
  /// From `prove`: why the gap shows only with other plugins off, and whose hints hide it.
  std::string hidden = {};
  std::vector<std::string> hiddenBy = {};
  /// If a real scheduler was asked: whether it has the fault too, and what it did.
  std::optional<bool> confirmed = {};
  std::string confirmation = {};
  /// For a remote plugin's misconduct: the stack, and the input.
  std::string detail = {};
  /// If it was found in a cut of the input: the pod whose run was replayed on the whole input.
  std::string replayedFor = {};
  /// Other pods whose parts came to a violation of this kind. Those runs were not replayed.
  std::vector<std::string> alsoSeenFor = {};
  /// The workloads whose pods come to a violation of this kind, and the one that it shows.
  std::set<std::string> workloads = {};
  std::string workload = {};

  /// A list of known failures has it.
  bool isKnown() const { return excuse && excuse->kind == Limitation::Kind::Known; }
};

/// Of two findings of one kind, the one with less is shown: one that counts before a note, and one
/// without a race before one with.
inline std::pair<bool, bool> flawsOf(const Finding& finding) {
  return {finding.excuse.has_value(), finding.race};
}

/// An error of ours, unless a plugin in another process has changed its answers.
struct NoReplay : std::logic_error {
  NoReplay() : logic_error("a counterexample does not replay") {}
};

struct FindingOptions {
  /// Past the deadline a scenario is shrunk no further.
  search::Limits limits;
  /// A release that has to pass the scenario.
  std::optional<Release> baseline = {};
  /// Something else that shrinking must not make worse. Less is better.
  std::function<int(const Scenario&)> cost = {};
};

/// Shrinks the execution to a scenario, and makes sure that `replay` fails it. None if the
/// baseline fails it too.
std::optional<Finding> makeFinding(const Testbed& testbed, const Trace& execution,
                                   const ViolationId& diagnosis,
                                   const FindingOptions& options = {});

/// The same for a scenario of changes alone. None unless it comes to a violation of the property
/// that is this plugin's.
std::optional<Finding> makeFinding(const Release& release, Scenario scenario, Property property,
                                   const std::string& plugin, const FindingOptions& options = {});

/// Whether the scenario comes to a violation of this kind under the setup.
bool reproduces(const SchedulerSetup& setup, const Scenario& scenario,
                const ViolationId& diagnosis);

/// The defects of the release that are to blame for the finding.
std::vector<std::string> blame(const Release& release, const Finding& finding);

/// Orders findings for a reader, and names their scenarios after their properties.
void sortAndName(std::vector<Finding>& findings);

}  // namespace schedcheck
