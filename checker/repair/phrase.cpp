#include "checker/repair/phrase.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <map>
#include <optional>

#include "model/expression/comparison.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::repair {
namespace {

using Level = Phrase::Level;

std::string atLeast(Level level, const Phrase& phrase) {
  return phrase.level < level ? "(" + phrase.text + ")" : phrase.text;
}

Level levelOf(bool isAnd) {
  return isAnd ? Level::And : Level::Or;
}

std::vector<Phrase> operandsOf(const Phrase& phrase, bool isAnd) {
  if (phrase.is(isAnd)) return {};
  return phrase.level == levelOf(isAnd) ? phrase.parts : std::vector{phrase};
}

Phrase joined(const std::vector<Phrase>& operands, bool isAnd);

/// Simplifies the phrase on the assumption that `fact` has this truth value.
Phrase assuming(const Phrase& phrase, const Phrase& fact, bool truth) {
  if (phrase == fact) return Phrase::of(truth);
  if (phrase.parts.size() == fact.parts.size() && phrase == !fact) return Phrase::of(!truth);
  if (truth && phrase.text == fact.implies) return Phrase::of(true);
  if (!truth && phrase.implies == fact.text) return Phrase::of(false);
  // While a value stays as it is, so does all that depends on it alone.
  if (!truth && phrase.needsChangeOf == std::set{fact.changed}) return Phrase::of(false);
  if (phrase.level != Level::And && phrase.level != Level::Or) return phrase;
  const bool isAnd = phrase.level == Level::And;
  // Absorption: `a && b` decides `a && b && c` if it is false, and `a || b` decides `a || b || c`.
  const auto isPart = [&](const Phrase& one) { return std::ranges::count(phrase.parts, one) > 0; };
  if (truth != isAnd && fact.level == phrase.level && std::ranges::all_of(fact.parts, isPart))
    return Phrase::of(truth);
  const std::vector<Phrase> parts =
      mapToVector(phrase.parts, [&](const Phrase& one) { return assuming(one, fact, truth); });
  return parts == phrase.parts ? phrase : joined(parts, isAnd);
}

/// Takes what all alternatives have in common out of them.
std::optional<Phrase> factored(const std::vector<Phrase>& alternatives) {
  for (const Phrase& common : conjunctsOf(alternatives.front())) {
    const auto hasIt = [&](const Phrase& one) {
      return std::ranges::count(conjunctsOf(one), common) > 0;
    };
    if (!std::ranges::all_of(alternatives, hasIt)) continue;
    const auto rest = [&](const Phrase& one) { return assuming(one, common, true); };
    return common & joined(mapToVector(alternatives, rest), false);
  }
  return std::nullopt;
}

Phrase written(const std::vector<Phrase>& parts, bool isAnd) {
  Phrase result{"", levelOf(isAnd), parts};
  for (const Phrase& part : parts) {
    // The brackets around a conjunction are not needed, but help the reader.
    result.text += (result.text.empty() ? ""
                    : isAnd             ? " && "
                                        : " || ") +
                   atLeast(Level::Comparison, part);
    result.isCoarse |= part.isCoarse;
  }
  return result;
}

Phrase joined(const std::vector<Phrase>& operands, bool isAnd) {
  std::vector<Phrase> parts;
  for (const Phrase& operand : operands) {
    if (operand.is(!isAnd)) return operand;
    for (const Phrase& part : operandsOf(operand, isAnd)) appendUnique(parts, part);
  }
  // Each operand matters only while the others leave the result open.
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (std::size_t other = 0; other < parts.size(); ++other) {
      if (other == i) continue;
      Phrase simpler = assuming(parts[i], parts[other], isAnd);
      if (simpler == parts[i]) continue;
      parts[i] = std::move(simpler);
      return joined(parts, isAnd);
    }
  }
  if (parts.size() < 2) return parts.empty() ? Phrase::of(isAnd) : parts.front();
  if (auto shorter = isAnd ? std::nullopt : factored(parts)) return *shorter;
  return written(parts, isAnd);
}

bool hasWord(const std::string& text, const std::string& word) {
  const auto isLetter = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!isLetter(at - 1) && (at == 0 || text[at - 1] != '.') && !isLetter(at + word.size()))
      return true;
  }
  return false;
}

Phrase compared(Op op, const Phrase& left, const Phrase& right) {
  static const std::map<Op, std::pair<const char*, const char*>> signs{
      {Op::Equal, {" == ", " != "}},  {Op::NotEqual, {" != ", " == "}},
      {Op::Less, {" < ", " >= "}},    {Op::LessOrEqual, {" <= ", " > "}},
      {Op::Greater, {" > ", " <= "}}, {Op::GreaterOrEqual, {" >= ", " < "}}};
  const std::optional<Number> first = parseInteger(left.text);
  const std::optional<Number> second = parseInteger(right.text);
  if (left == right || (first && second)) {
    return Phrase::of(holds(op, first.value_or(Number{}), second.value_or(Number{})));
  }
  auto [sign, opposite] = signs.at(op);
  if (op == Op::Greater && right.text == "0" && left.level == Level::Primary &&
      left.text.starts_with("size("))
    opposite = " == ";
  const std::string one = atLeast(Level::Sum, left);
  const std::string other = atLeast(Level::Sum, right);
  return {one + sign + other, Level::Comparison, {}, one + opposite + other};
}

Phrase called(const std::string& name, const std::vector<Phrase>& arguments) {
  return {name + "(" + join(mapToVector(arguments, &Phrase::text)) + ")"};
}

}  // namespace

