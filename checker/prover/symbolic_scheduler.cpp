#include "checker/prover/symbolic_scheduler.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

using Verb = ChangeKind::Verb;
using Role = ChangeKind::Role;

const std::string& nameOfPlugin(const SymbolicPlugin* plugin) {
  return plugin->program().name;
}

}  // namespace

SymbolicScheduler::SymbolicScheduler(SymbolicCluster& scene, const Subject& subject,
                                     const search::Limits& limits)
    : scene_(scene),
      setup_(*subject.setup),
      translate_(scene.values, EventRules::module(), null(), limits) {
  const Profile& profile = *subject.profile;
  std::vector<PluginId> order = profile.at(ExtensionPoint::Filter);
  for (std::size_t id = 0; id < profile.plugins.size(); ++id) {
    if (!profile.runs(static_cast<PluginId>(id), ExtensionPoint::Filter))
      order.push_back(static_cast<PluginId>(id));
  }
  for (const PluginId id : order) {
    const PluginPtr& plugin = profile.plugins[id];
    if (plugin->program() == nullptr) continue;
    if (id == subject.id) subjectAt_ = profile_.size();
    const bool open = id == subject.id && !subject.hasFixedArguments;
    const Sym arguments =
        open ? scene.unknowns.make(plugin->program()->argumentType, "args", true) : nullptr;
    profile_.push_back(&all_.emplace_back(scene, setup_, &profile, plugin, limits, arguments));
    for (const auto& [message, invalid] : plugin->program()->invalidArguments) {
      if (open) scene.theory.assume(!all_.back().translator()(invalid, {})->truth);
    }
  }
  for (const PluginPtr& plugin : setup_.delivery.preCheck(profile)) {
    preCheck_.push_back(setup_.delivery.preCheckFollowsProfile
                            ? *std::ranges::find(profile_, plugin->name(), nameOfPlugin)
                            : &all_.emplace_back(scene, setup_, nullptr, plugin, limits));
  }
}

std::vector<SymbolicPlugin*> SymbolicScheduler::behindPreCheck() const {
  std::vector<SymbolicPlugin*> behind = profile_;
  std::erase_if(behind, [&](const SymbolicPlugin* one) {
    return std::ranges::count(preCheck_, nameOfPlugin(one), nameOfPlugin) == 0;
  });
  return behind;
}

Formula SymbolicScheduler::passesPreCheck(Moment moment, std::size_t node) {
  const EventRules& delivery = setup_.delivery;
  const Path path{"spec", "taints"};
  const Sym whole = scene_.node(moment, node).value;
  std::vector<Item> taints = field(whole, path)->items;
  for (Item& taint : taints) {
    const Text effect = field(taint.value, Symbol("effect"))->text;
    if (!delivery.preCheckSeesEveryTaint)
      taint.present &= scene_.values.strings.equal(effect, Symbol("NoSchedule"));
  }
  const Sym seen = with(whole, path, listOf(std::move(taints)));
  const View& view = scene_.view(
      moment, delivery.preCheckSeesVictims ? Alteration::None : Alteration::WithoutAnyVictim);
  Formula passes = true;
  for (SymbolicPlugin* plugin : preCheck_) passes &= plugin->filterAccepts(view, seen);
  return passes;
}

Formula SymbolicScheduler::ask(const Expr& question) {
  return translate_(question, scene_.view(Moment::After),
                    std::array{scene_.before(), scene_.after()})
      ->truth;
}

/// Asks the reference how it splits an update, for each way in which the tests can come out.
Formula SymbolicScheduler::amountsTo(ActionType action, const std::vector<Formula>& tests,
                                     std::size_t next, unsigned held) const {
  if (next == tests.size())
    return std::ranges::count(setup_.delivery.split(scene_.change().kind, held), action) > 0;
  const Formula ifSo = amountsTo(action, tests, next + 1, held | 1U << next);
  return choose(tests[next], ifSo, amountsTo(action, tests, next + 1, held));
}

