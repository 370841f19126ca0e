#include "model/api_server/resources.hpp"

#include <algorithm>
#include <set>

#include "model/api/pod_requests.hpp"
#include "model/api_server/formats.hpp"

namespace schedcheck {
namespace {

std::string whyNoPodResource(Symbol name) {
  if (isPodLevelResource(name)) return "";
  return "a pod as a whole can only ask for cpu, memory and huge pages";
}

std::string whyNoAmountOf(Symbol name, Number amount) {
  if (amount < Number{}) return "must not be negative";
  const bool isDevice = isExtendedResource(name) && !name.text().starts_with("requests.");
  if ((isDevice || name == "pods") && !amount.isWhole()) return "must be a whole number";
  return "";
}

std::string whyNoRequestOf(Symbol name, Number amount) {
  if (!isHugePages(name)) return whyNoAmountOf(name, amount);
  const auto page = parseQuantity(name.text().substr(name.text().find('-') + 1));
  const bool isMultiple =
      page && *page > Number{} && amount >= Number{} && amount.thousandths % page->thousandths == 0;
  return isMultiple ? "" : "must be a multiple of the size of a page";
}

FieldErrors validateRequirements(const Value& resources, std::string (*whyNoResource)(Symbol)) {
  FieldErrors errors;
  bool hasHugePages = false;
  bool hasCpuOrMemory = false;
  for (const char* side : {"limits", "requests"}) {
    for (const auto& [name, amount] : resources[side].entries()) {
      for (const std::string& cause :
           {whyNoResource(name), whyNoRequestOf(name, amount.number())}) {
        if (!cause.empty()) errors.push_back({{side, name.text()}, cause});
      }
      hasHugePages |= isHugePages(name);
      hasCpuOrMemory |= name == "cpu" || name == "memory";
    }
  }
  for (const auto& [name, request] : resources["requests"].entries()) {
    const Value& limit = resources["limits"][name];
    if (limit.isNull()) {
      if (!allowsOvercommit(name))
        errors.push_back({{"limits", name.text()}, "is missing, and has to equal the request"});
    } else if (!allowsOvercommit(name) && request != limit) {
      errors.push_back({{"requests", name.text()}, "must equal its limit"});
    } else if (request.number() > limit.number()) {
      errors.push_back({{"requests", name.text()}, "must be at most its limit of " + limit.text()});
    }
  }
  if (hasHugePages && !hasCpuOrMemory)
    errors.push_back({{"limits"}, "huge pages need cpu or memory beside them"});
  return errors;
}

FieldErrors validatePodLevel(const Value& spec) {
  const Value& own = spec["resources"];
  FieldErrors errors = validateRequirements(own, whyNoPodResource);
  const Value requests = containerTotals(spec, "requests");
  for (const auto& [name, amount] : own["requests"].entries()) {
    if (amount.number() < requests[name].number())
      errors.push_back({{"requests", name.text()}, "must be at least that of all containers"});
  }
  for (const auto& [name, amount] : own["limits"].entries()) {
    for (const Value& container : spec["containers"].items()) {
      if (amount.number() < container["resources"]["limits"][name].number())
        errors.push_back({{"limits", name.text()}, "must be at least that of each container"});
    }
  }
  return errors;
}

}  // namespace

void appendUnder(const std::vector<std::string>& prefix, const FieldErrors& more,
                 FieldErrors& errors) {
  for (const FieldError& error : more) errors.push_back(error.under(prefix));
}

FieldErrors validatePodResources(const Value& spec) {
  FieldErrors errors;
  for (const char* list : {"containers", "initContainers"}) {
    for (std::size_t i = 0; i < spec[list].size(); ++i) {
      appendUnder({list, std::to_string(i), "resources"},
                  validateRequirements(spec[list].items()[i]["resources"], whyNoContainerResource),
                  errors);
    }
  }
  if (spec.has("resources")) appendUnder({"resources"}, validatePodLevel(spec), errors);
  return errors;
}

FieldErrors validateOverhead(const Value& amounts) {
  FieldErrors errors =
      validateRequirements(Value::map({{"limits", amounts}}), whyNoContainerResource);
  for (FieldError& error : errors) error.path.erase(error.path.begin());
  return errors;
}

FieldErrors validateNodeAmounts(const Value& amounts) {
  FieldErrors errors;
  for (const auto& [name, amount] : amounts.entries()) {
    if (std::string cause = whyNoAmountOf(name, amount.number()); !cause.empty())
      errors.push_back({{name.text()}, std::move(cause)});
  }
  return errors;
}

FieldErrors validateStorage(const Value& amounts) {
  if (amounts["storage"].number() > Number{}) return {};
  return {{{"storage"}, amounts.has("storage") ? "must be more than 0" : "is missing"}};
}

std::string whyNoContainerResource(Symbol name) {
  const std::string& text = name.text();
  const bool isStandard =
      name == "cpu" || name == "memory" || name == "ephemeral-storage" || isHugePages(name);
  const bool isPrefixed = text.find('/') != std::string::npos && !text.starts_with("requests.");
  if (isQualifiedName(text) && (isStandard || isPrefixed)) return "";
  return "is no resource; those are cpu, memory, ephemeral-storage, hugepages-SIZE and names such "
         "as example.com/gpu";
}

bool allowsOvercommit(Symbol name) {
  return !isExtendedResource(name) && !isHugePages(name);
}

Value containerTotals(const Value& spec, Symbol side) {
  const auto asRequests = [&](Symbol list) {
    return listOf(spec[list].items(), [&](const Value& container) {
      return container.with({"resources", "requests"}, container["resources"][side]);
    });
  };
  return podRequests(Value()
                         .with({"spec", "containers"}, asRequests("containers"))
                         .with({"spec", "initContainers"}, asRequests("initContainers")));
}

Value withPodLevelDefaults(Value pod, bool isComplete) {
  const Value spec = pod["spec"];
  Value own = spec["resources"];
  if (own["requests"].size() + own["limits"].size() == 0) return pod;
  const auto fill = [&](Symbol side, Symbol name, Number amount) {
    if (isPodLevelResource(name) && !own[side].has(name))
      own = own.with({side, name}, Value::quantity(amount));
  };
  const Value limits = containerTotals(spec, "limits");
  for (const auto& [name, amount] : limits.entries()) {
    if (isHugePages(name) && !own["requests"].has(name)) fill("limits", name, amount.number());
  }
  if (!isComplete && own["limits"].size() == 0) return pod;
  for (const Value all = containerTotals(spec, "requests");
       const auto& [name, amount] : all.entries()) {
    if (!isHugePages(name)) fill("requests", name, amount.number());
  }
  for (const Value all = own["limits"]; const auto& [name, amount] : all.entries())
    fill("requests", name, amount.number());
  for (const Value all = own["requests"]; const auto& [name, amount] : all.entries()) {
    const auto isLimited = [resource = name](const Value& container) {
      return container["resources"]["limits"].has(resource);
    };
    if (isComplete && std::ranges::all_of(spec["containers"].items(), isLimited) &&
        std::ranges::all_of(spec["initContainers"].items(), isLimited))
      fill("limits", name, std::max(amount.number(), limits[name].number()));
  }
  return pod.with({"spec", "resources"}, own);
}

std::string qosClassOf(const Value& spec) {
  std::set<std::string> classes;
  const auto add = [&](const Value& resources) {
    for (const Symbol name : {"cpu", "memory"}) {
      const Number request = resources["requests"][name].number();
      const bool equalsLimit = request == resources["limits"][name].number();
      classes.insert(!equalsLimit          ? "Burstable"
                     : request == Number{} ? "BestEffort"
                                           : "Guaranteed");
    }
  };
  if (spec["resources"].size() > 0) {
    add(spec["resources"]);
  } else {
    for (const Symbol list : {"containers", "initContainers"}) {
      for (const Value& container : spec[list].items()) add(container["resources"]);
    }
  }
  if (classes.empty()) return "BestEffort";
  return classes.size() == 1 ? *classes.begin() : "Burstable";
}

}  // namespace schedcheck
