#include "conformance/differential/drift_cases.hpp"

#include <algorithm>

#include "checker/changes/complete_world.hpp"
#include "checker/check.hpp"
#include "checker/findings/plugin_contract.hpp"
#include "conformance/differential/generator.hpp"
#include "model/api/defaults.hpp"
#include "properties/random_world.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t driftWorldSizes = 16;
constexpr std::size_t stepsPerWorld = 24;

void enrich(World& world, Rng& dice) {
  static const Document file = embeddedDocument("conformance/differential/drift.yaml");
  for (const Document& manifest : file["objects"].list()) {
    if (dice.below(2) == 0)
      world.objects.push_back(withDefaults(parseObject(manifest, kindOf(manifest).value())));
  }
  for (Object& object : world.objects) {
    const KindInfo& kind = info(object.name.kind);
    const auto patches = file["patches"][kind.name].list();
    for (std::size_t left = patches.empty() ? 0 : dice.below(3); left > 0; --left) {
      const Value patch = typed(patches[dice.below(patches.size())], *kind.type, kind.name);
      object = asCreated(Object(merged(object.manifest, patch)));
    }
    if (object.is(Kind::Pod)) object = object.with({"metadata", "uid"}, object.name.text());
  }
}

template <class Wanted>
const Object* anyOf(const std::vector<Object>& objects, Rng& dice, const Wanted& isWanted) {
  std::vector<const Object*> some;
  for (const Object& object : objects) {
    if (isWanted(object)) some.push_back(&object);
  }
  return some.empty() ? nullptr : dice.anyOf(some);
}

Value manifestIn(const std::vector<Object>& objects, const ObjectKey& name) {
  const auto at = std::ranges::find(objects, name, &Object::name);
  return at == objects.end() ? Value() : at->manifest;
}

void addEvents(DriftCase& one, const EventRules& delivery, Rng& dice) {
  const Object subject(one.after.isNull() ? one.before : one.after);
  std::vector<ActionType> actions{one.before.isNull() ? action::add : action::remove};
  if (!one.before.isNull() && !one.after.isNull())
    actions = delivery.split(Object(one.before), subject);
  Scope scope = subject.is(Kind::Pod) ? Scope::AssignedPod : Scope::Whole;
  if (subject.name == one.pod.name) {
    scope = Scope::UnschedulablePod;
    if (one.before.isNull()) return;
  } else if (subject.isPending()) {
    // Other pods hear of a pending one only when it gives up a nomination or a wait.
    if (!one.after.isNull()) return;
    if (dice.below(2) == 0) one.before = one.before.with({"status", "nominatedNodeName"}, "n0");
  }
  for (const ActionType what : actions) one.events.push_back({subject.name.kind, scope, what});
}

/// Taking one of two pods off a port frees it upstream, which the reference does not imitate.
bool sharesPorts(const std::vector<Object>& objects, const Object& pod) {
  const auto hasPort = [](const Object& one) {
    const auto lists = [](const Value& container) { return container.has("ports"); };
    return std::ranges::any_of(one.spec()["containers"].items(), lists) ||
           std::ranges::any_of(one.spec()["initContainers"].items(), lists);
  };
  return hasPort(pod) && std::ranges::any_of(objects, [&](const Object& other) {
           return other.name != pod.name && other.node == pod.node && hasPort(other);
         });
}

void addAlteration(DriftCase& one, Rng& dice) {
  const Object* node = anyOf(one.objects, dice, [](const Object& it) { return it.is(Kind::Node); });
  if (node == nullptr) return;
  const Object* nominee = anyOf(one.objects, dice, [&](const Object& it) {
    return it.isPending() && it.name != one.pod.name;
  });
  const Object* victim = anyOf(one.objects, dice, [&](const Object& it) {
    return it.node == node->name.name && !sharesPorts(one.objects, it);
  });
  if (nominee != nullptr && dice.below(2) == 0)
    one.nominee = nominee->with({"spec", "nodeName"}, node->name.name);
  if (victim != nullptr && dice.below(2) == 0) one.victim = victim->name;
}

}  // namespace

std::pair<SchedulerConfig, std::vector<DriftCase>> driftCases(const Release& release,
                                                              std::uint64_t seed,
                                                              std::size_t index) {
  Rng dice(seed, index);
  const auto size = static_cast<int>(dice.below(driftWorldSizes));
  World world = parseWorld(parseDocuments("world", randomWorld(dice.next(), size)));
  enrich(world, dice);
  const SchedulerSetup setup(release, world.config, world.plugins);
  const std::vector<Change> listed = std::exchange(world.changes, std::nullopt).value();
  completeWorld(world, setup);
  const std::vector<Change> derived = world.changes.value_or(listed);

  std::vector<DriftCase> cases;
  for (std::size_t step = 0; step < stepsPerWorld; ++step) {
    Change change = dice.anyOf(listed.empty() || dice.below(2) == 0 ? derived : listed);
    if (change.verb == Change::Verb::Create && change.target.kind == Kind::Pod)
      change.body = change.body.with({"metadata", "uid"}, change.target.text());
    const auto objects = changed(world.objects, change, release);
    const Object* pod = objects ? anyOf(*objects, dice, std::mem_fn(&Object::isPending)) : nullptr;
    if (pod == nullptr) continue;
    DriftCase one{*objects,
                  *pod,
                  manifestIn(world.objects, change.target),
                  manifestIn(*objects, change.target),
                  {}};
    if (one.before == one.after) continue;
    addEvents(one, setup.delivery, dice);
    addAlteration(one, dice);
    cases.push_back(std::move(one));
    if (dice.below(3) == 0) world.objects = *objects;
  }
  return {world.config, cases};
}

std::vector<ClusterEvent> deliverableEvents() {
  using namespace action;
  std::vector<ClusterEvent> events;
  const auto each = [&](Kind kind, Scope scope, std::initializer_list<ActionType> actions) {
    for (const ActionType what : actions) events.push_back({kind, scope, what});
  };
  each(Kind::Node, Scope::Whole,
       {add, action::remove, nodeAllocatable, nodeLabel, nodeTaint, nodeCondition, nodeAnnotation});
  each(Kind::Pod, Scope::AssignedPod,
       {add, action::remove, update, podLabel, podScaleDown, podToleration, podGeneratedClaim});
  each(Kind::Pod, Scope::UnschedulablePod,
       {update, podLabel, podScaleDown, podToleration, podGatesEliminated, podGeneratedClaim});
  for (const KindInfo& kind : builtInKinds().subspan(2))
    each(kind.kind, Scope::Whole, {add, update, action::remove});
  return events;
}

}  // namespace schedcheck::conformance
