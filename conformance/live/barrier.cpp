#include "conformance/live/barrier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/cases/target.hpp"
#include "conformance/live/telemetry.hpp"
#include "conformance/process/interrupt.hpp"
#include "conformance/process/process.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// The pause after a round that finds the scheduler busy, which leaves the CPU to the scheduler.
constexpr double pauseSeconds = 0.03;
/// How long to poll the backoffQ gauge for a backoff to expire. Polling is cheaper than a round.
constexpr double backoffSeconds = 2.5;
/// VolumeBinding's PreBind polls every second.
constexpr double volumePollSeconds = 1.1;
/// Events that were still in transit cannot explain this many attempts on an unchanged cluster, so
/// such a pod is being retried without end.
constexpr int endlessAttempts = 4;

constexpr const char* goroutinesPath = "/debug/pprof/goroutine?debug=2";

/// Maps each object's uid to its resourceVersion.
using Versions = std::map<Symbol, Symbol>;

void addVersion(const Value& manifest, Versions& versions) {
  versions[manifest["metadata"]["uid"].symbol()] = manifest["metadata"]["resourceVersion"].symbol();
}

Versions versionsOf(const std::vector<Object>& objects) {
  Versions versions;
  for (const Object& object : objects) addVersion(object.manifest, versions);
  return versions;
}

Object newSentinel() {
  static std::size_t count = 0;
  static const Value spec =
      parseJson("sentinel", R"({"containers": [{"name": "app", "image": "pause"}]})");
  return blankObject({Kind::Pod, sentinelNamespace, fmt::format("sentinel-{}", ++count)})
      .with({"spec"}, spec.with({"schedulerName"}, sentinelNamespace));
}

}  // namespace

Value sentinelProfile() {
  return parseJson("profile", R"({"plugins": {"multiPoint": {"disabled": [{"name": "*"}],
      "enabled": [{"name": "PrioritySort"}, {"name": "DefaultBinder"}]}}})")
      .with({"schedulerName"}, sentinelNamespace);
}

std::size_t Barrier::logSize() const {
  return std::filesystem::file_size(log_);
}

bool Barrier::isLoopBlocked() {
  using enum Breakpoint::At;
  return extender_.waiting(Filter) + extender_.waiting(Preempt) > 0 ||
         (extender_.waiting(Evict) > 0 && activityIn(get(goroutinesPath)).isLoopEvicting);
}

void Barrier::waitFor(const std::string& what, double seconds,
                      const std::function<bool()>& isReady) const {
  const auto isDone = [&] {
    checkAlive_();
    return isReady();
  };
  if (!await(seconds, isDone, 0.001))
    throw TargetError(fmt::format("the scheduler did not {} within {} s", what, seconds));
}

std::string Barrier::get(const std::string& path) {
  Reply reply = scheduler_.send("GET", path);
  if (reply.ok()) return std::move(reply.body);
  // A dying process closes its sockets first, so wait a moment to report its exit instead.
  await(1, [&] { return checkAlive_(), false; });
  throw TargetError("the scheduler's " + path + ": " + quote(reply.body));
}

/// A pod whose attempts end in an error keeps returning to backoffQ. Such a pod counts as idle once
/// it has failed on the current cluster, which is certain if there are no nodes. A pod whose
/// rejection names no plugin loops in the same way, and is recognized by its repeated attempts.
bool Barrier::isSchedulerIdle(const std::vector<Object>& pods, bool hasNodes,
                              bool isSentinelBlocked) {
  const Activity activity = activityIn(get(goroutinesPath));
  pollers_ = activity.pollers;
  if (activity.isHandling || activity.workers > pollers_ + extender_.waiting(Breakpoint::At::Bind) +
                                                    extender_.waiting(Breakpoint::At::Evict))
    return false;
  if (isLoopBlocked()) return true;
  if (!isSentinelBlocked && (hasNodes || !activity.isLoopIdle)) return false;
  const std::string metrics = get("/metrics");
  const std::map<ObjectKey, int> attempts = attemptsIn(contentsOf(log_, upToDateOffset_));
  const auto failing = std::ranges::count_if(pods, [&](const Object& pod) {
    return pod.isPending() && attempts.contains(pod.name) &&
           (condition(pod.manifest, "PodScheduled")["reason"].text() == "SchedulerError" ||
            attempts.at(pod.name) >= endlessAttempts);
  });
  const int backingOff = pendingPods(metrics, "backoff");
  backoffsToAwait_ = hasNodes && backingOff > failing ? backingOff : 0;
  return pendingPods(metrics, "active") == 0 && backoffsToAwait_ == 0;
}

