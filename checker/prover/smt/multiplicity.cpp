#include "checker/prover/smt/multiplicity.hpp"

#include <algorithm>

namespace schedcheck::prover {

SymbolicNumber countOf(const Term& multiplicity) {
  return multiplicity ? SymbolicNumber(*multiplicity) : SymbolicNumber(Number::of(1));
}

Multiplicities::Multiplicities(SmtContext& smt, StringTheory& strings)
    : smt_(smt), strings_(strings) {
  smt.refiners.emplace_back([this](const z3::model& model) { return refine(model); });
}

Term Multiplicities::variable(const std::string& name) {
  const z3::expr count = smt_.variable(name + ".replicas", smt_.context.int_sort());
  smt_.assume(Formula(count >= 1));
  smt_.prefer(SoftConstraint::Reproducible, Formula(count <= maxScenarioReplicas));
  for (const int most : {64, 16, 4, 1}) smt_.prefer(SoftConstraint::Valid, Formula(count <= most));
  return count;
}

Term Multiplicities::variableOfObject(const std::string& name) {
  const Term all = variable(name);
  const z3::expr some = smt_.variable(name + ".share", smt_.context.int_sort());
  smt_.prefer(SoftConstraint::Reproducible, Formula(some == *all));
  return objects_.emplace_back(all, boundedByMultiplicity(some, all).term()).first;
}

Term Multiplicities::replicasInLoop(const Term& multiplicity) {
  const auto at = std::ranges::find(objects_, multiplicity, &std::pair<Term, Term>::first);
  return at == objects_.end() ? multiplicity : at->second;
}

SymbolicNumber Multiplicities::times(const Term& multiplicity, const SymbolicNumber& amount) {
  if (!multiplicity) return amount;
  if (!amount.term()) return amount.timesInteger(*multiplicity);
  const z3::expr& count = *multiplicity;
  const z3::expr& each = *amount.term();
  const z3::expr all =
      smt_.context.function(each.is_int() ? "timesInt" : "timesReal", count.get_sort(),
                            each.get_sort(), each.get_sort())(count, each);
  if (std::ranges::count(products_, Term(all), &Product::result) > 0) return SymbolicNumber(all);
  smt_.assume(implies(Formula(count == 1) | Formula(each == 0), Formula(all == each)));
  smt_.assume(implies(Formula(count > 1) & Formula(each > 0), Formula(all >= 2 * each)));
  smt_.assume(implies(Formula(count > 1) & Formula(each < 0), Formula(all <= 2 * each)));
  smt_.assume(implies(Formula(each == 1), equal(SymbolicNumber(all), SymbolicNumber(count))));
  preferExactProduct(products_.emplace_back(Product{count, each, all}));
  return SymbolicNumber(all);
}

/// Adds a soft constraint that the product has its true value, so that a counterexample replays.
/// The constraint is linear because it is a sum over the binary digits of the multiplicity.
void Multiplicities::preferExactProduct(const Product& product) {
  SymbolicNumber count = Number::of(1);
  SymbolicNumber all(*product.amount);
  for (int weight = 1; weight < maxScenarioReplicas; weight *= 2) {
    const Formula digit = smt_.freshBool("digit");
    count = count + choose(digit, SymbolicNumber(smt_.context.int_val(weight)), {});
    all = all + choose(digit, SymbolicNumber(weight * *product.amount), {});
  }
  smt_.prefer(SoftConstraint::Reproducible, Formula(*product.multiplicity == 1) |
                                                Formula(*product.amount == 0) |
                                                (equal(count, countOf(product.multiplicity)) &
                                                 equal(all, SymbolicNumber(*product.result))));
}

Term Multiplicities::product(const Term& outer, const Term& inner) {
  return inner ? times(outer, SymbolicNumber(*inner)).term() : outer;
}

SymbolicNumber Multiplicities::boundedByMultiplicity(const z3::expr& count,
                                                     const Term& multiplicity) {
  smt_.assume(Formula(count >= 1) & Formula(count <= *multiplicity));
  return SymbolicNumber(count);
}

SymbolicNumber Multiplicities::distinctCount(const Term& multiplicity, const SymbolicString& text) {
  const z3::sort whole = smt_.context.int_sort();
  const z3::expr value = strings_.termOf(text);
  const z3::expr count =
      smt_.context.function("variety", whole, value.get_sort(), whole)(*multiplicity, value);
  if (std::ranges::count(distinctCounts_, SymbolicNumber(count), &DistinctCount::count) == 0)
    distinctCounts_.push_back({multiplicity, text, boundedByMultiplicity(count, multiplicity)});
  return SymbolicNumber(count);
}

SymbolicNumber Multiplicities::distinctCount(const Term& multiplicity, const void* callSite) {
  const z3::sort whole = smt_.context.int_sort();
  const std::size_t number = callSites_.try_emplace(callSite, callSites_.size()).first->second;
  const std::string name = "variety" + std::to_string(number);
  return boundedByMultiplicity(smt_.context.function(name.c_str(), whole, whole)(*multiplicity),
                               multiplicity);
}

bool Multiplicities::refine(const z3::model& model) {
  bool any = false;
  for (const Product& low : products_) {
    for (const Product& high : products_) {
      if (&low == &high || low.amount->is_int() != high.amount->is_int()) continue;
      const bool sharesCount = low.multiplicity == high.multiplicity;
      if (!sharesCount && low.amount != high.amount) continue;
      const Formula isLower(sharesCount
                                ? *low.amount <= *high.amount
                                : *low.multiplicity < *high.multiplicity && *low.amount >= 0);
      const z3::expr step = sharesCount ? *high.amount - *low.amount : *low.amount;
      const Formula monotonicity = implies(isLower, Formula(*low.result + step <= *high.result));
      any |= smt_.assumeIfViolated(monotonicity, model);
    }
  }
  return any;
}

}  // namespace schedcheck::prover
