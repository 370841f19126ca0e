#include <gmock/gmock.h>

#include "model/api/testing.hpp"
#include "model/data/encoding.hpp"
#include "model/data/json.hpp"
#include "model/scenario/world.hpp"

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

std::string inUtf16(std::u16string_view text, bool isBigEndian = false) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    bytes += static_cast<char>(isBigEndian ? unit >> 8U : unit);
    bytes += static_cast<char>(isBigEndian ? unit : unit >> 8U);
  }
  return bytes;
}

/// Returns the documents of a user's file as JSON, or the error message.
std::string asRead(const std::string& text, const std::string& name = "f") {
  std::vector<std::string> parts;
  const std::string refusal = refusalOf([&] {
    for (const Document& one : parseFile(name, text)) parts.push_back(compactJson(one.value()));
  });
  return refusal == "accepted" ? join(parts, " ") : refusal;
}

TEST(Reading, DecodesAsKubectlDoes) {
  for (const bool isBigEndian : {false, true}) {
    EXPECT_EQ(asRead(inUtf16(u"a: \u65E5\u672C\u8A9E\u65E5\u672C\u8A9E\u65E5\u672C", isBigEndian)),
              "{\"a\":\"\u65E5\u672C\u8A9E\u65E5\u672C\u8A9E\u65E5\u672C\"}");
    EXPECT_EQ(asRead(inUtf16(u"{\"a\": \"\\ud83d\\ude00\"}\r\n{}", isBigEndian), "f.JSON"),
              "{\"a\":\"\U0001F600\"} {}");
  }
  EXPECT_EQ(asRead("a: caf\xe9 # Latin-1"), "{\"a\":\"caf\uFFFD\"}");
  EXPECT_EQ(asRead("\uFEFFa: 1\n---\n\uFEFFb: 1\nc: 2"), R"({"a":1} {"b":1,"c":2})");
}

TEST(Reading, ACharacterOrAMarkMayBeSplitBetweenBlocks) {
  const std::string text = "a\u00E9\U0001F600\u65E5\U0001F600b";
  for (const std::string& bytes :
       {text, "\uFEFF" + text, inUtf16(u"a\u00E9\U0001F600\u65E5\U0001F600b")}) {
    for (std::size_t size = 1; size < bytes.size(); ++size) {
      Decoder decoder;
      std::string all;
      for (std::size_t at = 0; at < bytes.size(); at += size)
        all += decoder.decode(bytes.substr(at, size), false);
      EXPECT_EQ(all + decoder.decode("", true), text) << size;
    }
  }
}

TEST(Reading, TheLaterOfTwoEqualKeysCounts) {
  EXPECT_EQ(asRead("a: {b: 1}\nc: 1\na: {d: 2}"), R"({"a":{"d":2},"c":1})");
  EXPECT_EQ(asRead(R"({"a": 1, "a": 2})", "f.json"), R"({"a":2})");
  std::string many;
  for (int i = 0; i < 150; ++i)
    many += "k" + std::to_string(i % 50) + ": " + std::to_string(i) + "\n";
  const Document map = parseFile("f", many).at(0);
  EXPECT_EQ(map.children.size(), 50U);
  EXPECT_EQ(map["k0"].text() + " " + map["k49"].text(), "100 149");
}

TEST(Reading, TwoListsThatRunTogetherAreRefusedSinceTheFirstIsTakenAlready) {
  const std::string list =
      "items:\n- {apiVersion: v1, kind: Node, metadata: {name: a}}\nkind: List\n";
  EXPECT_EQ(refusalOf([&] { streamed(list + "items: []"); }),
            "f:4:1: duplicate key 'items'; put a line with --- between two lists");
}

TEST(Reading, AnUnknownTagIsDroppedAndLeavesAString) {
  EXPECT_EQ(asRead("{a: !Ref 1, b: !Join [1], c: !x {d: ! 2}, e: !Empty }"),
            R"({"a":"1","b":[1],"c":{"d":"2"},"e":""})");
}

