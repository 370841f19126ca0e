#include "reference/plugins/builtin_plugins.hpp"

#include <algorithm>

#include "model/expression/read_set.hpp"

namespace schedcheck {
namespace {

/// A plugin that takes its place in a profile and returns Success to every call.
class BuiltInPlugin : public Plugin {
 public:
  BuiltInPlugin(std::string name, std::vector<ExtensionPoint> points)
      : name_(std::move(name)), points_(std::move(points)) {}

  const std::string& name() const override { return name_; }
  bool implements(ExtensionPoint point) const override {
    return std::ranges::count(points_, point) > 0;
  }
  std::unique_ptr<PluginCycle> beginCycle(const Object& /*pod*/,
                                          const Snapshot& /*cluster*/) const override {
    return std::make_unique<AlwaysSuccess>();
  }
  const std::vector<Registration>& registrations() const override { return events_; }
  bool hint(std::size_t /*registration*/, const Object& /*pod*/, const Value& /*before*/,
            const Value& /*after*/, const Snapshot& /*listers*/) const override {
    return false;
  }
  void noteReads(const Object& /*pod*/, const Snapshot& /*cluster*/,
                 DynamicReadSet& /*reads*/) const override {}

 protected:
  std::string name_;
  std::vector<ExtensionPoint> points_;
  std::vector<Registration> events_;

 private:
  struct AlwaysSuccess final : PluginCycle {
    PreFilterResult preFilter() override { return {}; }
    Status run(ExtensionPoint /*point*/, const Value& /*node*/) override { return {}; }
    bool activates(const Object& /*other*/) override { return false; }
  };
};

/// Only the registration of DefaultPreemption is here. Upstream's hint never returns Queue. It
/// exists so that a pod's deletion gets past the gate to the hints of the other rejectors. With the
/// proposed fix of N36 it returns Queue for the deletion of a victim.
class DefaultPreemption final : public BuiltInPlugin {
 public:
  explicit DefaultPreemption(const Release& release)
      : BuiltInPlugin("DefaultPreemption", {ExtensionPoint::PostFilter}),
        awaitsVictims_(release.proposedFix(N36_WakeWhenVictimsGo)) {
    const bool gates = release.has(Feature::SchedulerAsyncPreemption);
    if (gates) points_.push_back(ExtensionPoint::PreEnqueue);
    if (awaitsVictims_ || (gates && !release.lacks(Feature::GatingFilter)))
      events_.push_back({{Kind::Pod, Scope::Whole, action::remove}, true});
  }

  bool hint(std::size_t /*registration*/, const Object& /*pod*/, const Value& before,
            const Value& /*after*/, const Snapshot& /*listers*/) const override {
    return awaitsVictims_ && Object(before).preempted;
  }
  void noteReads(const Object& /*pod*/, const Snapshot& /*cluster*/,
                 DynamicReadSet& reads) const override {
    reads.collections.insert(Kind::Pod);
  }

 private:
  bool awaitsVictims_;
};

}  // namespace

PluginPtr builtInPlugin(const std::string& name, const Release& release) {
  const auto make = [&](std::vector<ExtensionPoint> points) {
    return std::make_shared<const BuiltInPlugin>(name, std::move(points));
  };
  if (name == "PrioritySort") return make({ExtensionPoint::QueueSort});
  if (name == "DefaultBinder") return make({ExtensionPoint::Bind});
  if (name == "NodeResourcesBalancedAllocation" || name == "ImageLocality") return make({});
  return name == "DefaultPreemption" ? std::make_shared<const DefaultPreemption>(release) : nullptr;
}

}  // namespace schedcheck
