#include "checker/prover/change_synthesis.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "checker/prover/change_sequence.hpp"
#include "checker/prover/smt/solver.hpp"
#include "checker/prover/symbolic_plugin.hpp"

namespace schedcheck::prover {
namespace {

using Goal = SynthesisQuery::Goal;

constexpr ResourceLimit limitPerChange = 5'000'000;
/// Simplifying a model takes dozens of queries, so it is skipped once a query has exceeded this
/// limit.
constexpr ResourceLimit limitIfEasy = 250'000;

/// Adds the keys of every map in the value to `keys`, and raises `longest` to the length of its
/// longest list.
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

/// The largest integer literal in the expression that is at most `largestBound`. A rule that counts
/// items compares the count with such a literal, so lists have to be able to exceed it.
int largestCountIn(const Expr& expr, const Module& module) {
  const Number number = expr.literal.number();
  int most =
      number.isWhole() && number <= Number::of(largestBound) ? static_cast<int>(number.whole()) : 0;
  for (const Expr& operand : expr.operands) most = std::max(most, largestCountIn(operand, module));
  if (expr.op != Op::Function) return most;
  return std::max(most, largestCountIn(module.function(expr.index).body, module));
}

/// States the goal as a formula over a ChangeSequence, and solves it.
class Synthesis {
 public:
  Synthesis(const SynthesisQuery& question, const std::vector<ObjectKey>& targets, int steps,
            const Bounds& bounds, const LiteralKeys& keys, const search::Limits& limits)
      : question_(question),
        profile_(*question.setup.profileOf(question.pod)),
        program_(*profile_.plugins[question.plugin]->compiled()),
        limits_(limits),
        sequence_(question, targets, steps, bounds, keys, limits),
        translate_(sequence_.values, program_.module,
                   constant(program_.arguments, program_.argumentType), limits),
        translateEventRule_(sequence_.values, EventRules::module(), null(), limits) {}

  /// The formula that the last step achieves the goal.
  Formula formulaFor(Goal goal) {
    const std::size_t end = sequence_.states.size() - 1;
    const bool resolves = goal == Goal::Resolves || goal == Goal::ResolvesSilently;
    Formula noWakeup = true;
    for (const CandidateWrite& candidate : sequence_.steps.back()) {
      if (goal == Goal::ResolvesSilently)
        noWakeup &= !(candidate.happens & queues(candidate, end - 1, end));
      if (goal == Goal::BlocksSilently)
        noWakeup &= !(candidate.happens & queues(candidate, end, end - 1));
    }
    if (noWakeup.is(false)) return false;
    Formula some;
    Formula someBefore;
    for (std::size_t i = 0; i < sequence_.states[end].size(); ++i) {
      const ObjectState& node = sequence_.states[end][i];
      if (node.name.kind != Kind::Node ||
          (node.original != nullptr && !question_.nodes.contains(node.name.name)))
        continue;
      const Formula before = resolves ? accepts(end - 1, i) : false;
      some |= accepts(end, i) & !before;
      someBefore |= before;
    }
    if (end > 1) some &= !someBefore;
    return noWakeup & (resolves ? some : !some);
  }

  const LiteralKeys& keysLookedUp() const { return sequence_.values.literalKeys; }

  /// Finds one solution for each kind of last step (see ChangeSequence::lastSteps).
  SynthesisResult solve(const Formula& goal) {
    SynthesisResult answer;
    if (goal.is(false)) return answer;
    sequence_.freeze();
    auto solver = std::make_unique<Solver>(sequence_.smt);
    bool isEasy = true;
    const auto isSatisfiable = [&](const Formula& wanted) {
      SatResult result = solver->check({wanted}, limits_, isEasy ? limitIfEasy : limitPerChange);
      if (result == SatResult::Unknown && std::exchange(isEasy, false)) {
        // Z3 can lose assertions if it is stopped while it internalizes them, so the retry needs a
        // new solver.
        solver = std::make_unique<Solver>(sequence_.smt);
        result = solver->check({wanted}, limits_, limitPerChange);
      }
      answer.isComplete &= result != SatResult::Unknown;
      return result == SatResult::Sat;
    };
    const auto take = [&](const Formula& wanted) {
      if (!isSatisfiable(wanted)) return;
      if (isEasy) solver->simplifyModel(wanted, limits_, limitIfEasy);
      std::optional<WriteSequence> writes = sequence_.writesIn(solver->model());
      if (writes) answer.solutions.push_back(std::move(*writes));
      answer.isComplete &= writes.has_value();
    };
    if (!isSatisfiable(goal)) return answer;
    for (const auto& [name, kindOfStep] : sequence_.lastSteps()) take(goal & kindOfStep);
    if (answer.solutions.empty()) take(goal);
    return answer;
  }

 private:
  /// The result of the rules at one extension point, as far as they have been applied.
  struct RuleResult {
    /// No rule has applied yet.
    Formula isOpen = true;
    Formula rejects = false;
    Formula skips = false;
  };

