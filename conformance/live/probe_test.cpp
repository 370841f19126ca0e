#include "conformance/live/probe.hpp"

#include <gmock/gmock.h>

#include "conformance/testing.hpp"

namespace schedcheck::conformance {
namespace {

Probe probeBeside(const std::string& spec, const Capabilities& claimed,
                  const std::string& slots = "110") {
  const Object pending =
      blankObject({Kind::Pod, "shop", "p"}).with({"spec"}, yaml("{" + spec + "}").value());
  const Object only =
      blankObject({Kind::Node, {}, "n1"}).with({"status", "allocatable", "pods"}, slots);
  return designProbe({pending}, {only}, claimed);
}

std::string requestsOfProbe(const Probe& probe) {
  return compactJson(probe.pod.spec()["containers"].items()[0]["resources"]["requests"]);
}

const std::string demanding = R"(containers: [{resources: {requests: {cpu: "100"}}},
  {resources: {requests: {cpu: "500m", example.com/gpu: "1"}}}])";

TEST(Probe, RequestsAsMuchAsThePendingPodWhereATaintKeepsThatPodAway) {
  const Probe probe = probeBeside(demanding, {"resources", "taints"});
  EXPECT_EQ(requestsOfProbe(probe), R"({"cpu":"100500m","example.com/gpu":"1"})");
  EXPECT_EQ(probe.pod.name.ns, Symbol("shop"));
  const Value capacity = probe.node.value().status()["capacity"];
  EXPECT_GT(parseQuantity(capacity["cpu"].text()), Number::of(201));
  EXPECT_GT(parseQuantity(capacity["example.com/gpu"].text()), Number::of(2));
}

TEST(Probe, GetsANodeTooSmallForThePendingPodWhereATaintIsNotEnough) {
  for (const Probe& probe :
       {probeBeside(demanding, {"resources"}),
        probeBeside(demanding + ", tolerations: [{operator: Exists}]", {"resources", "taints"})}) {
    EXPECT_EQ(requestsOfProbe(probe), R"({"cpu":"250m"})");
    EXPECT_EQ(probe.node.value().status()["capacity"]["cpu"].text(), "250m");
    EXPECT_EQ(probe.node.value().status()["capacity"]["example.com/gpu"].text(), "0");
  }
}

TEST(Probe, HasRequestsEvenIfThoseOfThePendingPodCannotBeHalved) {
  const std::string device = R"(containers: [{resources: {requests: {example.com/gpu: "1"}}}])";
  EXPECT_EQ(requestsOfProbe(probeBeside(device, {"resources"})), R"({"memory":"64Mi"})");
}

TEST(Probe, UsesTheCasesNodesIfItsOwnCannotExcludeThePendingPodAndTheyHaveASlot) {
  EXPECT_FALSE(probeBeside("", {"resources", "host-ports"}).node);
  EXPECT_TRUE(probeBeside("", {"resources", "host-ports"}, "0").node);
}

TEST(Probe, NeitherOvertakesThePendingPodNorPreempts) {
  EXPECT_EQ(probeBeside("priority: -5", {"taints"}).pod.priority, -5);
  EXPECT_EQ(probeBeside("priority: 100", {"taints"}).pod.priority, 0);
}

}  // namespace
}  // namespace schedcheck::conformance
