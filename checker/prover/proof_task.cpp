#include "checker/prover/proof_task.hpp"

#include <algorithm>
#include <utility>

#include "checker/findings/verdict.hpp"
#include "checker/prover/counterexample.hpp"
#include "checker/prover/equivalence_check.hpp"

namespace schedcheck::prover {
namespace {

/// The limit for a query that no proof depends on.
constexpr ResourceLimit modestLimit = 4'000'000;
/// The limit for an obligation within the full bounds, once the plugin has a finding. Until then
/// there is no limit.
constexpr ResourceLimit limitOnceRefuted = 16'000'000;
/// The limit for an obligation whose hint can still be made simpler.
constexpr ResourceLimit tentativeLimit = 8'000'000;
/// The limit for a query that affects only advice, in a cluster with raised bounds.
constexpr ResourceLimit adviceLimit = 500'000;

/// One round of a task, in one symbolic cluster. `isFull` says that its results count as a proof.
class Round {
 public:
  Round(ProofTask& task, const ClusterSpec& spec, const ProofSubject& subject,
        const search::Limits& limits, bool isFull, QuerySink sink)
      : task_(task),
        obligations_(Obligations::build(spec, subject, limits)),
        cluster_(obligations_->cluster),
        subject_(subject),
        limits_(limits),
        isFull_(isFull),
        sink_(std::move(sink)),
        solver_(cluster_.smt),
        equivalenceChecker_(*obligations_, limits),
        counterexamples_(*obligations_, subject, limits) {}

  void run() {
    const std::vector<Claim>& claims = obligations_->claims;
    const Translator& translator = obligations_->scheduler.subject().translator();
    if (isFull_) task_.thresholds = translator.thresholds();
    task_.dependsOnOrder |= translator.dependsOnOrder();
    if (subject_.question == Question::NeedlessWakeup) return findNeedlessWakeup();
    if (subject_.question >= Question::SomeGaps) return findGaps();
    if (cluster_.change().verb == Verb::None) {
      for (const Claim& contract : claims) decide(contract.name, {contract});
      findReachableRules();
      return;
    }
    if (!claims.empty() && decide(cluster_.change().text(), claims).arises && !task_.isRefuted &&
        !subject_.scope) {
      for (std::size_t i = 0; i < obligations_->registrationMatters.size(); ++i) {
        if (task_.neededRegistrations.contains(i)) continue;
        const SatResult result =
            checkPremisesForAdvice(claims, obligations_->registrationMatters[i]);
        if (result == SatResult::Sat || (result == SatResult::Unknown && isFull_))
          task_.neededRegistrations.insert(i);
      }
    }
    if (isFull_ && !claims.empty() && !task_.stopsEarly(subject_) && task_.unsettled.empty()) {
      const SatResult result = checkPremises(obligations_->errorRecoveries, obligations_->noWakeup);
      task_.recoversSilently = result == SatResult::Sat;
      if (result == SatResult::Unknown) giveUp(cluster_.change().text());
    }
    if (!isFull_ && !subject_.scope && !std::exchange(task_.hasLookedForWaste, true))
      lookForWaste();
  }

 private:
  SatResult ask(const Formula& goal, ResourceLimit limit) {
    if (goal.is(false)) return SatResult::Unsat;
    ++task_.queries;
    return solver_.check({goal}, limits_, limit);
  }

  /// The limit for a query that a proof can depend on.
  ResourceLimit proofLimit() const {
    if (!isFull_) return modestLimit;
    if (isTentative()) return tentativeLimit;
    return task_.stopsEarly(subject_) ? limitOnceRefuted : 0;
  }

  bool isTentative() const {
    return subject_.scope && subject_.scope->tentative.contains(cluster_.change().text());
  }

  std::optional<Formula> ruleOutBySweeping(const Claim& claim, const Formula& given) {
    return isFull_ ? equivalenceChecker_.ruleOut(claim, given) : std::nullopt;
  }