std::optional<std::vector<Object>> Barrier::round(double seconds) {
  const std::vector<Object> nodes = api_.list(Kind::Node);
  const Object sentinel = newSentinel();
  Breakpoint breakpoint{Breakpoint::Verb::Begin, sentinel.name, Breakpoint::At::Filter, {}};
  extender_.begin(breakpoint);
  const std::size_t start = logSize();
  api_.apply(Change::create(sentinel));
  waitFor("filter the barrier's pod", seconds, [&] {
    return nodes.empty() || isLoopBlocked() || extender_.waitingAt(breakpoint) ||
           attemptsIn(contentsOf(log_, start))[sentinel.name] > 1;
  });
  const std::optional<Value> call = extender_.waitingAt(breakpoint);
  std::vector<Object> pods = api_.list(Kind::Pod);
  std::erase_if(pods, [](const Object& pod) { return pod.name.ns == sentinelNamespace; });
  api_.apply(Change::remove(sentinel.name));
  waitFor("log the deletion of the barrier's pod", seconds,
          [&] { return showsDeletion(contentsOf(log_, start), sentinel.name); });

  Versions cached;
  for (const Value& node : call ? (*call)["Nodes"]["items"].items() : std::span<const Value>())
    addVersion(node, cached);
  const bool isUpToDate = !call || cached == versionsOf(nodes);
  if (!isUpToDate || upToDateOffset_ == 0) upToDateOffset_ = logSize();
  const bool isIdle = isUpToDate && isSchedulerIdle(pods, !nodes.empty(), call.has_value());
  breakpoint.verb = Breakpoint::Verb::Resume;
  extender_.end(breakpoint);
  if (const int count = std::exchange(backoffsToAwait_, 0); count > 0)
    await(backoffSeconds, [&] { return pendingPods(get("/metrics"), "backoff") < count; }, 0.1);
  return isIdle ? std::optional(std::move(pods)) : std::nullopt;
}

std::vector<Object> Barrier::settle(double seconds) {
  std::vector<Object> pods = awaitIdleRounds(seconds);
  for (int polls = 0; pollers_ > 0 && polls < endlessAttempts; ++polls) {
    const std::size_t start = logSize();
    await(volumePollSeconds, [&] { return checkAlive_(), false; }, 0.1);
    pods = awaitIdleRounds(seconds);
    const std::map<ObjectKey, int> attempts = attemptsIn(contentsOf(log_, start));
    if (std::ranges::none_of(pods, [&](const Object& pod) { return attempts.contains(pod.name); }))
      break;
  }
  return pods;
}

std::vector<Object> Barrier::awaitIdleRounds(double seconds) {
  upToDateOffset_ = 0;
  std::optional<std::vector<Object>> last;
  const auto isQuiescent = [&] {
    for (;;) {
      const auto earlier = std::exchange(last, round(seconds));
      if (!last) return false;
      if (!earlier) continue;
      if (versionsOf(*earlier) == versionsOf(*last)) return true;
      upToDateOffset_ = 0;
      return false;
    }
  };
  if (!await(seconds, isQuiescent, pauseSeconds))
    throw TargetError(fmt::format("the scheduler did not become idle within {} s", seconds));
  return std::move(last).value();
}

std::map<ObjectKey, int> Barrier::takeAttempts() {
  std::string newLines = contentsOf(log_, countedOffset_);
  newLines.erase(newLines.rfind('\n') + 1);
  countedOffset_ += newLines.size();
  return attemptsIn(newLines);
}

}  // namespace schedcheck::conformance
