#include "model/data/document.hpp"

#include <gmock/gmock.h>

#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

using namespace std::string_literals;

/// Returns the documents as JSON, or the error message.
std::string reading(const std::string& name, const std::string& text) {
  std::vector<std::string> parts;
  const std::string refusal = refusalOf([&] {
    for (const Document& one : parseDocuments(name, text))
      parts.push_back(compactJson(one.value()));
  });
  return refusal == "accepted" ? join(parts, " ") : refusal;
}

void expectReadings(const std::string& name, const std::vector<Example>& table) {
  for (const auto& [text, expected] : table) EXPECT_EQ(reading(name, text), expected) << text;
}

TEST(Yaml, ReadsTheSameHoweverItIsSaved) {
  for (const std::string& text :
       {"a: [1, b]"s,
        "\xEF\xBB\xBF"
        "a: [1, b]\n"s,
        "a:\r\n- 1\r\n- b\r\n"s, "%YAML 1.1\n---\n# none\n---\na: [1, 'b'] # two\n...\n---\n"s,
        "a:\t[1, b]\n\n  "s, "{\n\t\"a\": [1, \"b\"]\n}\n"s, "# one\ra:\r- 1\r- b\r"s}) {
    EXPECT_EQ(reading("f", text), R"({"a":[1,"b"]})") << text;
  }
}

TEST(Yaml, KeepsDocumentsAndTheEndsOfBlocks) {
  expectReadings("f", {{"a: 1\n---\nb: 2\n", R"({"a":1} {"b":2})"},
                       {"a: |\n  x\n", R"({"a":"x\n"})"},
                       {"a: |+\n  x\n\n", R"({"a":"x\n\n"})"},
                       {"a: 'x\n  y'\n", R"({"a":"x y"})"},
                       {"a:\nb: 1\nc:\n", R"({"b":1})"},
                       {"{a: , b: 1}", R"({"b":1})"}});
}

TEST(Yaml, LetsAMergeOverwriteTheKeysBeforeItAndYieldToThoseAfterIt) {
  expectReadings("f", {{"[&x {a: 1}, *x]", R"([{"a":1},{"a":1}])"},
                       {"{a: 1, b: 1, <<: {a: 2, c: 2}, c: 3}", R"({"a":2,"b":1,"c":3})"},
                       {"<<: [{a: 1}, {a: 2, b: 2}]", R"({"a":1,"b":2})"},
                       {"{<<: {a: 1}, <<: {a: 2}}", R"({"a":2})"},
                       {"'<<': {a: 1}", R"({"<<":{"a":1}})"}});
}

TEST(Yaml, HonoursTheStandardTags) {
  expectReadings("f", {{"[!!str 1, !!int '1', !!bool 'true', !!null '', !!str ~, !!binary aGk=]",
                        R"(["1",1,true,null,"~","hi"])"},
                       {"!!map {!!merge <<: {a: !!seq [1]}}", R"({"a":[1]})"}});
}

TEST(Yaml, ThatIsBrokenIsRefusedWithPlaceAndCause) {
  const std::vector<Example> table{
      {"a: [1, 2", "f:2:1: broken YAML: did not find expected ',' or ']' while parsing a flow"},
      {"a: 1\nb: \"x\nc: 2\n", "while scanning a quoted scalar that starts at line 2"},
      {"a: 1\nspe",
       "could not find expected ':' while scanning a simple key that starts at line 2"},
      {"a: {cpu:1}", "f:1:5: broken YAML: the key here is not followed by ': '"},
      {"a:\n\tb: 1\n", "; line 2 has a tab; use spaces"},
      {"a:\u00A01\nb: 2\n", "; line 1 has a no-break space after a colon; use a plain one"},
      {"a: !(b && c)", "; line 1 has a tag; put a value that starts with ! in quotes"},
      {"a: 1\n b: 2\n", "f:2:3: broken YAML: mapping values are not allowed"},
      {"```yaml\na: 1\n```\n", "f:1:1: broken YAML: found character that cannot start any token"},
      {"a: 1\nb: \x1b[0m", "f:2:4: broken YAML: control characters are not allowed"},
      {"a: !!binary a", "f:1:4: broken YAML: the !!binary value is not in base64"},
      {"a: 1\na: 2", "f:2:1: duplicate key 'a'"},
      {"null: 1", "f:1:1: a key is empty or null; put it in quotes"},
      {"[a]: 1", "f:1:1: a list stands where a key should"},
      {"a: {{ .Values.a }}", "f:1:5: a mapping stands where a key should; line 1 " +
                                 std::string(unrenderedTemplateAdvice)},
      {"a: *b", "f:1:4: broken YAML: the referenced anchor is not defined"},
      {"a: &b 1\n---\na: *b", "f:3:4: broken YAML: the referenced anchor is not defined"},
      {"a: &a [*a]", "f:1:8: an alias contains itself"},
      {"<<: 3", "f:1:5: expected a mapping, found a single value"}};
  for (const auto& [text, message] : table)
    EXPECT_THAT(reading("f", text), testing::HasSubstr(message)) << text;
}

