#include "conformance/live/default_admission.hpp"

#include <algorithm>

#include "conformance/cases/target.hpp"
#include "conformance/live/pod_submission.hpp"
#include "conformance/process/interrupt.hpp"
#include "model/scenario/node_arrival.hpp"

namespace schedcheck::conformance {
namespace {

/// How long the admission plugins' informers may take to see a new object.
constexpr double cacheSeconds = 10;

Value submittedPod(ApiClient& api, const Object& pod) {
  addServiceAccount(api, pod.name.ns);
  const std::optional<Object> own = priorityClassOf(pod);
  if (own && !api.has(own->name)) api.install(own->manifest);
  const Symbol name = own ? own->name.name : Symbol();
  if (name.empty()) return pod.with({"spec", "priorityClassName"}, {}).manifest;
  Value manifest = pod.with({"spec", "priorityClassName"}, name).manifest;
  const std::string path = ApiClient::pathOf({Kind::Pod, pod.name.ns, {}}) + "?dryRun=All";
  const auto isAdmitted = [&] {
    try {
      api.call("POST", path, manifest);
      return true;
    } catch (const TargetError&) {
      return false;
    }
  };
  // A timeout is ignored here, because the real creation then reports why the pod is refused.
  await(cacheSeconds, isAdmitted, 0.02);
  return manifest;
}

/// Returns the patch's tolerations plus those that admission has added to the pod. A merge patch
/// replaces the whole list, and the server refuses to remove a toleration.
Value withDefaultTolerations(ApiClient& api, const Change& patch) {
  Value tolerations = patch.body["spec"]["tolerations"];
  const Value stored = api.call("GET", ApiClient::pathOf(patch.target));
  for (const Value& one : stored["spec"]["tolerations"].items()) {
    if (one.has("tolerationSeconds") && std::ranges::count(tolerations.items(), one) == 0)
      tolerations = tolerations.appended(one);
  }
  return tolerations;
}

}  // namespace

void addServiceAccount(ApiClient& api, Symbol ns) {
  const ApiClient::Resource accounts{"/api/v1", "serviceaccounts", true};
  if (api.answers(accounts.path(ns, "default"))) return;
  api.call("POST", accounts.path(ns),
           Value::map({{"metadata", Value::map({{"name", "default"}})}}));
}

void applyWithAdmission(ApiClient& api, Change change) {
  if (change.verb == Change::Verb::Patch && change.body["spec"].has("tolerations"))
    change.body = change.body.with({"spec", "tolerations"}, withDefaultTolerations(api, change));
  if (change.verb != Change::Verb::Create) return api.apply(change);
  const Object object(change.body);
  if (object.is(Kind::Pod)) change.body = submittedPod(api, object);
  api.apply(change);
  if (object.is(Kind::Node) && !isNotReady(object)) {
    api.apply(Change::patch(
        object.name, Value::map({{"spec", Value::map({{"taints", object.spec()["taints"]}})}})));
  }
}

}  // namespace schedcheck::conformance
