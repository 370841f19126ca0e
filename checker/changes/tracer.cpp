#include "checker/changes/tracer.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "checker/prover/mutability.hpp"
#include "model/api/pod_requests.hpp"
#include "model/expression/device_selector.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::tracing {
namespace {

using Shape = Type::Shape;

/// The tracer checks the deadline before it iterates over a list that is longer than this.
constexpr std::size_t maxItemsWithoutDeadlineCheck = 32;

TracedValue listOfMembers(std::vector<ListItem> members) {
  std::vector<Value> items;
  for (const ListItem& member : members) {
    if (member.isPresent) items.push_back(member.item.value);
  }
  return {.value = Value::list(std::move(items)),
          .members = std::make_shared<const std::vector<ListItem>>(std::move(members))};
}

TracedValue negated(TracedValue number) {
  for (FieldSource& source : number.sources) source.isNegated = !source.isNegated;
  return {.value = Number{} - number.value.number(), .sources = std::move(number.sources)};
}

TracedValue sumOf(TracedValue left, const TracedValue& right) {
  left.sources.insert(left.sources.end(), right.sources.begin(), right.sources.end());
  return {.value = left.value.number() + right.value.number(), .sources = std::move(left.sources)};
}

ObjectKey nameOfObject(Kind kind, const Value& manifest) {
  return {kind, manifest["metadata"]["namespace"].symbol(), nameOf(manifest)};
}

}  // namespace

Tracer::Tracer(const CompiledPlugin& program, const Object& pod, const Snapshot& cluster,
               Depth depth, PluginReads& reads, const search::Limits& limits)
    : program_(program),
      pod_(pod),
      cluster_(cluster),
      depth_(depth),
      reads_(reads),
      limits_(limits),
      flipBuilder_(reads) {}

TracedValue Tracer::operator()(const Expr& expr, std::vector<TracedValue> parameters) {
  locals_ = std::move(parameters);
  return trace(expr);
}

Location& Tracer::rootFor(const ObjectKey& name, const Value& manifest) {
  const auto [at, fresh] = roots_.try_emplace(name, name, Path(), info(name.kind).type, manifest);
  Location& root = at->second;
  if (!fresh) return root;
  root.root = &root;
  root.uses = name == pod_.name ? &reads_.ofPod[name] : &reads_.ofKind[name.kind];
  root.isNew = manifest.isNull();
  // No flip creates a node, because node synthesis makes one that suits all plugins at once. No
  // flip creates or deletes a namespace either.
  root.isMutable = name.kind != Kind::Namespace && (!root.isNew || name.kind != Kind::Node);
  return root;
}

Location& Tracer::childOf(Location& parent, Symbol step, const TypePtr& type, const Value& value) {
  std::unique_ptr<Location>& child = parent.children[step.number()];
  if (child) return *child;
  const bool isItem = parent.type->shape == Shape::List;
  child = std::make_unique<Location>(
      parent.object, extended(parent.path, step), type, value, parent.root,
      extended(parent.pattern, isItem ? Symbol(anyItem) : step), parent.uses);
  child->use = &(*parent.uses)[child->pattern];
  if (!child->use->type)
    child->use->isMutable =
        mayChange(parent.object.kind, child->pattern, parent.object == pod_.name);
  child->use->type = type;
  child->isNew = parent.isNew || (isItem && step == newItem);
  const Path& path = child->path;
  // An existing object can change only where an API server allows an update. A new object can have
  // any contents, except that at Depth::Rules a new pod gets only metadata and a node.
  if (!parent.root->isNew) {
    child->isMutable = child->use->isMutable;
  } else if (parent.object.kind == Kind::Pod && depth_ == Depth::Rules) {
    child->isMutable = path.size() > 1 && (path[1] == "labels" || path[1] == "annotations" ||
                                           path[1] == "namespace" || path[1] == "nodeName");
  } else {
    child->isMutable = parent.root->isMutable && path.back() != "uid";
  }
  return *child;
}

