#include "conformance/remote/remote_plugin.hpp"

#include <algorithm>
#include <sstream>

#include "model/data/json.hpp"
#include "reference/framework/find_nodes.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t maxRuleLength = 60;

bool isSameObject(const Value& one, const Value& other) {
  const auto same = [&](Symbol key) { return one["metadata"][key] == other["metadata"][key]; };
  return one["kind"] == other["kind"] && same("name") && same("namespace");
}

bool containsObject(const Value& object, const Value& list) {
  return std::ranges::any_of(list.items(),
                             [&](const Value& one) { return isSameObject(one, object); });
}

/// Returns the list with the objects of `removed` taken out, and those of `added` put in. Objects
/// are matched by kind, namespace and name, so an added one replaces its older revision.
Value withReplaced(const Value& list, const Value& removed, const Value& added = {}) {
  if (removed.size() + added.size() == 0) return list;
  std::vector<Value> items;
  std::ranges::copy_if(list.items(), std::back_inserter(items), [&](const Value& one) {
    return !containsObject(one, removed) && !containsObject(one, added);
  });
  std::ranges::copy(added.items(), std::back_inserter(items));
  return Value::list(std::move(items));
}

Value singletonOrNull(const Value& object) {
  return object.isNull() ? Value() : Value::list({object});
}

/// Derives a rule name from a status reason. Words with digits, and the names of the pod and the
/// node, become "_", so that rejections with the same cause share a rule.
Symbol ruleOf(const std::string& reason, Symbol pod, Symbol node) {
  std::istringstream words(reason);
  std::string rule;
  for (std::string word; words >> word && rule.size() < maxRuleLength;) {
    const std::size_t start = std::min(word.size(), word.find_first_not_of("\"'(["));
    const std::string bare = word.substr(start, word.find_last_not_of("\"')],.:;") + 1 - start);
    const bool varies = word.find_first_of("0123456789") != std::string::npos ||
                        (!bare.empty() && (bare == pod.text() || bare == node.text()));
    rule += (rule.empty() ? "" : " ") + (varies ? "_" : word);
  }
  return rule.empty() ? "no reason" : rule;
}

class RemotePlugin final : public Plugin {
 public:
  RemotePlugin(std::shared_ptr<PluginClient> client, std::string name, const Value& arguments)
      : client_(std::move(client)),
        name_(std::move(name)),
        description_(client_->describe(name_, arguments)) {
    for (const Value& event : description_["events"].items()) {
      const Document entry = documentOf(name_ + "'s registration.json", event);
      registrations_.push_back({parseEvent(entry.required("resource"), entry.required("actions")),
                                event["hint"].truth()});
    }
    const InformerUse informerUse = client_->informerUseOf(name_);
    for (const Kind kind : informerUse.lists)
      copies_.push_back(declarePluginCache(kind, name_, CacheSource::Informer));
    for (const Kind kind : informerUse.watches)
      copies_.push_back(declarePluginCache(kind, name_, CacheSource::Listener));
  }

  const std::string& name() const override { return name_; }
  bool implements(ExtensionPoint point) const override {
    return std::ranges::count(description_["points"].items(), Value(nameOf(point))) > 0;
  }
  const std::vector<Registration>& registrations() const override { return registrations_; }
  bool isOutOfProcess() const override { return true; }
  void noteReads(const Object& /*pod*/, const Snapshot& /*cluster*/,
                 DynamicReadSet& /*reads*/) const override {}
  std::vector<Kind> pluginCaches() const override { return copies_; }
  std::unique_ptr<PluginCycle> beginCycle(const Object& pod,
                                          const Snapshot& cluster) const override;

  bool hint(std::size_t registration, const Object& pod, const Value& before, const Value& after,
            const Snapshot& listers) const override {
    const Value answer =
        ask("hint", pod, viewOf(listers, pod),
            {{"registration", description_["events"].items()[registration]["registration"]},
             {"old", before},
             {"new", after}});
    return answer["queues"].truth() || answer.has("panic");
  }

  bool activatesOnCacheUpdate(Kind copy, const Object& pod, const Value& before, const Value& after,
                              const Snapshot& listers) const override {
    if (std::ranges::count(copies_, copy) == 0) return false;
    const Value now = viewOf(listers, pod);
    const Value earlier = now.with(
        {"heard"}, withReplaced(now["heard"], singletonOrNull(after), singletonOrNull(before)));
    return listsAsActivated(
        ask("heard", pod, now, {{"earlier", earlier}, {"old", before}, {"new", after}}), pod);
  }

