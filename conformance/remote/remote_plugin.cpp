#include "conformance/remote/remote_plugin.hpp"

#include <algorithm>
#include <sstream>

#include "model/data/json.hpp"
#include "reference/framework/find_nodes.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t longestRule = 60;
/// Upstream's own limit on a wait at Permit.
constexpr std::int64_t longestWaitSeconds = 900;

bool isSame(const Value& one, const Value& other) {
  const auto same = [&](Symbol key) { return one["metadata"][key] == other["metadata"][key]; };
  return one["kind"] == other["kind"] && same("name") && same("namespace");
}

bool isAmong(const Value& object, const Value& list) {
  return std::ranges::any_of(list.items(), [&](const Value& one) { return isSame(one, object); });
}

/// The list without the namesakes of `gone` and of `come`, and with `come`.
Value exchanged(const Value& list, const Value& gone, const Value& come = {}) {
  if (gone.size() + come.size() == 0) return list;
  std::vector<Value> items;
  std::ranges::copy_if(list.items(), std::back_inserter(items), [&](const Value& one) {
    return !isAmong(one, gone) && !isAmong(one, come);
  });
  std::ranges::copy(come.items(), std::back_inserter(items));
  return Value::list(std::move(items));
}

Value listOf(const Value& object) {
  return object.isNull() ? Value() : Value::list({object});
}

/// A reason stands for a rule once it is rid of what varies: numbers, and the names in question.
Symbol ruleOf(const std::string& reason, Symbol pod, Symbol node) {
  std::istringstream words(reason);
  std::string rule;
  for (std::string word; words >> word && rule.size() < longestRule;) {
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
  RemotePlugin(std::shared_ptr<PluginClient> host, std::string name, const Value& arguments)
      : host_(std::move(host)),
        name_(std::move(name)),
        description_(host_->describe(name_, arguments)) {
    for (const Value& event : description_["events"].items()) {
      const Document entry = documentOf(name_ + "'s registration.json", event);
      registrations_.push_back({parseEvent(entry.required("resource"), entry.required("actions")),
                                event["hint"].truth()});
    }
    const Habits habits = host_->habitsOf(name_);
    for (const Kind kind : habits.lists)
      copies_.push_back(declareCopy(kind, name_, CacheSource::Informer));
    for (const Kind kind : habits.watches)
      copies_.push_back(declareCopy(kind, name_, CacheSource::Listener));
  }

  const std::string& name() const override { return name_; }
  bool implements(ExtensionPoint point) const override {
    return std::ranges::count(description_["points"].items(), Value(nameOf(point))) > 0;
  }
  const std::vector<Registration>& registrations() const override { return registrations_; }
  bool isOutOfProcess() const override { return true; }
  void noteReads(const Object& /*pod*/, const Snapshot& /*cluster*/,
                 Reads& /*reads*/) const override {}
  std::vector<Kind> copies() const override { return copies_; }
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

  bool activatesOnCopy(Kind copy, const Object& pod, const Value& before, const Value& after,
                       const Snapshot& listers) const override {
    if (std::ranges::count(copies_, copy) == 0) return false;
    const Value now = viewOf(listers, pod);
    const Value earlier =
        now.with({"heard"}, exchanged(now["heard"], listOf(after), listOf(before)));
    return names(ask("heard", pod, now, {{"earlier", earlier}, {"old", before}, {"new", after}}),
                 pod);
  }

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
      const Value question = questionOf(nameOf(point), pod, viewOf(after, pod), change);
      const Value experienced = host_->ask(name_, question);
      const Value fresh = ask(nameOf(point), pod, viewOf(after, pod));
      host_->withRecord(name_, [&](ConductRecord& record) {
        record.noteRehearsal(question, experienced, fresh);
      });
    }
  }

  /// The `cluster` of a question. That of an altered cluster is what it was altered from.
  Value viewOf(const Snapshot& cluster, const Object& pod) const {
    const bool isAltered = cluster.added().size() + cluster.removed().size() > 0;
    const Value come = isAltered ? Value() : cluster.arrivals();
    const Value gone = isAltered ? Value() : cluster.departures();
    std::vector<Value> listed;
    std::vector<Value> heard;
    for (std::size_t i = 0; i < kindCount(); ++i) {
      const auto kind = static_cast<Kind>(i);
      const KindInfo& about = info(kind);
      if (about.copyOf ? std::ranges::count(copies_, kind) == 0
                       : kind == Kind::Pod || kind == Kind::Node)
        continue;
      const Value objects =
          about.copyOf == Kind::Pod ? exchanged(cluster.all(kind), gone, come) : cluster.all(kind);
      const bool isHeard = about.copyOf && about.following != CacheSource::Informer;
      std::ranges::copy(objects.items(), std::back_inserter(isHeard ? heard : listed));
    }
    Value scheduled;
    for (const Value& one : cluster.scheduled().items()) {
      const bool isSeen = isAmong(one, cluster.all(Kind::Pod)) || isAmong(one, cluster.removed()) ||
                          std::ranges::count(heard, one) > 0;
      if (isSeen && !isAmong(one, scheduled) && !isSame(one, pod.manifest))
        scheduled = scheduled.appended(one);
    }
    return Value::record(
        {{"nodes", cluster.all(Kind::Node)},
         {"pods", exchanged(cluster.all(Kind::Pod), cluster.added(), cluster.removed())},
         {"listed", Value::list(std::move(listed))},
         {"heard", Value::list(std::move(heard))},
         {"scheduled", scheduled}});
  }

  Value ask(const char* what, const Object& pod, const Value& view,
            Value::Entries more = {}) const {
    return host_->ask(name_, questionOf(what, pod, view, std::move(more)));
  }

  void doubt(const std::string& text) const {
    host_->withRecord(name_, [&](ConductRecord& record) { record.noteDoubt(text); });
  }

  static bool names(const Value& answer, const Object& pod) {
    return std::ranges::count(answer["activated"].items(), Value(pod.name.text())) > 0;
  }

 private:
  static std::vector<Value> objectsOf(const Snapshot& cluster, Kind kind) {
    std::vector<Value> all(cluster.all(kind).items().begin(), cluster.all(kind).items().end());
    if (kind == Kind::Pod) std::ranges::copy(cluster.pending().items(), std::back_inserter(all));
    return all;
  }

  Value questionOf(const char* what, const Object& pod, const Value& view,
                   Value::Entries more) const {
    more.insert(more.begin(), {{"ask", what},
                               {"instance", description_["instance"]},
                               {"pod", pod.manifest},
                               {"cluster", view}});
    return Value::record(std::move(more));
  }

  std::shared_ptr<PluginClient> host_;
  std::string name_;
  Value description_;
  std::vector<Registration> registrations_;
  std::vector<Kind> copies_;
};

