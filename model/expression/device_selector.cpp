#include "model/expression/device_selector.hpp"

#include <algorithm>

#include "model/expression/parser.hpp"
#include "support/memo.hpp"

namespace schedcheck {
namespace {

bool isFieldOfDevice(const Expr& expr, Symbol field) {
  return expr.op == Op::Field && expr.name == field && expr.operands[0].op == Op::Name &&
         expr.operands[0].name == "device";
}

/// Reads `X.name` or `X['name']`, and returns the name, or an empty one for any other expression.
Symbol keyOf(const Expr& expr) {
  if (expr.op == Op::Field) return expr.name;
  return expr.op == Op::Index && expr.operands[1].op == Op::Literal
             ? expr.operands[1].literal.symbol()
             : Symbol();
}

bool addTest(const Expr& subject, const Expr& literal, std::vector<DeviceTest>& tests) {
  const Value& wanted = literal.literal;
  const bool isWhole =
      wanted.number() == wanted.number().ceiling() || wanted.shape() != Value::Shape::Number;
  if (literal.op != Op::Literal || wanted.isNull() || wanted.isMap() || !isWhole) return false;
  if (isFieldOfDevice(subject, "driver")) {
    tests.push_back({{}, {}, wanted});
    return true;
  }
  if (keyOf(subject).empty()) return false;
  const Expr& domain = subject.operands[0];
  if (keyOf(domain).empty() || !isFieldOfDevice(domain.operands[0], "attributes")) return false;
  tests.push_back({keyOf(domain), keyOf(subject), wanted});
  return true;
}

bool addTests(const Expr& expr, std::vector<DeviceTest>& tests) {
  if (expr.op == Op::And)
    return addTests(expr.operands[0], tests) && addTests(expr.operands[1], tests);
  return expr.op == Op::Equal && (addTest(expr.operands[0], expr.operands[1], tests) ||
                                  addTest(expr.operands[1], expr.operands[0], tests));
}

/// An attribute without a domain has that of the driver.
const Value& attributeOf(const DeviceTest& test, Symbol driver, const Value& attributes) {
  const Value& qualified = attributes[Symbol(test.domain.text() + "/" + test.name.text())];
  return qualified.isNull() && test.domain == driver ? attributes[test.name] : qualified;
}

}  // namespace

const std::optional<std::vector<DeviceTest>>& parseDeviceSelector(Symbol expression) {
  using Tests = std::optional<std::vector<DeviceTest>>;
  static const Memo<std::array<std::uint32_t, 1>, Tests> parsed;
  return parsed.get({expression.number()}, [&]() -> Tests {
    std::vector<DeviceTest> tests;
    try {
      const Expr expr =
          parseExpression({.shape = Document::Shape::Scalar, .scalar = expression.text()});
      return addTests(expr, tests) ? Tests(tests) : std::nullopt;
    } catch (const InputError&) {
      return std::nullopt;
    }
  });
}

// In CEL, a conjunction is false if any part is, even if another part fails.
Symbol evaluateDeviceSelector(Symbol expression, Symbol driver, const Value& attributes) {
  static const Symbol match = "match";
  static const Symbol mismatch = "mismatch";
  const auto& tests = parseDeviceSelector(expression);
  if (!tests) return "unsupported";
  Symbol result = match;
  for (const DeviceTest& test : *tests) {
    const Value& attribute = attributeOf(test, driver, attributes);
    if (test.name.empty()) {
      if (test.wanted != Value(driver)) return mismatch;
    } else if (attribute.isNull()) {
      result = "error";
    } else if (!attribute.has("string") && !attribute.has("int") && !attribute.has("bool")) {
      return "unsupported";
    } else if (std::ranges::count(attribute.items(), test.wanted) == 0) {
      return mismatch;
    }
  }
  return result;
}

}  // namespace schedcheck
