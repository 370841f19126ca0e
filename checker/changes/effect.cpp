#include "checker/changes/effect.hpp"

#include <algorithm>
#include <cassert>

#include "checker/prover/mutability.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

/// Returns the objects with `before` replaced by `after`. Either may be null, for a creation or a
/// deletion.
std::vector<const Object*> withReplaced(const Objects& objects, const Object* before,
                                        const Object* after) {
  std::vector<const Object*> all = pointersTo(objects);
  std::ranges::replace(all, before, after);
  if (before == nullptr) all.push_back(after);
  std::erase(all, nullptr);
  return all;
}

}  // namespace

SinglePluginRunner::SinglePluginRunner(const Profile& profile, PluginId plugin, const Object& pod,
                                       const Snapshot& cluster)
    : profile_(profile),
      plugin_(plugin),
      cycle_(profile.plugins[plugin]->beginCycle(pod, cluster)) {
  if (profile.runs(plugin, ExtensionPoint::PreEnqueue))
    preEnqueue_ = cycle_->run(ExtensionPoint::PreEnqueue, {});
  if (preEnqueue_.ok() && profile.runs(plugin, ExtensionPoint::PreFilter))
    preFiltered_ = cycle_->preFilter();
}

Status SinglePluginRunner::on(const Value& node) const {
  const auto& [preFilterStatus, nodes] = preFiltered_;
  if (!preEnqueue_.ok()) return preEnqueue_;
  if (!preFilterStatus.ok() && preFilterStatus.code != Code::Skip) return preFilterStatus;
  if (nodes && std::ranges::count(*nodes, nameOf(node)) == 0)
    return {Code::Unresolvable, preFilterStatus.rule};
  for (const ExtensionPoint point :
       {ExtensionPoint::Filter, ExtensionPoint::Reserve, ExtensionPoint::Permit}) {
    if (!profile_.runs(plugin_, point) ||
        (point == ExtensionPoint::Filter && !preFilterStatus.ok()))
      continue;
    if (const Status status = cycle_->run(point, node); !status.ok()) return status;
  }
  return {};
}

std::string hintAnswers(const SchedulerSetup& setup, PluginId plugin, const Object& pod,
                        const Object* before, const Object* after, const Snapshot& listers) {
  assert(before != nullptr || after != nullptr);
  const Object& written = after == nullptr ? *before : *after;
  Scope scope = Scope::Whole;
  if (written.is(Kind::Pod))
    scope = written.name == pod.name ? Scope::UnschedulablePod : Scope::AssignedPod;
  std::vector<ActionType> actions{after == nullptr ? action::remove : action::add};
  if (before != nullptr && after != nullptr) actions = setup.eventRules.split(*before, *after);
  const Profile& profile = *setup.profileOf(pod);
  const Plugin& asked = *profile.plugins[plugin];
  std::string text;
  for (const ActionType actionType : actions) {
    const ClusterEvent event{written.name.kind, scope, actionType};
    text += event.text();
    for (const Subscription& one : profile.subscriptions) {
      if (one.plugin != plugin || !one.registration.event.matches(event) ||
          !one.registration.hasFunction)
        continue;
      const bool queues =
          asked.probeHint(one.index, pod, before == nullptr ? Value() : before->manifest,
                          after == nullptr ? Value() : after->manifest, listers);
      text += queues ? "+" : "-";
    }
  }
  return text;
}

EffectEvaluator::EffectEvaluator(const SchedulerSetup& setup, std::string plugin, bool isTested,
                                 std::vector<Objects> clusters)
    : setup_(setup),
      plugin_(std::move(plugin)),
      isTested_(isTested),
      clusters_(std::move(clusters)) {
  std::string ignored;
  for (const Objects& objects : clusters_) {
    unchanged_.push_back(answersIn(pointersTo(objects), nullptr, nullptr, ignored));
    add(unchanged_.size() - 1, nullptr, nullptr, baseline_);
  }
}

/// Runs the plugin for each pending pod on each node. For a plugin under test, it also appends to
/// `hints` what the hints answer about the write from `before` to `after`.
EffectEvaluator::Answers EffectEvaluator::answersIn(const std::vector<const Object*>& objects,
                                                    const Object* before, const Object* after,
                                                    std::string& hints) const {
  const Snapshot cluster(objects);
  Answers answers;
  for (const Object* pod : objects) {
    if (!awaitsScheduling(*pod, setup_)) continue;
    const Profile& profile = *setup_.profileOf(*pod);
    const auto plugin = std::ranges::find(profile.plugins, plugin_, &Plugin::name);
    if (plugin == profile.plugins.end()) continue;
    const auto id = static_cast<PluginId>(plugin - profile.plugins.begin());
    const SinglePluginRunner asked(profile, id, *pod, cluster);
    for (const Value& node : cluster.all(Kind::Node).items())
      answers[{pod->name, nameOf(node)}] = asked.on(node);
    if (isTested_ && (before != nullptr || after != nullptr))
      hints += hintAnswers(setup_, id, *pod, before, after, cluster);
  }
  return answers;
}

/// Adds to `effect` what the write from `before` to `after` does in one of the clusters. If both
/// are null, the cluster stays as it is.
void EffectEvaluator::add(std::size_t cluster, const Object* before, const Object* after,
                          ChangeEffect& effect) const {
  const Answers& earlier = unchanged_[cluster];
  const Answers answers = before == after
                              ? earlier
                              : answersIn(withReplaced(clusters_[cluster], before, after), before,
                                          after, effect.signature);
  for (const auto& [podAndNode, status] : answers) {
    const auto old = earlier.find(podAndNode);
    // A node that did not exist counts as one that rejected the pod.
    const Status was = old == earlier.end() ? Status{Code::Unresolvable, {}} : old->second;
    effect.signature += status.ok() ? ";"
                        : isTested_ ? nameOf(status.code) + status.rule.text()
                                    : "-";
    effect.accepts |= status.ok();
    effect.resolves |= status.ok() && !was.ok();
    effect.blocks |= !status.ok() && was.ok();
    effect.endsWait |= was.code == Code::Wait && isRejection(status.code);
    effect.isNoOp &=
        status.ok() == was.ok() && (!isTested_ || status.ok() || status.rule == was.rule);
    if (!status.ok()) effect.rules.insert(status.rule);
  }
  for (const auto& [podAndNode, status] : earlier)
    effect.blocks |= status.ok() && !answers.contains(podAndNode);
}

std::optional<ChangeEffect> EffectEvaluator::of(const Change& change) const {
  ChangeEffect effect;
  bool applies = false;
  for (std::size_t i = 0; i < clusters_.size(); ++i) {
    const Object* before = findObject(clusters_[i], change.target);
    const std::optional<Object> after = admitted(setup_.release, change, before);
    if (after || (before != nullptr && change.verb == Change::Verb::Delete)) {
      applies = true;
      add(i, before, after ? &*after : nullptr, effect);
    } else {
      add(i, nullptr, nullptr, effect);
    }
  }
  // A change that only makes nodes infeasible cannot lose a wake-up by itself. For an in-tree
  // plugin it is enough to keep one that leaves some node feasible, and one that leaves none.
  if (!isTested_ && effect.blocks && !effect.resolves)
    effect.signature = effect.accepts ? "some" : "all";
  return applies ? std::optional(std::move(effect)) : std::nullopt;
}

}  // namespace schedcheck
