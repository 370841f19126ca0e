#include "conformance/remote/client.hpp"

#include <bit>

#include "conformance/adapter/adapter_target.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck::conformance {
namespace {

/// The first questions of each sort are asked twice, and then one in so many.
constexpr std::size_t alwaysRepeated = 100;
constexpr std::size_t repeatPeriod = 16;

Value knownKinds() {
  std::vector<Value> all;
  for (const std::string& name : kindNames()) {
    const KindInfo& kind = info(findKind(name).value());
    all.push_back(Value::record({{"kind", name},
                                 {"apiVersion", kind.apiVersion},
                                 {"plural", kind.plural.empty() ? Value() : Value(kind.plural)},
                                 {"namespaced", kind.namespaced}}));
  }
  return Value::list(std::move(all));
}

/// A kind that is not known has no objects.
Habits extended(Habits habits, const Value& answer) {
  for (const std::string& name : textsOf(answer["lists"])) {
    if (name == "Pod" || name == "Node") habits.lists.insert(findKind(name).value());
  }
  for (const std::string& name : textsOf(answer["watches"])) {
    if (const auto kind = findKind(name)) habits.watches.insert(*kind);
  }
  return habits;
}

}  // namespace

PluginClient::PluginClient(const std::string& command, double timeoutSeconds)
    : connection_(command, timeoutSeconds) {
  connection_.openFirst([&](const Document& hello) { hello_ = hello; });
  if (hello_["plugins"].list().empty())
    throw InputError(quote(command) + " has no plugins; an adapter with levels is for `conform`");
}

PluginClient::State& PluginClient::stateOf(const std::string& plugin) {
  if (!plugins_.contains(plugin)) plugins_.emplace(plugin, State{ConductRecord(plugin)});
  return plugins_.at(plugin);
}

Value PluginClient::send(const Value& request) {
  Value answer;
  connection_.ask(request, [&](const Document& reply) {
    answer = typed(reply, protocolType("Answer"), "answer", Reading::Patch);
  });
  return answer;
}

Value PluginClient::describe(const std::string& plugin, const Value& arguments) {
  const std::scoped_lock lock(mutex_);
  const Value request = Value::record({{"load", plugin}, {"args", arguments}});
  if (const auto known = descriptions_.find(request); known != descriptions_.end())
    return known->second;
  Value answer;
  try {
    answer = send(request.with({"kinds"}, knownKinds()));
  } catch (const TargetError& setback) {
    throw InputError("cannot load " + plugin + ": " + setback.what() +
                     (connection_.log().empty()
                          ? ""
                          : "; its log: " + join(lastLines(connection_.log(), 20), " | ")));
  }
  if (answer.has("panic"))
    throw InputError(plugin + " panics while it is made: " + answer["panic"].text() + "; " +
                     join(lastLines(answer["stack"].text(), 40), " | "));
  State& state = stateOf(plugin);
  state.record.noteDescription(answer);
  state.habits = extended(state.habits, answer);
  return descriptions_[request] = answer;
}

Habits PluginClient::habitsOf(const std::string& plugin) {
  const std::scoped_lock lock(mutex_);
  return stateOf(plugin).habits;
}

Value PluginClient::numbered(const Value& value, Value::Entries& unsent) {
  if (value.has("kind")) {
    const auto [at, isNew] = numbers_.try_emplace(value, Value::count(numbers_.size() + 1));
    if (isNew) unsent.emplace_back(std::to_string(numbers_.size()), value);
    return at->second;
  }
  if (value.isList()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) items.push_back(numbered(item, unsent));
    return Value::list(std::move(items));
  }
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) item = numbered(item, unsent);
  return value.isMap() ? Value::map(std::move(entries)) : value;
}

Value PluginClient::ask(const std::string& plugin, const Value& question) {
  const std::scoped_lock lock(mutex_);
  if (hasNewHabit_) throw NewHabit();
  if (!connection_.isOpen()) throw RemoteLost();
  const bool startsOver = numbers_.empty();
  Value::Entries unsent;
  const Value request = numbered(question, unsent);
  if (const auto known = answers_.find(request); known != answers_.end()) return known->second;

  State& state = stateOf(plugin);
  const std::size_t count = ++state.counts[question["ask"].symbol()];
  try {
    const Value answer = send(request.with({"objects"}, Value::map(std::move(unsent)))
                                  .with({"forget"}, startsOver ? Value(true) : Value()));
    const Habits habits = extended(state.habits, answer);
    hasNewHabit_ = std::exchange(state.habits, habits) != habits;
    if (hasNewHabit_) throw NewHabit();
    state.record.noteAnswer(question, answer);
    // A plugin that is kept between questions may be dear to make anew.
    if (repeats_ && (count <= alwaysRepeated || count % repeatPeriod == 0))
      state.record.noteRepeat(question, answer,
                              send(request.with({"afresh"}, std::has_single_bit(count))));
    return answers_[request] = answer;
  } catch (const TargetError& setback) {
    state.record.noteBreakdown(question, setback.what(), connection_.log());
    throw RemoteLost();
  }
}

void PluginClient::revive() {
  if (connection_.isOpen()) return;
  connection_.log().clear();
  connection_.openFirst([](const Document& /*hello*/) {});
  descriptions_.clear();
  forget();
}

void PluginClient::forget() {
  const std::scoped_lock lock(mutex_);
  numbers_.clear();
  answers_.clear();
  hasNewHabit_ = false;
  for (auto& [name, state] : plugins_) {
    if (connection_.isOpen()) state.record.clear();
    state.counts.clear();
  }
}

}  // namespace schedcheck::conformance
