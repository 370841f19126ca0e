// Differential tests of the reference's framework against the oracle, on random worlds.
#include "properties/oracle.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "model/scenario/world.hpp"
#include "properties/random_world.hpp"

namespace schedcheck {
namespace {

/// Whether both find the same feasible nodes for each pending pod and, if there are none, agree on
/// whether preemption helps.
bool agreeIn(const Release& release, std::uint64_t seed) {
  const World world = parseWorld(parseDocuments("world", randomWorld(seed, 12)));
  const SchedulerSetup setup(release, world.config, world.plugins);
  RevisionStore revisions;
  for (const Object& object : world.objects) revisions.introduce(object);
  const Framework framework(setup, revisions);
  const Oracle oracle(framework);
  return std::ranges::all_of(oracle.pendingPodsIn(revisions.everything()), [&](RevisionId pod) {
    const AttemptKey& key = oracle.keyFromApi(pod, revisions.everything());
    const Attempt& attempt = framework.attempt(key);
    if (attempt.outcome != Attempt::Outcome::Unschedulable || oracle.fit(key).error)
      return attempt.feasible == oracle.fit(key).feasible;
    const std::vector<Candidate>& choices = framework.dryRun(attempt).choices;
    return oracle.fit(key).feasible.empty() &&
           choices.empty() == oracle.preemptionOptions(key).empty() &&
           std::ranges::all_of(choices, [&](const Candidate& one) {
             return oracle.evaluate(key, one.node, one.victims).ok();
           });
  });
}

RC_GTEST_PROP(Oracle, AgreesWithTheFramework, (std::uint64_t seed)) {
  RC_ASSERT(agreeIn(Release::named("ideal"), seed));
}

TEST(Oracle, NoticesAPlantedFault) {
  const Release faulty = Release::named("ideal").with(findDefect("B19"));
  std::uint64_t seed = 0;
  while (seed < 2000 && agreeIn(faulty, seed)) ++seed;
  EXPECT_LT(seed, 2000);
}

}  // namespace
}  // namespace schedcheck
