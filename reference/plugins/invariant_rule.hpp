// Invariants that are written in the expression language.
#pragma once

#include <optional>

#include "model/expression/type_checker.hpp"
#include "reference/plugins/invariant.hpp"

namespace schedcheck {

struct CompiledPlugin;

struct InvariantRule {
  Symbol name;
  std::string description;
  bool isWhenIdle = false;
  /// The list of an `each`. The two expressions below then have its item as their one variable.
  std::optional<Expr> items;
  /// That variable is called `pod`, so the item also stands for `pod` in the functions.
  bool bindsPod = false;
  std::optional<Expr> premise;
  Expr claim;
};

std::vector<InvariantRule> compileInvariants(const Document& list, Module& module);

/// The results refer to `compiled`.
std::vector<Invariant> invariantsOf(const CompiledPlugin& compiled);

/// Fails unless the name can be a part of a finding's id.
Symbol invariantName(const Document& name);

}  // namespace schedcheck
