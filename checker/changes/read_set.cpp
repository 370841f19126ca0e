#include "checker/changes/read_set.hpp"

#include "checker/changes/tracer.hpp"
#include "model/api/pod_requests.hpp"
#include "model/expression/read_set.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using tracing::Traced;
using tracing::Tracer;

/// Traces every rule, and returns the ways to flip those that refuse the pod.
tracing::Flips traceRules(std::span<const Rule> rules, Tracer& trace,
                          std::vector<Traced> parameters) {
  tracing::Flips repairs;
  for (const Rule& rule : rules) {
    const Traced result = trace(rule.condition, parameters);
    if (rule.nodes) trace.compareWithNodeNames(trace(*rule.nodes, parameters));
    if (rule.inner.empty()) {
      if (result.value.truth() && rule.status.code != Code::Skip)
        tracing::add(repairs, result.flips);
      continue;
    }
    for (const tracing::Member& member : trace.membersOf(result)) {
      parameters.push_back(member.item);
      const tracing::Flips inner = traceRules(rule.inner, trace, parameters);
      if (member.isPresent) tracing::add(repairs, inner);
      parameters.pop_back();
    }
  }
  return repairs;
}

/// A hint is asked about an object that may be any of its kind, or the pod itself.
void traceHints(const CompiledPlugin& program, Tracer& trace) {
  const auto traceOn = [&](const Expr& hint, Kind kind) {
    trace(hint, std::vector(2, trace.unknownObject(kind)));
    if (kind == Kind::Pod) trace(hint, std::vector(2, trace.pod()));
  };
  for (const auto& [index, hint] : program.hints) {
    const ClusterEvent event = program.registrations[index].event;
    if (event.scope != Scope::Wildcard) traceOn(hint, event.kind);
  }
  for (const auto& [copy, activation] : program.copies) {
    if (activation) traceOn(*activation, originalOf(copy));
  }
}

}  // namespace

const FieldUses& ReadSet::of(Kind kind) const {
  static const FieldUses none;
  const auto at = ofKind.find(kind);
  return at == ofKind.end() ? none : at->second;
}

void ReadSet::addObjectsOf(const ReadSet& other) {
  listedKinds.insert(other.listedKinds.begin(), other.listedKinds.end());
  lookedUp.insert(other.lookedUp.begin(), other.lookedUp.end());
  for (const auto& [kind, uses] : other.ofKind) {
    for (const auto& [pattern, use] : uses) {
      FieldUse& own = ofKind[kind].try_emplace(pattern, use).first->second;
      for (const Value& value : use.comparedWith) appendUnique(own.comparedWith, value);
    }
  }
}

void addReads(const Plugin& plugin, const Object& pod, const Snapshot& cluster, Depth depth,
              ReadSet& reads, const search::Limits& limits) {
  const CompiledPlugin* program = plugin.program();
  if (program == nullptr) {
    Reads noted;
    plugin.noteReads(pod, cluster, noted);
    return reads.listedKinds.merge(noted.collections);
  }
  Tracer trace(*program, pod, cluster, depth, reads, limits);
  for (const auto& [point, rules] : program->rules) {
    if (!concernsNode(point)) {
      traceRules(rules, trace, {});
      continue;
    }
    for (const tracing::Member& node : trace.membersOf(trace.collection(Kind::Node)))
      traceRules(rules, trace, {node.item});
  }
  if (program->activate) trace(*program->activate, {trace.unknownObject(Kind::Pod)});
  if (depth == Depth::Everything) traceHints(*program, trace);
}

std::vector<FieldEdit> repairsOf(const Plugin& plugin, const Object& pod, const Snapshot& cluster,
                                 const ObjectKey& node, const search::Limits& limits) {
  std::vector<FieldEdit> edits;
  if (plugin.program() == nullptr) return edits;
  ReadSet ignored;
  Tracer trace(*plugin.program(), pod, cluster, Depth::Rules, ignored, limits);
  for (const auto& [point, rules] : plugin.program()->rules) {
    if (!concernsNode(point)) continue;
    for (const tracing::Flip* flip : traceRules(rules, trace, {trace.object(node)})) {
      if (flip->object->object == node && !flip->deletes()) edits.push_back(flip->edit());
    }
  }
  return edits;
}

std::set<Symbol> namesComparedIn(const ReadSet& reads) {
  std::set<Symbol> names;
  const FieldUses& uses = reads.of(Kind::Node);
  if (const auto use = uses.find({"metadata", "name"}); use != uses.end()) {
    for (const Value& name : use->second.comparedWith) names.insert(name.symbol());
  }
  for (const ObjectKey& name : reads.lookedUp) {
    if (name.kind == Kind::Node) names.insert(name.name);
  }
  return names;
}

Value readPart(const Object& object, const FieldUses& uses) {
  const Value requests = object.is(Kind::Pod) ? podRequests(object.manifest) : Value();
  const Value manifest = object.manifest.with({requestsField}, requests);
  std::vector<Value> values;
  for (const auto& [pattern, use] : uses) {
    const bool isScalar = !use.type->element && use.type->shape != Type::Shape::Struct;
    if (!isScalar && !use.isWhole) continue;
    values.push_back(
        listOf(instancesOf(pattern, manifest), [&, &type = use.type](const Path& path) {
          return knownPart(valueAt(manifest, path), *type);
        }));
  }
  return Value::list(std::move(values));
}

}  // namespace schedcheck
