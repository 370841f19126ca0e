// The comparison operators of expressions, for everything that evaluates them.
#pragma once

#include "model/expression/type_checker.hpp"

namespace schedcheck {

/// Applies a comparison operator, `startsWith` or `contains` to two values.
inline bool holds(Op op, const Value& left, const Value& right) {
  switch (op) {
    case Op::Equal: return equalIgnoringEmpty(left, right);
    case Op::NotEqual: return !equalIgnoringEmpty(left, right);
    case Op::Less: return left.number() < right.number();
    case Op::LessOrEqual: return left.number() <= right.number();
    case Op::Greater: return left.number() > right.number();
    case Op::GreaterOrEqual: return left.number() >= right.number();
    case Op::StartsWith: return left.text().starts_with(right.text());
    default: return left.text().find(right.text()) != std::string::npos;
  }
}

}  // namespace schedcheck
