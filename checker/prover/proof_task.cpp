#include "checker/prover/proof_task.hpp"

#include <algorithm>
#include <utility>

#include "checker/findings/verdict.hpp"
#include "checker/prover/counterexample.hpp"
#include "checker/prover/equivalence_check.hpp"

namespace schedcheck::prover {
namespace {

/// The most for a query on which no proof can depend any more.
constexpr Effort modestEffort = 4'000'000;
/// The most for an obligation within the full bounds, once the plugin has a finding.
constexpr Effort effortOnceRefuted = 16'000'000;
constexpr Effort adviceEffort = 500'000;

class Round {
 public:
  Round(Inquiry& inquiry, const Script& script, const Subject& subject,
        const search::Limits& limits, bool isFinal, QuerySink sink)
      : inquiry_(inquiry),
        obligations_(Obligations::build(script, subject, limits)),
        scene_(obligations_->scene),
        subject_(subject),
        limits_(limits),
        isFinal_(isFinal),
        sink_(std::move(sink)),
        solver_(scene_.theory),
        shortcuts_(*obligations_, limits),
        witnesses_(*obligations_, subject, limits) {}

  void run() {
    const std::vector<Claim>& claims = obligations_->claims;
    const Translator& translator = obligations_->scheduler.subject().translator();
    if (isFinal_) inquiry_.thresholds = translator.thresholds();
    inquiry_.dependsOnOrder |= translator.dependsOnOrder();
    if (scene_.change().verb == ChangeKind::Verb::None) {
      for (const Claim& promise : claims) settle(promise.name, {promise});
      lookForLiveRules();
      return;
    }
    if (!claims.empty() && settle(scene_.change().text(), claims).arises && !inquiry_.isRefuted) {
      for (std::size_t i = 0; i < obligations_->helps.size(); ++i) {
        if (inquiry_.helpful.contains(i)) continue;
        const Answer answer = advises(claims, obligations_->helps[i]);
        if (answer == Answer::Possible || (answer == Answer::Unknown && isFinal_))
          inquiry_.helpful.insert(i);
      }
    }
    if (isFinal_ && !claims.empty() && !inquiry_.isRefuted) {
      const Answer answer = arises(obligations_->recoveries, obligations_->silence);
      inquiry_.recoversSilently = answer == Answer::Possible;
      if (answer == Answer::Unknown) giveUp(scene_.change().text());
    }
    if (!isFinal_ && !std::exchange(inquiry_.hasLookedForWaste, true)) lookForWaste();
  }

 private:
  Answer ask(const Formula& goal, bool forProof = true) {
    if (goal.is(false)) return Answer::Impossible;
    ++inquiry_.queries;
    if (!forProof || !isFinal_) return solver_.attempt({goal}, limits_, modestEffort);
    return solver_.attempt({goal}, limits_, inquiry_.isRefuted ? effortOnceRefuted : 0);
  }

  std::optional<Formula> shortcut(const Claim& claim, const Formula& given) {
    return isFinal_ ? shortcuts_.ruleOut(claim, given) : std::nullopt;
  }

  /// Whether the premise of some claim can hold together with `given`.
  Answer arises(const std::vector<Claim>& claims, const Formula& given) {
    Answer all = Answer::Impossible;
    for (const Claim& claim : claims) {
      const Answer answer =
          shortcut(claim, given) ? Answer::Impossible : ask(given & claim.premise);
      if (answer == Answer::Possible) return answer;
      if (answer == Answer::Unknown) all = answer;
    }
    return all;
  }

  /// The same, where no verdict depends on the answer. In a scene beyond the bounds it is dear, so
  /// what is not soon ruled out there counts as possible.
  Answer advises(const std::vector<Claim>& claims, const Formula& given) {
    if (!isFinal_ || scene_.script().rooms.empty()) return arises(claims, given);
    Formula any;
    for (const Claim& claim : claims) any |= given & claim.premise;
    if (any.is(false)) return Answer::Impossible;
    ++inquiry_.queries;
    const Answer answer = solver_.attempt({any}, limits_, adviceEffort);
    return answer == Answer::Unknown && !limits_.isExpired() ? Answer::Possible : answer;
  }