TracedValue Tracer::valueOf(Location& at) {
  TracedValue traced{at.value, &at};
  if (at.type->shape == Shape::Bool) {
    traced.flips = flipBuilder_.assign(at, at.value.truth() ? Value() : Value(true));
  } else if (at.type->shape == Shape::String || at.type->isNumber()) {
    traced.sources = {{&at}};
  }
  return traced;
}

TracedValue Tracer::pod() {
  return valueOf(rootFor(pod_.name, pod_.manifest));
}

TracedValue Tracer::object(const ObjectKey& name) {
  if (const auto known = roots_.find(name); known != roots_.end()) return valueOf(known->second);
  for (const Value& manifest : cluster_.all(name.kind).items()) {
    if (nameOfObject(name.kind, manifest) == name) return valueOf(rootFor(name, manifest));
  }
  return valueOf(rootFor(name, {}));
}

TracedValue Tracer::listOfObjects(Kind kind, const Value& manifests) {
  reads_.listedKinds.insert(kind);
  std::vector<ListItem> members;
  for (const Value& manifest : manifests.items()) {
    Location& root = rootFor(nameOfObject(kind, manifest), manifest);
    members.push_back({valueOf(root), true, flipBuilder_.assign(root, {})});
  }
  const TracedValue unknown = unknownObject(kind);
  members.push_back({unknown, false, flipBuilder_.assign(*unknown.at, Value::map({}))});
  return listOfMembers(std::move(members));
}

TracedValue Tracer::collection(Kind kind) {
  if (isFilledByEffects(kind)) return listOfMembers({});
  if (!collections_.contains(kind))
    collections_[kind] = listOfObjects(originalOf(kind), cluster_.all(kind));
  return collections_.at(kind);
}

TracedValue Tracer::member(const TracedValue& owner, Symbol key) {
  if (owner.at == nullptr || key.empty()) return {owner.value[key]};
  const Type& type = *owner.at->type;
  const TypePtr inner = type.shape == Shape::Map ? type.element : type.field(key);
  return inner ? valueOf(childOf(*owner.at, key, inner, owner.value[key])) : TracedValue{};
}

TracedValue Tracer::presenceOf(const TracedValue& value) {
  TracedValue present{!value.value.isNull()};
  if (value.at == nullptr) return present;
  Location& at = *value.at;
  if (at.use != nullptr) at.use->isWhole = true;
  const Symbol field = at.path.empty() ? Symbol() : at.path.back();
  present.flips =
      flipBuilder_.assign(at, at.value.isNull() ? presentValue(*at.type, field) : Value());
  return present;
}

std::vector<ListItem> Tracer::membersOf(const TracedValue& range) {
  if (range.members && range.members->size() > maxItemsWithoutDeadlineCheck && limits_.isExpired())
    return {};
  if (range.members) return *range.members;
  std::vector<ListItem> members;
  const Value& value = range.value;
  if (range.at == nullptr || !range.at->type->element) {
    for (std::size_t i = 0; i < value.size(); ++i)
      members.push_back({{value.isMap() ? Value(value.keys()[i]) : value.items()[i]}, true});
    return members;
  }
  Location& at = *range.at;
  at.use->isWhole = true;
  const bool isMap = at.type->shape == Shape::Map;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const Symbol step = isMap ? value.keys()[i] : Symbol(std::to_string(i));
    Location& item = childOf(at, step, at.type->element, value.items()[i]);
    members.push_back(
        {isMap ? TracedValue{step} : valueOf(item), true, flipBuilder_.assign(item, {})});
  }
  // An immutable list gets no potential item. What the plugin would read of such an item is
  // recorded when it reads the unknown object of this kind.
  if (isMap || (!at.isMutable && !at.isNew)) return members;
  Location& item = childOf(at, newItem, at.type->element, {});
  members.push_back({valueOf(item), false, flipBuilder_.assign(item, presentValue(*item.type))});
  return members;
}

void Tracer::compareWithNodeNames(const TracedValue& names) {
  for (const ListItem& node : membersOf(collection(Kind::Node)))
    contains(member(member(node.item, "metadata"), "name"), names);
}

