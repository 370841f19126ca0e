#include "model/api/pod_requests.hpp"

#include <gtest/gtest.h>

#include "model/api/defaults.hpp"
#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

std::string requestsOf(const std::string& spec, const std::string& status = "null") {
  return compactJson(podRequests(withDefaults(podWith(spec, status)).manifest));
}

/// Returns a container that requests this much CPU.
std::string cpu(const std::string& amount, const std::string& more = "") {
  return "{" + more + "resources: {requests: {cpu: " + amount + "}}}";
}

TEST(Requests, DefaultToLimits) {
  EXPECT_EQ(requestsOf(
                "{containers: [{resources: {limits: {cpu: 2, memory: 1Ki}, requests: {cpu: 0}}}]}"),
            R"({"cpu":0,"memory":1024})");
}

TEST(Requests, AreSummedAsUpstreamSumsThem) {
  const std::string main = "containers: [" + cpu("100m") + ", " + cpu("0.2") + "]";
  const std::string sidecar = cpu("1", "restartPolicy: Always, ");
  const std::vector<Example> table{
      {"", R"({"cpu":0.3})"},
      {"initContainers: [" + cpu("2") + ", " + cpu("1") + "]", R"({"cpu":2})"},
      {"initContainers: [" + sidecar + "]", R"({"cpu":1.3})"},
      {"initContainers: [" + sidecar + ", " + cpu("2") + "]", R"({"cpu":3})"},
      {"initContainers: [" + cpu("2") + ", " + sidecar + "]", R"({"cpu":2})"},
      {"overhead: {cpu: 1m, memory: 1}", R"({"cpu":0.301,"memory":1})"},
      {"resources: {requests: {cpu: 4, a.io/b: 1}}, overhead: {cpu: 1}", R"({"cpu":5})"}};
  for (const Example& row : table)
    EXPECT_EQ(requestsOf("{" + main + ", " + row.input + "}"), row.expected) << row.input;
}

TEST(Requests, DuringAResizeAreTheLargerOnesUnlessItIsInfeasible) {
  const auto spec = [](const char* amount) {
    return "{containers: [" + cpu(amount, "name: a, ") + "]}";
  };
  const std::string has = "containerStatuses: [" + cpu("2", "name: a, ") + "]";
  const std::string infeasible = ", conditions: [{type: PodResizePending, reason: Infeasible}]";
  EXPECT_EQ(requestsOf(spec("1"), "{" + has + "}"), R"({"cpu":2})");
  EXPECT_EQ(requestsOf(spec("3"), "{" + has + "}"), R"({"cpu":3})");
  EXPECT_EQ(requestsOf(spec("3"), "{" + has + infeasible + "}"), R"({"cpu":2})");
}

}  // namespace
}  // namespace schedcheck
