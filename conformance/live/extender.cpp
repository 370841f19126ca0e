#include "conformance/live/extender.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/cases/target.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// Returns the scheduler's own choice of victims, in the format of an extender's reply.
Value sameVictims(const Value& request) {
  Value nodes = Value::map({});
  for (const auto& [node, victims] : request["NodeNameToVictims"].entries()) {
    const Value pods = listOf(victims["Pods"].items(), [](const Value& pod) {
      return Value::map({{"UID", pod["metadata"]["uid"]}});
    });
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

void Extender::failAll() {
  const std::scoped_lock lock(mutex_);
  for (const auto& gate : gates_) gate->breakpoint.verb = Breakpoint::Verb::Fail;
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

std::list<std::shared_ptr<Extender::Gate>>::const_iterator Extender::findGate(
    const Breakpoint& breakpoint) const {
  return std::ranges::find_if(
      gates_, [&](const auto& gate) { return gate->breakpoint.isSameAs(breakpoint); });
}

void Extender::begin(const Breakpoint& breakpoint) {
  const std::scoped_lock lock(mutex_);
  gates_.push_back(std::make_shared<Gate>(breakpoint));
}

bool Extender::end(const Breakpoint& breakpoint) {
  const std::scoped_lock lock(mutex_);
  const auto at = findGate(breakpoint);
  if (at == gates_.end()) return false;
  const bool wasWaiting = (*at)->request.has_value();
  (*at)->breakpoint.verb = breakpoint.verb;
  gates_.erase(at);
  changed_.notify_all();
  return wasWaiting;
}

std::optional<Value> Extender::waitingAt(const Breakpoint& breakpoint) const {
  const std::scoped_lock lock(mutex_);
  const auto at = findGate(breakpoint);
  return at == gates_.end() ? std::nullopt : (*at)->request;
}

std::size_t Extender::waiting(Breakpoint::At at) const {
  const std::scoped_lock lock(mutex_);
  std::size_t calls = 0;
  for (const auto& gate : gates_) {
    if (gate->breakpoint.at == at && gate->breakpoint.pod.ns != sentinelNamespace)
      calls += gate->calls;
  }
  return calls;
}

bool Extender::hasBreakpoint(const ObjectKey& pod, Breakpoint::At at) const {
  const std::scoped_lock lock(mutex_);
  return findGate({{}, pod, at, {}}) != gates_.end();
}

bool Extender::waitAtBreakpoint(const ObjectKey& pod, Breakpoint::At at, const Value& request) {
  std::unique_lock lock(mutex_);
  const auto found = findGate({{}, pod, at, {}});
  if (found == gates_.end()) return true;
  // The copy keeps the gate alive, since `end` removes it from the list during the wait.
  const std::shared_ptr<Gate> gate = *found;  // NOLINT(performance-unnecessary-copy-*)
  gate->request = request;
  ++gate->calls;
  changed_.wait(lock, [&] { return gate->breakpoint.verb != Breakpoint::Verb::Begin; });
  return gate->breakpoint.verb == Breakpoint::Verb::Resume;
}

Value Extender::answer(const std::string& path, const Value& request) {
  if (path != "/bind") {
    const Value& metadata = request["Pod"]["metadata"];
    const ObjectKey pod{Kind::Pod, metadata["namespace"].symbol(), metadata["name"].symbol()};
    waitAtBreakpoint(pod, path == "/filter" ? Breakpoint::At::Filter : Breakpoint::At::Preempt,
                     request);
    if (path != "/filter") return sameVictims(request);
    const Value none = Value::map({{"items", Value::list({})}});
    return Value::map({{"Nodes", pod.ns == sentinelNamespace ? none : request["Nodes"]}});
  }
  const ObjectKey pod{Kind::Pod, request["PodNamespace"].symbol(), request["PodName"].symbol()};
  try {
    if (!waitAtBreakpoint(pod, Breakpoint::At::Bind, request))
      throw TargetError("the case fails this binding");
    api_.call(
        "POST", ApiClient::pathOf(pod) + "/binding",
        Value::map({{"metadata", Value::map({{"name", pod.name}, {"uid", request["PodUID"]}})},
                    {"target", Value::map({{"kind", "Node"}, {"name", request["Node"]}})}}));
    return Value::map({});
  } catch (const TargetError& error) {
    return Value::map({{"Error", error.what()}});
  }
}

}  // namespace schedcheck::conformance
