#include "conformance/remote/remote_plugin.hpp"

#include <algorithm>

#include "conformance/remote/remote_host.hpp"
#include "model/data/json.hpp"
#include "reference/plugins/invariant_rule.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::conformance {
namespace {

/// The plugins of a group share their caches, which are named after the first of them.
std::string groupName(const ProfileConfig& profile, const std::vector<std::string>& together) {
  return together.front() + (profile.name == ProfileConfig().name ? "" : "." + profile.name.text());
}

class RemotePlugin final : public Plugin {
 public:
  RemotePlugin(const std::shared_ptr<PluginClient>& client, std::string name,
               const ProfileConfig& profile, const std::vector<std::string>& together)
      : client_(client),
        name_(std::move(name)),
        description_(client_->describe(name_, profile, together)),
        host_(client, name_, description_, groupName(profile, together)) {
    for (const Value& event : description_["events"].items()) {
      const Document entry = documentOf(name_ + "'s registration.json", event);
      registrations_.push_back(
          {.event = parseEvent(entry.required("resource"), entry.required("actions")),
           .hasFunction = event["hint"].truth(),
           .number = static_cast<std::uint32_t>(event["registration"].number().whole()),
           .hintPlace = event["place"].symbol()});
    }
  }

  const std::string& name() const override { return name_; }
  bool implements(ExtensionPoint point) const override { return has(nameOf(point)); }
  const std::vector<Registration>& registrations() const override { return registrations_; }
  bool isOutOfProcess() const override { return true; }
  const PluginHost* host() const override { return host_.traits().keepState ? &host_ : nullptr; }
  std::string placeOf(Symbol method) const override {
    return description_["places"][method].text();
  }
  void noteReads(const Object& /*pod*/, const Snapshot& /*cluster*/,
                 DynamicReadSet& /*reads*/) const override {}
  std::vector<Kind> pluginCaches() const override { return host_.caches(); }
  std::unique_ptr<PluginCycle> beginCycle(const Object& pod,
                                          const Snapshot& cluster) const override;

  /// This names only the hooks that are steps of their own. The others are part of an attempt.
  bool hasEffects(Hook hook) const override {
    return host() != nullptr && ((hook == Hook::PreBind && has("preBind")) ||
                                 (hook == Hook::PostBind && has("postBind")) ||
                                 (hook == Hook::Unreserve && has("reserve")));
  }

  bool hint(std::size_t registration, const Object& pod, const Value& before, const Value& after,
            const Snapshot& listers) const override {
    return askHint(requestAbout(pod, listers), registration, before, after);
  }
  bool probeHint(std::size_t registration, const Object& pod, const Value& before,
                 const Value& after, const Snapshot& listers) const override {
    return askHint(requestAbout(pod, listers).with({"probing"}, true), registration, before, after);
  }

  bool leavesWaiting(const Object& pod, Symbol node, const Snapshot& cluster) const override {
    const Value request = requestAbout(pod, cluster);
    const Value& now = request["cluster"];
    const Value& others = now["scheduled"];
    const Value alone = now.with({"scheduled"}, {})
                            .with({"pods"}, withReplaced(now["pods"], others))
                            .with({"heard"}, withReplaced(now["heard"], others));
    return others.size() > 0 && ask("release", request.with({"cluster"}, alone),
                                    {{"node", node}, {"added", others}})["stranded"]
                                    .truth();
  }

  std::vector<Invariant> invariants() const override {
    return mapToVector(description_["invariants"].items(), [this](const Value& one) {
      const Symbol name = invariantName(documentOf(name_ + "'s invariant.json", one["name"]));
      return Invariant{name, one["whenIdle"].truth(),
                       [this, name](const Snapshot& api, const Snapshot& scheduler) {
                         return askInvariant(name, api, scheduler);
                       }};
    });
  }

  Value requestAbout(const Object& pod, const Snapshot& cluster) const {
    return host_.requestIn(cluster, pod.manifest).with({"pod"}, pod.manifest);
  }

  Value ask(const char* what, const Value& request, const Value::Entries& more = {}) const {
    Value::Entries entries = request.entries();
    entries.emplace_back("ask", what);
    entries.insert(entries.end(), more.begin(), more.end());
    return client_->ask(name_, Value::record(std::move(entries)));
  }

 private:
  InvariantResult askInvariant(Symbol name, const Snapshot& api, const Snapshot& scheduler) const {
    Value objects = api.pending();
    for (std::size_t i = 0; i < kindCount(); ++i) {
      const auto kind = static_cast<Kind>(i);
      if (!info(kind).cacheOf) objects = objects.concatenated(api.all(kind).items());
    }
    const Value answer = ask(
        "invariant", host_.requestIn(scheduler, {}),
        {{"name", name}, {"api", objects}, {"assumed", api.assumed()}, {"waiting", api.waiting()}});
    InvariantResult result{!answer["vacuous"].truth(), {}, answer["vacuous"].truth()};
    if (answer.has("violation")) result.failures.push_back({"", answer["violation"].text()});
    return result;
  }

