#include "checker/check_deepening.hpp"

#include "checker/changes/complete_world.hpp"
#include "checker/workloads/pod_constraints.hpp"

namespace schedcheck {

namespace {

using search::Limits;

/// With more delays than this, a search is seldom smaller than the whole one.
constexpr int mostDelays = 8;

/// By default, a run with hosted plugins and several pods has this many changes and delays
/// together.
constexpr int changesAndDelays = 4;

/// Invariants are checked in every interleaving if that takes at most this many states.
constexpr std::size_t maxStatesWithAllDelays = 1'500'000;
/// Otherwise they get the default number of delays, or fewer. Each takes about ten times as many
/// states.
constexpr std::size_t maxStatesWithOneDelayLess = 400'000;

/// The options, with this share of the time that is left.
search::Options withShareOfTime(search::Options options, double share) {
  const auto left = options.limits.deadline - Limits::Clock::now();
  options.limits.deadline -=
      std::chrono::duration_cast<Limits::Clock::duration>(left * (1 - share));
  return options;
}

}  // namespace

IterativeDeepening::IterativeDeepening(const World& world, const SchedulerSetup& setup,
                                       const CheckOptions& options, int bound)
    : ModelInstance(world, setup),
      wanted_(options.properties.value_or(findProperties(world.properties))),
      bounds_(SearchBounds{.changes = bound,
                           .reductions = options.reductions,
                           .lag = options.lag,
                           .shard = options.shard}
                  .checking(wanted_)) {
  if (environment.pendingPods().size() > 1 && options.delays != allDelays)
    delayBound = delayBoundFor(options);

  // With many pods even a sequential search can take too long. It completes no bound, so it gets
  // only half of the time.
  const search::Options half = withShareOfTime(options.search, 0.5);
  SearchBounds bounds = bounds_;
  bounds.sequential = true;
  // A change that makes a plugin reject a pod tests no wake-up until it is undone.
  bounds.undoesFreely = bound == 1 && !setup.hosts.empty();
  for (bounds.changes = 0; bounds.changes <= bound && searchInto(sequential, bounds, half);)
    ++bounds.changes;

  // A search that looks as if it will not finish pauses once, for the searches by delays. Each
  // further change takes at least ten times as long, so before the last bound that is clear sooner.
  const auto isLate = [&, early = withShareOfTime(options.search, 0.1).limits.deadline,
                       late = withShareOfTime(options.search, 2.0 / 3).limits.deadline] {
    return Limits::Clock::now() > (bounds.changes < bound ? early : late);
  };
  search::Options pausing = options.search;
  std::optional<Exploration> byDelays;
  pausing.progress = [&](const search::Statistics& statistics) {
    if (options.search.progress) options.search.progress(statistics);
    if (!byDelays && !delayBound && isLate())
      byDelays = searchByDelays(withShareOfTime(options.search, 0.5));
  };
  bounds.sequential = bounds.undoesFreely = false;
  for (bounds.changes = 0; bounds.changes <= bound && searchRaces(bounds, pausing);)
    completedBound = bounds.changes++;
  racing.coverage.merge(sequential.coverage);
  if (racing.lagBoundReached || sequential.lagBoundReached) lagBound = options.lag;
  // What a complete check reports must not depend on how long it took.
  if (completedBound == bound) {
    completedDelays.reset();
  } else {
    racing.merge(byDelays ? std::move(*byDelays) : searchByDelays(options.search));
  }
}

/// No partial-order reduction applies to hosted plugins, since any call may depend on any other,
/// nor to invariants. Without one, three pods can have tens of millions of states.
std::optional<int> IterativeDeepening::delayBoundFor(const CheckOptions& options) const {
  const SchedulerSetup& setup = testbed.scheduler.setup();
  const bool hasInvariants = !setup.invariants.empty() && bounds_.invariantLoops;
  if (setup.hosts.empty() && !hasInvariants) return std::nullopt;
  if (options.delays) return options.delays;
  int delays = std::max(1, changesAndDelays - bounds_.changes);
  if (!setup.hosts.empty()) return delays;

  SearchBounds trial = bounds_;
  trial.shard = {};
  trial.invariantLoops = false;
  const auto exceeds = [&](std::size_t states) {
    search::Options limited = options.search;
    limited.limits.states = states;
    return explore(testbed, {testbed, environment, trial}, 0, limited).statistics.stop ==
           search::Stop::StateLimit;
  };
  if (!exceeds(maxStatesWithAllDelays)) return std::nullopt;
  for (trial.changes = 0; delays > 1; --delays) {
    trial.delays = delays + bounds_.changes - 1;
    if (!exceeds(maxStatesWithOneDelayLess)) break;
  }
  return delays;
}

bool IterativeDeepening::searchInto(Exploration& sum, const SearchBounds& bounds,
                                    const search::Options& options) const {
  Exploration found = explore(testbed, {testbed, environment, bounds}, wanted_, options);
  sum.statistics = found.statistics;
  sum.merge(std::move(found));
  return sum.statistics.stop == search::Stop::Complete;
}

bool IterativeDeepening::searchRaces(const SearchBounds& bounds, const search::Options& options) {
  if (!delayBound) return searchInto(racing, bounds, options);
  SearchBounds alone = bounds;
  alone.onePod = true;
  if (!searchInto(racing, alone, options)) return false;
  const search::Statistics first = racing.statistics;
  SearchBounds together = bounds;
  together.delays = *delayBound + bounds_.changes - bounds.changes;
  const bool isComplete = searchInto(racing, together, options);
  racing.statistics.add(first);
  return isComplete;
}

Exploration IterativeDeepening::searchByDelays(const search::Options& options) {
  Exploration sum;
  SearchBounds bounds = bounds_;
  for (int delays = 0; delays <= mostDelays && !options.limits.isExpired(); ++delays) {
    // One more delay costs less than one more change, so the unfinished lower bounds go ahead.
    for (bounds.changes = std::min(completedBound.value_or(-1) + 1, bounds_.changes);
         bounds.changes <= bounds_.changes; ++bounds.changes) {
      bounds.delays = delays + bounds_.changes - bounds.changes;
      if (!searchInto(sum, bounds, options)) return sum;
    }
    completedDelays = delays;
  }
  return sum;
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
  report.completedDelays = completedDelays;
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