TracedValue Tracer::trace(const Expr& expr) {
  const auto operand = [&](std::size_t i) { return trace(expr.operands[i]); };
  switch (expr.op) {
    case Op::Literal: return {expr.literal};
    case Op::Local: return locals_[expr.index];
    case Op::Pod: return pod();
    case Op::Arguments: return {program_.arguments};
    case Op::Collection: return collection(static_cast<Kind>(expr.index));
    case Op::PendingPods: return listOfObjects(Kind::Pod, cluster_.pending());
    case Op::AddedPods:
    case Op::RemovedPods: return listOfObjects(Kind::Pod, {});
    case Op::Field: return member(operand(0), expr.name);
    case Op::ListOf: {
      std::vector<ListItem> members;
      for (const Expr& item : expr.operands) members.push_back({trace(item), true});
      return listOfMembers(std::move(members));
    }
    case Op::All:
    case Op::Exists:
    case Op::Filter:
    case Op::Map: return macro(expr);
    case Op::Function: return call(expr);
    case Op::Choose: return conditional(expr);
    case Op::Named: return lookUpByName(expr);
    case Op::Negate: return negated(operand(0));
    case Op::Ceil: {
      const TracedValue number = operand(0);
      return {.value = number.value.number().ceiling(), .sources = number.sources};
    }
    case Op::Size:
    case Op::Sum:
    case Op::Min:
    case Op::Max:
    case Op::Distinct:
    case Op::Flatten: return reduce(expr.op, operand(0));
    case Op::Requests: {
      const TracedValue pod = operand(0);
      if (pod.at == nullptr) return {podRequests(pod.value, program_.module.requestSum)};
      static const TypePtr amounts = Type::mapOf(Type::of(Shape::Quantity));
      return valueOf(childOf(*pod.at, requestsField, amounts,
                             podRequests(pod.value, program_.module.requestSum)));
    }
    case Op::Int: {
      TracedValue text = operand(0);
      for (FieldSource& source : text.sources) source.isParsed = true;
      return {.value = parseInteger(text.value.text()).value_or(Number{}), .sources = text.sources};
    }
    case Op::Basename: return {basenameOf(operand(0).value.text())};
    case Op::First: {
      const std::vector<ListItem> members = membersOf(operand(0));
      const auto first = std::ranges::find(members, true, &ListItem::isPresent);
      return first == members.end() ? TracedValue() : first->item;
    }
    case Op::DeviceSelector:
      return {evaluateDeviceSelector(operand(0).value.symbol(), operand(1).value.symbol(),
                                     member(operand(2), "attributes").value)};
    default: return traceOperator(expr);
  }
}

/// Traces the operators that give a truth value, and the remaining binary operators.
TracedValue Tracer::traceOperator(const Expr& expr) {
  const TracedValue left = trace(expr.operands[0]);
  if (expr.op == Op::Not) return {.value = !left.value.truth(), .flips = left.flips};
  if (expr.op == Op::Has || expr.op == Op::IsNull)
    return {.value = left.value.isNull() == (expr.op == Op::IsNull),
            .flips = presenceOf(left).flips};
  if (expr.op == Op::IsInt) {
    const bool isInteger = parseInteger(left.value.text()).has_value();
    if (left.at == nullptr) return {isInteger};
    appendUnique(left.at->use->comparedWith, "0");
    // "0" only makes the field an integer. If a comparison of `int(field)` follows, the value from
    // that comparison's flip replaces it.
    return {.value = isInteger,
            .flips = flipBuilder_.assign(*left.at, isInteger ? otherText : "0")};
  }
  const TracedValue right = trace(expr.operands[1]);
  switch (expr.op) {
    case Op::And:
    case Op::Or: {
      TracedValue result = flipBuilder_.any({left, right}, expr.op == Op::Or);
      result.value = result.value.truth() == (expr.op == Op::Or);
      return result;
    }
    case Op::In: return contains(left, right);
    case Op::Index: contains(right, left); return member(left, right.value.symbol());
    case Op::Plus: return plus(left, right);
    case Op::Minus: return sumOf(left, negated(right));
    default: return flipBuilder_.compare(expr.op, left, right);
  }
}

