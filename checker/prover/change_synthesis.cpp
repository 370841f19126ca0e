#include "checker/prover/change_synthesis.hpp"

#include <algorithm>

#include "checker/changes/mutability.hpp"
#include "checker/prover/solver.hpp"
#include "checker/prover/unknowns.hpp"
#include "model/defaults.hpp"
#include "reference/program.hpp"

namespace schedcheck::prover {
namespace {

using Goal = ChangeQuestion::Goal;

constexpr Effort effortPerChange = 5'000'000;

/// The keys of every map in the value, and the length of its longest list.
void measure(const Value& value, const Type& type, LiteralKeys& keys, int& longest) {
  if (type.shape == Type::Shape::Map)
    keys[type.element->name].insert(value.keys().begin(), value.keys().end());
  if (type.shape == Type::Shape::List) longest = std::max(longest, static_cast<int>(value.size()));
  for (const Value& item : type.element ? value.items() : std::span<const Value>())
    measure(item, *type.element, keys, longest);
  for (const auto& [name, inner] : type.fields) {
    if (value.has(name)) measure(value[name], *inner, keys, longest);
  }
}

/// The largest small number in the expression. A rule that counts items compares with one.
int largestCountIn(const Expr& expr, const Module& module) {
  const Number number = expr.literal.number();
  int most =
      number.isWhole() && number <= Number::of(largestBound) ? static_cast<int>(number.whole()) : 0;
  for (const Expr& operand : expr.operands) most = std::max(most, largestCountIn(operand, module));
  if (expr.op != Op::Function) return most;
  return std::max(most, largestCountIn(module.function(expr.index).body, module));
}

/// `original` with the differences between two forms of it that have only the declared fields.
Value withDifferences(const Value& original, const Value& from, const Value& to) {
  if (from == to || (from.shape() == to.shape() && from.size() == 0 && alike(from, to)))
    return original;
  if (from.isList() && to.isList() && from.size() == to.size() && original.size() == to.size()) {
    std::vector<Value> items;
    for (std::size_t i = 0; i < to.size(); ++i)
      items.push_back(withDifferences(original.items()[i], from.items()[i], to.items()[i]));
    return Value::list(std::move(items));
  }
  if (!from.isMap() || !to.isMap()) return to;
  Value result = original;
  for (const Value* side : {&from, &to}) {
    for (const Symbol key : side->keys())
      result = result.with({key}, withDifferences(original[key], from[key], to[key]));
  }
  return result;
}

class Synthesis {
 public:
  Synthesis(const ChangeQuestion& question, const Name& target, const Bounds& bounds,
            const LiteralKeys& keys, const search::Limits& limits)
      : question_(question),
        profile_(*question.setup.profileOf(question.pod)),
        program_(*profile_.plugins[question.plugin]->program()),
        target_(target),
        limits_(limits),
        values_(theory_),
        unknowns_(theory_, values_, bounds, keys, limits),
        translate_(values_, program_.module, constant(program_.arguments, program_.argumentType),
                   limits),
        deliver_(values_, Delivery::module(), null(), limits) {
    for (const Object& object : question.objects) {
      constants_.push_back(constant(object.manifest, info(object.name.kind).type));
      if (object.name == target)
        std::tie(current_, before_) = std::pair(&object, constants_.back());
    }
    after_ = current_ == nullptr
                 ? newObject()
                 : unknowns_.revise(before_, updatesFor(target.kind, current_->isPending()), {});
    views_ = {viewWith(before_), viewWith(after_)};
  }

  Formula formulaFor(Goal goal) {
    const bool resolves = goal == Goal::Resolves || goal == Goal::ResolvesSilently;
    Formula some;
    for (std::size_t i = 0; i < constants_.size(); ++i) {
      const Object& node = question_.objects[i];
      if (!node.is(Kind::Node) || !question_.nodes.contains(node.name.name)) continue;
      const Formula now = accepts(views_[1], &node == current_ ? after_ : constants_[i]);
      some |= resolves ? now & !accepts(views_[0], constants_[i]) : now;
    }
    if (current_ == nullptr && target_.kind == Kind::Node) some |= accepts(views_[1], after_);
    if (goal == Goal::ResolvesSilently) return some & !queues(before_, after_, views_[1]);
    if (goal == Goal::BlocksSilently) return (!some) & !queues(after_, before_, views_[0]);
    return resolves ? some : !some;
  }

  const LiteralKeys& keysLookedUp() const { return values_.literalKeys; }

