#include "checker/prover/small_model_bound.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

#include "checker/prover/abstract_value.hpp"
#include "checker/prover/symbolic_plugin.hpp"

namespace schedcheck::prover {
namespace {

/// True if comparing a size with this literal only tests whether there is any item at all. The
/// comparisons `size(x) > 0` and `size(x) < 1` are examples.
bool testsForEmptiness(Op comparison, const Expr& literal) {
  const bool isStrict = comparison == Op::Less || comparison == Op::GreaterOrEqual;
  return literal.op == Op::Literal && literal.literal.shape() == Value::Shape::Number &&
         literal.literal.number() == Number::of(isStrict ? 1 : 0);
}

/// An abstract interpreter for the rules and the hints of one plugin.
class WitnessCounter {
 public:
  WitnessCounter(const CompiledPlugin& program, bool hasFixedArguments,
                 const search::Limits& limits)
      : program_(program),
        limits_(limits),
        domain_(program.module),
        arguments_(hasFixedArguments ? domain_.ofConstant(program.arguments)
                                     : domain_.ofType(program.argumentType, {domain_.freshId()})) {}

  /// Counts the witnesses. A condition on all items of a collection needs witnesses for each item,
  /// and the number of items is a result of this function. So it has to be called twice, and the
  /// second call uses the numbers from the first.
  Capacities run() {
    const std::array pods{domain_.object(Kind::Pod), domain_.object(Kind::Pod)};
    const std::array nodes{domain_.object(Kind::Node), domain_.object(Kind::Node)};
    domain_.lookUps.clear();
    const Witnesses rejected = verdict({pods[0]}, nodes[0]).ifTrue;
    const Witnesses accepted = verdict({pods[1]}, nodes[1]).ifFalse;
    Witnesses valid;
    for (const auto& [message, invalid] : program_.invalidArguments)
      valid = valid + evaluate(invalid, {pods[1]})->ifFalse;
    Witnesses ofHints;
    for (const auto& [kind, hints] : hintsByKind()) {
      const auto revisions =
          kind == Kind::Node ? nodes : std::array{domain_.object(kind), domain_.object(kind)};
      Witnesses skipping;
      for (const Expr* hint : hints)
        skipping = skipping + evaluate(*hint, {pods[1], {revisions[0], revisions[1]}})->ifFalse;
      ofHints = domain_.eitherOf(ofHints, skipping);
    }
    for (const Witnesses& part : {rejected, accepted, valid, ofHints}) {
      for (const auto& [collection, some] : part)
        widths_[collection] = std::max(widths_[collection], some.size());
    }
    return capacitiesFor(rejected + accepted + valid + ofHints + domain_.lookUps);
  }

 private:
  /// The values of `pod` and of the local variables.
  struct Frame {
    AbstractPtr pod;
    std::vector<AbstractPtr> locals = {};

    Frame with(const AbstractPtr& local) const {
      Frame inner = *this;
      inner.locals.push_back(local);
      return inner;
    }
  };

  /// The hints, and the `activate` conditions of plugin caches, by the kind that they are about.
  std::map<Kind, std::vector<const Expr*>> hintsByKind() const {
    std::map<Kind, std::vector<const Expr*>> all;
    for (const auto& [index, hint] : program_.hints)
      all[program_.registrations.at(index).event.kind].push_back(&hint);
    for (const auto& [copy, activates] : program_.pluginCaches) {
      if (activates) all[originalOf(copy)].push_back(&*activates);
    }
    return all;
  }

  Capacities capacitiesFor(const Witnesses& all) const {
    Capacities capacities;
    for (const auto& [collection, some] : all) {
      // The changed object, and the node that a claim is about, may be needed in addition to the
      // witnesses.
      const int others = collection == objectsOf(Kind::Node) ? 2 : collection.hasObjects() ? 1 : 0;
      const bool isSummed = summed_.contains(collection) ||
                            (readsRequests_ && (collection.name == "spec.containers" ||
                                                collection.name == "spec.initContainers"));
      if (!some.empty()) {
        capacities[collection] = {
            static_cast<int>(some.size()) + others,
            counted_.contains(collection) || (isSummed && domain_.tested.contains(collection))};
      }
    }
    return capacities;
  }

