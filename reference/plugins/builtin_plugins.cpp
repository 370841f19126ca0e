#include "reference/plugins/builtin_plugins.hpp"

#include <algorithm>

#include "model/expression/read_set.hpp"

namespace schedcheck {
namespace {

/// Asked anything, it agrees.
class NativePlugin : public Plugin {
 public:
  NativePlugin(std::string name, std::vector<ExtensionPoint> points)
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
                 Reads& /*reads*/) const override {}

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

/// Upstream's hint never queues. It is there to let deletions past the gate, to the hints of the
/// other rejectors.
class Preemption final : public NativePlugin {
 public:
  explicit Preemption(const Release& release)
      : NativePlugin("DefaultPreemption", {ExtensionPoint::PostFilter}),
        awaitsVictims_(!release.has(Switch::BarredPodMissesVictims)) {
    const bool gates = release.has(Feature::AsyncPreemption);
    if (gates) points_.push_back(ExtensionPoint::PreEnqueue);
    if (awaitsVictims_ || (gates && release.has(Feature::GatingFilter)))
      events_.push_back({{Kind::Pod, Scope::Whole, action::remove}, true});
  }

  bool hint(std::size_t /*registration*/, const Object& /*pod*/, const Value& before,
            const Value& /*after*/, const Snapshot& /*listers*/) const override {
    return awaitsVictims_ && Object(before).evicted;
  }
  void noteReads(const Object& /*pod*/, const Snapshot& /*cluster*/, Reads& reads) const override {
    reads.collections.insert(Kind::Pod);
  }

 private:
  bool awaitsVictims_;
};

}  // namespace

PluginPtr nativePlugin(const std::string& name, const Release& release) {
  const auto make = [&](std::vector<ExtensionPoint> points) {
    return std::make_shared<const NativePlugin>(name, std::move(points));
  };
  if (name == "PrioritySort") return make({ExtensionPoint::QueueSort});
  if (name == "DefaultBinder") return make({ExtensionPoint::Bind});
  if (name == "NodeResourcesBalancedAllocation" || name == "ImageLocality") return make({});
  return name == "DefaultPreemption" ? std::make_shared<const Preemption>(release) : nullptr;
}

}  // namespace schedcheck
