#include "checker/search/fair_cycles.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <set>

#include "checker/search/strong_components.hpp"

namespace schedcheck::search {
namespace {

constexpr StateId vertices = 9;

RC_GTEST_PROP(Components, HoldExactlyTheEdgesThatCanBeReachedAgain,
              (const std::vector<std::pair<std::uint8_t, std::uint8_t>>& pairs, bool sparse)) {
  const StateId stride = sparse ? 1000 : 1;
  std::vector<Edge> edges;
  std::array<std::bitset<vertices>, vertices> reaches{};
  for (std::uint32_t i = 0; i < pairs.size() && i < 14; ++i) {
    edges.push_back({{pairs[i].first % vertices * stride, i}, pairs[i].second % vertices * stride});
    reaches[pairs[i].first % vertices].set(pairs[i].second % vertices);
  }
  for (std::size_t via = 0; via < vertices; ++via) {
    for (auto& from : reaches) from |= from[via] ? reaches[via] : 0;
  }
  // Two states that lie on cycles are in one component exactly if they reach the same states.
  std::map<std::string, std::set<std::uint32_t>> expected;
  for (const Edge& edge : edges) {
    if (reaches[edge.to / stride][edge.from / stride])
      expected[reaches[edge.from / stride].to_string()].insert(edge.action);
  }
  const auto found = stronglyConnectedComponents(edges);
  RC_ASSERT(found.size() == expected.size());
  for (const std::vector<Edge>& component : found) {
    std::set<std::uint32_t> actions;
    for (const Edge& edge : component) actions.insert(edge.action);
    RC_ASSERT(actions == expected[reaches[component[0].from / stride].to_string()]);
  }
}

TEST(Components, TheTerminalOnesAreTheDeadEndsAndTheLoopsThatNothingLeaves) {
  // States 0 and 1 form a loop with exits to the dead end 2, and to the loop of 4, 6 and 5. State 8
  // has no edge at all.
  const std::vector<std::vector<StateId>> successors{{1}, {0, 2, 3}, {}, {4}, {6}, {4}, {5}, {0}};
  Graph graph;
  for (StateId from = 0; from < successors.size(); ++from) {
    for (std::uint32_t i = 0; i < successors[from].size(); ++i)
      graph.add({{from, i}, successors[from][i]});
  }
  EXPECT_EQ(terminalComponents(graph, 9), (std::vector<std::vector<StateId>>{{2}, {4, 6, 5}, {8}}));
}

/// The actors along a fair cycle, where the action of an edge is its actor.
std::vector<Actor> fairActors(const std::vector<Edge>& edges,
                              std::vector<std::vector<Actor>> enabled) {
  std::vector<Actor> actors;
  for (const Edge& edge : findFairCycle(stronglyConnectedComponents(edges).at(0),
                                        {[&](const Edge& one, Actor actor) {
                                           return one.action == actor ||
                                                  std::ranges::count(enabled[one.to], actor) == 0;
                                         },
                                         [&](StateId state) { return enabled[state]; }})) {
    actors.push_back(edge.action);
  }
  return actors;
}

TEST(FairCycle, GivesEachActorThatStaysEnabledATurn) {
  const std::vector<Edge> edges{{{0, 1}, 1}, {{1, 1}, 0}, {{1, 2}, 1}};
  EXPECT_EQ(fairActors(edges, {{1, 2}, {1, 2}}), (std::vector<Actor>{1, 2, 1}));
}

TEST(FairCycle, NeedNotMoveAnActorThatIsSometimesDisabled) {
  EXPECT_EQ(fairActors({{{0, 1}, 1}, {{1, 1}, 0}}, {{1, 2}, {1}}), (std::vector<Actor>{1, 1}));
}

TEST(FairCycle, DoesNotExistIfAnActorCanOnlyLeave) {
  EXPECT_EQ(fairActors({{{0, 1}, 1}, {{1, 1}, 0}, {{0, 2}, 2}}, {{1, 2}, {1, 2}}),
            std::vector<Actor>());
}

}  // namespace
}  // namespace schedcheck::search
