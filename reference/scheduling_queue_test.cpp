#include "reference/scheduling_queue.hpp"

#include <gmock/gmock.h>

#include "reference/testing.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;

class QueueTest : public testing::Test {
 protected:
  explicit QueueTest(const std::string& gates = "")
      : setup_(Release::named("1.34").withGates(gates), {}, {}) {
    state_.timed = true;
  }

  RevisionId pod(const std::string& name, const std::string& spec = "") {
    const RevisionId id = revisions_.introduce(makeObject(Kind::Pod, name, "spec: {" + spec + "}"));
    state_.podLister = revisions_.with(state_.podLister, id);
    return id;
  }

  PluginSet plugin(const std::string& name) const {
    const auto& plugins = setup_.profiles[0].plugins;
    return only(
        static_cast<PluginId>(std::ranges::find(plugins, name, &Plugin::name) - plugins.begin()));
  }

  /// Requeues a popped pod with these rejectors, and returns its entry.
  const QueuedPodInfo& fail(QueuedPodInfo entry, PluginSet rejectors, PluginSet pending = 0) {
    entry.rejectors = rejectors;
    entry.pending = pending;
    queue_.addUnschedulableIfNotPresent(entry, revisions_.objectIdOf(entry.pod));
    queue_.done(revisions_.objectIdOf(entry.pod));
    return *findEntry(revisions_, state_.queue, entry.pod);
  }

  QueuedPodInfo popped() { return queue_.pop().value(); }
  std::string popName() { return revisions_[popped().pod].name.name.text(); }
  SubQueue where(RevisionId id) const { return findEntry(revisions_, state_.queue, id)->where; }

  EventInstance nodeAdded(const std::string& rest = "") {
    return {{Kind::Node, Scope::Whole, action::add},
            {},
            revisions_.introduce(makeObject(Kind::Node, "n", rest))};
  }

  schedcheck::SchedulerSetup setup_;
  RevisionStore revisions_;
  Framework framework_{setup_, revisions_};
  State state_{};
  StepLog stepLog_;
  Context context_{framework_, revisions_, state_, stepLog_};
  PriorityQueue queue_{context_};
};

TEST_F(QueueTest, PopsByPriorityAndThenByAge) {
  for (const RevisionId id : {pod("old"), pod("high", "priority: 5"), pod("young")}) queue_.add(id);
  const std::vector<std::string> order{popName(), popName(), popName()};
  EXPECT_THAT(order, ElementsAre("high", "old", "young"));
}

TEST_F(QueueTest, BackoffDoublesUpToTheMaximumPlusTheSecondOfFlooring) {
  const RevisionId id = pod("p");
  queue_.add(id);
  std::vector<int> delays;
  for (int i = 0; i < 6; ++i) {
    delays.push_back(fail(popped(), plugin("NodePorts")).backoff.secondsLeft);
    queue_.activate(id);
  }
  EXPECT_THAT(delays, ElementsAre(2, 3, 5, 9, 11, 11));
}

TEST_F(QueueTest, ErrorsBackOffOnACountOfTheirOwnThatARejectionResets) {
  const RevisionId id = pod("p");
  queue_.add(id);
  std::vector<int> delays;
  for (const PluginSet rejectors : {0U, 0U, plugin("NodePorts"), 0U}) {
    delays.push_back(fail(popped(), rejectors).backoff.secondsLeft);
    queue_.activate(id);
  }
  EXPECT_THAT(delays, ElementsAre(2, 3, 2, 2));
}

TEST_F(QueueTest, PopTakesFromTheBackoffHeapButNeverFromTheErrorHeap) {
  const RevisionId id = pod("p");
  queue_.add(id);
  EXPECT_EQ(fail(popped(), 0).where, SubQueue::Error);
  EXPECT_FALSE(PriorityQueue::head(state_.queue, setup_.release));
  queue_.flushBackoffQCompleted(0);
  fail(popped(), plugin("NodePorts"));
  queue_.moveAllToActiveOrBackoffQueue(nodeAdded());
  EXPECT_EQ(where(id), SubQueue::Backoff);
  EXPECT_EQ(popName(), "p");
}

