#include "model/api_server/procedures.hpp"

#include <map>
#include <set>

#include "model/api_server/formats.hpp"
#include "model/api_server/limit_range.hpp"

namespace schedcheck {
namespace {

/// Finds host ports that a pod uses twice. Init containers run one after the other, so the ports of
/// each are compared only among themselves.
FieldErrors validateHostPorts(const Value& spec) {
  FieldErrors errors;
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
          errors.push_back({{list, std::to_string(i), "ports", std::to_string(j), "hostPort"},
                            "is taken by an earlier port of the pod"});
      }
    }
  }
  return errors;
}

FieldErrors validateTemplateSelector(const Value& spec) {
  const Value& selector = spec["selector"];
  if (selector.isNull()) return {};
  if (selector["matchLabels"].size() + selector["matchExpressions"].size() == 0)
    return {{{"selector"}, "must not be empty"}};
  if (!spec.has("template") || selects(selector, spec["template"]["metadata"]["labels"])) return {};
  return {{{"selector"}, "must match the labels of the template"}};
}

/// Checks a Job's selector only if it is manual. Otherwise an API server adds to both the selector
/// and the template's labels.
FieldErrors validateJobSelector(const Value& spec) {
  const bool isGiven = spec["manualSelector"].truth() && spec["selector"].size() > 0;
  return isGiven ? validateTemplateSelector(spec) : FieldErrors();
}

FieldErrors validateValuesIn(const Value& term, const char* list, const Format& format) {
  FieldErrors errors;
  for (std::size_t i = 0; i < term[list].size(); ++i) {
    if (!std::ranges::all_of(term[list].items()[i]["values"].items(), format.accepts))
      errors.push_back({{list, std::to_string(i), "values"}, format.cause});
  }
  return errors;
}

FieldErrors validateNodeNames(const Value& term) {
  return validateValuesIn(term, "matchFields", *findFormat("dnsSubdomain"));
}

/// The values of a required term must be valid label values. Those of a preferred term need not be.
FieldErrors validateRequiredNodeValues(const Value& selector) {
  FieldErrors errors;
  const auto terms = selector["nodeSelectorTerms"].items();
  for (std::size_t i = 0; i < terms.size(); ++i) {
    appendUnder({"nodeSelectorTerms", std::to_string(i)},
                validateValuesIn(terms[i], "matchExpressions", *findFormat("labelValue")), errors);
  }
  return errors;
}

/// Returns whether a count or a percentage is zero. An absent one is not, since it gets a default.
bool isZeroAmount(const Value& amount) {
  if (amount.shape() != Value::Shape::String) return !amount.isNull() && !amount.truth();
  return amount.text().find_first_not_of("0%") == std::string::npos;
}

FieldErrors validateDeploymentRollout(const Value& rolling) {
  if (!isZeroAmount(rolling["maxSurge"]) || !isZeroAmount(rolling["maxUnavailable"])) return {};
  return {{{"maxUnavailable"}, "must not be 0 while maxSurge is 0"}};
}

FieldErrors validateDaemonSetRollout(const Value& strategy) {
  const Value& rolling = strategy["rollingUpdate"];
  const bool surges = rolling.has("maxSurge") && !isZeroAmount(rolling["maxSurge"]);
  if (strategy["type"].text() == "OnDelete" || surges == isZeroAmount(rolling["maxUnavailable"]))
    return {};
  return {{{"rollingUpdate"}, "must have exactly one of maxSurge and maxUnavailable at 0"}};
}

FieldErrors validateStatefulSetRollout(const Value& rolling) {
  if (!isZeroAmount(rolling["maxUnavailable"])) return {};
  return {{{"maxUnavailable"}, "must not be 0"}};
}

}  // namespace

Procedure procedureNamed(const std::string& name) {
  static const std::map<std::string, Procedure> procedures{
      {"podResources", validatePodResources},
      {"overhead", validateOverhead},
      {"nodeAmounts", validateNodeAmounts},
      {"storage", validateStorage},
      {"limitRangeItem", validateLimitRangeItem},
      {"hostPorts", validateHostPorts},
      {"templateSelector", validateTemplateSelector},
      {"jobSelector", validateJobSelector},
      {"nodeNames", validateNodeNames},
      {"requiredNodeValues", validateRequiredNodeValues},
      {"deploymentRollout", validateDeploymentRollout},
      {"daemonSetRollout", validateDaemonSetRollout},
      {"statefulSetRollout", validateStatefulSetRollout}};
  return procedures.at(name);
}

}  // namespace schedcheck
