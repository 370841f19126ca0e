#include "checker/prover/small_model_bound.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

#include "checker/prover/translator.hpp"

namespace schedcheck::prover {
namespace {

/// By collection, the numbers of the witnesses that are taken from it.
using Witnesses = std::map<Collection, std::set<int>>;

Witnesses operator+(Witnesses all, const Witnesses& more) {
  for (const auto& [collection, some] : more) all[collection].insert(some.begin(), some.end());
  return all;
}

struct Outline;
using OutlinePtr = std::shared_ptr<const Outline>;

/// An item of a literal list, or one that stands for any item of its `origins`.
struct Member {
  OutlinePtr value;
  std::vector<Collection> origins = {};
  Witnesses ifPresent = {};
  Witnesses ifAbsent = {};
};

/// What is known of a value without a cluster.
struct Outline {
  /// Two values with the same number are the same value.
  int id = 0;
  /// What it takes for a condition to come out each way. For any other value the two are equal.
  Witnesses ifTrue = {};
  Witnesses ifFalse = {};
  /// The text spells it out, so as a key it is in every pool anyway.
  bool isLiteral = false;
  /// It is the name of an object of this collection, or a key of it.
  std::optional<Collection> names = {};
  /// Set for a quantity or a sum of quantities: the collections that it is a sum over.
  std::optional<std::set<Collection>> quantity = {};
  /// Of a map, where its keys are from.
  std::vector<Collection> pools = {};
  /// Of a struct, the field; of a map, the value under any key.
  std::function<OutlinePtr(Symbol)> part = {};
  /// Of a list, the items; of a map, the keys. Each call takes witnesses of its own.
  std::function<std::vector<Member>()> members = {};
};

OutlinePtr shared(Outline outline) {
  return std::make_shared<const Outline>(std::move(outline));
}

std::vector<Member> membersOf(const OutlinePtr& outline) {
  return outline->members ? outline->members() : std::vector<Member>();
}

/// The same value, which also takes these witnesses.
OutlinePtr taking(const OutlinePtr& value, const Witnesses& more) {
  if (more.empty()) return value;
  Outline outline = *value;
  outline.ifTrue = outline.ifTrue + more;
  outline.ifFalse = outline.ifFalse + more;
  return shared(std::move(outline));
}

/// Whether a comparison of a size with this literal only asks if there is an item at all.
bool asksForAny(Op comparison, const Expr& literal) {
  const bool isStrict = comparison == Op::Less || comparison == Op::GreaterOrEqual;
  return literal.op == Op::Literal && literal.literal.shape() == Value::Shape::Number &&
         literal.literal.number() == Number::of(isStrict ? 1 : 0);
}

class DemandFinder {
 public:
  DemandFinder(const CompiledPlugin& program, bool hasFixedArguments, const search::Limits& limits)
      : program_(program),
        limits_(limits),
        arguments_(hasFixedArguments ? given(program.arguments)
                                     : stored(program.argumentType, {fresh()})) {}

  /// A second run knows from the first how many items a condition on all of them is about.
  Rooms run() {
    const std::array pods{object(Kind::Pod), object(Kind::Pod)};
    const std::array nodes{object(Kind::Node), object(Kind::Node)};
    lookUps_.clear();
    const Witnesses rejected = verdict({pods[0]}, nodes[0]).ifTrue;
    const Witnesses accepted = verdict({pods[1]}, nodes[1]).ifFalse;
    Witnesses valid;
    for (const auto& [message, invalid] : program_.invalidArguments)
      valid = valid + walk(invalid, {pods[1]})->ifFalse;
    Witnesses ofHints;
    for (const auto& [kind, hints] : hintsByKind()) {
      const auto revisions = kind == Kind::Node ? nodes : std::array{object(kind), object(kind)};
      Witnesses silent;
      for (const Expr* hint : hints)
        silent = silent + walk(*hint, {pods[1], {revisions[0], revisions[1]}})->ifFalse;
      ofHints = oneOf(ofHints, silent);
    }
    for (const Witnesses& part : {rejected, accepted, valid, ofHints}) {
      for (const auto& [collection, some] : part)
        widths_[collection] = std::max(widths_[collection], some.size());
    }
    return roomsFor(rejected + accepted + valid + ofHints + lookUps_);
  }

