#include "reference/plugins/rule.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

using Shape = Type::Shape;

Code parseCode(const Document& code) {
  if (code.isNull()) return Code::Unschedulable;
  std::vector<std::string> known;
  for (const Code one : {Code::Unschedulable, Code::Unresolvable, Code::Pending, Code::Error}) {
    if (code.text() == nameOf(one)) return one;
    known.emplace_back(nameOf(one));
  }
  code.fail(unknownNameMessage("code", code.text(), known));
}

class RuleCompiler {
 public:
  RuleCompiler(ExtensionPoint point, Module& module)
      : point_(point), module_(module), signature_(signatureAt(point)) {}

  std::vector<Rule> compileAll(const Document& rules) {
    std::vector<Rule> compiled;
    for (const Document& rule : rules.list()) compiled.push_back(compile(rule));
    return compiled;
  }

 private:
  Expr expression(const Document& source, const TypePtr& wanted, TypePtr* found = nullptr) {
    signature_.result = wanted;
    return module_.compile(source, signature_, found);
  }

  Expr condition(const Document& source) { return expression(source, Type::of(Shape::Bool)); }

  Rule compileEach(const Document& source) {
    source.allowKeys({"each", "of", "rules"});
    Rule rule;
    TypePtr list;
    rule.condition = expression(source.required("of"), Type::listOf(Type::of(Shape::Any)), &list);
    signature_.parameters.emplace_back(source["each"].text(), list->element);
    rule.inner = compileAll(source.required("rules"));
    signature_.parameters.pop_back();
    if (rule.inner.empty()) source.fail("'rules' is empty");
    return rule;
  }

  Rule compile(const Document& source) {
    if (source.has("each")) return compileEach(source);
    Rule rule;
    rule.status.rule = source.textOr("name", "rule-" + std::to_string(++count_));
    if (source.has("skip") &&
        (point_ == ExtensionPoint::PreFilter || point_ >= ExtensionPoint::PreBind)) {
      source.allowKeys({"name", "skip"});
      rule.condition = condition(source["skip"]);
      rule.status.code = Code::Skip;
    } else if (source.has("nodes") && point_ == ExtensionPoint::PreFilter) {
      source.allowKeys({"name", "when", "nodes"});
      rule.condition.literal = true;
      if (source.has("when")) rule.condition = condition(source["when"]);
      rule.nodes = expression(source["nodes"], Type::listOf(Type::of(Shape::String)));
    } else if (source.has("wait") && point_ == ExtensionPoint::Permit) {
      source.allowKeys({"name", "wait", "seconds"});
      rule.condition = condition(source["wait"]);
      rule.status.code = Code::Wait;
      rule.status.seconds =
          static_cast<std::uint16_t>(source.required("seconds").integer(1, longestPermitWait));
    } else if (source.has("wait") && point_ == ExtensionPoint::PreBind) {
      source.allowKeys({"name", "wait", "seconds"});
      rule.condition = condition(source["wait"]);
      rule.status.code = Code::Wait;
      // The time starts with the plugin's writes, so it cannot depend on the variable of an `each`.
      Signature signature = signatureAt(point_);
      signature.result = Type::of(Shape::Integer);
      rule.seconds = module_.compile(source.required("seconds"), signature);
    } else {
      source.allowKeys({"name", "reject", "code"});
      rule.condition = condition(source.required("reject"));
      rule.status.code = parseCode(source["code"]);
    }
    return rule;
  }

  ExtensionPoint point_;
  Module& module_;
  Signature signature_;
  int count_ = 0;
};

/// One evaluation of a list of rules. `parameters` grows by one item inside each `each`.
struct Application {
  Evaluator& evaluate;
  std::vector<Value> parameters;
  bool exhaustive;
  std::optional<PreFilterResult> result;

  void apply(std::span<const Rule> rules) {
    for (const Rule& rule : rules) {
      if (result && !exhaustive) return;
      const Value value = evaluate(rule.condition, parameters);
      for (const Value& item : value.items()) {
        parameters.push_back(item);
        apply(rule.inner);
        parameters.pop_back();
      }
      if (!value.truth()) continue;
      PreFilterResult answer{rule.status, std::nullopt};
      if (rule.nodes) {
        const Value names = evaluate(*rule.nodes, parameters);
        answer.nodes.emplace();
        for (const Value& name : names.items()) answer.nodes->push_back(name.symbol());
      }
      if (!result) result = std::move(answer);
    }
  }
};

}  // namespace

bool concernsNode(ExtensionPoint point) {
  return point == ExtensionPoint::Filter || point >= ExtensionPoint::Reserve;
}

Signature signatureAt(ExtensionPoint point) {
  Signature signature{{}, nullptr, point != ExtensionPoint::PreEnqueue};
  const TypePtr node = info(Kind::Node).type;
  if (concernsNode(point)) signature.parameters.emplace_back("node", node);
  if (point == ExtensionPoint::PreBind)
    signature.parameters.emplace_back("podIsGone", Type::of(Shape::Bool));
  if (point == ExtensionPoint::PostFilter) {
    signature.parameters = {{"rejectedNodes", Type::listOf(node)},
                            {"missedPreFilter", Type::of(Shape::Bool)}};
  }
  return signature;
}

std::vector<Value> parametersAt(ExtensionPoint point, const Value& node,
                                const Circumstances& circumstances) {
  if (point == ExtensionPoint::PostFilter)
    return {circumstances.rejectedNodes, circumstances.missedPreFilter};
  if (point == ExtensionPoint::PreBind) return {node, circumstances.podIsGone};
  return concernsNode(point) ? std::vector{node} : std::vector<Value>();
}

std::uint16_t secondsOf(const Value& number) {
  return static_cast<std::uint16_t>(std::clamp<std::int64_t>(number.number().whole(), 1, 65535));
}

std::vector<Rule> compileRules(const Document& rules, ExtensionPoint point, Module& module) {
  return RuleCompiler(point, module).compileAll(rules);
}

std::vector<const Rule*> flattened(std::span<const Rule> rules) {
  std::vector<const Rule*> all;
  for (const Rule& rule : rules) {
    if (rule.inner.empty()) all.push_back(&rule);
    std::ranges::copy(flattened(rule.inner), std::back_inserter(all));
  }
  return all;
}

PreFilterResult applyRules(std::span<const Rule> rules, Evaluator& evaluate,
                           std::vector<Value> parameters, bool exhaustive) {
  Application application{evaluate, std::move(parameters), exhaustive, std::nullopt};
  application.apply(rules);
  return application.result.value_or(PreFilterResult{});
}

}  // namespace schedcheck
