// What a plugin reads when it runs for a pod: the fields, the values that it compares them with,
// and the edits that would reverse one of its conditions. This is found by tracing the plugin's
// rules and hints (see tracer.hpp), and never from the events that it registers for.
//
// PluginReads describes fields by their paths, and includes what the plugin would read in a
// slightly different cluster. DynamicReadSet (model/expression/read_set.hpp) is something else: it
// records exactly what one evaluation touched.
#pragma once

#include <map>
#include <set>

#include "checker/changes/objects.hpp"
#include "checker/search/limits.hpp"
#include "model/api/snapshot.hpp"
#include "model/api_server/field_edit.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// How a plugin uses one field.
struct FieldUse {
  TypePtr type;
  std::vector<Value> comparedWith;
  /// The field itself is iterated over, compared as a whole or tested for presence, as opposed to
  /// being only a step on the way to another field.
  bool isWhole = false;
  /// An API server lets an update change the field.
  bool isMutable = false;
};

/// The keys are patterns: paths with anyItem in place of each list position.
using FieldUses = std::map<Path, FieldUse>;

struct PluginReads {
  /// For each pending pod, what the plugin reads of that pod while it runs for it.
  std::map<ObjectKey, FieldUses> ofPod;
  /// For each kind, what the plugin reads of any object other than the pod being scheduled.
  std::map<Kind, FieldUses> ofKind;
  /// The flips that FieldUse::comparedWith cannot express: amounts, new list items, new objects,
  /// and edits to several fields at once.
  std::vector<FieldEdit> edits;
  /// The kinds of which the plugin lists all objects.
  std::set<Kind> listedKinds;
  /// The objects that the plugin looks up by name, whether or not they exist.
  std::set<ObjectKey> lookedUp;

  /// Whether the plugin lists the object's kind or looks the object up.
  bool reads(const ObjectKey& name) const {
    return listedKinds.contains(name.kind) || lookedUp.contains(name);
  }
  const FieldUses& of(Kind kind) const;
  /// Merges in what another plugin reads, except for `ofPod` and `edits`.
  void addObjectsOf(const PluginReads& other);
};

/// How much of a plugin is traced.
enum class Depth : std::uint8_t {
  /// Traces only the rules. A new pod gets only metadata, so that it brings no scheduling
  /// constraint that the input lacks.
  Rules,
  /// Traces the hints too, and lets a new object have any field. This is for plugins under test.
  Everything,
};

/// Adds what the plugin reads when it runs for the pod. A plugin that is not a plugin file cannot
/// be traced, so only the kinds that it lists are added. Past the deadline the result is
/// incomplete.
void addReads(const Plugin& plugin, const Object& pod, const Snapshot& cluster, Depth depth,
              PluginReads& reads, const search::Limits& limits = {});

/// For each plugin name, the pending pods whose profile has the plugin, each with that profile's
/// instance of it.
using PodsByPlugin = std::map<std::string, std::vector<std::pair<PluginPtr, const Object*>>>;

PodsByPlugin podsByPlugin(const SchedulerSetup& setup, const Objects& objects);

/// Adds what the plugin of this name reads when it runs for each pending pod among the objects.
void addReadsOfPlugin(const SchedulerSetup& setup, const Objects& objects, const std::string& name,
                      PluginReads& reads, const search::Limits& limits);

/// Returns what all plugins together read when they run for the pending pods among the objects.
PluginReads readsOfAllPlugins(const SchedulerSetup& setup, const Objects& objects,
                              const search::Limits& limits);

/// Returns the edits to the node that may stop one of the plugin's rules from rejecting the pod
/// there. The node must be in the cluster.
std::vector<FieldEdit> editsToFit(const Plugin& plugin, const Object& pod, const Snapshot& cluster,
                                  const ObjectKey& node, const search::Limits& limits);

/// Returns the node names that are looked up, or that a node's name is compared with.
std::set<Symbol> nodeNamesIn(const PluginReads& reads);

/// Returns the object's values in the fields that are read. Two objects with equal results look the
/// same to the plugin.
Value valuesRead(const Object& object, const FieldUses& uses);

}  // namespace schedcheck
