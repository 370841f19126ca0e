// Tests the footprints on random runs of random worlds: a step writes only what it declares, and
// two steps whose footprints do not conflict commute.
#include <gmock/gmock.h>

#include "checker/explore/transition_system.hpp"
#include "checker/reduction/dead_fields.hpp"
#include "checker/reduction/footprint_check.hpp"
#include "checker/reduction/testing.hpp"
#include "properties/liveness.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

using Tamper = std::function<void(StepKind, Footprint&)>;

class FootprintWalk {
 public:
  FootprintWalk(std::uint64_t seed, const Tamper& tamper)
      : case_(seed),
        instance_(case_.world, case_.release),
        system_(instance_.testbed, instance_.environment, boundsFor(case_, Reduction::DeadFields)),
        stubborn_(instance_.testbed, instance_.environment,
                  boundsFor(case_, Reduction::CycleFirst)) {
    system_.footprints().tamper = tamper;
  }

  /// Returns a description of each fault that a few random runs show.
  std::vector<std::string> run(std::size_t& pairs) {
    for (int run = 0; run < 12 && faults_.empty(); ++run) {
      SearchState state = system_.initial();
      for (int step = 0; step < 80 && faults_.empty(); ++step) {
        const std::vector<Choice> choices = choicesIn(state);
        if (choices.empty()) break;
        pairs += check(state, choices);
        checkStubbornSet(state, choices.size());
        // Most transitions are changes, and a run that spends them at once has few races.
        const Choice* choice = &choices[case_.below(choices.size())];
        for (int tries = 0; tries < 3 && choice->spends; ++tries)
          choice = &choices[case_.below(choices.size())];
        state = after(state, *choice);
      }
    }
    return faults_;
  }

 private:
  static SearchBounds boundsFor(const RandomCase& drawn, Reduction more) {
    Reductions reductions = Reductions::none().with(more);
    for (const Reduction one : {Reduction::PerObjectOrder, Reduction::SilentMoves,
                                Reduction::UnansweredEvents, Reduction::DeadFields})
      reductions = reductions.with(one);
    // The bound on lag is no part of the footprints, since only a step that lowers the lag is ever
    // moved ahead of a Pop.
    return SearchBounds{.changes = 2, .reductions = reductions, .lag = 100}.checking(drawn.wanted);
  }

  std::vector<Choice> choicesIn(const SearchState& state) const {
    std::vector<Choice> choices;
    system_.enabled(state, choices);
    return choices;
  }

  SearchState after(const SearchState& state, const Choice& choice) const {
    Observations ignored;
    return system_.next(state, choice, ignored);
  }

  std::string nameOf(const State& state, const Input& input) const {
    if (input.step) {
      const StepName name = instance_.testbed.scheduler.nameOf(state, *input.step);
      return name.action + " " + name.of + " " + name.choice;
    }
    return "write of " +
           instance_.testbed.revisions[latestOf(input.write.before, input.write.after)].name.text();
  }

  /// The states that follow from `state` by a transition of the same kind as `like`.
  std::set<std::string> continuations(const SearchState& state, const Choice& like) const {
    std::set<std::string> ends;
    for (const Choice& choice : choicesIn(state)) {
      const Input& input = choice.input;
      const bool isLike = like.input.step
                              ? input.step && input.step->kind == like.input.step->kind &&
                                    input.step->choice == like.input.step->choice
                              : !input.step && input.write.after == like.input.write.after;
      if (!isLike) continue;
      SearchState end = after(state, choice);
      resetGauges(end.state.queue);
      // See StepFootprints::isEcho.
      const Framework& framework = instance_.testbed.scheduler.framework();
      for (Cycle& cycle : end.state.cycles) {
        cycle.pod = framework.asPluginsSee(cycle.pod);
        if (cycle.requeued != RevisionId::None)
          cycle.requeued = framework.asPluginsSee(cycle.requeued);
      }
      ends.insert(serialized(end.state));
    }
    return ends;
  }

  /// Timers are left out if their cost depends on the other actors, and so are the two transitions
  /// that use up the budget between them.
  bool isComparable(const SearchState& state, const Choice& one, const Choice& other) const {
    const auto isTimer = [&](const Choice& choice) {
      const StepKind kind = choice.input.step.value_or(Step()).kind;
      return kind == StepKind::Timeout || kind == StepKind::UnschedulableFlush;
    };
    const auto& [first, second] = std::pair(one.input.step, other.input.step);
    const bool isOneActor =
        first && second && first->kind == second->kind && first->actor == second->actor;
    // An eviction commutes with its victim's deletion only in that it may go first.
    const auto isEviction = [&](const Choice& choice, const Choice& deletion) {
      return choice.input.step && choice.input.step->kind == StepKind::Evict &&
             !choice.input.findsVictimGone &&
             instance_.testbed.revisions[deletion.input.write.before].preempted;
    };
    if (isEviction(one, other) || isEviction(other, one)) return false;
    const int costs =
        (one.spends || isTimer(one) ? 1 : 0) + (other.spends || isTimer(other) ? 1 : 0);
    return !isOneActor && !isTimer(one) && !isTimer(other) &&
           state.spent + costs <= system_.bounds().changes;
  }