  bool askHint(const Value& request, std::size_t registration, const Value& before,
               const Value& after) const {
    const Value answer = ask("hint", request,
                             {{"registration", Value::count(registrations_[registration].number)},
                              {"old", before},
                              {"new", after}});
    return answer["queues"].truth() || answer.has("panic");
  }

  bool has(const char* point) const {
    return std::ranges::count(description_["points"].items(), Value(point)) > 0;
  }

  std::shared_ptr<PluginClient> client_;
  std::string name_;
  Value description_;
  RemoteHost host_;
  std::vector<Registration> registrations_;
};

/// One scheduling cycle of a remote plugin. To save round trips, one request runs PreFilter and
/// Filter on every node, and another runs Reserve and Permit on one node.
class RemoteCycle final : public PluginCycle {
 public:
  RemoteCycle(const RemotePlugin& plugin, const Object& pod, const Snapshot& cluster)
      : plugin_(plugin),
        pod_(pod),
        cluster_(cluster),
        request_(plugin.requestAbout(pod, cluster)) {}

  PreFilterResult preFilter() override {
    const Value& reported = filtering()["preFilter"];
    PreFilterResult result{statusOn({}, reported), std::nullopt};
    if (reported.has("nodes")) {
      result.status.rule = "outside the node set";
      result.nodes.emplace();
      for (const Value& name : reported["nodes"].items()) result.nodes->push_back(name.symbol());
    }
    return result;
  }

  Status run(ExtensionPoint point, const Value& manifest) override {
    const Symbol node = nameOf(manifest);
    switch (point) {
      case ExtensionPoint::PreEnqueue:
        return statusOn({}, plugin_.ask("preEnqueue", request_)["preEnqueue"]);
      case ExtensionPoint::Filter: return filter(node);
      case ExtensionPoint::Reserve:
      case ExtensionPoint::Permit: return admit(point, node);
      case ExtensionPoint::PostFilter:
        if (plugin_.host() == nullptr) return {Code::Unschedulable, {}};
        return statusOn({}, plugin_.ask("postFilter", request_,
                                        {{"statuses", circumstances.nodeStatuses}})["postFilter"]);
      default: return {};
    }
  }

  /// Its activations are effects that its host reports.
  bool activates(const Object& /*other*/) override { return false; }

 private:
  Status statusOn(Symbol node, const Value& reported) const {
    return statusOf(reported, pod_.name.name, node);
  }

  const Value& filtering() {
    if (filtering_.isNull()) filtering_ = plugin_.ask("filter", request_);
    return filtering_;
  }

  Status filter(Symbol node) {
    const bool isAltered = cluster_.added().size() + cluster_.removed().size() > 0;
    const Value answer =
        isAltered
            ? plugin_.ask(
                  "filterAltered", request_,
                  {{"node", node}, {"added", cluster_.added()}, {"removed", cluster_.removed()}})
            : filtering();
    return statusOn(node, answer["filter"][node]);
  }

  Status admit(ExtensionPoint point, Symbol node) {
    const Value answer = plugin_.ask("admit", request_, {{"node", node}});
    // The oracle also asks about nodes that PreFilter or Filter rejects.
    if (!answer.has(nameOf(point)) && !answer.has("panic"))
      return point == ExtensionPoint::Permit ? Status{Code::Wait, "not reached", 1} : Status{};
    return statusOn(node, answer[nameOf(point)]);
  }

  const RemotePlugin& plugin_;
  const Object& pod_;
  const Snapshot& cluster_;
  Value request_;
  Value filtering_;
};

std::unique_ptr<PluginCycle> RemotePlugin::beginCycle(const Object& pod,
                                                      const Snapshot& cluster) const {
  return std::make_unique<RemoteCycle>(*this, pod, cluster);
}

class RemoteOrigin final : public Remote {
 public:
  RemoteOrigin(std::shared_ptr<PluginClient> client, std::string name)
      : client_(std::move(client)), name_(std::move(name)) {}

  PluginPtr load(const ProfileConfig& profile,
                 const std::vector<std::string>& together) const override {
    return std::make_shared<const RemotePlugin>(client_, name_, profile, together);
  }
  Value constants() const override { return client_->constantsOf(name_); }
  PluginDiagnostics diagnostics() const override {
    return client_->withRecorder(
        name_, [](const DiagnosticsRecorder& recorder) { return recorder.diagnostics(); });
  }

 private:
  std::shared_ptr<PluginClient> client_;
  std::string name_;
};

}  // namespace

std::shared_ptr<const Remote> originOf(std::shared_ptr<PluginClient> client, std::string plugin) {
  return std::make_shared<const RemoteOrigin>(std::move(client), std::move(plugin));
}

}  // namespace schedcheck::conformance