  /// Checks whether the premise of some claim can hold together with `given`.
  SatResult checkPremises(const std::vector<Claim>& claims, const Formula& given) {
    SatResult all = SatResult::Unsat;
    for (const Claim& claim : claims) {
      const SatResult result = ruleOutBySweeping(claim, given)
                                   ? SatResult::Unsat
                                   : ask(given & claim.premise, proofLimit());
      if (result == SatResult::Sat) return result;
      if (result == SatResult::Unknown) all = result;
    }
    return all;
  }

  /// Like `checkPremises`, for a question on which no verdict depends. With raised bounds such a
  /// query is expensive, so it gets a small limit and counts as satisfiable if it exceeds that.
  SatResult checkPremisesForAdvice(const std::vector<Claim>& claims, const Formula& given) {
    if (!isFull_ || cluster_.spec().capacities.empty()) return checkPremises(claims, given);
    const Formula any =
        disjunction(claims, [&](const Claim& claim) { return given & claim.premise; });
    const SatResult result = ask(any, adviceLimit);
    return result == SatResult::Unknown && !limits_.isExpired() ? SatResult::Sat : result;
  }

  const SymbolicStatus& statusOf(const Claim& claim) {
    return obligations_->scheduler.subject().status(claim.rejectedAt, claim.rejectedOn);
  }

  /// The violation belongs to the class, or to one in which further fields change too.
  Formula isOfClass(const Claim& claim, const ViolationClass& violation) {
    Formula is = !dependsOnHistory(claim.property);
    for (const auto& branch : statusOf(claim).branches())
      is |= branch.applies & (branch.rule == violation.rule);
    return is & changesAll(violation.changedFields);
  }

  Formula changesAll(const std::set<std::string>& paths) {
    const auto& fields = cluster_.symbolicObjects.mutableFields();
    return conjunction(paths, [&](const std::string& path) {
      return fields.contains(path) ? fields.at(path).changes : false;
    });
  }

  /// Finds a model of the satisfiable `goal` in which as few fields change as possible, and returns
  /// its class.
  ViolationClass classOf(const Claim& claim, const Formula& goal) {
    std::vector<Formula> unchanged;
    for (const auto& [path, mutableField] : cluster_.symbolicObjects.mutableFields())
      unchanged.push_back(!mutableField.changes);
    solver_.maximizeSoft(goal, unchanged, limits_, modestLimit);
    ViolationClass violation;
    for (const auto& branch : statusOf(claim).branches()) {
      if (branch.applies.holdsIn(solver_.model())) violation.rule = branch.rule;
    }
    violation.changedFields = cluster_.symbolicObjects.changedIn(solver_.model());
    return violation;
  }

  /// Enumerates the classes of violation of the claim that are not in `seen`, by blocking each
  /// class that it finds, and tries to report each. Returns Unsat when none is left, or Unknown if
  /// the solver gives up.
  SatResult enumerateViolations(const std::string& name, const std::vector<Claim>& claims,
                                const Claim& claim, std::set<ViolationClass>& seen) {
    ProofTask::Obligation& obligation = task_.obligations[name];
    for (;;) {
      Formula unseen = claim.negatedGoal & claim.premise;
      for (const ViolationClass& violation : seen) unseen &= !isOfClass(claim, violation);
      if (const SatResult result = ask(unseen, seen.empty() ? proofLimit() : modestLimit);
          result != SatResult::Sat)
        return result;
      obligation.arises = true;
      const ViolationClass violation = classOf(claim, unseen);
      seen.insert(violation);
      obligation.deferred.erase(violation);
      (report(name, claims, violation) ? obligation.reported : obligation.deferred)
          .insert(violation);
    }
  }

