#include "checker/prover/change_synthesis.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>

#include "checker/prover/mutability.hpp"
#include "checker/prover/smt/solver.hpp"
#include "checker/prover/symbolic_object.hpp"
#include "model/api/defaults.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::prover {
namespace {

using Goal = ChangeQuestion::Goal;

constexpr Effort effortPerChange = 5'000'000;
/// Making a model plain takes dozens of queries, so it is left out where one takes more than this.
constexpr Effort effortIfEasy = 250'000;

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

/// An object as it is between two steps.
struct Revision {
  /// Of a new object, only the kind.
  ObjectKey name;
  Formula present = true;
  Sym value = null();
  /// As the input has it.
  const Object* original = nullptr;
};
using Snapshot = std::vector<Revision>;

/// What may happen to one object in one step.
struct Move {
  /// Of the object, in a snapshot.
  std::size_t index;
  Formula happens;
  Formula deletes;
  bool creates;
  Unknowns* unknowns;
};

class Synthesis {
 public:
  /// In each of the steps, one of the targets changes.
  Synthesis(const ChangeQuestion& question, const std::vector<ObjectKey>& targets, int steps,
            const Bounds& bounds, const LiteralKeys& keys, const search::Limits& limits)
      : question_(question),
        profile_(*question.setup.profileOf(question.pod)),
        program_(*profile_.plugins[question.plugin]->program()),
        limits_(limits),
        values_(theory_),
        translate_(values_, program_.module, constant(program_.arguments, program_.argumentType),
                   limits),
        deliver_(values_, EventRules::module(), null(), limits) {
    Snapshot& start = snapshots_.emplace_back();
    for (const Object& object : question.objects)
      start.push_back(
          {object.name, true, constant(object.manifest, info(object.name.kind).type), &object});
    const auto more = [&] {
      return &unknowns_.emplace_back(theory_, values_, bounds, keys, limits);
    };
    for (int step = 0; step < steps; ++step) addStep(targets, steps == 1, more);
    for (const Snapshot& snapshot : snapshots_) views_.push_back(viewOf(snapshot));
  }

  /// Of the last step.
  Formula formulaFor(Goal goal) {
    const std::size_t end = snapshots_.size() - 1;
    const bool resolves = goal == Goal::Resolves || goal == Goal::ResolvesSilently;
    Formula silent = true;
    for (const Move& move : steps_.back()) {
      if (goal == Goal::ResolvesSilently) silent &= !(move.happens & queues(move, end - 1, end));
      if (goal == Goal::BlocksSilently) silent &= !(move.happens & queues(move, end, end - 1));
    }
    if (silent.is(false)) return false;
    Formula some;
    Formula someBefore;
    for (std::size_t i = 0; i < snapshots_[end].size(); ++i) {
      const Revision& node = snapshots_[end][i];
      if (node.name.kind != Kind::Node ||
          (node.original != nullptr && !question_.nodes.contains(node.name.name)))
        continue;
      const Formula before = resolves ? accepts(end - 1, i) : false;
      some |= accepts(end, i) & !before;
      someBefore |= before;
    }
    if (end > 1) some &= !someBefore;
    return silent & (resolves ? some : !some);
  }

  const LiteralKeys& keysLookedUp() const { return values_.literalKeys; }

  /// One route for each kind of last step, by its object's kind, its verb and the part it changes.
  ChangeAnswer solve(const Formula& goal) {
    ChangeAnswer answer;
    if (goal.is(false)) return answer;
    freeze();
    auto solver = std::make_unique<Solver>(theory_);
    bool isEasy = true;
    const auto isPossible = [&](const Formula& wanted) {
      Answer result = solver->attempt({wanted}, limits_, isEasy ? effortIfEasy : effortPerChange);
      if (result == Answer::Unknown && std::exchange(isEasy, false)) {
        // A solver that is stopped while it takes in the facts forgets some of them.
        solver = std::make_unique<Solver>(theory_);
        result = solver->attempt({wanted}, limits_, effortPerChange);
      }
      answer.isSettled &= result != Answer::Unknown;
      return result == Answer::Possible;
    };
    const auto take = [&](const Formula& wanted) {
      if (!isPossible(wanted)) return;
      if (isEasy) solver->tidy(wanted, limits_, effortIfEasy);
      std::optional<Route> route = routeIn(solver->model());
      if (route) answer.routes.push_back(std::move(*route));
      answer.isSettled &= route.has_value();
    };
    if (!isPossible(goal)) return answer;
    for (const auto& [name, way] : lastSteps()) take(goal & way);
    if (answer.routes.empty()) take(goal);
    return answer;
  }

