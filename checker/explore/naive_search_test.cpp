// Checks the search against a second implementation of it, which is as naive as possible.
//
// The naive search works directly on the steps of the reference Scheduler. It has its own set of
// states and its own equality, and works out by itself which writes, faults and arrivals the bounds
// allow. It uses neither the search engine, the state compressor, Environment nor TransitionSystem.
// Both searches must count the same states, transitions and depth.
//
// The comparison does not cover:
// - the reductions, which are off here (reductions_test.cpp compares them with this baseline);
// - sequential searches, shards, and the search for fair cycles;
// - which violations are reported, since only counts are compared;
// - what both searches share: the Scheduler, applyChange(), the derivation of a world's changes,
// the oracle and changeKind().
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "checker/changes/complete_world.hpp"
#include "checker/testing.hpp"
#include "properties/liveness.hpp"
#include "reference/releases/api_server.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

/// Appends every number in the value, and the length of every list.
template <class T>
void flatten(const T& value, std::vector<std::uint64_t>& numbers) {
  if constexpr (Scalar<T>) {
    numbers.push_back(bitsOf(value));
  } else if constexpr (Reflected<T>) {
    forEachField(value, [&](const auto& field) { flatten(field, numbers); });
  } else {
    numbers.push_back(value.size());
    for (const auto& item : value) flatten(item, numbers);
  }
}

class NaiveSearch {
 public:
  NaiveSearch(const World& world, const SchedulerSetup& setup, int bound)
      : faults_(world.faults),
        bound_(bound),
        scheduler_(setup, revisions_),
        oracle_(scheduler_.framework()) {
    std::vector<RevisionId> present;
    for (const Object& object : world.objects) {
      if (awaitsScheduling(object, setup)) {
        addAction(Change::create(object.with({"status"}, {})), 0);
      } else if (!object.isPending()) {
        present.push_back(revisions_.introduce(object));
      }
    }
    for (const Change& change : world.changes.value()) addAction(change, change.isFollowUp ? 0 : 1);
    start_.state = scheduler_.start(revisions_.setOf(present), false);
    start_.state.informsOfAll = true;
    start_.state.queue.keepsBooks = false;
  }

  search::Statistics run() const {
    search::Statistics statistics;
    std::set<Key> seen{keyOf(start_)};
    for (std::vector<Node> level{start_};; ++statistics.depth) {
      std::vector<Node> next;
      for (const Node& node : level) {
        std::vector<Node> successors;
        addSteps(node, successors);
        addWrites(node, successors);
        statistics.transitions += successors.size();
        for (Node& successor : successors) {
          if (!mayLoseWakeup(successor.state)) successor.cause.clear();
          if (std::ranges::none_of(successor.state.queue.entries, &QueuedPodInfo::rejectors) &&
              std::ranges::none_of(successor.state.cycles, &Cycle::rejectors))
            successor.refusal.clear();
          if (seen.insert(keyOf(successor)).second) next.push_back(std::move(successor));
        }
      }
      if (next.empty()) break;
      level = std::move(next);
    }
    statistics.states = seen.size();
    return statistics;
  }

 private:
  /// Something that the environment may do, and how much of the bound that takes.
  struct Action {
    Change change;
    int cost;
    RevisionId created;
  };

  /// The fields mean what those of SearchState do.
  struct Node {
    State state{};
    std::set<RevisionId> arrived;
    int spent = 0;
    bool permitTimedOutEarly = false;
    std::string cause;
    std::string refusal;
  };

  using Key = std::tuple<std::vector<std::uint64_t>, std::set<RevisionId>, int, bool, std::string,
                         std::string>;

  static Key keyOf(const Node& node) {
    std::vector<std::uint64_t> numbers;
    flatten(node.state, numbers);
    return {numbers, node.arrived, node.spent, node.permitTimedOutEarly, node.cause, node.refusal};
  }

  ChangeResult resultOf(const Change& change, RevisionId current) const {
    return applyChange(scheduler_.setup().release, change, revisions_.find(current));
  }

  void addAction(const Change& change, int cost) {
    const bool creates = change.verb == Change::Verb::Create;
    actions_.push_back({change, cost,
                        creates
                            ? revisions_.introduce(resultOf(change, RevisionId::None).after.value())
                            : RevisionId::None});
  }

  /// The cycles, preemptions and status updates that are outstanding for the next pod to be popped.
  int lagOf(const State& state) const {
    const std::size_t head = PriorityQueue::head(state.queue, scheduler_.setup().release).value();
    const ObjectId pod = revisions_.objectIdOf(state.queue.entries[head].pod);
    int lag = 0;
    for (const Cycle& cycle : state.cycles) lag += revisions_.objectIdOf(cycle.pod) == pod ? 1 : 0;
    for (const Preemption& one : state.preemptions)
      lag += revisions_.objectIdOf(one.preemptor) == pod ? 1 : 0;
    for (const auto* notifications : {&state.informers, &state.listeners}) {
      for (const Notification& one : *notifications) {
        const Revision* before = revisions_.find(one.before);
        const Revision* after = revisions_.find(one.after);
        if (before != nullptr && after != nullptr && revisions_.objectIdOf(one.after) == pod &&
            after->isPending() && before->status() != after->status())
          ++lag;
      }
    }
    return lag;
  }

