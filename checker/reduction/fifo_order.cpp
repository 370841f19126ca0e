#include "checker/reduction/fifo_order.hpp"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <deque>
#include <map>
#include <numeric>

#include "checker/reduction/step_follower.hpp"
#include "reference/actors.hpp"
#include "support/state_compressor.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t never = ~std::size_t{0};

/// A partial order on the steps of a trace.
class StepOrder {
 public:
  explicit StepOrder(std::size_t steps) : later_(steps, boost::dynamic_bitset<>(steps)) {}

  bool precedes(std::size_t one, std::size_t other) const {
    return one != never && other != never && later_[one][other];
  }

  /// Returns false if the other step has to come first.
  bool require(std::size_t first, std::size_t second) {
    if (first == never || second == never || first == second || later_[first][second]) return true;
    if (later_[second][first]) return false;
    for (std::size_t i = 0; i < later_.size(); ++i) {
      if (i == first || later_[i][first]) (later_[i] |= later_[second]).set(second);
    }
    return true;
  }

  /// All steps in an order that respects this one, and otherwise keeps their numbers ascending.
  std::vector<std::size_t> sorted() const {
    std::vector<std::size_t> left(later_.size());
    std::iota(left.begin(), left.end(), 0);
    for (auto next = left.begin(); next != left.end(); ++next) {
      const auto ready = std::find_if(next, left.end(), [&](std::size_t step) {
        return std::none_of(next, left.end(),
                            [&](std::size_t other) { return later_[other][step]; });
      });
      std::rotate(next, ready, ready + 1);
    }
    return left;
  }

 private:
  std::vector<boost::dynamic_bitset<>> later_;
};

/// One notification's stay in a FIFO, by the steps that put it there and that work on it.
struct Stay {
  bool isAtInformer = false;
  Fifo realFifo = 0;
  std::size_t pushed = 0;
  std::size_t begun = never;
  std::size_t finished = never;
};

/// The same run, with a step of the informer for every notification.
Trace withEveryInform(const Scheduler& scheduler, const Trace& trace) {
  Trace full{{}, trace.start()};
  if (std::exchange(full.end.informsOfAll, true)) return trace;
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    full.append(scheduler, trace.steps[i].input);
    const auto& expected = trace.after(i).informers;
    while (full.end.informers.size() > expected.size()) {
      const auto& waiting = full.end.informers;
      const auto* extra = std::ranges::mismatch(waiting, expected, compression::Same()).in1;
      full.append(scheduler,
                  {Step{StepKind::Inform, static_cast<std::uint16_t>(extra - waiting.data())}});
    }
  }
  return full;
}

/// The same run, with each victim's deletion before the first eviction that has found it gone.
std::optional<Trace> withDeletionsInTime(const Scheduler& scheduler, const Trace& trace) {
  const RevisionStore& revisions = scheduler.revisions();
  StepFollower follower(scheduler, trace.start());
  const auto stored = [&](RevisionId pod) {
    return revisions.lookUp(follower.run().end.api, revisions.objectIdOf(pod));
  };
  for (const TraceStep& step : trace.steps) {
    const auto& [before, after] = step.input.write;
    if (step.input.findsVictimGone) {
      const RevisionId victim =
          stored(step.before.preemptions[step.input.step.value().actor].victims.front());
      if (victim != RevisionId::None)
        follower.run().append(scheduler, {std::nullopt, {victim, RevisionId::None}});
    }
    const bool isWritten =
        revisions[before].preempted && after == RevisionId::None && stored(before) == after;
    if (!isWritten && !follower.take(step)) return std::nullopt;
  }
  return std::move(follower.run());
}

class Reordering {
 public:
  Reordering(const Scheduler& scheduler, Trace trace)
      : scheduler_(scheduler),
        framework_(scheduler.framework()),
        trace_(std::move(trace)),
        order_(trace_.steps.size()),
        start_(trace_.start()) {
    start_.ordersPerObject = start_.informsOfAll = false;
  }

  std::optional<Trace> run(const FootprintsOf& footprintsOf) {
    keepConflictsInOrder(footprintsOf(trace_));
    findStays(true);
    findStays(false);
    if (!orderStays()) return std::nullopt;
    StepFollower follower(scheduler_, start_);
    for (const std::size_t step : order_.sorted()) {
      if (!follower.take(trace_.steps[step])) return std::nullopt;
    }
    return std::move(follower.run());
  }

 private:
  /// A number that two steps share if one actor takes both, or if one starts the other's actor.
  std::pair<int, ObjectId> actorOf(const TraceStep& traceStep) const {
    const auto& [state, input, stepLog] = traceStep;
    const auto [kind, actor, choice] = input.step.value_or(Step());
    const RevisionStore& revisions = framework_.revisions();
    if (isPreemptionStep(kind) && framework_.setup().release.has(Feature::SchedulerAsyncPreemption))
      return {1, revisions.objectIdOf(state.preemptions[actor].preemptor)};
    if (isCycleStep(kind) && state.cycles[actor].binding)
      return {2, revisions.objectIdOf(state.cycles[actor].pod)};
    return {kind >= StepKind::Pop && kind <= StepKind::Activate ? 3 : 0, {}};
  }