 private:
  void addStep(const std::vector<ObjectKey>& targets, bool isAlone,
               const std::function<Unknowns*()>& more) {
    const Snapshot before = snapshots_.back();
    Snapshot after = before;
    std::vector<Move> moves;
    const auto flag = [&](bool alone) { return isAlone ? alone : theory_.flag("step"); };
    for (std::size_t i = 0; i < before.size(); ++i) {
      const Revision& now = before[i];
      if (now.original != nullptr && std::ranges::find(targets, now.name) == targets.end())
        continue;
      const bool isPending = now.original != nullptr && now.original->isPending();
      const Move& move = moves.emplace_back(
          Move{i, flag(true) & now.present, isPending ? false : flag(false), false, more()});
      after[i].value = move.unknowns->revise(now.value, updatesFor(now.name.kind, isPending), {});
      after[i].present &= !(move.happens & move.deletes);
    }
    for (const ObjectKey& target : targets) {
      // What the other plugins ask of a new node is added later, which a second step would undo.
      if (!target.name.empty() || (target.kind == Kind::Node && !isAlone && steps_.empty()))
        continue;
      const Move& move = moves.emplace_back(Move{after.size(), flag(true), false, true, more()});
      after.push_back({target, move.happens, newObject(target.kind, before, *move.unknowns)});
    }
    Formula any;
    for (const Move& move : moves) {
      theory_.assume(!(any & move.happens));
      any |= move.happens;
    }
    theory_.assume(any);
    steps_.push_back(std::move(moves));
    snapshots_.push_back(std::move(after));
  }

  /// The rules of the API for a later revision can read fields of an earlier one.
  void freeze() {
    std::for_each(unknowns_.rbegin(), unknowns_.rend(), std::mem_fn(&Unknowns::freeze));
    for (const std::vector<Move>& moves : steps_) {
      for (const Move& move : moves) {
        for (const auto& [name, aspect] : move.unknowns->aspects()) {
          theory_.assume(implies(aspect.changes, move.happens & !move.deletes));
          // A needless change to another part could make another plugin reject the pod.
          theory_.wish(Wish::Stageable, !aspect.changes);
        }
      }
    }
  }

  std::map<std::string, Formula> lastSteps() const {
    std::map<std::string, Formula> ways;
    for (const Move& move : steps_.back()) {
      const ObjectKey& name = snapshots_.back()[move.index].name;
      const std::string subject = name == question_.pod.name ? "" : info(name.kind).name;
      ways[subject + (move.creates ? "+" : "-")] |= move.happens & (move.deletes | move.creates);
      for (const auto& [part, aspect] : move.unknowns->aspects()) {
        Formula alone = move.happens & !move.deletes;
        for (const auto& [otherPart, other] : move.unknowns->aspects())
          alone &= otherPart == part ? true : !other.changes;
        ways[subject + part] |= alone;
      }
    }
    std::erase_if(ways, [](const auto& way) { return way.second.is(false); });
    return ways;
  }

  static Text metadataOf(const Revision& object, const char* key) {
    return field(object.value, Path{"metadata", key})->text;
  }

  Formula isNameOfSome(const Text& text, Kind kind, const Snapshot& snapshot) {
    Formula any;
    for (const Revision& object : snapshot) {
      if (object.name.kind == kind)
        any |= object.present & values_.strings.equal(text, metadataOf(object, "name"));
    }
    return any;
  }