  /// Runs the plugin on `after` twice: once in an instance that has seen `before`, and once in a
  /// fresh one. The recorder reports a difference as stale state.
  void checkStaleState(const Object& pod, const Snapshot& before,
                       const Snapshot& after) const override {
    Value::Entries change{{"earlier", viewOf(before, pod)}};
    for (std::size_t kind = 0; kind < kindCount(); ++kind) {
      const auto add = [&](Symbol key, const Snapshot& one, const Snapshot& other) {
        for (const Value& object : objectsOf(one, static_cast<Kind>(kind))) {
          if (std::ranges::count(objectsOf(other, static_cast<Kind>(kind)), object) == 0 &&
              std::ranges::count(change, key, &Value::Entries::value_type::first) == 0)
            change.emplace_back(key, object);
        }
      };
      add("old", before, after);
      add("new", after, before);
    }
    for (const ExtensionPoint point : {ExtensionPoint::PreEnqueue, ExtensionPoint::Filter}) {
      if (change.size() == 1 || (point == ExtensionPoint::PreEnqueue && !implements(point)))
        continue;
      const Value request = requestOf(nameOf(point), pod, viewOf(after, pod), change);
      const Value withHistory = client_->ask(name_, request);
      const Value fresh = ask(nameOf(point), pod, viewOf(after, pod));
      client_->withRecorder(name_, [&](DiagnosticsRecorder& recorder) {
        recorder.recordStaleState(request, withHistory, fresh);
      });
    }
  }

  /// Returns the `cluster` key of a request. If the snapshot has pods added or removed, as in a
  /// preemption dry run, the result describes the original, and the request lists those pods apart.
  Value viewOf(const Snapshot& cluster, const Object& pod) const {
    const bool isAltered = cluster.added().size() + cluster.removed().size() > 0;
    const Value added = isAltered ? Value() : cluster.arrivals();
    const Value removed = isAltered ? Value() : cluster.departures();
    std::vector<Value> listed;
    std::vector<Value> handled;
    for (std::size_t i = 0; i < kindCount(); ++i) {
      const auto kind = static_cast<Kind>(i);
      const KindInfo& about = info(kind);
      if (about.cacheOf ? std::ranges::count(copies_, kind) == 0
                        : kind == Kind::Pod || kind == Kind::Node)
        continue;
      const Value objects = about.cacheOf == Kind::Pod
                                ? withReplaced(cluster.all(kind), removed, added)
                                : cluster.all(kind);
      const bool goesToHandlers = about.cacheOf && about.cacheSource != CacheSource::Informer;
      std::ranges::copy(objects.items(), std::back_inserter(goesToHandlers ? handled : listed));
    }
    Value scheduled;
    for (const Value& one : cluster.scheduled().items()) {
      const bool isSeen = containsObject(one, cluster.all(Kind::Pod)) ||
                          containsObject(one, cluster.removed()) ||
                          std::ranges::count(handled, one) > 0;
      if (isSeen && !containsObject(one, scheduled) && !isSameObject(one, pod.manifest))
        scheduled = scheduled.appended(one);
    }
    return Value::record(
        {{"nodes", cluster.all(Kind::Node)},
         {"pods", withReplaced(cluster.all(Kind::Pod), cluster.added(), cluster.removed())},
         {"listed", Value::list(std::move(listed))},
         {"heard", Value::list(std::move(handled))},
         {"scheduled", scheduled}});
  }

  Value ask(const char* what, const Object& pod, const Value& view,
            Value::Entries more = {}) const {
    return client_->ask(name_, requestOf(what, pod, view, std::move(more)));
  }

  void recordLimitation(const std::string& text) const {
    client_->withRecorder(name_,
                          [&](DiagnosticsRecorder& recorder) { recorder.recordLimitation(text); });
  }

  /// Returns true if the answer lists the pod as activated.
  static bool listsAsActivated(const Value& answer, const Object& pod) {
    return std::ranges::count(answer["activated"].items(), Value(pod.name.text())) > 0;
  }

 private:
  static std::vector<Value> objectsOf(const Snapshot& cluster, Kind kind) {
    std::vector<Value> all(cluster.all(kind).items().begin(), cluster.all(kind).items().end());
    if (kind == Kind::Pod) std::ranges::copy(cluster.pending().items(), std::back_inserter(all));
    return all;
  }

