// Real strings for the opaque ones of a model: as readable as possible, and such that the
// functions on strings give what the model says. Where that fails, the counterexample does not
// replay, and is not shown.
#pragma once

#include <set>

#include "checker/prover/strings.hpp"

namespace schedcheck::prover {

class Spelling {
 public:
  Spelling(Strings& strings, const z3::model& model);

  /// Strings are numbered in the order in which they are asked for.
  Symbol of(const Text& text);

 private:
  unsigned classOf(const Text& text);
  std::string invent(unsigned value);
  std::string numbered(const std::string& stem) const;

  Strings& strings_;
  const z3::model& model_;
  std::map<unsigned, Symbol> spelled_;
  std::set<Symbol> taken_;
};

}  // namespace schedcheck::prover