TEST_F(QueueTest, OnlyARejectorsHintWakesAPod) {
  const RevisionId id = pod("p");
  queue_.add(id);
  fail(popped(), plugin("NodeUnschedulable"));
  queue_.moveAllToActiveOrBackoffQueue(nodeAdded("spec: {unschedulable: true}"));
  EXPECT_EQ(where(id), SubQueue::Unschedulable);
  queue_.moveAllToActiveOrBackoffQueue(nodeAdded());
  EXPECT_EQ(where(id), SubQueue::Backoff);
}

TEST_F(QueueTest, AQueueFromAPendingPluginSkipsBackoff) {
  const RevisionId id = pod("p");
  queue_.add(id);
  fail(popped(), plugin("NodePorts"), plugin("NodePorts"));
  queue_.moveAllToActiveOrBackoffQueue(nodeAdded());
  EXPECT_EQ(where(id), SubQueue::Active);
}

TEST_F(QueueTest, AnEventCountsForThePodsThatWereInFlightWhenItCame) {
  queue_.add(pod("early"));
  queue_.add(pod("late"));
  const QueuedPodInfo early = popped();
  queue_.moveAllToActiveOrBackoffQueue(nodeAdded());
  const QueuedPodInfo late = popped();
  EXPECT_EQ(fail(late, plugin("NodePorts")).where, SubQueue::Unschedulable);
  EXPECT_EQ(fail(early, plugin("NodePorts")).where, SubQueue::Backoff);
  EXPECT_TRUE(state_.queue.inFlightEvents.empty());
}

TEST_F(QueueTest, ActivatingAPodInFlightEarnsItARetryAfterBackoff) {
  const RevisionId id = pod("p");
  queue_.add(id);
  const QueuedPodInfo entry = popped();
  queue_.activate(id);
  EXPECT_EQ(fail(entry, plugin("NodePorts")).where, SubQueue::Backoff);
}

TEST_F(QueueTest, TheUnschedulableFlushTakesOldPodsButNotGatedOnes) {
  const RevisionId rejected = pod("rejected");
  const RevisionId gated = pod("gated", "schedulingGates: [{name: g}]");
  queue_.add(rejected);
  queue_.add(gated);
  fail(popped(), plugin("NodePorts"));
  for (QueuedPodInfo& entry : state_.queue.entries) entry.age = 300;
  queue_.flushUnschedulablePodsLeftover();
  EXPECT_EQ(where(rejected), SubQueue::Unschedulable);
  for (QueuedPodInfo& entry : state_.queue.entries) ++entry.age;
  queue_.flushUnschedulablePodsLeftover();
  EXPECT_EQ(where(rejected), SubQueue::Backoff);
  EXPECT_EQ(where(gated), SubQueue::Unschedulable);
}

TEST_F(QueueTest, APodMakesWayOnlyForNominatedPodsOfItsOwnPriorityOrHigher) {
  const RevisionId low = pod("low");
  const RevisionId mid = pod("mid", "priority: 1");
  const RevisionId high = pod("high", "priority: 2");
  for (const RevisionId id : {low, mid, high}) {
    queue_.add(id);
    queue_.addNominatedPod(id, "n");
  }
  const auto nominatedPods = revisions_.objects(nominatedPodsFor(framework_, state_, mid));
  ASSERT_EQ(nominatedPods.size(), 1);
  EXPECT_EQ(nominatedPods[0]->name.text(), "Pod/high");
  EXPECT_EQ(nominatedPods[0]->node.text(), "n");
}

TEST_F(QueueTest, APodThatTheListerLacksIsNotNominated) {
  const RevisionId id = pod("p");
  state_.podLister = ObjectSetId::Empty;
  queue_.addNominatedPod(id, "n");
  EXPECT_TRUE(state_.queue.nominations.empty());
}

class QueueWithoutPopFromBackoffTest : public QueueTest {
 protected:
  QueueWithoutPopFromBackoffTest() : QueueTest("SchedulerPopFromBackoffQ=false") {}
};

TEST_F(QueueWithoutPopFromBackoffTest, ARejectedPodServesItsExactBackoff) {
  queue_.add(pod("p"));
  EXPECT_EQ(fail(popped(), plugin("NodePorts")).backoff.secondsLeft, 1);
  queue_.moveAllToActiveOrBackoffQueue(nodeAdded());
  EXPECT_FALSE(PriorityQueue::head(state_.queue, setup_.release));
}

}  // namespace
}  // namespace schedcheck
