// Random worlds for the tests of the reductions.
#pragma once

#include <cstdlib>
#include <numeric>
#include <random>

#include "checker/changes/complete_world.hpp"
#include "checker/explore/instance.hpp"
#include "checker/testing.hpp"
#include "checker/workloads/controllers.hpp"
#include "properties/random_world.hpp"

namespace schedcheck {

/// The seeds of the random worlds. RANDOM_WORLDS=N asks for N of them, and FIRST_SEED=N starts
/// there.
inline std::vector<std::uint64_t> randomSeeds(std::uint64_t byDefault) {
  const auto setting = [](const char* name, std::uint64_t otherwise) {
    const char* value = std::getenv(name);
    return value == nullptr ? otherwise : std::stoull(value);
  };
  std::vector<std::uint64_t> seeds(setting("RANDOM_WORLDS", byDefault));
  std::iota(seeds.begin(), seeds.end(), setting("FIRST_SEED", 1));
  return seeds;
}

/// A planted fault: the footprint of one kind of step lacks one part.
inline std::function<void(StepKind, Footprint&)> leavingOut(StepKind step, Part part) {
  return [=](StepKind kind, Footprint& footprint) {
    if (kind == step) footprint.forget(part);
  };
}

/// A small world on a release, on `ideal`, or with one defect. A third are random, a third are
/// random and have a plugin with state, and a third are built-in worlds. Each keeps
/// only a few of its changes.
struct RandomCase {
  explicit RandomCase(std::uint64_t seed) : random(seed), release(drawRelease()) {
    static const std::vector<World> shipped = shippedWorlds();
    if (seed % 3 == 0) {
      world = shipped[below(shipped.size())];
      runControllers(world, {release, world.config, world.plugins}, {});
    } else if (seed % 12 == 2 && release.minor() >= 34) {
      world = parseWorld(parseDocuments("random.yaml", randomStorageWorld(seed, 1)));
    } else {
      world = parseWorld(parseDocuments("random.yaml", randomWorld(seed, 0)));
    }
    if (seed % 3 == 1) addPlugin();
    completeWorld(world, {release, world.config, world.plugins});
    std::vector<Change>& changes = world.changes.value();
    while (changes.size() > 6)
      changes.erase(changes.begin() + static_cast<int>(below(changes.size())));
    wanted = defaultProperties | (below(4) == 0 ? optionalProperties : 0);
    name = "seed " + std::to_string(seed) + ": " + world.name + " on " + release.name() + " " +
           join(release.defectIds().size() == 1 ? release.defectIds() : std::vector<std::string>());
  }

  std::size_t below(std::size_t bound) { return random() % bound; }

  Release drawRelease() {
    static const std::vector<std::string> releases = expandReleases("1.23..1.37");
    const std::size_t kind = below(8);
    if (kind < 3) return withDefect(defects()[below(defects().size())].id);
    if (kind < 5) return Release::named(releases[below(releases.size())]);
    return Release::named(std::array{"1.34", "1.37", idealRelease}.at(kind - 5));
  }

  /// Adds a plugin with a cache of nodes or of pods, or one that holds pods at Permit.
  void addPlugin() {
    static const std::vector<std::string> plugins{
        R"yaml(copies: {cached: {of: Node}}
filter: [{reject: "!cached.exists(n, n.metadata.name == node.metadata.name && n.spec.taints.size() == 0)"}]
events: [{resource: Node, actions: [Add, Update]}])yaml",
        R"yaml(copies: {cached: {of: Pod, activate: "true"}}
filter: [{reject: "cached.exists(p, p.spec.nodeName == node.metadata.name)"}]
events: [{resource: Pod, actions: [Delete]}])yaml",
        R"yaml(permit: [{wait: "pendingPods.size() > 1 && pods.size() == 0", seconds: 10}]
activate: "true"
events: [])yaml"};
    const std::string head = "apiVersion: schedcheck/v1\nkind: Plugin\nname: Extra\n";
    world.plugins.push_back(
        parseDocuments("extra.yaml", head + plugins[below(plugins.size())]).at(0));
  }

  std::mt19937_64 random;
  Release release;
  World world;
  PropertySet wanted = 0;
  std::string name;
};

}  // namespace schedcheck
