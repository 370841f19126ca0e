#include "checker/replay/trace_to_scenario.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <span>

#include "checker/replay/scenario_runner.hpp"
#include "model/api/defaults.hpp"
#include "model/api/topology_labels.hpp"
#include "model/api/validation.hpp"
#include "model/api_server/strict_validation.hpp"
#include "reference/actors.hpp"
#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck {
namespace {

/// A merge patch replaces a list of containers as a whole, so it is computed between the
/// submittable forms, which have the names and images that the pod was created with.
Change changeOf(const RevisionStore& revisions, const Write& write) {
  const Object before = submittable(revisions[write.before]);
  const Object after = submittable(revisions[write.after]);
  return Change::between(write.before == RevisionId::None ? nullptr : &before,
                         write.after == RevisionId::None ? nullptr : &after);
}

/// Whether a scenario has a `run` step for this step. It has none for the passing of time, nor for
/// an informer's step that no lister shows.
bool hasName(const Testbed& testbed, const State& state, Step step) {
  if (step.kind != StepKind::Inform) return step.kind < StepKind::Tick;
  return needsInforming(testbed.scheduler.framework(), state.informers[step.actor]);
}

/// Creates the namespaces first, then all other objects but pods, then the assigned pods, and the
/// pending pods last.
void addCreations(std::vector<const Object*> objects, std::vector<ScenarioStep>& steps) {
  std::ranges::stable_sort(objects, {}, [](const Object* object) {
    return std::tuple(object->isPending(), object->is(Kind::Pod), !object->is(Kind::Namespace));
  });
  const bool labelsMatter = std::ranges::any_of(objects, selectsByTopologyLabel, &Object::manifest);
  for (const Object* object : objects) {
    addCreation(*object, steps);
    if (!labelsMatter || object->node.empty()) continue;
    // Admission may give the pod its node's zone and region, which it did not have in the run.
    const auto node =
        std::ranges::find(objects, ObjectKey{Kind::Node, {}, object->node}, &Object::name);
    const Object admitted = node == objects.end() ? *object : withTopologyLabelsOf(**node, *object);
    if (admitted.manifest != object->manifest)
      steps.emplace_back(Change::between(&admitted, object));
  }
}

}  // namespace

Object submittable(const Object& object) {
  Value pod = object.manifest;
  if (pod["metadata"]["uid"].text().starts_with('#')) pod = pod.with({"metadata", "uid"}, {});
  if (!object.is(Kind::Pod)) return pod.isNull() ? object : Object(pod);
  for (const std::string list : {"containers", "initContainers"}) {
    const auto given = object.spec()[list].items();
    std::vector<Value> containers(given.begin(), given.end());
    if (containers.empty() && list == "containers") containers.push_back(Value::map({}));
    for (std::size_t i = 0; i < containers.size(); ++i) {
      const std::string name = (list == "containers" ? "app-" : "init-") + std::to_string(i + 1);
      containers[i] = merged(Value::map({{"name", name}, {"image", "pause"}}), containers[i]);
    }
    if (!containers.empty()) pod = pod.with({"spec", list}, Value::list(containers));
  }
  return Object(pod);
}

void addCreation(const Object& object, std::vector<ScenarioStep>& steps) {
  // A pod cannot be created as terminating, so a `terminate` step follows. That step cannot mark a
  // pod as a victim of preemption, so such a pod is created as it is.
  const bool terminates =
      isBeingDeleted(object) && mayTerminate(object.name.kind) && !object.preempted;
  const Object created = terminates ? object.with({"metadata", "deletionTimestamp"}, {}) : object;
  steps.emplace_back(Change::create(submittable(asSubmitted(created))));
  if (terminates) steps.emplace_back(Change::terminate(object.name));
}

std::vector<ScenarioStep> stepsOf(const Testbed& testbed, const Trace& trace, bool manual,
                                  Property violated) {
  const RevisionStore& revisions = testbed.revisions;
  std::vector<ScenarioStep> steps;
  if (manual) steps.emplace_back(SteppingMode{true});
  for (const auto& [before, input, stepLog] :
       std::span(trace.steps).first(trace.loop.value_or(trace.steps.size()))) {
    if (!input.step) {
      steps.emplace_back(changeOf(revisions, input.write));
    } else if (manual && hasName(testbed, before, *input.step)) {
      steps.emplace_back(Run{testbed.scheduler.nameOf(before, *input.step), true, {}});
    }
  }
  if (trace.loop) {
    steps.emplace_back(PropertyAssertion{info(violated).name, {}});
  } else if (manual) {
    steps.emplace_back(SteppingMode{false});
  }
  return steps;
}

Scenario toScenario(const Testbed& testbed, const Trace& trace, bool manual, Property violated) {
  const SchedulerSetup& setup = testbed.scheduler.setup();
  Scenario scenario{"", "", setup.config, setup.pluginFiles, {}};
  scenario.config.hasControllers = testbed.scheduler.controllers().areAny();
  addCreations(testbed.revisions.objects(trace.start().api), scenario.steps);
  std::ranges::move(stepsOf(testbed, trace, manual, violated), std::back_inserter(scenario.steps));
  return scenario;
}

Scenario scenarioOf(const std::vector<Value>& manifests, const Value& before, const Value& after) {
  std::deque<Object> objects;
  std::vector<const Object*> distinct;
  const auto add = [&](const Value& manifest) {
    const Object object(manifest);
    if (std::ranges::count(objects, object.name, &Object::name) == 0)
      distinct.push_back(&objects.emplace_back(object));
  };
  if (!before.isNull()) add(before);
  for (const Value& manifest : manifests) {
    if (after.isNull() || Object(manifest).name != Object(after).name) add(manifest);
  }
  Scenario scenario;
  addCreations(distinct, scenario.steps);
  if (before.isNull() && !after.isNull()) {
    addCreation(Object(after), scenario.steps);
  } else if (!before.isNull()) {
    const Object old(before);
    const Object next = after.isNull() ? Object() : Object(after);
    scenario.steps.emplace_back(Change::between(&old, after.isNull() ? nullptr : &next));
  }
  return scenario;
}

bool passesRealValidation(const Scenario& scenario) {
  std::set<Symbol> namespaces{Symbol(), "default"};
  const auto fine = [&](const ScenarioStep& step) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr) return true;
    if (change->target.kind == Kind::Namespace && change->verb == Change::Verb::Create) {
      namespaces.insert(change->target.name);
    }
    // Each release that Go plugins are built against can resize a pod.
    Change rest = *change;
    if (!scenario.plugins.empty() && rest.verb == Change::Verb::Patch &&
        rest.target.kind == Kind::Pod)
      rest.body = rest.body.with({"spec", "containers"}, {});
    return namespaces.contains(rest.target.ns) &&
           (isCustom(rest.target.kind) || passesRealValidation(rest));
  };
  return std::ranges::all_of(scenario.plugins, remoteOf) && !scenario.config.hasExtenders &&
         std::ranges::all_of(scenario.steps, fine);
}

void createNamespaces(Scenario& scenario) {
  RevisionStore revisions;
  for (const Object* implied : revisions.objects(impliedObjects(scenario, revisions))) {
    if (implied->name.name == "default") continue;
    scenario.steps.insert(scenario.steps.begin(), Change::create(blankObject(implied->name)));
  }
}

}  // namespace schedcheck
