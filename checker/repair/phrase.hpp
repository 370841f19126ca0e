// The text of an expression that is being generated. Conditions are simplified as they are joined,
// so that a derived hint reads as if a person had written it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/expression/parser.hpp"

namespace schedcheck::repair {

struct Phrase {
  /// How tightly the outermost operator binds.
  enum class Level : std::uint8_t { Choice, Or, And, Comparison, Sum, Unary, Primary };

  std::string text;
  Level level = Level::Primary;
  /// The operands of an `&&` or an `||`. Negations stand only inside those.
  std::vector<Phrase> parts = {};
  /// For anything else, its negation, if that is not just `!` and the text.
  std::string opposite = {};
  Level oppositeLevel = Level::Comparison;
  /// The text of a weaker condition, if one is known.
  std::string implies = {};
  /// Whether a part of it says no more than that some value has changed.
  bool isCoarse = false;
  /// If there are any, it can be true only if one of these values has changed.
  std::set<std::string> needsChangeOf = {};
  /// If it says just that a value has changed: that value.
  std::string changed = {};

  static Phrase of(bool truth) { return {truth ? "true" : "false"}; }
  bool is(bool truth) const { return text == (truth ? "true" : "false"); }
  bool operator==(const Phrase& other) const { return text == other.text; }
};

Phrase operator!(const Phrase& phrase);
Phrase operator&(const Phrase& left, const Phrase& right);
Phrase operator|(const Phrase& left, const Phrase& right);
/// The operands of a conjunction. Anything else is its own only operand, and `true` has none.
std::vector<Phrase> conjunctsOf(const Phrase& phrase);

/// Whether it reads `old` or `new`, and whether it reads the variable of a loop yet to be written.
bool mentionsChange(const Phrase& phrase);
bool mentionsItem(const Phrase& phrase);

Phrase literalOf(const Value& value);
/// Writes any operator, field access or call. `name` is that of the field or the function.
Phrase applied(Op op, Symbol name, const std::vector<Phrase>& operands);

/// A variable whose name is chosen only when its loop is written, so that equal loops have equal
/// texts and no variable hides another.
struct Variable {
  Phrase placeholder;
  std::string preferredName;
};
Variable variableNumber(std::size_t number, Symbol preferredName);
/// Writes an `all`, an `exists`, a `filter` or a `map`.
Phrase loop(Op op, const Phrase& list, const Variable& variable, const Phrase& body);

}  // namespace schedcheck::repair
