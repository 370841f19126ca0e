#include "checker/repair/go_expressions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/json.hpp"
#include "support/algorithm.hpp"
#include "support/reflect.hpp"

namespace schedcheck::repair {
namespace {

using GoValues = std::vector<GoValue>;

constexpr int goComparison = 3;
constexpr int goSum = 4;
/// The type of `[]` and of `{}` until they meet another operand.
constexpr const char* emptyList = "[]string ";
constexpr const char* emptyMap = "map[string]string ";

std::string operandAt(int precedence, const GoValue& value) {
  return value.precedence < precedence ? "(" + value.code + ")" : value.code;
}

GoValue goCall(const std::string& function, const GoValues& arguments, const std::string& type) {
  return {function + "(" + join(mapToVector(arguments, &GoValue::code)) + ")", type, 6,
          type.starts_with('*')};
}

GoValue binary(const GoValue& left, const std::string& sign, const GoValue& right, int precedence,
               const std::string& type) {
  return {operandAt(precedence == goComparison ? goSum : precedence, left) + " " + sign + " " +
              operandAt(precedence + (precedence > 2 ? 1 : 0), right),
          type, precedence};
}

GoValue negated(const GoValue& value) {
  return {"!" + operandAt(6, value), "bool"};
}

bool isMapType(const std::string& type) {
  return type.starts_with("map[") || type == "v1.ResourceList";
}

std::string itemTypeOf(const std::string& type) {
  if (type == "v1.ResourceList") return goQuantity;
  const std::string item = type.substr(type.find(']') + 1);
  return item.ends_with(' ') ? "string" : item;
}

GoValue as(const std::string& type, const GoValue& value) {
  if (value.type == type) return value;
  if (value.type.ends_with(' ')) return {type + "(nil)", type};
  if (type == goQuantity && value.type == "int64") return goCall("quantity", {value}, type);
  if (type == std::string("[]") + goQuantity && value.type == "[]int64")
    return goCall("mapped", {value, {"quantity", ""}}, type);
  throw NotInGo("a " + value.type + " where there is also a " + type);
}

/// Gives all values one type.
GoValues unified(GoValues values) {
  std::string type = values.front().type;
  for (const GoValue& value : values) {
    if (type.ends_with(' ') || (type.ends_with("int64") && !value.type.ends_with(' ')))
      type = value.type;
  }
  for (GoValue& value : values) value = as(type, value);
  return values;
}

GoValue nonNil(const GoValue& value) {
  return value.mayBeNil ? GoValue{"orZero(" + value.code + ")", value.type} : value;
}

/// A variable of an expression may have a name that Go or the generated code has taken.
std::string identifier(const std::string& name) {
  static const std::set<std::string> taken = [] {
    const std::vector<std::string> words = splitOn(
        "break case chan const continue default defer else fallthrough for func go goto if import "
        "interface map package range return select struct switch type var nil len new int64 string "
        "bool any min max h args pod err logger v1 metav1 resource labels slices strings all "
        "filter "
        "mapped keys refs texts value orZero choose quantity compare plus minus ceil sum least "
        "greatest distinct first equal includes hasKey found named requests isInt toInt basename "
        "timeText isZero corelisters storagev1 appsv1 policyv1 schedulingv1 resourcev1",
        ' ');
    return std::set(words.begin(), words.end());
  }();
  return taken.contains(name) ? name + "_" : name;
}

GoValue goLiteral(const Value& value) {
  if (value.isMap()) return {"map[string]string(nil)", emptyMap};
  if (value.shape() == Value::Shape::Bool) return {value.truth() ? "true" : "false", "bool"};
  if (value.shape() == Value::Shape::String) return {compactJson(value), "string"};
  const Number number = value.number();
  if (number == number.ceiling() && number < Number::of(1 << 20))
    return {std::to_string(number.whole()), "int64"};
  return {"resource.MustParse(\"" + formatQuantity(number) + "\")", goQuantity};
}

/// Converts a field to the representation of its type.
GoValue fromField(const std::string& code, const std::string& type) {
  const GoValue raw{code, type};
  if (type == "*metav1.Time") return goCall("timeText", {raw}, "string");
  const bool isPointer = type.starts_with('*');
  const std::string inner = type.substr(isPointer ? 1 : 0);
  GoValue value = isPointer ? goCall("value", {raw}, inner) : raw;
  if (inner == "~string") return goCall("string", {value}, "string");
  if (inner == "int32") return goCall("int64", {value}, "int64");
  if (inner == "string" || inner == "bool" || inner == "int64" || inner == goQuantity ||
      isMapType(inner))
    return value;
  if (type == "[]~string") return goCall("texts", {raw}, "[]string");
  if (!type.starts_with("[]"))
    return isPointer ? GoValue{code, type, 6, true} : GoValue{"&" + code, "*" + type};
  const bool hasStructs = type.find("v1.") != std::string::npos && !type.starts_with("[]*");
  return hasStructs ? goCall("refs", {raw}, "[]*" + type.substr(2)) : raw;
}

/// The code of a pointer, as the receiver of a field.
std::string receiverOf(const GoValue& owner) {
  const std::string code = nonNil(owner).code;
  const std::string place = code.substr(code.starts_with('&') ? 1 : 0);
  return place.ends_with(".ObjectMeta") ? place.substr(0, place.rfind('.')) : place;
}

GoValue goCompare(Op op, const GoValues& operands) {
  const char* sign =
      std::array{"==", "!=", "<", "<=", ">", ">="}.at(toIndex(op) - toIndex(Op::Equal));
  const GoValues both = unified(operands);
  const std::string& type = both[0].type;
  if (type == goQuantity)
    return binary(goCall("compare", both, "int"), sign, {"0", "int"}, goComparison, "bool");
  if (type == "string" || type == "bool" || type == "int64")
    return binary(both[0], sign, both[1], goComparison, "bool");
  const GoValue same = goCall("equal", mapToVector(both, nonNil), "bool");
  return op == Op::Equal ? same : negated(same);
}

GoValue goContains(const GoValue& item, const GoValue& within) {
  if (isMapType(within.type)) return goCall("hasKey", {within, item}, "bool");
  const GoValues both = unified({{"", "[]" + item.type}, within});
  const GoValue wanted = as(itemTypeOf(both[1].type), item);
  return goCall(wanted.type == "string" ? "slices.Contains" : "includes", {both[1], wanted},
                "bool");
}

GoValue goArithmetic(Op op, const GoValues& operands) {
  const GoValues both =
      unified(op == Op::Negate ? GoValues{{"0", "int64"}, operands[0]} : operands);
  const std::string& type = both[0].type;
  if (type == goQuantity) return goCall(op == Op::Plus ? "plus" : "minus", both, type);
  if (type.starts_with("[]")) return goCall("slices.Concat", both, type);
  return binary(both[0], op == Op::Plus ? "+" : "-", both[1], goSum, type);
}

GoValue goBuiltIn(const Expr& expr, const GoValues& operands) {
  const std::string& type = operands[0].type;
  switch (expr.op) {
    case Op::IsNull: return binary(operands[0], "==", {"nil", ""}, goComparison, "bool");
    case Op::Size: return goCall("int64", {goCall("len", operands, "int")}, "int64");
    case Op::Sum:
    case Op::Min:
    case Op::Max:
      return goCall(std::array{"sum", "least", "greatest"}.at(toIndex(expr.op) - toIndex(Op::Sum)),
                    {as(std::string("[]") + goQuantity, operands[0])}, goQuantity);
    case Op::Ceil: return type == goQuantity ? goCall("ceil", operands, type) : operands[0];
    case Op::Distinct: return goCall("distinct", operands, type);
    case Op::Flatten: return {"slices.Concat(" + operands[0].code + "...)", itemTypeOf(type)};
    case Op::First: return goCall("first", operands, itemTypeOf(type));
    case Op::Requests: return goCall("requests", {nonNil(operands[0])}, "v1.ResourceList");
    case Op::IsInt: return goCall("isInt", operands, "bool");
    case Op::Int: return goCall("toInt", operands, "int64");
    case Op::Basename: return goCall("basename", operands, "string");
    case Op::StartsWith: return goCall("strings.HasPrefix", operands, "bool");
    case Op::Contains: return goCall("strings.Contains", operands, "bool");
    default: throw NotInGo(quote(expr.name.text()));
  }
}

GoValue goOperation(const Expr& expr, const GoValues& operands) {
  switch (expr.op) {
    case Op::ListOf: {
      if (operands.empty()) return {"[]string(nil)", emptyList};
      const GoValues items = unified(operands);
      const std::string type = "[]" + items[0].type;
      return {type + "{" + join(mapToVector(items, &GoValue::code)) + "}", type};
    }
    case Op::Index: {
      const std::string item = itemTypeOf(operands[0].type);
      const bool converts =
          operands[0].type == "v1.ResourceList" && expr.operands[1].op != Op::Literal;
      const GoValue key = converts ? goCall("v1.ResourceName", {operands[1]}, "") : operands[1];
      return {operands[0].code + "[" + key.code + "]", item, 6, item.starts_with('*')};
    }
    case Op::Not:
      return expr.operands[0].op == Op::IsNull
                 ? GoValue{operands[0].code.substr(0, operands[0].code.size() - 6) + "!= nil",
                           "bool", goComparison}
                 : negated(operands[0]);
    case Op::And: return binary(operands[0], "&&", operands[1], 2, "bool");
    case Op::Or: return binary(operands[0], "||", operands[1], 1, "bool");
    case Op::Choose: {
      const GoValues both = unified({operands[1], operands[2]});
      return goCall("choose[" + both[0].type + "]", {operands[0], both[0], both[1]}, both[0].type);
    }
    case Op::In: return goContains(operands[0], operands[1]);
    case Op::Negate:
    case Op::Plus:
    case Op::Minus: return goArithmetic(expr.op, operands);
    default: return expr.op < Op::In ? goCompare(expr.op, operands) : goBuiltIn(expr, operands);
  }
}

}  // namespace

std::string listerOf(const KindInfo& kind) {
  return isCustom(kind.kind) ? "List" + exported(kind.collection) : kind.collection + "Lister";
}

std::string goPluralOf(const KindInfo& kind) {
  return kind.collection.starts_with("csi") ? "CSI" + kind.collection.substr(3)
                                            : exported(kind.collection);
}

GoValue GoTranslator::field(const GoValue& owner, Symbol key) {
  const GoField& declared = types.field(owner.type.substr(1), key);
  return fromField(receiverOf(owner) + "." + declared.name, declared.type);
}

/// An API server drops an empty string, list or map, and a false boolean.
GoValue GoTranslator::has(const GoValue& owner, Symbol key) {
  const GoField& declared = types.field(owner.type.substr(1), key);
  GoValue value = field(owner, key);
  if (value.type == "bool" && key != "hostUsers") return value;
  if (value.type == "string") return binary(value, "!=", {"\"\"", ""}, goComparison, "bool");
  const GoValue raw{receiverOf(owner) + "." + declared.name, declared.type};
  if (raw.type.starts_with('*')) return binary(raw, "!=", {"nil", ""}, goComparison, "bool");
  if (raw.type.starts_with("[]") || isMapType(raw.type))
    return binary(goCall("len", {raw}, "int"), ">", {"0", ""}, goComparison, "bool");
  return negated(goCall("isZero", {raw}, "bool"));
}

GoValue GoTranslator::loop(const Expr& expr, const Values& frame) {
  GoValue range = translate(expr.operands[0], frame);
  if (isMapType(range.type)) range = goCall("keys", {range}, "[]string");
  Values inner = frame;
  // A list that a macro has made can have null items.
  const bool mayBeNil = range.type.starts_with("[]*") && !range.code.starts_with("refs(");
  inner.push_back({identifier(expr.name.text()), itemTypeOf(range.type), 6, mayBeNil});
  const GoValue body = translate(expr.operands[1], inner);
  const GoValue function{fmt::format("func({} {}) {} {{ return {} }}", inner.back().code,
                                     inner.back().type, body.type, body.code),
                         ""};
  const std::size_t which = toIndex(expr.op) - toIndex(Op::All);
  return goCall(std::array{"all", "slices.ContainsFunc", "filter", "mapped"}.at(which),
                {range, function},
                std::array<std::string, 4>{"bool", "bool", range.type, "[]" + body.type}.at(which));
}

bool GoTranslator::mayTestForNull(const Expr& expr, std::size_t local) const {
  const auto isIt = [&](const Expr& one) { return one.op == Op::Local && one.index == local; };
  if (isIt(expr)) return true;
  for (std::size_t i = 0; i < expr.operands.size(); ++i) {
    const Expr& operand = expr.operands[i];
    if (isIt(operand) && (expr.op == Op::Field || expr.op == Op::Requests)) continue;
    if (isIt(operand) && expr.op == Op::Function
            ? mayTestForNull(plugin_.module.function(expr.index).body, i)
            : mayTestForNull(operand, local))
      return true;
  }
  return false;
}

bool GoTranslator::readsPod(const Expr& expr) const {
  return expr.op == Op::Pod ||
         std::ranges::any_of(expr.operands, [&](const Expr& one) { return readsPod(one); }) ||
         (expr.op == Op::Function && readsPod(plugin_.module.function(expr.index).body));
}

std::string GoTranslator::returning(const Expr& expr, const Values& frame, std::string& type) {
  Values conditions;
  Values results;
  const Expr* rest = &expr;
  for (; rest->op == Op::Choose; rest = &rest->operands[2]) {
    conditions.push_back(translate(rest->operands[0], frame));
    results.push_back(translate(rest->operands[1], frame));
  }
  results.push_back(translate(*rest, frame));
  results = unified(results);
  type = results.front().type;
  std::string text;
  for (std::size_t i = 0; i < conditions.size(); ++i)
    text += fmt::format("\tif {} {{\n\t\treturn {}\n\t}}\n", conditions[i].code, results[i].code);
  return text + "\treturn " + results.back().code + "\n";
}

GoValue GoTranslator::call(const Expr& expr, Values arguments) {
  const Function& function = plugin_.module.function(expr.index);
  Values parameters;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string type = arguments[i].type.substr(0, arguments[i].type.find(' '));
    const bool mayBeNil = type.starts_with('*') && mayTestForNull(function.body, i);
    if (!mayBeNil) arguments[i] = nonNil(arguments[i]);
    parameters.push_back({identifier(function.parameters[i].text()), type, 6, mayBeNil});
  }
  std::vector<std::string> header =
      mapToVector(parameters, [](const GoValue& one) { return one.code + " " + one.type; });
  if (readsPod(function.body)) {
    header.insert(header.begin(), "pod *v1.Pod");
    arguments.insert(arguments.begin(), {"pod", ""});
  }
  const std::string key = function.name.text() + "(" + join(header);
  if (!instances_.contains(key)) {
    GoValue method{identifier(function.name.text()), ""};
    for (int number = 2; !methodNames_.insert(method.code).second; ++number)
      method.code = function.name.text() + std::to_string(number);
    const std::string body = returning(function.body, parameters, method.type);
    methods += fmt::format("\nfunc (h *Hints) {}({}) {} {{\n{}}}\n", method.code, join(header),
                           method.type, body);
    instances_[key] = method;
  }
  return goCall("h." + instances_[key].code, arguments, instances_[key].type);
}

