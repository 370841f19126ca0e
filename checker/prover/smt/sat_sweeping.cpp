#include "checker/prover/smt/sat_sweeping.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

/// A condition whose equivalence query exceeds this limit is left unmerged.
constexpr ResourceLimit limitPerCondition = 2'000'000;
/// The sweep makes no more equivalence queries once this many have exceeded the limit, because the
/// conditions further up would be no easier.
constexpr int maxHardConditions = 3;

Formula formulaOf(const z3::expr& expr) {
  return expr.is_true() || expr.is_false() ? Formula(expr.is_true()) : Formula(expr);
}

}  // namespace

SatSweeper::SatSweeper(SmtContext& smt, Solver& solver, const Formula& isAfter,
                       const Formula& given, const search::Limits& limits)
    : smt_(smt), solver_(solver), isAfter_(isAfter), given_(given), limits_(limits) {
  split_[isAfter.term()->id()] = {{smt.context.bool_val(false), smt.context.bool_val(true)}};
}

SatSweeper::Cofactors SatSweeper::split(const Formula& formula) {
  if (!formula.term()) return {formula, formula};
  const Split& both = visit(*formula.term());
  return {formulaOf(*both.at[0]), formulaOf(*both.at[1])};
}

Formula SatSweeper::abstractCounts(const Formula& formula) {
  z3::expr_vector parts(smt_.context);
  z3::expr_vector variables(smt_.context);
  for (const auto& [id, part] : shared_->sharedCounts) {
    parts.push_back(*part);
    variables.push_back(*smt_.freshBool("part").term());
  }
  return formulaOf(formula.in(smt_.context).substitute(parts, variables));
}

z3::expr SatSweeper::rebuild(const z3::expr& expr, const z3::expr_vector& operands) const {
  z3::context& context = smt_.context;
  const auto operand = [&](int i) { return formulaOf(operands[i]); };
  switch (expr.decl().decl_kind()) {
    case Z3_OP_NOT: return (!operand(0)).in(context);
    case Z3_OP_AND: return (operand(0) & operand(1)).in(context);
    case Z3_OP_OR: return (operand(0) | operand(1)).in(context);
    case Z3_OP_ITE:
      if (expr.is_bool()) return choose(operand(0), operand(1), operand(2)).in(context);
      if (operands[0].is_true() || z3::eq(operands[1], operands[2])) return operands[1];
      return operands[0].is_false() ? operands[2] : expr.decl()(operands);
    case Z3_OP_EQ:
      if (operands[0].is_bool()) return iff(operand(0), operand(1)).in(context);
      return z3::eq(operands[0], operands[1]) ? context.bool_val(true) : expr.decl()(operands);
    default: return expr.decl()(operands);
  }
}

bool SatSweeper::areEquivalent(const Formula& before, const Formula& after) {
  const Formula differ = !iff(before, after);
  const auto refutes = [&](const z3::model& model) { return differ.holdsIn(model); };
  if (skipsQueries_ || shared_->hardConditions >= maxHardConditions ||
      std::ranges::any_of(counterexamples_, refutes))
    return false;
  const SatResult result = solver_.check({given_, differ}, limits_, limitPerCondition);
  shared_->hardConditions += result == SatResult::Unknown ? 1 : 0;
  if (result == SatResult::Unsat) shared_->unsoundMerge |= given_ & differ;
  if (result != SatResult::Sat) return result == SatResult::Unsat;
  counterexamples_.push_back(solver_.model());
  return false;
}

SatSweeper::Split SatSweeper::visitGuarded(const z3::expr& expr) {
  const Cofactors guard = split(Formula(expr.arg(0)));
  std::unique_ptr<SatSweeper>& inner = inner_[expr.arg(0).id()];
  if (!inner) {
    inner = std::make_unique<SatSweeper>(smt_, solver_, isAfter_,
                                         given_ & (guard.before | guard.after), limits_);
    inner->outer_ = this;
    inner->shared_ = shared_;
    // If the guard cannot hold both before and after the change, there is nothing to gain by
    // comparing the two cofactors of the body.
    inner->skipsQueries_ =
        skipsQueries_ ||
        (guard.before != guard.after && solver_.check({given_, guard.before, guard.after}, limits_,
                                                      limitPerCondition) == SatResult::Unsat);
  }
  const Cofactors body = inner->split(Formula(expr.arg(1)));
  return {
      {(guard.before & body.before).in(smt_.context), (guard.after & body.after).in(smt_.context)},
      inner->visit(expr.arg(1)).hasCount};
}

SatSweeper::Split SatSweeper::visitOperands(const z3::expr& expr) {
  std::array operands{z3::expr_vector(smt_.context), z3::expr_vector(smt_.context)};
  std::vector<Term> common;
  bool hasCount = smt_.counts.contains(expr.id());
  bool untouched = true;
  bool merged = true;
  for (unsigned i = 0; i < expr.num_args(); ++i) {
    const z3::expr operand = expr.arg(i);
    const Split& both = visit(operand);
    merged = merged && both.isMerged();
    untouched = untouched && merged && both.at[0] == operand;
    hasCount = hasCount || both.hasCount;
    operands[0].push_back(*both.at[0]);
    operands[1].push_back(*both.at[1]);
    if (both.isMerged() && both.hasCount && operand.is_bool() && formulaOf(*both.at[0]).term())
      common.push_back(both.at[0]);
  }
  const Term before = untouched ? expr : rebuild(expr, operands[0]);
  if (merged) return {{before, before}, hasCount};
  for (const Term& part : common) shared_->sharedCounts.emplace(part->id(), part);
  return {{before, rebuild(expr, operands[1])}, hasCount};
}

const SatSweeper::Split& SatSweeper::visit(const z3::expr& expr) {
  const unsigned id = expr.id();
  if (const auto known = split_.find(id); known != split_.end()) return known->second;
  if (outer_ != nullptr) {
    const auto known = outer_->split_.find(id);
    if (known != outer_->split_.end() && known->second.isMerged()) return known->second;
  }
  Split both = smt_.guardedTerms.contains(id) ? visitGuarded(expr) : visitOperands(expr);
  if (!both.isMerged() && smt_.conditions.contains(id) &&
      areEquivalent(formulaOf(*both.at[0]), formulaOf(*both.at[1]))) {
    // Keep the cofactor that is a constant, if there is one, because the terms above it then fold.
    const Term kept = both.at[formulaOf(*both.at[1]).term() ? 0 : 1];
    both.at.fill(kept);
  }
  return split_[id] = both;
}

}  // namespace schedcheck::prover
