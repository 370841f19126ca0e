#include "checker/changes/complete_world.hpp"

#include <algorithm>

#include "checker/changes/dangling_references.hpp"
#include "checker/changes/derive.hpp"
#include "checker/changes/plugin_reads.hpp"
#include "checker/changes/settling.hpp"
#include "checker/trace/trace.hpp"
#include "model/scenario/node_arrival.hpp"
#include "reference/releases/api_server.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Adds a limitation for each object that no plugin reads. The kinds up to ResourceClaimTemplate
/// are exempt, because every cluster has some that its pods do not use. Nothing is reported if a
/// plugin runs out of process, since it may read anything.
void addUnreadObjects(const World& world, const SchedulerSetup& setup, const search::Limits& limits,
                      Limitations& limitations) {
  const auto candidates = pointersTo(
      world.objects, [](const Object& one) { return one.name.kind > Kind::ResourceClaimTemplate; });
  if (setup.hasOutOfProcessPlugin || candidates.empty()) return;
  const PluginReads reads = readsOfAllPlugins(setup, world.objects, limits);
  for (const Object* object : candidates) {
    if (!reads.reads(object->name))
      limitations.push_back({Limitation::Kind::UnreadObject, info(object->name.kind).name});
  }
}

}  // namespace

void addImpliedObjects(World& world, const SchedulerSetup& setup) {
  std::vector<ObjectKey> mentioned;
  std::vector<ObjectKey> created;
  for (Object& object : world.objects) {
    object = storedBy(setup.release, object);
    mentioned.push_back(object.name);
    created.push_back(object.name);
    for (const Symbol side : {"podAffinity", "podAntiAffinity"}) {
      const Value& terms =
          object.spec()["affinity"][side]["requiredDuringSchedulingIgnoredDuringExecution"];
      for (const Value& term : terms.items()) {
        for (const Value& space : term["namespaces"].items())
          mentioned.push_back({Kind::Namespace, {}, space.symbol()});
      }
    }
  }
  for (const Change& change : world.changes.value_or(std::vector<Change>())) {
    mentioned.push_back(change.target);
    if (change.verb == Change::Verb::Create) created.push_back(change.target);
  }
  std::ranges::move(impliedNamespaces(mentioned, created), std::back_inserter(world.objects));
}

Limitations unmodelledInputOf(const World& world) {
  Limitations unknown;
  const bool hasDevices = std::ranges::any_of(world.objects, [](const Object& one) {
    return one.name.kind >= Kind::DeviceClass && one.name.kind <= Kind::ResourceClaimTemplate;
  });
  for (const std::string& kind : world.skippedKinds) {
    unknown.push_back(kind == "DeviceTaintRule" && hasDevices
                          ? Limitation{Limitation::Kind::NotUnderstood, kind, {"it taints devices"}}
                          : Limitation{Limitation::Kind::UnreadObject, kind});
  }
  std::map<std::pair<std::string, bool>, std::vector<std::string>> detailsByObject;
  for (const auto& [object, what, affectsPods] : world.unknown)
    appendUnique(detailsByObject[{object, affectsPods}], what);
  for (const auto& [key, details] : detailsByObject) {
    unknown.push_back(
        {key.second ? Limitation::Kind::NotUnderstood : Limitation::Kind::IgnoredInput, key.first,
         details});
  }
  return unknown;
}

Limitations unmodelledIn(const World& world, const SchedulerSetup& setup) {
  const std::vector<Change> changes = world.changes.value_or(std::vector<Change>());
  // Of several objects with one name, a plugin sees the first and the others only in lists.
  Objects objects = withGeneratedClaims(world.objects, setup);
  for (const Change& change : changes) {
    if (change.verb == Change::Verb::Create)
      objects.push_back(applyChange(setup.release, change, nullptr).after.value());
  }
  auto needs = unmodelledAmong(objects, setup);
  for (const Change& change : changes) {
    if (change.verb != Change::Verb::Patch || change.target.kind <= Kind::Pod) continue;
    const std::vector<Object> after = changed(objects, change, setup.release).value_or(Objects());
    for (const auto& [pod, names] : unmodelledAmong(after, setup)) {
      for (const std::string& name : names) appendUnique(needs[pod], name);
    }
  }
  Limitations all;
  for (const auto& [pod, names] : needs)
    all.push_back({Limitation::Kind::NotModelled, pod.text(), names});
  return all;
}

Limitations foreignPods(const World& world, const SchedulerSetup& setup) {
  Limitations foreign;
  for (const Object& object : world.objects) {
    if (object.isPending() && setup.profileOf(object) == nullptr)
      foreign.push_back({Limitation::Kind::ForeignPod, object.scheduler.text()});
  }
  return foreign;
}

Limitations completeWorld(World& world, const SchedulerSetup& setup, const search::Limits& limits) {
  addImpliedObjects(world, setup);
  detachDanglingReferences(world.objects, setup);
  Limitations limitations = foreignPods(world, setup);
  if (!world.changes) {
    Derivation derivation =
        deriveChanges({setup, world.objects, world.frozen, limits}, world.limitRanges);
    world.changes = std::move(derivation.changes);
    std::ranges::move(derivation.limitations, std::back_inserter(limitations));
    addUnreadObjects(world, setup, limits, limitations);
  }
  if (world.taintsNewNodes) world.changes = withNewNodesNotReady(*world.changes, world.objects);
  return limitations;
}

}  // namespace schedcheck
