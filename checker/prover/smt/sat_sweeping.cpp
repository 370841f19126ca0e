#include "checker/prover/smt/sat_sweeping.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

/// A condition that takes more stays split.
constexpr Effort effortPerCondition = 2'000'000;
/// After so many of those, the ones above will be no easier.
constexpr int mostHardConditions = 3;

Formula formulaOf(const z3::expr& expr) {
  return expr.is_true() || expr.is_false() ? Formula(expr.is_true()) : Formula(expr);
}

}  // namespace

Sweep::Sweep(SmtContext& theory, Solver& solver, const Formula& isAfter, const Formula& given,
             const search::Limits& limits)
    : theory_(theory), solver_(solver), isAfter_(isAfter), given_(given), limits_(limits) {
  split_[isAfter.term()->id()] = {{theory.context.bool_val(false), theory.context.bool_val(true)}};
}

Sweep::Moments Sweep::split(const Formula& formula) {
  if (!formula.term()) return {formula, formula};
  const Split& both = visit(*formula.term());
  return {formulaOf(*both.at[0]), formulaOf(*both.at[1])};
}

Formula Sweep::outline(const Formula& formula) {
  z3::expr_vector parts(theory_.context);
  z3::expr_vector variables(theory_.context);
  for (const auto& [id, part] : shared_->commonParts) {
    parts.push_back(*part);
    variables.push_back(*theory_.flag("part").term());
  }
  return formulaOf(formula.in(theory_.context).substitute(parts, variables));
}

z3::expr Sweep::rebuild(const z3::expr& expr, const z3::expr_vector& operands) const {
  z3::context& context = theory_.context;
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

bool Sweep::agree(const Formula& before, const Formula& after) {
  const Formula differ = !iff(before, after);
  const auto refutes = [&](const z3::model& model) { return differ.holdsIn(model); };
  if (isIdle_ || shared_->hardConditions >= mostHardConditions ||
      std::ranges::any_of(counterexamples_, refutes))
    return false;
  const Answer answer = solver_.attempt({given_, differ}, limits_, effortPerCondition);
  shared_->hardConditions += answer == Answer::Unknown ? 1 : 0;
  if (answer == Answer::Impossible) shared_->mistake |= given_ & differ;
  if (answer != Answer::Possible) return answer == Answer::Impossible;
  counterexamples_.push_back(solver_.model());
  return false;
}

Sweep::Split Sweep::visitScope(const z3::expr& expr) {
  const Moments guard = split(Formula(expr.arg(0)));
  std::unique_ptr<Sweep>& inner = inner_[expr.arg(0).id()];
  if (!inner) {
    inner = std::make_unique<Sweep>(theory_, solver_, isAfter_,
                                    given_ & (guard.before | guard.after), limits_);
    inner->outer_ = this;
    inner->shared_ = shared_;
    // An item that is never there at both moments has nothing to be compared with.
    inner->isIdle_ = isIdle_ || (guard.before != guard.after &&
                                 solver_.attempt({given_, guard.before, guard.after}, limits_,
                                                 effortPerCondition) == Answer::Impossible);
  }
  const Moments body = inner->split(Formula(expr.arg(1)));
  return {{(guard.before & body.before).in(theory_.context),
           (guard.after & body.after).in(theory_.context)},
          inner->visit(expr.arg(1)).counts};
}

Sweep::Split Sweep::visitOperands(const z3::expr& expr) {
  std::array operands{z3::expr_vector(theory_.context), z3::expr_vector(theory_.context)};
  std::vector<Term> common;
  bool counts = theory_.counts.contains(expr.id());
  bool untouched = true;
  bool merged = true;
  for (unsigned i = 0; i < expr.num_args(); ++i) {
    const z3::expr operand = expr.arg(i);
    const Split& both = visit(operand);
    merged = merged && both.isMerged();
    untouched = untouched && merged && both.at[0] == operand;
    counts = counts || both.counts;
    operands[0].push_back(*both.at[0]);
    operands[1].push_back(*both.at[1]);
    if (both.isMerged() && both.counts && operand.is_bool() && formulaOf(*both.at[0]).term())
      common.push_back(both.at[0]);
  }
  const Term before = untouched ? expr : rebuild(expr, operands[0]);
  if (merged) return {{before, before}, counts};
  for (const Term& part : common) shared_->commonParts.emplace(part->id(), part);
  return {{before, rebuild(expr, operands[1])}, counts};
}

const Sweep::Split& Sweep::visit(const z3::expr& expr) {
  const unsigned id = expr.id();
  if (const auto known = split_.find(id); known != split_.end()) return known->second;
  if (outer_ != nullptr) {
    const auto known = outer_->split_.find(id);
    if (known != outer_->split_.end() && known->second.isMerged()) return known->second;
  }
  Split both = theory_.scopes.contains(id) ? visitScope(expr) : visitOperands(expr);
  if (!both.isMerged() && theory_.conditions.contains(id) &&
      agree(formulaOf(*both.at[0]), formulaOf(*both.at[1]))) {
    // A constant is the better of the two, since all that is built on it folds.
    const Term kept = both.at[formulaOf(*both.at[1]).term() ? 0 : 1];
    both.at.fill(kept);
  }
  return split_[id] = both;
}

}  // namespace schedcheck::prover
