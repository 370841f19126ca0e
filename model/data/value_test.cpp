#include "model/data/value.hpp"

#include <gtest/gtest.h>

#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

Value of(const std::string& text) {
  return yaml(text).value();
}

TEST(Values, ReadAsEmptyWhereTheyAreMissing) {
  const Value missing = of("{a: 1}").at({"b", "c"});
  EXPECT_TRUE(missing.isNull());
  EXPECT_FALSE(missing.truth());
  EXPECT_EQ(missing.text(), "");
  EXPECT_EQ(missing.size(), 0U);
}

TEST(Values, AreEqualWhateverTheOrderOfKeysOrTheSpellingOfQuantities) {
  EXPECT_EQ(of("{a: 1, b: [x]}"), of("{b: [x], a: 1}"));
  EXPECT_EQ(of("{a: 1, b: [x]}").hash(), of("{b: [x], a: 1}").hash());
  EXPECT_EQ(Value::quantity({1000}, "1"), Value::quantity({1000}, "1000m"));
  EXPECT_EQ(Value::quantity({1000}, "1").hash(), Value::quantity({1000}, "1000m").hash());
  EXPECT_NE(of("[a, b]"), of("[b, a]"));
  EXPECT_NE(of("1"), of("'1'"));
}

TEST(Values, ThatRemoveDifferentKeysDiffer) {
  EXPECT_NE(Value::map({{"a", {}}}), Value::map({{"b", {}}}));
  EXPECT_NE(Value::map({{"a", {}}}), of("{b: 1}"));
  EXPECT_EQ(Value::map({{"a", {}}}), Value::map({{"a", {}}}));
}

TEST(Values, EqualNullWhenEmptyButAnEmptyLabelCounts) {
  for (const char* empty : {"{}", "[]", "''", "0", "false"}) {
    EXPECT_TRUE(equalIgnoringEmpty(of(empty), {})) << empty;
  }
  EXPECT_FALSE(equalIgnoringEmpty(of("{a: ''}"), {}));
  EXPECT_FALSE(equalIgnoringEmpty(of("['']"), {}));
}

TEST(Values, AreEditedInACopy) {
  const Value value = of("{a: {b: 1}}");
  EXPECT_EQ(compactJson(value.with({"c", "d"}, "x")), R"({"a":{"b":1},"c":{"d":"x"}})");
  EXPECT_EQ(compactJson(value.with({"a", "b"}, {})), R"({"a":{}})");
  EXPECT_EQ(compactJson(value.with({"c", "d"}, {})), R"({"a":{"b":1}})");
}

TEST(MergePatches, MergeMapsReplaceListsAndRemoveByNull) {
  const Value patch = Value::map({{"a", of("{y: 2}")}, {"b", of("[3]")}, {"c", {}}});
  EXPECT_EQ(compactJson(merged(of("{a: {x: 1}, b: [1, 2], c: 1}"), patch)),
            R"({"a":{"x":1,"y":2},"b":[3]})");
}

TEST(MergePatches, RemoveLabelsOneByOne) {
  EXPECT_EQ(compactJson(mergePatch(of("{labels: {a: b}, n: 1}"), of("{n: 1}"))),
            R"({"labels":{"a":null}})");
}

TEST(MergePatches, RemoveANestedMapWhole) {
  const Value from = of("{affinity: {required: {terms: [a]}}, n: 1}");
  const Value to = of("{n: 2, m: {k: v}}");
  EXPECT_EQ(merged(from, mergePatch(from, to)), to);
}

}  // namespace
}  // namespace schedcheck
