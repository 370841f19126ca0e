#include "checker/prover/smt/symbolic_number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace schedcheck::prover {
namespace {

/// The most pairs of steps that one addition may combine.
constexpr std::size_t longestLadder = 1024;
constexpr Number least{1};

z3::expr numeral(z3::context& context, Number number, bool whole) {
  return whole ? context.int_val(fmt::format("{}", number.thousandths / 1000).c_str())
               : context.real_val(fmt::format("{}/1000", number.thousandths).c_str());
}

}  // namespace

template <class Reached>
Amount Amount::ladder(std::vector<Number> values, const Reached& reached) {
  std::ranges::sort(values);
  Amount amount(values.front());
  for (std::size_t i = 1; i < values.size(); ++i) {
    const Formula step = values[i] == values[i - 1] ? Formula(false) : reached(values[i]);
    if (step.is(false)) continue;
    if (step.is(true)) amount.steps_.clear();
    // A value that is never taken without the next one is no step of its own.
    if (!amount.steps_.empty() && amount.steps_.back().reached == step) amount.steps_.pop_back();
    amount.steps_.push_back({values[i], step});
  }
  return amount;
}

std::vector<Number> Amount::values() const {
  const auto all = steps_ | std::views::transform(&Step::value);
  return {all.begin(), all.end()};
}

std::vector<Formula> Amount::rungs() const {
  const auto all = steps_ | std::views::drop(1) | std::views::transform(&Step::reached);
  return {all.begin(), all.end()};
}

bool Amount::isWhole() const {
  return term_ ? term_->is_int() : std::ranges::all_of(steps_, &Number::isWhole, &Step::value);
}

z3::context* Amount::context() const {
  if (term_) return &term_->ctx();
  return steps_.size() > 1 ? &steps_[1].reached.term()->ctx() : nullptr;
}

z3::expr Amount::termIn(z3::context& context, bool whole) const {
  if (term_) return term_->is_int() && !whole ? z3::to_real(*term_) : *term_;
  Term term = numeral(context, steps_[0].value, whole);
  for (const Step& step : steps_ | std::views::drop(1))
    term = z3::ite(step.reached.in(context), numeral(context, step.value, whole), *term);
  return *term;
}

std::pair<z3::expr, z3::expr> Amount::terms(z3::context& context, const Amount& left,
                                            const Amount& right) {
  const bool whole = left.isWhole() && right.isWhole();
  return {left.termIn(context, whole), right.termIn(context, whole)};
}

Formula Amount::atLeast(Number bound) const {
  if (term_) {
    const bool whole = isWhole();
    return Formula(*term_ >= numeral(term_->ctx(), whole ? bound.ceiling() : bound, whole));
  }
  const auto step = std::ranges::lower_bound(steps_, bound, {}, &Step::value);
  return step == steps_.end() ? Formula(false) : step->reached;
}

Amount Amount::ceiling() const {
  if (isWhole()) return *this;
  if (term_) return Amount(-z3::expr(term_->ctx(), Z3_mk_real2int(term_->ctx(), -*term_)));
  std::vector<Number> rounded = values();
  for (Number& value : rounded) value = value.ceiling();
  return ladder(rounded, [&](Number value) { return atLeast(value - Number{999}); });
}

Amount Amount::ladderTimes(const z3::expr& factor) const {
  const bool whole = isWhole();
  const z3::expr scale = whole ? factor : z3::to_real(factor);
  Amount product;
  Number below;
  for (const auto& [value, reached] : steps_) {
    const Number rise = value - std::exchange(below, value);
    if (rise == Number{}) continue;
    const Amount part(rise == Number::of(1) ? scale : numeral(factor.ctx(), rise, whole) * scale);
    product = product + choose(reached, part, {});
  }
  return product;
}

Number Amount::valueIn(const z3::model& model) const {
  const std::string digits =
      model
          .eval(Amount(termIn(model.ctx(), false) * 1000).ceiling().termIn(model.ctx(), true), true)
          .get_decimal_string(0);
  Int128 size = 0;
  // No manifest holds more, and a counterexample that needs more will not replay.
  for (const char digit : digits.substr(digits[0] == '-' ? 1 : 0, 30))
    size = (size * 10) + (digit - '0');
  return {digits[0] == '-' ? -size : size};
}

Amount operator+(const Amount& left, const Amount& right) {
  if (left == Amount() || right == Amount()) return left == Amount() ? right : left;
  if (left.term_ || right.term_ || left.steps_.size() * right.steps_.size() > longestLadder) {
    z3::context& context = *(left.context() != nullptr ? left : right).context();
    const auto [one, other] = Amount::terms(context, left, right);
    return Amount(one + other);
  }
  std::vector<Number> sums;
  for (const Number one : left.values()) {
    for (const Number other : right.values()) sums.push_back(one + other);
  }
  const bool leftIsShorter = left.steps_.size() < right.steps_.size();
  return Amount::ladder(sums, [&](Number sum) {
    Formula reached;
    for (const auto& [value, here] : (leftIsShorter ? left : right).steps_) {
      const Formula rest = (leftIsShorter ? right : left).atLeast(sum - value);
      reached |= here & rest;
      if (rest.is(true)) break;
    }
    return reached;
  });
}

Amount operator-(const Amount& amount) {
  if (amount.term_) return Amount(-*amount.term_);
  std::vector<Number> negated = amount.values();
  for (Number& value : negated) value = Number{} - value;
  return Amount::ladder(negated, [&](Number value) { return !amount.atLeast(least - value); });
}

Formula less(const Amount& left, const Amount& right) {
  if (left == right) return false;
  if (left.term_ && right.term_) {
    const auto [one, other] = Amount::terms(left.term_->ctx(), left, right);
    return Formula(one < other);
  }
  if (left.term_) {
    Formula below;
    for (const auto& [value, reached] : right.steps_) below |= reached & !left.atLeast(value);
    return below;
  }
  Formula above = true;
  for (const auto& [value, reached] : left.steps_) {
    const bool real = right.term_ && !right.isWhole();
    above &= implies(reached, real ? Formula(*right.term_ > numeral(*right.context(), value, false))
                                   : right.atLeast(value + least));
  }
  return above;
}

Amount choose(const Formula& condition, const Amount& first, const Amount& second) {
  if (!condition.term() || first == second) return condition.is(true) ? first : second;
  if (first.term_ || second.term_) {
    const auto [one, other] = Amount::terms(condition.term()->ctx(), first, second);
    return Amount(z3::ite(*condition.term(), one, other));
  }
  std::vector<Number> both = first.values();
  std::ranges::copy(second.values(), std::back_inserter(both));
  return Amount::ladder(both, [&](Number value) {
    return choose(condition, first.atLeast(value), second.atLeast(value));
  });
}

Amount larger(const Amount& left, const Amount& right) {
  if (left.term_ || right.term_) return choose(less(left, right), right, left);
  std::vector<Number> both = left.values();
  std::ranges::copy(right.values(), std::back_inserter(both));
  return Amount::ladder(both,
                        [&](Number value) { return left.atLeast(value) | right.atLeast(value); });
}

Amount smaller(const Amount& left, const Amount& right) {
  return -larger(-left, -right);
}

Formula equal(const Amount& left, const Amount& right) {
  return !(less(left, right) | less(right, left));
}

}  // namespace schedcheck::prover
