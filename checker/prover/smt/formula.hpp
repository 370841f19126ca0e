// Z3 formulas that fold constants as they are built. What a plugin never reads then leaves no trace
// in a query, and an obligation that is trivially met never reaches the solver.
#pragma once

#include <z3++.h>

#include <optional>

namespace schedcheck::prover {

/// A z3::expr, or none. It is never moved, because Z3 4.8 leaks the target of a move.
class Term {
 public:
  Term() = default;
  Term(const z3::expr& expr) : expr_(expr) {}
  Term(const Term&) = default;
  Term& operator=(const Term&) = default;
  ~Term() = default;

  explicit operator bool() const { return expr_.has_value(); }
  const z3::expr& operator*() const { return expr_.value(); }
  const z3::expr* operator->() const { return &expr_.value(); }
  /// Z3 keeps one copy of each term, so this is cheap.
  bool operator==(const Term& other) const { return ast() == other.ast(); }

 private:
  Z3_ast ast() const { return expr_ ? static_cast<Z3_ast>(*expr_) : nullptr; }

  std::optional<z3::expr> expr_;
};

class Formula {
 public:
  Formula(bool truth = false) : truth_(truth) {}
  explicit Formula(const z3::expr& expr) : term_(expr) {}

  /// Whether it has folded to this constant.
  bool is(bool truth) const { return !term_ && truth_ == truth; }
  const Term& term() const { return term_; }
  z3::expr in(z3::context& context) const { return term_ ? *term_ : context.bool_val(truth_); }
  bool holdsIn(const z3::model& model) const {
    return term_ ? model.eval(*term_, true).is_true() : truth_;
  }

  /// The same formula, letter for letter.
  bool operator==(const Formula&) const = default;

 private:
  Term term_;
  bool truth_ = false;
};

Formula operator!(const Formula& formula);
Formula operator&(const Formula& left, const Formula& right);
Formula operator|(const Formula& left, const Formula& right);
Formula& operator&=(Formula& left, const Formula& right);
Formula& operator|=(Formula& left, const Formula& right);
Formula implies(const Formula& premise, const Formula& conclusion);
Formula iff(const Formula& left, const Formula& right);
Formula choose(const Formula& condition, const Formula& first, const Formula& second);

}  // namespace schedcheck::prover
