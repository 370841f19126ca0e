#include "conformance/cases/corpus.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "checker/replay/replay.hpp"
#include "conformance/cases/capability.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "model/data/input_paths.hpp"
#include "model/scheduler_config/acceptance.hpp"
#include "support/embedded.hpp"

namespace schedcheck::conformance {
namespace {

/// Runs a check on the document's text, and adds the document's location to its error.
template <class Check>
void requireAt(const Document& document, const Check& check) {
  const std::string& text = document.text();
  withLocation(document.place, [&] { check(text); });
}

void checkTags(const Scenario& scenario) {
  needsOf(scenario);
  for (const Document& id : scenario.tags.defects) requireAt(id, findDefect);
  if (scenario.tags.releases.isNull()) return;
  requireAt(scenario.tags.releases,
            [](const std::string& list) { Release::named(defaultRelease()).isAmong(list); });
}

bool fitsLevel(const ScenarioStep& step, Level level) {
  if (const auto* assertion = std::get_if<StateAssertion>(&step)) {
    const Value& body = assertion->body;
    if (body.has("called") || body.has("notCalled")) return level == Level::Framework;
    return level != Level::Queue || !(body.has("boundAreOneOf") || body.has("nominated") ||
                                      body.has("attempts") || body.has("rejectors"));
  }
  if (level != Level::Queue) return true;
  const auto* change = std::get_if<Change>(&step);
  if (change == nullptr)
    return std::holds_alternative<Operation>(step) || std::holds_alternative<Wait>(step);
  return change->target.kind == Kind::Pod && change->verb != Change::Verb::Terminate &&
         !change->body["spec"].has("nodeName") && !change->body["spec"].has("schedulerName");
}

void requireScript(const Scenario& scenario, const Document& name) {
  if (!isScripted(scenario, name.text())) name.fail("no script is named " + quote(name.text()));
}

/// Rejects a call that names an unknown plugin, pod or node. Such a call is never made, so
/// `notCalled` would hold vacuously.
void checkCall(const Scenario& scenario, const Document& call) {
  if (call.has("plugin")) requireScript(scenario, call["plugin"]);
  const auto isCreated = [&](const ObjectKey& name) {
    return std::ranges::any_of(scenario.steps, [&](const ScenarioStep& step) {
      const auto* change = std::get_if<Change>(&step);
      return change != nullptr && change->target == name;
    });
  };
  if (call.has("pod") && !isCreated(parseName(call["pod"]))) call["pod"].fail("no step creates it");
  if (call.has("node") && !isCreated({Kind::Node, {}, call["node"].text()}))
    call["node"].fail("no step creates it");
}

void checkStep(const Scenario& scenario, const ScenarioStep& step, const Document& source) {
  if (!fitsLevel(step, scenario.level))
    source.fail("the " + nameOf(scenario.level) + " level has no such step");
  for (const Document& call : source["called"].list()) checkCall(scenario, call);
  if (source.has("notCalled")) checkCall(scenario, source["notCalled"]);
  for (const char* key : {"by", "pending"}) {
    for (const Document& name : source[key].list()) requireScript(scenario, name);
  }
}

}  // namespace

Scenario parseCase(const Document& document) {
  Scenario scenario = parseScenario(document);
  validate(scenario);
  checkTags(scenario);
  // Configuring a scheduler compiles the scripts, which reports the errors in them.
  if (!scenario.scripts.empty())
    SchedulerSetup(Release::named(idealRelease), scenario.config, pluginFilesOf(scenario));
  for (std::size_t i = 0; i < document["steps"].list().size(); ++i)
    checkStep(scenario, scenario.steps[i], document["steps"].list()[i]);
  return scenario;
}

std::vector<Scenario> builtInCases() {
  std::vector<Scenario> cases;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (file.path.starts_with("corpus/scenarios/"))
      cases.push_back(parseCase(embeddedDocument(std::string(file.path))));
  }
  return cases;
}

std::vector<Scenario> readCases(const std::vector<std::string>& paths) {
  std::vector<Scenario> cases;
  std::map<std::string, SourceLocation> places;
  for (const std::string& path : paths) {
    const std::size_t before = cases.size();
    for (const std::string& file : filesAt(path)) {
      for (const Document& document : readDocuments(file)) {
        // A folder may also hold other documents, such as a Target or a list of known failures.
        if (file != path && (document.shape != Document::Shape::Map ||
                             (document.textOr("kind") != "Scenario" && !document.has("steps"))))
          continue;
        scheduler_config::requireAllAccepted({&document, 1}, {}, {});
        const std::string& name = cases.emplace_back(parseCase(document)).name;
        if (const auto [first, fresh] = places.emplace(name, document["name"].place); !fresh)
          document["name"].fail("another case has this name, at " + first->second.text());
      }
    }
    if (cases.size() == before) throw InputError(path + ": there is no scenario in it");
  }
  return cases;
}

bool Selection::selects(Level level) const {
  return levels.empty() || std::ranges::count(levels, nameOf(level)) > 0;
}

bool Selection::selects(const Scenario& scenario) const {
  const auto matches = [&](const std::string& pattern) {
    return scenario.name.find(pattern) != std::string::npos ||
           fnmatch(pattern.c_str(), scenario.name.c_str(), 0) == 0;
  };
  return selects(scenario.level) && (names.empty() || std::ranges::any_of(names, matches)) &&
         (labels.empty() || std::ranges::count(labels, scenario.tags.label) > 0);
}

}  // namespace schedcheck::conformance
