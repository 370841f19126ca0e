#include "conformance/live/idle_detector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/cases/target.hpp"
#include "conformance/live/probe.hpp"
#include "conformance/process/interrupt.hpp"

namespace schedcheck::conformance {
namespace {

constexpr int probesInARow = 2;
constexpr double silentRounds = 2;
/// The length of a round is the latency of the slowest of this many recent probes, so that a single
/// stall does not slow down all later cases.
constexpr std::size_t probesRemembered = 16;
constexpr double pollSeconds = 0.1;

/// Compares only the fields that a case can assert on, since a scheduler may rewrite a pod's
/// conditions in every round.
bool looksTheSame(const Object& one, const Object& other) {
  return one.name == other.name && one.node == other.node &&
         one.nominatedNode == other.nominatedNode && one.terminating == other.terminating;
}

}  // namespace

void IdleDetector::start() {
  if (!std::exchange(isRepeatDue_, false)) {
    pendingAfter_.clear();
    hasProbed_ = false;
  }
  probedAfter_.clear();
  step_ = 0;
  leftBehind_ = 0;
  unseen_.reset();
  changesBeforeProbes_.reset();
}

bool IdleDetector::repeatWithoutProbes(bool afterAnyProbe) {
  isRepeatDue_ = (afterAnyProbe && hasProbed_) ||
                 (changesBeforeProbes_ && changesSeen_ > *changesBeforeProbes_);
  pendingAfter_.merge(probedAfter_);
  return isRepeatDue_;
}

bool IdleDetector::refresh() {
  std::vector<Object> pods;
  probe_.reset();
  for (Object& pod : cluster_.list(Kind::Pod)) {
    if (pod.name.name.text().starts_with(probeName)) {
      probe_ = std::move(pod);
    } else if (pod.node.text().starts_with(probeName) ||
               pod.nominatedNode.text().starts_with(probeName)) {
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

std::size_t IdleDetector::pendingCount() const {
  return static_cast<std::size_t>(std::ranges::count_if(pods_, &Object::isPending));
}

double IdleDetector::reactionSeconds() const {
  const double round = probeSeconds_.empty() ? 0 : std::ranges::max(probeSeconds_);
  return std::max(spec_.quietSeconds, silentRounds * round);
}

void IdleDetector::awaitQuiet(bool endsWithoutPendingPods) {
  const auto isQuiet = [&] {
    refresh();
    return (endsWithoutPendingPods && pendingCount() == 0) ||
           search::secondsSince(changedAt_) >= spec_.quietSeconds;
  };
  if (!await(spec_.quiescenceSeconds, isQuiet, std::min(0.1, spec_.quietSeconds / 4)))
    throw TargetError(fmt::format("pods went on changing for {} s", spec_.quiescenceSeconds));
}

void IdleDetector::awaitTurnOf(const Change& change) {
  Stream stream = Stream::OtherKinds;
  if (change.target.kind == Kind::Pod) {
    const bool isNew = change.verb == Change::Verb::Create && Object(change.body).isPending();
    stream = isNew ? Stream::NewPendingPods : Stream::OtherPods;
  }
  if (std::exchange(unseen_, stream).value_or(stream) != stream) awaitQuiet(false);
  changedAt_ = search::Limits::Clock::now();
}

void IdleDetector::awaitLastChange() {
  if (std::exchange(unseen_, std::nullopt)) awaitQuiet(false);
}

std::vector<Object> IdleDetector::settle() {
  ++step_;
  changedAt_ = search::Limits::Clock::now();
  awaitQuiet(true);
  return pods_;
}

std::vector<Object> IdleDetector::awaitRetry(
    const std::function<bool(const std::vector<Object>&)>& isWanted, double seconds) {
  const auto isReady = [&] {
    refresh();
    return isWanted(pods_);
  };
  await(std::max(seconds, reactionSeconds()), isReady, pollSeconds);
  return pods_;
}

bool IdleDetector::changesWithin(double secondsSinceLastChange) {
  return await(
      secondsSinceLastChange - search::secondsSince(changedAt_), [&] { return refresh(); },
      pollSeconds);
}

Object IdleDetector::withNewName(const Object& object) {
  return object.with({"metadata", "name"}, fmt::format("{}-{}", probeName, ++probesMade_));
}

bool IdleDetector::awaitProbe(const Object& pod) {
  const Object named = withNewName(pod);
  const auto created = search::Limits::Clock::now();
  cluster_.apply(Change::create(named));
  const auto isBound = [&] {
    return probe_ && probe_->name == named.name && !probe_->node.empty();
  };
  const bool isInTime =
      await(spec_.quiescenceSeconds, [&] { return refresh() || isBound(); }, pollSeconds);
  if (isBound()) probeSeconds_.push_back(search::secondsSince(created));
  if (probeSeconds_.size() > probesRemembered) probeSeconds_.pop_front();
  cluster_.apply(Change::remove(named.name));
  return isInTime;
}

void IdleDetector::probe() {
  // With no node in the cluster, there is nothing that a scheduler could do with a pod.
  const std::vector<Object> nodes = cluster_.list(Kind::Node);
  if (nodes.empty()) return;
  Probe design = designProbe(pods_, nodes, spec_.capabilities);
  if (design.node) design.node = withNewName(*design.node);
  const std::size_t changesBefore = changesSeen_;
  if (!changesBeforeProbes_) changesBeforeProbes_ = changesBefore;
  hasProbed_ = true;
  if (design.node) cluster_.apply(Change::create(*design.node));
  bool isInTime = true;
  for (int i = 0; i < probesInARow && isInTime && changesSeen_ == changesBefore; ++i)
    isInTime = awaitProbe(design.pod);
  // This wait also lets the scheduler see the probe's deletion before that of its node.
  changedAt_ = search::Limits::Clock::now();
  changesWithin(changesSeen_ == changesBefore ? reactionSeconds() : spec_.quietSeconds);
  if (design.node) {
    cluster_.apply(Change::remove(design.node->name));
    // If the scheduler ignores taints, the node must have left its cache before the case creates
    // its next pod.
    changedAt_ = search::Limits::Clock::now();
    if (!spec_.capabilities.contains("taints")) changesWithin(spec_.quietSeconds);
  }
  if (isInTime || changesSeen_ != changesBefore) return;
  throw NoEvidence(fmt::format(
      "nothing shows that the scheduler has attempted the pods: a probe pod with requests like "
      "theirs was not bound within {} s",
      spec_.quiescenceSeconds));
}

/// In the run without probes, waits until the scheduler has made as much progress as in the first
/// run, and then until no pod changes. A pod that only a probe got bound stays pending in this run,
/// and is waited for at one step and not at all later ones.
void IdleDetector::waitAsInFirstRun() {
  const std::size_t changesBefore = changesSeen_;
  awaitRetry(
      [&](const std::vector<Object>& /*pods*/) {
        return changesSeen_ != changesBefore ||
               pendingCount() <= pendingAfter_[step_] + leftBehind_;
      },
      spec_.retrySeconds);
  if (changesSeen_ != changesBefore || changesWithin(reactionSeconds())) return;
  leftBehind_ = pendingCount() - std::min(pendingCount(), pendingAfter_[step_]);
}

bool IdleDetector::confirm() {
  const std::size_t changesBefore = changesSeen_;
  if (pendingAfter_.contains(step_)) {
    waitAsInFirstRun();
  } else {
    if (!refresh()) probe();
    probedAfter_[step_] = pendingCount();
  }
  if (changesSeen_ == changesBefore) unseen_.reset();
  return changesSeen_ == changesBefore;
}

}  // namespace schedcheck::conformance
