// Turns the uninterpreted string values of a model into real strings. It picks readable ones on
// which concatenation, `startsWith`, `contains` and `int` give the results that the model has. This
// is best effort: if it fails, the counterexample does not replay and is not reported.
#pragma once

#include <set>

#include "checker/prover/smt/multiplicity.hpp"
#include "model/data/value.hpp"

namespace schedcheck::prover {

/// The name or map key of the replica with this index: "x", "x-2", "x-3" and so on.
Symbol replicaName(Symbol name, std::size_t index);

class StringConcretizer {
 public:
  StringConcretizer(StringTheory& strings, const z3::model& model,
                    std::vector<Multiplicities::DistinctCount> distinctCounts = {});

  /// The real string for `text`. Invented strings are numbered in the order of the calls.
  Symbol concretize(const SymbolicString& text);
  /// Expands the item into as many replicas as its multiplicity has in the model. The replicas get
  /// different names, and a string that `distinct()` counts takes as many values as the model says.
  /// Throws an InputError if there are more than maxScenarioReplicas.
  std::vector<Value> replicas(const Value& item, const Term& multiplicity);

 private:
  unsigned valueIdOf(const SymbolicString& text) { return strings_.valueId(text, model_); }
  /// Makes up a string for a value that is not a literal.
  std::string invent(unsigned value);
  /// The stem followed by the first number that gives an unused string.
  std::string numbered(const std::string& stem) const;

  StringTheory& strings_;
  const z3::model& model_;
  std::vector<Multiplicities::DistinctCount> distinctCounts_;
  /// The strings that have been chosen, by StringTheory::valueId.
  std::map<unsigned, Symbol> chosen_;
  std::set<Symbol> taken_;
};

}  // namespace schedcheck::prover
