// Property-based tests of the expression parser and the file readers. They share this file because
// they damage their inputs in the same way.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "model/api/testing.hpp"
#include "model/expression/evaluator.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {
namespace {

int below(int bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound));
}

/// The text of an expression, its value, and the precedence of its outermost operator.
struct Term {
  enum Level : std::uint8_t { Choice, Or, And, Relation, Sum, Unary, Primary };

  std::string text;
  int value;
  Level level;

  /// Returns the text, in parentheses only if the grammar needs them at this precedence.
  std::string at(Level needed) const { return level < needed ? "(" + text + ")" : text; }
};

Term truth(int depth);

Term amount(int depth) {
  const int form = depth == 0 ? 0 : below(6);
  if (form == 0) {
    const int value = below(10);
    return {std::to_string(value), value, Term::Primary};
  }
  const Term left = amount(depth - 1);
  const Term right = amount(depth - 1);
  if (form == 1)
    return {left.at(Term::Sum) + " + " + right.at(Term::Unary), left.value + right.value,
            Term::Sum};
  if (form == 2)
    return {left.at(Term::Sum) + " - " + right.at(Term::Unary), left.value - right.value,
            Term::Sum};
  if (form == 3) return {"-" + left.at(Term::Primary), -left.value, Term::Unary};
  if (form == 4)
    return {"[" + left.text + ", " + right.text + "].map(x, x + 1).max()",
            std::max(left.value, right.value) + 1, Term::Primary};
  const Term test = truth(depth - 1);
  return {test.at(Term::Or) + " ? " + left.at(Term::Or) + " : " + right.text,
          test.value != 0 ? left.value : right.value, Term::Choice};
}

Term truth(int depth) {
  const int form = depth == 0 ? 0 : below(4);
  if (form == 0) {
    const Term left = amount(depth);
    const Term right = amount(0);
    return {left.at(Term::Sum) + " < " + right.text, left.value < right.value ? 1 : 0,
            Term::Relation};
  }
  const Term left = truth(depth - 1);
  if (form == 1) return {"!" + left.at(Term::Unary), 1 - left.value, Term::Unary};
  const Term right = truth(depth - 1);
  if (form == 2)
    return {left.at(Term::And) + " && " + right.at(Term::Relation), left.value & right.value,
            Term::And};
  return {left.at(Term::Or) + " || " + right.at(Term::And), left.value | right.value, Term::Or};
}

Value evaluated(const std::string& text) {
  Module module(parseType(yaml("{}"), "args", {}));
  module.link();
  const Expr expr = module.compile(yaml("e: |\n " + text)["e"], {{}, Type::of(Type::Shape::Any)});
  const Snapshot cluster;
  return Evaluator(module, {}, {}, cluster)(expr);
}

/// Returns the text with a few characters deleted, inserted or replaced.
std::string damaged(std::string text) {
  for (int edits = 1 + below(3); edits > 0; --edits) {
    const auto at = static_cast<std::size_t>(below(static_cast<int>(text.size())));
    const auto gone = static_cast<std::size_t>(below(3));
    const auto added = static_cast<std::size_t>(below(2));
    text.replace(at, gone, added,
                 *rc::gen::elementOf(std::string("(){}[],.:?'\"-!&*#|<\n\t 0a\\\xff")));
    if (text.empty()) text = " ";
  }
  return text;
}

bool isAcceptedOrLocated(const std::string& outcome) {
  return outcome == "accepted" || outcome.starts_with("f:") || outcome.starts_with("f.json:");
}

RC_GTEST_PROP(RandomExpression, HasTheValueOfTheTreeThatItWasWrittenFrom, ()) {
  const Term term = amount(4);
  RC_LOG() << term.text;
  RC_ASSERT(evaluated(term.text) == Value::count(term.value));
}

RC_GTEST_PROP(RandomExpression, WhenDamagedIsEvaluatedOrRefusedWithItsPlace, ()) {
  const std::string text = damaged(truth(3).text);
  RC_LOG() << text;
  RC_ASSERT(isAcceptedOrLocated(refusalOf([&] { evaluated(text); })));
}

std::string awkwardText() {
  std::string text;
  for (int parts = below(4); parts > 0; --parts) {
    text += *rc::gen::element<std::string>("a", " ", ": ", " #", "\"", "'", "\\", "\n", "é", "null",
                                           "1", "---", "<<", "{");
  }
  return text;
}

Value tree(int depth) {
  const int form = below(depth == 0 ? 3 : 5);
  if (form == 0) return awkwardText();
  if (form == 1) return Value::count(below(2000) - 1000);
  if (form == 2) return below(2) == 0;
  Value whole = form == 3 ? Value::list({}) : Value::map({});
  for (int size = below(4); size > 0; --size) {
    const Value part = tree(depth - 1);
    whole = form == 3 ? whole.appended(part) : whole.with({awkwardText()}, part);
  }
  return whole;
}

RC_GTEST_PROP(RandomFile, ReadsAsWhatWasWrittenAsJsonAndAsYamlHoweverItWasSaved,
              (bool indented, bool marked, bool windows)) {
  const Value value = Value::map({{"root", tree(3)}});
  std::string text = marked ? "\xef\xbb\xbf" : "";
  for (const char letter : indented ? indentedJson(value) : compactJson(value))
    text += letter == '\n' && windows ? std::string("\r\n") : std::string(1, letter);
  RC_LOG() << text;
  RC_ASSERT(parseDocuments("f.json", text).at(0).value() == value);
  RC_ASSERT(parseDocuments("f", text).at(0).value() == value);
}

RC_GTEST_PROP(RandomFile, WhenDamagedIsReadOrRefusedWithItsPlace, (bool json)) {
  const std::string text = damaged(readDocuments(json ? "corpus/scenarios/cluster/preemption.json"
                                                      : "corpus/worlds/spread-policies.yaml")
                                       .at(0)
                                       .place.source->text);
  RC_LOG() << text;
  RC_ASSERT(isAcceptedOrLocated(
      refusalOf([&] { parseWorld(parseDocuments(json ? "f.json" : "f", text)); })));
}

}  // namespace
}  // namespace schedcheck
