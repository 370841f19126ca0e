#include "model/api_server/resources.hpp"

#include <algorithm>
#include <set>

#include "model/api/pod_requests.hpp"
#include "model/api_server/formats.hpp"

namespace schedcheck {
namespace {

std::string whyNoPodResource(Symbol name) {
  if (name == "cpu" || name == "memory" || isHugePages(name)) return "";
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

Flaws flawsOfRequirements(const Value& resources, std::string (*whyNoResource)(Symbol)) {
  Flaws flaws;
  bool hasHugePages = false;
  bool hasCpuOrMemory = false;
  for (const char* side : {"limits", "requests"}) {
    for (const auto& [name, amount] : resources[side].entries()) {
      for (const std::string& cause :
           {whyNoResource(name), whyNoRequestOf(name, amount.number())}) {
        if (!cause.empty()) flaws.push_back({{side, name.text()}, cause});
      }
      hasHugePages |= isHugePages(name);
      hasCpuOrMemory |= name == "cpu" || name == "memory";
    }
  }
  for (const auto& [name, request] : resources["requests"].entries()) {
    const Value& limit = resources["limits"][name];
    if (limit.isNull()) {
      if (!allowsOvercommit(name))
        flaws.push_back({{"limits", name.text()}, "is missing, and has to equal the request"});
    } else if (!allowsOvercommit(name) && request != limit) {
      flaws.push_back({{"requests", name.text()}, "must equal its limit"});
    } else if (request.number() > limit.number()) {
      flaws.push_back({{"requests", name.text()}, "must be at most its limit of " + limit.text()});
    }
  }
  if (hasHugePages && !hasCpuOrMemory)
    flaws.push_back({{"limits"}, "huge pages need cpu or memory beside them"});
  return flaws;
}

void addBelow(const std::vector<std::string>& path, Flaws more, Flaws& flaws) {
  for (FieldError& flaw : more) {
    flaw.path.insert(flaw.path.begin(), path.begin(), path.end());
    flaws.push_back(std::move(flaw));
  }
}

Flaws flawsOfPodLevel(const Value& spec) {
  const Value& own = spec["resources"];
  Flaws flaws = flawsOfRequirements(own, whyNoPodResource);
  const Value requests = containerTotals(spec, "requests");
  for (const auto& [name, amount] : own["requests"].entries()) {
    if (amount.number() < requests[name].number())
      flaws.push_back({{"requests", name.text()}, "must be at least that of all containers"});
  }
  for (const auto& [name, amount] : own["limits"].entries()) {
    for (const Value& container : spec["containers"].items()) {
      if (amount.number() < container["resources"]["limits"][name].number())
        flaws.push_back({{"limits", name.text()}, "must be at least that of each container"});
    }
  }
  return flaws;
}

}  // namespace

Flaws flawsOfPodResources(const Value& spec) {
  Flaws flaws;
  for (const char* list : {"containers", "initContainers"}) {
    for (std::size_t i = 0; i < spec[list].size(); ++i) {
      addBelow({list, std::to_string(i), "resources"},
               flawsOfRequirements(spec[list].items()[i]["resources"], whyNoContainerResource),
               flaws);
    }
  }
  if (spec.has("resources")) addBelow({"resources"}, flawsOfPodLevel(spec), flaws);
  return flaws;
}

Flaws flawsOfOverhead(const Value& amounts) {
  Flaws flaws = flawsOfRequirements(Value::map({{"limits", amounts}}), whyNoContainerResource);
  for (FieldError& flaw : flaws) flaw.path.erase(flaw.path.begin());
  return flaws;
}

Flaws flawsOfNodeAmounts(const Value& amounts) {
  Flaws flaws;
  for (const auto& [name, amount] : amounts.entries()) {
    if (std::string cause = whyNoAmountOf(name, amount.number()); !cause.empty())
      flaws.push_back({{name.text()}, std::move(cause)});
  }
  return flaws;
}

Flaws flawsOfStorage(const Value& amounts) {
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

bool isHugePages(Symbol name) {
  return name.text().starts_with("hugepages-");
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

Value withPodLevelDefaults(Value pod) {
  const Value spec = pod["spec"];
  const Value& own = spec["resources"];
  if (own.size() == 0) return pod;
  for (const auto& [name, amount] : containerTotals(spec, "limits").entries()) {
    if (!isHugePages(name) || own["limits"].has(name) || own["requests"].has(name)) continue;
    for (const Symbol side : {"limits", "requests"})
      pod = pod.with({"spec", "resources", side, name}, Value::quantity(amount.number()));
  }
  if (!pod["spec"]["resources"].has("limits")) return pod;
  for (const auto& [name, amount] : containerTotals(spec, "requests").entries()) {
    if ((name == "cpu" || name == "memory") && !own["requests"].has(name))
      pod = pod.with({"spec", "resources", "requests", name}, Value::quantity(amount.number()));
  }
  return pod;
}

std::string qosClassOf(const Value& spec) {
  std::set<std::string> classes;
  const auto add = [&](const Value& resources) {
    for (const Symbol name : {"cpu", "memory"}) {
      const Number request = resources["requests"][name].number();
      const bool isFixed = request == resources["limits"][name].number();
      classes.insert(!isFixed ? "Burstable" : request == Number{} ? "BestEffort" : "Guaranteed");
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
