#include "cli/testing.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

TEST_F(WholeProgram, ListsTheBuiltInReleasesPropertiesPluginsAndDefects) {
  for (const auto& [topic, count] :
       {std::pair{"releases", 16}, {"properties", 23}, {"plugins", 15}}) {
    EXPECT_EQ(run({"list", topic, "--json"}), 0);
    EXPECT_EQ(json()[topic].list().size(), count);
  }
  EXPECT_EQ(run({"list", "defects"}), 0);
  EXPECT_THAT(out_.str(), HasSubstr("(#139161)"));
}

TEST_F(WholeProgram, ListsWhichReleasesNoBinaryHasConfirmed) {
  run({"list", "releases", "--json"});
  const Document listed = json();
  std::vector<std::string> unconfirmed;
  for (const Document& row : listed["releases"].list()) {
    if (row["description"].text().ends_with("not confirmed by a binary"))
      unconfirmed.push_back(row["name"].text());
  }
  EXPECT_THAT(unconfirmed, testing::ElementsAre("1.26", "1.27", "1.28"));
}

}  // namespace
}  // namespace schedcheck