 private:
  struct Frame {
    OutlinePtr pod;
    std::vector<OutlinePtr> locals = {};

    Frame with(const OutlinePtr& local) const {
      Frame inner = *this;
      inner.locals.push_back(local);
      return inner;
    }
  };
  /// Where a value stands in an object or in the arguments.
  struct Spot {
    int id;
    std::string path = {};
    int enclosingLists = 0;
    std::optional<Kind> kind = {};
  };

  std::map<Kind, std::vector<const Expr*>> hintsByKind() const {
    std::map<Kind, std::vector<const Expr*>> all;
    for (const auto& [index, hint] : program_.hints)
      all[program_.registrations.at(index).event.kind].push_back(&hint);
    for (const auto& [copy, activates] : program_.copies) {
      if (activates) all[originalOf(copy)].push_back(&*activates);
    }
    return all;
  }

  Rooms roomsFor(const Witnesses& all) const {
    Rooms rooms;
    for (const auto& [collection, some] : all) {
      // The object that changes, and the node in question, need not be among the witnesses.
      const int others = collection == objectsOf(Kind::Node) ? 2 : collection.hasObjects() ? 1 : 0;
      const bool isSummed = summed_.contains(collection) ||
                            (readsRequests_ && (collection.name == "spec.containers" ||
                                                collection.name == "spec.initContainers"));
      if (!some.empty()) {
        rooms[collection] = {
            static_cast<int>(some.size()) + others,
            counted_.contains(collection) || (isSummed && tested_.contains(collection))};
      }
    }
    return rooms;
  }

  void checkLimits() const {
    if (limits_.isExpired()) throw LimitReached(search::Stop::TimeLimit);
  }

  int fresh() { return ++made_; }

  int idOf(const std::string& label, const std::vector<int>& parts) {
    return ids_.try_emplace({label, parts}, fresh()).first->second;
  }

  /// What suffices for either of the two.
  Witnesses oneOf(Witnesses first, const Witnesses& second) {
    for (const auto& [collection, theirs] : second) {
      std::set<int>& ours = first[collection];
      if (std::ranges::includes(ours, theirs)) continue;
      if (std::ranges::includes(theirs, ours)) {
        ours = theirs;
        continue;
      }
      const std::size_t size = std::max(ours.size(), theirs.size());
      std::erase_if(ours, [&](int witness) { return !theirs.contains(witness); });
      while (ours.size() < size) ours.insert(fresh());
    }
    return first;
  }

  Witnesses anyValue(const OutlinePtr& value) { return oneOf(value->ifTrue, value->ifFalse); }

  OutlinePtr scalar(int id, const Witnesses& needs) { return shared({id, needs, needs}); }

  /// What `work` gives in a loop, in the turn of this member.
  template <class Work>
  auto within(const Member& member, const Work& work) {
    const std::size_t before = loops_.size();
    std::ranges::copy(member.origins, std::back_inserter(loops_));
    auto result = work(member.value);
    loops_.resize(before);
    return result;
  }

  /// Notes that the value is put to another use than a sum, which can limit what an item carries.
  void test(const OutlinePtr& value) {
    if (!value->quantity) return;
    tested_.insert(loops_.begin(), loops_.end());
    if (std::ranges::any_of(loops_, &Collection::hasObjects))
      tested_.insert(value->quantity->begin(), value->quantity->end());
  }