  void keepConflictsInOrder(std::vector<Footprint> footprints) {
    const auto& steps = trace_.steps;
    for (std::size_t later = 0; later < steps.size(); ++later) {
      const auto [role, pod] = actorOf(steps[later]);
      // What a timer costs depends on all the other actors.
      const StepKind kind = steps[later].input.step.value_or(Step()).kind;
      if (isTimeout(steps[later].input.step.value_or(Step())) ||
          kind == StepKind::UnschedulableFlush)
        footprints[later] = Footprint::everything();
      for (std::size_t earlier = later; earlier-- > 0;) {
        const Attempt* attempt = steps[earlier].stepLog.attempt;
        const bool starts = attempt != nullptr && (role == 1 || role == 2) &&
                            framework_.revisions().objectIdOf(attempt->key.pod) == pod;
        if (starts || footprints[earlier].conflictsWith(footprints[later]) ||
            (role != 0 && actorOf(steps[earlier]) == std::pair(role, pod)))
          order_.require(earlier, later);
      }
    }
  }

  /// Follows the notifications through the FIFOs of the informers, or those of the listeners.
  void findStays(bool atInformers) {
    std::map<Fifo, std::deque<std::size_t>> waiting;
    std::map<Fifo, std::size_t> lastStep;
    const auto fifos = atInformers ? &State::informers : &State::listeners;
    for (std::size_t i = 0; i < trace_.steps.size(); ++i) {
      const auto& [before, input, stepLog] = trace_.steps[i];
      std::map<Fifo, std::vector<Notification>> now;
      for (const Notification& one : trace_.after(i).*fifos)
        now[fifoOf(framework_, before, one)].push_back(one);
      if (input.step && input.step->kind <= StepKind::Relist &&
          (input.step->kind == StepKind::Inform) == atInformers) {
        const Fifo fifo = fifoOf(framework_, before, (before.*fifos)[input.step->actor]);
        std::deque<std::size_t>& queue = waiting[fifo];
        order_.require(std::exchange(lastStep.try_emplace(fifo, never).first->second, i), i);
        order_.require(stays_[queue.front()].pushed, i);
        stays_[queue.front()].begun = std::min(stays_[queue.front()].begun, i);
        for (; queue.size() > now[fifo].size(); queue.pop_front()) {
          Stay& stay = stays_[queue.front()];
          order_.require(stay.pushed, i);
          std::tie(stay.begun, stay.finished) = std::pair(std::min(stay.begun, i), i);
        }
      }
      for (const auto& [fifo, notifications] : now) {
        for (std::deque<std::size_t>& queue = waiting[fifo]; queue.size() < notifications.size();) {
          stays_.push_back(
              {atInformers, fifoOf(framework_, start_, notifications[queue.size()]), i});
          queue.push_back(stays_.size() - 1);
        }
      }
    }
  }

  bool isKnownFirst(const Stay& one, const Stay& other) const {
    return order_.precedes(one.pushed, other.pushed) ||
           order_.precedes(one.begun, other.finished) || order_.precedes(one.begun, other.begun);
  }

  /// Decides for each two notifications of a FIFO which is first. Pairs that the steps decide go
  /// before those that are free, in which the one that was handled earlier is first.
  bool orderStays() {
    std::vector<std::pair<const Stay*, const Stay*>> open;
    for (const Stay& one : stays_) {
      for (const Stay* other = stays_.data(); other != &one; ++other) {
        if (one.isAtInformer == other->isAtInformer && one.realFifo == other->realFifo)
          open.emplace_back(other, &one);
      }
    }
    while (!open.empty()) {
      auto pair = std::ranges::find_if(open, [&](const auto& two) {
        return isKnownFirst(*two.first, *two.second) || isKnownFirst(*two.second, *two.first);
      });
      if (pair == open.end()) {
        pair = std::ranges::min_element(open, {}, [](const auto& two) {
          return std::min(two.first->begun, two.second->begun);
        });
      }
      auto [first, second] = *pair;
      open.erase(pair);
      if (isKnownFirst(*second, *first) ||
          (!isKnownFirst(*first, *second) && second->begun < first->begun))
        std::swap(first, second);
      if (!order_.require(first->pushed, second->pushed) ||
          !order_.require(first->finished == never ? first->begun : first->finished, second->begun))
        return false;
    }
    return true;
  }

  const Scheduler& scheduler_;
  const Framework& framework_;
  Trace trace_;
  StepOrder order_;
  std::vector<Stay> stays_;
  /// The start of the real run.
  State start_;
};

}  // namespace

std::optional<Trace> inFifoOrder(const Scheduler& scheduler, const Trace& relaxed,
                                 const FootprintsOf& footprintsOf) {
  std::optional<Trace> trace = withDeletionsInTime(scheduler, withEveryInform(scheduler, relaxed));
  return trace ? Reordering(scheduler, std::move(*trace)).run(footprintsOf) : std::nullopt;
}

}  // namespace schedcheck
