#include "conformance/live/telemetry.hpp"

#include <gmock/gmock.h>

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {
namespace {

TEST(Telemetry, ALogLineCountsOnlyOnceItsPodNameIsComplete) {
  const std::string log = R"(I1 a.go:1] "Attempting to schedule pod" pod="default/p"
I1 a.go:1] "Delete event for unscheduled pod" pod="shop/q"
I1 a.go:1] "Attempting to schedule pod" pod="default/p"
I1 a.go:1] "Attempting to schedule pod" pod="default/p)";
  const ObjectKey p{Kind::Pod, "default", "p"};
  EXPECT_EQ(attemptsIn(log), (std::map<ObjectKey, int>{{p, 2}}));
  EXPECT_TRUE(showsDeletion(log, {Kind::Pod, "shop", "q"}));
  EXPECT_FALSE(showsDeletion(log, p));
}

TEST(Telemetry, AMissingGaugeIsNotAnEmptyQueue) {
  const std::string metrics = "# HELP\nscheduler_pending_pods{queue=\"active\"} 3\n";
  EXPECT_EQ(pendingPods(metrics, "active"), 3);
  EXPECT_THROW(pendingPods(metrics, "backoff"), TargetError);
}

TEST(Telemetry, AWaitAtPermitIsIdleAndABindingIsNot) {
  const auto goroutine = [](const std::string& state, const std::string& frame,
                            const std::string& creator) {
    return "goroutine 7 [" + state + "]:\n" + frame + "()\ncreated by " + creator +
           "\n\tf.go:1\n\n";
  };
  const Activity idle = activityIn(goroutine("sync.Cond.Wait", "(*PriorityQueue).Pop", "Run") +
                                   goroutine("chan receive", "WaitOnPermit", "ScheduleOne") +
                                   goroutine("select", "client-go/pop", "Start"));
  EXPECT_TRUE(idle.isLoopIdle);
  EXPECT_FALSE(idle.isHandling);
  EXPECT_EQ(idle.workers, 0U);
  const Activity busy = activityIn(goroutine("runnable", "(*PriorityQueue).Pop", "Run") +
                                   goroutine("select", "bind", "scheduleOne") +
                                   goroutine("runnable", "client-go/pop", "Start"));
  EXPECT_FALSE(busy.isLoopIdle);
  EXPECT_TRUE(busy.isHandling);
  EXPECT_EQ(busy.workers, 1U);
}

}  // namespace
}  // namespace schedcheck::conformance
