#include "checker/prover/translator.hpp"

#include <algorithm>
#include <utility>

#include "checker/prover/symbolic_requests.hpp"

namespace schedcheck::prover {
namespace {

using Shape = Symbolic::Shape;

constexpr std::size_t stepsBetweenLooksAtTheClock = 4096;

/// A shorter ladder mostly counts the terms of one pod, and is as much a condition as a count.
constexpr std::size_t fewestRungsOfACount = 5;

Amount total(Values& values, const std::vector<Item>& items, bool counting, bool isInLoop) {
  Amount sum;
  for (const Item& item : items) {
    const Amount each = counting ? Number::of(1) : item.value->amount;
    const Term count =
        isInLoop ? values.multiplicities.share(item.multiplicity) : item.multiplicity;
    sum = sum + choose(item.present, values.multiplicities.times(count, each), {});
    if (item.multiplicity && sum.term()) values.theory.counts.emplace(sum.term()->id(), sum.term());
    const std::vector<Formula> rungs = sum.rungs();
    for (const Formula& rung : rungs) {
      if (rungs.size() >= fewestRungsOfACount)
        values.theory.counts.emplace(rung.term()->id(), rung.term());
    }
  }
  return sum;
}

Amount extreme(const std::vector<Item>& items, bool largest) {
  Amount best;
  Formula any;
  for (const Item& item : items) {
    const Amount& amount = item.value->amount;
    const Amount both = largest ? larger(best, amount) : smaller(best, amount);
    best = choose(item.present, choose(any, both, amount), best);
    any |= item.present;
  }
  return best;
}

}  // namespace

Sym Translator::operator()(const Expr& expr, const View& view, std::span<const Sym> parameters,
                           bool isInLoop) {
  isInLoop_ = isInLoop;
  view_ = &view;
  locals_.assign(parameters.begin(), parameters.end());
  return translate(expr);
}

Sym Translator::global(Global which) const {
  switch (which.first) {
    case Op::Pod: return view_->pod;
    case Op::PendingPods: return view_->pending;
    case Op::AddedPods: return view_->added;
    case Op::RemovedPods: return view_->removed;
    default: return view_->all(static_cast<Kind>(which.second));
  }
}

Sym Translator::read(Global which) {
  Sym value = global(which);
  if (value->shape == Shape::List) unordered_.insert(value);
  return read_[which] = std::move(value);
}

Sym Translator::translate(const Expr& expr) {
  if (++steps_ % stepsBetweenLooksAtTheClock == 0 && limits_.reached() != search::Stop::Complete)
    throw LimitReached(limits_.reached());
  const auto operand = [&](std::size_t i) { return translate(expr.operands[i]); };
  // The order of evaluation decides the order of the variables, so the compiler must not choose it.
  const auto both = [&](const auto& combine) {
    const Sym left = operand(0);
    return combine(left, operand(1));
  };
  switch (expr.op) {
    case Op::Literal: return literals_.try_emplace(&expr, constant(expr.literal)).first->second;
    case Op::Local: return locals_[expr.index];
    case Op::Arguments: return arguments_;
    case Op::Collection:
      listed_.insert(originalOf(static_cast<Kind>(expr.index)));
      return read({expr.op, expr.index});
    case Op::Pod:
    case Op::PendingPods:
    case Op::AddedPods:
    case Op::RemovedPods: return read({expr.op, 0});
    case Op::Field: return field(operand(0), expr.name);
    case Op::Index:
      return both([&](const Sym& map, const Sym& key) { return values_.lookUp(map, key->text); });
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
      const Formula condition = values_.theory.condition(operand(0)->truth);
      const Sym first = condition.is(false) ? null() : operand(1);
      const Sym second = condition.is(true) ? null() : operand(2);
      return madeFrom(first, madeFrom(second, values_.choose(condition, first, second)));
    }
    case Op::Negate: return ofAmount(-operand(0)->amount);
    case Op::Plus:
      return both([&](const Sym& left, const Sym& right) { return plus(left, right); });
    case Op::Minus:
      return both([](const Sym& left, const Sym& right) {
        return ofAmount(left->amount + -right->amount);
      });
    case Op::Size: return ofAmount(total(values_, operand(0)->items, true, isInLoop_));
    case Op::Ceil: return ofAmount(values_.rounding.ceiling(operand(0)->amount));
    case Op::Sum:
    case Op::Min:
    case Op::Max:
    case Op::Distinct:
    case Op::Flatten: return reduce(expr, operand(0));
    case Op::Named: return named(expr);
    case Op::Requests: {
      const Sym pod = operand(0);
      if (!requests_.contains(pod)) requests_.emplace(pod, podRequests(values_, pod));
      return requests_.at(pod);
    }
    case Op::Int: return ofAmount(values_.strings.toInt(operand(0)->text));
    default: return ofTruth(test(expr));
  }
}

