#include "model/api_server/admission.hpp"

#include <algorithm>

#include "model/api/defaults.hpp"
#include "model/api_server/limit_range.hpp"
#include "model/api_server/updates.hpp"

namespace schedcheck {
namespace {

void refuseOnce(Admitted& admitted, const std::string& cause) {
  if (admitted.refusal.empty()) admitted.refusal = cause;
}

void admitPriority(Admitted& admitted, std::span<const Object> classes) {
  const Value given = admitted.pod.spec();
  const Object blank = admitted.pod.with(
      {"spec"}, Value::record({{"priorityClassName", given["priorityClassName"]}}));
  const std::optional<Object> ranked = withPriority(blank, classes);
  if (!ranked) return;
  Value wanted =
      merged(Value::map({{"priority", Number{}}, {"preemptionPolicy", "PreemptLowerPriority"}}),
             ranked->spec());
  for (const Object& one : classes) {
    if (!wanted.has("priorityClassName") && one.manifest["globalDefault"].truth() &&
        one.manifest["value"].number() == wanted["priority"].number())
      wanted = wanted.with({"priorityClassName"}, one.name.name);
  }
  for (const auto& [field, value] : wanted.entries()) {
    if (given.has(field) && given[field] != value) {
      refuseOnce(admitted, "spec." + field.text() + " must be left out, or be that of " +
                               (wanted.has("priorityClassName") ? "its PriorityClass"
                                                                : "a pod without a PriorityClass"));
    }
  }
  admitted.pod = admitted.pod.with({"spec"}, merged(given, wanted));
}

Object withDefaultTolerations(const Object& pod) {
  constexpr int seconds = 300;
  Value tolerations = pod.spec()["tolerations"];
  for (const Symbol key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    const auto mentionsTaint = [&](const Value& one) {
      return (!one.has("key") || one["key"].symbol() == key) &&
             (!one.has("effect") || one["effect"].text() == "NoExecute");
    };
    if (std::ranges::any_of(tolerations.items(), mentionsTaint)) continue;
    tolerations = tolerations.appended(Value::map({{"key", key},
                                                   {"operator", "Exists"},
                                                   {"effect", "NoExecute"},
                                                   {"tolerationSeconds", Value::count(seconds)}}));
  }
  return pod.with({"spec", "tolerations"}, tolerations);
}

/// Returns whether the first toleration makes the second redundant. Like upstream, it does not
/// treat a missing operator as Equal in the second.
bool subsumes(const Value& wide, const Value& narrow) {
  const bool exists = wide["operator"].text() == "Exists";
  const bool endsEarlier =
      wide["effect"].text() == "NoExecute" && wide.has("tolerationSeconds") &&
      (!narrow.has("tolerationSeconds") ||
       narrow["tolerationSeconds"].number() > wide["tolerationSeconds"].number());
  return wide == narrow ||
         ((wide["key"] == narrow["key"] || (exists && !wide.has("key"))) &&
          (wide["effect"] == narrow["effect"] || !wide.has("effect")) && !endsEarlier &&
          (exists || (narrow["operator"].text() == "Equal" && wide["value"] == narrow["value"])));
}

Value withoutRedundant(std::span<const Value> tolerations) {
  std::vector<Value> kept;
  for (auto at = tolerations.begin(); at != tolerations.end(); ++at) {
    const auto covers = [&](const Value& other) { return subsumes(other, *at); };
    const auto isWider = [&](const Value& other) { return other != *at && covers(other); };
    if (std::ranges::none_of(kept, covers) && std::none_of(at + 1, tolerations.end(), isWider))
      kept.push_back(*at);
  }
  return Value::list(std::move(kept));
}

/// Applies a RuntimeClass to the pod. `runtime` is null if the pod names none.
void admitRuntimeClass(Admitted& admitted, const Value& runtime) {
  Value spec = admitted.pod.spec();
  const Value& overhead = runtime["overhead"]["podFixed"];
  if (spec.has("overhead") && spec["overhead"] != overhead)
    refuseOnce(admitted, "spec.overhead must be left out, or be that of the pod's RuntimeClass");
  spec = spec.with({"overhead"}, overhead);
  const Value& scheduling = runtime["scheduling"];
  for (const auto& [key, value] : scheduling["nodeSelector"].entries()) {
    if (spec["nodeSelector"].has(key) && spec["nodeSelector"][key] != value)
      refuseOnce(admitted,
                 "spec.nodeSelector and its RuntimeClass disagree on " + quote(key.text()));
    spec = spec.with({"nodeSelector", key}, value);
  }
  if (!scheduling.isNull()) {
    const Value all = spec["tolerations"].concatenated(scheduling["tolerations"].items());
    spec = spec.with({"tolerations"}, withoutRedundant(all.items()));
  }
  admitted.pod = admitted.pod.with({"spec"}, spec);
}

/// Returns why validation or the LimitRanges reject the resources of a defaulted pod, or "".
std::string whyResourcesAreRefused(const Object& pod, std::span<const Value> ranges) {
  const FieldErrors errors = validatePodResources(pod.spec());
  if (errors.empty()) return whyOutOfRange(pod.manifest, ranges);
  return errors[0].under({"spec"}).text() +
         (ranges.empty() ? "" : ", with the defaults of the LimitRange");
}

}  // namespace

Admitted Admission::admit(const Object& pod) const {
  const std::span<const Value> ranges = rangesIn(limitRanges, pod.name.ns);
  Object complete = withDefaults(pod);
  if (!completesPodLevel) complete = Object(withPodLevelDefaults(complete.manifest, false));
  complete = withDefaultResources(complete, ranges);
  Admitted admitted{completesPodLevel ? Object(withPodLevelDefaults(complete.manifest, true))
                                      : complete};
  admitted.refusal = whyResourcesAreRefused(admitted.pod, ranges);
  admitPriority(admitted, priorityClasses);
  admitted.pod = withDefaultTolerations(admitted.pod);
  const auto runtime = runtimeClasses.find(pod.spec()["runtimeClassName"].symbol());
  admitted.lacksRuntimeClass =
      pod.spec().has("runtimeClassName") && runtime == runtimeClasses.end();
  if (!admitted.lacksRuntimeClass)
    admitRuntimeClass(admitted, runtime == runtimeClasses.end() ? Value() : runtime->second);
  return admitted;
}

std::span<const Value> rangesIn(const LimitRanges& ranges, Symbol ns) {
  const auto at = ranges.find(ns);
  return at == ranges.end() ? std::span<const Value>() : at->second;
}

std::vector<Change> withinLimitRanges(std::vector<Change> changes, std::span<const Object> objects,
                                      const LimitRanges& ranges) {
  const auto isRefused = [&](Change& change) {
    const std::span<const Value> own = rangesIn(ranges, change.target.ns);
    if (change.target.kind != Kind::Pod || own.empty()) return false;
    if (change.verb == Change::Verb::Create) {
      const Object pod = withDefaultResources(withDefaults(Object(change.body)), own);
      change.body = pod.manifest;
      return !whyResourcesAreRefused(pod, own).empty();
    }
    const auto before = std::ranges::find(objects, change.target, &Object::name);
    if (change.verb != Change::Verb::Patch || before == objects.end()) return false;
    const std::optional<Object> after = applyChange(change, &*before).after;
    return after && isResize(*before, *after) && !whyOutOfRange(after->manifest, own).empty();
  };
  std::vector<Change> allowed;
  for (Change& change : changes) {
    if (!isRefused(change)) allowed.push_back(std::move(change));
  }
  return allowed;
}

}  // namespace schedcheck