  void checkLimits() const {
    if (limits_.isExpired()) throw LimitReached(search::Stop::TimeLimit);
  }

  /// The additional witnesses that a condition needs to hold for all items, if it needs `forOne`
  /// for one item. `since` is the last id that was issued before the condition was evaluated, so
  /// the witnesses with later ids depend on the item and are needed once for each.
  Witnesses forOtherItems(const AbstractItem& element, const Witnesses& forOne, int since) {
    std::size_t width = 1;
    for (const Collection& origin : element.origins) width = std::max(width, widths_[origin]);
    Witnesses more;
    for (const auto& [collection, some] : width > 1 ? forOne + domain_.lookUps : Witnesses()) {
      // Each item has its own nested lists, so those do not have to be longer.
      const auto isNestedIn = [&](const Collection& origin) {
        return collection == origin || collection.name.starts_with(origin.name + ".");
      };
      if (std::ranges::any_of(element.origins, isNestedIn)) continue;
      const auto each =
          static_cast<std::size_t>(std::distance(some.upper_bound(since), some.end()));
      for (std::size_t i = 0; i < each * (width - 1); ++i)
        more[collection].insert(domain_.freshId());
      checkLimits();
    }
    return more;
  }

  /// Evaluates "some item of `range` satisfies the condition".
  AbstractValue exists(int id, const AbstractPtr& range,
                       const std::function<AbstractValue(const AbstractPtr&)>& condition) {
    Witnesses found;
    Witnesses none;
    for (const AbstractItem& element : itemsOf(range)) {
      const int since = domain_.lastId();
      const AbstractValue passes = domain_.inLoop(element, condition);
      found = domain_.eitherOf(found, element.ifPresent + passes.ifTrue);
      none =
          none + domain_.eitherOf(element.ifAbsent,
                                  passes.ifFalse + forOtherItems(element, passes.ifFalse, since));
    }
    return {id, range->ifTrue + found, range->ifTrue + none};
  }

  static AbstractValue negated(const AbstractValue& condition) {
    return {condition.id, condition.ifFalse, condition.ifTrue};
  }

  AbstractValue hasItem(int id, const AbstractPtr& range) {
    return exists(id, range, [](const AbstractPtr& /*element*/) { return AbstractValue{}; });
  }

  /// The witnesses that determine the items of a list. `counts` says that the number of items
  /// matters, so that their collections need multiplicities.
  Witnesses witnessesOfItems(const AbstractPtr& list, bool counts) {
    Witnesses all = list->ifTrue;
    for (const AbstractItem& element : itemsOf(list)) {
      all = all +
            domain_.eitherOf(element.ifPresent + domain_.anyValue(element.value), element.ifAbsent);
      if (counts) counted_.insert(element.origins.begin(), element.origins.end());
      domain_.inLoop(element, [&](const AbstractPtr& value) {
        domain_.noteTested(value);
        return value;
      });
    }
    return all;
  }

  AbstractPtr sum(int id, const AbstractPtr& list) {
    Witnesses needs = list->ifTrue;
    std::vector<AbstractPtr> summands;
    std::set<Collection> origins;
    for (const AbstractItem& element : itemsOf(list)) {
      needs = needs + domain_.eitherOf(element.ifPresent + element.value->ifTrue, element.ifAbsent);
      summands.push_back(element.value);
      origins.insert(element.origins.begin(), element.origins.end());
    }
    AbstractValue abstract{
        .id = id, .ifTrue = needs, .ifFalse = needs, .quantity = domain_.quantityOf(summands)};
    (abstract.quantity ? summed_ : counted_).insert(origins.begin(), origins.end());
    if (abstract.quantity) abstract.quantity->merge(origins);
    return shared(std::move(abstract));
  }