  /// Of a sum of the values, or of a choice between them.
  std::optional<std::set<Collection>> quantityOf(const std::vector<OutlinePtr>& values) {
    if (std::ranges::any_of(values, [](const OutlinePtr& one) { return !one->quantity; })) {
      for (const OutlinePtr& value : values) test(value);
      return std::nullopt;
    }
    std::set<Collection> all;
    for (const OutlinePtr& one : values) all.insert(one->quantity->begin(), one->quantity->end());
    return all;
  }

  OutlinePtr partOf(const OutlinePtr& owner, Symbol name) {
    return taking(owner->part ? owner->part(name) : scalar(0, {}), owner->ifTrue);
  }

  OutlinePtr given(const Value& value) {
    Outline outline{.id = idOf("literal " + std::to_string(value.hash()), {}), .isLiteral = true};
    if (value.isMap()) {
      outline.part = [=, this](Symbol name) {
        if (!name.empty()) return given(value[name]);
        OutlinePtr any = given({});
        for (const Value& item : value.items()) any = either(fresh(), {}, any, given(item));
        return any;
      };
    }
    if (value.size() == 0) return shared(std::move(outline));
    outline.members = [=, this] {
      std::vector<Member> all;
      for (std::size_t i = 0; i < value.size(); ++i)
        all.push_back({given(value.isMap() ? Value(value.keys()[i]) : value.items()[i])});
      return all;
    };
    return shared(std::move(outline));
  }

  /// A list or a map of which `item` makes the one member, from the number of its witness.
  std::function<std::vector<Member>()> anyMemberOf(const Collection& collection,
                                                   const std::function<OutlinePtr(int)>& item) {
    return [=, this] {
      const int witness = fresh();
      return std::vector<Member>{{item(witness), {collection}, {{collection, {witness}}}}};
    };
  }

  OutlinePtr stored(const TypePtr& type, const Spot& spot) {
    Outline outline{spot.id};
    if (!type) return shared(std::move(outline));
    if (type->shape == Type::Shape::List) {
      outline.members = anyMemberOf(listAt(spot.path, spot.enclosingLists), [=, this](int id) {
        return stored(type->element, {id, spot.path, spot.enclosingLists + 1});
      });
    } else if (type->shape == Type::Shape::Map) {
      const Collection pool = keysOf(*type->element);
      outline.pools = {pool};
      outline.members =
          anyMemberOf(pool, [=](int id) { return shared({.id = id, .names = pool}); });
      outline.part = [=, this](Symbol /*key*/) {
        return stored(type->element, {fresh(), spot.path, spot.enclosingLists});
      };
    } else if (type->shape == Type::Shape::Struct) {
      outline.part = [=, this](Symbol name) {
        return stored(type->field(name), {idOf("." + name.text(), {spot.id}),
                                          spot.path + (spot.path.empty() ? "" : ".") + name.text(),
                                          spot.enclosingLists, spot.kind});
      };
    } else if (type->shape == Type::Shape::Quantity) {
      outline.quantity.emplace();
    } else if (spot.kind && spot.path == "metadata.name") {
      outline.names = objectsOf(*spot.kind);
    } else if (spot.kind && spot.path == "metadata.namespace") {
      // The namespace of an object exists, and so does the node of a pod in the snapshot.
      outline.names = objectsOf(Kind::Namespace);
      lookUps_[*outline.names].insert(spot.id);
    } else if (spot.kind == Kind::Pod && spot.path == "spec.nodeName") {
      outline.ifTrue = outline.ifFalse = {{objectsOf(Kind::Node), {spot.id}}};
    }
    return shared(std::move(outline));
  }

  OutlinePtr object(Kind kind, int id = 0) {
    const KindInfo* known = program_.module.find(kind);
    return stored((known != nullptr ? *known : info(kind)).type,
                  {id == 0 ? fresh() : id, "", 0, originalOf(kind)});
  }

  OutlinePtr objects(int id, Kind kind, const Collection& collection) {
    return shared({.id = id, .members = anyMemberOf(collection, [=, this](int witness) {
                               return object(kind, witness);
                             })});
  }

