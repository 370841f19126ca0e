// Boolean Z3 terms with constant folding. A condition whose value is known while a query is being
// built never becomes a term. Fields that a plugin does not read therefore do not appear in the
// query, and an obligation that is trivially met never reaches the solver.
#pragma once

#include <z3++.h>

#include <functional>
#include <optional>

namespace schedcheck::prover {

/// An optional z3::expr. It has no move operations, because move assignment of a z3::expr leaks the
/// old value in Z3 4.8.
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
  /// Compares the terms syntactically. Z3 hash-conses terms, so this is a comparison of pointers.
  bool operator==(const Term& other) const { return ast() == other.ast(); }

 private:
  Z3_ast ast() const { return expr_ ? static_cast<Z3_ast>(*expr_) : nullptr; }

  std::optional<z3::expr> expr_;
};

/// Either the constant true or false, which needs no Z3 context, or a Boolean term.
class Formula {
 public:
  Formula(bool truth = false) : truth_(truth) {}
  explicit Formula(const z3::expr& expr) : term_(expr) {}

  /// True if the formula has folded to this constant.
  bool is(bool truth) const { return !term_ && truth_ == truth; }
  /// The term, which is empty for a constant.
  const Term& term() const { return term_; }
  z3::expr in(z3::context& context) const { return term_ ? *term_ : context.bool_val(truth_); }
  bool holdsIn(const z3::model& model) const {
    return term_ ? model.eval(*term_, true).is_true() : truth_;
  }

  /// Compares the formulas syntactically. Use `iff` for logical equivalence.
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
/// If-then-else.
Formula choose(const Formula& condition, const Formula& first, const Formula& second);

/// The disjunction of `formulaOf(item)` over the items, in their order. It does not stop at a
/// formula that is true, because building the later ones can create variables.
template <class Range, class FormulaOf>
Formula disjunction(const Range& items, const FormulaOf& formulaOf) {
  Formula any;
  for (const auto& item : items) any |= std::invoke(formulaOf, item);
  return any;
}

/// The conjunction of `formulaOf(item)` over all the items, in their order.
template <class Range, class FormulaOf>
Formula conjunction(const Range& items, const FormulaOf& formulaOf) {
  Formula all = true;
  for (const auto& item : items) all &= std::invoke(formulaOf, item);
  return all;
}

}  // namespace schedcheck::prover