  Sym newObject(Kind itsKind, const Snapshot& snapshot, Unknowns& unknowns) {
    Strings& strings = values_.strings;
    const KindInfo& kind = info(itsKind);
    const Text name = strings.variable("name", "unnamed-");
    const Text space = kind.namespaced ? strings.variable("namespace", "namespace-") : Text();
    theory_.assume(!strings.isEmpty(name));
    theory_.wish(Wish::FewObjects, strings.isUnique(name));
    if (kind.namespaced) {
      theory_.assume(isNameOfSome(space, Kind::Namespace, snapshot));
      theory_.wish(Wish::Plain, strings.equal(space, question_.pod.name.space));
    }
    for (const Revision& other : snapshot) {
      if (other.name.kind == itsKind)
        theory_.assume(!(other.present & strings.equal(name, metadataOf(other, "name")) &
                         strings.equal(space, metadataOf(other, "namespace"))));
    }
    Presets presets{{"apiVersion", ofText(Symbol(kind.apiVersion))},
                    {"kind", ofText(Symbol(kind.name))},
                    {"metadata.name", ofText(name)},
                    {"metadata.namespace", kind.namespaced ? ofText(space) : null()},
                    {"metadata.uid", ofText(Symbol("new-" + std::to_string(snapshots_.size())))},
                    {"metadata.deletionTimestamp", null()}};
    if (itsKind == Kind::Pod) {
      const Text node = strings.variable("nodeName", "node-");
      theory_.wish(Wish::FewObjects, isNameOfSome(node, Kind::Node, snapshot));
      theory_.assume(isNameOfSome(node, Kind::Node, snapshots_.front()));
      presets["spec.nodeName"] = ofText(node);
    }
    return unknowns.make(kind.type, "new", true, presets);
  }

  View viewOf(const Snapshot& snapshot) {
    std::map<Kind, std::vector<Item>> items;
    std::vector<Item> pending;
    View view;
    for (const Revision& object : snapshot) {
      if (object.name == question_.pod.name) view.pod = object.value;
      if (object.original != nullptr && object.original->finished) continue;
      const bool isPending = object.original != nullptr && object.original->isPending();
      Formula isSeen = object.present;
      if (object.name.kind == Kind::Pod && !isPending)
        isSeen &=
            isNameOfSome(field(object.value, Path{"spec", "nodeName"})->text, Kind::Node, snapshot);
      (isPending ? pending : items[object.name.kind]).push_back({isSeen, object.value});
    }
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

  Formula accepts(std::size_t snapshot, std::size_t index) {
    if (index >= snapshots_[snapshot].size()) return false;
    const View& view = views_[snapshot];
    const Sym& node = snapshots_[snapshot][index].value;
    Formula refuses;
    Formula skips;
    for (const auto& [point, rules] : program_.rules) {
      if (point == ExtensionPoint::PostFilter || point > ExtensionPoint::Permit ||
          !profile_.runs(question_.plugin, point))
        continue;
      Outcome outcome;
      apply(rules, view, node, std::vector(concernsNode(point) ? 1 : 0, node), true, outcome);
      refuses |= point == ExtensionPoint::Filter ? outcome.refuses & !skips : outcome.refuses;
      skips |= outcome.skips;
    }
    return snapshots_[snapshot][index].present & !refuses;
  }

  /// Whether the move, taken from one snapshot to the other, queues the pod.
  Formula queues(const Move& move, std::size_t from, std::size_t to) {
    const auto at = [&](std::size_t snapshot) {
      return move.index < snapshots_[snapshot].size() ? snapshots_[snapshot][move.index].value
                                                      : null();
    };
    const ObjectKey& name = snapshots_.back()[move.index].name;
    Formula written = queues(name, at(from), at(to), views_[to]);
    if (move.deletes.is(false)) return written;
    return (move.deletes & queues(name, at(from), null(), views_[to])) |
           ((!move.deletes) & written);
  }

  /// Whether some event of the write reaches a registration of the plugin whose hint says Queue.
  Formula queues(const ObjectKey& target, const Sym& before, const Sym& after, const View& view) {
    const EventRules& delivery = question_.setup.delivery;
    const std::array parameters{before, after};
    std::vector<std::pair<ActionType, Formula>> actions{
        {after == null() ? action::remove : action::add, true}};
    if (before != null() && after != null()) {
      Formula isPlain = target.kind != Kind::Node;
      actions.clear();
      for (const EventRules::Test& test : delivery.tests(target.kind))
        isPlain &= !actions.emplace_back(test.action, deliver_(*test.when, view, parameters)->truth)
                        .second;
      actions.emplace_back(action::update, isPlain);
    }
    Scope scope = target.kind == Kind::Pod ? Scope::AssignedPod : Scope::Whole;
    if (target == question_.pod.name) scope = Scope::UnschedulablePod;
    Formula any;
    for (const auto& [action, happens] : actions) {
      for (const auto& [plugin, registration, index] : profile_.subscriptions) {
        if (plugin != question_.plugin || !registration.event.matches({target.kind, scope, action}))
          continue;
        const bool isAsked = registration.hasFunction && delivery.asksHints;
        any |= happens &
               (isAsked ? translate_(program_.hints.at(index), view, parameters)->truth : true);
      }
    }
    return any;
  }

  /// None if the model breaks the facts, as that of a solver that was once stopped can.
  std::optional<Route> routeIn(const z3::model& model) {
    Spelling spelling(values_.strings, model);
    std::map<std::size_t, Object> written;
    Route route;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      const auto happening = std::ranges::find_if(
          steps_[step], [&](const Move& one) { return one.happens.holdsIn(model); });
      if (happening == steps_[step].end()) return std::nullopt;
      const Move& move = *happening;
      const Revision& revision = snapshots_[step + 1][move.index];
      const TypePtr& type = info(revision.name.kind).type;
      const Value after = concrete(revision.value, model, spelling, type);
      Write& write = route.emplace_back();
      if (move.creates) {
        write.after = withDefaults(Object(after.with({"metadata", "uid"}, {})));
      } else {
        write.before = written.contains(move.index) ? written.at(move.index) : *revision.original;
        const Value before = concrete(snapshots_[step][move.index].value, model, spelling, type);
        if (!move.deletes.holdsIn(model))
          write.after = Object(withDifferences(write.before->manifest, withoutEmpty(before, *type),
                                               withoutEmpty(after, *type)));
      }
      if (write.after) written.insert_or_assign(move.index, *write.after);
    }
    return route;
  }

