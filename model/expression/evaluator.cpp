#include "model/expression/evaluator.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "model/api/pod_requests.hpp"
#include "model/expression/comparison.hpp"
#include "model/expression/device_selector.hpp"
#include "model/expression/watch.hpp"
#include "support/algorithm.hpp"
#include "support/memo.hpp"

namespace schedcheck {
namespace {

/// A shallow equality, which compares lists and maps by identity.
bool identical(const Value& left, const Value& right) {
  return left.identity() == right.identity() && left.symbol() == right.symbol() &&
         left.number() == right.number();
}

Value plus(const Value& left, const Value& right) {
  if (left.isList() || right.isList()) {
    std::vector<Value> items(left.items().begin(), left.items().end());
    items.insert(items.end(), right.items().begin(), right.items().end());
    return Value::list(std::move(items));
  }
  if (left.shape() == Value::Shape::String || right.shape() == Value::Shape::String) {
    return left.text() + right.text();
  }
  return left.isNull() ? right : Value(left.number() + right.number());
}

Value reduce(Op op, const Value& list) {
  if (op == Op::Distinct || op == Op::Flatten) {
    std::vector<Value> items;
    for (const Value& item : list.items()) {
      if (op == Op::Flatten) {
        items.insert(items.end(), item.items().begin(), item.items().end());
      } else if (std::ranges::none_of(
                     items, [&](const Value& seen) { return equalIgnoringEmpty(seen, item); })) {
        items.push_back(item);
      }
    }
    return Value::list(std::move(items));
  }
  Number result = op == Op::Sum || list.size() == 0 ? Number{} : list.items()[0].number();
  for (const Value& item : list.items()) {
    if (op == Op::Sum) result = result + item.number();
    if (op == Op::Min) result = std::min(result, item.number());
    if (op == Op::Max) result = std::max(result, item.number());
  }
  return result;
}

bool usesLocal(const Expr& expr, std::size_t local) {
  return (expr.op == Op::Local && expr.index == local) ||
         std::ranges::any_of(expr.operands, [&](const Expr& one) { return usesLocal(one, local); });
}

bool isFieldOf(const Expr& expr, std::size_t local) {
  return expr.op == Op::Field ? isFieldOf(expr.operands[0], local)
                              : expr.op == Op::Local && expr.index == local;
}

/// Returns whether the expression is `x.a.b`, or `x.a.b[key]` with a key that does not depend on x,
/// where x is the given local.
bool isEntryOf(const Expr& expr, std::size_t local) {
  return expr.op == Op::Index
             ? isFieldOf(expr.operands[0], local) && !usesLocal(expr.operands[1], local)
             : isFieldOf(expr, local);
}

/// Finds a conjunct `x.a.b == value` in which the value does not depend on the local x, and returns
/// its two sides. Both are null if there is none.
std::pair<const Expr*, const Expr*> equalityIn(const Expr& condition, std::size_t local) {
  for (std::size_t side = 0; condition.op == Op::And && side < 2; ++side) {
    if (const auto found = equalityIn(condition.operands[side], local); found.first != nullptr)
      return found;
  }
  for (std::size_t side = 0; condition.op == Op::Equal && side < 2; ++side) {
    const Expr& other = condition.operands[1 - side];
    if (isEntryOf(condition.operands[side], local) && !usesLocal(other, local))
      return {&condition.operands[side], &other};
  }
  return {};
}

/// A list shorter than this is searched linearly, which is faster than building an index.
constexpr std::size_t shortestIndexed = 32;

}  // namespace

template <class Key>
Value Evaluator::withKey(const Value& list, const void* field, Symbol entry, Symbol wanted,
                         const Key& keyOf) {
  // Many lists are queried only once, so the index is built on the second query.
  const auto [at, fresh] =
      indexes_.try_emplace({list.identity(), field, entry.number()}, Index{list, {}});
  if (fresh) return list;
  auto& items = at->second.items;
  if (items.empty()) {
    for (const Value& item : list.items()) items[keyOf(item).number()].push_back(&item);
  }
  return listOf(items[wanted.number()], [](const Value* item) { return *item; });
}

/// Returns the items that a filter has to test, using an index where it can. A rule such as
/// `pods.filter(p, p.spec.nodeName == ...)` runs for every node, which would otherwise take
/// quadratic time in a large cluster.
Value Evaluator::candidates(const Expr& filter) {
  Value range = members(filter.operands[0]);
  if (range.size() < shortestIndexed || reads_ != nullptr) return range;
  const auto [field, other] = equalityIn(filter.operands[1], locals_.size() - frame_);
  if (field == nullptr) return range;
  locals_.emplace_back();
  const Value wanted = evaluate(*other);
  if (wanted.shape() == Value::Shape::String) {
    const Symbol entry = field->op == Op::Index ? evaluate(field->operands[1]).symbol() : Symbol();
    range = withKey(range, field, entry, wanted.symbol(), [this, key = field](const Value& item) {
      locals_.back() = item;
      return evaluate(*key).symbol();
    });
  }
  locals_.pop_back();
  return range;
}

Evaluator::Evaluator(const Module& module, Value pod, Value arguments, const Snapshot& snapshot,
                     DynamicReadSet* reads)
    : module_(module),
      pod_(std::move(pod)),
      arguments_(std::move(arguments)),
      snapshot_(snapshot),
      reads_(reads) {}

Value Evaluator::operator()(const Expr& expr, std::span<const Value> parameters) {
  locals_.assign(parameters.begin(), parameters.end());
  frame_ = 0;
  return evaluate(expr);
}

const Value& Evaluator::member(const Value& map, Symbol key) {
  if (reads_ != nullptr && map.isMap()) reads_->keys[map.identity()].insert(key);
  return map[key];
}

/// Evaluates a chain of field accesses without copying. The result may refer to `holder` or to a
/// local, so it is valid only until the next evaluation.
const Value& Evaluator::locate(const Expr& expr, Value& holder) {
  switch (expr.op) {
    case Op::Literal: return expr.literal;
    case Op::Local: return locals_[frame_ + expr.index];
    case Op::Pod: return pod_;
    case Op::Arguments: return arguments_;
    case Op::Field: return member(locate(expr.operands[0], holder), expr.name);
    case Op::Index: {
      const Symbol key = locate(expr.operands[1], holder).symbol();
      return member(locate(expr.operands[0], holder), key);
    }
    default: return holder = evaluate(expr);
  }
}

Value Evaluator::evaluate(const Expr& expr) {
  const auto operand = [&](std::size_t i) { return evaluate(expr.operands[i]); };
  switch (expr.op) {
    case Op::Literal:
    case Op::Local:
    case Op::Pod:
    case Op::Arguments:
    case Op::Field:
    case Op::Index: {
      Value holder;
      return locate(expr, holder);
    }
    case Op::Collection:
      if (reads_ != nullptr) reads_->collections.insert(originalOf(static_cast<Kind>(expr.index)));
      return snapshot_.all(static_cast<Kind>(expr.index));
    case Op::PendingPods:
      if (reads_ != nullptr) reads_->collections.insert(Kind::Pod);
      return snapshot_.pending();
    case Op::AddedPods: return snapshot_.added();
    case Op::RemovedPods: return snapshot_.removed();
    case Op::AssumedPods: return snapshot_.assumed();
    case Op::WaitingPods: return snapshot_.waiting();
    case Op::ListOf:
    case Op::Filter:
    case Op::Map: return collect(expr);
    case Op::Function: return call(expr);
    case Op::Choose: {
      const bool first = test(expr.operands[0]);
      if (reads_ != nullptr) operand(first ? 2 : 1);
      return operand(first ? 1 : 2);
    }
    case Op::Negate: return Number{} - operand(0).number();
    case Op::Plus: return plus(operand(0), operand(1));
    case Op::Minus: return operand(0).number() - operand(1).number();
    case Op::Size: return Value::count(members(expr.operands[0]).size());
    case Op::Ceil: return operand(0).number().ceiling();
    case Op::Sum:
    case Op::Min:
    case Op::Max:
    case Op::Distinct:
    case Op::Flatten: return reduce(expr.op, operand(0));
    case Op::Named: return named(expr);
    case Op::Requests: return requests(operand(0));
    case Op::Int: return parseInteger(operand(0).text()).value_or(Number{});
    case Op::Basename: return basenameOf(operand(0).text());
    case Op::First: {
      const Value list = operand(0);
      return list.size() == 0 ? Value() : list.items().front();
    }
    case Op::DeviceSelector: {
      const Value attributes = member(operand(2), "attributes");
      if (reads_ != nullptr && attributes.isMap()) reads_->whole.insert(attributes.identity());
      return evaluateDeviceSelector(operand(0).symbol(), operand(1).symbol(), attributes);
    }
    default: return test(expr);
  }
}

bool Evaluator::test(const Expr& expr) {
  Value holder;
  switch (expr.op) {
    case Op::Not: return !test(expr.operands[0]);
    case Op::And:
    case Op::Or: {
      const bool first = test(expr.operands[0]);
      const bool settled = first == (expr.op == Op::Or);
      if (settled && reads_ != nullptr) test(expr.operands[1]);
      return settled ? first : test(expr.operands[1]);
    }
    case Op::Equal:
    case Op::NotEqual:
    case Op::Less:
    case Op::LessOrEqual:
    case Op::Greater:
    case Op::GreaterOrEqual:
    case Op::StartsWith:
    case Op::Contains: return compare(expr);
    case Op::In: return contains(expr);
    case Op::All:
    case Op::Exists: return quantify(expr);
    case Op::IsNull: return locate(expr.operands[0], holder).isNull();
    case Op::Has: return !locate(expr.operands[0], holder).isNull();
    case Op::IsInt: return parseInteger(locate(expr.operands[0], holder).text()).has_value();
    default: return locate(expr, holder).truth();
  }
}

bool Evaluator::equal(const Value& left, const Value& right) {
  for (const Value* side : {&left, &right}) {
    if (reads_ != nullptr && side->isMap()) reads_->whole.insert(side->identity());
  }
  return equalIgnoringEmpty(left, right);
}

bool Evaluator::compare(const Expr& expr) {
  const Value left = evaluate(expr.operands[0]);
  const Value right = evaluate(expr.operands[1]);
  switch (expr.op) {
    case Op::Equal: return equal(left, right);
    case Op::NotEqual: return !equal(left, right);
    default: return holds(expr.op, left, right);
  }
}

bool Evaluator::contains(const Expr& expr) {
  const Value wanted = evaluate(expr.operands[0]);
  Value holder;
  const Value& within = locate(expr.operands[1], holder);
  if (within.isMap()) return !member(within, wanted.symbol()).isNull();
  return std::ranges::count_if(within.items(),
                               [&](const Value& item) { return equal(wanted, item); }) > 0;
}

/// Evaluates to the items of a list, or the keys of a map.
Value Evaluator::members(const Expr& expr) {
  Value range = evaluate(expr);
  if (!range.isMap()) return range;
  if (reads_ != nullptr) reads_->whole.insert(range.identity());
  return Value::list({range.keys().begin(), range.keys().end()});
}

bool Evaluator::quantify(const Expr& expr) {
  const Value range = members(expr.operands[0]);
  const bool sought = expr.op == Op::Exists;
  bool found = false;
  EvaluationWatch::spend(range.size());
  for (const Value& item : range.items()) {
    locals_.push_back(item);
    found = test(expr.operands[1]) == sought || found;
    locals_.pop_back();
    if (found && reads_ == nullptr) break;
  }
  return found == sought;
}

Value Evaluator::collect(const Expr& expr) {
  std::vector<Value> items;
  if (expr.op == Op::ListOf) {
    for (const Expr& operand : expr.operands) items.push_back(evaluate(operand));
  } else {
    const Value range = expr.op == Op::Filter ? candidates(expr) : members(expr.operands[0]);
    EvaluationWatch::spend(range.size());
    for (const Value& item : range.items()) {
      locals_.push_back(item);
      if (expr.op == Op::Map) {
        items.push_back(evaluate(expr.operands[1]));
      } else if (test(expr.operands[1]) ||
                 (reads_ != nullptr && reads_->anyNode && item["kind"].text() == "Node")) {
        items.push_back(item);
      }
      locals_.pop_back();
    }
  }
  return Value::listOrNull(std::move(items));
}

Value Evaluator::call(const Expr& expr) {
  const Function& function = module_.function(expr.index);
  // A macro inside an argument binds its variable right after the caller's locals, so the
  // arguments join them only when all have been computed.
  boost::container::small_vector<Value, 4> arguments;
  std::uint64_t hash = expr.index + 1;
  for (const Expr& operand : expr.operands) {
    const Value& argument = arguments.emplace_back(evaluate(operand));
    hash =
        mixHash(hash, std::hash<const void*>{}(argument.identity()) + argument.symbol().number());
  }
  if (function.loops) {
    for (auto [at, end] = results_.equal_range(hash); at != end; ++at) {
      const MemoizedCall& known = at->second;
      if (known.function == expr.index &&
          std::ranges::equal(known.arguments, arguments, identical)) {
        return known.result;
      }
    }
  }
  const std::size_t outer = std::exchange(frame_, locals_.size());
  std::ranges::move(arguments, std::back_inserter(locals_));
  Value result = evaluate(function.body);
  if (function.loops) {
    const auto first = locals_.begin() + static_cast<std::ptrdiff_t>(frame_);
    results_.emplace(hash, MemoizedCall{expr.index, {first, locals_.end()}, result});
  }
  locals_.resize(std::exchange(frame_, outer));
  return result;
}

Value Evaluator::named(const Expr& expr) {
  const ObjectKey name{static_cast<Kind>(expr.operands[0].index),
                       expr.operands.size() == 3 ? evaluate(expr.operands[1]).symbol() : Symbol(),
                       evaluate(expr.operands.back()).symbol()};
  if (reads_ != nullptr && !name.name.empty())
    reads_->names.insert({originalOf(name.kind), name.ns, name.name});
  static const Symbol metadata = "metadata";
  static const Symbol spaceField = "namespace";
  Value objects = snapshot_.all(name.kind);
  if (objects.size() >= shortestIndexed)
    objects =
        withKey(objects, nullptr, {}, name.name, [](const Value& one) { return nameOf(one); });
  for (const Value& object : objects.items()) {
    if (nameOf(object) == name.name && object[metadata][spaceField].symbol() == name.ns)
      return object;
  }
  return {};
}

Value Evaluator::requests(const Value& pod) {
  if (reads_ != nullptr) {
    for (const Path& path : requestFields()) member(member(pod, path[0]), path[1]);
  }
  const auto [at, fresh] = requests_.try_emplace(pod.identity());
  // The entry keeps the pod alive, so that no other pod can reuse its identity.
  if (fresh) at->second = Value::list({podRequests(pod, module_.requestSum), pod});
  return at->second.items()[0];
}

}  // namespace schedcheck