  /// One of two values, or the items of both.
  OutlinePtr either(int id, const Witnesses& needs, const OutlinePtr& first,
                    const OutlinePtr& second) {
    Outline outline{id, needs + first->ifTrue + second->ifTrue,
                    needs + first->ifFalse + second->ifFalse,
                    first->isLiteral && second->isLiteral};
    outline.quantity = quantityOf({first, second});
    outline.pools = first->pools;
    std::ranges::copy(second->pools, std::back_inserter(outline.pools));
    if (first->part || second->part) {
      outline.part = [=, this](Symbol name) {
        return either(idOf("." + name.text(), {id}), {}, partOf(first, name), partOf(second, name));
      };
    }
    if (!first->members && !second->members) return shared(std::move(outline));
    outline.members = [=] {
      std::vector<Member> all = membersOf(first);
      std::ranges::move(membersOf(second), std::back_inserter(all));
      return all;
    };
    return shared(std::move(outline));
  }

  OutlinePtr choice(int id, const std::vector<OutlinePtr>& operands) {
    const Outline& condition = *operands[0];
    Outline outline = *either(id, {}, operands[1], operands[2]);
    for (const auto way : {&Outline::ifTrue, &Outline::ifFalse}) {
      outline.*way =
          oneOf(condition.ifTrue + *operands[1].*way, condition.ifFalse + *operands[2].*way);
    }
    if (outline.part || outline.members) outline.ifFalse = outline.ifTrue;
    return shared(std::move(outline));
  }

  /// What a condition on all the items takes beyond what it takes for one. `since` is the last
  /// number that was given out before that item, so later ones depend on it.
  Witnesses forOtherItems(const Member& member, const Witnesses& forOne, int since) {
    std::size_t width = 1;
    for (const Collection& origin : member.origins) width = std::max(width, widths_[origin]);
    Witnesses more;
    for (const auto& [collection, some] : width > 1 ? forOne + lookUps_ : Witnesses()) {
      // Each item has lists of its own, so those need not be longer.
      const auto holds = [&](const Collection& origin) {
        return collection == origin || collection.name.starts_with(origin.name + ".");
      };
      if (std::ranges::any_of(member.origins, holds)) continue;
      const auto each =
          static_cast<std::size_t>(std::distance(some.upper_bound(since), some.end()));
      for (std::size_t i = 0; i < each * (width - 1); ++i) more[collection].insert(fresh());
      checkLimits();
    }
    return more;
  }

  /// Whether some member meets the condition.
  Outline some(int id, const OutlinePtr& range,
               const std::function<Outline(const OutlinePtr&)>& condition) {
    Witnesses found;
    Witnesses none;
    for (const Member& member : membersOf(range)) {
      const int since = made_;
      const Outline passes = within(member, condition);
      found = oneOf(found, member.ifPresent + passes.ifTrue);
      none = none +
             oneOf(member.ifAbsent, passes.ifFalse + forOtherItems(member, passes.ifFalse, since));
    }
    return {id, range->ifTrue + found, range->ifTrue + none};
  }

  static Outline negated(const Outline& condition) {
    return {condition.id, condition.ifFalse, condition.ifTrue};
  }

  Outline hasMember(int id, const OutlinePtr& range) {
    return some(id, range, [](const OutlinePtr& /*member*/) { return Outline{}; });
  }

  /// What it takes to tell the members of a list. With `counts`, their number matters.
  Witnesses gather(const OutlinePtr& list, bool counts) {
    Witnesses all = list->ifTrue;
    for (const Member& member : membersOf(list)) {
      all = all + oneOf(member.ifPresent + anyValue(member.value), member.ifAbsent);
      if (counts) counted_.insert(member.origins.begin(), member.origins.end());
      within(member, [&](const OutlinePtr& value) {
        test(value);
        return value;
      });
    }
    return all;
  }

