#include <gtest/gtest.h>

#include "model/data/document.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

constexpr const char* ownHeader = "apiVersion: schedcheck/v1\n# Größe\n";

std::string bodyOf(const std::string& text) {
  return compactJson(parseFile("f.yaml", text).at(0).value().with({"apiVersion"}, {}));
}

TEST(YamlMigration, OurOwnDocumentsOpenAsTheyDidInTheFirstRelease) {
  const std::vector<std::pair<std::string, std::string>> table{
      {"a: [1]\n\t\nb: [2]\n\t# note\nc: 3\n", R"({"a":[1],"b":[2],"c":3})"},
      {"a: 1\n\t\nb: 2\n", R"({"a":1,"b":2})"},
      {"a:\n-\tx\n-\tz\n", R"({"a":["x","z"]})"},
      {R"(a: "it\'s \'so\'")", R"({"a":"it's 'so'"})"},
      {"a: {b:, c: 1}", R"({"a":{"c":1}})"},
      {"a: &node.small 1\nb: *node.small\n", R"({"a":1,"b":1})"}};
  for (const auto& [text, json] : table) {
    EXPECT_EQ(bodyOf(ownHeader + text), json) << text;
    EXPECT_THROW(parseFile("f.yaml", "apiVersion: v1\n" + text), InputError) << text;
  }
}

TEST(YamlMigration, ATabThatIndentsStaysAnError) {
  EXPECT_THROW(parseFile("f.yaml", ownHeader + std::string("a:\n\tb: 1\n")), InputError);
}

}  // namespace
}  // namespace schedcheck
