#include "checker/search/breadth_first.hpp"

#include <gmock/gmock.h>

#include "checker/search/sinks.hpp"

namespace schedcheck::search {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

/// Three counters that each count from 0 to `top`, in any order.
class Counters final : public Model {
 public:
  explicit Counters(char top) : top_(top) {}

  std::string initial() const override { return {0, 0, 0}; }
  void expand(StateId /*id*/, std::string_view state, unsigned /*thread*/,
              const Emit& emit) override {
    for (std::size_t i = 0; i < state.size(); ++i) {
      std::string next(state);
      if (next[i]++ < top_) emit(next, i == 0);
    }
  }

 private:
  char top_;
};

TEST(BreadthFirst, CountsEveryStateAndTransitionOnce) {
  Counters model(59);
  Store store;
  EXPECT_EQ(explore(model, store, {}), (Statistics{216'000, 637'200, 177, Stop::Complete}));
}

TEST(BreadthFirst, NumbersStatesAndFindsPathsAlikeAtEveryThreadCount) {
  Counters model(40);
  Store alone;
  Store together;
  EXPECT_EQ(explore(model, alone, {1, {}, {}}), explore(model, together, {4, {}, {}}));
  for (StateId id = 0; id < alone.size(); id += 97) {
    ASSERT_EQ(alone.bytes(id), together.bytes(id));
    ASSERT_EQ(alone.pathTo(id), together.pathTo(id));
  }
}

TEST(BreadthFirst, APathIsAShortestOne) {
  Counters model(2);
  Store store;
  explore(model, store, {});
  for (StateId id = 0; id < store.size(); ++id) {
    const std::string_view state = store.bytes(id);
    EXPECT_EQ(store.pathTo(id).size(), state[0] + state[1] + state[2]);
  }
}

TEST(BreadthFirst, SaysWhichLimitStoppedIt) {
  Counters model(100);
  Store late;
  EXPECT_EQ(explore(model, late, {2, {Limits::Clock::now()}, {}}).stop, Stop::TimeLimit);
  Store full;
  EXPECT_EQ(explore(model, full, {2, {Limits::Clock::time_point::max(), 1}, {}}).stop,
            Stop::MemoryLimit);
  Store large;
  EXPECT_EQ(explore(model, large, {2, {.states = 1000}, {}}).stop, Stop::StateLimit);
}

TEST(BreadthFirst, KeepsTheArcsThatTheModelAsksFor) {
  Counters model(9);
  Store store;
  std::vector<Arc> arcs;
  explore(model, store, {2, {}, {}}, &arcs);
  EXPECT_EQ(arcs.size(), 900);
  for (const Arc& arc : arcs) {
    std::string next(store.bytes(arc.from));
    ++next[0];
    EXPECT_EQ(store.bytes(arc.to), next);
  }
}

TEST(Store, KeepsStatesApartWhoseHashesAreEqual) {
  Store store;
  EXPECT_EQ(store.insert("one", 7, {}), 0);
  EXPECT_EQ(store.insert("two", 7, {}), 1);
  EXPECT_EQ(store.insert("two", 7, {}), 1);
  EXPECT_FALSE(store.find("six", 7));
}

TEST(Sinks, AreTheDeadEndsAndTheLoopsThatNothingLeaves) {
  // 0 and 1 loop but can leave, to the dead end 2 or to the loop of 4 and 5.
  const Graph graph{{1}, {0, 2, 3}, {}, {4}, {5}, {4}, {0}};
  EXPECT_THAT(sinks(graph), UnorderedElementsAre(ElementsAre(2), UnorderedElementsAre(4, 5)));
}

}  // namespace
}  // namespace schedcheck::search
