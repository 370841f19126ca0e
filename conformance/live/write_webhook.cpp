#include "conformance/live/write_webhook.hpp"

#include <fmt/format.h>

#include "checker/changes/storage_objects.hpp"
#include "conformance/cases/target.hpp"
#include "conformance/process/interrupt.hpp"
#include "model/api/dependents.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

constexpr double registrationSeconds = 10;

/// An eviction is a patch of the victim's status and then its deletion. Old releases only delete.
Value configurationFor(int port, const ControlPlane& controlPlane) {
  const std::string certificate =
      outputOf(controlPlane.launch("base64", {"openssl", "base64", "-A", "-in", "cert.pem"}));
  const Value webhook = parseJson("webhook", R"({"name": "evictions.schedcheck.invalid",
      "admissionReviewVersions": ["v1"], "sideEffects": "None", "timeoutSeconds": 30,
      "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods", "pods/status"],
                 "operations": ["CREATE", "UPDATE", "DELETE"]},
                {"apiGroups": ["", "resource.k8s.io"], "apiVersions": ["*"], "operations": ["UPDATE"],
                 "resources": ["persistentvolumes", "persistentvolumeclaims", "resourceclaims",
                               "resourceclaims/status"]}], "failurePolicy": "Ignore"})");
  const Value client = Value::map(
      {{"url", fmt::format("https://{}:{}", loopback, port)}, {"caBundle", certificate}});
  return Value::map({{"apiVersion", "admissionregistration.k8s.io/v1"},
                     {"kind", "ValidatingWebhookConfiguration"},
                     {"metadata", Value::map({{"name", "schedcheck-evictions"}})},
                     {"webhooks", Value::list({webhook.with({"clientConfig"}, client)})}});
}

}  // namespace

WriteWebhook::WriteWebhook(ControlPlane& controlPlane, Extender& extender)
    : api_(controlPlane.api()),
      extender_(extender),
      server_(
          [this](const std::string& path, const std::string& body) {
            const Value review = parseJson(path, body);
            const Value& request = review["request"];
            return compactJson(review.with({"request"}, {})
                                   .with({"response"}, Value::map({{"uid", request["uid"]},
                                                                   {"allowed", admits(request)}})));
          },
          controlPlane.file("cert.pem"), controlPlane.file("key.pem")),
      path_(api_.install(configurationFor(server_.port(), controlPlane))) {
  const Value pod = parseJson("pod", R"({"apiVersion": "v1", "kind": "Pod",
      "metadata": {"name": "dry-run"}, "spec": {"containers": [{"name": "a", "image": "a"}]}})");
  const auto isRegistered = [&] {
    api_.call("POST", fmt::format("/api/v1/namespaces/{}/pods?dryRun=All", sentinelNamespace), pod);
    return wasCalled_.load();
  };
  if (await(registrationSeconds, isRegistered, 0.02)) return;
  api_.remove(path_);
  throw TargetError("the API server does not call the webhook that holds the scheduler's writes");
}

WriteWebhook::~WriteWebhook() {
  extender_.failAll();
  try {
    api_.remove(path_);
  } catch (const TargetError&) {  // NOLINT(bugprone-empty-catch): the server has gone already.
  }
}

void WriteWebhook::requireCertainty() const {
  if (wasAmbiguous_) throw TargetError("an eviction may have been for either of two pending pods");
}

void WriteWebhook::requireVictim(const Breakpoint& breakpoint) const {
  const std::optional<Value> request = extender_.waitingAt(breakpoint);
  if (!request || breakpoint.at != Breakpoint::At::Evict) return;
  const Value& victim = (*request)["oldObject"]["metadata"];
  const ObjectKey name{Kind::Pod, victim["namespace"].symbol(), victim["name"].symbol()};
  if (api_.find(ApiClient::pathOf(name)).isNull())
    throw TargetError("the eviction of " + name.text() + " cannot fail, since that pod is gone");
}

/// Holds the write if it is for a claim of a pod that has a breakpoint at `bind`. A write that
/// frees a claim is PostFilter's or Unreserve's.
bool WriteWebhook::admitsPreBind(const Value& request) {
  const Value& object = request["object"];
  const bool isVolume = object["kind"] == "PersistentVolume";
  const bool isDeviceClaim = object["kind"] == "ResourceClaim";
  if (request["subResource"] == "status" &&
      object["status"]["reservedFor"].size() <=
          request["oldObject"]["status"]["reservedFor"].size())
    return true;
  const Value& reference = isVolume ? object["spec"]["claimRef"] : object["metadata"];
  const ObjectKey claim{isDeviceClaim ? Kind::ResourceClaim : Kind::PersistentVolumeClaim,
                        reference["namespace"].symbol(), reference["name"].symbol()};
  for (const Value pods = api_.call("GET", "/api/v1/pods");
       const Value& item : pods["items"].items()) {
    const Object pod(item.with({"kind"}, "Pod"));
    std::vector<ObjectKey> claims = claimsNamedBy(pod);
    std::ranges::move(dependentsOf(pod), std::back_inserter(claims));
    for (const Value& status : pod.status()["resourceClaimStatuses"].items())
      claims.push_back({Kind::ResourceClaim, pod.name.ns, status["resourceClaimName"].symbol()});
    if (std::ranges::count(claims, claim) > 0 &&
        extender_.hasBreakpoint(pod.name, Breakpoint::At::Bind))
      return extender_.waitAtBreakpoint(pod.name, Breakpoint::At::Bind, request);
  }
  return true;
}

bool WriteWebhook::admits(const Value& request) {
  wasCalled_ = true;
  const Value& victim = request["oldObject"]["spec"];
  if (request["userInfo"]["username"].text() != schedulerUser) return true;
  if (request["kind"]["kind"] != "Pod") return admitsPreBind(request);
  if (!victim.has("nodeName")) return true;
  std::vector<ObjectKey> preemptors;
  for (const Value pods = api_.call("GET", "/api/v1/pods");
       const Value& pod : pods["items"].items()) {
    if (!pod["spec"].has("nodeName") &&
        pod["spec"]["priority"].number() > victim["priority"].number() &&
        pod["metadata"]["namespace"].text() != sentinelNamespace)
      preemptors.push_back({Kind::Pod, pod["metadata"]["namespace"].symbol(), nameOf(pod)});
  }
  for (const ObjectKey& pod : preemptors) {
    if (!extender_.hasBreakpoint(pod, Breakpoint::At::Evict)) continue;
    if (preemptors.size() > 1) wasAmbiguous_ = true;
    return extender_.waitAtBreakpoint(pod, Breakpoint::At::Evict, request);
  }
  return true;
}

}  // namespace schedcheck::conformance
