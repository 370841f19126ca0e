#include "checker/prover/translator.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "checker/prover/symbolic_requests.hpp"

namespace schedcheck::prover {
namespace {

constexpr std::size_t stepsBetweenLimitChecks = 4096;

/// An order encoding with fewer literals usually counts the terms of one pod and not objects, so it
/// is not recorded as a count for SAT sweeping.
constexpr std::size_t minLiteralsOfACount = 5;

/// The number of the items if `counting` is set, and otherwise their sum. It records the partial
/// sums as counts, for SAT sweeping.
SymbolicNumber total(ValueContext& values, const std::vector<Item>& items, bool counting,
                     bool isInLoop) {
  SymbolicNumber sum;
  for (const Item& item : items) {
    const SymbolicNumber each = counting ? Number::of(1) : item.value->number;
    const Term count =
        isInLoop ? values.multiplicities.replicasInLoop(item.multiplicity) : item.multiplicity;
    sum = sum + choose(item.present, values.multiplicities.times(count, each), {});
    if (item.multiplicity && sum.term()) values.smt.counts.emplace(sum.term()->id(), sum.term());
    const std::vector<Formula> literals = sum.orderLiterals();
    for (const Formula& literal : literals) {
      if (literals.size() >= minLiteralsOfACount)
        values.smt.counts.emplace(literal.term()->id(), literal.term());
    }
  }
  return sum;
}

SymbolicNumber extreme(const std::vector<Item>& items, bool largest) {
  SymbolicNumber best;
  Formula any;
  for (const Item& item : items) {
    const SymbolicNumber& amount = item.value->number;
    const SymbolicNumber both = largest ? larger(best, amount) : smaller(best, amount);
    best = choose(item.present, choose(any, both, amount), best);
    any |= item.present;
  }
  return best;
}

}  // namespace

SymbolicPtr Translator::operator()(const Expr& expr, const View& view,
                                   std::span<const SymbolicPtr> parameters, bool isInLoop) {
  isInLoop_ = isInLoop;
  view_ = &view;
  locals_.assign(parameters.begin(), parameters.end());
  return translate(expr);
}

SymbolicPtr Translator::global(Global which) const {
  switch (which.first) {
    case Op::Pod: return view_->pod;
    case Op::PendingPods: return view_->pending;
    case Op::AddedPods: return view_->added;
    case Op::RemovedPods: return view_->removed;
    default: return view_->all(static_cast<Kind>(which.second));
  }
}

SymbolicPtr Translator::read(Global which) {
  SymbolicPtr value = global(which);
  if (value->shape == Shape::List) unordered_.insert(value);
  return read_[which] = std::move(value);
}

SymbolicPtr Translator::translate(const Expr& expr) {
  if (++steps_ % stepsBetweenLimitChecks == 0 && limits_.reached() != search::Stop::Complete)
    throw LimitReached(limits_.reached());
  const auto operand = [&](std::size_t i) { return translate(expr.operands[i]); };
  // The order of evaluation decides the order in which variables are created, and so which
  // counterexample is found. C++ leaves the order of function arguments open, so this fixes it.
  const auto both = [&](const auto& combine) {
    const SymbolicPtr left = operand(0);
    return combine(left, operand(1));
  };
  switch (expr.op) {
    case Op::Literal: return literals_.try_emplace(&expr, constant(expr.literal)).first->second;
    case Op::Local: return locals_[expr.index];
    case Op::Arguments: return arguments_;
    case Op::Collection:
      if (isFilledByEffects(static_cast<Kind>(expr.index))) return null();
      listed_.insert(originalOf(static_cast<Kind>(expr.index)));
      return read({expr.op, expr.index});
    case Op::Pod:
    case Op::PendingPods:
    case Op::AddedPods:
    case Op::RemovedPods: return read({expr.op, 0});
    case Op::Field: return field(operand(0), expr.name);
    case Op::Index:
      return both([&](const SymbolicPtr& map, const SymbolicPtr& key) {
        return values_.lookUp(map, key->text);
      });
    case Op::ListOf: {
      std::vector<Item> items;
      for (const Expr& item : expr.operands) items.push_back({true, translate(item)});
      return listOf(std::move(items));
    }
    case Op::All:
    case Op::Exists:
    case Op::Filter:
    case Op::Map: return macro(expr);
    case Op::Function: return call(expr);
    case Op::Choose: {
      const Formula condition = values_.smt.markCondition(operand(0)->truth);
      const SymbolicPtr first = condition.is(false) ? null() : operand(1);
      const SymbolicPtr second = condition.is(true) ? null() : operand(2);
      return inheritOrder(first, inheritOrder(second, values_.choose(condition, first, second)));
    }
    case Op::Negate: return ofNumber(-operand(0)->number);
    case Op::Plus:
      return both(
          [&](const SymbolicPtr& left, const SymbolicPtr& right) { return plus(left, right); });
    case Op::Minus:
      return both([](const SymbolicPtr& left, const SymbolicPtr& right) {
        return ofNumber(left->number + -right->number);
      });
    case Op::Size: return ofNumber(total(values_, operand(0)->items, true, isInLoop_));
    case Op::Ceil: return ofNumber(values_.ceilings.ceiling(operand(0)->number));
    case Op::Sum:
    case Op::Min:
    case Op::Max:
    case Op::Distinct:
    case Op::Flatten: return reduce(expr, operand(0));
    case Op::Named: return named(expr);
    case Op::First: return first(operand(0));
    case Op::DeviceSelector: return deviceSelector(expr);
    case Op::Requests: {
      const SymbolicPtr pod = operand(0);
      if (!requests_.contains(pod)) requests_.emplace(pod, podRequests(values_, pod));
      return requests_.at(pod);
    }
    case Op::Int: return ofNumber(values_.strings.toInt(operand(0)->text));
    case Op::Basename: return ofString(values_.strings.basename(operand(0)->text));
    default: return ofTruth(predicate(expr));
  }
}

Formula Translator::predicate(const Expr& expr) {
  const SymbolicPtr left = translate(expr.operands[0]);
  if (expr.op == Op::Not) return !left->truth;
  if (expr.op == Op::IsNull) return !left->present;
  if (expr.op == Op::Has) return left->present;
  if (expr.op == Op::IsInt) return values_.strings.isInt(left->text);
  if ((expr.op == Op::And || expr.op == Op::Or) && left->truth.is(expr.op == Op::Or))
    return left->truth;
  const SymbolicPtr right = translate(expr.operands[1]);
  if ((expr.op == Op::Equal || expr.op == Op::NotEqual) && left->items.size() > 1 &&
      right->items.size() > 1) {
    relyOnOrderOf(left);
    relyOnOrderOf(right);
  }
  if (expr.op >= Op::Equal && expr.op <= Op::GreaterOrEqual) {
    noteThreshold(expr, left->number, right->number, true);
    noteThreshold(expr, right->number, left->number, false);
  }
  switch (expr.op) {
    case Op::And: return left->truth & right->truth;
    case Op::Or: return left->truth | right->truth;
    case Op::Equal: return values_.equivalent(left, right);
    case Op::NotEqual: return !values_.equivalent(left, right);
    case Op::Less: return less(left->number, right->number);
    case Op::LessOrEqual: return !less(right->number, left->number);
    case Op::Greater: return less(right->number, left->number);
    case Op::GreaterOrEqual: return !less(left->number, right->number);
    case Op::In: return contains(left, right);
    case Op::StartsWith: return values_.strings.startsWith(left->text, right->text);
    case Op::Contains: return values_.strings.contains(left->text, right->text);
    default: throw std::logic_error("an expression that was not checked");
  }
}

void Translator::noteThreshold(const Expr& comparison, const SymbolicNumber& count,
                               const SymbolicNumber& bound, bool countIsLeft) {
  const std::optional<Number> value = bound.constant();
  if (!value || count.orderLiterals().empty()) return;
  // The result of `count > bound` and `count <= bound` changes only when the count exceeds the
  // bound. For the other comparisons it is enough to reach the bound.
  const bool needsMore = comparison.op == (countIsLeft ? Op::Greater : Op::Less) ||
                         comparison.op == (countIsLeft ? Op::LessOrEqual : Op::GreaterOrEqual);
  thresholds_[{&comparison, *value}] |=
      !count.atLeast(needsMore ? *value + Number{1} : *value).is(false);
}

Formula Translator::contains(const SymbolicPtr& wanted, const SymbolicPtr& within) {
  if (within->shape == Shape::Map) return values_.lookUp(within, wanted->text)->present;
  return disjunction(within->items, [&](const Item& item) {
    return item.present & values_.equivalent(wanted, item.value);
  });
}

SymbolicPtr Translator::inheritOrder(const SymbolicPtr& source, SymbolicPtr list) {
  if (list->shape == Shape::List && (source->shape == Shape::Map || unordered_.contains(source)))
    unordered_.insert(list);
  return list;
}

SymbolicPtr Translator::macro(const Expr& expr) {
  const SymbolicPtr range = translate(expr.operands[0]);
  std::vector<Item> items = range->items;
  for (Item& item : items) {
    if (item.key) item.value = std::exchange(item.key, nullptr);
    locals_.push_back(item.value);
    const bool wasInLoop = std::exchange(isInLoop_, true);
    const SymbolicPtr result = translate(expr.operands[1]);
    isInLoop_ = wasInLoop;
    locals_.pop_back();
    if (expr.op == Op::Map) {
      item.value = result;
    } else {
      item.present &= expr.op == Op::All ? !result->truth : result->truth;
      values_.smt.markCondition(item.present);
    }
  }
  if (expr.op == Op::Map || expr.op == Op::Filter)
    return inheritOrder(range, listOf(std::move(items)));
  return ofTruth(expr.op == Op::All ? !anyPresent(items) : anyPresent(items));
}

SymbolicPtr Translator::call(const Expr& expr) {
  std::vector<SymbolicPtr> arguments;
  for (const Expr& operand : expr.operands) arguments.push_back(translate(operand));
  Call key{expr.index, isInLoop_ && values_.multiplicities.hasObjects(), arguments};
  auto [known, end] = results_.equal_range(key);
  known = std::find_if(known, end, [&](const auto& entry) {
    return std::ranges::all_of(entry.second.read,
                               [&](const auto& one) { return global(one.first) == one.second; });
  });
  if (known == end) {
    auto outerLocals = std::exchange(locals_, std::move(arguments));
    auto outerRead = std::exchange(read_, {});
    SymbolicPtr result = translate(module_.function(expr.index).body);
    values_.smt.markCondition(result->truth);
    locals_ = std::move(outerLocals);
    known = results_.emplace(
        std::move(key),
        MemoizedCall{std::exchange(read_, std::move(outerRead)), std::move(result)});
  }
  read_.insert(known->second.read.begin(), known->second.read.end());
  return known->second.result;
}

SymbolicPtr Translator::named(const Expr& expr) {
  const SymbolicString ns =
      expr.operands.size() == 3 ? translate(expr.operands[1])->text : SymbolicString();
  const SymbolicString name = translate(expr.operands.back())->text;
  const auto kind = static_cast<Kind>(expr.operands[0].index);
  if (name == SymbolicString() || isFilledByEffects(kind)) return null();
  const SymbolicPtr collection = read({Op::Collection, expr.operands[0].index});
  SymbolicPtr found = null();
  for (const Item& item : collection->items) {
    const Formula matches = values_.strings.equal(nameOf(item.value), name) &
                            values_.strings.equal(namespaceOf(item.value), ns);
    if (&item == collection->items.data()) lookUps_.try_emplace(kind, matches);
    found = values_.choose(values_.smt.markCondition(item.present & matches), item.value, found);
  }
  return found;
}

SymbolicPtr Translator::first(const SymbolicPtr& list) {
  relyOnOrderOf(list);
  SymbolicPtr found = null();
  for (const Item& item : list->items | std::views::reverse)
    found = values_.choose(values_.smt.markCondition(item.present), item.value, found);
  return found;
}

/// The result is any string, which depends only on the operands. That covers every selector, so
/// proofs are sound, but a counterexample that relies on one may not replay.
SymbolicPtr Translator::deviceSelector(const Expr& expr) {
  std::vector<SymbolicPtr> operands;
  for (const Expr& operand : expr.operands) operands.push_back(translate(operand));
  SymbolicPtr& result = selections_[operands];
  if (!result) {
    result = ofString(
        values_.strings.variable("selection" + std::to_string(selections_.size()), "result"));
  }
  return result;
}

SymbolicPtr Translator::plus(const SymbolicPtr& left, const SymbolicPtr& right) {
  const Shape shape = std::max(left->shape, right->shape);
  if (shape == Shape::Null) return null();
  if (shape == Shape::String) return ofString(values_.strings.concatenate(left->text, right->text));
  if (shape == Shape::Number) return ofNumber(left->number + right->number);
  std::vector<Item> items = left->items;
  items.insert(items.end(), right->items.begin(), right->items.end());
  return inheritOrder(left, inheritOrder(right, listOf(std::move(items))));
}

SymbolicNumber Translator::distinctCountOf(const Expr& distinct, const Item& item) {
  Multiplicities& multiplicities = values_.multiplicities;
  return item.value->shape == Shape::String
             ? multiplicities.distinctCount(item.multiplicity, item.value->text)
             : multiplicities.distinctCount(item.multiplicity, &distinct);
}

SymbolicPtr Translator::reduce(const Expr& expr, const SymbolicPtr& list) {
  const Op op = expr.op;
  if (op == Op::Sum) return ofNumber(total(values_, list->items, false, isInLoop_));
  if (op == Op::Min || op == Op::Max) return ofNumber(extreme(list->items, op == Op::Max));
  std::vector<Item> items;
  for (const Item& item : list->items) {
    if (op == Op::Flatten) {
      for (const Item& inner : item.value->items) {
        items.push_back({values_.smt.markCondition(item.present & inner.present),
                         inner.value,
                         {},
                         values_.multiplicities.product(item.multiplicity, inner.multiplicity)});
      }
      continue;
    }
    Formula first = item.present;
    for (const Item& earlier : std::span(list->items.data(), &item))
      first &= !(earlier.present & values_.equivalent(earlier.value, item.value));
    items.push_back({values_.smt.markCondition(first), item.value});
    if (!item.multiplicity) continue;
    // If the replicas of the item have further values, one more item stands for those. They are
    // taken to differ from all other values, and to satisfy the same conditions as the value of the
    // item.
    const SymbolicNumber further = distinctCountOf(expr, item) + -SymbolicNumber(Number::of(1));
    items.push_back({item.present & further.atLeast(Number::of(1)),
                     item.value,
                     {},
                     larger(further, Number::of(1)).term()});
  }
  SymbolicPtr result = inheritOrder(list, listOf(std::move(items)));
  for (const Item& item : list->items) {
    if (op == Op::Flatten) inheritOrder(item.value, result);
  }
  return result;
}

}  // namespace schedcheck::prover