TEST(Yaml, RefusesALoneExclamationMarkWhichWouldDropANegation) {
  expectReadings(
      "f",
      {{"a: ! ready(pod)",
        "f:1:4: YAML reads this as a tag; put a value that starts with ! in quotes"},
       {"a: !x [b]", "f:1:4: YAML reads this as a tag; put a value that starts with ! in quotes"},
       {"a: !ready\nb: 1",
        "f:1:4: YAML reads this as a tag; put a value that starts with ! in quotes"},
       {"a: '! ready'", R"({"a":"! ready"})"},
       {"a: !!str 1", R"({"a":"1"})"}});
}

TEST(Json, IsReadWithOrWithoutAByteOrderMark) {
  expectReadings("f.json", {{R"({"a": [1, "1", true], "<<": "\ud83d\ude00"})",
                             "{\"a\":[1,\"1\",true],\"<<\":\"\U0001F600\"}"},
                            {"\xEF\xBB\xBF{}\r\n", "{}"}});
}

TEST(Json, ThatIsBrokenIsRefusedWithPlaceAndCause) {
  expectReadings("f.json",
                 {{"{\"a\": 1,\n \"a\": 2}", "f.json:2:2: duplicate key 'a'"},
                  {"{}\0{"s, "f.json:1:3: broken JSON: a NUL byte; UTF-16 needs a byte-order mark"},
                  {"{}\n{}",
                   "f.json:2:1: broken JSON: syntax error while parsing value - unexpected '{'; "
                   "expected end of input"},
                  {"[1,\n2",
                   "f.json:2:2: broken JSON: syntax error while parsing array - unexpected end of "
                   "input; expected ']'"}});
}

TEST(Documents, RecordTheLocationOfEachNode) {
  for (const char* name : {"f.yaml", "f.json"}) {
    const Document file = parseDocuments(name, "{\"a\": 10,\n  \"b\": [true, \"x\"]}").at(0);
    EXPECT_EQ(file["a"].place.text(), name + ":1:7"s);
    EXPECT_EQ(file["b"].keyPlace().text(), name + ":2:3"s);
    EXPECT_EQ(file["b"].list()[1].place.text(), name + ":2:15"s);
  }
}

TEST(Documents, NestUpToTheLimitAndNoDeeper) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  for (const char* name : {"f.yaml", "f.json"}) {
    EXPECT_EQ(reading(name, nested(maxNesting)), nested(maxNesting));
    for (const std::size_t depth : {maxNesting + 1, std::size_t{100'000}}) {
      EXPECT_EQ(reading(name, nested(depth)),
                name + ":1:101: nesting is deeper than the limit of 100"s);
    }
  }
  EXPECT_EQ(reading("f", "- &a " + nested(99) + "\n- [[*a]]"),
            "f:2:5: nesting is deeper than the limit of 100");
}

TEST(Documents, RefuseAliasesThatExpandPastTheLimit) {
  std::string bomb = "- &a [x, x, x, x, x, x, x, x, x]\n";
  for (char name = 'b'; name < 'z'; ++name) {
    const std::vector<std::string> aliases(9, {'*', static_cast<char>(name - 1)});
    bomb += "- &"s + name + " [" + join(aliases) + "]\n";
  }
  EXPECT_EQ(reading("f", bomb), "f:7:7: aliases expand past the limit of 1000000 values");
}

TEST(Documents, SayWhatShapeTheyShouldHave) {
  const Document file = yaml("a: [1]\nb: \"x\\ny\"\nfliter: {}");
  EXPECT_EQ(refusalOf([&] { file["a"].map(); }), "f:1:4: a: expected a mapping, found a list");
  EXPECT_EQ(refusalOf([&] { file["b"].list(); }),
            "f:2:4: b: expected a list, found a single value");
  EXPECT_EQ(refusalOf([&] { file["fliter"].text(); }),
            "f:3:9: fliter: expected a string, found a mapping");
  EXPECT_EQ(refusalOf([&] { file["a"].list()[0].integer(2, 5); }),
            "f:1:5: expected an integer from 2 to 5, found '1'");
  EXPECT_EQ(refusalOf([&] { file.required("c"); }), "f:1:1: 'c' is missing");
  EXPECT_EQ(refusalOf([&] { file.allowKeys({"a", "b", "filter"}); }),
            "f:3:1: unknown key 'fliter'; did you mean 'filter'?");
}

TEST(Files, ThatAreEmptyAbsentOrDirectoriesAreRefused) {
  const std::vector<Example> table{
      {"/dev/null", "/dev/null: the file is empty"},
      {"absent.yaml", "absent.yaml: cannot read: No such file or directory"},
      {"model", "model: cannot read: Is a directory"}};
  for (const Example& row : table)
    EXPECT_EQ(refusalOf([&] { readDocuments(row.input); }), row.expected);
}

}  // namespace
}  // namespace schedcheck
