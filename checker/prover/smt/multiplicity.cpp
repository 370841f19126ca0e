#include "checker/prover/smt/multiplicity.hpp"

#include <algorithm>

namespace schedcheck::prover {

Amount countOf(const Term& multiplicity) {
  return multiplicity ? Amount(*multiplicity) : Amount(Number::of(1));
}

Multiplicities::Multiplicities(SmtContext& theory, Strings& strings)
    : theory_(theory), strings_(strings) {
  theory.refiners.emplace_back([this](const z3::model& model) { return refine(model); });
}

Term Multiplicities::variable(const std::string& name) {
  const z3::expr count = theory_.variable(name + ".replicas", theory_.context.int_sort());
  theory_.assume(Formula(count >= 1));
  theory_.wish(Wish::Stageable, Formula(count <= mostStagedReplicas));
  for (const int most : {64, 16, 4, 1}) theory_.wish(Wish::Portable, Formula(count <= most));
  return count;
}

Term Multiplicities::variableOfObject(const std::string& name) {
  const Term all = variable(name);
  const z3::expr some = theory_.variable(name + ".share", theory_.context.int_sort());
  theory_.wish(Wish::Stageable, Formula(some == *all));
  return objects_.emplace_back(all, withinMultiplicity(some, all).term()).first;
}

Term Multiplicities::share(const Term& multiplicity) {
  const auto at = std::ranges::find(objects_, multiplicity, &std::pair<Term, Term>::first);
  return at == objects_.end() ? multiplicity : at->second;
}

Amount Multiplicities::times(const Term& multiplicity, const Amount& amount) {
  if (!multiplicity) return amount;
  if (!amount.term()) return amount.ladderTimes(*multiplicity);
  const z3::expr& count = *multiplicity;
  const z3::expr& each = *amount.term();
  const z3::expr all =
      theory_.context.function(each.is_int() ? "timesInt" : "timesReal", count.get_sort(),
                               each.get_sort(), each.get_sort())(count, each);
  if (std::ranges::count(products_, Term(all), &Product::result) > 0) return Amount(all);
  theory_.assume(implies(Formula(count == 1) | Formula(each == 0), Formula(all == each)));
  theory_.assume(implies(Formula(count > 1) & Formula(each > 0), Formula(all >= 2 * each)));
  theory_.assume(implies(Formula(count > 1) & Formula(each < 0), Formula(all <= 2 * each)));
  theory_.assume(implies(Formula(each == 1), equal(Amount(all), Amount(count))));
  wishExact(products_.emplace_back(Product{count, each, all}));
  return Amount(all);
}

/// Over the binary digits of the multiplicity the product is linear, and so can be made exact.
void Multiplicities::wishExact(const Product& product) {
  Amount count = Number::of(1);
  Amount all(*product.amount);
  for (int weight = 1; weight < mostStagedReplicas; weight *= 2) {
    const Formula digit = theory_.flag("digit");
    count = count + choose(digit, Amount(theory_.context.int_val(weight)), {});
    all = all + choose(digit, Amount(weight * *product.amount), {});
  }
  theory_.wish(
      Wish::Stageable,
      Formula(*product.multiplicity == 1) | Formula(*product.amount == 0) |
          (equal(count, countOf(product.multiplicity)) & equal(all, Amount(*product.result))));
}

Term Multiplicities::product(const Term& outer, const Term& inner) {
  return inner ? times(outer, Amount(*inner)).term() : outer;
}

Amount Multiplicities::withinMultiplicity(const z3::expr& count, const Term& multiplicity) {
  theory_.assume(Formula(count >= 1) & Formula(count <= *multiplicity));
  return Amount(count);
}

Amount Multiplicities::variety(const Term& multiplicity, const Text& text) {
  const z3::sort whole = theory_.context.int_sort();
  const z3::expr value = strings_.termOf(text);
  const z3::expr count =
      theory_.context.function("variety", whole, value.get_sort(), whole)(*multiplicity, value);
  if (std::ranges::count(varieties_, Amount(count), &Variety::count) == 0)
    varieties_.push_back({multiplicity, text, withinMultiplicity(count, multiplicity)});
  return Amount(count);
}

Amount Multiplicities::variety(const Term& multiplicity, const void* place) {
  const z3::sort whole = theory_.context.int_sort();
  const std::size_t number = places_.try_emplace(place, places_.size()).first->second;
  const std::string name = "variety" + std::to_string(number);
  return withinMultiplicity(theory_.context.function(name.c_str(), whole, whole)(*multiplicity),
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
      const Formula grows = implies(isLower, Formula(*low.result + step <= *high.result));
      if (grows.holdsIn(model)) continue;
      theory_.assume(grows);
      any = true;
    }
  }
  return any;
}

}  // namespace schedcheck::prover
