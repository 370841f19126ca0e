#include "checker/changes/plugin_reads.hpp"

#include "checker/changes/tracer.hpp"
#include "model/api/pod_requests.hpp"
#include "model/expression/read_set.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using tracing::TracedValue;
using tracing::Tracer;

/// Traces every rule, and returns the flips of those that reject the pod.
tracing::Flips traceRules(std::span<const Rule> rules, Tracer& trace,
                          std::vector<TracedValue> parameters) {
  tracing::Flips rejectingFlips;
  for (const Rule& rule : rules) {
    const TracedValue result = trace(rule.condition, parameters);
    if (rule.nodes) trace.compareWithNodeNames(trace(*rule.nodes, parameters));
    if (rule.inner.empty()) {
      if (result.value.truth() && rule.status.code != Code::Skip)
        tracing::add(rejectingFlips, result.flips);
      continue;
    }
    for (const tracing::ListItem& member : trace.membersOf(result)) {
      parameters.push_back(member.item);
      const tracing::Flips inner = traceRules(rule.inner, trace, parameters);
      if (member.isPresent) tracing::add(rejectingFlips, inner);
      parameters.pop_back();
    }
  }
  return rejectingFlips;
}

/// Traces the hints, and the conditions under which a plugin cache activates pods. The object of an
/// event may be any object of its kind, or the pod itself.
void traceHints(const CompiledPlugin& program, Tracer& trace) {
  const auto traceOn = [&](const Expr& hint, Kind kind) {
    trace(hint, std::vector(2, trace.unknownObject(kind)));
    if (kind == Kind::Pod) trace(hint, std::vector(2, trace.pod()));
  };
  for (const auto& [index, hint] : program.hints) {
    const ClusterEvent event = program.registrations[index].event;
    if (event.scope != Scope::Wildcard) traceOn(hint, event.kind);
  }
  for (const auto& [copy, activation] : program.pluginCaches) {
    if (activation) traceOn(*activation, originalOf(copy));
  }
}

/// Returns the plugins to trace for this one. An out-of-process plugin cannot be traced, but it may
/// be a fork of an in-tree plugin. So the in-tree plugins that the profile does not already run
/// stand in for it.
std::vector<PluginPtr> tracedPluginsFor(const SchedulerSetup& setup, const PluginPtr& plugin,
                                        const Object& pod) {
  if (!plugin->isOutOfProcess()) return {plugin};
  auto arguments =
      std::ranges::find(setup.config.profiles, pod.scheduler, &ProfileConfig::name)->arguments;
  std::vector<PluginPtr> standIns;
  for (const Document& file : inTreePluginFiles()) {
    const std::string& name = file["name"].text();
    const auto isIt = [&](const PluginPtr& one) {
      return one->name() == name && !one->isOutOfProcess();
    };
    if (describes(file, setup.release) && std::ranges::none_of(setup.profileOf(pod)->plugins, isIt))
      standIns.push_back(loadInTreePlugin(name, arguments[name], setup.release));
  }
  return standIns;
}

}  // namespace

const FieldUses& PluginReads::of(Kind kind) const {
  static const FieldUses none;
  const auto at = ofKind.find(kind);
  return at == ofKind.end() ? none : at->second;
}

void PluginReads::addObjectsOf(const PluginReads& other) {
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
              PluginReads& reads, const search::Limits& limits) {
  const CompiledPlugin* program = plugin.compiled();
  if (program == nullptr) {
    DynamicReadSet noted;
    plugin.noteReads(pod, cluster, noted);
    return reads.listedKinds.merge(noted.collections);
  }
  if (!plugin.appliesTo(pod) && depth == Depth::Rules) return;
  Tracer trace(*program, pod, cluster, depth, reads, limits);
  for (const auto& [point, rules] : program->rules) {
    std::vector<TracedValue> parameters(signatureAt(point).parameters.size());
    if (!concernsNode(point)) {
      traceRules(rules, trace, parameters);
      continue;
    }
    for (const tracing::ListItem& node : trace.membersOf(trace.collection(Kind::Node))) {
      parameters.front() = node.item;
      traceRules(rules, trace, parameters);
    }
  }
  if (program->activate) trace(*program->activate, {trace.unknownObject(Kind::Pod)});
  if (depth == Depth::Everything) traceHints(*program, trace);
}

PodsByPlugin podsByPlugin(const SchedulerSetup& setup, const Objects& objects) {
  PodsByPlugin byPlugin;
  for (const Object& pod : objects) {
    if (!awaitsScheduling(pod, setup)) continue;
    for (const PluginPtr& plugin : setup.profileOf(pod)->plugins) {
      if (isTested(setup, plugin->name()) || plugin->appliesTo(pod))
        byPlugin[plugin->name()].emplace_back(plugin, &pod);
    }
  }
  return byPlugin;
}

void addReadsOfPlugin(const SchedulerSetup& setup, const Objects& objects, const std::string& name,
                      PluginReads& reads, const search::Limits& limits) {
  const Snapshot cluster = snapshotOf(objects);
  PodsByPlugin byPlugin = podsByPlugin(setup, objects);
  for (const auto& [plugin, pod] : byPlugin[name]) {
    const Depth depth =
        isTested(setup, name) && !plugin->isOutOfProcess() ? Depth::Everything : Depth::Rules;
    for (const PluginPtr& traced : tracedPluginsFor(setup, plugin, *pod))
      addReads(*traced, *pod, cluster, depth, reads, limits);
  }
}

PluginReads readsOfAllPlugins(const SchedulerSetup& setup, const Objects& objects,
                              const search::Limits& limits) {
  PluginReads reads;
  for (const auto& [name, runs] : podsByPlugin(setup, objects))
    addReadsOfPlugin(setup, objects, name, reads, limits);
  return reads;
}

std::vector<FieldEdit> editsToFit(const Plugin& plugin, const Object& pod, const Snapshot& cluster,
                                  const ObjectKey& node, const search::Limits& limits) {
  std::vector<FieldEdit> edits;
  if (plugin.compiled() == nullptr || !plugin.appliesTo(pod)) return edits;
  PluginReads ignored;
  Tracer trace(*plugin.compiled(), pod, cluster, Depth::Rules, ignored, limits);
  for (const auto& [point, rules] : plugin.compiled()->rules) {
    if (!concernsNode(point)) continue;
    std::vector<TracedValue> parameters(signatureAt(point).parameters.size());
    parameters.front() = trace.object(node);
    for (const tracing::Flip* flip : traceRules(rules, trace, parameters)) {
      if (flip->object->object == node && !flip->deletes()) edits.push_back(flip->edit());
    }
  }
  return edits;
}

std::set<Symbol> nodeNamesIn(const PluginReads& reads) {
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

Value valuesRead(const Object& object, const FieldUses& uses) {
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