  const Ruling& rulingOf(const Claim& claim) {
    return obligations_->scheduler.subject().ruling(claim.rejectedAt, claim.rejectedOn);
  }

  Formula changeAll(const std::set<std::string>& paths) const {
    const auto& aspects = scene_.unknowns.aspects();
    Formula all = true;
    for (const std::string& path : paths)
      all &= aspects.contains(path) ? aspects.at(path).changes : false;
    return all;
  }

  /// With `exactly`, no other aspect changes.
  Formula isOfClass(const Claim& claim, const Breach& breach, bool exactly) {
    Formula is = !dependsOnHistory(claim.property);
    for (const auto& refusal : rulingOf(claim).refusals())
      is |= refusal.applies & (refusal.rule == breach.first);
    is &= changeAll(breach.second);
    for (const auto& [path, aspect] : scene_.unknowns.aspects()) {
      if (exactly && !breach.second.contains(path)) is &= !aspect.changes;
    }
    return is;
  }

  /// The class of a breach in which as few aspects change as can.
  Breach classOf(const Claim& claim, const Formula& goal) {
    std::vector<Formula> unchanged;
    for (const auto& [path, aspect] : scene_.unknowns.aspects())
      unchanged.push_back(!aspect.changes);
    solver_.grant(goal, unchanged, limits_, modestEffort);
    Breach breach;
    for (const auto& refusal : rulingOf(claim).refusals()) {
      if (refusal.applies.holdsIn(solver_.model())) breach.first = refusal.rule;
    }
    for (const auto& [path, aspect] : scene_.unknowns.aspects()) {
      if (aspect.changes.holdsIn(solver_.model())) breach.second.insert(path);
    }
    return breach;
  }

  /// Deals with one breach of each class that is not among those seen, until none is left.
  Answer exhaust(const std::string& name, const std::vector<Claim>& claims, const Claim& claim,
                 std::set<Breach>& seen) {
    Inquiry::Obligation& obligation = inquiry_.obligations[name];
    for (;;) {
      Formula unseen = claim.breach & claim.premise;
      for (const Breach& breach : seen) unseen &= !isOfClass(claim, breach, false);
      if (const Answer answer = ask(unseen, seen.empty()); answer != Answer::Possible)
        return answer;
      obligation.arises = true;
      const Breach breach = classOf(claim, unseen);
      seen.insert(breach);
      obligation.unshown.erase(breach);
      (refute(name, claims, breach) ? obligation.breaches : obligation.unshown).insert(breach);
    }
  }

  const Inquiry::Obligation& settle(const std::string& name, const std::vector<Claim>& claims) {
    Inquiry::Obligation& obligation = inquiry_.obligations[name];
    std::set<Breach> seen = obligation.breaches;
    // Further classes of a breach are sought in small scenes alone, unless one lacks its scenario.
    const bool isDone = isFinal_ && !seen.empty() && obligation.unshown.empty();
    bool answered = true;
    for (std::size_t i = 0; i < claims.size(); ++i) {
      const Claim& claim = claims[i];
      const auto proof = seen.empty() ? shortcut(claim, claim.breach) : std::nullopt;
      const bool isExhausted =
          proof || (!isDone && exhaust(name, claims, claim, seen) == Answer::Impossible);
      answered = answered && isExhausted;
      if (!sink_ || claim.premise.is(false)) continue;
      sink_(claims.size() > 1 ? name + " " + std::to_string(i + 1) : name,
            solver_.toSmtLib(proof.value_or(claim.breach & claim.premise),
                             isExhausted && seen.empty() ? Answer::Impossible : Answer::Unknown));
    }
    if (!obligation.arises && answered) {
      const Answer answer = advises(claims, true);
      obligation.arises = answer == Answer::Possible;
      answered = answer != Answer::Unknown;
    }
    obligation.isMet =
        (isFinal_ ? answered : obligation.isMet && obligation.unshown.empty()) && seen.empty();
    if (isFinal_ && !answered && seen.empty()) giveUp(name);
    return obligation;
  }