  OutlinePtr sum(int id, const OutlinePtr& list) {
    Witnesses needs = list->ifTrue;
    std::vector<OutlinePtr> summands;
    std::set<Collection> origins;
    for (const Member& member : membersOf(list)) {
      needs = needs + oneOf(member.ifPresent + member.value->ifTrue, member.ifAbsent);
      summands.push_back(member.value);
      origins.insert(member.origins.begin(), member.origins.end());
    }
    Outline outline{.id = id, .ifTrue = needs, .ifFalse = needs, .quantity = quantityOf(summands)};
    (outline.quantity ? summed_ : counted_).insert(origins.begin(), origins.end());
    if (outline.quantity) outline.quantity->merge(origins);
    return shared(std::move(outline));
  }

  OutlinePtr arithmetic(int id, Op op, const std::vector<OutlinePtr>& operands) {
    Outline outline = *scalar(id, operands.front()->ifTrue + operands.back()->ifTrue);
    if (op == Op::Plus || op == Op::Ceil) {
      outline.quantity = quantityOf(operands);
    } else {
      for (const OutlinePtr& operand : operands) test(operand);
    }
    return shared(std::move(outline));
  }

  /// What it takes for a list to equal one that has so many items.
  Witnesses match(const OutlinePtr& list, const OutlinePtr& other) {
    Witnesses all = list->ifTrue;
    for (const Member& member : membersOf(other)) {
      if (member.origins.empty()) all = all + gather(list, false);
      all = all + anyValue(member.value);
    }
    return all;
  }

  Outline equality(int id, const OutlinePtr& left, const OutlinePtr& right) {
    if (left->members || right->members) {
      const Witnesses same = match(left, right);
      const Witnesses differ = gather(left, false);
      return {id, same + match(right, left), differ + gather(right, false)};
    }
    test(left);
    test(right);
    Witnesses needs = anyValue(left);
    needs = needs + anyValue(right);
    // A node that a pod is compared with is one that is there already.
    for (const auto& [name, other] : {std::pair{left, right}, {right, left}}) {
      if (name->names == objectsOf(Kind::Node)) needs[*name->names].erase(other->id);
    }
    return {id, needs, needs};
  }

  OutlinePtr comparison(int id, const Expr& expr, const Frame& frame) {
    const bool isEquality = expr.op == Op::Equal || expr.op == Op::NotEqual;
    if (expr.operands[0].op == Op::Size && asksForAny(expr.op, expr.operands[1])) {
      const Outline any = hasMember(id, walk(expr.operands[0].operands[0], frame));
      const bool isEmpty =
          expr.op == Op::Equal || expr.op == Op::Less || expr.op == Op::LessOrEqual;
      return shared(isEmpty ? negated(any) : any);
    }
    const OutlinePtr left = walk(expr.operands[0], frame);
    const OutlinePtr right = walk(expr.operands[1], frame);
    if (!isEquality) return arithmetic(id, expr.op, {left, right});
    const Outline same = equality(id, left, right);
    return shared(expr.op == Op::Equal ? same : negated(same));
  }

  void lookUp(const std::vector<Collection>& collections, const OutlinePtr& key, int id) {
    for (const Collection& collection : collections) {
      if (key->names != collection) lookUps_[collection].insert(id);
    }
  }

  OutlinePtr index(const OutlinePtr& map, const OutlinePtr& key, int id) {
    if (!key->isLiteral) lookUp(map->pools, key, key->id);
    Outline value = *taking(partOf(map, {}), key->ifTrue);
    value.id = id;
    return shared(std::move(value));
  }

  OutlinePtr named(int id, Kind kind, const std::vector<OutlinePtr>& operands) {
    lookUp({objectsOf(originalOf(kind))}, operands.back(), id);
    Witnesses needs;
    for (const OutlinePtr& operand : operands) needs = needs + operand->ifTrue;
    return taking(object(kind, id), needs);
  }

