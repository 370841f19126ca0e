#include "checker/changes/tracer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "checker/prover/mutability.hpp"
#include "model/api/pod_requests.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::tracing {
namespace {

using Shape = Type::Shape;

/// Before a longer list is gone through, the tracer looks at the clock.
constexpr std::size_t shortList = 32;

Traced listOfMembers(std::vector<Member> members) {
  std::vector<Value> items;
  for (const Member& member : members) {
    if (member.isPresent) items.push_back(member.item.value);
  }
  return {.value = Value::list(std::move(items)),
          .members = std::make_shared<const std::vector<Member>>(std::move(members))};
}

Traced negated(Traced number) {
  for (Source& source : number.sources) source.isNegated = !source.isNegated;
  return {.value = Number{} - number.value.number(), .sources = std::move(number.sources)};
}

Traced sumOf(Traced left, const Traced& right) {
  left.sources.insert(left.sources.end(), right.sources.begin(), right.sources.end());
  return {.value = left.value.number() + right.value.number(), .sources = std::move(left.sources)};
}

ObjectKey nameOfObject(Kind kind, const Value& manifest) {
  return {kind, manifest["metadata"]["namespace"].symbol(), nameOf(manifest)};
}

}  // namespace

Tracer::Tracer(const CompiledPlugin& program, const Object& pod, const Snapshot& cluster,
               Depth depth, ReadSet& reads, const search::Limits& limits)
    : program_(program),
      pod_(pod),
      cluster_(cluster),
      depth_(depth),
      reads_(reads),
      limits_(limits),
      flipper_(reads) {}

Traced Tracer::operator()(const Expr& expr, std::vector<Traced> parameters) {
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
  // New nodes are made to suit all plugins at once, and namespaces neither come nor go.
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

Traced Tracer::valueOf(Location& at) {
  Traced traced{at.value, &at};
  if (at.type->shape == Shape::Bool) {
    traced.flips = flipper_.setting(at, at.value.truth() ? Value() : Value(true));
  } else if (at.type->shape == Shape::String || at.type->isNumber()) {
    traced.sources = {{&at}};
  }
  return traced;
}

Traced Tracer::pod() {
  return valueOf(rootFor(pod_.name, pod_.manifest));
}

Traced Tracer::object(const ObjectKey& name) {
  if (const auto known = roots_.find(name); known != roots_.end()) return valueOf(known->second);
  for (const Value& manifest : cluster_.all(name.kind).items()) {
    if (nameOfObject(name.kind, manifest) == name) return valueOf(rootFor(name, manifest));
  }
  return valueOf(rootFor(name, {}));
}

Traced Tracer::listOfObjects(Kind kind, const Value& manifests) {
  reads_.listedKinds.insert(kind);
  std::vector<Member> members;
  for (const Value& manifest : manifests.items()) {
    Location& root = rootFor(nameOfObject(kind, manifest), manifest);
    members.push_back({valueOf(root), true, flipper_.setting(root, {})});
  }
  const Traced unknown = unknownObject(kind);
  members.push_back({unknown, false, flipper_.setting(*unknown.at, Value::map({}))});
  return listOfMembers(std::move(members));
}

Traced Tracer::collection(Kind kind) {
  if (!collections_.contains(kind))
    collections_[kind] = listOfObjects(originalOf(kind), cluster_.all(kind));
  return collections_.at(kind);
}

Traced Tracer::member(const Traced& owner, Symbol key) {
  if (owner.at == nullptr || key.empty()) return {owner.value[key]};
  const Type& type = *owner.at->type;
  const TypePtr inner = type.shape == Shape::Map ? type.element : type.field(key);
  return inner ? valueOf(childOf(*owner.at, key, inner, owner.value[key])) : Traced{};
}

Traced Tracer::presenceOf(const Traced& value) {
  Traced present{!value.value.isNull()};
  if (value.at == nullptr) return present;
  Location& at = *value.at;
  if (at.use != nullptr) at.use->isWhole = true;
  const Symbol field = at.path.empty() ? Symbol() : at.path.back();
  present.flips = flipper_.setting(at, at.value.isNull() ? presentValue(*at.type, field) : Value());
  return present;
}

std::vector<Member> Tracer::membersOf(const Traced& range) {
  if (range.members && range.members->size() > shortList && limits_.isExpired()) return {};
  if (range.members) return *range.members;
  std::vector<Member> members;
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
    members.push_back({isMap ? Traced{step} : valueOf(item), true, flipper_.setting(item, {})});
  }
  // What would be read of another item of any other object is read of the unknown one of its kind.
  if (isMap || (!at.isMutable && !at.isNew)) return members;
  Location& item = childOf(at, newItem, at.type->element, {});
  members.push_back({valueOf(item), false, flipper_.setting(item, presentValue(*item.type))});
  return members;
}

void Tracer::compareWithNodeNames(const Traced& names) {
  for (const Member& node : membersOf(collection(Kind::Node)))
    contains(member(member(node.item, "metadata"), "name"), names);
}