  void giveUp(const std::string& name) {
    const search::Stop stop = limits_.reached();
    inquiry_.unsettled[name] = stop == search::Stop::Complete
                                   ? Limitation{Limitation::Kind::Unsettled}
                                   : limitReached(stop, stage::proof);
  }

  /// False if the next round should try again.
  bool refute(const std::string& name, std::vector<Claim> claims, const Breach& breach) {
    for (Claim& claim : claims) claim.premise &= isOfClass(claim, breach, true);
    std::optional<Finding> finding = witnesses_.find(claims, isFinal_);
    if (!finding && isFinal_) {
      inquiry_.unshown.insert({Limitation::Kind::BreachNotShown, name,
                               std::vector(breach.first.empty() ? 0 : 1, breach.first.text())});
    }
    if (!finding) return isFinal_;
    if (subject_.isUsers && scene_.change().role == ChangeKind::Role::Nominee &&
        obligations_->scheduler.events().empty()) {
      finding->excuse = {Limitation::Kind::NoEventForNominatedPod};
    }
    inquiry_.isRefuted |= !finding->excuse;
    inquiry_.findings.push_back(std::move(*finding));
    return true;
  }

  void lookForLiveRules() {
    const Formula exists = scene_.node(Moment::Before, 0).present;
    for (const auto& refusal :
         obligations_->scheduler.subject().ruling(Moment::Before, 0).refusals()) {
      if (inquiry_.liveRules.contains(refusal.rule)) continue;
      const Answer answer = ask(exists & refusal.applies, false);
      if (answer == Answer::Possible || (answer == Answer::Unknown && isFinal_))
        inquiry_.liveRules.insert(refusal.rule);
    }
  }

  void lookForWaste() {
    for (const Claim& claim : obligations_->waste) {
      if (ask(claim.breach, false) != Answer::Possible) continue;
      if (std::optional<Finding> finding = witnesses_.find({claim}, false)) {
        finding->excuse = {Limitation::Kind::Advice};
        inquiry_.findings.push_back(std::move(*finding));
        return;
      }
    }
  }

  Inquiry& inquiry_;
  std::unique_ptr<Obligations> obligations_;
  SymbolicCluster& scene_;
  const Subject& subject_;
  const search::Limits& limits_;
  bool isFinal_;
  QuerySink sink_;
  Solver solver_;
  Shortcuts shortcuts_;
  WitnessFinder witnesses_;
};

/// Why the round did not come to its end; none if it did.
std::optional<Limitation> play(Inquiry& inquiry, const Script& script, const Subject& subject,
                               const search::Limits& limits, bool isFinal, const QuerySink& sink) {
  try {
    if (limits.isExpired()) return limitReached(search::Stop::TimeLimit, stage::proof);
    Round(inquiry, script, subject, limits, isFinal, sink).run();
    return std::nullopt;
  } catch (const LimitReached& reached) {
    return limitReached(reached.stop, stage::proof);
  } catch (const z3::exception& error) {
    return Limitation{Limitation::Kind::Unsettled, error.msg()};
  }
}

}  // namespace

Bounds smallerThan(const Bounds& bounds, bool withLongLists) {
  const int length = withLongLists ? 2 : 1;
  Bounds small{2, 2, 1, 2, length, length, length, 2};
  for (const BoundInfo& one : boundInfos)
    small.*one.value = std::min(small.*one.value, bounds.*one.value);
  return small;
}

void inquireBriefly(Inquiry& inquiry, const Bounds& bounds, const Rooms& rooms,
                    const Subject& subject, const search::Limits& limits) {
  Script script = inquiry.script;
  script.bounds = bounds;
  script.rooms = rooms;
  play(inquiry, script, subject, limits, false, {});
}

void inquireFully(Inquiry& inquiry, const Rooms& rooms, const Subject& subject,
                  const search::Limits& limits, const QuerySink& sink) {
  Script script = inquiry.script;
  script.rooms = rooms;
  const auto cause = play(inquiry, script, subject, limits, true, sink);
  if (cause) inquiry.unsettled[inquiry.script.change.text()] = *cause;
}

}  // namespace schedcheck::prover