  AbstractPtr arithmetic(int id, Op op, const std::vector<AbstractPtr>& operands) {
    AbstractValue abstract = *scalar(id, operands.front()->ifTrue + operands.back()->ifTrue);
    if (op == Op::Plus || op == Op::Ceil) {
      abstract.quantity = domain_.quantityOf(operands);
    } else {
      for (const AbstractPtr& operand : operands) domain_.noteTested(operand);
    }
    return shared(std::move(abstract));
  }

  /// The witnesses that `list` needs in order to equal `other`. It needs one item for each item of
  /// a literal list.
  Witnesses witnessesToEqual(const AbstractPtr& list, const AbstractPtr& other) {
    Witnesses all = list->ifTrue;
    for (const AbstractItem& element : itemsOf(other)) {
      if (element.origins.empty()) all = all + witnessesOfItems(list, false);
      all = all + domain_.anyValue(element.value);
    }
    return all;
  }

  AbstractValue equality(int id, const AbstractPtr& left, const AbstractPtr& right) {
    if (left->items || right->items) {
      const Witnesses same = witnessesToEqual(left, right);
      const Witnesses differ = witnessesOfItems(left, false);
      return {id, same + witnessesToEqual(right, left), differ + witnessesOfItems(right, false)};
    }
    domain_.noteTested(left);
    domain_.noteTested(right);
    Witnesses needs = domain_.anyValue(left);
    needs = needs + domain_.anyValue(right);
    // If a pod's nodeName is compared with the name of a node, that node is a witness already, and
    // the pod needs no other.
    for (const auto& [name, other] : {std::pair{left, right}, {right, left}}) {
      if (name->names == objectsOf(Kind::Node)) needs[*name->names].erase(other->id);
    }
    return {id, needs, needs};
  }

  AbstractPtr comparison(int id, const Expr& expr, const Frame& frame) {
    const bool isEquality = expr.op == Op::Equal || expr.op == Op::NotEqual;
    if (expr.operands[0].op == Op::Size && testsForEmptiness(expr.op, expr.operands[1])) {
      const AbstractValue any = hasItem(id, evaluate(expr.operands[0].operands[0], frame));
      const bool isEmpty =
          expr.op == Op::Equal || expr.op == Op::Less || expr.op == Op::LessOrEqual;
      return shared(isEmpty ? negated(any) : any);
    }
    const AbstractPtr left = evaluate(expr.operands[0], frame);
    const AbstractPtr right = evaluate(expr.operands[1], frame);
    if (!isEquality) return arithmetic(id, expr.op, {left, right});
    const AbstractValue same = equality(id, left, right);
    return shared(expr.op == Op::Equal ? same : negated(same));
  }

  /// Records that the key or the object with this id must exist, unless the key was taken from that
  /// collection in the first place.
  void lookUp(const std::vector<Collection>& collections, const AbstractPtr& key, int id) {
    for (const Collection& collection : collections) {
      if (key->names != collection) domain_.lookUps[collection].insert(id);
    }
  }

  AbstractPtr index(const AbstractPtr& map, const AbstractPtr& key, int id) {
    if (!key->isLiteral) lookUp(map->keyUniverses, key, key->id);
    AbstractValue value = *withWitnesses(domain_.partOf(map, {}), key->ifTrue);
    value.id = id;
    return shared(std::move(value));
  }

  AbstractPtr named(int id, Kind kind, const std::vector<AbstractPtr>& operands) {
    lookUp({objectsOf(originalOf(kind))}, operands.back(), id);
    Witnesses needs;
    for (const AbstractPtr& operand : operands) needs = needs + operand->ifTrue;
    return withWitnesses(domain_.object(kind, id), needs);
  }

  AbstractPtr macro(const Expr& expr, const Frame& frame) {
    const AbstractPtr range = evaluate(expr.operands[0], frame);
    const auto body = [=, this, &expr](const AbstractPtr& item) {
      return evaluate(expr.operands[1], frame.with(item));
    };
    if (expr.op == Op::Exists)
      return shared(
          exists(domain_.freshId(), range, [&](const AbstractPtr& item) { return *body(item); }));
    if (expr.op == Op::All) {
      return shared(negated(exists(domain_.freshId(), range,
                                   [&](const AbstractPtr& item) { return negated(*body(item)); })));
    }
    AbstractValue list{domain_.freshId(), range->ifTrue, range->ifTrue};
    list.items = [=, this, maps = expr.op == Op::Map] {
      std::vector<AbstractItem> all = itemsOf(range);
      for (AbstractItem& element : all) {
        const AbstractPtr result = domain_.inLoop(element, body);
        if (maps) {
          element.value = result;
        } else {
          element.ifPresent = element.ifPresent + result->ifTrue;
          element.ifAbsent = domain_.eitherOf(element.ifAbsent, result->ifFalse);
        }
      }
      return all;
    };
    return shared(std::move(list));
  }

