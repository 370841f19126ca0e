#include "checker/prover/equivalence_check.hpp"

#include <algorithm>

#include "checker/prover/smt/sat_sweeping.hpp"

namespace schedcheck::prover {
namespace {

/// For what a sweep leaves. Past it, the claim itself is the better query.
constexpr Effort effortPerVerdict = 2'000'000;

}  // namespace

Shortcuts::Shortcuts(Obligations& obligations, const search::Limits& limits)
    : obligations_(obligations),
      scene_(obligations.scene),
      limits_(limits),
      ofConditions_(scene_.theory),
      ofVerdicts_(scene_.theory) {}

std::optional<Formula> Shortcuts::ruleOut(const Claim& claim, const Formula& given) {
  if (given.is(false) || claim.premise.is(false)) return false;
  // Where nothing is counted, the solver does well enough on its own.
  if (!claim.isImprovement || scene_.theory.counts.empty()) return std::nullopt;
  const auto known = std::ranges::find_if(
      known_, [&](const Known& one) { return one.node == claim.node && one.given == given; });
  if (known != known_.end()) return known->query;

  // An object that comes or goes changes all or nothing for a plugin that looks it up by name.
  const auto [verb, kind, role] = scene_.change();
  const auto& lookUps = obligations_.scheduler.subject().translator().lookUps();
  const bool splits = verb != ChangeKind::Verb::Update && lookUps.contains(kind);
  const Formula isIt = splits ? lookUps.at(kind) : false;
  const auto& [goal, needs] = obligations_.prospects.at(claim.node);
  std::optional<Formula> query = false;
  for (const Formula& side : {isIt, !isIt}) {
    const auto part = query ? sweep(goal, given & needs & side, splits) : std::nullopt;
    query = part ? std::optional(*query | *part) : std::nullopt;
  }
  return known_.emplace_back(Known{claim.node, given, query}).query;
}

std::optional<Formula> Shortcuts::sweep(const Obligations::Goal& goal, const Formula& given,
                                        bool insist) {
  if (given.is(false) ||
      ofConditions_.attempt({given}, limits_, effortPerVerdict) == Answer::Impossible) {
    return given;
  }
  Sweep sweep(scene_.theory, ofConditions_, scene_.isAfter(), given, limits_);
  const auto fits = sweep.split(goal.fits);
  const auto curable = sweep.split(goal.curable);
  const Formula improves =
      given & (((!fits.before) & fits.after) | ((!curable.before) & curable.after & !fits.before));
  const auto isImpossible = [&](const Formula& query) {
    return query.is(false) ||
           ofVerdicts_.attempt({query}, limits_, effortPerVerdict) == Answer::Impossible;
  };
  const Formula outline = sweep.outline(improves);
  if (isImpossible(outline)) return outline | sweep.mistake();
  if (insist && outline != improves && isImpossible(improves)) return improves | sweep.mistake();
  return std::nullopt;
}

}  // namespace schedcheck::prover
