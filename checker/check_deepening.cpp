#include "checker/check_deepening.hpp"

#include "checker/changes/complete_world.hpp"
#include "checker/workloads/pod_constraints.hpp"

namespace schedcheck {

IterativeDeepening::IterativeDeepening(const World& world, const SchedulerSetup& setup,
                                       const CheckOptions& options, int bound)
    : ModelInstance(world, setup) {
  const PropertySet wanted = options.properties.value_or(findProperties(world.properties));
  for (const bool isSequential : {true, false}) {
    for (int changes = 0; changes <= bound; ++changes) {
      // With many pods even a sequential search can take too long. It completes no bound, so it
      // gets only half of the remaining time.
      search::Options limited = options.search;
      const auto now = search::Limits::Clock::now();
      if (isSequential) limited.limits.deadline = now + ((limited.limits.deadline - now) / 2);
      const TransitionSystem system(testbed, environment,
                                    SearchBounds{.changes = changes,
                                                 .sequential = isSequential,
                                                 .reductions = options.reductions,
                                                 .lag = options.lag,
                                                 .shard = options.shard}
                                        .checking(wanted));
      Exploration found = explore(testbed, system, wanted, limited);
      Exploration& sum = isSequential ? sequential : racing;
      sum.counterexamples.merge(found.counterexamples);
      for (auto& [violationId, runs] : found.byWorkload) sum.byWorkload[violationId].merge(runs);
      racing.statistics = found.statistics;
      racing.coverage.merge(found.coverage);
      if (found.lagBoundReached) lagBound = options.lag;
      if (found.statistics.stop != search::Stop::Complete) break;
      if (!isSequential) completedBound = changes;
    }
  }
}

std::map<ViolationId, IterativeDeepening::Run> IterativeDeepening::counterexamples(
    const CheckOptions& options) const {
  std::map<ViolationId, Run> all;
  const auto offer = [&](const ViolationId& violationId, const Counterexample& counterexample,
                         bool isSequential) {
    Run& run = all[violationId];
    const RevisionStore& revisions = testbed.revisions;
    const RevisionId pod = counterexample.violation.pod;
    const std::string workload = workloadOf(revisions.find(pod));
    run.workloads.insert(workload);
    // Symmetry reduction finds a violation for only one of several equivalent pods, so the
    // workloads of the others are added here.
    for (const RevisionId other : environment.pendingPods()) {
      if (pod != RevisionId::None &&
          equivalenceKey(revisions[other], true) ==
              equivalenceKey(revisions[revisions.firstRevision(revisions.objectIdOf(pod))], true))
        run.workloads.insert(workloadOf(&revisions[other]));
    }
    if (run.trace == nullptr ||
        (options.isKnown(violationId, run.workload) && !options.isKnown(violationId, workload)))
      std::tie(run.trace, run.workload, run.isSequential) =
          std::tuple(&counterexample.trace, workload, isSequential);
  };
  for (const Exploration* some : {&sequential, &racing}) {
    for (const auto& [violationId, counterexample] : some->counterexamples) {
      offer(violationId, counterexample, some == &sequential);
      for (const auto& [workload, other] : some->byWorkload.at(violationId))
        offer(violationId, other, some == &sequential);
    }
  }
  return all;
}

void IterativeDeepening::noteLimit(CheckReport& report) const {
  const search::Stop stop = racing.statistics.stop;
  report.completedBound = completedBound;
  report.isComplete = stop == search::Stop::Complete;
  if (report.isComplete) return;
  Limitation limit = limitReached(stop, stage::search);
  if (completedBound) limit.details = {std::to_string(*completedBound)};
  report.limit({limit});
}

bool hasAtMostStates(std::size_t states, World world, const SchedulerSetup& setup,
                     const CheckOptions& options, int bound) {
  completeWorld(world, setup, options.search.limits);
  const ModelInstance instance(world, setup);
  search::Options limited = options.search;
  limited.limits.states = states;
  // The answer decides how the input is sliced, so it must not depend on the shard or on the choice
  // of reductions.
  const TransitionSystem system(instance.testbed, instance.environment,
                                {.changes = bound, .lag = options.lag});
  return explore(instance.testbed, system, 0, limited).statistics.stop == search::Stop::Complete;
}

}  // namespace schedcheck
