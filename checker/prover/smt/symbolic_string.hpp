// Symbolic strings, without Z3's sequence theory. A string is a value of an uninterpreted sort, and
// `+`, `startsWith`, `contains` and `int` are uninterpreted functions with a few axioms. That
// over-approximates real strings, so proofs are sound. When a model contradicts what the functions
// do on real strings, the theory adds a lemma that rules the model out.
#pragma once

#include <map>
#include <vector>

#include "checker/prover/smt/smt_context.hpp"
#include "checker/prover/smt/symbolic_number.hpp"
#include "support/symbol.hpp"

namespace schedcheck::prover {

/// Either a choice among literals, each with the condition under which it is the value, or a term
/// of the string sort.
struct SymbolicString {
  SymbolicString(Symbol literal = {}) : cases{{true, literal}} {}
  explicit SymbolicString(const z3::expr& expr) : term(expr) {}

  /// The literal if the string is a constant, and null otherwise.
  const Symbol* literal() const { return cases.size() == 1 ? &cases[0].second : nullptr; }
  bool operator==(const SymbolicString&) const = default;

  std::vector<std::pair<Formula, Symbol>> cases;
  Term term;
};

class StringTheory {
 public:
  explicit StringTheory(SmtContext& smt);

  /// Creates a string variable. A counterexample shows its value as `stem` followed by a number,
  /// unless the model requires something else.
  SymbolicString variable(const std::string& name, const std::string& stem);

  /// Creates a variable that is assumed not to be the empty string.
  SymbolicString nonEmptyVariable(const std::string& name, const std::string& stem);

  Formula equal(const SymbolicString& left, const SymbolicString& right);
  Formula isEmpty(const SymbolicString& text) { return equal(text, {}); }
  /// The string differs from every literal that the plugin or the API invariants mention. This is a
  /// sufficient condition, meant for steering counterexamples.
  Formula isNonLiteral(const SymbolicString& text);
  /// The variable differs from every literal, every other variable and every concatenation.
  Formula isUnique(const SymbolicString& variable);
  SymbolicString choose(const Formula& condition, const SymbolicString& first,
                        const SymbolicString& second);
  SymbolicString concatenate(const SymbolicString& left, const SymbolicString& right);
  Formula startsWith(const SymbolicString& text, const SymbolicString& part) {
    return has(text, part, true);
  }
  Formula contains(const SymbolicString& text, const SymbolicString& part) {
    return has(text, part, false);
  }
  Formula isInt(const SymbolicString& text) { return parse(text).valid; }
  SymbolicNumber toInt(const SymbolicString& text) { return parse(text).value; }
  /// This function has no axioms, so a counterexample that relies on it may not replay.
  SymbolicString basename(const SymbolicString& text);
  z3::expr termOf(const SymbolicString& text);
  /// Identifies the value of the string in the model. Two strings are equal in the model exactly
  /// if their ids are equal.
  unsigned valueId(const SymbolicString& text, const z3::model& model) {
    return model.eval(termOf(text), true).id();
  }

 private:
  friend class StringConcretizer;

  // These three record the applications of the uninterpreted functions.
  struct Concatenation {
    SymbolicString left;
    SymbolicString right;
    SymbolicString whole;
  };
  struct Containment {
    SymbolicString text;
    SymbolicString part;
    bool atStart;
    Formula holds;
  };
  struct Parse {
    SymbolicString text;
    Formula valid;
    SymbolicNumber value;
  };
  class Refinement;

  bool refine(const z3::model& model);
  Formula has(const SymbolicString& text, const SymbolicString& part, bool atStart);
  const Parse& parse(const SymbolicString& text);

  SmtContext& smt_;
  z3::sort sort_;
  /// Maps each literal to a different positive integer, which makes the literals distinct without a
  /// quadratic number of disequalities.
  z3::func_decl rank_;
  std::map<Symbol, Term> literals_;
  /// Each variable, paired with its stem.
  std::vector<std::pair<SymbolicString, std::string>> variables_;
  std::vector<Concatenation> concatenations_;
  std::vector<Containment> containments_;
  std::vector<Parse> parses_;
};

/// True if `text` contains `part` or, if `atStart` is set, starts with it.
bool hasPart(const std::string& text, const std::string& part, bool atStart);

}  // namespace schedcheck::prover
