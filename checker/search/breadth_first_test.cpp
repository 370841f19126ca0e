#include "checker/search/breadth_first.hpp"

#include <gmock/gmock.h>

#include <array>

namespace schedcheck::search {
namespace {

using testing::ElementsAre;
using testing::Field;

/// Three counters that each count from 0 to `top`, in any order.
class Counters final : public Model {
 public:
  explicit Counters(char top) : top_(top) {}

  std::string initial() const override { return {0, 0, 0}; }
  void expand(StateId /*id*/, std::string_view state, unsigned /*thread*/,
              Successors& successors) override {
    for (std::size_t i = 0; i < state.size(); ++i) {
      std::string next(state);
      if (next[i]++ < top_) successors.add(next, i == 0);
    }
  }

 private:
  char top_;
};

TEST(BreadthFirst, CountsEveryStateAndTransitionOnce) {
  Counters model(59);
  StateStore store;
  EXPECT_EQ(explore(model, store, {}), (Statistics{216'000, 637'200, 177, Stop::Complete}));
}

TEST(BreadthFirst, NumbersStatesAndFindsTheSamePathsAtEveryThreadCount) {
  Counters model(40);
  StateStore alone;
  StateStore together;
  EXPECT_EQ(explore(model, alone, {1, {}, {}}), explore(model, together, {4, {}, {}}));
  for (StateId id = 0; id < alone.size(); id += 97) {
    ASSERT_EQ(alone.bytes(id), together.bytes(id));
    ASSERT_EQ(alone.pathTo(id), together.pathTo(id));
  }
}

/// The numbers below `top` in decimal, so that states grow longer in the middle of a search.
class Numerals final : public Model {
 public:
  static constexpr unsigned top = 200'000;
  unsigned failsAt = top;

  std::string initial() const override { return "0"; }
  void expand(StateId /*id*/, std::string_view state, unsigned /*thread*/,
              Successors& successors) override {
    const auto number = static_cast<unsigned>(std::stoul(std::string(state)));
    if (number == failsAt) throw std::runtime_error("the model fails");
    for (const unsigned next : {number + 1, number * 3, number / 2})
      successors.add(std::to_string(next % top), true);
  }
};

TEST(BreadthFirst, ManyThreadsFindWhatOneDoesWhileTheStoreChangesShape) {
  Numerals model;
  StateStore alone;
  explore(model, alone, {});
  ASSERT_EQ(alone.size(), Numerals::top);
  for (const unsigned threads : {2U, 3U, 8U}) {
    StateStore store;
    Graph edges;
    EXPECT_EQ(explore(model, store, {threads, {}, {}}, &edges).transitions, 3 * Numerals::top);
    for (StateId id = 0; id < store.size(); ++id) {
      ASSERT_EQ(store.bytes(id), alone.bytes(id));
      ASSERT_EQ(store.bytes(edges.target({id, 2})),
                std::to_string(std::stoul(std::string(store.bytes(id))) / 2));
    }
  }
}

TEST(BreadthFirst, PassesOnWhatTheModelThrowsOnAnyThread) {
  Numerals model;
  for (model.failsAt = 0; model.failsAt < Numerals::top; model.failsAt += 49'999) {
    StateStore store;
    EXPECT_THROW(explore(model, store, {4, {}, {}}), std::runtime_error);
  }
}

TEST(BreadthFirst, APathIsAShortestOne) {
  Counters model(2);
  StateStore store;
  explore(model, store, {});
  ASSERT_EQ(store.size(), 27U);
  for (StateId id = 0; id < store.size(); ++id) {
    const std::string_view state = store.bytes(id);
    EXPECT_EQ(store.pathTo(id).size(), state[0] + state[1] + state[2]);
  }
}

TEST(BreadthFirst, SaysWhichLimitStoppedIt) {
  Counters model(100);
  StateStore late;
  EXPECT_EQ(explore(model, late, {2, {Limits::Clock::now()}, {}}).stop, Stop::TimeLimit);
  StateStore full;
  EXPECT_EQ(explore(model, full, {2, {Limits::Clock::time_point::max(), 1}, {}}).stop,
            Stop::MemoryLimit);
  StateStore large;
  EXPECT_EQ(explore(model, large, {2, {.states = 1000}, {}}).stop, Stop::StateLimit);
}

TEST(BreadthFirst, KeepsTheEdgesThatTheModelAsksFor) {
  Counters model(9);
  StateStore store;
  Graph edges;
  explore(model, store, {2, {}, {}}, &edges);
  ASSERT_EQ(store.size(), 1000U);
  for (StateId id = 0; id < store.size(); ++id) {
    std::string next(store.bytes(id));
    ASSERT_EQ(edges.actions(id), next[0]++ < 9 ? 1 : 0);
    if (edges.actions(id) == 0) continue;
    EXPECT_EQ(store.bytes(edges.target({id, 0})), next);
  }
}

TEST(StateStore, KeepsStatesApartWhoseHashesAreEqual) {
  StateStore store;
  EXPECT_EQ(store.insert("one", 7, {}), 0);
  EXPECT_EQ(store.insert("two", 7, {}), 1);
  EXPECT_EQ(store.insert("two", 7, {}), 1);
  std::array<Query, 3> queries{{{"six", 7}, {"two", 7}, {"one", 7}}};
  Misses misses;
  store.find(queries, misses);
  const auto leadsTo = [](StateId id) { return Field(&Query::edge, Field(&Edge::to, id)); };
  EXPECT_THAT(queries, ElementsAre(leadsTo(noState), leadsTo(1), leadsTo(0)));
}

TEST(StateStore, TellsStatesApartByAnyOneByteAndAfterManyOfOneLength) {
  StateStore store;
  StateId next = 0;
  for (std::size_t size = 24; size > 0; --size) {
    for (std::size_t at = 0; at < size; ++at) {
      std::string state(size, 'x');
      state[at] = 'y';
      EXPECT_EQ(store.insert(state, 7, {}), next++);
    }
  }
  EXPECT_EQ(store.bytes(1), "xy" + std::string(22, 'x'));
  EXPECT_EQ(store.bytes(24), "y" + std::string(22, 'x'));
}

TEST(StateStore, KeepsStatesOfAnyLengthWithTheirOriginsAsItGrows) {
  StateStore store;
  const auto stateOf = [](StateId id) { return std::string(id % 300, 'x') + std::to_string(id); };
  const auto originOf = [](StateId id) { return Transition{id / 1000 * 999, id * 77}; };
  for (int pass = 0; pass < 2; ++pass) {
    for (StateId id = 0; id < 70'000; ++id)
      ASSERT_EQ(store.insert(stateOf(id), StateStore::hash(stateOf(id)), originOf(id)), id);
  }
  for (StateId id = 1; id < store.size(); id += 13) {
    ASSERT_EQ(store.bytes(id), stateOf(id));
    ASSERT_EQ(store.pathTo(id).back(), originOf(id));
  }
}

}  // namespace
}  // namespace schedcheck::search
