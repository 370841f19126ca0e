// A symbolic number, in one of two representations.
//
// - An arithmetic term. An integer has sort Int. A quantity has sort Real, which spares the solver
//   from reasoning about thousandths.
// - An order encoding, for a number with few possible values, such as a count of objects. It has
//   one formula for each value: "at least 1", "at least 2" and so on. The solver learns clauses
//   over these formulas far more easily than facts about a sum of if-then-else terms. A constant is
//   an order encoding with one value.
#pragma once

#include <vector>

#include "checker/prover/smt/formula.hpp"
#include "model/data/number.hpp"

namespace schedcheck::prover {

class SymbolicNumber {
 public:
  SymbolicNumber(Number constant = {}) : levels_{{constant, true}} {}
  explicit SymbolicNumber(const z3::expr& term) : term_(term) {}

  Formula atLeast(Number bound) const;
  /// The "at least" formulas of an order encoding, without the first, which always holds.
  std::vector<Formula> orderLiterals() const;
  SymbolicNumber ceiling() const;
  /// Multiplies an order-encoded number by an integer term. The result is linear.
  SymbolicNumber timesInteger(const z3::expr& factor) const;
  std::optional<Number> constant() const {
    return levels_.size() == 1 ? std::optional(levels_[0].value) : std::nullopt;
  }
  /// The arithmetic term, which is empty for an order encoding.
  const Term& term() const { return term_; }
  /// The value in the model, rounded up to a thousandth.
  Number valueIn(const z3::model& model) const;

  friend SymbolicNumber operator+(const SymbolicNumber& left, const SymbolicNumber& right);
  friend SymbolicNumber operator-(const SymbolicNumber& number);
  friend Formula less(const SymbolicNumber& left, const SymbolicNumber& right);
  friend SymbolicNumber choose(const Formula& condition, const SymbolicNumber& first,
                               const SymbolicNumber& second);
  friend SymbolicNumber larger(const SymbolicNumber& left, const SymbolicNumber& right);

  /// Compares the representations. Use `equal` for a formula about the values.
  bool operator==(const SymbolicNumber&) const = default;

 private:
  /// One possible value, with the formula that says that the number is at least that value.
  struct Level {
    Number value;
    Formula reached;

    bool operator==(const Level&) const = default;
  };

  /// Builds an order encoding over the values. `reached(v)` returns the formula for "at least v".
  template <class Reached>
  static SymbolicNumber orderEncoded(std::vector<Number> values, const Reached& reached);
  std::vector<Number> values() const;
  bool isWhole() const;
  /// The context of the terms, or null for a constant.
  z3::context* context() const;
  /// Converts the number to a term of sort Int if `whole` is set, and of sort Real otherwise.
  /// `whole` requires that the number is an integer.
  z3::expr termIn(z3::context& context, bool whole) const;
  /// Converts both numbers to terms of the same sort.
  static std::pair<z3::expr, z3::expr> terms(z3::context& context, const SymbolicNumber& left,
                                             const SymbolicNumber& right);

  /// The levels of an order encoding, in ascending order of value. The first is always reached. The
  /// list is empty if the number is a term.
  std::vector<Level> levels_;
  Term term_;
};

SymbolicNumber choose(const Formula& condition, const SymbolicNumber& first,
                      const SymbolicNumber& second);
Formula equal(const SymbolicNumber& left, const SymbolicNumber& right);
SymbolicNumber smaller(const SymbolicNumber& left, const SymbolicNumber& right);

}  // namespace schedcheck::prover