  AbstractPtr flatten(int id, const AbstractPtr& lists) {
    AbstractValue list{id, lists->ifTrue, lists->ifTrue};
    list.items = [=, this] {
      std::vector<AbstractItem> all;
      for (const AbstractItem& outer : itemsOf(lists)) {
        for (AbstractItem& inner : itemsOf(outer.value)) {
          std::ranges::copy(outer.origins, std::back_inserter(inner.origins));
          inner.ifPresent = inner.ifPresent + outer.ifPresent + outer.value->ifTrue;
          inner.ifAbsent = domain_.eitherOf(outer.ifAbsent, inner.ifAbsent + outer.value->ifTrue);
          all.push_back(std::move(inner));
        }
      }
      return all;
    };
    return shared(std::move(list));
  }

  AbstractPtr firstOf(int id, const AbstractPtr& list) {
    AbstractPtr found = domain_.ofConstant({});
    for (const AbstractItem& item : itemsOf(list))
      found = domain_.joinValues(id, witnessesOfItems(list, false), item.value, found);
    return found;
  }

  AbstractPtr listOfAll(int id, const std::vector<AbstractPtr>& items) {
    return shared({.id = id, .items = [=] {
                     std::vector<AbstractItem> all;
                     for (const AbstractPtr& item : items) all.push_back({item});
                     return all;
                   }});
  }

  AbstractPtr evaluate(const Expr& expr, const Frame& frame) {
    if (expr.op == Op::Literal) return domain_.ofConstant(expr.literal);
    if (expr.op == Op::Local) return frame.locals.at(expr.index);
    if (expr.op >= Op::All && expr.op <= Op::Map) return macro(expr, frame);
    if (expr.op >= Op::Equal && expr.op <= Op::GreaterOrEqual)
      return comparison(domain_.freshId(), expr, frame);
    std::vector<AbstractPtr> operands;
    std::vector<int> key{static_cast<int>(expr.op), static_cast<int>(expr.index)};
    for (const Expr& operand : expr.operands)
      key.push_back(operands.emplace_back(evaluate(operand, frame))->id);
    if (expr.op != Op::Function) return apply(expr, domain_.idOf("", key), operands, frame);
    checkLimits();
    key.push_back(frame.pod->id);
    AbstractPtr& result = calls_[domain_.idOf("", key)];
    if (!result)
      result = evaluate(program_.module.function(expr.index).body, {frame.pod, operands});
    return result;
  }