/// One question brings PreFilter and Filter on every node; another, Reserve and Permit on one.
class RemoteJudge final : public PluginCycle {
 public:
  RemoteJudge(const RemotePlugin& plugin, const Object& pod, const Snapshot& cluster)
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
      return RemotePlugin::names(plugin_.ask("admit", pod_, view_, {{"node", nameOf(node)}}),
                                 other);
    });
  }

 private:
  /// An answer is missing after a panic.
  Status statusOf(const Value& reported, Symbol node) const {
    const auto* code = std::ranges::find(codeNames, reported["code"].text());
    if (code == codeNames.end()) return {Code::Error, "no answer"};
    if (code == codeNames.begin()) return {};
    const auto seconds =
        std::clamp<std::int64_t>(reported["seconds"].number().whole(), 1, longestWaitSeconds);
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
    // A pod that waits is asked about again, when PreFilter or Filter may no longer let it get
    // here.
    if (!answer.has(nameOf(point)) && !answer.has("panic"))
      return point == ExtensionPoint::Permit ? Status{Code::Wait, "not reached", 1} : Status{};
    const Status status = statusOf(answer[nameOf(point)], node);
    if (point == ExtensionPoint::Permit && status.ok() && view_.has("scheduled"))
      checkRelease(node);
    return status;
  }

  /// The reference ends a wait as soon as Permit would say Success. A real plugin has to call
  /// Allow.
  void checkRelease(Symbol node) {
    const Value& others = view_["scheduled"];
    const Value alone =
        view_.with({"scheduled"}, {}).with({"pods"}, exchanged(view_["pods"], others));
    if (plugin_.ask("release", pod_, alone, {{"node", node}, {"added", others}})["stranded"]
            .truth())
      plugin_.doubt(
          "Permit admits a pod that comes last, but does not allow it if it came first and "
          "waits; the search takes it for allowed");
  }

  const RemotePlugin& plugin_;
  const Object& pod_;
  const Snapshot& cluster_;
  Value view_;
  Value filtering_;
};

std::unique_ptr<PluginCycle> RemotePlugin::beginCycle(const Object& pod,
                                                      const Snapshot& cluster) const {
  return std::make_unique<RemoteJudge>(*this, pod, cluster);
}

class HostedPlugin final : public Remote {
 public:
  HostedPlugin(std::shared_ptr<PluginClient> host, std::string name)
      : host_(std::move(host)), name_(std::move(name)) {}

  PluginPtr load(const Document& arguments) const override {
    return std::make_shared<const RemotePlugin>(host_, name_, untyped(arguments));
  }
  PluginDiagnostics conduct() const override {
    return host_->withRecord(name_, [](const ConductRecord& record) { return record.conduct(); });
  }

 private:
  std::shared_ptr<PluginClient> host_;
  std::string name_;
};

}  // namespace

std::shared_ptr<const Remote> originOf(std::shared_ptr<PluginClient> host, std::string plugin) {
  return std::make_shared<const HostedPlugin>(std::move(host), std::move(plugin));
}

}  // namespace schedcheck::conformance
