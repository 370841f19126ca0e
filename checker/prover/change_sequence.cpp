#include "checker/prover/change_sequence.hpp"

#include <algorithm>
#include <functional>

#include "checker/prover/mutability.hpp"
#include "model/api/defaults.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck::prover {
namespace {

/// Applies the differences between `from` and `to` to `original`. `from` and `to` have only the
/// declared fields, so this keeps the undeclared fields of `original`.
Value withDifferences(const Value& original, const Value& from, const Value& to) {
  if (from == to ||
      (from.shape() == to.shape() && from.size() == 0 && equalIgnoringEmpty(from, to)))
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

}  // namespace

ChangeSequence::ChangeSequence(const SynthesisQuery& question,
                               const std::vector<ObjectKey>& targets, int numSteps,
                               const Bounds& bounds, const LiteralKeys& keys,
                               const search::Limits& limits)
    : values(smt, requestSumOf(question.setup.release)), question_(question) {
  ClusterState& start = states.emplace_back();
  for (const Object& object : question.objects)
    start.push_back(
        {object.name, true, constant(object.manifest, info(object.name.kind).type), &object});
  const auto newVariables = [&] {
    return &symbolicObjects_.emplace_back(values, bounds, keys, limits);
  };
  for (int step = 0; step < numSteps; ++step) addStep(targets, numSteps == 1, newVariables);
  for (const ClusterState& state : states) views.push_back(viewOf(state));
}

void ChangeSequence::addStep(const std::vector<ObjectKey>& targets, bool isOnlyStep,
                             const std::function<SymbolicObjects*()>& newVariables) {
  const ClusterState before = states.back();
  ClusterState after = before;
  std::vector<CandidateWrite> candidates;
  // The solver decides whether a write happens or deletes, unless this is the only step.
  const auto choice = [&](bool ifOnlyStep) {
    return isOnlyStep ? ifOnlyStep : smt.freshBool("step");
  };
  for (std::size_t i = 0; i < before.size(); ++i) {
    const ObjectState& now = before[i];
    if (now.original != nullptr && std::ranges::find(targets, now.name) == targets.end()) continue;
    const CandidateWrite& candidate = candidates.emplace_back(
        CandidateWrite{i, choice(true) & now.present, now.isPending() ? false : choice(false),
                       false, newVariables()});
    after[i].value = candidate.symbolicObjects->revise(
        now.value, updatesFor(now.name.kind, now.isPending()), {});
    after[i].present &= !(candidate.happens & candidate.deletes);
  }
  for (const ObjectKey& target : targets) {
    // The first of several steps does not create a node. The caller adjusts a new node to suit the
    // other plugins, and a later step would undo that.
    if (!target.name.empty() || (target.kind == Kind::Node && !isOnlyStep && steps.empty()))
      continue;
    const CandidateWrite& candidate = candidates.emplace_back(
        CandidateWrite{after.size(), choice(true), false, true, newVariables()});
    after.push_back(
        {target, candidate.happens, newObject(target.kind, before, *candidate.symbolicObjects)});
  }
  Formula any;
  for (const CandidateWrite& candidate : candidates) {
    smt.assume(!(any & candidate.happens));
    any |= candidate.happens;
  }
  smt.assume(any);
  steps.push_back(std::move(candidates));
  states.push_back(std::move(after));
}

void ChangeSequence::freeze() {
  // The invariants of a later state can read fields of an earlier one, so the later objects are
  // frozen first.
  std::for_each(symbolicObjects_.rbegin(), symbolicObjects_.rend(),
                std::mem_fn(&SymbolicObjects::freeze));
  for (const std::vector<CandidateWrite>& candidates : steps) {
    for (const CandidateWrite& candidate : candidates) {
      for (const auto& [name, mutableField] : candidate.symbolicObjects->mutableFields()) {
        smt.assume(implies(mutableField.changes, candidate.happens & !candidate.deletes));
        // A needless change to another field could make another plugin reject the pod.
        smt.prefer(SoftConstraint::Reproducible, !mutableField.changes);
      }
    }
  }
}

std::map<std::string, Formula> ChangeSequence::lastSteps() const {
  std::map<std::string, Formula> kinds;
  for (const CandidateWrite& candidate : steps.back()) {
    const ObjectKey& name = states.back()[candidate.index].name;
    const std::string subject = name == question_.pod.name ? "" : info(name.kind).name;
    kinds[subject + (candidate.creates ? "+" : "-")] |=
        candidate.happens & (candidate.deletes | candidate.creates);
    for (const auto& [path, mutableField] : candidate.symbolicObjects->mutableFields())
      kinds[subject + path] |= candidate.symbolicObjects->withOthersUnchanged(
          candidate.happens & !candidate.deletes, {path});
  }
  std::erase_if(kinds, [](const auto& entry) { return entry.second.is(false); });
  return kinds;
}

Formula ChangeSequence::isNameOfSome(const SymbolicString& text, Kind kind,
                                     const ClusterState& state) {
  return disjunction(state, [&](const ObjectState& object) {
    return object.name.kind == kind
               ? object.present & values.strings.equal(text, nameOf(object.value))
               : false;
  });
}

SymbolicPtr ChangeSequence::newObject(Kind itsKind, const ClusterState& state,
                                      SymbolicObjects& symbolicObjects) {
  StringTheory& strings = values.strings;
  const KindInfo& kind = info(itsKind);
  const SymbolicString name = strings.variable("name", "unnamed-");
  const SymbolicString ns =
      kind.namespaced ? strings.variable("namespace", "namespace-") : SymbolicString();
  smt.assume(!strings.isEmpty(name));
  smt.prefer(SoftConstraint::FewObjects, strings.isUnique(name));
  if (kind.namespaced) {
    smt.assume(isNameOfSome(ns, Kind::Namespace, state));
    smt.prefer(SoftConstraint::Simple, strings.equal(ns, question_.pod.name.ns));
  }
  for (const ObjectState& other : state) {
    if (other.name.kind == itsKind)
      smt.assume(!(other.present & strings.equal(name, nameOf(other.value)) &
                   strings.equal(ns, namespaceOf(other.value))));
  }
  Presets presets{{"apiVersion", ofString(Symbol(kind.apiVersion))},
                  {"kind", ofString(Symbol(kind.name))},
                  {"metadata.name", ofString(name)},
                  {"metadata.namespace", kind.namespaced ? ofString(ns) : null()},
                  {"metadata.uid", ofString(Symbol("new-" + std::to_string(states.size())))},
                  {"metadata.deletionTimestamp", null()}};
  if (itsKind == Kind::Pod) {
    const SymbolicString node = strings.variable("nodeName", "node-");
    smt.prefer(SoftConstraint::FewObjects, isNameOfSome(node, Kind::Node, state));
    smt.assume(isNameOfSome(node, Kind::Node, states.front()));
    presets["spec.nodeName"] = ofString(node);
  }
  return symbolicObjects.make(kind.type, "new", true, presets);
}

View ChangeSequence::viewOf(const ClusterState& state) {
  std::map<Kind, std::vector<Item>> items;
  std::vector<Item> pending;
  View view;
  for (const ObjectState& object : state) {
    if (object.name == question_.pod.name) view.pod = object.value;
    if (object.original != nullptr && object.original->finished) continue;
    Formula isSeen = object.present;
    if (object.name.kind == Kind::Pod && !object.isPending())
      isSeen &=
          isNameOfSome(field(object.value, Path{"spec", "nodeName"})->text, Kind::Node, state);
    (object.isPending() ? pending : items[object.name.kind]).push_back({isSeen, object.value});
  }
  std::map<Kind, SymbolicPtr> lists;
  for (auto& [kind, list] : items) lists[kind] = listOf(std::move(list));
  view.all = [lists](Kind kind) {
    return lists.contains(originalOf(kind)) ? lists.at(originalOf(kind)) : null();
  };
  view.pending = listOf(std::move(pending));
  return view;
}

std::optional<WriteSequence> ChangeSequence::writesIn(const z3::model& model) {
  StringConcretizer concretizer(values.strings, model);
  std::map<std::size_t, Object> written;
  WriteSequence writes;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const auto happening = std::ranges::find_if(
        steps[step], [&](const CandidateWrite& one) { return one.happens.holdsIn(model); });
    if (happening == steps[step].end()) return std::nullopt;
    const CandidateWrite& candidate = *happening;
    const ObjectState& revision = states[step + 1][candidate.index];
    const TypePtr& type = info(revision.name.kind).type;
    const Value after = concretize(revision.value, model, concretizer, type);
    Write& write = writes.emplace_back();
    if (candidate.creates) {
      write.after = withDefaults(Object(after.with({"metadata", "uid"}, {})));
    } else {
      write.before =
          written.contains(candidate.index) ? written.at(candidate.index) : *revision.original;
      const Value before =
          concretize(states[step][candidate.index].value, model, concretizer, type);
      if (!candidate.deletes.holdsIn(model))
        write.after = Object(withDifferences(write.before->manifest, withoutEmpty(before, *type),
                                             withoutEmpty(after, *type)));
    }
    if (write.after) written.insert_or_assign(candidate.index, *write.after);
  }
  return writes;
}

}  // namespace schedcheck::prover