  AbstractPtr apply(const Expr& expr, int id, const std::vector<AbstractPtr>& operands,
                    const Frame& frame) {
    AbstractPtr first = operands.empty() ? nullptr : operands.front();
    const AbstractPtr last = operands.empty() ? nullptr : operands.back();
    const auto kind = static_cast<Kind>(expr.index);
    switch (expr.op) {
      case Op::Pod: return frame.pod;
      case Op::Arguments: return arguments_;
      case Op::Collection: return domain_.objects(id, kind, objectsOf(originalOf(kind)));
      case Op::RemovedPods: return domain_.objects(id, Kind::Pod, objectsOf(Kind::Pod));
      case Op::PendingPods:
      case Op::AddedPods: return domain_.objects(id, Kind::Pod, nominatedPodCollection());
      case Op::Field: return domain_.partOf(first, expr.name);
      case Op::Index: return index(first, last, id);
      case Op::Named: return named(id, static_cast<Kind>(expr.operands[0].index), operands);
      case Op::ListOf: return listOfAll(id, operands);
      case Op::Choose: return domain_.conditional(id, operands);
      case Op::Not: return shared({id, first->ifFalse, first->ifTrue});
      case Op::And:
        return shared(
            {id, first->ifTrue + last->ifTrue, domain_.eitherOf(first->ifFalse, last->ifFalse)});
      case Op::Or:
        return shared(
            {id, domain_.eitherOf(first->ifTrue, last->ifTrue), first->ifFalse + last->ifFalse});
      case Op::In:
        if (!last->keyUniverses.empty()) return scalar(id, index(last, first, id)->ifTrue);
        return withWitnesses(
            shared(exists(id, last,
                          [&](const AbstractPtr& item) { return equality(0, first, item); })),
            first->items ? first->ifTrue : Witnesses());
      case Op::Has: return first->items ? shared(hasItem(id, first)) : scalar(id, first->ifTrue);
      case Op::Size: return scalar(id, witnessesOfItems(first, true));
      case Op::Sum: return sum(id, first);
      case Op::Min:
      case Op::Max: return scalar(id, witnessesOfItems(first, false));
      case Op::Distinct: return first;
      case Op::First: return firstOf(id, first);
      case Op::DeviceSelector:
        return scalar(id, first->ifTrue + operands[1]->ifTrue + last->ifTrue);
      case Op::Flatten: return flatten(id, first);
      case Op::Requests:
        readsRequests_ = true;
        return withWitnesses(domain_.ofType(Type::mapOf(Type::of(Type::Shape::Quantity)), {id}),
                             first->ifTrue);
      default:
        return first->items || last->items ? domain_.joinValues(id, {}, first, last)
                                           : arithmetic(id, expr.op, operands);
    }
  }

  /// Appends the rules to `outcome`, which is the abstract value of "one of the rules so far
  /// rejects the pod".
  void addRules(const std::vector<Rule>& rules, const Frame& frame, AbstractValue& outcome) {
    for (const Rule& rule : rules) {
      const AbstractPtr value = evaluate(rule.condition, frame);
      AbstractValue rejects = *value;
      if (!rule.inner.empty()) {
        rejects = exists(0, value, [&](const AbstractPtr& item) {
          AbstractValue inner;
          addRules(rule.inner, frame.with(item), inner);
          return inner;
        });
      } else if (rule.nodes || rule.status.code == Code::Skip) {
        // The pod can be rejected, or accepted, whether such a rule applies or not.
        rejects.ifTrue = domain_.anyValue(value);
        if (rule.nodes)
          rejects.ifTrue = rejects.ifTrue + witnessesOfItems(evaluate(*rule.nodes, frame), false);
        rejects.ifFalse = rejects.ifTrue;
      }
      outcome.ifTrue = domain_.eitherOf(outcome.ifTrue, outcome.ifFalse + rejects.ifTrue);
      outcome.ifFalse = outcome.ifFalse + rejects.ifFalse;
    }
  }

  /// Evaluates "the plugin rejects the pod on the node".
  AbstractValue verdict(const Frame& frame, const AbstractPtr& node) {
    AbstractValue outcome;
    for (const auto& [point, rules] : program_.rules) {
      if (decidesFeasibility(point))
        addRules(rules, concernsNode(point) ? frame.with(node) : frame, outcome);
    }
    return outcome;
  }

  const CompiledPlugin& program_;
  const search::Limits& limits_;
  AbstractDomain domain_;
  /// The results of function calls, by the id of the call.
  std::map<int, AbstractPtr> calls_;
  /// The collections whose items are counted, and those whose quantities are summed.
  std::set<Collection> counted_;
  std::set<Collection> summed_;
  /// The most witnesses that each collection supplies to one verdict or to the hints.
  std::map<Collection, std::size_t> widths_;
  bool readsRequests_ = false;
  AbstractPtr arguments_;
};

}  // namespace

Capacities smallModelBound(const CompiledPlugin& program, bool hasFixedArguments,
                           const search::Limits& limits) {
  WitnessCounter counter(program, hasFixedArguments, limits);
  counter.run();
  return counter.run();
}

}  // namespace schedcheck::prover