  std::size_t check(const SearchState& state, const std::vector<Choice>& choices) {
    const Outlook outlook = system_.outlookOf(state);
    std::vector<Footprint> footprints;
    std::vector<SearchState> successors;
    for (const Choice& choice : choices) {
      footprints.push_back(system_.footprints().of(outlook, choice.input));
      successors.push_back(after(state, choice));
      State plain = state.state;
      Observations ignored;
      advance(instance_.testbed, plain, choice.input, ignored);
      if (!staysWithin(footprints.back(), instance_.environment.facts(),
                       instance_.testbed.revisions, state.state, plain))
        faults_.push_back(case_.name + ": " + nameOf(state.state, choice.input) + " writes more");
    }
    const auto opensGate = [&](std::size_t i) {
      return std::ranges::any_of(successors[i].state.queue.entries, &QueuedPodInfo::possibleGates);
    };
    std::size_t pairs = 0;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (footprints[i].conflictsWith(footprints[j]) ||
            !isComparable(state, choices[i], choices[j]) || opensGate(i) || opensGate(j))
          continue;
        ++pairs;
        const std::set<std::string> ends = continuations(successors[i], choices[j]);
        if (std::ranges::none_of(continuations(successors[j], choices[i]),
                                 [&](const std::string& end) { return ends.contains(end); })) {
          faults_.push_back(case_.name + ": " + nameOf(state.state, choices[i].input) + " and " +
                            nameOf(state.state, choices[j].input) + " do not commute");
        }
      }
    }
    return pairs;
  }

  /// Lets the actors outside the state's stubborn set run at random. None of their steps may
  /// conflict with the set's.
  void checkStubbornSet(const SearchState& start, std::size_t enabled) {
    const RevisionStore& revisions = instance_.testbed.revisions;
    const auto actorIn = [&](const State& state, const Input& input) {
      if (!input.step) {
        const ObjectId object =
            revisions.objectIdOf(latestOf(input.write.before, input.write.after));
        return actorOf(revisions, revisions.firstRevision(revisions.firstOfName(object)));
      }
      const auto [kind, actor, choice] = *input.step;
      // The goroutines of one pod are numbered in an order that changes, so they count as one here.
      // So do the two handlers of one pod, if they share a listener.
      const bool isShared = kind != StepKind::Inform && case_.release.has(Feature::OnePodListener);
      const std::uint64_t ordinal = kind > StepKind::Pop || isShared ? 0xffffff00U : 0;
      return actorOf(revisions, state,
                     {kind == StepKind::Timeout ? StepKind::Permit : kind, actor}) &
             ~ordinal;
    };
    std::vector<Choice> choices;
    stubborn_.enabled(start, choices);
    if (choices.size() == enabled) return;
    std::set<std::uint64_t> members;
    Footprint touched;
    std::string names;
    for (const Choice& choice : choices) {
      members.insert(actorIn(start.state, choice.input));
      if (choice.spends && start.spent + 1 == system_.bounds().changes) continue;
      touched |= system_.footprints().of(system_.outlookOf(start), choice.input);
      names += nameOf(start.state, choice.input) + "; ";
    }
    for (SearchState state = start; faults_.empty();) {
      choices = choicesIn(state);
      std::erase_if(choices, [&](const Choice& one) {
        return members.contains(actorIn(state.state, one.input));
      });
      if (choices.empty() || case_.below(30) == 0) return;
      const Choice& choice = choices[case_.below(choices.size())];
      const bool settlesGate = choice.input.step && choice.input.step->kind == StepKind::Gate;
      if (!settlesGate &&
          system_.footprints().of(system_.outlookOf(state), choice.input).conflictsWith(touched))
        faults_.push_back(case_.name + ": " + names + "is not stubborn, given " +
                          nameOf(state.state, choice.input));
      state = after(state, choice);
    }
  }

  RandomCase case_;
  ModelInstance instance_;
  TransitionSystem system_;
  /// The same with stubborn sets, but still with one step in each transition.
  TransitionSystem stubborn_;
  std::vector<std::string> faults_;
};

std::vector<std::string> faultsOfFootprints(const Tamper& tamper, std::size_t& pairs) {
  std::vector<std::string> faults;
  for (const std::uint64_t seed : randomSeeds(90)) {
    const std::vector<std::string> some = FootprintWalk(seed, tamper).run(pairs);
    if (!some.empty()) faults.push_back(some.front());
    if (tamper && !faults.empty()) break;
  }
  return faults;
}

TEST(Footprints, HoldAllWritesAndConflictUnlessTheStepsCommute) {
  std::size_t pairs = 0;
  for (const std::string& fault : faultsOfFootprints({}, pairs)) ADD_FAILURE() << fault;
  std::cout << pairs << " pairs of steps commute\n";
  EXPECT_GT(pairs, 50'000U);
}

TEST(Footprints, AReadThatIsLeftOutShowsAsStepsThatDoNotCommute) {
  std::size_t pairs = 0;
  EXPECT_THAT(faultsOfFootprints(leavingOut(StepKind::Lookup, Part::Lister), pairs),
              testing::ElementsAre(testing::HasSubstr("do not commute")));
}

TEST(Footprints, AWriteThatIsLeftOutShowsInTheState) {
  std::size_t pairs = 0;
  EXPECT_THAT(faultsOfFootprints(leavingOut(StepKind::Inform, Part::Lister), pairs),
              testing::ElementsAre(testing::HasSubstr("writes more")));
}

}  // namespace
}  // namespace schedcheck