TEST(Reading, OurOwnDocumentsAreStrictButTheManifestsInThemAreNot) {
  const std::string own = "apiVersion: schedcheck/v1";
  const std::string tag = "YAML reads this as a tag";
  const std::vector<Example> refused{
      {"filter: [{reject: !ready }]\n" + own, "f:1:19: " + tag},
      {"functions: {f(): !!has(x) }\n" + own, tag},
      {"plugins: [{filter: [{reject: ! ready}]}]\n" + own, tag},
      {"kind: List\nitems: [{filter: [{reject: !a == b}], " + own + "}]", tag},
      {"steps: []\nsteps: []\n" + own, "f:2:1: duplicate key 'steps'"},
      {"steps: [{create: {}, create: {}}]\n" + own, "duplicate key 'create'"},
      {"profiles: [{a: 1, a: 1}]\nkind: KubeSchedulerConfiguration", "duplicate key 'a'"},
      {"<<: {a: 1}\na: 2\nkind: KubeSchedulerConfiguration", "'a', through a merge key"}};
  for (const auto& [text, message] : refused) EXPECT_THAT(asRead(text), HasSubstr(message)) << text;
  const std::vector<std::string> accepted{
      "steps: [{create: {a: 1, a: !x 2}}, {merge: {b: {a: 1, a: 2}}}]\n" + own,
      "objects: [{a: 1, a: !x 2}]\n" + own, "<<: {a: 1}\na: 2\n" + own,
      "kind: List\nitems: [{a: 1, a: !x 2}, {" + own + "}]"};
  for (const std::string& text : accepted) EXPECT_THAT(asRead(text), HasSubstr("\"a\":")) << text;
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

TEST(Reading, TheItemsOfAKindThatIsNotAListAreNotConsumed) {
  const World world =
      streamed("{apiVersion: x/v1, kind: Basket, items: [{kind: Node, metadata: {name: a}}]}");
  EXPECT_THAT(world.objects, testing::IsEmpty());
  EXPECT_THAT(world.skippedKinds, ElementsAre("Basket"));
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
      {inUtf16(u"NAME   READY\r\n"), "this is a table"},
      {"```yaml\n" + pod + "```\n", "a fence of Markdown"},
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

TEST(Reading, BracesInUnreadFieldsAreNotTakenForATemplate) {
  EXPECT_EQ(refusalOf([] {
              streamed(R"yaml(
apiVersion: v1
kind: Pod
metadata: {name: p, annotations: {vault: "{{ with secret }}"}}
spec: {containers: [{name: a, image: "${IMAGE}", args: ["$(POD)", "{{.Name}}"]}]})yaml");
            }),
            "accepted");
}

TEST(Reading, ConsumedItemsDoNotCountTowardsTheMemoryLimit) {
  const std::string item = "{\"a\": [" + repeated("0,", 1000) + "0]},";
  const std::string text = "[" + repeated(item, maxHeldValues / 1000) + "{}]";
  EXPECT_THAT(refusalOf([&] { parseFile("f", text); }), HasSubstr("limit of 2000000 values"));
  EXPECT_THAT(parseFile("f", text, [](auto&&...) { return true; }).at(0).children,
              testing::IsEmpty());
}

TEST(Reading, AListInBracketsIsStreamedLikeAnyOther) {
  const std::string item = "{a: [" + repeated("0,", 1000) + "0]},";
  const std::string text = "{items: [" + repeated(item, maxHeldValues / 1000) + "{}]}";
  EXPECT_THAT(parseFile("f", text, [](auto&&...) { return true; }), testing::IsEmpty());
}

TEST(Reading, ObjectsThatLeaveTheirNameToTheServerAreDistinct) {
  const std::string pod =
      "{apiVersion: v1, kind: Pod, metadata: {generateName: job-}, spec: {containers: [{name: a, "
      "image: i}]}}\n---\n";
  EXPECT_EQ(streamed(repeated(pod, 3)).objects.size(), 3U);
}

}  // namespace
}  // namespace schedcheck
