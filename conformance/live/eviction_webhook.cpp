#include "conformance/live/eviction_webhook.hpp"

#include <fmt/format.h>

#include "conformance/cases/target.hpp"
#include "conformance/process/interrupt.hpp"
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
                 "operations": ["CREATE", "UPDATE", "DELETE"]}], "failurePolicy": "Ignore"})");
  const Value client = Value::map(
      {{"url", fmt::format("https://{}:{}", loopback, port)}, {"caBundle", certificate}});
  return Value::map({{"apiVersion", "admissionregistration.k8s.io/v1"},
                     {"kind", "ValidatingWebhookConfiguration"},
                     {"metadata", Value::map({{"name", "schedcheck-evictions"}})},
                     {"webhooks", Value::list({webhook.with({"clientConfig"}, client)})}});
}

}  // namespace

EvictionWebhook::EvictionWebhook(ControlPlane& controlPlane, Extender& extender)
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
  throw TargetError("the API server does not call the webhook that holds evictions");
}

EvictionWebhook::~EvictionWebhook() {
  extender_.failAll();
  try {
    api_.remove(path_);
  } catch (const TargetError&) {  // NOLINT(bugprone-empty-catch): the server has gone already.
  }
}

void EvictionWebhook::requireCertainty() const {
  if (wasAmbiguous_) throw TargetError("an eviction may have been for either of two pending pods");
}

void EvictionWebhook::requireVictim(const Breakpoint& breakpoint) const {
  const std::optional<Value> request = extender_.waitingAt(breakpoint);
  if (!request || breakpoint.at != Breakpoint::At::Evict) return;
  const Value& victim = (*request)["oldObject"]["metadata"];
  const ObjectKey name{Kind::Pod, victim["namespace"].symbol(), victim["name"].symbol()};
  if (api_.find(ApiClient::pathOf(name)).isNull())
    throw TargetError("the eviction of " + name.text() + " cannot fail, since that pod is gone");
}

bool EvictionWebhook::admits(const Value& request) {
  wasCalled_ = true;
  const Value& victim = request["oldObject"]["spec"];
  if (request["userInfo"]["username"].text() != schedulerUser || !victim.has("nodeName"))
    return true;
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
