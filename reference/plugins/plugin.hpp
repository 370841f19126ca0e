// The interface of a plugin, after upstream's framework interfaces. Every answer is a pure function
// of its arguments. That lets the framework memoize answers, and ask from several threads.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/api/snapshot.hpp"
#include "model/framework/cluster_event.hpp"
#include "model/framework/status.hpp"
#include "reference/plugins/effect.hpp"
#include "reference/plugins/invariant.hpp"

namespace schedcheck {

class PluginHost;
struct CompiledPlugin;
struct DynamicReadSet;

/// Whether a plugin's arguments are validated as it is loaded. A proof over all arguments has to
/// load a plugin that would refuse to start without any.
enum class ArgumentCheck : std::uint8_t { Made, Waived };

/// The longest that upstream lets a pod wait at Permit, in seconds.
constexpr int longestPermitWait = 900;

struct PreFilterResult {
  Status status;
  /// The only nodes that need filtering. If it is not set, all nodes do.
  std::optional<std::vector<Symbol>> nodes;
};

/// A plugin's answers about one pod in one snapshot, as within one scheduling cycle. It takes the
/// place of upstream's CycleState. A snapshot with pods added or removed stands for the calls to
/// AddPod and RemovePod that lead to it.
class PluginCycle {
 public:
  virtual ~PluginCycle() = default;
  virtual PreFilterResult preFilter() = 0;
  /// Runs any extension point but PreFilter. `node` is null for PreEnqueue and PostFilter.
  virtual Status run(ExtensionPoint point, const Value& node) = 0;
  /// Whether the plugin activates another pending pod once this one has passed Permit or waits
  /// there.
  virtual bool activates(const Object& other) = 0;
  /// Returns the outcomes that a call can have. Only Reserve can have several, or none.
  virtual std::vector<Effects> effects(Hook /*hook*/, const Value& /*node*/,
                                       const StoredObjects& /*stored*/) {
    return {{}};
  }

  Circumstances circumstances;
};

/// One entry of EventsToRegister.
struct Registration {
  ClusterEvent event;
  /// True if there is a QueueingHintFn. Without one, every matching event requeues the pod.
  bool hasFunction = false;
  SourceLocation place = {};
  /// For a plugin in another process: its position in EventsToRegister, and the file and line of
  /// its hint.
  std::uint32_t number = 0;
  Symbol hintPlace = {};
};

class Plugin {
 public:
  virtual ~Plugin() = default;

  virtual const std::string& name() const = 0;
  virtual bool implements(ExtensionPoint point) const = 0;
  /// The snapshot must outlive the result.
  virtual std::unique_ptr<PluginCycle> beginCycle(const Object& pod,
                                                  const Snapshot& cluster) const = 0;

  virtual const std::vector<Registration>& registrations() const = 0;
  /// Calls the QueueingHintFn of a registration, and returns true for Queue. An absent object is
  /// null.
  virtual bool hint(std::size_t registration, const Object& pod, const Value& before,
                    const Value& after, const Snapshot& listers) const = 0;

  /// The same for a caller that is only choosing changes. The hint does not count as tested.
  virtual bool probeHint(std::size_t registration, const Object& pod, const Value& before,
                         const Value& after, const Snapshot& listers) const {
    return hint(registration, pod, before, after, listers);
  }

  /// Adds to `reads` all that its answers for the pod could depend on, on any node of the cluster.
  virtual void noteReads(const Object& pod, const Snapshot& cluster,
                         DynamicReadSet& reads) const = 0;

  /// Whether the plugin runs in an adapter. Nothing is then known of it but its answers, and
  /// noteReads adds nothing.
  virtual bool isOutOfProcess() const { return false; }
  /// Returns the host of such a plugin if it keeps state, and null otherwise.
  virtual const PluginHost* host() const { return nullptr; }
  /// Whether it never allows the pod if that waits at Permit on the node, and the pods that this
  /// scheduler has assigned in the cluster pass after it.
  virtual bool leavesWaiting(const Object& /*pod*/, Symbol /*node*/,
                             const Snapshot& /*cluster*/) const {
    return false;
  }
  /// Returns the file and line of one of its Go methods, such as "Filter", if that is known.
  virtual std::string placeOf(Symbol /*method*/) const { return ""; }

  /// False if the plugin has nothing to do with this pod: it returns Skip or Success everywhere but
  /// at PostFilter, and has no effects.
  virtual bool appliesTo(const Object& /*pod*/) const { return true; }
  /// Returns what the pod needs of the plugin, among these objects, that its model leaves out.
  virtual std::vector<std::string> unsupported(const Object& /*pod*/,
                                               const Snapshot& /*cluster*/) const {
    return {};
  }

  virtual bool hasEffects(Hook /*hook*/) const { return false; }
  /// Whether its PreBind can return Wait, and so is called again as the cluster changes.
  virtual bool waitsAtPreBind() const { return false; }
  virtual bool allowsParallelPreBind() const { return false; }

  /// Whether the plugin reads pending pods from the pod lister.
  virtual bool readsPendingPods() const { return false; }
  /// The kinds that stand for its plugin caches. Most caches have an event handler of their own.
  virtual std::vector<Kind> pluginCaches() const { return {}; }
  /// Whether such a handler activates the pod after it has stored this change.
  virtual bool activatesOnCacheUpdate(Kind /*cache*/, const Object& /*pod*/,
                                      const Value& /*before*/, const Value& /*after*/,
                                      const Snapshot& /*listers*/) const {
    return false;
  }

  /// The results refer to this plugin.
  virtual std::vector<Invariant> invariants() const { return {}; }

  /// Returns the compiled file, or null if the plugin is not a file.
  virtual const CompiledPlugin* compiled() const { return nullptr; }
};

using PluginPtr = std::shared_ptr<const Plugin>;

}  // namespace schedcheck
