#include "checker/prover/smt/symbolic_ceiling.hpp"

#include <algorithm>

namespace schedcheck::prover {

CeilingTheory::CeilingTheory(SmtContext& smt) : smt_(smt) {
  smt.refiners.emplace_back([this](const z3::model& model) { return refine(model); });
}

SymbolicNumber CeilingTheory::ceiling(const SymbolicNumber& amount) {
  if (!amount.term() || amount.term()->is_int()) return amount.ceiling();
  const z3::expr& exact = *amount.term();
  const auto known = std::ranges::find(uses_, amount.term(), &std::pair<Term, Term>::first);
  if (known != uses_.end()) return SymbolicNumber(*known->second);
  // This is a function application and not a fresh variable, because a SatSweeper must see that the
  // result depends on the argument.
  const z3::expr rounded =
      smt_.context.function("ceiling", exact.get_sort(), exact.get_sort())(exact);
  uses_.emplace_back(exact, rounded);
  smt_.assume(Formula(exact <= rounded) & Formula(rounded < exact + 1));
  smt_.assume(Formula(rounded <= 0) | Formula(rounded >= 1));
  smt_.assume(implies(Formula(exact <= 0), Formula(rounded <= 0)));
  smt_.prefer(SoftConstraint::Integral, Formula(z3::is_int(rounded)));
  smt_.prefer(SoftConstraint::Simple, Formula(rounded == exact));
  return SymbolicNumber(rounded);
}

bool CeilingTheory::refine(const z3::model& model) {
  std::vector<std::pair<Number, Number>> values;
  for (const auto& [exact, rounded] : uses_)
    values.emplace_back(SymbolicNumber(*exact).valueIn(model),
                        SymbolicNumber(*rounded).valueIn(model));
  bool any = false;
  for (std::size_t i = 0; i < uses_.size(); ++i) {
    for (std::size_t j = 0; j < uses_.size(); ++j) {
      if (i == j || values[i].first > values[j].first || values[i].second < values[j].second)
        continue;
      const Formula monotonicity = implies(Formula(*uses_[i].first <= *uses_[j].first),
                                           Formula(*uses_[i].second <= *uses_[j].second));
      any |= smt_.assumeIfViolated(monotonicity, model);
    }
  }
  return any;
}

}  // namespace schedcheck::prover