  /// The flush is no fault while some pod fits and only queued pods and Permit waits are left.
  bool isFlushFree(const State& state) const {
    const auto waiting = std::ranges::count(state.cycles, StepKind::Permit, &Cycle::next);
    return state.informers.empty() && state.listeners.empty() && state.preemptions.empty() &&
           waiting == std::ssize(state.cycles) && !podsThatFit(oracle_, revisions_, state).empty();
  }

  void addSteps(const Node& node, std::vector<Node>& successors) const {
    for (const Step step : scheduler_.steps(node.state)) {
      if (step.kind == StepKind::Pop && lagOf(node.state) > defaultLag) continue;
      Node next = node;
      const std::optional<Fault> fault = scheduler_.faultOf(node.state, step);
      if (fault && !(fault == Fault::UnschedulableFlush && isFlushFree(node.state))) {
        if (++next.spent > bound_ || std::ranges::count(faults_, *fault) == 0) continue;
        next.permitTimedOutEarly |= fault == Fault::PermitTimeout;
      }
      StepLog stepLog;
      scheduler_.apply(next.state, step, stepLog);
      for (const Call& call : stepLog.calls) {
        const Profile& profile =
            scheduler_.framework().profileOf(revisions_.firstRevision(call.pod));
        if (isRejection(call.code) && call.point != ExtensionPoint::PostFilter &&
            call.plugin != profile.preemption && !call.rule.empty())
          next.refusal = call.rule.text();
      }
      successors.push_back(std::move(next));
    }
  }

  /// What the action makes of the object, which is `before` itself if it is refused.
  RevisionId targetOf(const Action& action, RevisionId before) const {
    if (action.created != RevisionId::None)
      return before == RevisionId::None ? action.created : before;
    const ChangeResult result = resultOf(action.change, before);
    if (!result.refusal.empty()) return before;
    return result.after ? revisions_.revise(before, *result.after) : RevisionId::None;
  }

  void addWrites(const Node& node, std::vector<Node>& successors) const {
    for (const RevisionId id : revisions_.contents(node.state.api)) {
      if (revisions_[id].preempted)
        write(successors.emplace_back(node), id, RevisionId::None, true);
    }
    for (const Action& action : actions_) {
      if (node.spent + action.cost > bound_ || node.arrived.contains(action.created)) continue;
      const RevisionId before = revisions_.lookUp(node.state.api, action.change.target);
      const RevisionId after = targetOf(action, before);
      if (after == before || (after == RevisionId::None && revisions_[before].preempted)) continue;
      Node& next = successors.emplace_back(node);
      next.spent += action.cost;
      if (after == action.created && after != RevisionId::None &&
          awaitsScheduling(revisions_[after], scheduler_.setup()))
        next.arrived.insert(after);
      write(next, before, after, action.cost > 0 || action.change.isFollowUp);
    }
  }

  void write(Node& node, RevisionId before, RevisionId after, bool mayBeCause) const {
    const std::size_t earlier = feasiblePairs(node.state);
    StepLog ignored;
    scheduler_.write(node.state, before, after, ignored);
    if (mayBeCause && feasiblePairs(node.state) > earlier)
      node.cause = changeKind(revisions_.find(before), revisions_.find(after), false);
  }

  /// The number of pairs of a pending pod and a node to which it could be bound.
  std::size_t feasiblePairs(const State& state) const {
    std::size_t pairs = 0;
    for (const RevisionId pod : oracle_.podsThatWouldGetBound(state.api))
      pairs += oracle_.fit(oracle_.keyFromApi(pod, state.api)).feasible.size();
    return pairs;
  }

  bool mayLoseWakeup(const State& state) const {
    return feasiblePairs(state) > 0 &&
           (!state.queue.entries.empty() ||
            state.assumed.size() < oracle_.pendingPodsIn(state.api).size());
  }

  std::vector<Fault> faults_;
  int bound_;
  RevisionStore revisions_;
  Scheduler scheduler_;
  Oracle oracle_;
  std::vector<Action> actions_;
  Node start_;
};

TEST(NaiveSearch, CountsTheSameStatesAndTransitionsAsACheckWithoutReductions) {
  // Between them these worlds have two pending pods, Permit, preemption and derived changes. Each
  // is searched with every kind of fault, and with a bound that keeps it small.
  const std::map<std::string, int> bounds{{"one-slot", 2},
                                          {"two-pending", 0},
                                          {"gates", 2},
                                          {"failing-bind", 1},
                                          {"namesake", 1},
                                          {"permit", 1},
                                          {"pinned", 1},
                                          {"quota", 1},
                                          {"victims", 0},
                                          {"unannounced", 1},
                                          {"preemption-blocked", 1},
                                          {"spread-node-gone", 1},
                                          {"anti-affinity", 1}};
  for (const auto& [name, bound] : bounds) {
    SCOPED_TRACE(name);
    World world = shippedWorld(name);
    world.faults = World().faults;
    CheckOptions options = optionsFor(Release::named("1.34"));
    options.bound = bound;
    options.reductions = Reductions::none();
    const schedcheck::SchedulerSetup setup(options.release, world.config, world.plugins);
    completeWorld(world, setup);
    const search::Statistics checked = check(world, options).statistics;
    const search::Statistics naive = NaiveSearch(world, setup, bound).run();
    EXPECT_EQ(checked.states, naive.states);
    EXPECT_EQ(checked.transitions, naive.transitions);
    EXPECT_EQ(checked.depth, naive.depth);
  }
}

}  // namespace
}  // namespace schedcheck
