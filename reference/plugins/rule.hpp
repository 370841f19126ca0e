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
  /// At PreFilter, the set of nodes that is returned with Success.
  std::optional<Expr> nodes;
  /// The rules of an `each`. If there are any, `condition` is a list, and they are tried for each
  /// of its items.
  std::vector<Rule> inner;
  /// The timeout of a wait, if it is not a constant.
  std::optional<Expr> seconds = {};
};

/// Whether the rules at this point are about one node, which they know as `node`.
bool concernsNode(ExtensionPoint point);

/// The variables that the rules at this point have: `node` if they concern one, and then those for
/// the point's Circumstances.
Signature signatureAt(ExtensionPoint point);
std::vector<Value> parametersAt(ExtensionPoint point, const Value& node,
                                const Circumstances& circumstances = {});

/// Brings a timeout into the range from one second to eighteen hours.
std::uint16_t secondsOf(const Value& number);

std::vector<Rule> compileRules(const Document& rules, ExtensionPoint point, Module& module);

/// Returns the rules that give an answer, including those inside an `each`.
std::vector<const Rule*> flattened(std::span<const Rule> rules);

/// Returns the answer of the first rule that applies, or Success. With `exhaustive` it evaluates
/// the later rules too, so that the evaluator records all that they read.
PreFilterResult applyRules(std::span<const Rule> rules, Evaluator& evaluate,
                           std::vector<Value> parameters, bool exhaustive = false);

}  // namespace schedcheck