Traced Tracer::trace(const Expr& expr) {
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
      std::vector<Member> members;
      for (const Expr& item : expr.operands) members.push_back({trace(item), true});
      return listOfMembers(std::move(members));
    }
    case Op::All:
    case Op::Exists:
    case Op::Filter:
    case Op::Map: return macro(expr);
    case Op::Function: return call(expr);
    case Op::Choose: return choose(expr);
    case Op::Named: return named(expr);
    case Op::Negate: return negated(operand(0));
    case Op::Ceil: {
      const Traced number = operand(0);
      return {.value = number.value.number().ceiling(), .sources = number.sources};
    }
    case Op::Size:
    case Op::Sum:
    case Op::Min:
    case Op::Max:
    case Op::Distinct:
    case Op::Flatten: return reduce(expr.op, operand(0));
    case Op::Requests: {
      const Traced pod = operand(0);
      if (pod.at == nullptr) return {podRequests(pod.value)};
      static const TypePtr amounts = Type::mapOf(Type::of(Shape::Quantity));
      return valueOf(childOf(*pod.at, requestsField, amounts, podRequests(pod.value)));
    }
    case Op::Int: {
      Traced text = operand(0);
      for (Source& source : text.sources) source.isParsed = true;
      return {.value = parseInteger(text.value.text()).value_or(Number{}), .sources = text.sources};
    }
    default: return test(expr);
  }
}

/// The operators that give a truth value, and the other ones with two operands.
Traced Tracer::test(const Expr& expr) {
  const Traced left = trace(expr.operands[0]);
  if (expr.op == Op::Not) return {.value = !left.value.truth(), .flips = left.flips};
  if (expr.op == Op::Has || expr.op == Op::IsNull)
    return {.value = left.value.isNull() == (expr.op == Op::IsNull),
            .flips = presenceOf(left).flips};
  if (expr.op == Op::IsInt) {
    const bool isInteger = parseInteger(left.value.text()).has_value();
    if (left.at == nullptr) return {isInteger};
    appendUnique(left.at->use->comparedWith, "0");
    // Where a comparison of `int` follows, its value takes the place of this one.
    return {.value = isInteger, .flips = flipper_.setting(*left.at, isInteger ? otherText : "0")};
  }
  const Traced right = trace(expr.operands[1]);
  switch (expr.op) {
    case Op::And:
    case Op::Or: {
      Traced result = flipper_.any({left, right}, expr.op == Op::Or);
      result.value = result.value.truth() == (expr.op == Op::Or);
      return result;
    }
    case Op::In: return contains(left, right);
    case Op::Index: contains(right, left); return member(left, right.value.symbol());
    case Op::Plus: return plus(left, right);
    case Op::Minus: return sumOf(left, negated(right));
    default: return flipper_.compare(expr.op, left, right);
  }
}

Traced Tracer::choose(const Expr& expr) {
  const Traced condition = trace(expr.operands[0]);
  Traced chosen = trace(expr.operands[1]);
  Traced other = trace(expr.operands[2]);
  if (!condition.value.truth()) std::swap(chosen, other);
  const bool isTruth = chosen.value.shape() == Value::Shape::Bool;
  if (isTruth && chosen.value.truth() != other.value.truth()) add(chosen.flips, condition.flips);
  if (isTruth && chosen.value.truth() == other.value.truth())
    add(chosen.flips, flipper_.both(condition.flips, other.flips));
  // What becomes of the result would become of the other branch too, and so reads that.
  if (other.at != nullptr && other.at->use != nullptr) other.at->use->isWhole = true;
  return chosen;
}

Traced Tracer::contains(const Traced& wanted, const Traced& within) {
  const bool isMap =
      within.at != nullptr ? within.at->type->shape == Shape::Map : within.value.isMap();
  if (!isMap) {
    const std::vector<Member> members = membersOf(within);
    std::vector<Traced> tests;
    tests.reserve(members.size());
    for (const Member& one : members)
      tests.push_back(flipper_.compare(Op::Equal, wanted, one.item));
    return quantify(members, std::move(tests), true);
  }
  Traced present = presenceOf(member(within, wanted.value.symbol()));
  // A key that comes from a field can become another key of the map.
  for (const Symbol key : wanted.at != nullptr && wanted.at->isMutable
                              ? within.value.keys()
                              : std::span<const Symbol>()) {
    const Traced same = flipper_.compare(Op::Equal, wanted, {key});
    if (same.value.truth() == present.value.truth()) add(present.flips, same.flips);
  }
  return present;
}

/// Whether some member is present and has a test that is `sought`.
Traced Tracer::quantify(const std::vector<Member>& members, std::vector<Traced> tests,
                        bool sought) {
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Traced test{.value = tests[i].value.truth() == sought, .flips = tests[i].flips};
    const Traced fails =
        flipper_.any({{.value = members[i].isPresent, .flips = members[i].flips}, test}, false);
    tests[i] = {.value = !fails.value.truth(), .flips = fails.flips};
  }
  return flipper_.any(tests, true);
}

