#include "checker/derive.hpp"

#include <set>

#include "checker/execution.hpp"
#include "model/json.hpp"
#include "reference/api_server.hpp"

namespace schedcheck {

Value notReadyTaint() {
  return Value::map({{"key", "node.kubernetes.io/not-ready"}, {"effect", "NoSchedule"}});
}

std::vector<Change> deriveChanges(const World& world, const Setup& setup, const Survey& survey,
                                  const search::Limits& limits) {
  std::vector<Change> changes = deriveEdits(world, setup, survey);
  std::ranges::move(deriveAdditions(world, setup, survey, limits), std::back_inserter(changes));
  std::ranges::move(deriveCustom(world, setup, survey, limits), std::back_inserter(changes));
  std::ranges::move(deriveByProbing(world, setup, limits), std::back_inserter(changes));
  std::set<std::string> seen;
  std::erase_if(changes, [&](const Change& change) {
    return world.fixed.contains(change.target) ||
           !seen.insert(change.text() + compactJson(change.body)).second;
  });
  return changes;
}

void addImplied(World& world, const Setup& setup) {
  std::vector<Name> mentioned;
  std::vector<Name> created;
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

std::vector<std::string> foreignPods(const World& world, const Setup& setup) {
  std::vector<std::string> foreign;
  for (const Object& object : world.objects) {
    if (object.isPending() && setup.profileOf(object) == nullptr)
      foreign.push_back("pending Pod of " + object.scheduler.text());
  }
  return foreign;
}

std::vector<std::string> completeWorld(World& world, const Setup& setup,
                                       const search::Limits& limits) {
  addImplied(world, setup);
  std::vector<std::string> unread = foreignPods(world, setup);
  if (world.changes) return unread;

  const Survey reads = survey(world, setup, limits);
  world.changes = deriveChanges(world, setup, reads, limits);
  for (const Object& object : world.objects) {
    if (object.name.kind > Kind::VolumeAttachment && !reads.reads(object.name) &&
        !setup.hasOpaquePlugin) {
      unread.push_back(info(object.name.kind).name);
    }
  }
  return unread;
}

}  // namespace schedcheck