  const ChangeQuestion& question_;
  const Profile& profile_;
  const CompiledPlugin& program_;
  const search::Limits& limits_;
  // Declared first, they outlive every formula.
  SmtContext theory_;
  Values values_;
  std::deque<Unknowns> unknowns_;
  Translator translate_;
  Translator deliver_;
  /// There is one more than there are steps. An object has the same position in each.
  std::vector<Snapshot> snapshots_;
  std::vector<View> views_;
  std::vector<std::vector<Move>> steps_;
};

}  // namespace

ChangeAnswer synthesize(const ChangeQuestion& question, const std::vector<ObjectKey>& targets,
                        int steps, Goal goal, const search::Limits& limits) {
  const CompiledPlugin& program =
      *question.setup.profileOf(question.pod)->plugins[question.plugin]->program();
  LiteralKeys keys;
  int longest = 0;
  for (const Object& object : question.objects) {
    if (std::ranges::find(targets, object.name) != targets.end())
      measure(object.manifest, *info(object.name.kind).type, keys, longest);
  }
  int count = 1;
  for (const auto& [point, rules] : program.rules) {
    for (const Rule* rule : flattened(rules))
      count = std::max(count, largestCountIn(rule->condition, program.module));
  }
  for (const auto& [index, hint] : program.hints)
    count = std::max(count, largestCountIn(hint, program.module));
  Bounds bounds;
  bounds.terms = std::max(longest + 2, count + 1);
  bounds.inner = std::max(longest, 2);
  try {
    // A first translation tells which keys the plugin looks up in the target's maps.
    Synthesis first(question, targets, steps, bounds, keys, limits);
    first.formulaFor(goal);
    for (const auto& [pool, literals] : first.keysLookedUp())
      keys[pool].insert(literals.begin(), literals.end());
    if (steps > 1) {
      // Two revisions of a map have to agree on its keys, so they get only literal ones.
      bounds.keys = 0;
      for (auto& [pool, literals] : keys) literals.insert("example.com/other");
    }
    Synthesis second(question, targets, steps, bounds, keys, limits);
    return second.solve(second.formulaFor(goal));
  } catch (const LimitReached&) {
    return {{}, false};
  }
}

}  // namespace schedcheck::prover
