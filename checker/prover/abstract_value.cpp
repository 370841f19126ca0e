#include "checker/prover/abstract_value.hpp"

namespace schedcheck::prover {

Witnesses operator+(Witnesses all, const Witnesses& more) {
  for (const auto& [collection, some] : more) all[collection].insert(some.begin(), some.end());
  return all;
}

AbstractPtr withWitnesses(const AbstractPtr& value, const Witnesses& more) {
  if (more.empty()) return value;
  AbstractValue abstract = *value;
  abstract.ifTrue = abstract.ifTrue + more;
  abstract.ifFalse = abstract.ifFalse + more;
  return shared(std::move(abstract));
}

Witnesses AbstractDomain::eitherOf(Witnesses first, const Witnesses& second) {
  for (const auto& [collection, theirs] : second) {
    std::set<int>& ours = first[collection];
    if (std::ranges::includes(ours, theirs)) continue;
    if (std::ranges::includes(theirs, ours)) {
      ours = theirs;
      continue;
    }
    const std::size_t size = std::max(ours.size(), theirs.size());
    std::erase_if(ours, [&](int witness) { return !theirs.contains(witness); });
    while (ours.size() < size) ours.insert(freshId());
  }
  return first;
}

void AbstractDomain::noteTested(const AbstractPtr& value) {
  if (!value->quantity) return;
  tested.insert(loops_.begin(), loops_.end());
  if (std::ranges::any_of(loops_, &Collection::hasObjects))
    tested.insert(value->quantity->begin(), value->quantity->end());
}

std::optional<std::set<Collection>> AbstractDomain::quantityOf(
    const std::vector<AbstractPtr>& values) {
  if (std::ranges::any_of(values, [](const AbstractPtr& one) { return !one->quantity; })) {
    for (const AbstractPtr& value : values) noteTested(value);
    return std::nullopt;
  }
  std::set<Collection> all;
  for (const AbstractPtr& one : values) all.insert(one->quantity->begin(), one->quantity->end());
  return all;
}

AbstractPtr AbstractDomain::partOf(const AbstractPtr& owner, Symbol name) {
  return withWitnesses(owner->part ? owner->part(name) : scalar(0, {}), owner->ifTrue);
}

AbstractPtr AbstractDomain::ofConstant(const Value& value) {
  AbstractValue abstract{.id = idOf("literal " + std::to_string(value.hash()), {}),
                         .isLiteral = true};
  if (value.isMap()) {
    abstract.part = [=, this](Symbol name) {
      if (!name.empty()) return ofConstant(value[name]);
      AbstractPtr any = ofConstant({});
      for (const Value& item : value.items())
        any = joinValues(freshId(), {}, any, ofConstant(item));
      return any;
    };
  }
  if (value.size() == 0) return shared(std::move(abstract));
  abstract.items = [=, this] {
    std::vector<AbstractItem> all;
    for (std::size_t i = 0; i < value.size(); ++i)
      all.push_back({ofConstant(value.isMap() ? Value(value.keys()[i]) : value.items()[i])});
    return all;
  };
  return shared(std::move(abstract));
}

std::function<std::vector<AbstractItem>()> AbstractDomain::anyItemOf(
    const Collection& collection, const std::function<AbstractPtr(int)>& item) {
  return [=, this] {
    const int witness = freshId();
    return std::vector<AbstractItem>{{item(witness), {collection}, {{collection, {witness}}}}};
  };
}

AbstractPtr AbstractDomain::ofType(const TypePtr& type, const Position& position) {
  AbstractValue abstract{position.id};
  if (!type) return shared(std::move(abstract));
  if (type->shape == Type::Shape::List) {
    abstract.items = anyItemOf(listAt(position.path, position.enclosingLists), [=, this](int id) {
      return ofType(type->element, {id, position.path, position.enclosingLists + 1});
    });
  } else if (type->shape == Type::Shape::Map) {
    const Collection universe = keysOf(*type->element);
    abstract.keyUniverses = {universe};
    abstract.items =
        anyItemOf(universe, [=](int id) { return shared({.id = id, .names = universe}); });
    abstract.part = [=, this](Symbol /*key*/) {
      return ofType(type->element, {freshId(), position.path, position.enclosingLists});
    };
  } else if (type->shape == Type::Shape::Struct) {
    abstract.part = [=, this](Symbol name) {
      return ofType(type->field(name),
                    {idOf("." + name.text(), {position.id}),
                     position.path + (position.path.empty() ? "" : ".") + name.text(),
                     position.enclosingLists, position.kind});
    };
  } else if (type->shape == Type::Shape::Quantity) {
    abstract.quantity.emplace();
  } else if (position.kind && position.path == "metadata.name") {
    abstract.names = objectsOf(*position.kind);
  } else if (position.kind && position.path == "metadata.namespace") {
    // The namespace of an object must exist, so it is a witness.
    abstract.names = objectsOf(Kind::Namespace);
    lookUps[*abstract.names].insert(position.id);
  } else if (position.kind == Kind::Pod && position.path == "spec.nodeName") {
    // A pod is in the snapshot only if its node exists, so that node is a witness.
    abstract.ifTrue = abstract.ifFalse = {{objectsOf(Kind::Node), {position.id}}};
  }
  return shared(std::move(abstract));
}

AbstractPtr AbstractDomain::object(Kind kind, int id) {
  const KindInfo* known = module_.find(kind);
  return ofType((known != nullptr ? *known : info(kind)).type,
                {id == 0 ? freshId() : id, "", 0, originalOf(kind)});
}

AbstractPtr AbstractDomain::objects(int id, Kind kind, const Collection& collection) {
  return shared({.id = id, .items = anyItemOf(collection, [=, this](int witness) {
                             return object(kind, witness);
                           })});
}

AbstractPtr AbstractDomain::joinValues(int id, const Witnesses& needs, const AbstractPtr& first,
                                       const AbstractPtr& second) {
  AbstractValue abstract{id, needs + first->ifTrue + second->ifTrue,
                         needs + first->ifFalse + second->ifFalse,
                         first->isLiteral && second->isLiteral};
  abstract.quantity = quantityOf({first, second});
  abstract.keyUniverses = first->keyUniverses;
  std::ranges::copy(second->keyUniverses, std::back_inserter(abstract.keyUniverses));
  if (first->part || second->part) {
    abstract.part = [=, this](Symbol name) {
      return joinValues(idOf("." + name.text(), {id}), {}, partOf(first, name),
                        partOf(second, name));
    };
  }
  if (!first->items && !second->items) return shared(std::move(abstract));
  abstract.items = [=] {
    std::vector<AbstractItem> all = itemsOf(first);
    std::ranges::move(itemsOf(second), std::back_inserter(all));
    return all;
  };
  return shared(std::move(abstract));
}

AbstractPtr AbstractDomain::conditional(int id, const std::vector<AbstractPtr>& operands) {
  const AbstractValue& condition = *operands[0];
  AbstractValue abstract = *joinValues(id, {}, operands[1], operands[2]);
  for (const auto way : {&AbstractValue::ifTrue, &AbstractValue::ifFalse}) {
    abstract.*way =
        eitherOf(condition.ifTrue + *operands[1].*way, condition.ifFalse + *operands[2].*way);
  }
  if (abstract.part || abstract.items) abstract.ifFalse = abstract.ifTrue;
  return shared(std::move(abstract));
}

}  // namespace schedcheck::prover
