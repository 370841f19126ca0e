#include "conformance/live/quiet_rest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/cases/target.hpp"
#include "conformance/live/probe.hpp"
#include "conformance/process/interrupt.hpp"

namespace schedcheck::conformance {
namespace {

constexpr int probesInARow = 2;
constexpr double silentRounds = 2;
/// The pace is that of the slowest of so many probes, so that one stall is forgotten in the end.
constexpr std::size_t probesRemembered = 16;
constexpr double lookSeconds = 0.05;

/// A scheduler may rewrite a pod's conditions in every round, so only what a case can see counts.
bool looksTheSame(const Object& one, const Object& other) {
  return one.name == other.name && one.node == other.node &&
         one.nominatedNode == other.nominatedNode && one.terminating == other.terminating;
}

}  // namespace

void QuietRest::start() {
  isRepeat_ = std::exchange(isRepeatDue_, false);
  if (!isRepeat_) pendingAfter_.clear();
  step_ = 0;
  changesBeforeProbes_.reset();
}

bool QuietRest::repeatWithoutProbes() {
  isRepeatDue_ = changesBeforeProbes_ && changesSeen_ > *changesBeforeProbes_;
  return isRepeatDue_;
}

bool QuietRest::refresh() {
  std::vector<Object> pods;
  probe_.reset();
  for (Object& pod : cluster_.list(Kind::Pod)) {
    if (pod.name.name.text().starts_with(probeName)) {
      probe_ = std::move(pod);
    } else if (pod.node == probeName || pod.nominatedNode == probeName) {
      throw TargetError(
          fmt::format("the scheduler chose the probe's node for {}, despite the node's taint",
                      pod.name.text()));
    } else {
      pods.push_back(std::move(pod));
    }
  }
  if (std::ranges::equal(std::exchange(pods_, pods), pods, looksTheSame)) return false;
  ++changesSeen_;
  changedAt_ = search::Limits::Clock::now();
  return true;
}

std::size_t QuietRest::pendingCount() const {
  return static_cast<std::size_t>(std::ranges::count_if(pods_, &Object::isPending));
}

double QuietRest::patienceSeconds() const {
  const double round = probeSeconds_.empty() ? 0 : std::ranges::max(probeSeconds_);
  return std::max(spec_.quietSeconds, silentRounds * round);
}

std::vector<Object> QuietRest::settle() {
  ++step_;
  changedAt_ = search::Limits::Clock::now();
  const auto isQuiet = [&] {
    refresh();
    return search::secondsSince(changedAt_) >= spec_.quietSeconds;
  };
  if (!await(spec_.restSeconds, isQuiet, spec_.quietSeconds / 10))
    throw TargetError(fmt::format("pods went on changing for {} s", spec_.restSeconds));
  return pods_;
}

std::vector<Object> QuietRest::awaitRetry(
    const std::function<bool(const std::vector<Object>&)>& isWanted) {
  const auto isReady = [&] {
    refresh();
    return isWanted(pods_);
  };
  await(std::max(spec_.retrySeconds, patienceSeconds()), isReady, lookSeconds);
  return pods_;
}

bool QuietRest::changesWithin(double secondsSinceLastChange) {
  return await(
      secondsSinceLastChange - search::secondsSince(changedAt_), [&] { return refresh(); },
      lookSeconds);
}

bool QuietRest::awaitProbe(const Object& pod) {
  // Each probe has a name of its own, since a scheduler may remember a pod by its name.
  const Object named =
      pod.with({"metadata", "name"}, fmt::format("{}-{}", probeName, ++probesMade_));
  const auto created = search::Limits::Clock::now();
  cluster_.apply(Change::create(named));
  const auto isBound = [&] {
    return probe_ && probe_->name == named.name && !probe_->node.empty();
  };
  const bool isInTime =
      await(spec_.restSeconds, [&] { return refresh() || isBound(); }, lookSeconds);
  if (isBound()) probeSeconds_.push_back(search::secondsSince(created));
  if (probeSeconds_.size() > probesRemembered) probeSeconds_.pop_front();
  cluster_.apply(Change::remove(named.name));
  return isInTime;
}

void QuietRest::probe() {
  // With no node in the cluster, there is nothing that a scheduler could do with a pod.
  const std::vector<Object> nodes = cluster_.list(Kind::Node);
  if (nodes.empty()) return;
  const Probe design = designProbe(pods_, nodes, spec_.capabilities);
  const std::size_t changesBefore = changesSeen_;
  if (!changesBeforeProbes_) changesBeforeProbes_ = changesBefore;
  if (design.node) cluster_.apply(Change::create(*design.node));
  bool isInTime = true;
  for (int i = 0; i < probesInARow && isInTime && changesSeen_ == changesBefore; ++i)
    isInTime = awaitProbe(design.pod);
  // The wait also lets the scheduler see that the probe has gone before its node does.
  changedAt_ = search::Limits::Clock::now();
  changesWithin(changesSeen_ == changesBefore ? patienceSeconds() : spec_.quietSeconds);
  if (design.node) {
    cluster_.apply(Change::remove(design.node->name));
    // If no taint bars the node, the next pod of the case must not find it in the scheduler's
    // cache.
    changedAt_ = search::Limits::Clock::now();
    if (!spec_.capabilities.contains("taints")) changesWithin(spec_.quietSeconds);
  }
  if (isInTime || changesSeen_ != changesBefore) return;
  throw NoEvidence(fmt::format(
      "nothing shows that the scheduler has attempted the pods: a probe pod with requests like "
      "theirs was not bound within {} s",
      spec_.restSeconds));
}

/// Waits for the scheduler to get as far as it did in the first run, and then for silence.
void QuietRest::keepPace() {
  const std::size_t changesBefore = changesSeen_;
  awaitRetry([&](const std::vector<Object>& /*pods*/) {
    return changesSeen_ != changesBefore || pendingCount() <= pendingAfter_[step_];
  });
  if (changesSeen_ == changesBefore) changesWithin(patienceSeconds());
}

bool QuietRest::confirm() {
  const std::size_t changesBefore = changesSeen_;
  if (isRepeat_) {
    keepPace();
  } else {
    if (!refresh()) probe();
    pendingAfter_[step_] = pendingCount();
  }
  return changesSeen_ == changesBefore;
}

}  // namespace schedcheck::conformance
