#include "checker/prover/smt/symbolic_number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace schedcheck::prover {
namespace {

/// Adding two order encodings combines every pair of their levels. If there are more pairs than
/// this, the sum becomes an arithmetic term.
constexpr std::size_t maxLevelPairs = 1024;
/// The smallest positive Number, 0.001. It turns a strict comparison into "at least".
constexpr Number epsilon{1};

z3::expr numeral(z3::context& context, Number number, bool whole) {
  return whole ? context.int_val(fmt::format("{}", number.thousandths / 1000).c_str())
               : context.real_val(fmt::format("{}/1000", number.thousandths).c_str());
}

}  // namespace

template <class Reached>
SymbolicNumber SymbolicNumber::orderEncoded(std::vector<Number> values, const Reached& reached) {
  std::ranges::sort(values);
  SymbolicNumber number(values.front());
  for (std::size_t i = 1; i < values.size(); ++i) {
    const Formula level = values[i] == values[i - 1] ? Formula(false) : reached(values[i]);
    if (level.is(false)) continue;
    if (level.is(true)) number.levels_.clear();
    // If the previous level has the same formula, the number never takes that value.
    if (!number.levels_.empty() && number.levels_.back().reached == level)
      number.levels_.pop_back();
    number.levels_.push_back({values[i], level});
  }
  return number;
}

std::vector<Number> SymbolicNumber::values() const {
  const auto all = levels_ | std::views::transform(&Level::value);
  return {all.begin(), all.end()};
}

std::vector<Formula> SymbolicNumber::orderLiterals() const {
  const auto all = levels_ | std::views::drop(1) | std::views::transform(&Level::reached);
  return {all.begin(), all.end()};
}

bool SymbolicNumber::isWhole() const {
  return term_ ? term_->is_int() : std::ranges::all_of(levels_, &Number::isWhole, &Level::value);
}

z3::context* SymbolicNumber::context() const {
  if (term_) return &term_->ctx();
  return levels_.size() > 1 ? &levels_[1].reached.term()->ctx() : nullptr;
}

z3::expr SymbolicNumber::termIn(z3::context& context, bool whole) const {
  if (term_) return term_->is_int() && !whole ? z3::to_real(*term_) : *term_;
  Term term = numeral(context, levels_[0].value, whole);
  for (const Level& level : levels_ | std::views::drop(1))
    term = z3::ite(level.reached.in(context), numeral(context, level.value, whole), *term);
  return *term;
}

std::pair<z3::expr, z3::expr> SymbolicNumber::terms(z3::context& context,
                                                    const SymbolicNumber& left,
                                                    const SymbolicNumber& right) {
  const bool whole = left.isWhole() && right.isWhole();
  return {left.termIn(context, whole), right.termIn(context, whole)};
}

Formula SymbolicNumber::atLeast(Number bound) const {
  if (term_) {
    const bool whole = isWhole();
    return Formula(*term_ >= numeral(term_->ctx(), whole ? bound.ceiling() : bound, whole));
  }
  const auto level = std::ranges::lower_bound(levels_, bound, {}, &Level::value);
  return level == levels_.end() ? Formula(false) : level->reached;
}

SymbolicNumber SymbolicNumber::ceiling() const {
  if (isWhole()) return *this;
  if (term_) return SymbolicNumber(-z3::expr(term_->ctx(), Z3_mk_real2int(term_->ctx(), -*term_)));
  std::vector<Number> rounded = values();
  for (Number& value : rounded) value = value.ceiling();
  return orderEncoded(rounded, [&](Number value) { return atLeast(value - Number{999}); });
}

SymbolicNumber SymbolicNumber::timesInteger(const z3::expr& factor) const {
  const bool whole = isWhole();
  const z3::expr scale = whole ? factor : z3::to_real(factor);
  SymbolicNumber product;
  Number below;
  for (const auto& [value, reached] : levels_) {
    const Number rise = value - std::exchange(below, value);
    if (rise == Number{}) continue;
    const SymbolicNumber part(rise == Number::of(1) ? scale
                                                    : numeral(factor.ctx(), rise, whole) * scale);
    product = product + choose(reached, part, {});
  }
  return product;
}

