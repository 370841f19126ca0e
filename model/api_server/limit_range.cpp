#include "model/api_server/limit_range.hpp"

#include <array>

namespace schedcheck {
namespace {

/// Returns `own`, plus the entries of `defaults` that it lacks.
Value filledFrom(const Value& own, const Value& defaults) {
  return defaults.size() == 0 ? own : merged(defaults, own.isNull() ? Value::map({}) : own);
}

/// Applies upstream's defaulting of an item for containers: the default limit falls back to the
/// maximum, and the default request to the default limit and then to the minimum.
Value withImpliedDefaults(const Value& item) {
  if (item["type"].text() != "Container") return item;
  const Value limits = filledFrom(item["default"], item["max"]);
  return item.with({"default"}, limits)
      .with({"defaultRequest"},
            filledFrom(filledFrom(item["defaultRequest"], limits), item["min"]));
}

bool exceedsRatio(Number limit, Number request, Number ratio) {
  using Real = long double;
  return static_cast<Real>(limit.thousandths) * 1000 >
         static_cast<Real>(request.thousandths) * static_cast<Real>(ratio.thousandths);
}

void addOrderingErrors(const Value& item, FieldErrors& errors) {
  constexpr std::array ascending{"min", "defaultRequest", "default", "max"};
  for (std::size_t low = 0; low < ascending.size(); ++low) {
    for (const auto& [name, amount] : item[ascending[low]].entries()) {
      for (const char* high : std::span(ascending).subspan(low + 1)) {
        if (item[high].has(name) && amount.number() > item[high][name].number())
          errors.push_back({{ascending[low], name.text()}, std::string("must be at most ") + high});
      }
    }
  }
  for (const auto& [name, request] : item["defaultRequest"].entries()) {
    if (!allowsOvercommit(name) && item["default"].has(name) && item["default"][name] != request)
      errors.push_back({{"defaultRequest", name.text()}, "must equal default"});
  }
  for (const auto& [name, ratio] : item["maxLimitRequestRatio"].entries()) {
    const bool isBounded = item["min"].has(name) && item["max"].has(name);
    const auto product = static_cast<long double>(ratio.number().thousandths) *
                         static_cast<long double>(item["min"][name].number().thousandths) / 1000;
    if (ratio.number() < Number::of(1) ||
        (isBounded && product > static_cast<long double>(item["max"][name].number().thousandths)))
      errors.push_back({{"maxLimitRequestRatio", name.text()}, "must be from 1 to max over min"});
  }
}

/// Returns the requirement of the item that these requests and limits violate, or "".
std::string whyOutside(const Value& item, const Value& requests, const Value& limits) {
  for (const auto& [name, least] : item["min"].entries()) {
    if (!requests.has(name) || requests[name].number() < least.number() ||
        (limits.has(name) && limits[name].number() < least.number()))
      return "a request of at least " + least.text() + " " + name.text();
  }
  for (const auto& [name, most] : item["max"].entries()) {
    if (!limits.has(name) ||
        std::max(limits[name].number(), requests[name].number()) > most.number())
      return "a limit of at most " + most.text() + " " + name.text();
  }
  for (const auto& [name, ratio] : item["maxLimitRequestRatio"].entries()) {
    if (!requests[name].truth() || !limits[name].truth() ||
        exceedsRatio(limits[name].number(), requests[name].number(), ratio.number()))
      return "a limit of " + name.text() + " of at most " + ratio.text() + " times the request";
  }
  return "";
}

std::string whyPodIsOutside(const Value& item, const Value& spec) {
  if (item["type"].text() == "Pod") {
    const auto total = [&](Symbol side) {
      return filledFrom(spec["resources"][side], containerTotals(spec, side));
    };
    return whyOutside(item, total("requests"), total("limits"));
  }
  if (item["type"].text() != "Container") return "";
  for (const Symbol list : {"containers", "initContainers"}) {
    for (const Value& container : spec[list].items()) {
      const Value& resources = container["resources"];
      std::string cause = whyOutside(item, resources["requests"], resources["limits"]);
      if (!cause.empty()) return cause;
    }
  }
  return "";
}

std::string whyClaimIsOutside(const Value& item, const Value& spec) {
  if (item["type"].text() != "PersistentVolumeClaim") return "";
  // kinds.yaml does not have this field, so it holds an untyped string or number and not a
  // quantity.
  const Value& written = spec["resources"]["requests"]["storage"];
  const Value requests =
      Value::map({{"storage", parseQuantity(written.text()).value_or(written.number())}});
  return whyOutside(item.with({"maxLimitRequestRatio"}, {}), requests, requests);
}

}  // namespace

FieldErrors validateLimitRangeItem(const Value& written) {
  const Value item = withImpliedDefaults(written);
  FieldErrors errors;
  const bool isOfPods = item["type"].text() == "Container" || item["type"].text() == "Pod";
  for (const auto& [field, amounts] : written.entries()) {
    for (const Symbol name : amounts.keys()) {
      if (std::string cause = whyNoContainerResource(name); isOfPods && !cause.empty())
        errors.push_back({{field.text(), name.text()}, std::move(cause)});
    }
  }
  addOrderingErrors(item, errors);
  return errors;
}

Object withDefaultResources(const Object& pod, std::span<const Value> ranges) {
  Value spec = pod.spec();
  for (const Value& range : ranges) {
    for (const Value& written : range["spec"]["limits"].items()) {
      if (written["type"].text() != "Container") continue;
      const Value item = withImpliedDefaults(written);
      const auto fill = [&](const Value& container) {
        const Value& own = container["resources"];
        return container.with({"resources", "limits"}, filledFrom(own["limits"], item["default"]))
            .with({"resources", "requests"}, filledFrom(own["requests"], item["defaultRequest"]));
      };
      for (const Symbol list : {"containers", "initContainers"}) {
        if (spec.has(list)) spec = spec.with({list}, listOf(spec[list].items(), fill));
      }
    }
  }
  return pod.with({"spec"}, spec);
}

std::string whyOutOfRange(const Value& manifest, std::span<const Value> ranges) {
  const bool isPod = manifest["kind"].text() == "Pod";
  for (const Value& range : ranges) {
    for (const Value& item : range["spec"]["limits"].items()) {
      const std::string need =
          (isPod ? whyPodIsOutside : whyClaimIsOutside)(item, manifest["spec"]);
      if (need.empty()) continue;
      return "the LimitRange " + quote(nameOf(range).text()) + " wants of each " +
             item["type"].text() + " " + need;
    }
  }
  return "";
}

}  // namespace schedcheck
