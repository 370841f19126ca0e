#include "checker/search/fair_cycles.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <set>

namespace schedcheck::search {
namespace {

constexpr StateId vertices = 9;

RC_GTEST_PROP(Components, HoldExactlyTheArcsThatCanBeReachedAgain,
              (const std::vector<std::pair<std::uint8_t, std::uint8_t>>& pairs, bool sparse)) {
  const StateId stride = sparse ? 1000 : 1;
  std::vector<Arc> arcs;
  std::array<std::bitset<vertices>, vertices> reaches{};
  for (std::uint32_t i = 0; i < pairs.size() && i < 14; ++i) {
    arcs.push_back({{pairs[i].first % vertices * stride, i}, pairs[i].second % vertices * stride});
    reaches[pairs[i].first % vertices].set(pairs[i].second % vertices);
  }
  for (std::size_t via = 0; via < vertices; ++via) {
    for (auto& from : reaches) from |= from[via] ? reaches[via] : 0;
  }
  // Two states of loops are in one component exactly if they reach the same states.
  std::map<std::string, std::set<std::uint32_t>> expected;
  for (const Arc& arc : arcs) {
    if (reaches[arc.to / stride][arc.from / stride])
      expected[reaches[arc.from / stride].to_string()].insert(arc.action);
  }
  const auto found = components(arcs);
  RC_ASSERT(found.size() == expected.size());
  for (const std::vector<Arc>& component : found) {
    std::set<std::uint32_t> actions;
    for (const Arc& arc : component) actions.insert(arc.action);
    RC_ASSERT(actions == expected[reaches[component[0].from / stride].to_string()]);
  }
}

/// The actors along a fair loop, where an arc's action is its actor.
std::vector<Actor> fairActors(const std::vector<Arc>& arcs,
                              std::vector<std::vector<Actor>> enabled) {
  std::vector<Actor> actors;
  for (const Arc& arc :
       findFairCycle(components(arcs).at(0), {[](const Arc& one) { return one.action; },
                                              [&](StateId state) { return enabled[state]; }})) {
    actors.push_back(arc.action);
  }
  return actors;
}

TEST(FairLoop, GivesEachActorThatStaysEnabledATurn) {
  const std::vector<Arc> arcs{{{0, 1}, 1}, {{1, 1}, 0}, {{1, 2}, 1}};
  EXPECT_EQ(fairActors(arcs, {{1, 2}, {1, 2}}), (std::vector<Actor>{1, 2, 1}));
}

TEST(FairLoop, OwesNothingToAnActorThatIsDisabledNowAndThen) {
  EXPECT_EQ(fairActors({{{0, 1}, 1}, {{1, 1}, 0}}, {{1, 2}, {1}}), (std::vector<Actor>{1, 1}));
}

TEST(FairLoop, DoesNotExistIfAnActorCanOnlyLeave) {
  EXPECT_EQ(fairActors({{{0, 1}, 1}, {{1, 1}, 0}, {{0, 2}, 2}}, {{1, 2}, {1, 2}}),
            std::vector<Actor>());
}

}  // namespace
}  // namespace schedcheck::search
