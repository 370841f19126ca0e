#include "conformance/remote/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// The most bytes of a crashed adapter's log that a report shows.
constexpr std::size_t maxStackBytes = 8000;

/// Keeps only the fields of an answer that the scheduler acts on. Reasons often come in the random
/// order of a Go map, so comparing them would give false alarms.
Value significantFields(const Value& answer) {
  if (!answer.isMap()) return answer;
  Value::Entries kept;
  for (const auto& [key, item] : answer.entries()) {
    static const std::set<Symbol> incidental{"id",         "reason",  "failure", "stack",
                                             "lists",      "watches", "doubts",  "assumptions",
                                             "generation", "changes", "unread"};
    if (item.isMap() || !incidental.contains(key)) kept.emplace_back(key, significantFields(item));
  }
  return Value::map(std::move(kept));
}

std::string describeRequest(const Value& request) {
  if (request["calls"].size() > 0)
    return "in the call " + quote(request["calls"].items().back()["at"].text());
  if (!request.has("pod")) return "in its factory";
  const std::string pod = Object(request["pod"]).name.text();
  return (request["ask"].text() == "hint" ? "in a hint for " : "when asked about ") + pod;
}

/// Adds the request's objects and its change to the violation. The detail has only the names of
/// the objects. Their manifests go into the scenario, where a report can redact unread fields.
ContractViolation withInput(ContractViolation violation, const Value& request) {
  const Value& call = request["calls"].size() > 0 ? request["calls"].items()[0] : request;
  violation.before = call["old"];
  violation.after = call["new"];
  const Value& cluster = request["cluster"];
  for (const Symbol list : {"nodes", "pods", "heard", "listed", "stored"})
    std::ranges::copy(cluster[list].items(), std::back_inserter(violation.objects));
  if (call.has("pod")) violation.objects.insert(violation.objects.begin(), call["pod"]);
  const auto toName = [](const Value& object) { return Value(Object(object).name.text()); };
  violation.detail += "Input: " + compactJson(replaceObjects(request, toName)) + "\n";
  return violation;
}

}  // namespace

Value replaceObjects(const Value& value, const std::function<Value(const Value&)>& replace) {
  if (value.has("kind")) return replace(value);
  if (value.isList())
    return listOf(value.items(), [&](const Value& item) { return replaceObjects(item, replace); });
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) item = replaceObjects(item, replace);
  return value.isMap() ? Value::map(std::move(entries)) : value;
}

void DiagnosticsRecorder::add(const std::string& key, ContractViolation violation,
                              const Value& request) {
  if (!violations_.contains(key))
    violations_.emplace(key, withInput(std::move(violation), request));
}

void DiagnosticsRecorder::recordDescription(const Value& answer) {
  for (const Value& event : answer["events"].items()) {
    if (event["hint"].truth())
      hintNames_[event["registration"].number()] =
          event["resource"].text() + "/" + join(textsOf(event["actions"]), "|");
  }
  for (const std::string& text : textsOf(answer["unheard"])) unmatched_.insert(text);
  description_ = answer;
}

std::string DiagnosticsRecorder::describePanic(const Value& request, const Value& answer) const {
  const std::string where =
      answer.has("at") ? "in " + answer["at"].text() : describeRequest(request);
  return fmt::format("{} panics {}{}: {}", plugin_, where,
                     answer.has("place") ? ", at " + answer["place"].text() : "",
                     answer["panic"].text());
}

void DiagnosticsRecorder::recordPanic(const Value& request, const Value& answer) {
  add("panic " + (answer.has("at") ? answer["at"] : request["ask"]).text(),
      {"panic", describePanic(request, answer), answer["stack"].text(), {}}, request);
}

