// The syntax tree and the parser for expressions, which are a subset of the Common Expression
// Language (CEL). docs/plugins.md describes the subset.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/data/document.hpp"
#include "model/data/value.hpp"

namespace schedcheck {

/// The kinds of node. The type checker relies on their order.
enum class Op : std::uint8_t {
  // The parser produces these.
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
  // The type checker resolves a Name, a Call or a comparison with null to one of these.
  Local,
  Pod,
  Arguments,
  Collection,
  PendingPods,
  AddedPods,
  RemovedPods,
  AssumedPods,
  WaitingPods,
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
  Basename,
  StartsWith,
  Contains,
  First,
  DeviceSelector,
};

struct Expr {
  Op op = Op::Literal;
  /// The position of the node in the text of its expression.
  std::size_t offset = 0;
  Value literal;
  /// The name of a variable, a function or a field. For All, Exists, Filter and Map, it is the
  /// variable that they bind.
  Symbol name;
  /// The index of a local in its frame, the index of a function in its module, or a Kind.
  std::size_t index = 0;
  /// For a method, the receiver comes first.
  std::vector<Expr> operands;
  // The type checker sets the remaining fields, which depend on the types of the operands.
  bool joinsText = false;
  bool comparesLists = false;
  /// The node reads a pod's conditions, either by name or by comparing whole pods or statuses.
  bool readsPodConditions = false;
  /// The node reads, by name or in a comparison, some of the fields that `requests` adds up.
  bool readsRequestParts = false;
};

constexpr std::size_t maxExpressionDepth = 100;

/// Parses the text of a scalar.
Expr parseExpression(const Document& source);

/// Returns the location in the file of the character at `offset` in a scalar, however YAML quotes
/// or folds the scalar.
SourceLocation placeWithin(const Document& source, std::size_t offset);

}  // namespace schedcheck
