// The rules of a plugin file at one extension point. They are tried in order, and the first that
// applies gives the answer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/expression/evaluator.hpp"
#include "reference/plugins/plugin.hpp"

namespace schedcheck {

struct Rule {
  Expr condition;
  Status status;
  /// At PreFilter, the node set that goes with Success.
  std::optional<Expr> nodes;
  /// If there are any, `condition` is a list, and these are tried for each of its items.
  std::vector<Rule> inner;
};

/// Whether the rules at this point are about one node, which they know as `node`.
bool concernsNode(ExtensionPoint point);

std::vector<Rule> compileRules(const Document& rules, ExtensionPoint point, Module& module);

/// The rules that give an answer, at whatever depth.
std::vector<const Rule*> flattened(std::span<const Rule> rules);

/// With `exhaustive`, it goes on after the answer is known, so that the evaluator sees every rule.
PreFilterResult applyRules(std::span<const Rule> rules, Evaluator& evaluate,
                           std::vector<Value> parameters, bool exhaustive = false);

}  // namespace schedcheck