  /// Decides the obligation with this name, which consists of the claims, and exports its queries.
  const ProofTask::Obligation& decide(const std::string& name, const std::vector<Claim>& claims) {
    ProofTask::Obligation& obligation = task_.obligations[name];
    std::set<ViolationClass> seen = obligation.reported;
    // Once the obligation is known to be violated, a full round looks for no further classes,
    // unless some class still lacks a scenario.
    const bool isDone = isFull_ && !seen.empty() && obligation.deferred.empty();
    bool answered = true;
    for (std::size_t i = 0; i < claims.size() && (answered || !isTentative()); ++i) {
      const Claim& claim = claims[i];
      const auto proof = seen.empty() ? ruleOutBySweeping(claim, claim.negatedGoal) : std::nullopt;
      const bool isExhausted =
          proof || (!isDone && enumerateViolations(name, claims, claim, seen) == SatResult::Unsat);
      answered = answered && isExhausted;
      if (!sink_ || claim.premise.is(false)) continue;
      sink_(claims.size() > 1 ? name + " " + std::to_string(i + 1) : name,
            solver_.toSmtLib(proof.value_or(claim.negatedGoal & claim.premise),
                             isExhausted && seen.empty() ? SatResult::Unsat : SatResult::Unknown));
    }
    if (!obligation.arises && answered) {
      const SatResult result = checkPremisesForAdvice(claims, true);
      obligation.arises = result == SatResult::Sat;
      answered = result != SatResult::Unknown;
    }
    obligation.isMet =
        (isFull_ ? answered : obligation.isMet && obligation.deferred.empty()) && seen.empty();
    if (isFull_ && !answered && seen.empty()) giveUp(name);
    return obligation;
  }

  void giveUp(const std::string& name) {
    const search::Stop stop = limits_.reached();
    task_.unsettled[name] = stop == search::Stop::Complete ? Limitation{Limitation::Kind::Undecided}
                                                           : limitReached(stop, stage::proof);
  }

  /// Looks for a scenario that shows a violation of this class, and records the finding. Returns
  /// false if there is none and a later round should try again.
  bool report(const std::string& name, std::vector<Claim> claims, const ViolationClass& violation) {
    for (Claim& claim : claims)
      claim.premise &= cluster_.symbolicObjects.withOthersUnchanged(isOfClass(claim, violation),
                                                                    violation.changedFields);
    std::optional<Finding> finding = counterexamples_.find(claims, isFull_);
    if (!finding && isFull_) {
      task_.unreproduced.insert(
          {Limitation::Kind::ViolationNotShown, name,
           std::vector(violation.rule.empty() ? 0 : 1, violation.rule.text())});
    }
    if (!finding) return isFull_;
    const auto mayHaveEvent = [&](const Claim& claim) {
      SymbolicScheduler& scheduler = obligations_->scheduler;
      return !scheduler.events().empty() &&
             ask(claim.premise & claim.negatedGoal & scheduler.sendsEvent(scheduler.subject()),
                 proofLimit()) != SatResult::Unsat;
    };
    if (subject_.isUserPlugin && cluster_.change().role == Role::Nominated &&
        std::ranges::none_of(claims, mayHaveEvent)) {
      finding->downgradeReason = {Limitation::Kind::NoEventForNominatedPod};
    }
    task_.isRefuted |= !finding->downgradeReason;
    task_.findings.push_back(std::move(*finding));
    return true;
  }

  /// Records the rules that can apply within the bounds. A proof says nothing about a rule that
  /// cannot.
  void findReachableRules() {
    const Formula exists = cluster_.node(Phase::Before, 0).present;
    for (const auto& branch :
         obligations_->scheduler.subject().status(Phase::Before, 0).branches()) {
      if (task_.reachableRules.contains(branch.rule)) continue;
      const SatResult result = ask(exists & branch.applies, modestLimit);
      if (result == SatResult::Sat || (result == SatResult::Unknown && isFull_))
        task_.reachableRules.insert(branch.rule);
    }
  }

  /// The change is of none of the gaps that are known.
  Formula isOutsideGaps() {
    SymbolicScheduler& scheduler = obligations_->scheduler;
    return conjunction(task_.gaps, [&](const WakeupGap& gap) {
      return gap.event ? !scheduler.receives(scheduler.subject(), *gap.event)
                       : scheduler.sendsEvent(scheduler.subject()) | !changesAll(gap.fields);
    });
  }

