// Validates the arguments of the in-tree plugins, including the plugins that the model lacks.
// Upstream has these rules in apis/config/validation/validation_pluginargs.go.
#include <algorithm>
#include <set>

#include "model/api/validation.hpp"
#include "model/api_server/formats.hpp"
#include "model/scheduler_config/rules.hpp"

namespace schedcheck::scheduler_config {
namespace {

/// From this release on, requestedToCapacityRatio goes only with the strategy of that name.
constexpr int exclusiveRatioSince = 36;
/// From this release on, the feature gate StorageCapacityScoring is on by default.
constexpr int storageScoringSince = 37;

void requireLabelKey(const Document& key) {
  if (!isQualifiedName(key.scalar))
    key.failWithKey(quote(key.scalar) + " is not a valid name, such as gpu or example.com/gpu");
}

void checkShape(const Document& owner) {
  if (owner["shape"].list().empty()) owner.failWithKey("the shape needs at least one point");
  std::int64_t previous = -1;
  for (const Document& point : owner["shape"].list()) {
    requireWithin(point["utilization"], 0, 100);
    requireWithin(point["score"], 0, 10);
    if (integerOf(point["utilization"]) <= previous)
      point.fail("the points of a shape must be in increasing order of utilization");
    previous = integerOf(point["utilization"]);
  }
}

void checkPreemption(const Document& args, const Dialect& /*dialect*/) {
  const Document& percentage = args["minCandidateNodesPercentage"];
  const Document& absolute = args["minCandidateNodesAbsolute"];
  requireWithin(percentage, 0, 100);
  requireWithin(absolute, 0);
  if (!percentage.isNull() && !absolute.isNull() &&
      integerOf(percentage) + integerOf(absolute) == 0)
    absolute.failWithKey("cannot be zero together with minCandidateNodesPercentage");
}

void checkDynamicResources(const Document& args, const Dialect& dialect) {
  constexpr int bindingConditionsSince = 36;
  if (args.has("bindingTimeout") && dialect.minor < bindingConditionsSince)
    args["bindingTimeout"].failWithKey("needs the feature gate DRADeviceBindingConditions");
  if (secondsOf(args["filterTimeout"]) < 0) args["filterTimeout"].failWithKey("cannot be negative");
  if (args.has("bindingTimeout") && secondsOf(args["bindingTimeout"]) < 1)
    args["bindingTimeout"].failWithKey("must be at least 1s");
}

void checkInterPodAffinity(const Document& args, const Dialect& /*dialect*/) {
  requireWithin(args["hardPodAffinityWeight"], 0, 100);
}

void checkLabelRequirement(const Document& requirement) {
  const Document& operation = requirement.required("operator");
  operation.oneOf({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
  requireLabelKey(requirement.required("key"));
  const std::string& name = operation.text();
  const auto values = requirement["values"].list();

  if ((name == "Gt" || name == "Lt") && (values.size() != 1 || !parseInteger(values[0].scalar)))
    requirement.fail("the operator " + name + " takes exactly one integer");
  if (const std::string cause = whyWrongValueCount(name, values.size()); !cause.empty())
    requirement.fail(cause);
  for (const Document& value : values) {
    if (!isLabelValue(value.scalar)) value.fail("this is not a valid value of a label");
  }
}

void checkSelectorTerm(const Document& term) {
  for (const Document& requirement : term["matchExpressions"].list())
    checkLabelRequirement(requirement);
  for (const Document& requirement : term["matchFields"].list()) {
    requirement.required("operator").oneOf({"In", "NotIn"});
    if (requirement["values"].list().size() != 1)
      requirement.fail("a requirement on a field takes exactly one value");
  }
}

void checkNodeAffinity(const Document& args, const Dialect& /*dialect*/) {
  const Document& affinity = args["addedAffinity"];
  for (const Document& term :
       affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"].list())
    checkSelectorTerm(term);
  for (const Document& term : affinity["preferredDuringSchedulingIgnoredDuringExecution"].list()) {
    if (integerOf(term["weight"]) != 0) checkSelectorTerm(term["preference"]);
  }
}

// Every weight must be 1, and a weight of 0 is defaulted to 1.
void checkBalancedAllocation(const Document& args, const Dialect& /*dialect*/) {
  std::set<std::string> names;
  for (const Document& resource : args["resources"].list()) {
    if (!names.insert(resource.textOr("name")).second)
      resource.fail("the resource " + quote(resource.textOr("name")) + " is listed twice");
    requireWithin(resource["weight"], 0, 1);
  }
}

void checkFit(const Document& args, const Dialect& dialect) {
  for (const Document& name : args["ignoredResources"].list()) requireLabelKey(name);
  for (const Document& group : args["ignoredResourceGroups"].list()) {
    requireLabelKey(group);
    if (group.scalar.find('/') != std::string::npos)
      group.fail("the name of a resource group cannot contain '/'");
  }
  const Document& strategy = args["scoringStrategy"];
  if (strategy.isNull()) return;
  strategy.required("type").oneOf({"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"});
  for (const Document& resource : strategy["resources"].list())
    requireWithin(resource["weight"], 0, 100);
  const Document& ratio = strategy["requestedToCapacityRatio"];
  if (strategy["type"].text() == "RequestedToCapacityRatio") {
    strategy.required("requestedToCapacityRatio");
  } else if (!ratio.isNull() && dialect.minor >= exclusiveRatioSince) {
    ratio.failWithKey("goes only with the type RequestedToCapacityRatio");
  }
  if (!ratio.isNull()) checkShape(ratio);
}

void checkTopologySpread(const Document& args, const Dialect& /*dialect*/) {
  const bool isList = !args.textOr("defaultingType").empty() &&
                      args["defaultingType"].oneOf({"System", "List"}) == 1;
  std::set<std::pair<std::string, std::size_t>> seen;
  for (const Document& constraint : args["defaultConstraints"].list()) {
    if (!isList) args.fail("defaultConstraints need defaultingType List");
    requireWithin(constraint.required("maxSkew"), 1);
    requireLabelKey(constraint.required("topologyKey"));
    if (constraint.has("labelSelector"))
      constraint["labelSelector"].fail("a default constraint cannot have a labelSelector");
    const std::size_t action =
        constraint.required("whenUnsatisfiable").oneOf({"DoNotSchedule", "ScheduleAnyway"});
    if (!seen.emplace(constraint["topologyKey"].text(), action).second)
      constraint.fail("two constraints have the same topologyKey and whenUnsatisfiable");
  }
}

void checkVolumeBinding(const Document& args, const Dialect& dialect) {
  requireWithin(args["bindTimeoutSeconds"], 0);
  if (args.has("shape") && dialect.minor < storageScoringSince)
    args["shape"].failWithKey("needs a feature gate that is off by default");
  if (!args["shape"].list().empty()) checkShape(args);
}

}  // namespace

void checkArguments(const Document& entry, bool runsFit, const Dialect& dialect,
                    const UserPlugins& userPlugins) {
  static const std::map<std::string, void (*)(const Document&, const Dialect&)> checks{
      {"DefaultPreemption", checkPreemption},
      {"DynamicResources", checkDynamicResources},
      {"InterPodAffinity", checkInterPodAffinity},
      {"NodeAffinity", checkNodeAffinity},
      {"NodeResourcesBalancedAllocation", checkBalancedAllocation},
      {"NodeResourcesFit", checkFit},
      {"PodTopologySpread", checkTopologySpread},
      {"VolumeBinding", checkVolumeBinding}};
  const std::string name = entry.textOr("name");
  const std::string kind = name + "Args";
  // The scheduler hands any other plugin its arguments undecoded.
  if (!dialect.hasStruct(kind)) return;
  const Document& args = entry["args"];
  if (!args.textOr("kind").empty()) args["kind"].oneOf({kind});
  if (!args.textOr("apiVersion").empty()) args["apiVersion"].oneOf({apiGroup + dialect.version});
  Fields fields = dialect.fieldsOf(kind);
  // A plugin file that replaces an in-tree plugin may add arguments. They are checked when the file
  // is loaded.
  if (userPlugins.contains(name)) {
    for (const Document& added : (*userPlugins.at(name))["args"].map())
      fields.emplace(added.key, "any");
  }
  requireFields(args, fields, dialect);
  // The scheduler validates the arguments of NodeResourcesFit only when it builds the plugin.
  if (name != "NodeResourcesFit" || runsFit) checks.at(name)(args, dialect);
}

}  // namespace schedcheck::scheduler_config
