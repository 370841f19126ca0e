#include "reference/plugins/invariant_rule.hpp"

#include <algorithm>
#include <cctype>

#include "model/data/json.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Fails if the expression reads what has no value in an invariant, and so would read as empty.
void refuseUnsetNames(const Expr& expr, const Module& module, bool hasPod, const Document& source) {
  if (expr.op == Op::Pod && !hasPod) {
    source.fail(
        "this reads 'pod', perhaps in a function, but an invariant is about no pod; write "
        "'each: pod' and 'of: pods' to make it one");
  }
  const bool isOfCycle = expr.op == Op::Collection &&
                         info(static_cast<Kind>(expr.index)).cacheSource == CacheSource::Cycle;
  if (isOfCycle || expr.op == Op::AddedPods || expr.op == Op::RemovedPods)
    source.fail(quote(expr.name.text()) +
                " belongs to one scheduling cycle; an invariant has none");
  for (const Expr& operand : expr.operands) refuseUnsetNames(operand, module, hasPod, source);
  if (expr.op == Op::Function)
    refuseUnsetNames(module.function(expr.index).body, module, hasPod, source);
}

InvariantRule compileInvariant(const Document& source, Module& module) {
  source.allowKeys({"name", "description", "each", "of", "if", "always", "whenIdle"});
  if (source.has("always") == source.has("whenIdle"))
    source.fail("an invariant needs either 'always' or 'whenIdle'");
  InvariantRule rule;
  rule.name = invariantName(source.required("name"));
  rule.description = source.textOr("description");
  rule.isWhenIdle = source.has("whenIdle");
  Signature signature{{}, Type::listOf(Type::of(Type::Shape::Any)), true, true};
  const auto compile = [&](const Document& text, TypePtr* type = nullptr) {
    Expr expr = module.compile(text, signature, type);
    refuseUnsetNames(expr, module, rule.bindsPod, text);
    return expr;
  };
  if (source.has("each") || source.has("of")) {
    TypePtr list;
    rule.items = compile(source.required("of"), &list);
    signature.parameters.emplace_back(source.required("each").text(), list->element);
    rule.bindsPod = source["each"].text() == "pod";
    if (rule.bindsPod && list->element->name != info(Kind::Pod).type->name)
      source["of"].fail("with 'each: pod', this has to be a list of pods");
  }
  signature.result = Type::of(Type::Shape::Bool);
  if (source.has("if")) rule.premise = compile(source["if"]);
  rule.claim = compile(source[rule.isWhenIdle ? "whenIdle" : "always"]);
  return rule;
}

/// Vacuity detection. It reads an expression as an implication: an `all` says nothing about an
/// empty list, `a || b` says nothing while `a` is true, and a limit says nothing while there is
/// nothing to count.
class PremiseFinder {
 public:
  PremiseFinder(const Module& module, Evaluator& evaluate) : module_(module), evaluate_(evaluate) {}

  /// Whether anything but a missing premise keeps the expression at the value `wanted`.
  bool isTested(const Expr& expr, std::vector<Value> locals, bool wanted) {
    const std::vector<Expr>& operands = expr.operands;
    switch (expr.op) {
      case Op::Literal: return false;
      case Op::Not: return isTested(operands[0], locals, !wanted);
      case Op::And:
      case Op::Or:
        if (wanted == (expr.op == Op::And))
          return isTested(operands[0], locals, wanted) || isTested(operands[1], locals, wanted);
        return evaluate_(operands[0], locals).truth() != wanted &&
               isTested(operands[1], locals, wanted);
      case Op::Choose:
        return isTested(operands[evaluate_(operands[0], locals).truth() ? 1 : 2], locals, wanted);
      case Op::Function:
        return isTested(module_.function(expr.index).body, argumentsOf(expr, locals), wanted);
      case Op::All:
      case Op::Exists:
        return wanted != (expr.op == Op::All) || isAnyItemTested(expr, std::move(locals), wanted);
      default: break;
    }
    const bool isComparison = expr.op >= Op::Equal && expr.op <= Op::GreaterOrEqual;
    // "There is none" is tested by whatever there might have been.
    const bool asksForNone = std::ranges::any_of(operands, [&](const Expr& one) {
      const bool isStrict = expr.op == Op::Less || expr.op == Op::Greater;
      return one.op == Op::Literal && one.literal == Value::count(isStrict && wanted ? 1 : 0);
    });
    Totals totals;
    if (isComparison) addTotals(expr, locals, asksForNone, totals);
    return totals.nonEmpty > 0 || totals.all == 0;
  }

