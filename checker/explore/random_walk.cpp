// A uniform choice among the enabled steps would seldom stall an actor, and would never let the
// scheduler become quiescent, which is when lost wake-ups show. So each run draws a random speed
// for each kind of step, and proceeds in bursts: a few changes that race with the scheduler, and
// then none until the scheduler is quiescent.
#include "checker/explore/random_walk.hpp"

#include <algorithm>
#include <random>

namespace schedcheck {
namespace {

/// A scheduler that is not quiescent this many steps after a burst is assumed to be in a loop, and
/// gets the next burst anyway.
constexpr std::size_t longestQuiet = 400;
/// Limits the length of a run by the size of its world. Changes can undo each other for ever, and a
/// small world soon has nothing new to show.
constexpr std::size_t stepsPerEnabledWrite = 40;

class Walker {
 public:
  Walker(const Testbed& testbed, const Environment& environment, std::uint64_t seed)
      : testbed_(testbed),
        environment_(environment),
        random_(seed),
        state_(testbed.scheduler.start(environment.initial(), false)) {
    for (std::uint64_t& speed : speeds_) speed = std::array{1U, 8U, 8U, 8U, 32U}.at(below(5));
    burstLength_ = below(3);
    withFaults_ = below(3) == 0;
  }

  Walk run(PropertySet wanted, std::size_t maxSteps) {
    const State start = state_;
    maxSteps = std::min(maxSteps,
                        stepsPerEnabledWrite * environment_.enabledWrites(state_.api, true).size());
    Walk result;
    CoverageRecorder recorder(testbed_);
    std::vector<Input> inputs;
    const auto note = [&](const Observations& seen) {
      recorder.note(seen);
      for (const Violation& violation : seen.violations) {
        const auto isSame = [&](const Counterexample& other) {
          return violation.isLike(other.violation);
        };
        if ((wanted & only(violation.property)) == 0 ||
            std::ranges::any_of(result.counterexamples, isSame))
          continue;
        Trace trace{{}, start};
        for (const Input& one : inputs) trace.append(testbed_.scheduler, one);
        result.counterexamples.push_back({std::move(trace), violation});
      }
    };
    Observations atStart;
    testbed_.monitor.checkUserInvariants(nullptr, start, true, atStart);
    note(atStart);
    for (std::optional<Input> input = next(); input && inputs.size() < maxSteps; input = next()) {
      inputs.push_back(*input);
      Observations seen;
      const State before = state_;
      advance(testbed_, before, state_, *input, seen);
      if (!input->step) recorder.noteWrite(before, input->write);
      testbed_.monitor.checkState(state_, permitTimedOutEarly_, seen);
      note(seen);
      if (testbed_.scheduler.isQuiescent(state_)) recorder.noteState(state_, true);
    }
    result.steps = inputs.size();
    result.coverage = recorder.coverage();
    return result;
  }

 private:
  // The standard's distributions differ between libraries, whereas its engines are the same in all.
  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }

  std::optional<Input> next() {
    const bool isQuiescent = testbed_.scheduler.isQuiescent(state_);
    // With no pod left, only an invariant can still be broken.
    if (isQuiescent && state_.queue.entries.empty() && arrived_ == environment_.allArrivals() &&
        testbed_.scheduler.setup().invariants.empty())
      return std::nullopt;
    if (isQuiescent || ++quiet_ > longestQuiet) {
      burst_ = below((burstLength_ * 2) + 1) + 1;
      quiet_ = 0;
    }
    if (burst_ > 0 && (isQuiescent || below(6) == 0)) {
      --burst_;
      if (const auto input = change()) return input;
    }
    return isQuiescent ? std::nullopt : std::optional(step());
  }

  /// Draws a write of the environment. One time in three it draws only among the arrivals and other
  /// writes that cost nothing, because pods would otherwise seldom be pending.
  std::optional<Input> change() {
    std::vector<const EnabledWrite*> open;
    for (const bool anyChange : {below(3) != 0, true}) {
      if (!open.empty()) break;
      for (const EnabledWrite& one : environment_.enabledWrites(state_.api, anyChange)) {
        if ((arrived_ & one.arrival) == 0) open.push_back(&one);
      }
    }
    if (open.empty()) return std::nullopt;
    const EnabledWrite& chosen = *open[below(open.size())];
    arrived_ |= chosen.arrival;
    return Input{std::nullopt, chosen.write};
  }

  /// Draws an enabled step with a probability in proportion to its speed, by reservoir sampling.
  Input step() {
    const Scheduler& scheduler = testbed_.scheduler;
    Step chosen;
    std::uint64_t total = 0;
    for (const Step step : scheduler.steps(state_)) {
      const std::optional<Fault> fault = scheduler.faultOf(state_, step);
      if (fault && (!withFaults_ || !environment_.allows(*fault) || below(4) != 0)) continue;
      const std::uint64_t weight = speeds_.at(toIndex(step.kind));
      total += weight;
      if (below(total) < weight) chosen = step;
    }
    permitTimedOutEarly_ |= scheduler.faultOf(state_, chosen) == Fault::PermitTimeout;
    return {chosen};
  }

  const Testbed& testbed_;
  const Environment& environment_;
  std::mt19937_64 random_;
  State state_;
  std::uint64_t arrived_ = 0;
  bool permitTimedOutEarly_ = false;

  std::array<std::uint64_t, stepNames.size()> speeds_{};
  std::uint64_t burstLength_ = 0;
  bool withFaults_ = false;
  std::uint64_t burst_ = 0;
  std::size_t quiet_ = 0;
};

}  // namespace

Walk walk(const Testbed& testbed, const Environment& environment, PropertySet wanted,
          std::uint64_t seed, std::size_t maxSteps) {
  return Walker(testbed, environment, seed).run(wanted, maxSteps);
}

}  // namespace schedcheck
