// A uniform choice among steps would seldom stall an actor, and never let the scheduler rest, which
// is when lost wake-ups show. So each run draws a speed for each action, and goes in bursts: a few
// changes that race with the scheduler, then quiet until it rests.
#include "checker/explore/random_walk.hpp"

#include <algorithm>
#include <random>

namespace schedcheck {
namespace {

/// A scheduler that has not come to rest after this many steps is taken to be in a loop.
constexpr std::size_t longestQuiet = 400;
/// Changes can undo each other for ever, and a small world soon has nothing new to show.
constexpr std::size_t stepsPerOpportunity = 40;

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

  Walk run(PropertySet wanted, std::size_t mostSteps) {
    const State start = state_;
    mostSteps = std::min(mostSteps,
                         stepsPerOpportunity * environment_.opportunities(state_.api, true).size());
    Walk result;
    CoverageRecorder recorder(testbed_);
    std::vector<Input> inputs;
    for (std::optional<Input> input = next(); input && inputs.size() < mostSteps; input = next()) {
      inputs.push_back(*input);
      Observations seen;
      const State before = state_;
      advance(testbed_, before, state_, *input, seen);
      if (!input->step) recorder.noteWrite(before, state_.api);
      testbed_.monitor.checkState(state_, hurried_, seen);
      recorder.note(seen);
      if (testbed_.scheduler.isQuiescent(state_)) recorder.noteState(state_, true);
      for (const Violation& violation : seen.violations) {
        const auto isSame = [&](const Counterexample& other) {
          return violation.isLike(other.violation);
        };
        if ((wanted & only(violation.property)) == 0 ||
            std::ranges::any_of(result.witnesses, isSame))
          continue;
        Trace& execution =
            result.witnesses.emplace_back(Counterexample{{{}, start}, violation}).execution;
        for (const Input& one : inputs) execution.append(testbed_.scheduler, one);
      }
    }
    result.steps = inputs.size();
    result.coverage = recorder.coverage();
    return result;
  }

 private:
  // The standard's distributions differ from library to library; its engines do not.
  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }

  std::optional<Input> next() {
    const bool resting = testbed_.scheduler.isQuiescent(state_);
    if (resting && state_.queue.entries.empty() && arrived_ == environment_.allArrivals())
      return std::nullopt;
    if (resting || ++quiet_ > longestQuiet) {
      burst_ = below((burstLength_ * 2) + 1) + 1;
      quiet_ = 0;
    }
    if (burst_ > 0 && (resting || below(6) == 0)) {
      --burst_;
      if (const auto input = change()) return input;
    }
    return resting ? std::nullopt : std::optional(step());
  }

  /// Arrivals and the going of evicted pods are likelier than any one change, or pods would seldom
  /// be pending.
  std::optional<Input> change() {
    std::vector<const EnabledWrite*> open;
    for (const bool anyChange : {below(3) != 0, true}) {
      if (!open.empty()) break;
      for (const EnabledWrite& one : environment_.opportunities(state_.api, anyChange)) {
        if ((arrived_ & one.arrival) == 0) open.push_back(&one);
      }
    }
    if (open.empty()) return std::nullopt;
    const EnabledWrite& chosen = *open[below(open.size())];
    arrived_ |= chosen.arrival;
    return Input{std::nullopt, chosen.write};
  }

  Input step() {
    const Scheduler& scheduler = testbed_.scheduler;
    Step chosen;
    std::uint64_t total = 0;
    for (const Step step : scheduler.steps(state_)) {
      const std::optional<Fault> fault = scheduler.faultOf(state_, step);
      if (fault && (!withFaults_ || !environment_.allows(*fault) || below(4) != 0)) continue;
      const std::uint64_t weight = speeds_.at(number(step.action));
      total += weight;
      if (below(total) < weight) chosen = step;
    }
    hurried_ |= scheduler.faultOf(state_, chosen) == Fault::PermitTimeout;
    return {chosen};
  }

  const Testbed& testbed_;
  const Environment& environment_;
  std::mt19937_64 random_;
  State state_;
  std::uint64_t arrived_ = 0;
  bool hurried_ = false;

  std::array<std::uint64_t, actionNames.size()> speeds_{};
  std::uint64_t burstLength_ = 0;
  bool withFaults_ = false;
  std::uint64_t burst_ = 0;
  std::size_t quiet_ = 0;
};

}  // namespace

Walk walk(const Testbed& testbed, const Environment& environment, PropertySet wanted,
          std::uint64_t seed, std::size_t mostSteps) {
  return Walker(testbed, environment, seed).run(wanted, mostSteps);
}

}  // namespace schedcheck