  /// Enumerates the events with which a wake-up is lost. It makes no scenarios, and so is quick.
  void findGaps() {
    if (cluster_.change().verb == Verb::None) return;
    SymbolicScheduler& scheduler = obligations_->scheduler;
    for (const auto* some : {&obligations_->claims, &obligations_->errorRecoveries}) {
      for (const Claim& claim : *some) {
        for (;;) {
          const Formula given = obligations_->noWakeup & isOutsideGaps();
          if (ruleOutBySweeping(claim, given) ||
              ask(given & claim.premise, proofLimit()) != SatResult::Sat)
            break;
          WakeupGap gap{
              cluster_.change().text(), classOf(claim, given & claim.premise).changedFields, {}};
          for (const auto& [event, when] : scheduler.events()) {
            const Formula arrives = when & scheduler.receives(scheduler.subject(), event);
            if (!gap.event && arrives.holdsIn(solver_.model())) gap.event = event;
          }
          const auto isSame = [&](const WakeupGap& one) {
            return one.event == gap.event && one.fields == gap.fields;
          };
          if (std::ranges::any_of(task_.gaps, isSame)) break;
          task_.gaps.push_back(std::move(gap));
        }
      }
    }
  }

  void findNeedlessWakeup() {
    if (cluster_.change().verb == Verb::None || cluster_.change().role == Role::Nominated) return;
    const Formula goal = obligations_->helpsNowhere & !obligations_->noWakeup;
    if (ask(goal, modestLimit) != SatResult::Sat) return;
    solver_.simplifyModel(goal, limits_, adviceLimit);
    try {
      task_.needless =
          modelToScenario(*obligations_, subject_, {}, solver_.model(), Isolation::InProfile);
    } catch (const InputError&) {
      task_.needless.reset();  // The model has an object that no API server would take.
    }
  }

  /// Reports at most one wasted wake-up, as advice.
  void lookForWaste() {
    for (const Claim& claim : obligations_->wastedWakeups) {
      if (ask(claim.negatedGoal, modestLimit) != SatResult::Sat) continue;
      if (std::optional<Finding> finding = counterexamples_.find({claim}, false)) {
        finding->downgradeReason = {Limitation::Kind::Advice};
        task_.findings.push_back(std::move(*finding));
        return;
      }
    }
  }

  ProofTask& task_;
  std::unique_ptr<Obligations> obligations_;
  SymbolicCluster& cluster_;
  const ProofSubject& subject_;
  const search::Limits& limits_;
  bool isFull_;
  QuerySink sink_;
  Solver solver_;
  EquivalenceChecker equivalenceChecker_;
  CounterexampleFinder counterexamples_;
};

/// Runs one round. Returns the reason if it stopped early.
std::optional<Limitation> runRound(ProofTask& task, const ClusterSpec& spec,
                                   const ProofSubject& subject, const search::Limits& limits,
                                   bool isFull, const QuerySink& sink) {
  try {
    if (limits.isExpired()) return limitReached(search::Stop::TimeLimit, stage::proof);
    Round(task, spec, subject, limits, isFull, sink).run();
    return std::nullopt;
  } catch (const LimitReached& reached) {
    return limitReached(reached.stop, stage::proof);
  } catch (const z3::exception& error) {
    return Limitation{Limitation::Kind::Undecided, error.msg()};
  }
}

}  // namespace

Bounds smallBounds(const Bounds& bounds, bool withLongLists) {
  const int length = withLongLists ? 2 : 1;
  Bounds small{2, 2, 1, 2, length, length, length, 2};
  for (const BoundInfo& one : boundInfos)
    small.*one.value = std::min(small.*one.value, bounds.*one.value);
  return small;
}

void solveSmall(ProofTask& task, const Bounds& bounds, const Capacities& capacities,
                const ProofSubject& subject, const search::Limits& limits) {
  ClusterSpec spec = task.spec;
  spec.bounds = bounds;
  spec.capacities = capacities;
  runRound(task, spec, subject, limits, false, {});
}

void solveFull(ProofTask& task, const Capacities& capacities, const ProofSubject& subject,
               const search::Limits& limits, const QuerySink& sink) {
  ClusterSpec spec = task.spec;
  spec.capacities = capacities;
  const auto cause = runRound(task, spec, subject, limits, true, sink);
  if (cause) task.unsettled[task.spec.change.text()] = *cause;
}

}  // namespace schedcheck::prover
