#include "checker/trace/failing_step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/trace/trace_text.hpp"

namespace schedcheck {
namespace {

/// The position of the last write before which a retry would not have helped the pod.
std::optional<std::size_t> decisiveStep(const Testbed& testbed, const Trace& trace,
                                        const Violation& violation) {
  const ObjectId objectId = testbed.revisions.objectIdOf(violation.pod);
  for (std::size_t i = trace.steps.size(); i-- > 0;) {
    const TraceStep& traceStep = trace.steps[i];
    if (traceStep.stepLog.writes.empty()) continue;
    const ObjectSetId api = traceStep.before.api;
    const RevisionId pod = testbed.revisions.lookUp(api, objectId);
    if (pod == RevisionId::None) break;
    if (!wouldRetryHelp(testbed.monitor.oracle(), violation.property, pod, api)) return i;
  }
  return std::nullopt;
}

/// The last attempt of the pod after this position, which has failed although the pod fits.
std::optional<FailingStep> blindRetry(const Testbed& testbed, const Trace& trace,
                                      const Violation& violation, std::size_t from) {
  const RevisionStore& revisions = testbed.revisions;
  for (std::size_t i = trace.steps.size(); i-- > from;) {
    const Attempt* attempt = trace.steps[i].stepLog.attempt;
    if (attempt == nullptr ||
        revisions.objectIdOf(attempt->key.pod) != revisions.objectIdOf(violation.pod))
      continue;
    const Revision& tried = revisions[attempt->key.pod];
    const Revision& stored = revisions[violation.pod];
    const bool isOldPod = tried.spec() != stored.spec() || tried.labels() != stored.labels();
    return FailingStep{i, isOldPod ? "the queue retries the pod as it was before that change."
                                   : "the retry does not see that change yet."};
  }
  return std::nullopt;
}

}  // namespace

std::optional<FailingStep> findFailingStep(const Testbed& testbed, const Trace& trace,
                                           const Violation& violation,
                                           const ViolationId& violationId) {
  if (!dependsOnHistory(violation.property)) return std::nullopt;
  const std::optional<std::size_t> decisive = decisiveStep(testbed, trace, violation);
  if (!decisive) return std::nullopt;
  const RevisionStore& revisions = testbed.revisions;
  const Write& write = trace.steps[*decisive].stepLog.writes.back();
  const ObjectId object = revisions.objectIdOf(latestOf(write.before, write.after));
  const std::string pod = revisions[violation.pod].name.text();
  const std::string change =
      fmt::format("\"{}\" lets {} {}", describeTrace(testbed, trace, *decisive).step, pod,
                  violation.property == Property::NoLostPreemption ? "preempt" : "fit");
  const Profile& profile = testbed.scheduler.framework().profileOf(violation.pod);
  for (std::size_t i = *decisive; i < trace.steps.size(); ++i) {
    for (const HintCall& call : trace.steps[i].stepLog.hints) {
      const auto& [event, before, after] = call.event;
      if (revisions.objectIdOf(call.pod) != revisions.objectIdOf(violation.pod) ||
          revisions.objectIdOf(latestOf(before, after)) != object)
        continue;
      if (call.answers.queue != 0) {
        if (auto retry = blindRetry(testbed, trace, violation, i)) {
          retry->text =
              fmt::format("{}, and the hint of {} requeues it, but {}", change,
                          join(profile.namesOf(call.answers.queue), " and "), retry->text);
          return retry;
        }
        continue;
      }
      for (const auto& [plugin, answer] : hintAnswersOf(profile, call)) {
        if (plugin != violationId.plugin) continue;
        return FailingStep{i, answer == "QueueSkip"
                                  ? fmt::format("{}, but the hint of {} answers QueueSkip to {}.",
                                                change, plugin, event.text())
                                  : fmt::format("{}, but {} is not registered for {}.", change,
                                                plugin, event.text())};
      }
    }
  }
  return FailingStep{*decisive, change + ", but no event of it reaches the hints for that pod."};
}

}  // namespace schedcheck
