#include "model/api_server/procedures.hpp"

#include <map>
#include <set>

#include "model/api_server/formats.hpp"
#include "model/api_server/limit_range.hpp"

namespace schedcheck {
namespace {

/// Init containers run one after the other, so each is compared only with itself.
Flaws flawsOfHostPorts(const Value& spec) {
  Flaws flaws;
  for (const std::string list : {"containers", "initContainers"}) {
    std::set<std::tuple<Number, Symbol, Symbol>> taken;
    for (std::size_t i = 0; i < spec[list].size(); ++i) {
      if (list != "containers") taken.clear();
      const auto ports = spec[list].items()[i]["ports"].items();
      for (std::size_t j = 0; j < ports.size(); ++j) {
        const Value& port = ports[j];
        if (port["hostPort"].truth() &&
            !taken
                 .emplace(port["hostPort"].number(), port["protocol"].symbol(),
                          port["hostIP"].symbol())
                 .second)
          flaws.push_back({{list, std::to_string(i), "ports", std::to_string(j), "hostPort"},
                           "is taken by an earlier port of the pod"});
      }
    }
  }
  return flaws;
}

Flaws flawsOfTemplateSelector(const Value& spec) {
  const Value& selector = spec["selector"];
  if (selector.isNull()) return {};
  if (selector["matchLabels"].size() + selector["matchExpressions"].size() == 0)
    return {{{"selector"}, "must not be empty"}};
  if (!spec.has("template") || selects(selector, spec["template"]["metadata"]["labels"])) return {};
  return {{{"selector"}, "must match the labels of the template"}};
}

/// Unless it is manual, an API server adds to the selector of a Job and to its template's labels.
Flaws flawsOfJobSelector(const Value& spec) {
  const bool isGiven = spec["manualSelector"].truth() && spec["selector"].size() > 0;
  return isGiven ? flawsOfTemplateSelector(spec) : Flaws();
}

Flaws flawsOfValuesIn(const Value& term, const char* list, const Format& format) {
  Flaws flaws;
  for (std::size_t i = 0; i < term[list].size(); ++i) {
    if (!std::ranges::all_of(term[list].items()[i]["values"].items(), format.accepts))
      flaws.push_back({{list, std::to_string(i), "values"}, format.cause});
  }
  return flaws;
}

Flaws flawsOfNodeNames(const Value& term) {
  return flawsOfValuesIn(term, "matchFields", *findFormat("dnsSubdomain"));
}

/// A preferred term may have any values, and a required one only those that a label can have.
Flaws flawsOfRequiredNodeValues(const Value& selector) {
  Flaws flaws;
  const auto terms = selector["nodeSelectorTerms"].items();
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (FieldError& flaw :
         flawsOfValuesIn(terms[i], "matchExpressions", *findFormat("labelValue"))) {
      flaw.path.insert(flaw.path.begin(), {"nodeSelectorTerms", std::to_string(i)});
      flaws.push_back(std::move(flaw));
    }
  }
  return flaws;
}

/// An absent amount is not zero, since it gets a default.
bool isZeroAmount(const Value& amount) {
  if (amount.shape() != Value::Shape::String) return !amount.isNull() && !amount.truth();
  return amount.text().find_first_not_of("0%") == std::string::npos;
}

Flaws flawsOfDeploymentPace(const Value& rolling) {
  if (!isZeroAmount(rolling["maxSurge"]) || !isZeroAmount(rolling["maxUnavailable"])) return {};
  return {{{"maxUnavailable"}, "must not be 0 while maxSurge is 0"}};
}

Flaws flawsOfDaemonSetPace(const Value& strategy) {
  const Value& rolling = strategy["rollingUpdate"];
  const bool surges = rolling.has("maxSurge") && !isZeroAmount(rolling["maxSurge"]);
  if (strategy["type"].text() == "OnDelete" || surges == isZeroAmount(rolling["maxUnavailable"]))
    return {};
  return {{{"rollingUpdate"}, "must have exactly one of maxSurge and maxUnavailable at 0"}};
}

Flaws flawsOfStatefulSetPace(const Value& rolling) {
  if (!isZeroAmount(rolling["maxUnavailable"])) return {};
  return {{{"maxUnavailable"}, "must not be 0"}};
}

}  // namespace

Procedure procedureNamed(const std::string& name) {
  static const std::map<std::string, Procedure> procedures{
      {"podResources", flawsOfPodResources},
      {"overhead", flawsOfOverhead},
      {"nodeAmounts", flawsOfNodeAmounts},
      {"storage", flawsOfStorage},
      {"limitRangeItem", flawsOfLimitRangeItem},
      {"hostPorts", flawsOfHostPorts},
      {"templateSelector", flawsOfTemplateSelector},
      {"jobSelector", flawsOfJobSelector},
      {"nodeNames", flawsOfNodeNames},
      {"requiredNodeValues", flawsOfRequiredNodeValues},
      {"deploymentPace", flawsOfDeploymentPace},
      {"daemonSetPace", flawsOfDaemonSetPace},
      {"statefulSetPace", flawsOfStatefulSetPace}};
  return procedures.at(name);
}

}  // namespace schedcheck
