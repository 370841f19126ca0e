// A scheduler that lacks a Filter may still choose the right node by luck, or by its scores. A case
// that depends on a Filter must leave no room for that, or its outcome says nothing.
#include <gmock/gmock.h>

#include "checker/replay/replay.hpp"
#include "conformance/cases/capability.hpp"
#include "conformance/testing.hpp"

namespace schedcheck::conformance {
namespace {

enum class Passes : std::uint8_t { Always, ByLuck, Never };

/// Runs the case on `ideal` without the plugin, under every nondeterministic choice.
Passes passesWithout(const std::string& plugin, const Scenario& scenario) {
  SchedulerConfig config = parseConfig(
      yaml("profiles: [{plugins: {multiPoint: {disabled: [{name: " + plugin + "}]}}}]"));
  config.hasControllers = scenario.config.hasControllers;
  const SchedulerSetup setup(Release::named(idealRelease), config, {});
  Testbed testbed(setup);
  ScenarioRunner runner(testbed, impliedObjects(scenario, testbed.revisions), {});
  Passes passes = Passes::Always;
  for (const ScenarioStep& step : scenario.steps) {
    if (!runner.take(step).empty()) return Passes::Never;
    const auto* expectation = std::get_if<Expectation>(&step);
    if (expectation == nullptr) continue;
    std::vector<Branch> branches = runner.branches();
    const auto fails = [&](const Branch& branch) {
      const RevisionStore& revisions = testbed.revisions;
      const Revision* pod = revisions.find(revisions.lookUp(branch.state.api, expectation->pod));
      return pod == nullptr || !unmet(*expectation, stateOf(*pod)).empty();
    };
    if (std::erase_if(branches, fails) > 0) passes = Passes::ByLuck;
    if (branches.empty()) return Passes::Never;
    runner.keep(std::move(branches));
  }
  return passes;
}

/// Whether any scheduler could run the case, and the reference can.
bool isForEveryScheduler(const Scenario& scenario) {
  Capabilities available = capabilitiesOf(Release::named(idealRelease), Visibility::Api);
  available.erase("config");
  return scenario.level == Level::Cluster && std::ranges::includes(available, needsOf(scenario));
}

TEST(Corpus, ASchedulerWithoutOneFilterFailsSomeCaseAndPassesNoneByLuck) {
  for (const char* plugin :
       {"NodeUnschedulable", "TaintToleration", "NodeAffinity", "NodePorts", "NodeResourcesFit",
        "VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding", "VolumeZone",
        "PodTopologySpread", "InterPodAffinity"}) {
    std::vector<std::string> lucky;
    bool isCaught = false;
    for (const Scenario& scenario : corpus()) {
      if (!isForEveryScheduler(scenario)) continue;
      const Passes passes = passesWithout(plugin, scenario);
      if (passes == Passes::ByLuck) lucky.push_back(scenario.name);
      isCaught = isCaught || passes == Passes::Never;
    }
    EXPECT_TRUE(isCaught) << plugin;
    EXPECT_EQ(join(lucky), "") << plugin;
  }
}

}  // namespace
}  // namespace schedcheck::conformance
