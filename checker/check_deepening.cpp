#include "checker/check_deepening.hpp"

#include "checker/changes/complete_world.hpp"
#include "checker/workloads/pod_constraints.hpp"

namespace schedcheck {

IterativeDeepening::IterativeDeepening(const World& world, const SchedulerSetup& setup,
                                       const CheckOptions& options, int bound)
    : testbed(setup), environment(world, setup, testbed.revisions) {
  const PropertySet wanted = options.properties.value_or(findProperties(world.properties));
  for (const bool isCalm : {true, false}) {
    for (int changes = 0; changes <= bound; ++changes) {
      // With many pods even the calm search can be endless, and it proves no bound.
      search::Options limited = options.search;
      const auto now = search::Limits::Clock::now();
      if (isCalm) limited.limits.deadline = now + ((limited.limits.deadline - now) / 2);
      const TransitionSystem machine(
          testbed, environment,
          {changes, isCalm, options.reductions, options.lag,
           (wanted & only(Property::EventuallyScheduled)) != 0, options.shard});
      Exploration found = explore(testbed, machine, wanted, limited);
      Exploration& sum = isCalm ? calm : whole;
      sum.witnesses.merge(found.witnesses);
      for (auto& [diagnosis, runs] : found.byWorkload) sum.byWorkload[diagnosis].merge(runs);
      whole.statistics = found.statistics;
      whole.coverage.merge(found.coverage);
      if (found.lagBoundReached) lagBound = options.lag;
      if (found.statistics.stop != search::Stop::Complete) break;
      if (!isCalm) completedBound = changes;
    }
  }
}

std::map<ViolationId, IterativeDeepening::Run> IterativeDeepening::witnesses(
    const CheckOptions& options) const {
  std::map<ViolationId, Run> all;
  const auto offer = [&](const ViolationId& diagnosis, const Counterexample& witness, bool isCalm) {
    Run& run = all[diagnosis];
    const Object* pod = testbed.revisions.find(witness.violation.pod);
    const std::string workload = workloadOf(pod);
    run.workloads.insert(workload);
    // The search takes pods that differ only in name for one.
    for (const RevisionId id :
         pod == nullptr ? std::vector<RevisionId>() : environment.pendingPods()) {
      const Object& first = testbed.revisions[testbed.revisions.firstRevision(
          testbed.revisions.objectIdOf(witness.violation.pod))];
      if (likenessOf(testbed.revisions[id], true) == likenessOf(first, true))
        run.workloads.insert(workloadOf(&testbed.revisions[id]));
    }
    if (run.execution == nullptr ||
        (options.isKnown(diagnosis, run.workload) && !options.isKnown(diagnosis, workload)))
      std::tie(run.execution, run.workload, run.isCalm) =
          std::tuple(&witness.execution, workload, isCalm);
  };
  for (const Exploration* some : {&calm, &whole}) {
    for (const auto& [diagnosis, witness] : some->witnesses) {
      offer(diagnosis, witness, some == &calm);
      for (const auto& [workload, other] : some->byWorkload.at(diagnosis))
        offer(diagnosis, other, some == &calm);
    }
  }
  return all;
}

void IterativeDeepening::noteLimit(CheckReport& report) const {
  const search::Stop stop = whole.statistics.stop;
  report.completedBound = completedBound;
  report.isComplete = stop == search::Stop::Complete;
  if (report.isComplete) return;
  Limitation limit = limitReached(stop, stage::search);
  if (completedBound) limit.details = {std::to_string(*completedBound)};
  report.limit({limit});
}

bool isWithin(std::size_t states, World world, const SchedulerSetup& setup,
              const CheckOptions& options, int bound) {
  completeWorld(world, setup, options.search.limits);
  Testbed testbed(setup);
  const Environment environment(world, setup, testbed.revisions);
  search::Options limited = options.search;
  limited.limits.states = states;
  // The answer decides what is explored, so no shard and no choice of reductions may bear on it.
  const TransitionSystem machine(testbed, environment, {.changes = bound, .lag = options.lag});
  return explore(testbed, machine, 0, limited).statistics.stop == search::Stop::Complete;
}

}  // namespace schedcheck
