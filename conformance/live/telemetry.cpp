#include "conformance/live/telemetry.hpp"

#include <algorithm>
#include <string_view>

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {
namespace {

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + separator.size();
  }
  return parts;
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Returns the text between `opening` and the next `closing`, or nothing if either is missing.
std::string_view between(std::string_view text, std::string_view opening, char closing) {
  const std::size_t start = text.find(opening);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + opening.size());
  const std::size_t end = text.find(closing);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

/// Returns the pod that each log line with this message names.
std::vector<ObjectKey> podsOf(const std::string& log, std::string_view message) {
  std::vector<ObjectKey> pods;
  for (const std::string_view line : split(log, "\n")) {
    if (!has(line, message)) continue;
    const auto parts = split(between(line, " pod=\"", '"'), "/");
    if (parts.size() == 2)
      pods.push_back({Kind::Pod, std::string(parts[0]), std::string(parts[1])});
  }
  return pods;
}

}  // namespace

std::map<ObjectKey, int> attemptsIn(const std::string& log) {
  std::map<ObjectKey, int> attempts;
  for (const ObjectKey& pod : podsOf(log, "\"Attempting to schedule pod\"")) ++attempts[pod];
  return attempts;
}

bool showsDeletion(const std::string& log, const ObjectKey& pod) {
  return std::ranges::count(podsOf(log, "\"Delete event for unscheduled pod\""), pod) > 0;
}

int pendingPods(const std::string& metrics, const std::string& queue) {
  const std::string_view count =
      between(metrics, "\nscheduler_pending_pods{queue=\"" + queue + "\"} ", '\n');
  if (count.empty())
    throw TargetError("the scheduler has no gauge of the pods in its " + queue + " queue");
  return std::stoi(std::string(count));
}

Activity activityIn(const std::string& goroutines) {
  Activity activity;
  for (const std::string_view stack : split(goroutines, "\n\n")) {
    const std::string_view state = between(stack, " [", ']');
    const bool canRun = state.starts_with("runnable") || state.starts_with("running");
    const std::string_view creator = between(stack, "\ncreated by ", '\n');
    activity.isHandling |= (canRun && has(stack, "client-go/")) ||
                           (has(stack, "processorListener).run") && has(stack, "pkg/scheduler"));
    activity.isLoopIdle |= !canRun && has(stack, "PriorityQueue).Pop");
    activity.isLoopEvicting |= has(stack, ".prepareCandidate(");
    // The creator is ScheduleOne or scheduleOne, depending on the release.
    const bool isWorker = has(creator, "cheduleOne") || has(creator, "/preemption.");
    if (isWorker && (canRun || !has(stack, "WaitOnPermit"))) ++activity.workers;
    if (!canRun && has(stack, ".BindPodVolumes(") && has(stack, "wait.PollUntilContext"))
      ++activity.pollers;
  }
  return activity;
}

}  // namespace schedcheck::conformance
