#include "conformance/cases/capability.hpp"

#include <algorithm>

#include "support/overloaded.hpp"

namespace schedcheck::conformance {
namespace {

Visibility visibilityOf(const Document& row) {
  return static_cast<Visibility>(row["seen"].oneOf({"api", "barrier", "inside", "reference"}));
}

bool hasFeature(const Release& release, const Document& name) {
  std::vector<std::string> names;
  for (const FeatureRow& row : features()) names.push_back(row.name);
  return release.has(features()[name.oneOf(names)].feature);
}

void addNeeds(const StateAssertion& assertion, Level level, Capabilities& needs) {
  const Value& body = assertion.body;
  for (const auto& [key, need] : {std::pair{"nominated", "nominations"},
                                  {"nominator", "nominator"},
                                  {"attempts", "attempts"},
                                  {"rejectors", "rejectors"}}) {
    if (body.has(key)) needs.insert(need);
  }
  for (const auto& [invariant, need] : {std::pair{"gauges-match", "gauges"},
                                        {"no-in-flight-leak", "in-flight-log"},
                                        {"no-leaks", "leak-counts"}}) {
    if (body["invariant"].text() == invariant) needs.insert(need);
  }
  if (level != Level::Queue && (body.has("in") || body.has("nominator") || body.has("invariant")))
    needs.insert("queue-dump");
}

bool createsClaim(const ScenarioStep& step) {
  const auto* change = std::get_if<Change>(&step);
  return change != nullptr && (change->target.kind == Kind::PersistentVolumeClaim ||
                               change->target.kind == Kind::ResourceClaim ||
                               change->target.kind == Kind::ResourceClaimTemplate ||
                               change->target.kind == Kind::StorageClass);
}

/// Collects every `kind`, and every key with a non-empty value, at any depth.
void collectKeys(const Value& value, std::set<Symbol>& keys) {
  keys.insert(value["kind"].symbol());
  for (std::size_t i = 0; i < value.size(); ++i) {
    const Value& item = value.items()[i];
    if (value.isMap() && !equalIgnoringEmpty(item, {})) keys.insert(value.keys()[i]);
    collectKeys(item, keys);
  }
}

}  // namespace

const Document& capabilityRows() {
  static const Document file = embeddedDocument("corpus/capabilities.json");
  return file["capabilities"];
}

std::string parseCapability(const Document& name, Visibility visibility) {
  std::vector<std::string> known;
  for (const Document& row : capabilityRows().list()) {
    known.push_back(row["name"].text());
    if (known.back() != name.text()) continue;
    if (visibilityOf(row) <= visibility) return known.back();
    name.fail(
        quote(name.text()) + " cannot be tested " +
        (visibilityOf(row) == Visibility::Barrier ? "without 'rest: barrier'" : "from outside"));
  }
  name.fail(unknownNameMessage("capability", name.text(), known));
}

Capabilities capabilitiesOf(const Release& release, Visibility visibility) {
  Capabilities all;
  for (const Document& row : capabilityRows().list()) {
    if (visibilityOf(row) <= visibility && row.textOr("releases") != "none" &&
        (!row.has("releases") || release.isAmong(row["releases"].text())) &&
        (!row.has("with") || hasFeature(release, row["with"])) &&
        (!row.has("without") || !hasFeature(release, row["without"]))) {
      all.insert(row["name"].text());
    }
  }
  return all;
}

Capabilities needsOf(const Scenario& scenario) {
  Capabilities needs;
  for (const Document& name : scenario.tags.needs) needs.insert(parseCapability(name));
  if (!scenario.config.body.isNull()) needs.insert("config");
  if (!scenario.gangs.empty()) needs.insert("gangs");
  if (!scenario.plugins.empty()) needs.insert("plugin-files");
  const Overloaded add{
      [](const Change& /*change*/) {},
      [](const Expectation& /*expectation*/) {},
      [&](const Breakpoint& breakpoint) { needs.insert("hold-" + breakpoint.point()); },
      [&](const StateAssertion& assertion) { addNeeds(assertion, scenario.level, needs); },
      [&](const Operation& operation) {
        if (operation.verb == "activate") needs.insert("activate");
        if (operation.verb == "nominate") needs.insert("nominator");
        if (operation.body["await"].text() == "flush") needs.insert("flush");
      },
      [&](const Wait& /*wait*/) {
        if (scenario.level != Level::Queue) needs.insert("reference-steps");
      },
      [&](const auto& /*other*/) { needs.insert("reference-steps"); }};
  for (const ScenarioStep& step : scenario.steps) std::visit(add, step);
  if (scenario.config.hasControllers) needs.insert("controllers");
  if (needs.contains("hold-bind") && std::ranges::any_of(scenario.steps, createsClaim))
    needs.insert("hold-pre-bind");
  return needs;
}

Capabilities featuresOf(const Scenario& scenario) {
  std::set<Symbol> keys;
  collectKeys(toValue(scenario), keys);
  Capabilities used;
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr || change->target.kind != Kind::Pod || scenario.level == Level::Queue)
      continue;
    const Value& spec = change->body["spec"];
    const bool isPatch = change->verb == Change::Verb::Patch;
    if (spec.has("resources")) used.insert(isPatch ? "pod-resize" : "pod-resources");
    if (isPatch && (spec.has("containers") || spec.has("initContainers"))) used.insert("resize");
    if (spec.has("priority") && spec["preemptionPolicy"].text() != "Never" &&
        spec["priority"].number() != Number{})
      used.insert("preemption");
  }
  for (const Document& row : capabilityRows().list()) {
    if (std::ranges::any_of(row["keys"].list(),
                            [&](const Document& key) { return keys.contains(key.text()); }))
      used.insert(row["name"].text());
  }
  return used;
}

}  // namespace schedcheck::conformance