/// Traces `condition ? a : b`, with both branches.
TracedValue Tracer::conditional(const Expr& expr) {
  const TracedValue condition = trace(expr.operands[0]);
  TracedValue chosen = trace(expr.operands[1]);
  TracedValue other = trace(expr.operands[2]);
  if (!condition.value.truth()) std::swap(chosen, other);
  const bool isTruth = chosen.value.shape() == Value::Shape::Bool;
  if (isTruth && chosen.value.truth() != other.value.truth()) add(chosen.flips, condition.flips);
  if (isTruth && chosen.value.truth() == other.value.truth())
    add(chosen.flips, flipBuilder_.both(condition.flips, other.flips));
  // With the opposite condition, the rest of the expression would read the other branch. The tracer
  // cannot follow that, so it records the other branch as read whole.
  if (other.at != nullptr && other.at->use != nullptr) other.at->use->isWhole = true;
  return chosen;
}

/// Traces `wanted in within`, where `within` is a list or a map.
TracedValue Tracer::contains(const TracedValue& wanted, const TracedValue& within) {
  const bool isMap =
      within.at != nullptr ? within.at->type->shape == Shape::Map : within.value.isMap();
  if (!isMap) {
    const std::vector<ListItem> members = membersOf(within);
    std::vector<TracedValue> tests;
    tests.reserve(members.size());
    for (const ListItem& one : members)
      tests.push_back(flipBuilder_.compare(Op::Equal, wanted, one.item));
    return quantify(members, std::move(tests), true);
  }
  TracedValue present = presenceOf(member(within, wanted.value.symbol()));
  // If the key comes from a mutable field, an edit can turn it into another key of the map.
  for (const Symbol key : wanted.at != nullptr && wanted.at->isMutable
                              ? within.value.keys()
                              : std::span<const Symbol>()) {
    const TracedValue same = flipBuilder_.compare(Op::Equal, wanted, {key});
    if (same.value.truth() == present.value.truth()) add(present.flips, same.flips);
  }
  return present;
}

/// Evaluates whether some member is present and its test has the truth value `sought`. `tests` has
/// one entry for each member.
TracedValue Tracer::quantify(const std::vector<ListItem>& members, std::vector<TracedValue> tests,
                             bool sought) {
  assert(tests.size() == members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const TracedValue test{.value = tests[i].value.truth() == sought, .flips = tests[i].flips};
    const TracedValue fails =
        flipBuilder_.any({{.value = members[i].isPresent, .flips = members[i].flips}, test}, false);
    tests[i] = {.value = !fails.value.truth(), .flips = fails.flips};
  }
  return flipBuilder_.any(tests, true);
}

/// Traces CEL's comprehension macros: all, exists, filter and map.
TracedValue Tracer::macro(const Expr& expr) {
  std::vector<ListItem> members = membersOf(trace(expr.operands[0]));
  std::vector<TracedValue> results;
  results.reserve(members.size());
  for (const ListItem& member : members) {
    locals_.push_back(member.item);
    results.push_back(trace(expr.operands[1]));
    locals_.pop_back();
  }
  if (expr.op == Op::All || expr.op == Op::Exists) {
    TracedValue found = quantify(members, std::move(results), expr.op == Op::Exists);
    found.value = found.value.truth() == (expr.op == Op::Exists);
    return found;
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    ListItem& member = members[i];
    if (expr.op == Op::Map) {
      member.item = std::move(results[i]);
      continue;
    }
    const TracedValue stays = quantify({member}, {results[i]}, true);
    std::tie(member.isPresent, member.flips) = std::pair(stays.value.truth(), stays.flips);
  }
  std::erase_if(members, [](const ListItem& one) {
    return !one.isPresent && one.flips.empty() && (one.item.at == nullptr || !one.item.at->isNew);
  });
  return listOfMembers(std::move(members));
}

