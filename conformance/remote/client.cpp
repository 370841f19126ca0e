#include "conformance/remote/client.hpp"

#include <bit>

#include "conformance/adapter/adapter_target.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck::conformance {
namespace {

/// To detect nondeterminism, the first `alwaysRepeated` requests of each type are sent twice, and
/// after that one in every `repeatPeriod`.
constexpr std::size_t alwaysRepeated = 100;
constexpr std::size_t repeatPeriod = 16;

Value knownKinds() {
  return listOf(kindNames(), [](const std::string& name) {
    const KindInfo& kind = info(findKind(name).value());
    return Value::record({{"kind", name},
                          {"apiVersion", kind.apiVersion},
                          {"plural", kind.plural.empty() ? Value() : Value(kind.plural)},
                          {"namespaced", kind.namespaced}});
  });
}

/// Adds the traits that an answer reports. An unknown kind is ignored, since it has no objects.
void addReportedTraits(const Value& request, const Value& answer, HostTraits& traits) {
  for (const std::string& name : textsOf(answer["lists"])) {
    if (name == "Pod" || name == "Node") traits.lists.insert(findKind(name).value());
  }
  for (const std::string& name : textsOf(answer["watches"])) {
    if (const auto kind = findKind(name)) traits.watches.insert(*kind);
  }
  traits.keepState |= answer.has("generation");
  for (const auto& [what, point] : {std::pair{"preEnqueue", HostPoint::PreEnqueue},
                                    {"hint", HostPoint::Hint},
                                    {"filter", HostPoint::Filter}}) {
    if (answer["changes"].truth() && request["ask"].text() == what) traits.changing.insert(point);
  }
}

/// Returns the request with only those parts of its cluster that the answer has read.
Value withPartsRead(const Value& request, const Value& whole, const Value& answer) {
  Value cluster = request["cluster"];
  for (const Symbol key : whole.keys()) {
    const Value part = key == "nodes" || key == "pods" ? Value(clusterParts[0]) : Value(key);
    if (std::ranges::count(answer["unread"].items(), part) == 0)
      cluster = cluster.with({key}, whole[key]);
  }
  // The marker tells an empty snapshot that was read from one that was not.
  if (std::ranges::count(answer["unread"].items(), Value(clusterParts[0])) == 0)
    cluster = cluster.with({clusterParts[0]}, true);
  return request.with({"cluster"}, cluster);
}

}  // namespace

PluginClient::PluginClient(const std::string& command, double timeoutSeconds)
    : connection_(command, timeoutSeconds) {
  connection_.openFirst([&](const Document& hello) { hello_ = hello; });
  if (hello_["plugins"].list().empty())
    throw InputError(quote(command) + " has no plugins; an adapter with levels is for `conform`");
}

PluginClient::State& PluginClient::stateOf(const std::string& plugin) {
  return plugins_.try_emplace(plugin, State{DiagnosticsRecorder(plugin)}).first->second;
}

Value PluginClient::send(const Value& request) {
  Value answer;
  connection_.ask(request, [&](const Document& reply) {
    answer = typed(reply, protocolType("Answer"), "answer", Reading::Patch)
                 .with({"effects"}, untyped(reply["effects"]));
  });
  return answer;
}

bool PluginClient::editTraits(const std::string& plugin,
                              const std::function<void(HostTraits&)>& edit) {
  bool hasChanged = false;
  for (const std::string& peer : stateOf(plugin).peers) {
    HostTraits& traits = stateOf(peer).traits;
    const HostTraits before = traits;
    edit(traits);
    hasChanged |= traits != before;
  }
  return hasChanged;
}

void PluginClient::learn(const std::string& plugin, const std::function<void(HostTraits&)>& edit) {
  const std::scoped_lock lock(mutex_);
  hasNewTraits_ |= editTraits(plugin, edit);
  if (hasNewTraits_) throw NewTraits();
}

void PluginClient::recordLimitation(const std::string& plugin, const std::string& text) {
  withRecorder(plugin, [&](DiagnosticsRecorder& recorder) { recorder.recordLimitation(text); });
}

Value PluginClient::describe(const std::string& plugin, const ProfileConfig& profile,
                             const std::vector<std::string>& together) {
  const std::scoped_lock lock(mutex_);
  Value arguments = Value::map({});
  for (const auto& [name, given] : profile.arguments) {
    if (std::ranges::count(together, name) > 0) arguments = arguments.with({name}, untyped(given));
  }
  const Value request = Value::record({{"load", plugin},
                                       {"args", arguments[plugin]},
                                       {"profile", profile.name},
                                       {"order", strings(together)},
                                       {"allArgs", arguments}});
  if (const auto known = descriptions_.find(request); known != descriptions_.end())
    return known->second;
  Value answer;
  try {
    answer = send(request.with({"kinds"}, knownKinds()));
  } catch (const TargetError& error) {
    throw InputError("cannot load " + plugin + ": " + error.what() +
                     (connection_.log().empty()
                          ? ""
                          : "; its log: " + join(lastLines(connection_.log(), 20), " | ")));
  }
  if (answer.has("panic"))
    throw InputError((answer.has("plugin") ? answer["plugin"].text() : plugin) +
                     " panics in its factory: " + answer["panic"].text() + "; " +
                     join(lastLines(answer["stack"].text(), 40), " | "));
  State& state = stateOf(plugin);
  state.recorder.recordDescription(answer);
  state.constants = answer["constants"];
  state.peers.insert(plugin);
  for (const std::string& peer : textsOf(answer["members"])) {
    state.peers.insert(peer);
    stateOf(peer).peers.insert(plugin);
  }
  editTraits(plugin, [&](HostTraits& traits) { addReportedTraits(request, answer, traits); });
  return descriptions_[request] = answer;
}

