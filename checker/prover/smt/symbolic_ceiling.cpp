#include "checker/prover/smt/symbolic_ceiling.hpp"

#include <algorithm>

namespace schedcheck::prover {

Rounding::Rounding(SmtContext& theory) : theory_(theory) {
  theory.refiners.emplace_back([this](const z3::model& model) { return refine(model); });
}

Amount Rounding::ceiling(const Amount& amount) {
  if (!amount.term() || amount.term()->is_int()) return amount.ceiling();
  const z3::expr& exact = *amount.term();
  const auto known = std::ranges::find(uses_, amount.term(), &std::pair<Term, Term>::first);
  if (known != uses_.end()) return Amount(*known->second);
  // A Sweep has to see that it depends on its argument, so a variable would not do.
  const z3::expr rounded =
      theory_.context.function("ceiling", exact.get_sort(), exact.get_sort())(exact);
  uses_.emplace_back(exact, rounded);
  theory_.assume(Formula(exact <= rounded) & Formula(rounded < exact + 1));
  theory_.assume(Formula(rounded <= 0) | Formula(rounded >= 1));
  theory_.assume(implies(Formula(exact <= 0), Formula(rounded <= 0)));
  theory_.wish(Wish::Whole, Formula(z3::is_int(rounded)));
  theory_.wish(Wish::Plain, Formula(rounded == exact));
  return Amount(rounded);
}

bool Rounding::refine(const z3::model& model) {
  std::vector<std::pair<Number, Number>> values;
  for (const auto& [exact, rounded] : uses_)
    values.emplace_back(Amount(*exact).valueIn(model), Amount(*rounded).valueIn(model));
  bool any = false;
  for (std::size_t i = 0; i < uses_.size(); ++i) {
    for (std::size_t j = 0; j < uses_.size(); ++j) {
      if (i == j || values[i].first > values[j].first || values[i].second < values[j].second)
        continue;
      const Formula grows = implies(Formula(*uses_[i].first <= *uses_[j].first),
                                    Formula(*uses_[i].second <= *uses_[j].second));
      if (grows.holdsIn(model)) continue;
      theory_.assume(grows);
      any = true;
    }
  }
  return any;
}

}  // namespace schedcheck::prover
