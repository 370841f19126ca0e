#include "checker/prover/symbolic_scheduler.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

const std::string& nameOfPlugin(const SymbolicPlugin* plugin) {
  return plugin->compiled().name;
}

}  // namespace

SymbolicScheduler::SymbolicScheduler(SymbolicCluster& cluster, const ProofSubject& subject,
                                     const search::Limits& limits)
    : cluster_(cluster),
      setup_(*subject.setup),
      translate_(cluster.values, EventRules::module(), null(), limits) {
  const Profile& profile = *subject.profile;
  std::vector<PluginId> order = profile.at(ExtensionPoint::Filter);
  for (std::size_t id = 0; id < profile.plugins.size(); ++id) {
    if (!profile.runs(static_cast<PluginId>(id), ExtensionPoint::Filter))
      order.push_back(static_cast<PluginId>(id));
  }
  for (const PluginId id : order) {
    const PluginPtr& plugin = profile.plugins[id];
    if (plugin->compiled() == nullptr) continue;
    if (id != subject.id && plugin->compiled()->applies && !isTested(setup_, plugin->name())) {
      leftOut_.push_back(plugin->name());
      continue;
    }
    if (id == subject.id) subjectIndex_ = profile_.size();
    const bool hasFreeArguments = id == subject.id && !subject.hasFixedArguments;
    const SymbolicPtr arguments =
        hasFreeArguments
            ? cluster.symbolicObjects.make(plugin->compiled()->argumentType, "args", true)
            : nullptr;
    profile_.push_back(&all_.emplace_back(cluster, setup_, &profile, plugin, limits, arguments));
    for (const auto& [message, invalid] : plugin->compiled()->invalidArguments) {
      if (hasFreeArguments) cluster.smt.assume(!all_.back().translator()(invalid, {})->truth);
    }
  }
  for (const PluginPtr& plugin : setup_.eventRules.preCheck(profile)) {
    preCheck_.push_back(setup_.eventRules.preCheckFollowsProfile
                            ? *std::ranges::find(profile_, plugin->name(), nameOfPlugin)
                            : &all_.emplace_back(cluster, setup_, nullptr, plugin, limits));
  }
}

std::vector<SymbolicPlugin*> SymbolicScheduler::preCheckPlugins() const {
  std::vector<SymbolicPlugin*> behind = profile_;
  std::erase_if(behind, [&](const SymbolicPlugin* one) {
    return std::ranges::count(preCheck_, nameOfPlugin(one), nameOfPlugin) == 0;
  });
  return behind;
}

Formula SymbolicScheduler::passesPreCheck(Phase phase, std::size_t node) {
  const EventRules& eventRules = setup_.eventRules;
  const Path path{"spec", "taints"};
  const SymbolicPtr whole = cluster_.node(phase, node).value;
  std::vector<Item> taints = field(whole, path)->items;
  for (Item& taint : taints) {
    const SymbolicString effect = field(taint.value, Symbol("effect"))->text;
    if (!eventRules.preCheckSeesEveryTaint)
      taint.present &= cluster_.values.strings.equal(effect, Symbol("NoSchedule"));
  }
  const SymbolicPtr seen = with(whole, path, listOf(std::move(taints)));
  const View& view =
      cluster_.view(phase, eventRules.preCheckSeesVictims ? SnapshotVariant::None
                                                          : SnapshotVariant::WithoutAnyVictim);
  return conjunction(preCheck_,
                     [&](SymbolicPlugin* plugin) { return plugin->filterAccepts(view, seen); });
}

Formula SymbolicScheduler::ask(const Expr& expr) {
  return translate_(expr, cluster_.view(Phase::After),
                    std::array{cluster_.before(), cluster_.after()})
      ->truth;
}

/// The formula that the update emits `action`. It is a decision tree over the tests from `next` on,
/// whose leaves ask the reference how it splits the update. `held` has a bit for each earlier test
/// that is true.
Formula SymbolicScheduler::emitsAction(ActionType action, const std::vector<Formula>& tests,
                                       std::size_t next, unsigned held) const {
  if (next == tests.size())
    return std::ranges::count(setup_.eventRules.split(cluster_.change().kind, held), action) > 0;
  const Formula ifSo = emitsAction(action, tests, next + 1, held | 1U << next);
  return choose(tests[next], ifSo, emitsAction(action, tests, next + 1, held));
}

