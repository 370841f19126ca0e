#include "model/api/crd.hpp"

#include <gmock/gmock.h>

#include <boost/algorithm/string/join.hpp>

#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

constexpr const char* definition = R"(
kind: CustomResourceDefinition
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Quota, plural: quotas}
  versions:
    - name: v1beta1
      schema: {openAPIV3Schema: {type: object}}
    - name: v1
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              description: Not kept.
              required: [most, tier]
              properties:
                most: {type: integer, format: int32, minimum: 2}
                tier: {type: string, enum: [gold, iron], default: iron}
                teams: {type: array, items: {type: string}}
                limits: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}}
)";

Value schema() {
  return kindEntryOf(yaml(definition), "")["schema"];
}

TEST(Crd, TheVersionIsThatOfTheSamplesOrElseTheStoredOne) {
  const Value stored = kindEntryOf(yaml(definition), "");
  EXPECT_EQ(stored["apiVersion"].text(), "example.com/v1");
  EXPECT_EQ(stored["plural"].text(), "quotas");
  EXPECT_TRUE(stored["namespaced"].truth());
  EXPECT_EQ(kindEntryOf(yaml(definition), "example.com/v1beta1")["apiVersion"].text(),
            "example.com/v1beta1");
  EXPECT_THAT(refusalOf([] { kindEntryOf(yaml(definition), "example.com/v2"); }),
              testing::AllOf(testing::StartsWith("f:8:"), testing::HasSubstr("example.com/v2")));
}

TEST(Crd, AnObjectIsValidatedAgainstItsSchema) {
  for (const auto& [spec, expected] : std::vector<Example>{
           {"{most: 2, teams: [a], limits: {cpu: 1, memory: 1Gi}}", "valid"},
           {"{}", "spec.most is missing"},
           {"{most: two}", "spec.most must be of type integer"},
           {"{most: 1}", "spec.most is outside the range"},
           {"{most: 3000000000}", "spec.most is outside the range"},
           {"{most: 2, tier: tin}", "spec.tier must be one of"},
           {"{most: 2, teams: [a, 1]}", "spec.teams.1 must be of type string"},
           {"{most: 2, limits: {cpu: true}}", "spec.limits.cpu must be of type integer or string"},
           {"{most: 2, least: 1}", "spec.least is not in the schema"}}) {
    const auto error = findSchemaError(yaml("spec: " + spec).value(), schema());
    EXPECT_THAT(error ? boost::join(error->path, ".") + " " + error->cause : "valid",
                testing::StartsWith(expected));
  }
}

TEST(Crd, DefaultsAndLeastValuesComeFromTheSchema) {
  const Value least = yaml("{most: 2, tier: iron}").value();
  EXPECT_EQ(leastValueOf(schemaWithin(schema(), "spec")), least);
  EXPECT_EQ(withSchemaDefaults(yaml("spec: {most: 2}").value(), schema())["spec"], least);
  EXPECT_FALSE(withSchemaDefaults(Value::map({}), schema()).has("spec"));
}

}  // namespace
}  // namespace schedcheck
