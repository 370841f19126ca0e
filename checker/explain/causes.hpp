// Puts a plugin's rejection into words, and names the taint, label, resource, pod or volume behind
// it. Whether a plugin rejects a node is never decided here.
#pragma once

#include <map>

#include "checker/workloads/pod_constraints.hpp"
#include "reference/framework/profile.hpp"

namespace schedcheck {

/// The rule of a node that a plugin's PreFilter has left out, as NodeVerdicts names it.
constexpr const char* outsideNodeSet = "outside-node-set";

struct Cause {
  /// This is equal for the nodes that have the same cause, so it names neither the node nor `pods`.
  std::string text;
  std::vector<const Object*> pods = {};
};

/// Whether the pod has volumes or devices that other objects describe.
bool hasClaims(const Object& pod);

class Causes {
 public:
  /// `objects` has the snapshot's nodes and pods, and `nominated` the pods that are nominated ahead
  /// of this one. All arguments must outlive this object.
  Causes(const Profile& profile, const Object& pod, const Snapshot& cluster,
         const std::vector<const Object*>& objects, const std::vector<const Object*>& nominated);

  /// `name` is that of the node, and is empty for PreEnqueue.
  Cause of(PluginId plugin, Symbol rule, Symbol name) const;

 private:
  std::string taintOn(PluginId plugin, const Object& node) const;
  std::string selectorOn(const Object& node) const;
  Cause resourcesOn(PluginId plugin, const Object& node) const;
  std::string missingKeysOn(const Object& node) const;
  Cause conflictOn(const Object& node, bool isOfPorts) const;
  std::string claimsAtFault(PluginId plugin, Symbol rule, Symbol node) const;
  std::string describeClaim(const ObjectKey& name, Symbol rule) const;
  bool conflictsWith(const Object& other, const std::string& plugin) const;
  /// Runs one plugin's PreEnqueue if there is no node, and otherwise its PreFilter and Filter.
  Status statusOf(PluginId plugin, const Object& pod, const Snapshot& cluster,
                  const Value& node) const;

  const Profile& profile_;
  const Object& pod_;
  const Snapshot& cluster_;
  std::map<Symbol, const Object*> nodes_;
  /// The assigned and the nominated pods.
  std::map<Symbol, std::vector<const Object*>> podsByNode_;
  std::vector<const Object*> nominated_;
  /// For each topology key and value, the pods there that conflict with this one.
  std::map<Symbol, std::map<Symbol, std::vector<const Object*>>> conflicts_;
};

}  // namespace schedcheck
