// All that the framework knows of a plugin. Every answer is a pure function of what it is given,
// which lets the framework remember answers, and ask from several threads.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/api/snapshot.hpp"
#include "model/framework/cluster_event.hpp"
#include "model/framework/status.hpp"

namespace schedcheck {

struct CompiledPlugin;
struct Reads;

/// A proof over all arguments has to load a plugin that would refuse to start with none.
enum class ArgumentCheck : std::uint8_t { Made, Waived };

struct PreFilterResult {
  Status status;
  /// The only nodes worth filtering; none means all.
  std::optional<std::vector<Symbol>> nodes;
};

/// A plugin's answers about one pod in one cluster, as within one scheduling cycle. An altered
/// cluster stands for the calls to AddPod and RemovePod that lead to it.
class PluginCycle {
 public:
  virtual ~PluginCycle() = default;
  virtual PreFilterResult preFilter() = 0;
  /// Any other point. `node` is null for PreEnqueue and PostFilter.
  virtual Status run(ExtensionPoint point, const Value& node) = 0;
  /// Whether to activate another pending pod once this one is through Permit or waits there.
  virtual bool activates(const Object& other) = 0;
};

struct Registration {
  ClusterEvent event;
  /// Without a function, every matching event queues the pod.
  bool hasFunction = false;
  SourceLocation place = {};
};

class Plugin {
 public:
  virtual ~Plugin() = default;

  virtual const std::string& name() const = 0;
  virtual bool implements(ExtensionPoint point) const = 0;
  /// The cluster must outlive the judge.
  virtual std::unique_ptr<PluginCycle> beginCycle(const Object& pod,
                                                  const Snapshot& cluster) const = 0;

  virtual const std::vector<Registration>& registrations() const = 0;
  /// Calls the function of a registration: true is Queue. An absent object is null.
  virtual bool hint(std::size_t registration, const Object& pod, const Value& before,
                    const Value& after, const Snapshot& listers) const = 0;

  /// Notes all that its verdicts on the pod could depend on, on any node of the cluster.
  virtual void noteReads(const Object& pod, const Snapshot& cluster, Reads& reads) const = 0;

  /// Whether nothing is known of it but its answers, so that noteReads notes nothing.
  virtual bool isOutOfProcess() const { return false; }
  /// Lets a plugin with state live through a change, which should leave it where a new one starts.
  virtual void checkStaleState(const Object& /*pod*/, const Snapshot& /*before*/,
                               const Snapshot& /*after*/) const {}

  /// Whether it has to be shown the pod lister's pending pods.
  virtual bool readsPendingPods() const { return false; }
  /// The private copies that it keeps, most through a listener of their own.
  virtual std::vector<Kind> copies() const { return {}; }
  /// Whether that listener activates the pod once it has stored a change.
  virtual bool activatesOnCopy(Kind /*copy*/, const Object& /*pod*/, const Value& /*before*/,
                               const Value& /*after*/, const Snapshot& /*listers*/) const {
    return false;
  }

  /// Null unless it is a plugin file.
  virtual const CompiledPlugin* program() const { return nullptr; }
};

using PluginPtr = std::shared_ptr<const Plugin>;

}  // namespace schedcheck