  ChangeAnswer solve(const Formula& goal) {
    ChangeAnswer answer;
    if (goal.is(false)) return answer;
    unknowns_.freeze();
    Solver solver(theory_);
    const auto isPossible = [&](const Formula& wanted) {
      const Answer result = solver.attempt({wanted}, limits_, effortPerChange);
      answer.isSettled &= result != Answer::Unknown;
      return result == Answer::Possible;
    };
    const auto take = [&](const Formula& wanted) {
      if (!isPossible(wanted)) return;
      solver.tidy(wanted, limits_, effortPerChange);
      answer.objects.push_back(objectIn(solver.model()));
    };
    if (!isPossible(goal)) return answer;
    for (const auto& [name, aspect] : unknowns_.aspects()) {
      Formula alone = goal;
      for (const auto& [otherName, other] : unknowns_.aspects())
        alone &= otherName == name ? true : !other.changes;
      take(alone);
    }
    if (answer.objects.empty()) take(goal);
    return answer;
  }

 private:
  Formula isNameOfSome(const Text& text, Kind kind) {
    Formula any;
    for (const Object& object : question_.objects) {
      if (object.is(kind)) any |= values_.strings.equal(text, object.name.name);
    }
    return any;
  }

  Sym newObject() {
    Strings& strings = values_.strings;
    const KindInfo& kind = info(target_.kind);
    const Text name = strings.variable("name", "unnamed-");
    const Text space = kind.namespaced ? strings.variable("namespace", "namespace-") : Text();
    theory_.assume(!strings.isEmpty(name));
    theory_.wish(Wish::FewObjects, strings.isUnique(name));
    if (kind.namespaced) {
      theory_.assume(isNameOfSome(space, Kind::Namespace));
      theory_.wish(Wish::Plain, strings.equal(space, question_.pod.name.space));
    }
    for (const Object& other : question_.objects) {
      if (other.is(target_.kind))
        theory_.assume(
            !(strings.equal(name, other.name.name) & strings.equal(space, other.name.space)));
    }
    Presets presets{{"apiVersion", ofText(Symbol(kind.apiVersion))},
                    {"kind", ofText(Symbol(kind.name))},
                    {"metadata.name", ofText(name)},
                    {"metadata.namespace", kind.namespaced ? ofText(space) : null()},
                    {"metadata.uid", ofText(Symbol("new"))},
                    {"metadata.deletionTimestamp", null()}};
    if (target_.kind == Kind::Pod) {
      const Text node = strings.variable("nodeName", "node-");
      theory_.assume(isNameOfSome(node, Kind::Node));
      presets["spec.nodeName"] = ofText(node);
    }
    return unknowns_.make(kind.type, "new", true, presets);
  }

  /// The cluster in which the target is this value, or is not there if that is null.
  View viewWith(const Sym& subject) const {
    std::map<Kind, std::vector<Item>> items;
    std::vector<Item> pending;
    View view;
    for (std::size_t i = 0; i < constants_.size(); ++i) {
      const Object& object = question_.objects[i];
      const Sym& value = &object == current_ ? subject : constants_[i];
      if (object.name == question_.pod.name) view.pod = value;
      if (!object.finished)
        (object.isPending() ? pending : items[object.name.kind]).push_back({true, value});
    }
    if (current_ == nullptr && subject != null()) items[target_.kind].push_back({true, subject});
    std::map<Kind, Sym> lists;
    for (auto& [kind, list] : items) lists[kind] = listOf(std::move(list));
    view.all = [lists](Kind kind) {
      return lists.contains(originalOf(kind)) ? lists.at(originalOf(kind)) : null();
    };
    view.pending = listOf(std::move(pending));
    return view;
  }

  /// What the rules at one point have come to so far.
  struct Outcome {
    Formula isOpen = true;
    Formula refuses = false;
    Formula skips = false;
  };

  void apply(std::span<const Rule> rules, const View& view, const Sym& node,
             std::vector<Sym> parameters, const Formula& reached, Outcome& outcome) {
    for (const Rule& rule : rules) {
      const Sym value = translate_(rule.condition, view, parameters);
      for (const Item& item : value->items) {
        parameters.push_back(item.value);
        apply(rule.inner, view, node, parameters, reached & item.present, outcome);
        parameters.pop_back();
      }
      const Formula answers = outcome.isOpen & reached & value->truth;
      outcome.isOpen &= !answers;
      Formula isNamed;
      const Sym names = rule.nodes ? translate_(*rule.nodes, view, parameters) : null();
      for (const Item& one : names->items)
        isNamed |= one.present & values_.alike(one.value, field(node, Path{"metadata", "name"}));
      (rule.status.code == Code::Skip ? outcome.skips : outcome.refuses) |= answers & !isNamed;
    }
  }

