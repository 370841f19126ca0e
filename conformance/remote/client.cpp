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

/// Adds the informers that an answer reports. An unknown kind is ignored, since it has no objects.
InformerUse withReportedInformers(InformerUse informerUse, const Value& answer) {
  for (const std::string& name : textsOf(answer["lists"])) {
    if (name == "Pod" || name == "Node") informerUse.lists.insert(findKind(name).value());
  }
  for (const std::string& name : textsOf(answer["watches"])) {
    if (const auto kind = findKind(name)) informerUse.watches.insert(*kind);
  }
  return informerUse;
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

Value PluginClient::describe(const std::string& plugin, const Value& arguments) {
  const std::scoped_lock lock(mutex_);
  const Value request = Value::record({{"load", plugin}, {"args", arguments}});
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
    throw InputError(plugin + " panics in its factory: " + answer["panic"].text() + "; " +
                     join(lastLines(answer["stack"].text(), 40), " | "));
  State& state = stateOf(plugin);
  state.recorder.recordDescription(answer);
  state.informerUse = withReportedInformers(state.informerUse, answer);
  return descriptions_[request] = answer;
}

InformerUse PluginClient::informerUseOf(const std::string& plugin) {
  const std::scoped_lock lock(mutex_);
  return stateOf(plugin).informerUse;
}

Value PluginClient::numbered(const Value& value, Value::Entries& unsent) {
  return replaceObjects(value, [&](const Value& object) {
    const auto [at, isNew] = numbers_.try_emplace(object, Value::count(numbers_.size() + 1));
    if (isNew) unsent.emplace_back(std::to_string(numbers_.size()), object);
    return at->second;
  });
}

Value PluginClient::ask(const std::string& plugin, const Value& request) {
  const std::scoped_lock lock(mutex_);
  if (hasNewInformerUse_) throw NewInformerUse();
  if (!connection_.isOpen()) throw RemoteLost();
  const bool startsOver = numbers_.empty();
  Value::Entries unsent;
  const Value encoded = numbered(request, unsent);
  if (const auto known = answers_.find(encoded); known != answers_.end()) return known->second;

  State& state = stateOf(plugin);
  const std::size_t count = ++state.counts[request["ask"].symbol()];
  try {
    const Value answer = send(encoded.with({"objects"}, Value::map(std::move(unsent)))
                                  .with({"forget"}, startsOver ? Value(true) : Value()));
    const InformerUse informerUse = withReportedInformers(state.informerUse, answer);
    hasNewInformerUse_ = std::exchange(state.informerUse, informerUse) != informerUse;
    if (hasNewInformerUse_) throw NewInformerUse();
    state.recorder.recordAnswer(request, answer);
    // Creating an instance can be expensive, so a repeat asks for a new one only when the count is
    // a power of two.
    if (repeats_ && (count <= alwaysRepeated || count % repeatPeriod == 0))
      state.recorder.recordRepeat(request, answer,
                                  send(encoded.with({"afresh"}, std::has_single_bit(count))));
    return answers_[encoded] = answer;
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
  answers_.clear();
  hasNewInformerUse_ = false;
  for (auto& [name, state] : plugins_) {
    if (connection_.isOpen()) state.recorder.clear();
    state.counts.clear();
  }
}

}  // namespace schedcheck::conformance