  Value requestOf(const char* what, const Object& pod, const Value& view,
                  Value::Entries more) const {
    more.insert(more.begin(), {{"ask", what},
                               {"instance", description_["instance"]},
                               {"pod", pod.manifest},
                               {"cluster", view}});
    return Value::record(std::move(more));
  }

  std::shared_ptr<PluginClient> client_;
  std::string name_;
  Value description_;
  std::vector<Registration> registrations_;
  std::vector<Kind> copies_;
};

/// One scheduling cycle of a remote plugin. To save round trips, one request runs PreFilter and
/// Filter on every node, and another runs Reserve and Permit on one node.
class RemoteCycle final : public PluginCycle {
 public:
  RemoteCycle(const RemotePlugin& plugin, const Object& pod, const Snapshot& cluster)
      : plugin_(plugin), pod_(pod), cluster_(cluster), view_(plugin.viewOf(cluster, pod)) {}

  PreFilterResult preFilter() override {
    const Value& reported = filtering()["preFilter"];
    PreFilterResult result{statusOf(reported, {}), std::nullopt};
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
        return statusOf(plugin_.ask("preEnqueue", pod_, view_)["preEnqueue"], {});
      case ExtensionPoint::Filter: return filter(node);
      case ExtensionPoint::Reserve:
      case ExtensionPoint::Permit: return admit(point, node);
      case ExtensionPoint::PostFilter: return {Code::Unschedulable, {}};
      default: return {};
    }
  }

  bool activates(const Object& other) override {
    return std::ranges::any_of(view_["nodes"].items(), [&](const Value& node) {
      return RemotePlugin::listsAsActivated(
          plugin_.ask("admit", pod_, view_, {{"node", nameOf(node)}}), other);
    });
  }

 private:
  /// Converts a reported status. After a panic the status is missing, which counts as Error.
  Status statusOf(const Value& reported, Symbol node) const {
    const auto* code = std::ranges::find(codeNames, reported["code"].text());
    if (code == codeNames.end()) return {Code::Error, "no answer"};
    if (code == codeNames.begin()) return {};
    const auto seconds =
        std::clamp<std::int64_t>(reported["seconds"].number().whole(), 1, longestPermitWait);
    return {static_cast<Code>(code - codeNames.begin()),
            ruleOf(reported["reason"].text(), pod_.name.name, node),
            static_cast<std::uint16_t>(seconds)};
  }

  const Value& filtering() {
    if (filtering_.isNull()) filtering_ = plugin_.ask("filter", pod_, view_);
    return filtering_;
  }

  Status filter(Symbol node) {
    const bool isAltered = cluster_.added().size() + cluster_.removed().size() > 0;
    const Value answer =
        isAltered
            ? plugin_.ask(
                  "filterAltered", pod_, view_,
                  {{"node", node}, {"added", cluster_.added()}, {"removed", cluster_.removed()}})
            : filtering();
    return statusOf(answer["filter"][node], node);
  }

  Status admit(ExtensionPoint point, Symbol node) {
    const Value answer = plugin_.ask("admit", pod_, view_, {{"node", node}});
    // The reference runs Permit again for a waiting pod. By then PreFilter or Filter may reject the
    // pod, so that the adapter never reaches this point. The pod then keeps waiting.
    if (!answer.has(nameOf(point)) && !answer.has("panic"))
      return point == ExtensionPoint::Permit ? Status{Code::Wait, "not reached", 1} : Status{};
    const Status status = statusOf(answer[nameOf(point)], node);
    if (point == ExtensionPoint::Permit && status.ok() && view_.has("scheduled"))
      checkWaitingPodIsAllowed(node);
    return status;
  }

  /// The reference ends a wait as soon as Permit would return Success, but a real plugin has to
  /// call Allow. This sends the pod to Permit before the other scheduled pods, and reports a
  /// limitation if it is still waiting after them.
  void checkWaitingPodIsAllowed(Symbol node) {
    const Value& others = view_["scheduled"];
    const Value alone =
        view_.with({"scheduled"}, {}).with({"pods"}, withReplaced(view_["pods"], others));
    if (plugin_.ask("release", pod_, alone, {{"node", node}, {"added", others}})["stranded"]
            .truth())
      plugin_.recordLimitation(
          "Permit admits a pod that comes last, but does not allow it if it came first and "
          "waits; the search assumes that it is allowed");
  }

  const RemotePlugin& plugin_;
  const Object& pod_;
  const Snapshot& cluster_;
  Value view_;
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

  PluginPtr load(const Document& arguments) const override {
    return std::make_shared<const RemotePlugin>(client_, name_, untyped(arguments));
  }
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
