#include "checker/prover/counterexample.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace schedcheck::prover {
namespace {

/// A violation that was found just before the deadline gets this much extra time for its scenario.
constexpr std::chrono::seconds grace(3);
constexpr ResourceLimit limitPerCounterexample = 20'000'000;
constexpr ResourceLimit limitPerSimplification = 3'000'000;

Formula rejectsEarly(const SymbolicStatus& status) {
  return status.rejectsAt(ExtensionPoint::PreEnqueue) | status.rejectsAt(ExtensionPoint::PreFilter);
}

}  // namespace

CounterexampleFinder::CounterexampleFinder(Obligations& obligations, const ProofSubject& subject,
                                           const search::Limits& limits)
    : obligations_(obligations),
      cluster_(obligations.cluster),
      scheduler_(obligations.scheduler),
      subject_(subject),
      limits_(limits),
      solver_(cluster_.smt) {
  // The minimum keeps the sum from overflowing when there is no deadline.
  limits_.deadline =
      std::min(limits.deadline, search::Limits::Clock::time_point::max() - grace) + grace;
}

Formula CounterexampleFinder::violatedInIsolation(const Claim& claim) {
  Formula violated = claim.premise & claim.negatedGoal;
  for (const Phase phase : {claim.rejectedAt, Phase::After}) {
    for (std::size_t node = 0; node < cluster_.nodeCount(); ++node) {
      violated &= implies(cluster_.node(phase, node).present,
                          !scheduler_.subject().status(phase, node).is(Code::Error));
    }
  }
  for (SymbolicPlugin* plugin : scheduler_.preCheckPlugins()) {
    if (plugin != &scheduler_.subject() && claim.property != Property::NoWastedWakeup)
      violated &= plugin->status(Phase::After, claim.node, claim.preempting).accepts();
  }
  return violated;
}

/// The scheduling cycle leaves the pod in unschedulablePods: every node is rejected, no other
/// plugin fails or rejects before Filter, and no preemption begins. On the node `rejectedOn`, the
/// plugin under proof is the first to reject the pod.
Formula CounterexampleFinder::isUnschedulable(const Claim& claim) {
  const Phase phase = claim.rejectedAt;
  Formula isRejectedEverywhere = true;
  for (std::size_t node = 0; node < cluster_.nodeCount(); ++node) {
    Formula rejected;
    Formula isClean =
        claim.preempting && node == claim.node ? true : !cluster_.hasVictim(phase, node);
    for (SymbolicPlugin* plugin : scheduler_.plugins()) {
      const SymbolicStatus& status = plugin->status(phase, node);
      if (plugin != &scheduler_.subject())
        isClean &= !(status.is(Code::Error) | rejectsEarly(status));
      if (plugin == &scheduler_.subject() && node == claim.rejectedOn)
        isClean &= rejectsEarly(status) | !rejected;
      rejected |= status.rejects();
    }
    isRejectedEverywhere &= implies(cluster_.node(phase, node).present, rejected & isClean);
  }
  return isRejectedEverywhere;
}

Formula CounterexampleFinder::violatedInProfile(const Claim& claim) {
  Formula violated = violatedInIsolation(claim);
  if (claim.property != Property::SkipSound) violated &= isUnschedulable(claim);
  if (claim.property == Property::NoWastedWakeup) return violated;
  for (std::size_t node = 0; node < cluster_.nodeCount(); ++node) {
    Formula fits = cluster_.node(Phase::After, node).present;
    for (SymbolicPlugin* plugin : scheduler_.plugins()) {
      const SymbolicStatus& status = plugin->status(Phase::After, node);
      fits &= status.accepts();
      if (plugin == &scheduler_.subject() || node != claim.node) continue;
      violated &= plugin->status(Phase::After, node, claim.preempting).accepts() &
                  (status.accepts() | status.filtersOut(Code::Unschedulable));
    }
    if (claim.preempting) violated &= !fits;
  }
  return violated;
}

std::map<std::string, Formula> CounterexampleFinder::wakeupsByOthers(const Claim& claim) {
  std::map<std::string, Formula> wakeups;
  if (!dependsOnHistory(claim.property)) return wakeups;
  // Filter stops at the first plugin that rejects a node. `reaches[node]` says that the node
  // exists, and that all the plugins so far accept it.
  std::vector<Formula> reaches;
  for (std::size_t node = 0; node < cluster_.nodeCount(); ++node)
    reaches.push_back(cluster_.node(claim.rejectedAt, node).present);
  for (SymbolicPlugin* plugin : scheduler_.plugins()) {
    Formula isRejector =
        plugin->preFilter(cluster_.view(claim.rejectedAt), cluster_.node(claim.rejectedAt, 0).value)
            .narrows;
    for (std::size_t node = 0; node < reaches.size(); ++node) {
      const SymbolicStatus& status = plugin->status(claim.rejectedAt, node);
      isRejector |= reaches[node] & status.rejects();
      reaches[node] &= status.accepts();
    }
    if (plugin != &scheduler_.subject() && !isRejector.is(false))
      wakeups[plugin->compiled().name] = isRejector & scheduler_.wakes(*plugin);
  }
  return wakeups;
}

