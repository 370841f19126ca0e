#include "conformance/live/pod_submission.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "conformance/live/probe.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::conformance {
namespace {

/// Adds the container names and images that an API server requires and a scheduler does not read.
Value withRequiredFields(Value pod) {
  std::size_t count = 0;
  for (const Symbol list : {"containers", "initContainers"}) {
    Value containers = pod["spec"][list];
    if (containers.size() == 0 && list == "containers") containers = Value::list({Value::map({})});
    Value named;
    for (const Value& one : containers.items())
      named = named.appended(
          merged(Value::map({{"name", fmt::format("c{}", ++count)}, {"image", "pause"}}), one));
    pod = pod.with({"spec", list}, named);
  }
  return pod;
}

/// Fills in the placeholders of a gang's template. If `keepsTypes` is set, a text that is nothing
/// but a placeholder becomes a number or a map. Labels and annotations are always texts.
Value filledIn(const Value& pattern, const Value& fields, bool keepsTypes) {
  if (pattern.isList())
    return listOf(pattern.items(),
                  [&](const Value& one) { return filledIn(one, fields, keepsTypes); });
  if (pattern.isMap()) {
    Value::Entries entries = pattern.entries();
    for (auto& [key, item] : entries)
      item = filledIn(item, fields, keepsTypes && key != "metadata");
    return Value::map(std::move(entries));
  }
  if (pattern.shape() != Value::Shape::String) return pattern;
  if (keepsTypes && fields.has(pattern.symbol())) return fields[pattern.symbol()];
  std::string text = pattern.text();
  for (const auto& [placeholder, value] : fields.entries()) {
    boost::replace_all(text, placeholder.text(),
                       value.shape() == Value::Shape::String ? value.text() : compactJson(value));
  }
  return text;
}

Value filledIn(const Value& pattern, const Gang& gang, const Object& member) {
  return filledIn(pattern,
                  Value::map({{"{gang}", gang.name},
                              {"{min}", Value::count(gang.min)},
                              {"{requests}", sumOfRequests(member)},
                              {"{priorityClass}", member.spec()["priorityClassName"].text()}}),
                  true);
}

}  // namespace

Object submitted(const Object& pod, const TargetSpec& spec, const Gang* gang) {
  Value own = pod.manifest;
  // The API server's default means the scheduler under test, whatever that one is called.
  if (pod.spec()["schedulerName"].text() == "default-scheduler")
    own = own.with({"spec", "schedulerName"}, {});
  Value base = spec.podTemplate;
  if (gang != nullptr && !spec.gangPodTemplate.isNull())
    base = merged(base, filledIn(spec.gangPodTemplate, *gang, pod));
  return Object(withRequiredFields(merged(base, own)));
}

std::vector<Value> objectsOf(const Gang& gang, const Object& first, const TargetSpec& spec) {
  return mapToVector(spec.gangObjects, [&](const Value& pattern) {
    const Value object = filledIn(pattern, gang, first);
    return object["metadata"].has("namespace")
               ? object
               : object.with({"metadata", "namespace"}, first.name.ns);
  });
}

std::optional<Object> priorityClassOf(const Object& pod) {
  const Value& policy = pod.spec()["preemptionPolicy"];
  const bool preempts = policy.text() != "Never";
  if (pod.priority == 0 && preempts) return std::nullopt;
  std::string name = fmt::format("priority-{}{}", pod.priority, preempts ? "" : "-never");
  if (pod.priority == 2'000'000'000) name = "system-cluster-critical";
  if (pod.priority == 2'000'001'000) name = "system-node-critical";
  return blankObject({Kind::PriorityClass, {}, name})
      .with({"value"}, Value::count(pod.priority))
      .with({"preemptionPolicy"}, policy);
}

}  // namespace schedcheck::conformance
