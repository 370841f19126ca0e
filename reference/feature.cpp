#include "reference/feature.hpp"

namespace schedcheck {

const std::vector<FeatureRow>& features() {
  using enum Feature;
  // clang-format off
  static const std::vector<FeatureRow> rows{
    {QueueingHints, "SchedulerQueueingHints",
     "Hint functions are asked, and events are logged for pods in flight", "1.32..", "1.28..1.33"},
    {PopFromBackoffQ, "SchedulerPopFromBackoffQ",
     "An idle scheduler pops pods that are still backing off", "1.33..", "1.33.."},
    {AsyncPreemption, "SchedulerAsyncPreemption",
     "Victims are evicted by a goroutine", "1.33..", "1.32.."},
    {PreCheck, "PreCheck",
     "A node's events reach only the pods that pass a quick test on it", "..1.31, 1.32.. hints off"},
    {PreFilterSkip, "PreFilterSkip", "PreFilter may answer Skip, which is otherwise an error", "1.27.."},
    {AllFiltersRun, "AllFiltersRun",
     "Every Filter runs on every node, and any one with the worst code is the rejector", "1.24..1.25"},
    {GatingFilter, "GatingFilter",
     "A gated pod hears only of the events that its gating plugin registers", "1.34.."},
    {ErrorCounter, "ErrorCounter", "Errors and rejections back off on separate counts", "1.34.."},
    {NomineeStubs, "NomineeStubs", "A nominee that is in no sub-queue takes up no room", "1.31.."},
    {UnheardEventsDropped, "UnheardEventsDropped",
     "An event that no plugin registers does not reach the queue", "1.30.."},
    {AnnotationEvents, "AnnotationEvents", "A change to a node's annotations is an event", "1.30.."},
    {FiveMinutePool, "FiveMinutePool",
     "The flush takes a pod after five minutes, rather than after one", "1.24.."},
    {PreCheckOfEveryTaint, "PreCheckOfEveryTaint",
     "preCheck also withholds an event for a NoExecute taint", "..1.23"},
  };
  // clang-format on
  return rows;
}

}  // namespace schedcheck