Number SymbolicNumber::valueIn(const z3::model& model) const {
  const std::string digits =
      model
          .eval(
              SymbolicNumber(termIn(model.ctx(), false) * 1000).ceiling().termIn(model.ctx(), true),
              true)
          .get_decimal_string(0);
  Int128 size = 0;
  // Longer numbers are truncated. No manifest can hold them, so such a counterexample will not
  // replay anyway.
  for (const char digit : digits.substr(digits[0] == '-' ? 1 : 0, 30))
    size = (size * 10) + (digit - '0');
  return {digits[0] == '-' ? -size : size};
}

SymbolicNumber operator+(const SymbolicNumber& left, const SymbolicNumber& right) {
  if (left == SymbolicNumber() || right == SymbolicNumber())
    return left == SymbolicNumber() ? right : left;
  if (left.term_ || right.term_ || left.levels_.size() * right.levels_.size() > maxLevelPairs) {
    z3::context& context = *(left.context() != nullptr ? left : right).context();
    const auto [one, other] = SymbolicNumber::terms(context, left, right);
    return SymbolicNumber(one + other);
  }
  std::vector<Number> sums;
  for (const Number one : left.values()) {
    for (const Number other : right.values()) sums.push_back(one + other);
  }
  const bool leftIsShorter = left.levels_.size() < right.levels_.size();
  return SymbolicNumber::orderEncoded(sums, [&](Number sum) {
    Formula reached;
    for (const auto& [value, here] : (leftIsShorter ? left : right).levels_) {
      const Formula rest = (leftIsShorter ? right : left).atLeast(sum - value);
      reached |= here & rest;
      if (rest.is(true)) break;
    }
    return reached;
  });
}

SymbolicNumber operator-(const SymbolicNumber& number) {
  if (number.term_) return SymbolicNumber(-*number.term_);
  std::vector<Number> negated = number.values();
  for (Number& value : negated) value = Number{} - value;
  return SymbolicNumber::orderEncoded(
      negated, [&](Number value) { return !number.atLeast(epsilon - value); });
}

Formula less(const SymbolicNumber& left, const SymbolicNumber& right) {
  if (left == right) return false;
  if (left.term_ && right.term_) {
    const auto [one, other] = SymbolicNumber::terms(left.term_->ctx(), left, right);
    return Formula(one < other);
  }
  if (left.term_) {
    return disjunction(right.levels_, [&](const SymbolicNumber::Level& level) {
      return level.reached & !left.atLeast(level.value);
    });
  }
  Formula above = true;
  for (const auto& [value, reached] : left.levels_) {
    const bool real = right.term_ && !right.isWhole();
    above &= implies(reached, real ? Formula(*right.term_ > numeral(*right.context(), value, false))
                                   : right.atLeast(value + epsilon));
  }
  return above;
}

SymbolicNumber choose(const Formula& condition, const SymbolicNumber& first,
                      const SymbolicNumber& second) {
  if (!condition.term() || first == second) return condition.is(true) ? first : second;
  if (first.term_ || second.term_) {
    const auto [one, other] = SymbolicNumber::terms(condition.term()->ctx(), first, second);
    return SymbolicNumber(z3::ite(*condition.term(), one, other));
  }
  std::vector<Number> both = first.values();
  std::ranges::copy(second.values(), std::back_inserter(both));
  return SymbolicNumber::orderEncoded(both, [&](Number value) {
    return choose(condition, first.atLeast(value), second.atLeast(value));
  });
}

SymbolicNumber larger(const SymbolicNumber& left, const SymbolicNumber& right) {
  if (left.term_ || right.term_) return choose(less(left, right), right, left);
  std::vector<Number> both = left.values();
  std::ranges::copy(right.values(), std::back_inserter(both));
  return SymbolicNumber::orderEncoded(
      both, [&](Number value) { return left.atLeast(value) | right.atLeast(value); });
}

SymbolicNumber smaller(const SymbolicNumber& left, const SymbolicNumber& right) {
  return -larger(-left, -right);
}

Formula equal(const SymbolicNumber& left, const SymbolicNumber& right) {
  return !(less(left, right) | less(right, left));
}

}  // namespace schedcheck::prover
