// Symbolic strings. To the solver a string is an opaque value, and +, startsWith, contains and int
// are functions of which it knows little. That allows all that real strings do and more, so a proof
// stands. A model that no real strings match is answered with a true fact that rules it out.
#pragma once

#include <map>
#include <vector>

#include "checker/prover/smt/smt_context.hpp"
#include "checker/prover/smt/symbolic_number.hpp"
#include "support/symbol.hpp"

namespace schedcheck::prover {

/// One of a few literals, each under its condition, or else a term.
struct Text {
  Text(Symbol literal = {}) : cases{{true, literal}} {}
  explicit Text(const z3::expr& expr) : term(expr) {}

  /// Null unless it is one literal for certain.
  const Symbol* literal() const { return cases.size() == 1 ? &cases[0].second : nullptr; }
  bool operator==(const Text&) const = default;

  std::vector<std::pair<Formula, Symbol>> cases;
  Term term;
};

class Strings {
 public:
  explicit Strings(SmtContext& theory);

  /// A counterexample spells it as `stem` and a number, unless it has to be something else.
  Text variable(const std::string& name, const std::string& stem);

  Formula equal(const Text& left, const Text& right);
  Formula isEmpty(const Text& text) { return equal(text, {}); }
  /// It is none of the strings that the plugin or the API spell out.
  Formula isFree(const Text& text);
  /// The same, and no other variable has its value.
  Formula isUnique(const Text& variable);
  Text choose(const Formula& condition, const Text& first, const Text& second);
  Text concatenate(const Text& left, const Text& right);
  Formula startsWith(const Text& text, const Text& part) { return has(text, part, true); }
  Formula contains(const Text& text, const Text& part) { return has(text, part, false); }
  Formula isInt(const Text& text);
  Amount toInt(const Text& text);
  z3::expr termOf(const Text& text);

 private:
  friend class Spelling;

  struct Concatenation {
    Text left;
    Text right;
    Text whole;
  };
  struct Containment {
    Text text;
    Text part;
    bool atStart;
    Formula holds;
  };
  struct Parse {
    Text text;
    Formula valid;
    Amount value;
  };
  class Refinement;

  bool refine(const z3::model& model);
  Formula has(const Text& text, const Text& part, bool atStart);
  const Parse& parse(const Text& text);

  SmtContext& theory_;
  z3::sort sort_;
  /// A literal has its position here, which keeps literals apart. Other strings are below zero.
  z3::func_decl rank_;
  std::map<Symbol, Term> literals_;
  std::vector<std::pair<Text, std::string>> variables_;
  std::vector<Concatenation> concatenations_;
  std::vector<Containment> containments_;
  std::vector<Parse> parses_;
};

/// Whether the part is in the text or, with `atStart`, at its start.
bool hasPart(const std::string& text, const std::string& part, bool atStart);

}  // namespace schedcheck::prover