bool CounterexampleFinder::findModel(const Formula& goal) {
  if (goal.is(false) || solver_.check({goal}, limits_, limitPerCounterexample) != SatResult::Sat)
    return false;
  solver_.simplifyModel(goal, limits_, limitPerSimplification);
  return true;
}

std::optional<Finding> CounterexampleFinder::tryClaim(const Claim& claim, const Formula& goal,
                                                      Isolation isolation) {
  if (!findModel(goal)) return std::nullopt;
  try {
    const Scenario scenario =
        modelToScenario(obligations_, subject_, claim, solver_.model(), isolation);
    auto finding =
        makeFinding(subject_.setup->release, scenario, claim.property, subject_.compiled().name,
                    {.limits = limits_, .leftOut = scheduler_.leftOut()});
    if (finding && dependsOnHistory(claim.property)) suggestFix(*finding);
    // The reference attributes the resolution to the Node Add event that preCheck dropped, so the
    // actual change is appended to the id.
    if (finding && claim.rejectedAt == Phase::BeforeFirstNode)
      finding->violationId.change += ", then " + describeChange();
    return finding;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string CounterexampleFinder::describeChange() const {
  const std::set<std::string> paths = cluster_.symbolicObjects.changedIn(solver_.model());
  return cluster_.change().text() +
         (paths.empty() ? "" : " in " + join(std::vector(paths.begin(), paths.end()), " and "));
}

void CounterexampleFinder::suggestFix(Finding& finding) {
  const z3::model& model = solver_.model();
  SymbolicPlugin& plugin = scheduler_.subject();
  for (const Registration& one : plugin.compiled().registrations) {
    if (!scheduler_.receives(plugin, one.event).holdsIn(model)) continue;
    finding.suggestion = fmt::format("The hint for {} ({}) has to answer Queue here.",
                                     one.event.text(), one.place.text());
    return;
  }
  const std::string release = "Release " + subject_.setup->release.name();
  finding.suggestion =
      release + " emits no event for this change, so no registration can close the gap.";
  for (const auto& [event, when] : scheduler_.events()) {
    if (!when.holdsIn(model)) continue;
    if (!scheduler_.receives(plugin, event).holdsIn(model)) {
      finding.suggestion =
          fmt::format("{} filters out {} for this pod, so no registration can close the gap.",
                      release, event.text());
      continue;
    }
    finding.missing = ClusterEvent{event.kind, Scope::Whole, event.actions};
    finding.suggestion = fmt::format("To close the gap, register {{resource: {}, actions: [{}]}}.",
                                     finding.missing->resource(), join(event.actionNames()));
    return;
  }
}

void CounterexampleFinder::explainHiding(const Claim& claim, Finding& finding) {
  finding.confirmable = false;
  finding.hidden = "No scenario was found that shows it beside the profile's other plugins";
  const auto others = wakeupsByOthers(claim);
  if (!findModel(violatedInProfile(claim))) return;
  for (const auto& [name, wakeup] : others) {
    if (wakeup.holdsIn(solver_.model())) finding.hiddenBy.push_back(name);
  }
  if (!finding.hiddenBy.empty()) {
    finding.hidden = "In the whole profile, " + join(finding.hiddenBy, " and ") +
                     " happens to wake the pod instead";
  }
}

std::optional<Finding> CounterexampleFinder::find(const std::vector<Claim>& claims,
                                                  bool mayIsolate) {
  for (const Claim& claim : claims) {
    Formula goal = violatedInProfile(claim);
    for (const auto& [name, wakeup] : wakeupsByOthers(claim)) goal &= !wakeup;
    if (auto finding = tryClaim(claim, goal, Isolation::InProfile)) return finding;
  }
  for (const Claim& claim : claims) {
    auto finding =
        mayIsolate ? tryClaim(claim, violatedInIsolation(claim), Isolation::Alone) : std::nullopt;
    if (!finding) continue;
    if (isStillIsolated(finding->scenario)) explainHiding(claim, *finding);
    return finding;
  }
  return std::nullopt;
}

}  // namespace schedcheck::prover