const std::vector<SymbolicScheduler::Emitted>& SymbolicScheduler::events() {
  if (events_) return *events_;
  const EventRules& delivery = setup_.delivery;
  const auto [verb, kind, role] = scene_.change();
  std::map<ActionType, Formula> actions;
  if (verb == Verb::Update || verb == Verb::Terminate) {
    std::vector<Formula> tests;
    for (const EventRules::Test& test : delivery.tests(kind)) tests.push_back(ask(*test.when));
    for (const EventRules::Test& test : delivery.tests(kind))
      actions[test.action] = amountsTo(test.action, tests, 0, 0);
    actions[action::update] = amountsTo(action::update, tests, 0, 0);
    if (role == Role::Nominee) actions[action::update] &= ask(EventRules::podUpdated());
    if (role == Role::Nominee && !delivery.announcesUpdatesOfNominees) actions.clear();
  } else if (verb != Verb::None && verb != Verb::Nominate &&
             (role != Role::Nominee || delivery.announcesEndOfNomination)) {
    actions[verb == Verb::Add ? action::add : action::remove] = true;
  }
  const Scope ofPod = role == Role::Own ? Scope::UnschedulablePod : Scope::AssignedPod;
  events_.emplace();
  for (const auto& [what, when] : actions) {
    const ClusterEvent event{kind, kind == Kind::Pod ? ofPod : Scope::Whole, what};
    if (delivery.announces(event) && !when.is(false)) events_->push_back({event, when});
  }
  return *events_;
}

bool SymbolicScheduler::bypassesHints() const {
  return scene_.change().role == Role::Own && !setup_.delivery.asksAboutOwnUpdates;
}

Formula SymbolicScheduler::isOfferedTo(SymbolicPlugin& plugin, ClusterEvent event) {
  const Role role = scene_.change().role;
  if (role == Role::Own) return !bypassesHints();
  Formula listens = setup_.delivery.reachesGatedPods || !plugin.runs(ExtensionPoint::PreEnqueue)
                        ? true
                        : !plugin.ruling(Moment::Before, 0).rejectsAt(ExtensionPoint::PreEnqueue);
  const EventFilter audience =
      role == Role::Nominee ? EventFilter::All : setup_.delivery.audienceOf(event);
  if (audience == EventFilter::All) return listens;
  if (audience == EventFilter::PassingPreCheck) return listens & passesPreCheck(Moment::After, 0);
  const bool bySpread =
      audience == EventFilter::AffineOrSpread && nameOfPlugin(&plugin) == spreadPlugin;
  const Formula near = scene_.values.strings.equal(namespaceOf(scene_.after()),
                                                   namespaceOf(scene_.pod(Moment::After)));
  return listens & (ask(EventRules::affine()) | (near & bySpread));
}

Formula SymbolicScheduler::hears(SymbolicPlugin& plugin, ClusterEvent registered) {
  Formula heard;
  for (const auto& [event, when] : events()) {
    if (registered.matches(event)) heard |= when & isOfferedTo(plugin, event);
  }
  return heard;
}

Formula SymbolicScheduler::queues(SymbolicPlugin& plugin, std::size_t registration) {
  const Registration& one = plugin.program().registrations.at(registration);
  Formula heard = hears(plugin, one.event);
  if (heard.is(false) || !one.hasFunction || !setup_.delivery.asksHints) return heard;
  // To other pods, a nomination that moves or ends is a pod that is deleted.
  const bool ends = scene_.change().verb == Verb::Renominate;
  return heard & plugin.ask(plugin.program().hints.at(registration), scene_.before(),
                            ends ? null() : scene_.after());
}

Formula SymbolicScheduler::wakes(SymbolicPlugin& plugin, std::optional<std::size_t> dropped) {
  if (bypassesHints()) return ask(EventRules::podUpdated());
  const std::vector<Registration>& all = plugin.program().registrations;
  std::vector<Registration> kept;
  Formula woken;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == dropped) continue;
    kept.push_back(all[i]);
    woken |= queues(plugin, i);
  }
  for (const auto& [copy, activates] : plugin.program().copies) {
    const auto [verb, kind, role] = scene_.change();
    if (activates && verb != Verb::None && kind == originalOf(copy) && role == Role::Placed)
      woken |= plugin.ask(*activates, scene_.before(), scene_.after());
  }
  const auto fallback = taintFallback(kept, setup_.release);
  return fallback ? woken | hears(plugin, fallback->event) : woken;
}

}  // namespace schedcheck::prover
