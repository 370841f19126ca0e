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

/// Between rounds that find the scheduler busy, to leave it the processor.
constexpr double pauseSeconds = 0.03;
/// How long to watch the gauge, which costs less than a round, for a backoff to end.
constexpr double backoffSeconds = 2.5;
/// No event that was under way explains so many attempts on an unchanged cluster.
constexpr int endlessAttempts = 4;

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

bool Barrier::isLoopHeld() const {
  return extender_.waiting(Breakpoint::At::Filter) + extender_.waiting(Breakpoint::At::Preempt) > 0;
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
  // A process that is dying closes its sockets first.
  await(1, [&] { return checkAlive_(), false; });
  throw TargetError("the scheduler's " + path + ": " + quote(reply.body));
}

/// A pod whose attempts end in an error never leaves backoffQ. It is at rest once it has failed
/// again on the cluster as it is now, and with no node at all that is certain. A rejection that
/// names no plugin goes the same way, and shows by being repeated while nothing changes.
bool Barrier::isQuiet(const std::vector<Object>& pods, bool hasNodes, bool holdsSentinel) {
  const Activity activity = activityIn(get("/debug/pprof/goroutine?debug=2"));
  if (activity.isHandling || activity.workers > extender_.waiting(Breakpoint::At::Bind))
    return false;
  if (isLoopHeld()) return true;
  if (!holdsSentinel && (hasNodes || !activity.isLoopIdle)) return false;
  const std::string metrics = get("/metrics");
  const std::map<ObjectKey, int> attempts = attemptsIn(contentsOf(log_, informedAt_));
  const auto erring = std::ranges::count_if(pods, [&](const Object& pod) {
    return pod.isPending() && attempts.contains(pod.name) &&
           (condition(pod.manifest, "PodScheduled")["reason"].text() == "SchedulerError" ||
            attempts.at(pod.name) >= endlessAttempts);
  });
  const int backingOff = pendingPods(metrics, "backoff");
  awaited_ = hasNodes && backingOff > erring ? backingOff : 0;
  return pendingPods(metrics, "active") == 0 && awaited_ == 0;
}

std::optional<std::vector<Object>> Barrier::round(double seconds) {
  const std::vector<Object> nodes = api_.list(Kind::Node);
  const Object sentinel = newSentinel();
  Breakpoint hold{Breakpoint::Verb::Begin, sentinel.name, Breakpoint::At::Filter, {}};
  extender_.begin(hold);
  const std::size_t start = logSize();
  api_.apply(Change::create(sentinel));
  waitFor("filter the barrier's pod", seconds, [&] {
    return nodes.empty() || isLoopHeld() || extender_.waitingAt(hold) ||
           attemptsIn(contentsOf(log_, start))[sentinel.name] > 1;
  });
  const std::optional<Value> call = extender_.waitingAt(hold);
  std::vector<Object> pods = api_.list(Kind::Pod);
  std::erase_if(pods, [](const Object& pod) { return pod.name.space == sentinelNamespace; });
  api_.apply(Change::remove(sentinel.name));
  waitFor("log the deletion of the barrier's pod", seconds,
          [&] { return showsDeletion(contentsOf(log_, start), sentinel.name); });

  Versions cached;
  for (const Value& node : call ? (*call)["Nodes"]["items"].items() : std::span<const Value>())
    addVersion(node, cached);
  const bool isInformed = !call || cached == versionsOf(nodes);
  if (!isInformed || informedAt_ == 0) informedAt_ = logSize();
  const bool isIdle = isInformed && isQuiet(pods, !nodes.empty(), call.has_value());
  hold.verb = Breakpoint::Verb::Resume;
  extender_.end(hold);
  if (const int count = std::exchange(awaited_, 0); count > 0)
    await(backoffSeconds, [&] { return pendingPods(get("/metrics"), "backoff") < count; }, 0.1);
  return isIdle ? std::optional(std::move(pods)) : std::nullopt;
}

std::vector<Object> Barrier::settle(double seconds) {
  informedAt_ = 0;
  std::optional<std::vector<Object>> last;
  const auto isAtRest = [&] {
    for (;;) {
      const auto earlier = std::exchange(last, round(seconds));
      if (!last) return false;
      if (!earlier) continue;
      if (versionsOf(*earlier) == versionsOf(*last)) return true;
      informedAt_ = 0;
      return false;
    }
  };
  if (!await(seconds, isAtRest, pauseSeconds))
    throw TargetError(fmt::format("the scheduler did not come to rest within {} s", seconds));
  return std::move(last).value();
}

std::map<ObjectKey, int> Barrier::takeAttempts() {
  std::string news = contentsOf(log_, countedTo_);
  news.erase(news.rfind('\n') + 1);
  countedTo_ += news.size();
  return attemptsIn(news);
}

}  // namespace schedcheck::conformance
