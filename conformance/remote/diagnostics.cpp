#include "conformance/remote/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// So much of a crashed adapter's log is shown.
constexpr std::size_t longestStack = 8000;

/// Reasons often come in the order of a Go map, so only what the scheduler acts on is compared.
Value essenceOf(const Value& answer) {
  if (!answer.isMap()) return answer;
  Value::Entries kept;
  for (const auto& [key, item] : answer.entries()) {
    static const std::set<Symbol> incidental{"id",    "reason",  "failure", "stack",
                                             "lists", "watches", "doubts"};
    if (item.isMap() || !incidental.contains(key)) kept.emplace_back(key, essenceOf(item));
  }
  return Value::map(std::move(kept));
}

std::string subjectOf(const Value& question) {
  if (!question.has("pod")) return "while it is made";
  const std::string pod = Object(question["pod"]).name.text();
  const std::string& what = question["ask"].text();
  if (what == "hint") return "in a hint for " + pod;
  return what == "heard" ? "in an event handler" : "when asked about " + pod;
}

/// The question with a name in the place of each object. The objects go into the incident's
/// scenario, from which a report drops what the plugin did not read.
Value withNamesOnly(const Value& value) {
  if (value.has("kind")) return Object(value).name.text();
  if (value.isList()) return listOf(value.items(), withNamesOnly);
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) item = withNamesOnly(item);
  return value.isMap() ? Value::map(std::move(entries)) : value;
}

/// Fills in the cluster, and the change if there is one.
ContractViolation located(ContractViolation incident, const Value& question) {
  incident.before = question["old"];
  incident.after = question["new"];
  const Value& cluster = question["cluster"];
  for (const Value& list : {cluster["nodes"], cluster["pods"], cluster["heard"], cluster["listed"]})
    std::ranges::copy(list.items(), std::back_inserter(incident.objects));
  if (question.has("pod")) incident.objects.insert(incident.objects.begin(), question["pod"]);
  incident.detail += "Input: " + compactJson(withNamesOnly(question)) + "\n";
  return incident;
}

bool accepts(const Value& answer, Symbol node) {
  return (node.empty() ? answer["preEnqueue"] : answer["filter"][node])["code"].text() == "Success";
}

}  // namespace

void ConductRecord::add(const std::string& key, ContractViolation incident, const Value& question) {
  if (!incidents_.contains(key)) incidents_.emplace(key, located(std::move(incident), question));
}

void ConductRecord::noteDescription(const Value& answer) {
  for (const Value& event : answer["events"].items()) {
    if (event["hint"].truth())
      hintNames_[event["registration"].number()] =
          event["resource"].text() + "/" + join(textsOf(event["actions"]), "|");
  }
  for (const std::string& text : textsOf(answer["unheard"])) unmatched_.insert(text);
  for (const ExtensionPoint point : {ExtensionPoint::QueueSort, ExtensionPoint::PostFilter,
                                     ExtensionPoint::PreBind, ExtensionPoint::Bind}) {
    if (std::ranges::count(answer["points"].items(), Value(nameOf(point))) > 0)
      uncalled_.insert(nameOf(point));
  }
}

void ConductRecord::noteAnswer(const Value& question, const Value& answer) {
  for (const std::string& doubt : textsOf(answer["doubts"])) noteDoubt(doubt);
  if (answer.has("panic")) {
    add("panic " + std::string(question["ask"].text() == "hint" ? "hint" : ""),
        {"panic",
         plugin_ + " panics " + subjectOf(question) + ": " + answer["panic"].text(),
         answer["stack"].text(),
         {}},
        question);
  }
  if (question["ask"].text() != "hint") return;
  const char* verb = !question.has("old") ? "Add" : question.has("new") ? "Update" : "Delete";
  Hint& hint = hints_[question["registration"].number()][verb];
  ++hint.calls;
  if (answer.has("failure") && hint.failures++ == 0)
    std::tie(hint.question, hint.failure) = std::pair(question, answer["failure"].text());
}

void ConductRecord::noteRepeat(const Value& question, const Value& first, const Value& second) {
  if (essenceOf(first) == essenceOf(second)) return;
  add("two-answers",
      {"two-answers",
       plugin_ + " gives two answers " + subjectOf(question) +
           ", on the same objects. It may read a clock, draw a random number, or need a Reset or a "
           "Settle hook.",
       "First: " + compactJson(essenceOf(first)) + "\nThen: " + compactJson(essenceOf(second)) +
           "\n",
       {}},
      question);
}

void ConductRecord::noteRehearsal(const Value& question, const Value& experienced,
                                  const Value& fresh) {
  std::vector<Symbol> nodes{Symbol()};
  std::ranges::copy(fresh["filter"].keys(), std::back_inserter(nodes));
  for (const Symbol node : nodes) {
    const bool isLenient = accepts(experienced, node);
    if (isLenient == accepts(fresh, node) || experienced.has("panic") || fresh.has("panic"))
      continue;
    const Object subject(question.has("new") ? question["new"] : question["old"]);
    add(fmt::format("stale-state {}", isLenient),
        {"stale-state",
         fmt::format("After {} has {}, {} still {} {}{}, though a new instance would not.",
                     subject.name.text(),
                     !question.has("old")  ? "come"
                     : question.has("new") ? "changed"
                                           : "gone",
                     plugin_, isLenient ? "accepts" : "rejects",
                     Object(question["pod"]).name.text(), node.empty() ? "" : " on " + node.text()),
         "",
         {},
         {},
         {},
         isLenient},
        question);
  }
}

void ConductRecord::noteBreakdown(const Value& question, const std::string& cause,
                                  const std::string& log) {
  const std::size_t start = std::min(log.find("panic: "), log.find("fatal error: "));
  if (start == std::string::npos) {
    const std::string rest = log.substr(log.size() - std::min<std::size_t>(log.size(), 300));
    return noteDoubt(cause + ", " + subjectOf(question) +
                     (rest.empty() ? "" : "; its log ends: " + rest));
  }
  const std::string stack = log.substr(start, longestStack);
  add("crash",
      {"panic",
       plugin_ + " brings its process down " + subjectOf(question) + ": " +
           stack.substr(0, stack.find('\n')),
       stack + "\n",
       {}},
      question);
}

/// The scheduler takes a failure for Queue, so a hint that always fails is never seen to be wrong.
void ConductRecord::addHints(PluginDiagnostics& conduct) const {
  for (const auto& [registration, name] : hintNames_) {
    const auto byVerb = hints_.find(registration);
    if (byVerb == hints_.end()) {
      conduct.uncalled.push_back("hint for " + name);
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
    conduct.incidents.push_back(
        located({"hint-fails",
                 fmt::format("{}'s hint for {} fails on every {}, so it never skips one: {}",
                             plugin_, name, join(verbs, " and "), failing->failure),
                 "",
                 {},
                 {},
                 {},
                 verbs.size() < byVerb->second.size()},
                failing->question));
  }
}

PluginDiagnostics ConductRecord::conduct() const {
  PluginDiagnostics conduct{{},
                            {unfollowed_.begin(), unfollowed_.end()},
                            {uncalled_.begin(), uncalled_.end()},
                            {unmatched_.begin(), unmatched_.end()}};
  for (const auto& [key, incident] : incidents_) conduct.incidents.push_back(incident);
  addHints(conduct);
  return conduct;
}

void ConductRecord::clear() {
  incidents_.clear();
  unfollowed_.clear();
  hints_.clear();
}

}  // namespace schedcheck::conformance