 private:
  /// How many lists an expression counts or adds up, and how many of them have items.
  struct Totals {
    int all = 0;
    int nonEmpty = 0;
  };

  std::vector<Value> argumentsOf(const Expr& call, const std::vector<Value>& locals) {
    return mapToVector(call.operands, [&](const Expr& one) { return evaluate_(one, locals); });
  }

  bool isAnyItemTested(const Expr& loop, std::vector<Value> locals, bool wanted) {
    const Value range = evaluate_(loop.operands[0], locals);
    locals.emplace_back();
    for (std::size_t i = 0; i < range.size(); ++i) {
      locals.back() = range.isMap() ? Value(range.keys()[i]) : range.items()[i];
      if (isTested(loop.operands[1], locals, wanted)) return true;
    }
    return false;
  }

  void addTotals(const Expr& expr, const std::vector<Value>& locals, bool asksForNone,
                 Totals& totals) {
    if (expr.op >= Op::Size && expr.op <= Op::Max) {
      const Expr& list = expr.operands[0];
      if (asksForNone && list.op != Op::Filter) return;
      ++totals.all;
      totals.nonEmpty +=
          evaluate_(asksForNone ? list.operands[0] : list, locals).size() > 0 ? 1 : 0;
    } else if (expr.op == Op::Function) {
      addTotals(module_.function(expr.index).body, argumentsOf(expr, locals), asksForNone, totals);
    } else if (expr.op >= Op::Equal && expr.op <= Op::Minus) {
      for (const Expr& operand : expr.operands) addTotals(operand, locals, asksForNone, totals);
    }
  }

  const Module& module_;
  Evaluator& evaluate_;
};

std::string itemText(const Value& item) {
  return item.has("kind") && item.has("metadata") ? Object(item).name.text() : compactJson(item);
}

InvariantResult evaluateInvariant(const CompiledPlugin& compiled, const InvariantRule& rule,
                                  const Snapshot& cluster) {
  const Value items = rule.items
                          ? Evaluator(compiled.module, {}, compiled.arguments, cluster)(*rule.items)
                          : Value::list({Value()});
  InvariantResult result;
  result.isExcused = rule.premise.has_value();
  for (const Value& item : items.items()) {
    Evaluator evaluate(compiled.module, rule.bindsPod ? item : Value(), compiled.arguments,
                       cluster);
    const std::vector<Value> locals(rule.items ? 1 : 0, item);
    if (rule.premise && !evaluate(*rule.premise, locals).truth()) continue;
    result.isExcused = false;
    const bool holds = evaluate(rule.claim, locals).truth();
    if (!holds) result.failures.push_back({rule.items ? itemText(item) : "", rule.description});
    result.hasPremise = result.hasPremise || !holds ||
                        PremiseFinder(compiled.module, evaluate).isTested(rule.claim, locals, true);
  }
  return result;
}

}  // namespace

Symbol invariantName(const Document& name) {
  const auto isAllowed = [](unsigned char one) {
    return std::isalnum(one) != 0 || one == '-' || one == '_' || one == '.' || one == ' ';
  };
  if (name.text().empty() || !std::ranges::all_of(name.text(), isAllowed))
    name.fail("the name of an invariant may have only letters, digits, spaces, '-', '_' and '.'");
  return name.text();
}

std::vector<InvariantRule> compileInvariants(const Document& list, Module& module) {
  std::vector<InvariantRule> rules;
  for (const Document& source : list.list()) {
    InvariantRule rule = compileInvariant(source, module);
    if (std::ranges::count(rules, rule.name, &InvariantRule::name) > 0)
      source["name"].fail("a second invariant named " + quote(rule.name.text()));
    rules.push_back(std::move(rule));
  }
  return rules;
}

std::vector<Invariant> invariantsOf(const CompiledPlugin& compiled) {
  return mapToVector(compiled.invariants, [&](const InvariantRule& rule) {
    return Invariant{rule.name, rule.isWhenIdle,
                     [&compiled, &rule](const Snapshot& api, const Snapshot& /*scheduler*/) {
                       return evaluateInvariant(compiled, rule, api);
                     }};
  });
}

}  // namespace schedcheck