const std::vector<SymbolicScheduler::EmittedEvent>& SymbolicScheduler::events() {
  if (events_) return *events_;
  const EventRules& eventRules = setup_.eventRules;
  const auto [verb, kind, role] = cluster_.change();
  std::map<ActionType, Formula> actions;
  if (verb == Verb::Update || verb == Verb::Terminate) {
    std::vector<Formula> tests;
    for (const EventRules::Test& test : eventRules.tests(kind)) tests.push_back(ask(*test.when));
    for (const EventRules::Test& test : eventRules.tests(kind))
      actions[test.action] = emitsAction(test.action, tests, 0, 0);
    actions[action::update] = emitsAction(action::update, tests, 0, 0);
    if (role == Role::Nominated) actions[action::update] &= ask(EventRules::podUpdated());
    if (role == Role::Nominated && !eventRules.emitsUpdatesOfNominatedPods) actions.clear();
  } else if (verb != Verb::None && verb != Verb::Nominate &&
             (role != Role::Nominated || eventRules.emitsEndOfNomination)) {
    actions[verb == Verb::Add ? action::add : action::remove] = true;
  }
  const Scope ofPod = role == Role::Own ? Scope::UnschedulablePod : Scope::AssignedPod;
  events_.emplace();
  for (const auto& [what, when] : actions) {
    const ClusterEvent event{kind, kind == Kind::Pod ? ofPod : Scope::Whole, what};
    if (eventRules.emits(event) && !when.is(false)) events_->push_back({event, when});
  }
  return *events_;
}

bool SymbolicScheduler::bypassesHints() const {
  return cluster_.change().role == Role::Own && !setup_.eventRules.asksAboutOwnUpdates;
}

Formula SymbolicScheduler::isOfferedTo(SymbolicPlugin& plugin, ClusterEvent event) {
  const Role role = cluster_.change().role;
  if (role == Role::Own) return !bypassesHints();
  Formula isEligible =
      setup_.eventRules.reachesGatedPods || !plugin.runs(ExtensionPoint::PreEnqueue)
          ? true
          : !plugin.status(Phase::Before, 0).rejectsAt(ExtensionPoint::PreEnqueue);
  const EventFilter filter =
      role == Role::Nominated ? EventFilter::All : setup_.eventRules.filterFor(event);
  if (filter == EventFilter::All) return isEligible;
  if (filter == EventFilter::PassingPreCheck) return isEligible & passesPreCheck(Phase::After, 0);
  const bool bySpread =
      filter == EventFilter::AffineOrSpread && nameOfPlugin(&plugin) == spreadPlugin;
  const Formula sameNamespace = cluster_.values.strings.equal(
      namespaceOf(cluster_.after()), namespaceOf(cluster_.pod(Phase::After)));
  return isEligible & (ask(EventRules::affine()) | (sameNamespace & bySpread));
}

Formula SymbolicScheduler::receives(SymbolicPlugin& plugin, ClusterEvent registered) {
  return disjunction(events(), [&](const EmittedEvent& one) {
    return registered.matches(one.event) ? one.when & isOfferedTo(plugin, one.event) : false;
  });
}

Formula SymbolicScheduler::sendsEvent(SymbolicPlugin& plugin) {
  return disjunction(
      events(), [&](const EmittedEvent& one) { return one.when & isOfferedTo(plugin, one.event); });
}

Formula SymbolicScheduler::queues(SymbolicPlugin& plugin, std::size_t registration) {
  const Registration& one = plugin.compiled().registrations.at(registration);
  Formula received = receives(plugin, one.event);
  if (received.is(false) || !one.hasFunction || !setup_.eventRules.asksHints) return received;
  // When a nomination moves or ends, other pods get the event for the deletion of a pod.
  const bool ends = cluster_.change().verb == Verb::Renominate;
  return received & plugin.ask(plugin.compiled().hints.at(registration), cluster_.before(),
                               ends ? null() : cluster_.after());
}

Formula SymbolicScheduler::wakes(SymbolicPlugin& plugin, std::optional<std::size_t> dropped) {
  if (bypassesHints()) return ask(EventRules::podUpdated());
  const std::vector<Registration>& all = plugin.compiled().registrations;
  std::vector<Registration> kept;
  Formula woken;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == dropped) continue;
    kept.push_back(all[i]);
    woken |= queues(plugin, i);
  }
  for (const auto& [copy, activates] : plugin.compiled().pluginCaches) {
    const auto [verb, kind, role] = cluster_.change();
    if (activates && verb != Verb::None && kind == originalOf(copy) && role == Role::Assigned)
      woken |= plugin.ask(*activates, cluster_.before(), cluster_.after());
  }
  const auto fallback = taintFallback(kept, setup_.release);
  return fallback ? woken | receives(plugin, fallback->event) : woken;
}

}  // namespace schedcheck::prover
