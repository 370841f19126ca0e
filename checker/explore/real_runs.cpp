#include "checker/explore/real_runs.hpp"

#include "checker/reduction/fifo_order.hpp"

namespace schedcheck {
namespace {

/// The search for the loop of a liveness violation gives up after this many states.
constexpr std::size_t statesToFindLoop = 20'000;

/// Continues the run with a fair loop in which a pod starves, if there is one with this id.
std::optional<Counterexample> withLoop(const Testbed& testbed, Trace stem, const ViolationId& id,
                                       int lag) {
  const Environment environment(stem.end, testbed.scheduler.setup(), testbed.revisions);
  const TransitionSystem system(testbed, environment, {.changes = 0, .lag = lag}, stem.end);
  const Exploration found =
      explore(testbed, system, only(id.property), {1, {.states = statesToFindLoop}, {}});
  const auto lasso = found.counterexamples.find(id);
  if (lasso == found.counterexamples.end()) return std::nullopt;
  stem.loop = stem.steps.size() + lasso->second.trace.loop.value();
  for (const TraceStep& step : lasso->second.trace.steps)
    stem.append(testbed.scheduler, step.input);
  return Counterexample{std::move(stem), lasso->second.violation};
}

}  // namespace

std::optional<Counterexample> realRunOf(const Testbed& testbed, const TransitionSystem& system,
                                        const Counterexample& relaxed, const ViolationId& id) {
  Trace stem = relaxed.trace;
  if (stem.loop && *stem.loop < stem.steps.size()) {
    stem.end = stem.steps[*stem.loop].before;
    stem.steps.resize(*stem.loop);
  }
  std::optional<Trace> real = inFifoOrder(
      testbed.scheduler, stem, [&](const Trace& trace) { return system.footprintsOf(trace); });
  if (!real) return std::nullopt;
  if (relaxed.trace.loop) return withLoop(testbed, std::move(*real), id, system.bounds().lag);

  const RevisionStore& revisions = testbed.revisions;
  Trace run{{}, real->start()};
  bool permitTimedOutEarly = false;
  for (std::size_t i = 0;; ++i) {
    Observations seen;
    if (i > 0) {
      const auto& [before, input, stepLog] = run.steps.back();
      if (input.step) testbed.monitor.checkStep({before, *input.step, stepLog, run.end}, seen);
      permitTimedOutEarly |=
          input.step && testbed.scheduler.faultOf(before, *input.step) == Fault::PermitTimeout;
    }
    testbed.monitor.checkState(run.end, permitTimedOutEarly, seen);
    for (const Violation& violation : seen.violations) {
      if (violation.isLike(relaxed.violation) &&
          workloadOf(revisions.find(violation.pod)) ==
              workloadOf(revisions.find(relaxed.violation.pod)) &&
          classify(testbed, run, violation) == id)
        return Counterexample{std::move(run), violation};
    }
    if (i == real->steps.size()) return std::nullopt;
    run.append(testbed.scheduler, real->steps[i].input);
  }
}

}  // namespace schedcheck
