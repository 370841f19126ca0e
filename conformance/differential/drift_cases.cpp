#include "conformance/differential/drift_cases.hpp"

#include <algorithm>

#include "checker/changes/complete_world.hpp"
#include "checker/changes/settling.hpp"
#include "checker/check.hpp"
#include "checker/findings/plugin_contract.hpp"
#include "checker/replay/scenario_runner.hpp"
#include "conformance/differential/generator.hpp"
#include "model/api/defaults.hpp"
#include "model/api/host_ports.hpp"
#include "properties/random_world.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t driftWorldSizes = 16;
constexpr std::size_t stepsPerWorld = 24;

/// Adds a random choice of the objects and patches of drift.yaml to the world.
void enrich(World& world, Rng& rng) {
  static const Document file = embeddedDocument("conformance/differential/drift.yaml");
  for (const Document& manifest : file["objects"].list()) {
    if (rng.below(2) == 0)
      world.objects.push_back(withDefaults(parseObject(manifest, kindOf(manifest).value())));
  }
  for (Object& object : world.objects) {
    const KindInfo& kind = info(object.name.kind);
    const auto patches = file["patches"][kind.name].list();
    for (std::size_t left = patches.empty() ? 0 : rng.below(3); left > 0; --left) {
      const Value patch = typed(patches[rng.below(patches.size())], *kind.type, kind.name);
      object = asCreated(Object(merged(object.manifest, patch)));
    }
    if (object.is(Kind::Pod)) object = object.with({"metadata", "uid"}, object.name.text());
  }
}

/// Schedules some of the pods, so that volumes are bound and devices are allocated.
void putClaimsToUse(World& world, const SchedulerSetup& setup, Rng& rng) {
  Testbed testbed(setup);
  ScenarioRunner runner(testbed, ObjectSetId::Empty, {});
  Objects waiting;
  for (Object& object : world.objects) {
    if (mayTerminate(object.name.kind) && !object.is(Kind::PersistentVolume))
      object = object.with({"metadata", "uid"}, object.name.text());
    if (object.is(Kind::Pod) && (waiting.empty() || rng.below(2) == 0)) {
      waiting.push_back(object);
    } else {
      runner.take(Change::create(object));
    }
  }
  world.objects = waiting;
  for (const Object* object : testbed.revisions.objects(runner.branches().front().state.api))
    world.objects.push_back(object->isPending() ? withoutSchedulingStatus(*object) : *object);
  world.objects = withGeneratedClaims(std::move(world.objects), setup);
}

template <class Wanted>
const Object* anyOf(const std::vector<Object>& objects, Rng& rng, const Wanted& isWanted) {
  const auto some = objectsWhere(objects, isWanted);
  return some.empty() ? nullptr : rng.anyOf(some);
}

Value manifestIn(const std::vector<Object>& objects, const ObjectKey& name) {
  const auto at = std::ranges::find(objects, name, &Object::name);
  return at == objects.end() ? Value() : at->manifest;
}

void addEvents(DriftCase& driftCase, const EventRules& eventRules, Rng& rng) {
  const Object subject(driftCase.after.isNull() ? driftCase.before : driftCase.after);
  std::vector<ActionType> actions{driftCase.before.isNull() ? action::add : action::remove};
  if (!driftCase.before.isNull() && !driftCase.after.isNull())
    actions = eventRules.split(Object(driftCase.before), subject);
  Scope scope = subject.is(Kind::Pod) ? Scope::AssignedPod : Scope::Whole;
  if (subject.name == driftCase.pod.name) {
    scope = Scope::UnschedulablePod;
    if (driftCase.before.isNull()) return;
  } else if (subject.isPending()) {
    // Another pending pod causes an event only when it is deleted while it is nominated or waits at
    // Permit.
    if (!driftCase.after.isNull()) return;
    if (rng.below(2) == 0)
      driftCase.before = driftCase.before.with({"status", "nominatedNodeName"}, "n0");
  }
  for (const ActionType what : actions)
    driftCase.events.push_back({subject.name.kind, scope, what});
}

