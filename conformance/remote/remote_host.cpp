#include "conformance/remote/remote_host.hpp"

#include <algorithm>
#include <sstream>

#include "conformance/remote/remote_effects.hpp"
#include "reference/framework/framework.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t maxRuleLength = 60;

/// The names of the calls in the protocol, in the order of HostPoint.
constexpr std::array<const char*, 17> hostPointNames{
    "preEnqueue", "hint",       "handler",  "tombstone", "timer",    "preFilter",
    "filter",     "postFilter", "reserve",  "permit",    "admitted", "preBindPreFlight",
    "preBind",    "bind",       "postBind", "unreserve", "end"};

bool isSameObject(const Value& one, const Value& other) {
  const auto same = [&](Symbol key) { return one["metadata"][key] == other["metadata"][key]; };
  return same("name") && one["kind"] == other["kind"] && same("namespace");
}

bool containsObject(const Value& object, const Value& list) {
  return std::ranges::any_of(list.items(),
                             [&](const Value& one) { return isSameObject(one, object); });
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

/// Returns the pods that this scheduler has assigned, apart from the given one.
Value scheduledIn(const Snapshot& cluster, const Value& pod, std::span<const Value> heard) {
  Value scheduled;
  for (const Value& one : cluster.scheduled().items()) {
    const bool isSeen = containsObject(one, cluster.all(Kind::Pod)) ||
                        containsObject(one, cluster.removed()) ||
                        std::ranges::count(heard, one) > 0;
    if (isSeen && !containsObject(one, scheduled) && !isSameObject(one, pod))
      scheduled = scheduled.appended(one);
  }
  return scheduled;
}

Value callsOf(const HostRequest& request, const RevisionStore& revisions) {
  std::vector<Value> calls;
  for (const auto& [at, plugin, pod, node, before, after, detail] : request.calls) {
    if (at == HostPoint::NodeStatus) continue;
    calls.push_back(
        Value::record({{"at", hostPointNames.at(toIndex(at))},
                       {"plugin", Value::textOrNull(plugin)},
                       {"pod", revisions[pod].manifest},
                       {"node", Value::textOrNull(node)},
                       {"old", revisions[before].manifest},
                       {"new", revisions[after].manifest},
                       {"registration", at == HostPoint::Hint ? Value::count(detail) : Value()},
                       {"bound", at == HostPoint::End && detail != 0 ? Value(true) : Value()}}));
  }
  return Value::list(std::move(calls));
}

}  // namespace

Value withReplaced(const Value& list, const Value& removed, const Value& added) {
  if (removed.size() + added.size() == 0) return list;
  std::vector<Value> items;
  std::ranges::copy_if(list.items(), std::back_inserter(items), [&](const Value& one) {
    return !containsObject(one, removed) && !containsObject(one, added);
  });
  std::ranges::copy(added.items(), std::back_inserter(items));
  return Value::list(std::move(items));
}

Status statusOf(const Value& reported, Symbol pod, Symbol node) {
  const auto* code = std::ranges::find(codeNames, reported["code"].text());
  if (code == codeNames.end()) return {Code::Error, "no answer"};
  if (code == codeNames.begin()) return {};
  const auto seconds =
      std::clamp<std::int64_t>(reported["seconds"].number().whole(), 1, longestPermitWait);
  return {static_cast<Code>(code - codeNames.begin()), ruleOf(reported["reason"].text(), pod, node),
          static_cast<std::uint16_t>(seconds)};
}

RemoteHost::RemoteHost(std::shared_ptr<PluginClient> client, std::string plugin,
                       const Value& description, const std::string& name)
    : client_(std::move(client)),
      plugin_(std::move(plugin)),
      instance_(description["instance"]),
      number_(static_cast<std::uint32_t>(description["group"].number().whole())),
      traits_(client_->traitsOf(plugin_)) {
  for (const Kind kind : traits_.lists)
    caches_.push_back(declarePluginCache(kind, plugin_, CacheSource::Informer));
  for (const Kind kind : traits_.watches)
    caches_.push_back(
        declarePluginCache(kind, traits_.keepState ? name : plugin_, CacheSource::Listener));
}

bool RemoteHost::listensOn(Kind cache) const {
  return std::ranges::count(caches_, cache) > 0 && info(cache).cacheSource == CacheSource::Listener;
}

