#include "checker/prover/smt/formula.hpp"

namespace schedcheck::prover {
namespace {

bool negates(const Formula& left, const Formula& right) {
  return left.term()->is_not() && Term(left.term()->arg(0)) == right.term();
}

/// Builds a conjunction or a disjunction. `absorbing` is the constant that decides the result
/// alone: false for a conjunction, and true for a disjunction.
Formula connect(const Formula& left, const Formula& right, bool absorbing) {
  if (left.is(absorbing) || right.is(absorbing)) return absorbing;
  if (!left.term() || left == right) return right;
  if (!right.term()) return left;
  if (negates(left, right) || negates(right, left)) return absorbing;
  return Formula(absorbing ? *left.term() || *right.term() : *left.term() && *right.term());
}

}  // namespace

Formula operator!(const Formula& formula) {
  if (!formula.term()) return formula.is(false);
  return Formula(formula.term()->is_not() ? formula.term()->arg(0) : !*formula.term());
}

Formula operator&(const Formula& left, const Formula& right) {
  return connect(left, right, false);
}

Formula operator|(const Formula& left, const Formula& right) {
  return connect(left, right, true);
}

Formula& operator&=(Formula& left, const Formula& right) {
  return left = left & right;
}

Formula& operator|=(Formula& left, const Formula& right) {
  return left = left | right;
}

Formula implies(const Formula& premise, const Formula& conclusion) {
  return (!premise) | conclusion;
}

Formula iff(const Formula& left, const Formula& right) {
  if (left == right) return true;
  if (!left.term() || !right.term()) return choose(left, right, !right);
  return Formula(*left.term() == *right.term());
}

Formula choose(const Formula& condition, const Formula& first, const Formula& second) {
  if (!condition.term() || first == second) return condition.is(true) ? first : second;
  if (!first.term()) return first.is(true) ? condition | second : (!condition) & second;
  if (!second.term()) return second.is(true) ? implies(condition, first) : condition & first;
  return Formula(z3::ite(*condition.term(), *first.term(), *second.term()));
}

}  // namespace schedcheck::prover