  Formula accepts(const View& view, const Sym& node) {
    Formula refuses;
    Formula skips;
    for (const auto& [point, rules] : program_.rules) {
      if (point == Point::PostFilter || point > Point::Permit ||
          !profile_.runs(question_.plugin, point))
        continue;
      Outcome outcome;
      apply(rules, view, node, std::vector(concernsNode(point) ? 1 : 0, node), true, outcome);
      refuses |= point == Point::Filter ? outcome.refuses & !skips : outcome.refuses;
      skips |= outcome.skips;
    }
    return !refuses;
  }

  /// Whether some event of the write reaches a registration of the plugin whose hint says Queue.
  Formula queues(const Sym& before, const Sym& after, const View& view) {
    const Delivery& delivery = question_.setup.delivery;
    const std::array parameters{before, after};
    std::vector<std::pair<Actions, Formula>> actions{
        {after == null() ? action::remove : action::add, true}};
    if (before != null() && after != null()) {
      Formula isPlain = target_.kind != Kind::Node;
      actions.clear();
      for (const Delivery::Test& test : delivery.tests(target_.kind))
        isPlain &= !actions.emplace_back(test.action, deliver_(*test.when, view, parameters)->truth)
                        .second;
      actions.emplace_back(action::update, isPlain);
    }
    Scope scope = target_.kind == Kind::Pod ? Scope::AssignedPod : Scope::Whole;
    if (target_ == question_.pod.name) scope = Scope::UnschedulablePod;
    Formula any;
    for (const auto& [action, happens] : actions) {
      for (const auto& [plugin, registration, index] : profile_.subscriptions) {
        if (plugin != question_.plugin ||
            !registration.event.matches({target_.kind, scope, action}))
          continue;
        const bool isAsked = registration.hasFunction && delivery.asksHints;
        any |= happens &
               (isAsked ? translate_(program_.hints.at(index), view, parameters)->truth : true);
      }
    }
    return any;
  }

  Object objectIn(const z3::model& model) {
    Spelling spelling(values_.strings, model);
    const TypePtr& type = info(target_.kind).type;
    const Value after = concrete(after_, model, spelling, type);
    if (current_ == nullptr) return withDefaults(Object(after.with({"metadata", "uid"}, {})));
    return Object(withDifferences(current_->manifest,
                                  withoutEmpty(concrete(before_, model, spelling, type), *type),
                                  withoutEmpty(after, *type)));
  }

  const ChangeQuestion& question_;
  const Profile& profile_;
  const Program& program_;
  Name target_;
  const search::Limits& limits_;
  // Declared first, they outlive every formula.
  Theory theory_;
  Values values_;
  Unknowns unknowns_;
  Translator translate_;
  Translator deliver_;
  std::vector<Sym> constants_;
  const Object* current_ = nullptr;
  Sym before_ = null();
  Sym after_;
  std::array<View, 2> views_;
};

}  // namespace

ChangeAnswer synthesize(const ChangeQuestion& question, const Name& target, Goal goal,
                        const search::Limits& limits) {
  const Program& program =
      *question.setup.profileOf(question.pod)->plugins[question.plugin]->program();
  LiteralKeys keys;
  int longest = 0;
  for (const Object& object : question.objects) {
    if (object.name == target) measure(object.manifest, *info(target.kind).type, keys, longest);
  }
  int count = 1;
  for (const auto& [point, rules] : program.rules) {
    for (const Rule* rule : flattened(rules))
      count = std::max(count, largestCountIn(rule->condition, program.module));
  }
  Bounds bounds;
  bounds.terms = std::max(longest + 2, count + 1);
  bounds.inner = std::max(longest, 2);
  try {
    // A first translation tells which keys the plugin looks up in the target's maps.
    Synthesis first(question, target, bounds, keys, limits);
    first.formulaFor(goal);
    for (const auto& [pool, literals] : first.keysLookedUp())
      keys[pool].insert(literals.begin(), literals.end());
    Synthesis second(question, target, bounds, keys, limits);
    return second.solve(second.formulaFor(goal));
  } catch (const LimitReached&) {
    return {{}, false};
  }
}

}  // namespace schedcheck::prover
