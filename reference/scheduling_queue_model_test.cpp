// Compares the queue, on its own, with a much simpler model of it under random sequences of calls.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "reference/scheduling_queue.hpp"
#include "reference/testing.hpp"

namespace schedcheck {
namespace {

/// The model keeps each pod by itself: where it is, since when, and whether an event came while it
/// was in flight.
struct Model {
  enum Place : std::uint8_t { Nowhere, Active, BackingOff, Failed, Unschedulable, InFlight };
  struct Pod {
    int priority = 0;
    Place place = Nowhere;
    int stamp = 0;
    bool wokenInFlight = false;
  };

  std::array<Pod, 4> pods{{{0}, {0}, {0}, {1}}};
  int clock = 0;
  bool popsBackoff = true;
  bool sharedFlag = false;

  Pod* pop() {
    Pod* best = nullptr;
    const auto rank = [](const Pod& pod) {
      return std::tuple(pod.place, -pod.priority, pod.stamp);
    };
    for (Pod& pod : pods) {
      const bool ready = pod.place == Active || (pod.place == BackingOff && popsBackoff);
      if (ready && (best == nullptr || rank(pod) < rank(*best))) best = &pod;
    }
    if (best == nullptr) return nullptr;
    best->place = InFlight;
    for (Pod& pod : pods) pod.wokenInFlight &= &pod != best && !sharedFlag;
    return best;
  }

  void wakeAll() {
    for (Pod& pod : pods) {
      pod.wokenInFlight = true;
      if (pod.place == Unschedulable) pod.place = BackingOff;
    }
  }
};

class Harness {
 public:
  explicit Harness(const Release& release) : setup_(release, {}, {}) {
    model_.popsBackoff = release.has(Feature::SchedulerPopFromBackoffQ);
    model_.sharedFlag = !release.has(Feature::SchedulerQueueingHints);
    for (const Model::Pod& pod : model_.pods) {
      pods_.push_back(revisions_.introduce(
          makeObject(Kind::Pod, "p" + std::to_string(pods_.size()),
                     "spec: {priority: " + std::to_string(pod.priority) + "}")));
    }
    const auto& plugins = setup_.profiles[0].plugins;
    rejector_ = only(static_cast<PluginId>(std::ranges::find(plugins, "NodePorts", &Plugin::name) -
                                           plugins.begin()));
  }

  /// Makes one call on the queue and on the model, chosen to suit where the pod is. Returns false
  /// if they then differ.
  bool call(int operation, std::size_t which) {
    Model::Pod& pod = model_.pods.at(which);
    if (operation < 2) return pop() && agrees();
    if (operation == 2) {
      model_.wakeAll();
      queue_.moveAllToActiveOrBackoffQueue({{Kind::Node, Scope::Whole, action::add}, {}, node_});
    } else if (pod.place == Model::Nowhere) {
      pod = {pod.priority, Model::Active, ++model_.clock};
      queue_.add(pods_[which]);
    } else if (pod.place == Model::InFlight) {
      endAttempt(pod, pods_[which], operation);
    } else {
      changeQueuedPod(pod, pods_[which], operation);
    }
    return agrees();
  }

 private:
  bool pop() {
    const Model::Pod* expected = model_.pop();
    if (!PriorityQueue::head(state_.queue, setup_.release)) return expected == nullptr;
    return expected != nullptr &&
           queue_.pop().value().pod ==
               pods_[static_cast<std::size_t>(expected - model_.pods.data())];
  }

  /// The pod is bound, or fails with an error, or is rejected.
  void endAttempt(Model::Pod& pod, RevisionId id, int operation) {
    const Model::Place rejected = pod.wokenInFlight ? Model::BackingOff : Model::Unschedulable;
    pod.place = operation == 4 ? Model::Failed : rejected;
    pod.stamp = ++model_.clock;
    if (operation == 3) {
      pod.place = Model::Nowhere;
    } else {
      queue_.addUnschedulableIfNotPresent(newEntry(id, operation == 4 ? 0 : rejector_),
                                          revisions_.objectIdOf(id));
    }
    queue_.done(revisions_.objectIdOf(id));
  }

  /// The pod is deleted, or is activated, or its backoff runs out.
  void changeQueuedPod(Model::Pod& pod, RevisionId id, int operation) {
    if (operation == 3) {
      pod.place = Model::Nowhere;
      queue_.remove(id);
    } else if (operation == 4) {
      pod.place = Model::Active;
      queue_.activate(id);
    } else if (pod.place == Model::BackingOff || pod.place == Model::Failed) {
      pod.place = Model::Active;
      queue_.flushBackoffQCompleted(static_cast<std::size_t>(
          findEntry(revisions_, state_.queue, id) - state_.queue.entries.data()));
    }
  }

  bool agrees() const {
    for (std::size_t i = 0; i < pods_.size(); ++i) {
      const QueuedPodInfo* entry = findEntry(revisions_, state_.queue, pods_[i]);
      const Model::Place outside =
          queue_.isInFlight(revisions_.objectIdOf(pods_[i])) ? Model::InFlight : Model::Nowhere;
      if (model_.pods.at(i).place !=
          (entry == nullptr ? outside : static_cast<Model::Place>(toIndex(entry->where) + 1)))
        return false;
    }
    const auto count = [&](Model::Place place) {
      return std::ranges::count(model_.pods, place, &Model::Pod::place);
    };
    const Gauges& gauges = state_.queue.gauges;
    return gauges.active == count(Model::Active) &&
           gauges.unschedulable == count(Model::Unschedulable) &&
           gauges.backoff == count(Model::BackingOff) + count(Model::Failed) &&
           state_.queue.inFlightEvents.empty() == (count(Model::InFlight) == 0);
  }

  Model model_;
  SchedulerSetup setup_;
  RevisionStore revisions_;
  RevisionId node_ = revisions_.introduce(makeObject(Kind::Node, "n"));
  std::vector<RevisionId> pods_;
  PluginSet rejector_ = 0;
  Framework framework_{setup_, revisions_};
  State state_{};
  StepLog stepLog_;
  Context context_{framework_, revisions_, state_, stepLog_};
  PriorityQueue queue_{context_};
};

using Calls = std::vector<std::pair<int, std::size_t>>;

rc::Gen<Calls> calls() {
  return rc::gen::scale(
      3, rc::gen::container<Calls>(rc::gen::resize(
             100, rc::gen::pair(rc::gen::inRange(0, 7), rc::gen::inRange<std::size_t>(0, 4)))));
}

bool agreeOn(const Release& release, const Calls& sequence) {
  Harness harness(release);
  return std::ranges::all_of(sequence,
                             [&](const auto& one) { return harness.call(one.first, one.second); });
}

RC_GTEST_PROP(QueueModel, AgreesWithTheQueueWithAndWithoutHints, ()) {
  const auto name = *rc::gen::element<std::string>("ideal", "1.34", "1.32", "1.30");
  RC_ASSERT(agreeOn(Release::named(name), *calls()));
}

TEST(QueueModel, NoticesAPlantedFault) {
  for (const char* id : {"S04", "S05", "S17", "B07", "B08"}) {
    bool noticed = false;
    for (std::uint64_t seed = 0; seed < 1000 && !noticed; ++seed) {
      noticed = !agreeOn(Release::named("ideal").with(findDefect(id)),
                         calls()(rc::Random(seed), 100).value());
    }
    EXPECT_TRUE(noticed) << id;
  }
}

}  // namespace
}  // namespace schedcheck
