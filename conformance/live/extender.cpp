#include "conformance/live/extender.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/cases/target.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// The scheduler's own choice, in the form in which it wants it back.
Value sameVictims(const Value& request) {
  Value nodes = Value::map({});
  for (const auto& [node, victims] : request["NodeNameToVictims"].entries()) {
    Value pods;
    for (const Value& pod : victims["Pods"].items())
      pods = pods.appended(Value::map({{"UID", pod["metadata"]["uid"]}}));
    nodes = nodes.with({node}, victims.with({"Pods"}, pods));
  }
  return Value::map({{"NodeNameToMetaVictims", nodes}});
}

}  // namespace

Extender::Extender(ApiClient& api, const Capabilities& needs)
    : api_(api),
      preempts_(needs.contains("hold-preempt")),
      binds_(needs.contains("hold-bind")),
      server_([this](const std::string& path, const std::string& body) {
        return compactJson(answer(path, parseJson(path, body)));
      }) {}

Extender::~Extender() {
  const std::scoped_lock lock(mutex_);
  for (const auto& gate : gates_) gate->hold.verb = Breakpoint::Verb::Fail;
  gates_.clear();
  changed_.notify_all();
}

Value Extender::config() const {
  return Value::record({{"urlPrefix", fmt::format("http://{}:{}", loopback, server_.port())},
                        {"httpTimeout", "1h"},
                        {"filterVerb", "filter"},
                        {"preemptVerb", preempts_ ? Value("preempt") : Value()},
                        {"bindVerb", binds_ ? Value("bind") : Value()}});
}

void Extender::begin(const Breakpoint& hold) {
  const std::scoped_lock lock(mutex_);
  gates_.push_back(std::make_shared<Gate>(hold));
}

bool Extender::end(const Breakpoint& hold) {
  const std::scoped_lock lock(mutex_);
  const auto at =
      std::ranges::find_if(gates_, [&](const auto& gate) { return gate->hold.isSameAs(hold); });
  if (at == gates_.end()) return false;
  const bool wasWaiting = (*at)->request.has_value();
  (*at)->hold.verb = hold.verb;
  gates_.erase(at);
  changed_.notify_all();
  return wasWaiting;
}

std::optional<Value> Extender::waitingAt(const Breakpoint& hold) const {
  const std::scoped_lock lock(mutex_);
  const auto at =
      std::ranges::find_if(gates_, [&](const auto& gate) { return gate->hold.isSameAs(hold); });
  return at == gates_.end() ? std::nullopt : (*at)->request;
}

std::size_t Extender::waiting(Breakpoint::At at) const {
  const std::scoped_lock lock(mutex_);
  return static_cast<std::size_t>(std::ranges::count_if(gates_, [&](const auto& gate) {
    return gate->request && gate->hold.at == at && gate->hold.pod.space != sentinelNamespace;
  }));
}

bool Extender::pass(const ObjectKey& pod, Breakpoint::At at, const Value& request) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      gates_, [&](const auto& gate) { return gate->hold.isSameAs({{}, pod, at, {}}); });
  if (found == gates_.end()) return true;
  // The list may drop it during the wait.
  const std::shared_ptr<Gate> gate = *found;  // NOLINT(performance-unnecessary-copy-*)
  gate->request = request;
  changed_.wait(lock, [&] { return gate->hold.verb != Breakpoint::Verb::Begin; });
  return gate->hold.verb == Breakpoint::Verb::Resume;
}

Value Extender::answer(const std::string& path, const Value& request) {
  if (path != "/bind") {
    const Value& metadata = request["Pod"]["metadata"];
    const ObjectKey pod{Kind::Pod, metadata["namespace"].symbol(), metadata["name"].symbol()};
    pass(pod, path == "/filter" ? Breakpoint::At::Filter : Breakpoint::At::Preempt, request);
    if (path != "/filter") return sameVictims(request);
    const Value none = Value::map({{"items", Value::list({})}});
    return Value::map({{"Nodes", pod.space == sentinelNamespace ? none : request["Nodes"]}});
  }
  const ObjectKey pod{Kind::Pod, request["PodNamespace"].symbol(), request["PodName"].symbol()};
  try {
    if (!pass(pod, Breakpoint::At::Bind, request)) throw TargetError("the case fails this binding");
    api_.call(
        "POST", ApiClient::pathOf(pod) + "/binding",
        Value::map({{"metadata", Value::map({{"name", pod.name}, {"uid", request["PodUID"]}})},
                    {"target", Value::map({{"kind", "Node"}, {"name", request["Node"]}})}}));
    return Value::map({});
  } catch (const TargetError& setback) {
    return Value::map({{"Error", setback.what()}});
  }
}

}  // namespace schedcheck::conformance
