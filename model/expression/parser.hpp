// The syntax of expressions: a subset of CEL. docs/plugins.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/data/document.hpp"
#include "model/data/value.hpp"

namespace schedcheck {

enum class Op : std::uint8_t {
  // What the parser makes.
  Literal,
  ListOf,
  Name,
  Call,
  Field,
  Index,
  Not,
  Negate,
  And,
  Or,
  Choose,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  In,
  Plus,
  Minus,
  All,
  Exists,
  Filter,
  Map,
  // What the type checker turns a Name, a Call or a comparison with null into.
  Local,
  Pod,
  Arguments,
  Collection,
  PendingPods,
  AddedPods,
  RemovedPods,
  Function,
  IsNull,
  Has,
  Size,
  Sum,
  Min,
  Max,
  Ceil,
  Distinct,
  Flatten,
  Named,
  Requests,
  IsInt,
  Int,
  StartsWith,
  Contains,
};

struct Expr {
  Op op = Op::Literal;
  /// Where it stands in the text of its expression.
  std::size_t offset = 0;
  Value literal;
  /// A variable, a function or a field; for All, Exists, Filter and Map, the variable they bind.
  Symbol name;
  /// The position of a local in its frame or of a function in its module, or a Kind.
  std::size_t index = 0;
  /// For a method, the receiver comes first.
  std::vector<Expr> operands;
  // What only the type checker knows of it.
  bool joinsText = false;
  bool comparesLists = false;
  /// By name, or by comparing whole pods or their statuses.
  bool readsPodConditions = false;
};

constexpr std::size_t maxExpressionDepth = 100;

/// Parses the text of a scalar.
Expr parseExpression(const Document& source);

/// Where a character of a scalar stands in its file, however YAML quotes or folds the scalar.
SourceLocation placeWithin(const Document& source, std::size_t offset);

}  // namespace schedcheck