GoValue GoTranslator::lookUp(const Expr& expr, const Values& frame) {
  const bool isNamed = expr.op == Op::Named;
  const KindInfo& kind =
      *plugin_.module.find(static_cast<Kind>((isNamed ? expr.operands[0] : expr).index));
  if (kind.cacheOf) throw NotInGo("the plugin's cache " + quote(kind.collection));
  listed.insert(kind.kind);
  const std::string type = "*" + types.structFor(kind);
  const std::string lister = "h." + listerOf(kind);
  if (!isNamed)
    return {isCustom(kind.kind) ? lister + "()" : "found(" + lister + ".List(labels.Everything()))",
            "[]" + type};
  const GoValue space = kind.namespaced ? translate(expr.operands[1], frame) : GoValue{"\"\"", ""};
  const GoValue name = translate(expr.operands.back(), frame);
  if (isCustom(kind.kind)) return goCall("named", {{lister + "()", ""}, space, name}, type);
  const std::string scope = kind.namespaced ? "." + goCall(goPluralOf(kind), {space}, "").code : "";
  return goCall("found", {goCall(lister + scope + ".Get", {name}, "")}, type);
}

GoValue GoTranslator::translate(const Expr& expr, const Values& frame) {
  const auto operands = [&] {
    return mapToVector(expr.operands, [&](const Expr& one) { return translate(one, frame); });
  };
  switch (expr.op) {
    case Op::Literal: return goLiteral(expr.literal);
    case Op::Local: return frame.at(expr.index);
    case Op::Pod: return {"pod", "*v1.Pod"};
    case Op::Arguments:
      readsArguments = true;
      return {"&h.args", "*" + types.declare("Args", *plugin_.argumentType)};
    case Op::Field: return field(operands()[0], expr.name);
    case Op::Has: return has(translate(expr.operands[0].operands[0], frame), expr.operands[0].name);
    case Op::Collection:
    case Op::Named: return lookUp(expr, frame);
    case Op::PendingPods: throw NotInGo("'pendingPods'");
    case Op::Function: return call(expr, operands());
    case Op::All:
    case Op::Exists:
    case Op::Filter:
    case Op::Map: return loop(expr, frame);
    default: return goOperation(expr, operands());
  }
}

}  // namespace schedcheck::repair
