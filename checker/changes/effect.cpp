#include "checker/changes/effect.hpp"

#include <algorithm>

#include "checker/prover/mutability.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

const Object* objectNamed(const Objects& objects, const ObjectKey& name) {
  const auto at = std::ranges::find(objects, name, &Object::name);
  return at == objects.end() ? nullptr : &*at;
}

std::vector<const Object*> withReplaced(const Objects& objects, const Object* before,
                                        const Object* after) {
  std::vector<const Object*> all;
  for (const Object& object : objects) all.push_back(&object == before ? after : &object);
  if (before == nullptr) all.push_back(after);
  std::erase(all, nullptr);
  return all;
}

}  // namespace

PluginAnswers::PluginAnswers(const Profile& profile, PluginId plugin, const Object& pod,
                             const Snapshot& cluster)
    : profile_(profile),
      plugin_(plugin),
      judge_(profile.plugins[plugin]->beginCycle(pod, cluster)) {
  if (profile.runs(plugin, ExtensionPoint::PreEnqueue))
    gate_ = judge_->run(ExtensionPoint::PreEnqueue, {});
  if (gate_.ok() && profile.runs(plugin, ExtensionPoint::PreFilter))
    preFiltered_ = judge_->preFilter();
}

Status PluginAnswers::on(const Value& node) const {
  const auto& [early, nodes] = preFiltered_;
  if (!gate_.ok()) return gate_;
  if (!early.ok() && early.code != Code::Skip) return early;
  if (nodes && std::ranges::count(*nodes, nameOf(node)) == 0)
    return {Code::Unresolvable, early.rule};
  for (const ExtensionPoint point :
       {ExtensionPoint::Filter, ExtensionPoint::Reserve, ExtensionPoint::Permit}) {
    if (!profile_.runs(plugin_, point) || (point == ExtensionPoint::Filter && !early.ok()))
      continue;
    if (const Status status = judge_->run(point, node); !status.ok()) return status;
  }
  return {};
}

std::vector<ClusterEvent> eventsOf(const SchedulerSetup& setup, const Object& pod,
                                   const Object* before, const Object* after) {
  const Object& subject = after == nullptr ? *before : *after;
  Scope scope = Scope::Whole;
  if (subject.is(Kind::Pod))
    scope = subject.name == pod.name ? Scope::UnschedulablePod : Scope::AssignedPod;
  std::vector<ActionType> actions{after == nullptr ? action::remove : action::add};
  if (before != nullptr && after != nullptr) actions = setup.delivery.split(*before, *after);
  std::vector<ClusterEvent> events;
  events.reserve(actions.size());
  for (const ActionType one : actions) events.push_back({subject.name.kind, scope, one});
  return events;
}

std::string hintAnswers(const SchedulerSetup& setup, PluginId plugin, const Object& pod,
                        const Object* before, const Object* after, const Snapshot& listers) {
  const Profile& profile = *setup.profileOf(pod);
  const Plugin& asked = *profile.plugins[plugin];
  std::string text;
  for (const ClusterEvent event : eventsOf(setup, pod, before, after)) {
    text += event.text();
    for (const Subscription& one : profile.subscriptions) {
      // A hint in another process counts as exercised once it is asked, which only a run may do.
      if (one.plugin != plugin || !one.registration.event.matches(event) ||
          !one.registration.hasFunction || asked.isOutOfProcess())
        continue;
      const bool queues = asked.hint(one.index, pod, before == nullptr ? Value() : before->manifest,
                                     after == nullptr ? Value() : after->manifest, listers);
      text += queues ? "+" : "-";
    }
  }
  return text;
}

Effects::Effects(const SchedulerSetup& setup, std::string plugin, bool isTested,
                 std::vector<Objects> clusters)
    : setup_(setup),
      plugin_(std::move(plugin)),
      isTested_(isTested),
      clusters_(std::move(clusters)) {
  std::string ignored;
  for (const Objects& objects : clusters_)
    unchanged_.push_back(
        answersIn(withReplaced(objects, nullptr, nullptr), nullptr, nullptr, ignored));
  for (std::size_t i = 0; i < clusters_.size(); ++i) add(i, nullptr, nullptr, present_);
}

const Object* Effects::find(const ObjectKey& name) const {
  return objectNamed(objects(), name);
}

Effects::Answers Effects::answersIn(const std::vector<const Object*>& objects, const Object* before,
                                    const Object* after, std::string& hints) const {
  const Snapshot cluster(objects);
  Answers answers;
  for (const Object* pod : objects) {
    if (!awaitsScheduling(*pod, setup_)) continue;
    const Profile& profile = *setup_.profileOf(*pod);
    const auto plugin = std::ranges::find(profile.plugins, plugin_, &Plugin::name);
    if (plugin == profile.plugins.end()) continue;
    const auto id = static_cast<PluginId>(plugin - profile.plugins.begin());
    const PluginAnswers asked(profile, id, *pod, cluster);
    for (const Value& node : cluster.all(Kind::Node).items())
      answers[{pod->name, nameOf(node)}] = asked.on(node);
    if (isTested_ && (before != nullptr || after != nullptr))
      hints += hintAnswers(setup_, id, *pod, before, after, cluster);
  }
  return answers;
}

void Effects::add(std::size_t cluster, const Object* before, const Object* after,
                  Effect& effect) const {
  const Answers& earlier = unchanged_[cluster];
  const Answers answers =
      before == after
          ? earlier
          : answersIn(withReplaced(clusters_[cluster], before, after), before, after, effect.key);
  for (const auto& [question, status] : answers) {
    const auto old = earlier.find(question);
    // A new node was closed to the pod so far.
    const Status was = old == earlier.end() ? Status{Code::Unresolvable, {}} : old->second;
    effect.key += status.ok() ? ";" : isTested_ ? nameOf(status.code) + status.rule.text() : "-";
    effect.accepts |= status.ok();
    effect.resolves |= status.ok() && !was.ok();
    effect.blocks |= !status.ok() && was.ok();
    effect.isIdle &=
        status.ok() == was.ok() && (!isTested_ || status.ok() || status.rule == was.rule);
    if (!status.ok()) effect.rules.insert(status.rule);
  }
  for (const auto& [question, status] : earlier)
    effect.blocks |= status.ok() && !answers.contains(question);
}

std::optional<Effect> Effects::of(const Change& change) const {
  Effect effect;
  bool applies = false;
  for (std::size_t i = 0; i < clusters_.size(); ++i) {
    const Object* before = objectNamed(clusters_[i], change.target);
    const std::optional<Object> after = admitted(setup_.release, change, before);
    if (after || (before != nullptr && change.verb == Change::Verb::Delete)) {
      applies = true;
      add(i, before, after ? &*after : nullptr, effect);
    } else {
      add(i, nullptr, nullptr, effect);
    }
  }
  // To close nodes only sets the stage, so for an in-tree plugin one way to do that is enough.
  if (!isTested_ && effect.blocks && !effect.resolves) effect.key = effect.accepts ? "some" : "all";
  return applies ? std::optional(std::move(effect)) : std::nullopt;
}

}  // namespace schedcheck
