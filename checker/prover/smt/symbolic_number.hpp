// A symbolic number. An integer is a term of sort Int, and a quantity one of sort Real, which
// spares the solver from reasoning about multiples of a thousand. A count of objects can take only
// a few values, and is a ladder of formulas "at least 1", "at least 2" and so on: the solver learns
// clauses over those far more readily than facts about a sum of conditionals.
#pragma once

#include <vector>

#include "checker/prover/smt/formula.hpp"
#include "model/data/number.hpp"

namespace schedcheck::prover {

class Amount {
 public:
  Amount(Number constant = {}) : steps_{{constant, true}} {}
  explicit Amount(const z3::expr& term) : term_(term) {}

  Formula atLeast(Number bound) const;
  /// The formulas of a ladder, but for the first, which always holds.
  std::vector<Formula> rungs() const;
  Amount ceiling() const;
  /// The product of a ladder and an integer term, which is linear.
  Amount ladderTimes(const z3::expr& factor) const;
  std::optional<Number> constant() const {
    return steps_.size() == 1 ? std::optional(steps_[0].value) : std::nullopt;
  }
  /// None for a ladder.
  const Term& term() const { return term_; }
  /// Rounded up to a thousandth.
  Number valueIn(const z3::model& model) const;

  friend Amount operator+(const Amount& left, const Amount& right);
  friend Amount operator-(const Amount& amount);
  friend Formula less(const Amount& left, const Amount& right);
  friend Amount choose(const Formula& condition, const Amount& first, const Amount& second);
  friend Amount larger(const Amount& left, const Amount& right);

  /// The same amount, letter for letter.
  bool operator==(const Amount&) const = default;

 private:
  struct Step {
    Number value;
    Formula reached;

    bool operator==(const Step&) const = default;
  };

  /// The ladder of these values, which `reached` gives the formulas for.
  template <class Reached>
  static Amount ladder(std::vector<Number> values, const Reached& reached);
  std::vector<Number> values() const;
  bool isWhole() const;
  /// Null for a constant.
  z3::context* context() const;
  /// Of sort Int if `whole`, which it then has to be.
  z3::expr termIn(z3::context& context, bool whole) const;
  /// Both as terms of one sort.
  static std::pair<z3::expr, z3::expr> terms(z3::context& context, const Amount& left,
                                             const Amount& right);

  /// Ascending, and the first is always reached. Empty if there is a term.
  std::vector<Step> steps_;
  Term term_;
};

Amount choose(const Formula& condition, const Amount& first, const Amount& second);
Formula equal(const Amount& left, const Amount& right);
Amount smaller(const Amount& left, const Amount& right);

}  // namespace schedcheck::prover