  OutlinePtr macro(const Expr& expr, const Frame& frame) {
    const OutlinePtr range = walk(expr.operands[0], frame);
    const auto body = [=, this, &expr](const OutlinePtr& item) {
      return walk(expr.operands[1], frame.with(item));
    };
    if (expr.op == Op::Exists)
      return shared(some(fresh(), range, [&](const OutlinePtr& item) { return *body(item); }));
    if (expr.op == Op::All) {
      return shared(negated(
          some(fresh(), range, [&](const OutlinePtr& item) { return negated(*body(item)); })));
    }
    Outline list{fresh(), range->ifTrue, range->ifTrue};
    list.members = [=, this, maps = expr.op == Op::Map] {
      std::vector<Member> all = membersOf(range);
      for (Member& member : all) {
        const OutlinePtr result = within(member, body);
        if (maps) {
          member.value = result;
        } else {
          member.ifPresent = member.ifPresent + result->ifTrue;
          member.ifAbsent = oneOf(member.ifAbsent, result->ifFalse);
        }
      }
      return all;
    };
    return shared(std::move(list));
  }

  OutlinePtr flatten(int id, const OutlinePtr& lists) {
    Outline list{id, lists->ifTrue, lists->ifTrue};
    list.members = [=, this] {
      std::vector<Member> all;
      for (const Member& outer : membersOf(lists)) {
        for (Member& inner : membersOf(outer.value)) {
          std::ranges::copy(outer.origins, std::back_inserter(inner.origins));
          inner.ifPresent = inner.ifPresent + outer.ifPresent + outer.value->ifTrue;
          inner.ifAbsent = oneOf(outer.ifAbsent, inner.ifAbsent + outer.value->ifTrue);
          all.push_back(std::move(inner));
        }
      }
      return all;
    };
    return shared(std::move(list));
  }

  OutlinePtr listOfAll(int id, const std::vector<OutlinePtr>& items) {
    return shared({.id = id, .members = [=] {
                     std::vector<Member> all;
                     for (const OutlinePtr& item : items) all.push_back({item});
                     return all;
                   }});
  }

  OutlinePtr walk(const Expr& expr, const Frame& frame) {
    if (expr.op == Op::Literal) return given(expr.literal);
    if (expr.op == Op::Local) return frame.locals.at(expr.index);
    if (expr.op >= Op::All && expr.op <= Op::Map) return macro(expr, frame);
    if (expr.op >= Op::Equal && expr.op <= Op::GreaterOrEqual)
      return comparison(fresh(), expr, frame);
    std::vector<OutlinePtr> operands;
    std::vector<int> parts{static_cast<int>(expr.op), static_cast<int>(expr.index)};
    for (const Expr& operand : expr.operands)
      parts.push_back(operands.emplace_back(walk(operand, frame))->id);
    if (expr.op != Op::Function) return apply(expr, idOf("", parts), operands, frame);
    checkLimits();
    parts.push_back(frame.pod->id);
    OutlinePtr& result = calls_[idOf("", parts)];
    if (!result) result = walk(program_.module.function(expr.index).body, {frame.pod, operands});
    return result;
  }

