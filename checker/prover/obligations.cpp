#include "checker/prover/obligations.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

using Verb = ChangeKind::Verb;

}  // namespace

Script scriptFor(const Subject& subject, const Bounds& bounds) {
  // NodeResourcesFit has to find room for the pod of a counterexample.
  return {{},
          subject.setup->release,
          bounds,
          {{Type::of(Type::Shape::Quantity)->name, {"pods"}}},
          subject.program().declared,
          subject.profile->name,
          subject.profile->runs(subject.id, ExtensionPoint::PreEnqueue)};
}

std::unique_ptr<Obligations> Obligations::build(Script script, const Subject& subject,
                                                const search::Limits& limits) {
  for (;;) {
    auto built = std::make_unique<Obligations>(script, subject, limits);
    for (const auto& [pool, keys] : built->scene.values.literalKeys)
      script.literalKeys[pool].insert(keys.begin(), keys.end());
    const auto covered = [&](const auto& pool) {
      const LiteralKeys& had = built->scene.script().literalKeys;
      return had.contains(pool.first) && had.at(pool.first) == pool.second;
    };
    if (std::ranges::all_of(script.literalKeys, covered)) return built;
  }
}

Obligations::Obligations(Script script, const Subject& subject, const search::Limits& limits)
    : scene(std::move(script), limits),
      scheduler(scene, subject, limits),
      delivery_(subject.setup->delivery),
      plugin_(scheduler.subject()) {
  if (scene.change().verb == Verb::None) {
    addPromises();
  } else {
    addChange();
  }
  for (auto* some : {&claims, &waste}) {
    std::erase_if(*some,
                  [&](const Claim& one) { return (subject.properties & only(one.property)) == 0; });
  }
  thawObstacles();
  scene.unknowns.freeze();
}

Obligations::Goal Obligations::goal(const std::vector<SymbolicPlugin*>& plugins, Moment moment,
                                    std::size_t node) {
  const Formula exists = scene.node(moment, node).present;
  Goal goal{exists, exists};
  bool evictionsMatter = false;
  for (SymbolicPlugin* plugin : plugins) {
    const Ruling& ruling = plugin->ruling(moment, node);
    const Formula& evicted = plugin->ruling(moment, node, true).accepts();
    goal.fits &= ruling.accepts();
    goal.curable &= evicted & (ruling.accepts() | ruling.filtersOut(Code::Unschedulable));
    evictionsMatter |= evicted != ruling.accepts();
  }
  goal.curable &= (!goal.fits) & evictionsMatter;
  return goal;
}

void Obligations::addLifts(std::size_t node, std::size_t rejectedOn, Moment rejectedAt,
                           const Formula& given) {
  const Formula exists = scene.node(rejectedAt, rejectedOn).present;
  const Ruling& before = plugin_.ruling(rejectedAt, rejectedOn);
  const Formula rejected = given & exists & before.rejects();
  // preCheck is right to withhold a node's event while the node is of no use for other reasons.
  std::vector<SymbolicPlugin*> plugins{&plugin_};
  if (node == 0 && (scene.change().kind == Kind::Node || rejectedAt == Moment::Earlier))
    std::ranges::copy(scheduler.behindPreCheck(), std::back_inserter(plugins));
  const Goal after = goal(plugins, Moment::After, node);
  const Formula hopeless = !goal({&plugin_}, rejectedAt, rejectedOn).curable;
  // A rejection that only a faulty AddPod causes is a finding of its own.
  const auto [asAdded, asPlaced] = withNominees(rejectedOn);
  scene.theory.wish(Wish::Stageable, iff(asAdded, asPlaced));
  const bool same = node == rejectedOn;
  claims.push_back({Property::NoLostWakeup,
                    rejected & after.fits,
                    {},
                    node,
                    rejectedOn,
                    rejectedAt,
                    false,
                    same});
  claims.push_back({Property::NoLostPreemption,
                    rejected & hopeless & after.curable,
                    {},
                    node,
                    rejectedOn,
                    rejectedAt,
                    true,
                    same});
  if (!same) return;
  // A rule that no eviction has a bearing on is mostly a cheap one.
  const auto& evicted = plugin_.ruling(Moment::After, node, true).refusals();
  Formula needs = scene.node(Moment::After, node).present;
  for (const Ruling::Refusal& one : plugin_.ruling(Moment::After, node).refusals()) {
    if (std::ranges::count(evicted, one.condition, &Ruling::Refusal::condition) > 0)
      needs &= !one.condition;
  }
  prospects[node] = {goal({&plugin_}, Moment::Either, node), needs};
  recoveries.push_back({.premise = exists & before.is(Code::Error) & (after.fits | after.curable),
                        .node = node,
                        .isImprovement = true});
}