/// Traces the functions of one list: size, sum, min, max, distinct and flatten.
TracedValue Tracer::reduce(Op op, const TracedValue& list) {
  const std::vector<ListItem> members = membersOf(list);
  std::vector<ListItem> kept;
  TracedValue total{Number{}};
  std::optional<Number> extreme;
  for (const ListItem& member : members) {
    for (ListItem inner : op == Op::Flatten ? membersOf(member.item) : std::vector<ListItem>()) {
      const TracedValue both =
          quantify({member}, {{.value = inner.isPresent, .flips = inner.flips}}, true);
      kept.push_back({std::move(inner.item), both.value.truth(), both.flips});
    }
    const auto repeats = [&](const ListItem& earlier) {
      return flipBuilder_.compare(Op::Equal, earlier.item, member.item).value.truth() &&
             earlier.isPresent;
    };
    if (op == Op::Distinct && std::ranges::count_if(kept, repeats) == 0) kept.push_back(member);
    if (!member.isPresent || op == Op::Distinct || op == Op::Flatten) continue;
    const Number number = member.item.value.number();
    total = sumOf(std::move(total), op == Op::Size ? TracedValue{Number::of(1)} : member.item);
    extreme = op == Op::Min ? std::min(extreme.value_or(number), number)
                            : std::max(extreme.value_or(number), number);
  }
  if (op == Op::Min || op == Op::Max) total.value = extreme.value_or(Number{});
  return op == Op::Distinct || op == Op::Flatten ? listOfMembers(std::move(kept)) : total;
}

/// Traces `+` on strings, numbers or lists. A concatenated string loses its sources.
TracedValue Tracer::plus(const TracedValue& left, const TracedValue& right) {
  const auto is = [&](Shape shape, Value::Shape form) {
    return std::ranges::any_of(std::array{&left, &right}, [&](const TracedValue* one) {
      return one->value.shape() == form || (one->at != nullptr && one->at->type->shape == shape);
    });
  };
  if (is(Shape::String, Value::Shape::String)) return {left.value.text() + right.value.text()};
  if (!is(Shape::List, Value::Shape::List)) return sumOf(left, right);
  std::vector<ListItem> members = membersOf(left);
  std::ranges::move(membersOf(right), std::back_inserter(members));
  return listOfMembers(std::move(members));
}

TracedValue Tracer::call(const Expr& expr) {
  const Function& function = program_.module.function(expr.index);
  std::vector<TracedValue> arguments;
  std::vector<std::uint64_t> key{expr.index};
  bool isMemoized = function.loops;
  for (const Expr& operand : expr.operands) {
    const TracedValue& one = arguments.emplace_back(trace(operand));
    isMemoized &= one.at != nullptr || (one.sources.empty() && one.flips.empty());
    key.insert(key.end(), {std::bit_cast<std::uintptr_t>(one.at),
                           std::bit_cast<std::uintptr_t>(one.members.get()),
                           one.at != nullptr || one.members ? 0 : one.value.hash()});
  }
  if (const auto known = calls_.find(key); isMemoized && known != calls_.end())
    return known->second.result;
  std::vector<TracedValue> outer = std::exchange(locals_, arguments);
  TracedValue result = trace(function.body);
  locals_ = std::move(outer);
  if (isMemoized) calls_[key] = {std::move(arguments), result};
  return result;
}

/// Traces `collection.named(name)` and `collection.named(namespace, name)`.
TracedValue Tracer::lookUpByName(const Expr& expr) {
  if (isFilledByEffects(static_cast<Kind>(expr.operands[0].index))) return {};
  const Kind kind = originalOf(static_cast<Kind>(expr.operands[0].index));
  const TracedValue space = expr.operands.size() == 3 ? trace(expr.operands[1]) : TracedValue{};
  const TracedValue name = trace(expr.operands.back());
  // If the name comes from a mutable field, an edit can turn it into the name of another object.
  if (name.at != nullptr && name.at->isMutable) {
    for (const Value& other : cluster_.all(kind).items())
      flipBuilder_.compare(Op::Equal, name, {nameOf(other)});
  }
  // A computed name, such as one from the object of an event, can be that of any object. So the
  // whole kind counts as read.
  if (depth_ == Depth::Everything && expr.operands.back().op != Op::Literal)
    reads_.listedKinds.insert(kind);
  if (name.value.text().empty()) return unknownObject(kind);
  const ObjectKey wanted{kind, space.value.symbol(), name.value.symbol()};
  reads_.lookedUp.insert(wanted);
  return object(wanted);
}

}  // namespace schedcheck::tracing