void DiagnosticsRecorder::recordAnswer(const Value& request, const Value& answer) {
  for (const std::string& limitation : textsOf(answer["doubts"])) recordLimitation(limitation);
  for (const std::string& assumption : textsOf(answer["assumptions"]))
    assumptions_.insert(assumption);
  if (request["ask"].text() != "hint" || request.has("probing")) return;
  const char* verb = !request.has("old") ? "Add" : request.has("new") ? "Update" : "Delete";
  Hint& hint = hints_[request["registration"].number()][verb];
  ++hint.calls;
  if (answer.has("failure") && hint.failures++ == 0)
    std::tie(hint.request, hint.failure) = std::pair(request, answer["failure"].text());
}

void DiagnosticsRecorder::recordRepeat(const Value& request, const Value& first,
                                       const Value& second) {
  if (significantFields(first) == significantFields(second)) return;
  add("two-answers",
      {"two-answers",
       plugin_ + " gives two answers " + describeRequest(request) +
           ", on the same objects. It may read a clock, draw a random number, or need a Reset or a "
           "Settle hook.",
       "First: " + compactJson(significantFields(first)) +
           "\nThen: " + compactJson(significantFields(second)) + "\n",
       {}},
      request);
}

void DiagnosticsRecorder::recordAdapterFailure(const Value& request, const std::string& cause,
                                               const std::string& log) {
  const std::size_t start = std::min(log.find("panic: "), log.find("fatal error: "));
  if (start == std::string::npos) {
    const std::string logTail = log.substr(log.size() - std::min<std::size_t>(log.size(), 300));
    return recordLimitation(cause + ", " + describeRequest(request) +
                            (logTail.empty() ? "" : "; its log ends: " + logTail));
  }
  const std::string stack = log.substr(start, maxStackBytes);
  add("crash",
      {"panic",
       plugin_ + " crashes its process " + describeRequest(request) + ": " +
           stack.substr(0, stack.find('\n')),
       stack + "\n",
       {}},
      request);
}

/// Reports each hint that was never called, or that fails on every event of some type. The
/// scheduler treats a hint's error as Queue, so the search alone would never find fault with it.
void DiagnosticsRecorder::addHints(PluginDiagnostics& result) const {
  for (const auto& [registration, name] : hintNames_) {
    const auto byVerb = hints_.find(registration);
    if (byVerb == hints_.end()) {
      result.uncalled.push_back("hint for " + name);
      continue;
    }
    std::vector<std::string> verbs;
    const Hint* failing = nullptr;
    for (const auto& [verb, hint] : byVerb->second) {
      if (hint.failures < hint.calls) continue;
      verbs.push_back(verb);
      failing = &hint;
    }
    if (failing == nullptr) continue;
    result.violations.push_back(
        withInput({"hint-fails",
                   fmt::format("{}'s hint for {} fails on every {}, so it never skips one: {}",
                               plugin_, name, join(verbs, " and "), failing->failure),
                   "",
                   {},
                   {},
                   {},
                   verbs.size() < byVerb->second.size()},
                  failing->request));
  }
}

PluginDiagnostics DiagnosticsRecorder::diagnostics() const {
  PluginDiagnostics result{{},
                           {limitations_.begin(), limitations_.end()},
                           {},
                           {unmatched_.begin(), unmatched_.end()},
                           {assumptions_.begin(), assumptions_.end()}};
  using enum ExtensionPoint;
  const bool isHosted = description_.has("generation");
  // What Permit and event handlers do is known only from the calls of a hosted plugin.
  for (const ExtensionPoint point : {QueueSort, PostFilter, Permit, PreBind, Bind}) {
    if (std::ranges::count(description_["points"].items(), Value(nameOf(point))) > 0 &&
        !called_.contains(nameOf(point)) && (point != Permit || !isHosted))
      result.uncalledPoints.push_back(point);
  }
  if (!isHosted && description_["watches"].size() > 0)
    result.uncalled.emplace_back("event handler");
  for (const auto& [key, violation] : violations_) result.violations.push_back(violation);
  addHints(result);
  return result;
}

void DiagnosticsRecorder::clear() {
  violations_.clear();
  limitations_.clear();
  hints_.clear();
  called_.clear();
}

}  // namespace schedcheck::conformance
