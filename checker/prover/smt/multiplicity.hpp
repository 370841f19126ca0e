// Counts as integers. An item of a list, a key of a map or an object can stand for any number of
// replicas of itself, which is its multiplicity. Three pods then make a count of fifty as readily
// as a count of three. With every multiplicity at one, a scene is what it would be without them.
#pragma once

#include "checker/prover/smt/symbolic_string.hpp"

namespace schedcheck::prover {

/// A scenario has no more replicas of one item than this. A proof has no such limit.
constexpr int mostStagedReplicas = 512;

/// A multiplicity is an integer term, or no term for an item that stands only for itself.
Amount countOf(const Term& multiplicity);

class Multiplicities {
 public:
  /// How many different strings the replicas of an item have where the item has `text`.
  struct Variety {
    Term multiplicity;
    Text text;
    Amount count;
  };

  Multiplicities(SmtContext& theory, Strings& strings);

  Term variable(const std::string& name);
  /// The same for an object, whose replicas a plugin can tell apart by name or by node.
  Term variableOfObject(const std::string& name);
  bool hasObjects() const { return !objects_.empty(); }
  /// The replicas that a count within a loop meets. Those of an object need not stay together, as
  /// when ten pods are on a node each, so this is anything from one to the multiplicity.
  Term share(const Term& multiplicity);
  /// The sum of the amount over the replicas. A product of two unknowns is not linear, so it is a
  /// function of which the solver knows only the sign and that it grows with both arguments.
  Amount times(const Term& multiplicity, const Amount& amount);
  /// The multiplicity of an item within an item.
  Term product(const Term& outer, const Term& inner);

  /// The number of different values that the replicas have for `distinct`, which can be anything
  /// from one to the multiplicity. A value that is no string is known by the place in the text.
  Amount variety(const Term& multiplicity, const Text& text);
  Amount variety(const Term& multiplicity, const void* place);
  const std::vector<Variety>& varieties() const { return varieties_; }

 private:
  struct Product {
    Term multiplicity;
    Term amount;
    Term result;
  };

  Amount withinMultiplicity(const z3::expr& count, const Term& multiplicity);
  void wishExact(const Product& product);
  bool refine(const z3::model& model);

  SmtContext& theory_;
  Strings& strings_;
  /// The multiplicity of each object, and its share.
  std::vector<std::pair<Term, Term>> objects_;
  std::vector<Product> products_;
  std::vector<Variety> varieties_;
  std::map<const void*, std::size_t> places_;
};

}  // namespace schedcheck::prover
