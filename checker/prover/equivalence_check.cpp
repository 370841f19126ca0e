#include "checker/prover/equivalence_check.hpp"

#include <algorithm>

#include "checker/prover/smt/sat_sweeping.hpp"

namespace schedcheck::prover {
namespace {

/// The limit for the query that remains after a sweep. If that query is harder, it is better to
/// solve the original claim.
constexpr ResourceLimit limitPerVerdict = 2'000'000;

}  // namespace

EquivalenceChecker::EquivalenceChecker(Obligations& obligations, const search::Limits& limits)
    : obligations_(obligations),
      cluster_(obligations.cluster),
      limits_(limits),
      conditionSolver_(cluster_.smt),
      verdictSolver_(cluster_.smt) {}

std::optional<Formula> EquivalenceChecker::ruleOut(const Claim& claim, const Formula& given) {
  if (given.is(false) || claim.premise.is(false)) return false;
  // Sweeping pays off only if the plugin counts something.
  if (!claim.isImprovement || cluster_.smt.counts.empty()) return std::nullopt;
  const auto known = std::ranges::find_if(
      memoized_, [&](const Memoized& one) { return one.node == claim.node && one.given == given; });
  if (known != memoized_.end()) return known->query;

  // If the plugin looks up an added or deleted object by name, everything depends on whether the
  // name matches. The two cases are swept separately.
  const auto [verb, kind, role] = cluster_.change();
  const auto& lookUps = obligations_.scheduler.subject().translator().lookUps();
  const bool splits = verb != Verb::Update && lookUps.contains(kind);
  const Formula nameMatches = splits ? lookUps.at(kind) : false;
  const auto& [feasibility, necessary] = obligations_.sweepInputs.at(claim.node);
  std::optional<Formula> query = false;
  for (const Formula& side : {nameMatches, !nameMatches}) {
    const auto part = query ? sweep(feasibility, given & necessary & side, splits) : std::nullopt;
    query = part ? std::optional(*query | *part) : std::nullopt;
  }
  return memoized_.emplace_back(Memoized{claim.node, given, query}).query;
}

std::optional<Formula> EquivalenceChecker::sweep(const Obligations::Feasibility& feasibility,
                                                 const Formula& given, bool tryExact) {
  if (given.is(false) ||
      conditionSolver_.check({given}, limits_, limitPerVerdict) == SatResult::Unsat) {
    return given;
  }
  SatSweeper sweep(cluster_.smt, conditionSolver_, cluster_.isAfter(), given, limits_);
  const auto fits = sweep.split(feasibility.fits);
  const auto fitsByPreemption = sweep.split(feasibility.fitsByPreemption);
  const Formula improves =
      given & (((!fits.before) & fits.after) |
               ((!fitsByPreemption.before) & fitsByPreemption.after & !fits.before));
  const auto isUnsat = [&](const Formula& query) {
    return query.is(false) ||
           verdictSolver_.check({query}, limits_, limitPerVerdict) == SatResult::Unsat;
  };
  const Formula abstracted = sweep.abstractCounts(improves);
  if (isUnsat(abstracted)) return abstracted | sweep.unsoundMerge();
  if (tryExact && abstracted != improves && isUnsat(improves))
    return improves | sweep.unsoundMerge();
  return std::nullopt;
}

}  // namespace schedcheck::prover