/// Such a pod is never the victim. Removing it also frees the port of the other pod (N44), which in
/// the reference is the work of the framework and not of a plugin file.
bool sharesHostPort(const DriftCase& driftCase, const Object& victim) {
  return std::ranges::any_of(driftCase.objects, [&](const Object& other) {
    return other.name != victim.name && other.node == victim.node &&
           withFreedHostPorts(victim, other);
  });
}

void addNominatedPodAndVictim(DriftCase& driftCase, Rng& rng) {
  const Object* node =
      anyOf(driftCase.objects, rng, [](const Object& it) { return it.is(Kind::Node); });
  if (node == nullptr) return;
  const Object* nominatedPod = anyOf(driftCase.objects, rng, [&](const Object& it) {
    return it.isPending() && it.name != driftCase.pod.name;
  });
  const Object* victim = anyOf(driftCase.objects, rng, [&](const Object& it) {
    return it.node == node->name.name && !sharesHostPort(driftCase, it);
  });
  if (nominatedPod != nullptr && rng.below(2) == 0)
    driftCase.nominatedPod = nominatedPod->with({"spec", "nodeName"}, node->name.name);
  if (victim != nullptr && rng.below(2) == 0) driftCase.victim = victim->name;
}

}  // namespace

std::pair<SchedulerConfig, std::vector<DriftCase>> driftCases(const Release& release,
                                                              std::uint64_t seed,
                                                              std::size_t index) {
  Rng rng(seed, index);
  const auto size = static_cast<int>(rng.below(driftWorldSizes));
  const bool hasStorage = index % 3 == 2;
  World world = parseWorld(parseDocuments(
      "world", hasStorage ? randomStorageWorld(rng.next(), 4) : randomWorld(rng.next(), size)));
  if (!hasStorage) enrich(world, rng);
  const SchedulerSetup setup(release, world.config, world.plugins);
  if (hasStorage) putClaimsToUse(world, setup, rng);
  const std::vector<Change> listed = std::exchange(world.changes, std::nullopt).value();
  completeWorld(world, setup);
  const std::vector<Change> derived = world.changes.value_or(listed);

  std::vector<DriftCase> cases;
  for (std::size_t step = 0; step < stepsPerWorld; ++step) {
    Change change = rng.anyOf(listed.empty() || rng.below(2) == 0 ? derived : listed);
    if (change.verb == Change::Verb::Create && change.target.kind == Kind::Pod)
      change.body = change.body.with({"metadata", "uid"}, change.target.text());
    const auto objects = changed(world.objects, change, release);
    const Object* pod = objects ? anyOf(*objects, rng, std::mem_fn(&Object::isPending)) : nullptr;
    if (pod == nullptr) continue;
    DriftCase driftCase{*objects,
                        *pod,
                        manifestIn(world.objects, change.target),
                        manifestIn(*objects, change.target),
                        {}};
    if (driftCase.before == driftCase.after) continue;
    addEvents(driftCase, setup.eventRules, rng);
    addNominatedPodAndVictim(driftCase, rng);
    cases.push_back(std::move(driftCase));
    if (rng.below(3) == 0) world.objects = *objects;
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
       {add, action::remove, nodeAllocatable, nodeLabel, nodeTaint, nodeCondition, nodeAnnotation,
        nodeDeclaredFeature});
  each(Kind::Pod, Scope::AssignedPod,
       {add, action::remove, update, podLabel, podScaleDown, podToleration, podGeneratedClaim});
  each(Kind::Pod, Scope::UnschedulablePod,
       {update, podLabel, podScaleDown, podToleration, podGatesEliminated, podGeneratedClaim});
  for (const KindInfo& kind : builtInKinds().subspan(2))
    each(kind.kind, Scope::Whole, {add, update, action::remove});
  return events;
}

}  // namespace schedcheck::conformance