Phrase operator!(const Phrase& phrase) {
  if (phrase.is(true) || phrase.is(false)) return Phrase::of(phrase.is(false));
  if (!phrase.parts.empty()) {
    return written(mapToVector(phrase.parts, [](const Phrase& one) { return !one; }),
                   phrase.level == Level::Or);
  }
  Phrase result = phrase.opposite.empty()
                      ? Phrase{"!" + atLeast(Level::Unary, phrase), Level::Unary}
                      : Phrase{phrase.opposite, phrase.oppositeLevel};
  std::tie(result.opposite, result.oppositeLevel) = std::tie(phrase.text, phrase.level);
  result.isCoarse = phrase.isCoarse;
  return result;
}

Phrase operator&(const Phrase& left, const Phrase& right) {
  return joined({left, right}, true);
}

Phrase operator|(const Phrase& left, const Phrase& right) {
  return joined({left, right}, false);
}

std::vector<Phrase> conjunctsOf(const Phrase& phrase) {
  return operandsOf(phrase, true);
}

bool mentionsChange(const Phrase& phrase) {
  return hasWord(phrase.text, "old") || hasWord(phrase.text, "new");
}

bool mentionsItem(const Phrase& phrase) {
  return phrase.text.find('\x01') != std::string::npos;
}

Phrase literalOf(const Value& value) {
  if (value.isMap()) return {"{}"};
  if (value.shape() == Value::Shape::Bool) return Phrase::of(value.truth());
  if (value.shape() == Value::Shape::Number) {
    const Number number = value.number();
    const bool isPlain = number == number.ceiling() && number < Number::of(1 << 20);
    return {isPlain ? std::to_string(number.whole())
                    : "quantity('" + formatQuantity(number) + "')"};
  }
  std::string text = boost::replace_all_copy(value.text(), "\\", "\\\\");
  return {"'" + boost::replace_all_copy(text, "'", "\\'") + "'"};
}

Phrase applied(Op op, Symbol name, const std::vector<Phrase>& operands) {
  const auto tight = [&](std::size_t i) { return atLeast(Level::Primary, operands[i]); };
  switch (op) {
    case Op::ListOf: return {"[" + join(mapToVector(operands, &Phrase::text)) + "]"};
    case Op::Field: return {tight(0) + "." + name.text()};
    case Op::Index: return {tight(0) + "[" + operands[1].text + "]"};
    case Op::Not: return !operands[0];
    case Op::Negate: return {"-" + tight(0), Level::Unary};
    case Op::And: return operands[0] & operands[1];
    case Op::Or: return operands[0] | operands[1];
    case Op::Choose:
      if (operands[0].is(true) || operands[1] == operands[2]) return operands[1];
      if (operands[0].is(false)) return operands[2];
      return {atLeast(Level::Or, operands[0]) + " ? " + atLeast(Level::Or, operands[1]) + " : " +
                  operands[2].text,
              Level::Choice};
    case Op::IsNull: return compared(Op::Equal, operands[0], {"null"});
    case Op::In:
      return {atLeast(Level::Sum, operands[0]) + " in " + atLeast(Level::Sum, operands[1]),
              Level::Comparison};
    case Op::Plus:
    case Op::Minus:
      if (operands[1].text == "0") return operands[0];
      if (operands[0].text == "0" && op == Op::Plus) return operands[1];
      return {atLeast(Level::Sum, operands[0]) + (op == Op::Plus ? " + " : " - ") +
                  atLeast(Level::Unary, operands[1]),
              Level::Sum};
    case Op::StartsWith:
    case Op::Contains: return {tight(0) + "." + called(name.text(), {operands[1]}).text};
    default: break;
  }
  const bool isComparison = op >= Op::Equal && op <= Op::GreaterOrEqual;
  return isComparison ? compared(op, operands[0], operands[1]) : called(name.text(), operands);
}

Variable variableNumber(std::size_t number, Symbol preferredName) {
  return {{"\x01" + std::to_string(number) + "\x02"}, preferredName.text()};
}

Phrase loop(Op op, const Phrase& list, const Variable& variable, const Phrase& body) {
  const std::string& placeholder = variable.placeholder.text;
  const auto usesVariable = [&](const Phrase& one) {
    return one.text.find(placeholder) != std::string::npos;
  };
  if (op == Op::All) return !loop(Op::Exists, list, variable, !body);
  const Phrase hasItems = compared(Op::Greater, called("size", {list}), {"0"});
  if (op == Op::Exists && !usesVariable(body)) return hasItems & body;
  // What does not depend on the item is said once, before the loop.
  for (const Phrase& part : op == Op::Exists ? conjunctsOf(body) : std::vector<Phrase>()) {
    if (!usesVariable(part)) return part & loop(op, list, variable, assuming(body, part, true));
  }
  std::string name = variable.preferredName;
  for (int number = 2; hasWord(body.text, name); ++number)
    name = variable.preferredName + std::to_string(number);
  const auto macro = [&](const char* which, const Phrase& inner) {
    return atLeast(Level::Primary, list) + "." + which + "(" + name + ", " +
           boost::replace_all_copy(inner.text, placeholder, name) + ")";
  };
  if (op != Op::Exists) return {macro(op == Op::Map ? "map" : "filter", body)};
  Phrase result{macro("exists", body)};
  result.implies = hasItems.text;
  if (const Phrase opposite = !body; opposite.text.size() <= body.text.size())
    std::tie(result.opposite, result.oppositeLevel) =
        std::pair(macro("all", opposite), Level::Primary);
  result.isCoarse = body.isCoarse;
  return result;
}

}  // namespace schedcheck::repair
