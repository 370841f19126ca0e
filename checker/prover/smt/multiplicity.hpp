// Counter abstraction. A list item, a map key or an object can stand for any number of replicas of
// itself; that number is an integer variable, its multiplicity. Three symbolic pods can then
// produce a count of fifty as easily as a count of three. With every multiplicity equal to one, the
// cluster is the same as without multiplicities.
#pragma once

#include "checker/prover/smt/symbolic_string.hpp"

namespace schedcheck::prover {

/// The most replicas of one item that a scenario lists. Proofs have no such limit.
constexpr int maxScenarioReplicas = 512;

/// The number of replicas of an item. An item without a multiplicity has an empty term, and counts
/// as one.
SymbolicNumber countOf(const Term& multiplicity);

class Multiplicities {
 public:
  /// Records that the replicas of an item take `count` distinct values in the place where the item
  /// itself has `text`.
  struct DistinctCount {
    Term multiplicity;
    SymbolicString text;
    SymbolicNumber count;
  };

  Multiplicities(SmtContext& smt, StringTheory& strings);

  /// Creates a multiplicity, which is at least one.
  Term variable(const std::string& name);
  /// Creates the multiplicity of an object. Objects differ from other items in that a plugin can
  /// tell their replicas apart, by name or by node.
  Term variableOfObject(const std::string& name);
  bool hasObjects() const { return !objects_.empty(); }
  /// The number of replicas that a count inside a loop sees. The replicas of an object can be
  /// spread over the iterations, as when ten pods are on ten nodes, so for an object this is a
  /// variable between one and the multiplicity.
  Term replicasInLoop(const Term& multiplicity);
  /// The sum of `amount` over the replicas. A product of two variables is nonlinear, so it is
  /// modelled as an uninterpreted function of which the solver knows only the sign, a few special
  /// cases and monotonicity.
  SymbolicNumber times(const Term& multiplicity, const SymbolicNumber& amount);
  /// The multiplicity of an item that is nested in another item.
  Term product(const Term& outer, const Term& inner);

  /// The number of values that `distinct()` finds among the replicas of an item, which is between
  /// one and the multiplicity. For strings it is a function of the string.
  SymbolicNumber distinctCount(const Term& multiplicity, const SymbolicString& text);
  /// The number of distinct values of any other type. There is one function for each `callSite`,
  /// which identifies the `distinct()` expression.
  SymbolicNumber distinctCount(const Term& multiplicity, const void* callSite);
  const std::vector<DistinctCount>& distinctCounts() const { return distinctCounts_; }

 private:
  struct Product {
    Term multiplicity;
    Term amount;
    Term result;
  };

  SymbolicNumber boundedByMultiplicity(const z3::expr& count, const Term& multiplicity);
  void preferExactProduct(const Product& product);
  /// Asserts the instances of monotonicity of `times` that the model violates.
  bool refine(const z3::model& model);

  SmtContext& smt_;
  StringTheory& strings_;
  /// The multiplicity of each object, paired with the result of `replicasInLoop` for it.
  std::vector<std::pair<Term, Term>> objects_;
  std::vector<Product> products_;
  std::vector<DistinctCount> distinctCounts_;
  std::map<const void*, std::size_t> callSites_;
};

}  // namespace schedcheck::prover