void Obligations::addChange() {
  const auto [verb, kind, role] = scene.change();
  const bool ofNode = kind == Kind::Node;
  if (!ofNode || verb == Verb::Update) addLifts(0, 0, Moment::Before, true);
  if (ofNode) addLifts(1, 1, Moment::Before, true);
  if (ofNode && verb == Verb::Add) addLifts(0, 1, Moment::Before, true);
  const std::set<Kind> kindsListed = plugin_.translator().listed();

  // A node that preCheck kept from the pod when it joined is new to the pod once it passes.
  if (delivery_.preCheckLosesEvents && !scheduler.behindPreCheck().empty() &&
      (!ofNode || verb == Verb::Update)) {
    const Formula withheld = !scheduler.passesPreCheck(Moment::Before, 0);
    addLifts(0, 1, Moment::Earlier, withheld & scheduler.passesPreCheck(Moment::After, 0));
  }

  silence = !scheduler.wakes(plugin_);
  for (Claim& claim : claims) claim.breach = silence;
  std::ranges::stable_sort(claims, {}, &Claim::evicting);
  const std::vector<Registration>& all = plugin_.program().registrations;
  for (std::size_t i = 0; i < all.size(); ++i) {
    // A registration for new nodes can also help through the taint fallback that it brings.
    const Formula without = scheduler.wakes(plugin_, i);
    helps.push_back(((!without) & !silence) |
                    ((!without) & scheduler.hears(plugin_, all[i].event)));
  }
  addWaste(kindsListed);
}

std::pair<Formula, Formula> Obligations::withNominees(std::size_t node) {
  const Sym manifest = scene.node(Moment::Before, node).value;
  View view = scene.view(Moment::Before, Alteration::WithNominees, node);
  const Formula asAdded = plugin_.filterAccepts(view, manifest);
  view.added = null();
  return {asAdded, plugin_.filterAccepts(view, manifest)};
}

void Obligations::addPromises() {
  const Item node = scene.node(Moment::Before, 0);
  const View& view = scene.view(Moment::Before);
  const Ruling& ruling = plugin_.ruling(Moment::Before, 0);
  const auto early = plugin_.preFilter(view, node.value);
  const Formula passes = plugin_.filterAccepts(view, node.value);
  const Formula filtered = node.present & !ruling.rejectsAt(ExtensionPoint::PreEnqueue);
  const auto promise = [&](const char* name, Property property, const Formula& premise,
                           const Formula& breach) {
    claims.push_back({.property = property,
                      .premise = premise,
                      .breach = breach,
                      .evicting = property == Property::UnresolvableSound,
                      .name = name});
  };
  promise("Skip", Property::SkipSound, filtered & early.skips, !passes);
  // Without a Filter, the node set is the verdict.
  promise("node set", Property::VerdictSound,
          filtered & early.leavesOut & plugin_.runs(ExtensionPoint::Filter), passes);
  promise("unresolvable", Property::UnresolvableSound,
          node.present & ruling.filtersOut(Code::Unresolvable) & scene.hasVictim(Moment::Before, 0),
          plugin_.ruling(Moment::Before, 0, true).accepts());

  if (const auto [asAdded, asPlaced] = withNominees(0); asPlaced != asAdded) {
    promise("AddPod", Property::VerdictSound,
            filtered & early.ruling.accepts() & passes & asPlaced & !early.skips, !asAdded);
  }
}

/// These are only candidates. The reference's own no-wasted-wakeup has the last word on each.
void Obligations::addWaste(const std::set<Kind>& kindsListed) {
  const auto [verb, kind, role] = scene.change();
  const std::vector<Registration>& all = plugin_.program().registrations;
  Formula queued;
  for (std::size_t i = 0; i < all.size() && delivery_.asksHints; ++i) {
    if (all[i].hasFunction) queued |= scheduler.queues(plugin_, i);
  }
  // A hint for a node mostly queues when that node will do, so another has to be the one that
  // won't.
  const std::size_t node = kind == Kind::Node ? 1 : 0;
  const Formula parked =
      scene.node(Moment::Before, node).present & plugin_.ruling(Moment::Before, node).rejects();
  const auto add = [&](const Formula& how) {
    waste.push_back({Property::NoWastedWakeup, parked, queued & how, node, node});
  };
  if (verb != Verb::Update && kind != Kind::Node && !kindsListed.contains(kind))
    add(scene.values.strings.isUnique(nameOf(verb == Verb::Add ? scene.after() : scene.before())));
  for (const auto& [path, aspect] : scene.unknowns.aspects()) {
    Formula alone = aspect.changes;
    for (const auto& [otherPath, other] : scene.unknowns.aspects())
      alone &= otherPath == path ? true : !other.changes;
    const Formula strange = alone & scene.unknowns.changesOnlyAStrangeKey(aspect);
    add(strange);
    add(alone & !strange);
  }
}

/// In a whole profile the pod needs room on one node, and something to keep it off the others.
void Obligations::thawObstacles() {
  for (const Item& node : scene.objects(Moment::Before, Kind::Node)) {
    field(node.value, Path{"spec", "unschedulable"});
    field(node.value, Path{"spec", "taints"});
    field(node.value, Path{"status", "allocatable"});
  }
}

}  // namespace schedcheck::prover
