#include "checker/changes/complete_world.hpp"

#include <algorithm>

#include "checker/changes/derive.hpp"
#include "checker/changes/readers.hpp"
#include "checker/trace/trace.hpp"
#include "model/api_server/admission.hpp"
#include "model/scenario/node_arrival.hpp"
#include "reference/releases/api_server.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {

void addImplied(World& world, const SchedulerSetup& setup) {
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

Limitations unknownKindsOf(const World& world) {
  Limitations unknown;
  for (const std::string& kind : world.passedOver)
    unknown.push_back({Limitation::Kind::UnreadObject, kind});
  std::map<std::pair<std::string, bool>, std::vector<std::string>> parts;
  for (const auto& [object, what, affectsPods] : world.unknown)
    appendUnique(parts[{object, affectsPods}], what);
  for (const auto& [key, details] : parts) {
    unknown.push_back(
        {key.second ? Limitation::Kind::NotUnderstood : Limitation::Kind::IgnoredInput, key.first,
         details});
  }
  return unknown;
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
  addImplied(world, setup);
  Limitations limitations = foreignPods(world, setup);
  const bool derives = !world.changes;
  if (derives) {
    Derivation derivation = deriveChanges({setup, world.objects, world.fixed, limits});
    world.changes =
        withinLimitRanges(std::move(derivation.changes), world.objects, world.limitRanges);
    std::ranges::move(derivation.limitations, std::back_inserter(limitations));
  }
  if (world.taintsNewNodes && world.changes)
    world.changes = withNewNodesNotReady(*world.changes, world.objects);
  if (!derives) return limitations;
  const auto isOther = [](const Object& one) { return one.name.kind > Kind::VolumeAttachment; };
  if (setup.hasOutOfProcessPlugin || std::ranges::none_of(world.objects, isOther))
    return limitations;
  const ReadSet reads = readsOf(setup, world.objects, limits);
  for (const Object& object : world.objects) {
    if (isOther(object) && !reads.reads(object.name))
      limitations.push_back({Limitation::Kind::UnreadObject, info(object.name.kind).name});
  }
  return limitations;
}

}  // namespace schedcheck