Formula Translator::test(const Expr& expr) {
  const Sym left = translate(expr.operands[0]);
  if (expr.op == Op::Not) return !left->truth;
  if (expr.op == Op::IsNull) return !left->present;
  if (expr.op == Op::Has) return left->present;
  if (expr.op == Op::IsInt) return values_.strings.isInt(left->text);
  if ((expr.op == Op::And || expr.op == Op::Or) && left->truth.is(expr.op == Op::Or))
    return left->truth;
  const Sym right = translate(expr.operands[1]);
  if ((expr.op == Op::Equal || expr.op == Op::NotEqual) && left->items.size() > 1 &&
      right->items.size() > 1) {
    relyOnOrderOf(left);
    relyOnOrderOf(right);
  }
  if (expr.op >= Op::Equal && expr.op <= Op::GreaterOrEqual) {
    noteThreshold(expr, left->amount, right->amount, true);
    noteThreshold(expr, right->amount, left->amount, false);
  }
  switch (expr.op) {
    case Op::And: return left->truth & right->truth;
    case Op::Or: return left->truth | right->truth;
    case Op::Equal: return values_.alike(left, right);
    case Op::NotEqual: return !values_.alike(left, right);
    case Op::Less: return less(left->amount, right->amount);
    case Op::LessOrEqual: return !less(right->amount, left->amount);
    case Op::Greater: return less(right->amount, left->amount);
    case Op::GreaterOrEqual: return !less(left->amount, right->amount);
    case Op::In: return contains(left, right);
    case Op::StartsWith: return values_.strings.startsWith(left->text, right->text);
    case Op::Contains: return values_.strings.contains(left->text, right->text);
    default: throw std::logic_error("an expression that was not checked");
  }
}

void Translator::noteThreshold(const Expr& comparison, const Amount& count, const Amount& bound,
                               bool countIsLeft) {
  const std::optional<Number> value = bound.constant();
  if (!value || count.rungs().empty()) return;
  // Each of these has one answer for all counts up to the bound, and another for the next.
  const bool needsMore = comparison.op == (countIsLeft ? Op::Greater : Op::Less) ||
                         comparison.op == (countIsLeft ? Op::LessOrEqual : Op::GreaterOrEqual);
  thresholds_[{&comparison, *value}] |=
      !count.atLeast(needsMore ? *value + Number{1} : *value).is(false);
}

Formula Translator::contains(const Sym& wanted, const Sym& within) {
  if (within->shape == Shape::Map) return values_.lookUp(within, wanted->text)->present;
  Formula found;
  for (const Item& item : within->items) found |= item.present & values_.alike(wanted, item.value);
  return found;
}

Sym Translator::madeFrom(const Sym& source, Sym list) {
  if (list->shape == Shape::List && (source->shape == Shape::Map || unordered_.contains(source)))
    unordered_.insert(list);
  return list;
}