HostTraits PluginClient::traitsOf(const std::string& plugin) {
  const std::scoped_lock lock(mutex_);
  return stateOf(plugin).traits;
}

Value PluginClient::constantsOf(const std::string& plugin) {
  const std::scoped_lock lock(mutex_);
  return stateOf(plugin).constants;
}

Value PluginClient::numbered(const Value& value) {
  return replaceObjects(value, [&](const Value& object) {
    auto& [kept, number] = numbersByAddress_[object.identity()];
    if (!kept.isNull()) return number;
    const auto [at, isNew] = numbers_.try_emplace(object, Value::count(numbers_.size() + 1));
    if (isNew) unsent_.emplace_back(std::to_string(numbers_.size()), object);
    kept = object;
    return number = at->second;
  });
}

/// An answer holds for every cluster that agrees on the parts which it has read. So the first key
/// has no part of the cluster, and each further one adds those that the last answer needs.
Value PluginClient::ask(const std::string& plugin, const Value& request) {
  const std::scoped_lock lock(mutex_);
  if (hasNewTraits_) throw NewTraits();
  if (!connection_.isOpen()) throw RemoteLost();
  const Value encoded = numbered(request);
  Value key = request.has("state") ? encoded.with({"cluster"}, Value::map({})) : encoded;
  for (Value own;;) {
    auto known = answers_.find(key);
    if (known == answers_.end()) {
      if (own.isNull()) own = exchange(plugin, request, encoded);
      known = answers_.emplace(key, own).first;
    }
    if (!request.has("state")) return known->second;
    Value wider = withPartsRead(key, encoded["cluster"], known->second);
    if (wider == key) return known->second;
    key = std::move(wider);
  }
}

Value PluginClient::exchange(const std::string& plugin, const Value& request, Value encoded) {
  State& state = stateOf(plugin);
  const std::size_t count = ++state.counts[request["ask"].symbol()];
  try {
    Value answer =
        send(encoded.with({"objects"}, Value::map(std::exchange(unsent_, {})))
                 .with({"forget"}, std::exchange(mustForget_, false) ? Value(true) : Value()));
    const Value& generation = answer["generation"];
    hasNewTraits_ =
        generations_.try_emplace(request["instance"].number(), generation).first->second !=
        generation;
    hasNewTraits_ |=
        editTraits(plugin, [&](HostTraits& traits) { addReportedTraits(request, answer, traits); });
    if (hasNewTraits_) throw NewTraits();
    state.recorder.recordAnswer(request, answer);
    // Probing also gives a hint changes that no event of the search would carry.
    if (answer.has("panic") && !request.has("probing"))
      stateOf(answer.has("plugin") ? answer["plugin"].text() : plugin)
          .recorder.recordPanic(request, answer);
    for (const Value& call : request["calls"].items()) {
      if (call.has("plugin")) stateOf(call["plugin"].text()).recorder.recordCall(call["at"].text());
    }
    // Creating an instance can be expensive, so a repeat asks for a new one only when the count is
    // a power of two. A call may choose freely, such as among free devices, so it is not repeated.
    if (repeats_ && !request.has("calls") &&
        (count <= alwaysRepeated || count % repeatPeriod == 0)) {
      encoded = encoded.with({"afresh"}, std::has_single_bit(count));
      state.recorder.recordRepeat(request, answer, send(encoded));
    }
    return answer;
  } catch (const TargetError& error) {
    state.recorder.recordAdapterFailure(request, error.what(), connection_.log());
    throw RemoteLost();
  }
}

void PluginClient::restartIfLost() {
  if (connection_.isOpen()) return;
  connection_.log().clear();
  connection_.openFirst([](const Document& /*hello*/) {});
  descriptions_.clear();
  clearCache();
}

void PluginClient::clearCache() {
  const std::scoped_lock lock(mutex_);
  numbers_.clear();
  numbersByAddress_.clear();
  unsent_.clear();
  mustForget_ = true;
  generations_.clear();
  answers_.clear();
  hasNewTraits_ = false;
  for (auto& [name, state] : plugins_) {
    if (connection_.isOpen()) state.recorder.clear();
    state.counts.clear();
  }
}

}  // namespace schedcheck::conformance
