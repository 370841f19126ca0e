#include "conformance/cases/scripted_plugin.hpp"

#include <algorithm>

#include "model/data/json.hpp"
#include "reference/framework/profile.hpp"
#include "reference/plugins/rule.hpp"

namespace schedcheck::conformance {
namespace {

/// How long a script makes a pod wait at Permit.
constexpr int waitSeconds = 30;

/// Returns the text as a CEL string literal.
std::string literal(const Document& text) {
  std::string quoted = "'";
  for (const char letter : text.text()) {
    if (letter == '\\' || letter == '\'') quoted += '\\';
    quoted += letter;
  }
  return quoted + "'";
}

std::string literals(const Document& list) {
  std::vector<std::string> items;
  for (const Document& item : list.list()) items.push_back(literal(item));
  return "[" + join(items) + "]";
}

/// Translates the conditions of a rule into one CEL expression.
std::string conditionOf(const Document& rule, ExtensionPoint point) {
  struct Test {
    const char* key;
    const char* before;
    const char* after;
    bool needsNode;
  };
  constexpr std::array<Test, 6> tests{
      {{"pod", "pod.metadata.name == ", "", false},
       {"podLabel", "", " in pod.metadata.labels", false},
       {"placed", "pods.exists(p, p.metadata.name == ", ")", false},
       {"node", "node.metadata.name == ", "", true},
       {"nodeLabel", "", " in node.metadata.labels", true},
       {"beside", "podsOn(node).exists(p, p.metadata.name == ", ")", true}}};
  std::string condition = "true";
  for (const auto& [key, before, after, needsNode] : tests) {
    if (!rule.has(key)) continue;
    if (needsNode ? !concernsNode(point)
                  : point == ExtensionPoint::PreEnqueue && rule[key].key == "placed")
      rule[key].fail(quote(key) + " has no meaning at " + nameOf(point));
    condition += " && " + (before + literal(rule[key]) + after);
  }
  return condition;
}

/// Translates a script's rules for one extension point. A plugin file has no rule that answers
/// Success, so the condition of such a rule is negated and added to all later rules.
Value rulesOf(const Document& rules, ExtensionPoint point) {
  Value translated = Value::list({});
  std::string unless;
  for (const Document& rule : rules.list()) {
    const std::string own = conditionOf(rule, point);
    const Value condition = own + unless;
    const std::string& answer = rule.required("answer").text();
    const bool isAllowed =
        rule.has("nodes")  ? point == ExtensionPoint::PreFilter && answer == "Success"
        : answer == "Wait" ? point == ExtensionPoint::Permit
        : answer == "Skip" ? point == ExtensionPoint::PreFilter || point == ExtensionPoint::Bind
                           : answer != "Success" || point != ExtensionPoint::PostFilter;
    if (!isAllowed) rule.fail(std::string("a script cannot answer this at ") + nameOf(point));
    if (rule.has("nodes")) {
      translated = translated.appended(
          Value::map({{"nodes", literals(rule["nodes"])}, {"when", condition}}));
    } else if (answer == "Success") {
      unless += " && !(" + own + ")";
    } else if (answer == "Wait") {
      translated = translated.appended(
          Value::map({{"wait", condition}, {"seconds", Value::count(waitSeconds)}}));
    } else {
      translated = translated.appended(answer == "Skip"
                                           ? Value::map({{"skip", condition}})
                                           : Value::map({{"reject", condition}, {"code", answer}}));
    }
  }
  return translated;
}

Value registrationOf(const Document& event) {
  const ClusterEvent parsed = parseEvent(event.required("resource"), event.required("actions"));
  if (event.has("label") && (event.has("hint") || parsed.scope == Scope::Wildcard))
    event["label"].fail("'label' goes with one resource, and with no 'hint'");
  Value hint;
  if (event.has("hint")) hint = event["hint"].text() == "Queue" ? "true" : "false";
  if (event.has("label"))
    hint = literal(event["label"]) + " in (new == null ? old : new).metadata.labels";
  return Value::record({{"resource", event["resource"].text()},
                        {"actions", event["actions"].value()},
                        {"queue", hint}});
}

Document pluginFileOf(const Document& script) {
  strictlyTyped(script, *stepTypes().at("Script"), "script");
  const std::string& name = script.required("name").text();
  if (std::ranges::count(defaultPluginNames(), name) > 0)
    script["name"].fail("a script cannot have the name of an in-tree plugin");
  Value file = Value::map({{"apiVersion", ownApiVersion},
                           {"kind", "Plugin"},
                           {"name", name},
                           {"events", Value::list({})}});
  const std::size_t headerSize = file.size();
  for (std::size_t i = 0; i < pointNames.size(); ++i) {
    const char* point = pointNames.at(i);
    if (script.has(point))
      file = file.with({point}, rulesOf(script[point], static_cast<ExtensionPoint>(i)));
  }
  // At the queue level a script may have only registrations, but a plugin file needs an extension
  // point.
  if (file.size() == headerSize) file = file.with({"filter"}, Value::list({}));
  if (script.has("activate")) {
    if (!script.has("permit")) script["activate"].fail("'activate' goes with 'permit'");
    file = file.with({"activate"}, "other.metadata.name in " + literals(script["activate"]));
  }
  for (const Document& event : script["events"].list())
    file = file.with({"events"}, file["events"].appended(registrationOf(event)));
  return documentOf(script.place.text() + ", as a plugin file", file);
}

}  // namespace

std::vector<Document> pluginFilesOf(const Scenario& scenario) {
  std::vector<Document> files = scenario.plugins;
  for (const Document& script : scenario.scripts) files.push_back(pluginFileOf(script));
  return files;
}

bool isScripted(const Scenario& scenario, const std::string& plugin) {
  return std::ranges::any_of(
      scenario.scripts, [&](const Document& script) { return script.textOr("name") == plugin; });
}

}  // namespace schedcheck::conformance