Sym Translator::macro(const Expr& expr) {
  const Sym range = translate(expr.operands[0]);
  std::vector<Item> items = range->items;
  for (Item& item : items) {
    if (item.key) item.value = std::exchange(item.key, nullptr);
    locals_.push_back(item.value);
    const bool wasInLoop = std::exchange(isInLoop_, true);
    const Sym result = translate(expr.operands[1]);
    isInLoop_ = wasInLoop;
    locals_.pop_back();
    if (expr.op == Op::Map) {
      item.value = result;
    } else {
      item.present &= expr.op == Op::All ? !result->truth : result->truth;
      values_.theory.condition(item.present);
    }
  }
  if (expr.op == Op::Map || expr.op == Op::Filter) return madeFrom(range, listOf(std::move(items)));
  return ofTruth(expr.op == Op::All ? !anyPresent(items) : anyPresent(items));
}

Sym Translator::call(const Expr& expr) {
  std::vector<Sym> arguments;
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
    Sym result = translate(module_.function(expr.index).body);
    values_.theory.condition(result->truth);
    locals_ = std::move(outerLocals);
    known = results_.emplace(
        std::move(key), Remembered{std::exchange(read_, std::move(outerRead)), std::move(result)});
  }
  read_.insert(known->second.read.begin(), known->second.read.end());
  return known->second.result;
}

Sym Translator::named(const Expr& expr) {
  const Text space = expr.operands.size() == 3 ? translate(expr.operands[1])->text : Text();
  const Text name = translate(expr.operands.back())->text;
  if (name == Text()) return null();
  const auto kind = static_cast<Kind>(expr.operands[0].index);
  const Sym collection = read({Op::Collection, expr.operands[0].index});
  Sym found = null();
  for (const Item& item : collection->items) {
    const Sym metadata = field(item.value, Symbol("metadata"));
    const Formula isIt = values_.strings.equal(field(metadata, Symbol("name"))->text, name) &
                         values_.strings.equal(field(metadata, Symbol("namespace"))->text, space);
    if (&item == collection->items.data()) lookUps_.try_emplace(kind, isIt);
    found = values_.choose(values_.theory.condition(item.present & isIt), item.value, found);
  }
  return found;
}

Sym Translator::plus(const Sym& left, const Sym& right) {
  const Shape shape = std::max(left->shape, right->shape);
  if (shape == Shape::Null) return null();
  if (shape == Shape::String) return ofText(values_.strings.concatenate(left->text, right->text));
  if (shape == Shape::Number) return ofAmount(left->amount + right->amount);
  std::vector<Item> items = left->items;
  items.insert(items.end(), right->items.begin(), right->items.end());
  return madeFrom(left, madeFrom(right, listOf(std::move(items))));
}

Amount Translator::varietyOf(const Expr& distinct, const Item& item) {
  Multiplicities& multiplicities = values_.multiplicities;
  return item.value->shape == Shape::String
             ? multiplicities.variety(item.multiplicity, item.value->text)
             : multiplicities.variety(item.multiplicity, &distinct);
}

Sym Translator::reduce(const Expr& expr, const Sym& list) {
  const Op op = expr.op;
  if (op == Op::Sum) return ofAmount(total(values_, list->items, false, isInLoop_));
  if (op == Op::Min || op == Op::Max) return ofAmount(extreme(list->items, op == Op::Max));
  std::vector<Item> items;
  for (const Item& item : list->items) {
    if (op == Op::Flatten) {
      for (const Item& inner : item.value->items) {
        items.push_back({values_.theory.condition(item.present & inner.present),
                         inner.value,
                         {},
                         values_.multiplicities.product(item.multiplicity, inner.multiplicity)});
      }
      continue;
    }
    Formula first = item.present;
    for (const Item& earlier : std::span(list->items.data(), &item))
      first &= !(earlier.present & values_.alike(earlier.value, item.value));
    items.push_back({values_.theory.condition(first), item.value});
    if (!item.multiplicity) continue;
    // The further values of its replicas are like no other, and pass the same tests as its own.
    const Amount further = varietyOf(expr, item) + -Amount(Number::of(1));
    items.push_back({item.present & further.atLeast(Number::of(1)),
                     item.value,
                     {},
                     larger(further, Number::of(1)).term()});
  }
  Sym result = madeFrom(list, listOf(std::move(items)));
  for (const Item& item : list->items) {
    if (op == Op::Flatten) madeFrom(item.value, result);
  }
  return result;
}

}  // namespace schedcheck::prover
