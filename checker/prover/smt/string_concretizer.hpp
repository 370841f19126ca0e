// Real strings for the opaque ones of a model: as readable as possible, and such that the
// functions on strings give what the model says. Where that fails, the counterexample does not
// replay, and is not shown.
#pragma once

#include <set>

#include "checker/prover/smt/multiplicity.hpp"
#include "model/data/value.hpp"

namespace schedcheck::prover {

/// The name or the key of a replica. The first keeps that of its item.
Symbol replicaName(Symbol name, std::size_t index);

class Spelling {
 public:
  Spelling(Strings& strings, const z3::model& model,
           std::vector<Multiplicities::Variety> varieties = {});

  /// Strings are numbered in the order in which they are asked for.
  Symbol of(const Text& text);
  /// The item and its replicas. They differ in what identifies them, and in as many values of a
  /// string as the model counts. Fails with an InputError if there are too many.
  std::vector<Value> replicas(const Value& item, const Term& multiplicity);

 private:
  unsigned classOf(const Text& text);
  std::string invent(unsigned value);
  std::string numbered(const std::string& stem) const;

  Strings& strings_;
  const z3::model& model_;
  std::vector<Multiplicities::Variety> varieties_;
  std::map<unsigned, Symbol> spelled_;
  std::set<Symbol> taken_;
};

}  // namespace schedcheck::prover
