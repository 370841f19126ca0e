#include "model/scenario/scenario.hpp"

#include <gtest/gtest.h>

#include <filesystem>

#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

/// Parses a Scenario whose header takes one line, so that `text` starts at line 2.
Scenario scenarioOf(const std::string& text) {
  return parseScenario(yaml("<<: {apiVersion: schedcheck/v1, kind: Scenario, name: s}\n" + text));
}

TEST(Scenarios, AreWrittenAsTheyWereRead) {
  const std::string steps =
      R"([{"delete":"Node/n"},{"expect":"Pod/p","is":"bound","on":["a","b"]},)"
      R"({"pace":"manual"},{"run":"pop","of":"p","choice":"a"},{"try":"pop"},)"
      R"({"wait":5},{"holds":"one-place"}])";
  const Scenario scenario = scenarioOf("steps: " + steps);
  EXPECT_EQ(compactJson(toValue(scenario)["steps"]), steps);
  EXPECT_EQ(std::get<Expectation>(scenario.steps[1]).text(), "Pod/p is bound on a or b");
  EXPECT_FALSE(scenario.isPlain());
  EXPECT_TRUE(scenarioOf("steps: [{delete: Node/n}, {expect: Pod/p, is: pending}]").isPlain());
}

TEST(Scenarios, OfTheCorpusSurviveBeingWrittenAndReadAgain) {
  int scenarios = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator("corpus/scenarios")) {
    if (file.path().extension() != ".json") continue;
    const Value written = toValue(parseScenario(readDocuments(file.path()).at(0)));
    const Document again = parseDocuments("f.json", indentedJson(written)).at(0);
    EXPECT_EQ(toValue(parseScenario(again)), written) << file.path();
    ++scenarios;
  }
  EXPECT_GT(scenarios, 0);
}

TEST(Scenarios, GiveAPodThePriorityThatItsClassHasAtThatPoint) {
  const Scenario scenario = scenarioOf(R"(steps:
    - create: {kind: PriorityClass, metadata: {name: c}, value: 5, globalDefault: true}
    - create: {kind: Pod, metadata: {name: a}}
    - delete: PriorityClass/c
    - create: {kind: Pod, metadata: {name: b}})");
  EXPECT_EQ(Object(std::get<Change>(scenario.steps[1]).body).priority, 5);
  EXPECT_EQ(Object(std::get<Change>(scenario.steps[3]).body).priority, 0);
}

TEST(Scenarios, ThatAreMalformedAreRefusedWithPlaceAndCause) {
  const std::vector<Example> table{
      {"", "f:1:1: 'steps' is missing"},
      {"stepz: []", "f:2:1: unknown key 'stepz'; did you mean 'steps'?"},
      {"apiVersion: schedcheck/v2", "f:2:13: apiVersion 'schedcheck/v2' is not schedcheck/v1"},
      {"steps: {a: b}", "f:2:8: steps: expected a list, found a mapping"},
      {"steps: [~]", "f:2:9: a step is empty"},
      {"steps: [[a]]", "f:2:9: expected a mapping, found a list"},
      {"steps: [{create: ~}]", "f:2:10: 'create' has no value"},
      {"steps: [{wait: 1, pace: auto}]", "f:2:9: a step does exactly one thing"},
      {"steps: [{wait: 0}]", "f:2:16: wait: expected an integer from 1 to 3600, found '0'"},
      {"steps: [{expect: Node/n, is: bound}]", "f:2:18: an expectation is about a pod"},
      {"steps: [{expect: Pod/p, is: up}]",
       "f:2:29: 'up' is not one of pending, bound, terminating"},
      {"steps: [{expect: Pod/p, is: bound, on: []}]", "f:2:40: 'on' names no node"}};
  for (const Example& row : table)
    EXPECT_EQ(refusalOf([&] { scenarioOf(row.input); }), row.expected);
}

}  // namespace
}  // namespace schedcheck
