// Validates the settings outside the profiles: backoff, leader election, the client connection and
// the extenders.
#include <arpa/inet.h>

#include <algorithm>
#include <set>

#include "model/api/pod_requests.hpp"
#include "model/api_server/formats.hpp"
#include "model/scheduler_config/rules.hpp"

namespace schedcheck::scheduler_config {
namespace {

void checkBackoff(const Document& config) {
  const Document& initial = config["podInitialBackoffSeconds"];
  const Document& longest = config["podMaxBackoffSeconds"];
  requireWithin(initial, 1);
  if ((longest.isNull() ? 10 : integerOf(longest)) < (initial.isNull() ? 1 : integerOf(initial))) {
    (longest.isNull() ? initial : longest)
        .fail("podMaxBackoffSeconds is less than podInitialBackoffSeconds");
  }
}

void checkLeaderElection(const Document& election, const Dialect& dialect) {
  if (election.has("leaderElect") && !election["leaderElect"].isTrue()) return;
  const auto seconds = [&](const char* key, double byDefault) {
    const double given = secondsOf(election[key]);
    if (given < 0) election[key].failWithKey("must be greater than zero");
    return given == 0 ? byDefault : given;
  };
  const double renewal = seconds("renewDeadline", 10);
  if (seconds("leaseDuration", 15) <= renewal)
    election.failWithKey("leaseDuration must be greater than renewDeadline");
  // client-go applies this rule, with its jitter factor, once the scheduler joins the election.
  if (renewal <= 1.2 * seconds("retryPeriod", 2))
    election.failWithKey("renewDeadline must be greater than 1.2 times retryPeriod");
  if (!election.textOr("resourceLock").empty())
    election["resourceLock"].oneOf(dialect.keysMet(releaseTable()["resourceLocks"]));
}

/// Checks healthzBindAddress or metricsBindAddress. The releases that still decode these fields do
/// not serve on them, and require the port 0.
void checkUnusedAddress(const Document& address) {
  if (address.scalar.empty()) return;
  const std::string host = address.scalar.substr(0, address.scalar.rfind(':'));
  in6_addr ignored{};
  const bool isAddress =
      host.starts_with('[') && host.ends_with(']')
          ? inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &ignored) == 1
          : inet_pton(AF_INET, host.c_str(), &ignored) == 1;
  if (!isAddress || !address.scalar.ends_with(":0"))
    address.failWithKey("must be empty, or an IP address with the port 0");
}

bool isExtendedResourceName(const std::string& name) {
  return isExtendedResource(name) && !name.starts_with("requests.") && isQualifiedName(name) &&
         isQualifiedName("requests." + name);
}

void checkExtenders(const Document& extenders) {
  std::set<std::string> resources;
  int binders = 0;
  for (const Document& extender : extenders.list()) {
    if (!extender.textOr("prioritizeVerb").empty() && integerOf(extender["weight"]) <= 0)
      extender.fail("an extender with a prioritizeVerb needs a positive weight");
    binders += extender.textOr("bindVerb").empty() ? 0 : 1;
    if (binders > 1) extender["bindVerb"].failWithKey("only one extender can bind");
    const Document& tls = extender["tlsConfig"];
    if (tls["insecure"].isTrue() && !(tls.textOr("caFile") + tls.textOr("caData")).empty())
      tls["insecure"].failWithKey("cannot go with caFile or caData");
    for (const Document& resource : extender["managedResources"].list()) {
      const std::string name = resource.textOr("name");
      if (!isExtendedResourceName(name))
        resource.fail(quote(name) + " is not an extended resource, such as example.com/gpu");
      if (!resources.insert(name).second) resource.fail(quote(name) + " is managed twice");
    }
  }
}

}  // namespace

void checkSettings(const Document& config, const Dialect& dialect) {
  requireWithin(config["parallelism"], 1);
  requireWithin(config["percentageOfNodesToScore"], 0, 100);
  requireWithin(config["clientConnection"]["burst"], 0);
  checkBackoff(config);
  checkLeaderElection(config["leaderElection"], dialect);
  checkUnusedAddress(config["healthzBindAddress"]);
  checkUnusedAddress(config["metricsBindAddress"]);
  checkExtenders(config["extenders"]);
}

}  // namespace schedcheck::scheduler_config
