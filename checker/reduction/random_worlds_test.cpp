// Compares the reduced search with the full one, on random worlds with preemption, Permit, plugin
// caches and defects.
#include <gmock/gmock.h>

#include <mutex>

#include "checker/explore/explore.hpp"
#include "checker/reduction/testing.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

/// The most states that a full search may have.
constexpr std::size_t fullStates = 60'000;

struct SearchComparison {
  /// The largest number of changes at which the searches were compared, or zero.
  int bound = 0;
  std::size_t violations = 0;
  std::vector<std::string> differences = {};
};

/// Compares the searches at each bound for which the full one is small enough. A world that is too
/// large for one change loses a pod at a time until it is not.
SearchComparison compareSearches(std::uint64_t seed,
                                 const std::function<void(StepKind, Footprint&)>& tamper) {
  RandomCase drawn(seed);
  SearchComparison result;
  while (result.bound == 0) {
    const ModelInstance instance(drawn.world, drawn.release);
    for (int changes = 1; changes <= 3; ++changes) {
      SearchBounds bounds = SearchBounds{.changes = changes}.checking(drawn.wanted);
      TransitionSystem system(instance.testbed, instance.environment, bounds);
      system.footprints().tamper = tamper;
      bounds.reductions = Reductions::none();
      const Exploration full =
          explore(instance.testbed, {instance.testbed, instance.environment, bounds}, drawn.wanted,
                  {1, {.states = fullStates}, {}});
      if (full.statistics.stop != search::Stop::Complete) break;
      const Exploration reduced = explore(instance.testbed, system, drawn.wanted, {});
      result.bound = changes;
      result.violations = full.byWorkload.size();
      if (idsOf(reduced) != idsOf(full) ||
          ((reduced.coverage.exercised ^ full.coverage.exercised) & drawn.wanted) != 0) {
        result.differences.push_back(drawn.name + " at bound " + std::to_string(changes) +
                                     ": reduced " + testing::PrintToString(idsOf(reduced)) +
                                     " exercising " + std::to_string(reduced.coverage.exercised) +
                                     "; full " + testing::PrintToString(idsOf(full)) +
                                     " exercising " + std::to_string(full.coverage.exercised));
      }
    }
    auto& objects = drawn.world.objects;
    const auto last =
        std::find_if(objects.rbegin(), objects.rend(), std::mem_fn(&Object::isPending));
    if (last == objects.rend()) break;
    objects.erase(std::next(last).base());
  }
  return result;
}

TEST(RandomWorlds, HaveTheSameViolationsWithAndWithoutReductions) {
  const std::vector<std::uint64_t> seeds = randomSeeds(45);
  std::vector<SearchComparison> results(seeds.size());
  search::forEachInParallel(seeds.size(), 2,
                            [&](std::size_t i) { results[i] = compareSearches(seeds[i], {}); });
  std::array<std::size_t, 4> byBound{};
  std::size_t violations = 0;
  for (const SearchComparison& result : results) {
    for (const std::string& difference : result.differences) ADD_FAILURE() << difference;
    ++byBound.at(static_cast<std::size_t>(result.bound));
    violations += result.violations;
  }
  std::cout << byBound[1] << ", " << byBound[2] << " and " << byBound[3]
            << " worlds were compared up to one, two and three changes, with " << violations
            << " violations\n";
  EXPECT_EQ(byBound[0], 0U);
  EXPECT_GT(violations, seeds.size() / 2);
}

TEST(RandomWorlds, ShowAWrongFootprint) {
  EXPECT_TRUE(std::ranges::any_of(randomSeeds(45), [](std::uint64_t seed) {
    return !compareSearches(seed, leavingOut(StepKind::Inform, Part::Lister)).differences.empty();
  }));
}

}  // namespace
}  // namespace schedcheck