  void apply(std::span<const Rule> rules, const View& view, const SymbolicPtr& node,
             std::vector<SymbolicPtr> parameters, const Formula& reached, RuleResult& result) {
    for (const Rule& rule : rules) {
      const SymbolicPtr value = translate_(rule.condition, view, parameters);
      for (const Item& item : value->items) {
        parameters.push_back(item.value);
        apply(rule.inner, view, node, parameters, reached & item.present, result);
        parameters.pop_back();
      }
      const Formula answers = result.isOpen & reached & value->truth;
      result.isOpen &= !answers;
      const SymbolicPtr names = rule.nodes ? translate_(*rule.nodes, view, parameters) : null();
      const Formula isNamed = disjunction(names->items, [&](const Item& one) {
        return one.present &
               sequence_.values.equivalent(one.value, field(node, Path{"metadata", "name"}));
      });
      (rule.status.code == Code::Skip ? result.skips : result.rejects) |= answers & !isNamed;
    }
  }

  /// The plugin accepts the pod, in the given state, on the node with this index.
  Formula accepts(std::size_t state, std::size_t index) {
    if (index >= sequence_.states[state].size()) return false;
    const View& view = sequence_.views[state];
    const SymbolicPtr& node = sequence_.states[state][index].value;
    Formula rejects;
    Formula skips;
    for (const auto& [point, rules] : program_.rules) {
      if (!decidesFeasibility(point) || !profile_.runs(question_.plugin, point)) continue;
      RuleResult result;
      apply(rules, view, node, std::vector(concernsNode(point) ? 1 : 0, node), true, result);
      rejects |= point == ExtensionPoint::Filter ? result.rejects & !skips : result.rejects;
      skips |= result.skips;
    }
    return sequence_.states[state][index].present & !rejects;
  }

  /// The write requeues the pod, if it is taken to lead from state `from` to state `to`.
  Formula queues(const CandidateWrite& candidate, std::size_t from, std::size_t to) {
    const auto at = [&](std::size_t state) {
      return candidate.index < sequence_.states[state].size()
                 ? sequence_.states[state][candidate.index].value
                 : null();
    };
    const ObjectKey& name = sequence_.states.back()[candidate.index].name;
    Formula written = queues(name, at(from), at(to), sequence_.views[to]);
    if (candidate.deletes.is(false)) return written;
    return (candidate.deletes & queues(name, at(from), null(), sequence_.views[to])) |
           ((!candidate.deletes) & written);
  }

  /// Some event of the write matches a registration of the plugin whose hint returns Queue.
  Formula queues(const ObjectKey& target, const SymbolicPtr& before, const SymbolicPtr& after,
                 const View& view) {
    const EventRules& eventRules = question_.setup.eventRules;
    const std::array parameters{before, after};
    std::vector<std::pair<ActionType, Formula>> actions{
        {after == null() ? action::remove : action::add, true}};
    if (before != null() && after != null()) {
      Formula isPlain = target.kind != Kind::Node;
      actions.clear();
      for (const EventRules::Test& test : eventRules.tests(target.kind))
        isPlain &= !actions
                        .emplace_back(test.action,
                                      translateEventRule_(*test.when, view, parameters)->truth)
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
        const bool isAsked = registration.hasFunction && eventRules.asksHints;
        any |= happens &
               (isAsked ? translate_(program_.hints.at(index), view, parameters)->truth : true);
      }
    }
    return any;
  }

  const SynthesisQuery& question_;
  const Profile& profile_;
  const CompiledPlugin& program_;
  const search::Limits& limits_;
  /// It owns the Z3 context, so it is declared before the translators, which hold formulas.
  ChangeSequence sequence_;
  Translator translate_;
  Translator translateEventRule_;
};

}  // namespace

SynthesisResult synthesize(const SynthesisQuery& question, const std::vector<ObjectKey>& targets,
                           int steps, Goal goal, const search::Limits& limits) {
  const CompiledPlugin& program =
      *question.setup.profileOf(question.pod)->plugins[question.plugin]->compiled();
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
    // A first translation shows which keys the plugin looks up in the maps of the targets.
    Synthesis first(question, targets, steps, bounds, keys, limits);
    first.formulaFor(goal);
    for (const auto& [valueType, literals] : first.keysLookedUp())
      keys[valueType].insert(literals.begin(), literals.end());
    if (steps > 1) {
      // Each write has its own key universes, which must agree with those of the other steps. So
      // all keys are literals, with one extra key that stands for any other.
      bounds.keys = 0;
      for (auto& [valueType, literals] : keys) literals.insert("example.com/other");
    }
    Synthesis second(question, targets, steps, bounds, keys, limits);
    return second.solve(second.formulaFor(goal));
  } catch (const LimitReached&) {
    return {{}, false};
  }
}

}  // namespace schedcheck::prover