Traced Tracer::macro(const Expr& expr) {
  std::vector<Member> members = membersOf(trace(expr.operands[0]));
  std::vector<Traced> results;
  results.reserve(members.size());
  for (const Member& member : members) {
    locals_.push_back(member.item);
    results.push_back(trace(expr.operands[1]));
    locals_.pop_back();
  }
  if (expr.op == Op::All || expr.op == Op::Exists) {
    Traced found = quantify(members, std::move(results), expr.op == Op::Exists);
    found.value = found.value.truth() == (expr.op == Op::Exists);
    return found;
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    Member& member = members[i];
    if (expr.op == Op::Map) {
      member.item = std::move(results[i]);
      continue;
    }
    const Traced stays = quantify({member}, {results[i]}, true);
    std::tie(member.isPresent, member.flips) = std::pair(stays.value.truth(), stays.flips);
  }
  std::erase_if(members, [](const Member& one) {
    return !one.isPresent && one.flips.empty() && (one.item.at == nullptr || !one.item.at->isNew);
  });
  return listOfMembers(std::move(members));
}

Traced Tracer::reduce(Op op, const Traced& list) {
  const std::vector<Member> members = membersOf(list);
  std::vector<Member> kept;
  Traced total{Number{}};
  std::optional<Number> extreme;
  for (const Member& member : members) {
    for (Member inner : op == Op::Flatten ? membersOf(member.item) : std::vector<Member>()) {
      const Traced both =
          quantify({member}, {{.value = inner.isPresent, .flips = inner.flips}}, true);
      kept.push_back({std::move(inner.item), both.value.truth(), both.flips});
    }
    const auto repeats = [&](const Member& earlier) {
      return flipper_.compare(Op::Equal, earlier.item, member.item).value.truth() &&
             earlier.isPresent;
    };
    if (op == Op::Distinct && std::ranges::count_if(kept, repeats) == 0) kept.push_back(member);
    if (!member.isPresent || op == Op::Distinct || op == Op::Flatten) continue;
    const Number number = member.item.value.number();
    total = sumOf(std::move(total), op == Op::Size ? Traced{Number::of(1)} : member.item);
    extreme = op == Op::Min ? std::min(extreme.value_or(number), number)
                            : std::max(extreme.value_or(number), number);
  }
  if (op == Op::Min || op == Op::Max) total.value = extreme.value_or(Number{});
  return op == Op::Distinct || op == Op::Flatten ? listOfMembers(std::move(kept)) : total;
}

Traced Tracer::plus(const Traced& left, const Traced& right) {
  const auto is = [&](Shape shape, Value::Shape form) {
    return std::ranges::any_of(std::array{&left, &right}, [&](const Traced* one) {
      return one->value.shape() == form || (one->at != nullptr && one->at->type->shape == shape);
    });
  };
  if (is(Shape::String, Value::Shape::String)) return {left.value.text() + right.value.text()};
  if (!is(Shape::List, Value::Shape::List)) return sumOf(left, right);
  std::vector<Member> members = membersOf(left);
  std::ranges::move(membersOf(right), std::back_inserter(members));
  return listOfMembers(std::move(members));
}

Traced Tracer::call(const Expr& expr) {
  const Function& function = program_.module.function(expr.index);
  std::vector<Traced> arguments;
  std::vector<std::uint64_t> key{expr.index};
  bool isRemembered = function.loops;
  for (const Expr& operand : expr.operands) {
    const Traced& one = arguments.emplace_back(trace(operand));
    isRemembered &= one.at != nullptr || (one.sources.empty() && one.flips.empty());
    key.insert(key.end(), {std::bit_cast<std::uintptr_t>(one.at),
                           std::bit_cast<std::uintptr_t>(one.members.get()),
                           one.at != nullptr || one.members ? 0 : one.value.hash()});
  }
  if (const auto known = calls_.find(key); isRemembered && known != calls_.end())
    return known->second.result;
  std::vector<Traced> outer = std::exchange(locals_, arguments);
  Traced result = trace(function.body);
  locals_ = std::move(outer);
  if (isRemembered) calls_[key] = {std::move(arguments), result};
  return result;
}

Traced Tracer::named(const Expr& expr) {
  const Kind kind = originalOf(static_cast<Kind>(expr.operands[0].index));
  const Traced space = expr.operands.size() == 3 ? trace(expr.operands[1]) : Traced{};
  const Traced name = trace(expr.operands.back());
  // A name that comes from a field can become that of another object.
  if (name.at != nullptr && name.at->isMutable) {
    for (const Value& other : cluster_.all(kind).items())
      flipper_.compare(Op::Equal, name, {nameOf(other)});
  }
  // A name that is computed, from the object of an event for one, can be that of any object.
  if (depth_ == Depth::Everything && expr.operands.back().op != Op::Literal)
    reads_.listedKinds.insert(kind);
  if (name.value.text().empty()) return unknownObject(kind);
  const ObjectKey wanted{kind, space.value.symbol(), name.value.symbol()};
  reads_.lookedUp.insert(wanted);
  return object(wanted);
}

}  // namespace schedcheck::tracing