void RemoteHost::noteThatEchoesAreHeard() const {
  client_->learn(plugin_, [](HostTraits& traits) { traits.hearEchoes = true; });
}

Value RemoteHost::requestIn(const Snapshot& cluster, const Value& pod) const {
  const bool isAltered = cluster.added().size() + cluster.removed().size() > 0;
  const Value added = isAltered ? Value() : cluster.arrivals();
  const Value removed = isAltered ? Value() : cluster.departures();
  std::vector<Value> listed;
  std::vector<Value> heard;
  for (std::size_t i = 0; i < kindCount(); ++i) {
    const auto kind = static_cast<Kind>(i);
    const KindInfo& about = info(kind);
    if (about.cacheOf ? std::ranges::count(caches_, kind) == 0
                      : kind == Kind::Pod || kind == Kind::Node)
      continue;
    const Value objects = about.cacheOf == Kind::Pod
                              ? withReplaced(cluster.all(kind), removed, added)
                              : cluster.all(kind);
    std::ranges::copy(objects.items(), std::back_inserter(listensOn(kind) ? heard : listed));
  }
  const HostState state = traits_.keepState ? cluster.hostState(number_) : freshPlugins;
  const bool isLive = state != freshPlugins && state < crashedPlugins;
  const Value scheduled = state == freshPlugins ? scheduledIn(cluster, pod, heard) : Value();
  return Value::record(
      {{"instance", instance_},
       {"state", isLive ? Value::count(state) : Value()},
       {"cluster", Value::record({{"nodes", cluster.all(Kind::Node)},
                                  {"pods", withReplaced(cluster.all(Kind::Pod), cluster.added(),
                                                        cluster.removed())},
                                  {"listed", Value::list(std::move(listed))},
                                  {"heard", Value::listOrNull(std::move(heard))},
                                  {"scheduled", scheduled}})}});
}

HostOutcome RemoteHost::call(const HostRequest& request, const HostView& view,
                             const RevisionStore& revisions, const Release& release) const {
  const Value statuses = nodeStatusesIn(request.calls);
  const bool hasPostFilter =
      std::ranges::count(request.calls, HostPoint::PostFilter, &HostCall::at) > 0;
  const Value answer = client_->ask(
      plugin_,
      requestIn(revisions.cluster(view.snapshot, view.listers), {})
          .with({"ask"}, "call")
          .with({"cluster", "stored"}, listOf(revisions.objects(view.api),
                                              [](const Object* one) { return one->manifest; }))
          .with({"calls"}, callsOf(request, revisions))
          .with({"statuses"}, hasPostFilter ? statuses : Value())
          .with({"failingWrite"},
                request.failingWrite == 0 ? Value() : Value::count(request.failingWrite))
          .with({"failingBinding"}, Value::textOrNull(std::array{"", "fails", "reply-lost"}.at(
                                        toIndex(request.binding)))));
  HostOutcome outcome{crashedPlugins, {Code::Error, "panic"}};
  if (answer.has("panic")) {
    outcome.panicking = answer.has("plugin") ? answer["plugin"].symbol() : Symbol(plugin_);
    outcome.panic = client_->withRecorder(outcome.panicking.text(), [&](auto& recorder) {
      return recorder.describePanic({}, answer);
    });
    return outcome;
  }
  const auto small = [&](Symbol key) {
    return static_cast<std::uint16_t>(std::min<std::int64_t>(answer[key].number().whole(), 3600));
  };
  outcome.state = static_cast<HostState>(answer["state"].number().whole());
  if (answer.has("status"))
    outcome.status = statusOf(answer["status"], revisions[request.calls[0].pod].name.name,
                              request.calls[0].node);
  for (std::size_t i = 0; i < clusterParts.size(); ++i)
    outcome.reads.at(i) =
        std::ranges::count(answer["unread"].items(), Value(clusterParts.at(i))) == 0;
  outcome.writes = small("writes");
  outcome.seconds = small("seconds");
  outcome.effects =
      internEffects({*client_, plugin_, revisions, release}, answer["effects"], view.api);
  if (!outcome.effects.empty() && !request.calls.empty() && request.calls[0].at <= HostPoint::Hint)
    client_->recordLimitation(plugin_,
                              "its PreEnqueue or a hint has effects, while the queue is locked");
  return outcome;
}

}  // namespace schedcheck::conformance