  OutlinePtr apply(const Expr& expr, int id, const std::vector<OutlinePtr>& operands,
                   const Frame& frame) {
    OutlinePtr first = operands.empty() ? nullptr : operands.front();
    const OutlinePtr last = operands.empty() ? nullptr : operands.back();
    const auto kind = static_cast<Kind>(expr.index);
    switch (expr.op) {
      case Op::Pod: return frame.pod;
      case Op::Arguments: return arguments_;
      case Op::Collection: return objects(id, kind, objectsOf(originalOf(kind)));
      case Op::RemovedPods: return objects(id, Kind::Pod, objectsOf(Kind::Pod));
      case Op::PendingPods:
      case Op::AddedPods: return objects(id, Kind::Pod, nominatedPods());
      case Op::Field: return partOf(first, expr.name);
      case Op::Index: return index(first, last, id);
      case Op::Named: return named(id, static_cast<Kind>(expr.operands[0].index), operands);
      case Op::ListOf: return listOfAll(id, operands);
      case Op::Choose: return choice(id, operands);
      case Op::Not: return shared({id, first->ifFalse, first->ifTrue});
      case Op::And:
        return shared({id, first->ifTrue + last->ifTrue, oneOf(first->ifFalse, last->ifFalse)});
      case Op::Or:
        return shared({id, oneOf(first->ifTrue, last->ifTrue), first->ifFalse + last->ifFalse});
      case Op::In:
        if (!last->pools.empty()) return scalar(id, index(last, first, id)->ifTrue);
        return taking(
            shared(
                some(id, last, [&](const OutlinePtr& item) { return equality(0, first, item); })),
            first->members ? first->ifTrue : Witnesses());
      case Op::Has:
        return first->members ? shared(hasMember(id, first)) : scalar(id, first->ifTrue);
      case Op::Size: return scalar(id, gather(first, true));
      case Op::Sum: return sum(id, first);
      case Op::Min:
      case Op::Max: return scalar(id, gather(first, false));
      case Op::Distinct: return first;
      case Op::Flatten: return flatten(id, first);
      case Op::Requests:
        readsRequests_ = true;
        return taking(stored(Type::mapOf(Type::of(Type::Shape::Quantity)), {id}), first->ifTrue);
      default:
        return first->members || last->members ? either(id, {}, first, last)
                                               : arithmetic(id, expr.op, operands);
    }
  }

  /// Adds rules to those before them, of which `outcome` says whether one rejects.
  void addRules(const std::vector<Rule>& rules, const Frame& frame, Outline& outcome) {
    for (const Rule& rule : rules) {
      const OutlinePtr value = walk(rule.condition, frame);
      Outline rejects = *value;
      if (!rule.inner.empty()) {
        rejects = some(0, value, [&](const OutlinePtr& item) {
          Outline inner;
          addRules(rule.inner, frame.with(item), inner);
          return inner;
        });
      } else if (rule.nodes || rule.status.code == Code::Skip) {
        // A pod can be rejected, and accepted, whether such a rule applies or not.
        rejects.ifTrue = anyValue(value);
        if (rule.nodes) rejects.ifTrue = rejects.ifTrue + gather(walk(*rule.nodes, frame), false);
        rejects.ifFalse = rejects.ifTrue;
      }
      outcome.ifTrue = oneOf(outcome.ifTrue, outcome.ifFalse + rejects.ifTrue);
      outcome.ifFalse = outcome.ifFalse + rejects.ifFalse;
    }
  }

  /// Whether the plugin rejects the pod on the node.
  Outline verdict(const Frame& frame, const OutlinePtr& node) {
    Outline outcome;
    for (const auto& [point, rules] : program_.rules) {
      if (point != ExtensionPoint::PostFilter && point <= ExtensionPoint::Permit)
        addRules(rules, concernsNode(point) ? frame.with(node) : frame, outcome);
    }
    return outcome;
  }

  const CompiledPlugin& program_;
  const search::Limits& limits_;
  int made_ = 0;
  std::map<std::pair<std::string, std::vector<int>>, int> ids_;
  std::map<int, OutlinePtr> calls_;
  /// What is looked up by a key or by a name is needed however the conditions come out.
  Witnesses lookUps_;
  /// Those that are counted, whose quantities are summed, and whose quantities are tested.
  std::set<Collection> counted_;
  std::set<Collection> summed_;
  std::set<Collection> tested_;
  /// Those that the walk is going through.
  std::vector<Collection> loops_;
  /// The most witnesses that a collection gives to one verdict, or to the hints.
  std::map<Collection, std::size_t> widths_;
  bool readsRequests_ = false;
  OutlinePtr arguments_;
};

}  // namespace

Rooms demandOf(const CompiledPlugin& program, bool hasFixedArguments,
               const search::Limits& limits) {
  DemandFinder finder(program, hasFixedArguments, limits);
  finder.run();
  return finder.run();
}

}  // namespace schedcheck::prover
