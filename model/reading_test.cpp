#include <gmock/gmock.h>

#include "model/json.hpp"
#include "model/testing.hpp"
#include "model/world.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

World streamed(const std::string& text) {
  WorldReader reader;
  const auto rest = parseFile("f", text, std::bind_front(&WorldReader::take, &reader));
  return reader.finish(rest);
}

std::vector<std::string> objectNames(const World& world) {
  std::vector<std::string> names;
  names.reserve(world.objects.size());
  for (const Object& object : world.objects) names.push_back(object.name.text());
  return names;
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Reading, EveryShapeOfAListGivesTheSameObjects) {
  const std::string a = R"({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}})";
  const std::string b = R"({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "b"}})";
  const std::string bare = R"([{"metadata": {"name": "a"}}, {"metadata": {"name": "b"}}])";
  const std::vector<std::string> texts{a + "\n" + b,
                                       "\uFEFF" + a + b + "\r\n",
                                       "---\n" + a + "\n---\n# none\n---\n" + b + "\n...\n",
                                       "[" + a + ", " + b + "]",
                                       R"({"items": [)" + a + ", " + b + R"(], "kind": "List"})",
                                       "items:\n- " + a + "\n- " + b + "\nkind: List\n",
                                       R"({"kind": "NodeList", "items": )" + bare + "}",
                                       R"({"items": )" + bare + R"(, "kind": "NodeList"})"};
  for (const std::string& text : texts)
    EXPECT_THAT(objectNames(streamed(text)), ElementsAre("Node/a", "Node/b")) << text;
}

TEST(Reading, TheItemsOfWhatIsNoListAreNotTaken) {
  const World world =
      streamed("{apiVersion: x/v1, kind: Basket, items: [{kind: Node, metadata: {name: a}}]}");
  EXPECT_THAT(world.objects, testing::IsEmpty());
  EXPECT_THAT(world.passedOver, ElementsAre("Basket"));
}

TEST(Reading, JsonWithNoExtensionIsReadAsJson) {
  const World world = streamed(
      "{\n\t\"apiVersion\": \"v1\", \"kind\": \"Node\", \"metadata\": {\"name\": \"a\", "
      "\"annotations\": "
      "{\"x\": \"\\ud83d\\ude00\"}, \"managedFields\": [{}]}}");
  EXPECT_EQ(compactJson(world.objects.at(0).manifest["metadata"]),
            "{\"name\":\"a\",\"annotations\":{\"x\":\"\U0001F600\"}}");
}

TEST(Reading, NamesTheCauseWhenAFileIsSomethingElse) {
  const std::string pod = "kind: Pod\nmetadata:\n  name: p\n";
  const std::vector<Example> table{
      {"NAME   READY   STATUS\nweb    1/1     Running\n", "f:1:1: this is a table"},
      {"NAMESPACE   NAME   READY\n", "add -o yaml"},
      {"NAME    STATUS   ROLES\r\n", "this is a table"},
      {"Name:         web\nNamespace:    shop\n", "kubectl describe"},
      {"NAME: web\nLAST DEPLOYED: now\n", "helm template"},
      {"Pulled: charts/web:1\nDigest: sha256:0\n---\n" + pod, "drop the lines"},
      {"{apiVersion: apps/v1, kind: deployment}", "did you mean 'Deployment'?"},
      {"# a pod\rkind: Pod\r", "CR alone"},
      {"\x1f\x8b\x08", "gzip"},
      {"kind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n", "line 3 is part of an unrendered"},
      {"{{- if .Values.on }}\n" + pod + "{{- end }}\n", "line 1 is part of an unrendered"},
      {pod + "  labels:\n    {{- include \"labels\" . | nindent 4 }}\n", "unrendered template"},
      {"{% if x %}\n" + pod, "unrendered template"},
      {"kind: Pod\nmetadata: {name: \"{{ .Release.Name }}-web\"}\n", "unrendered template"},
      {"kind: Pod\nmetadata:\n  name: web-{{ .Values.x }}\n", "unrendered template"},
      {pod + "spec:\n  nodeSelector:\n    zone: ${ZONE}\n",
       "f:6:11: Pod/p: spec.nodeSelector.zone"},
      {"kind: Deployment\nmetadata: {name: d}\nspec:\n  replicas: $(N)\n  template: {spec: {}}",
       "f:4:13: Deployment/d: spec.replicas: the value is part of an unrendered"}};
  for (const auto& [text, message] : table)
    EXPECT_THAT(refusalOf([&, input = text] { streamed(input); }), HasSubstr(message)) << text;
}

TEST(Reading, BracesInWhatNoSchedulerReadsAreNoTemplate) {
  EXPECT_EQ(refusalOf([] {
              streamed(R"yaml(
apiVersion: v1
kind: Pod
metadata: {name: p, annotations: {vault: "{{ with secret }}"}}
spec: {containers: [{name: a, image: "${IMAGE}", args: ["$(POD)", "{{.Name}}"]}]})yaml");
            }),
            "accepted");
}

TEST(Reading, WhatIsTakenDoesNotCountAsHeld) {
  const std::string item = "{\"a\": [" + repeated("0,", 1000) + "0]},";
  const std::string text = "[" + repeated(item, maxHeldValues / 1000) + "{}]";
  EXPECT_THAT(refusalOf([&] { parseFile("f", text); }), HasSubstr("limit of 2000000 values"));
  EXPECT_THAT(parseFile("f", text, [](auto&&...) { return true; }).at(0).children,
              testing::IsEmpty());
}

TEST(Reading, RefusesBracketsThatTheYamlLibraryWouldHoldWhole) {
  EXPECT_THAT(refusalOf([] { parseFile("f", repeated("[", 2 * maxBracketedValues) + "x"); }),
              HasSubstr("the limit of"));
}

TEST(Reading, ObjectsThatLeaveTheirNameToTheServerAreDistinct) {
  const std::string pod =
      "{apiVersion: v1, kind: Pod, metadata: {generateName: job-}, spec: {containers: [{name: a, "
      "image: i}]}}\n---\n";
  EXPECT_EQ(streamed(repeated(pod, 3)).objects.size(), 3U);
}

}  // namespace
}  // namespace schedcheck
