// Tests of reading input files and folders in the forms in which users really have them.
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "cli/testing.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

TEST_F(SmallCluster, EveryWayOfSavingAFileGivesTheFindingsOfTheCleanOne) {
  const std::string expected = outcomeOf(file("clean.yaml", clean_));
  ASSERT_THAT(expected, HasSubstr("no-lost-wakeup/InterPodAffinity/anti-affinity/Pod-deleted"));
  const auto with = [&](std::initializer_list<std::pair<const char*, const char*>> edits) {
    std::string text = clean_;
    for (const auto& [from, to] : edits) {
      EXPECT_THAT(text, HasSubstr(from));
      boost::replace_all(text, from, to);
    }
    return text;
  };
  const auto asJson = [](const char* text) {
    return indentedJson(parseDocuments("f", text).at(0).value());
  };
  const std::vector<std::string> texts{
      "\uFEFF" + clean_,
      "\uFEFF" + with({{"\n", "\r\n"}}),
      "---\n# Source: chart/empty.yaml\n---\n" + with({{"\n", " # why\n"}}) + "---\n...\n",
      with({{"\"1\"", "1"}, {"\"2\"", "2"}, {"\"10\"", "10"}}),
      with({{"replicas: 2", "replicas: 0\n  replicas: 2"}, {"name: n1", "name: !Ref n1"}}),
      with({{"\"1\"", "1000m"}, {"\"2\"", "2.0"}, {"512Mi", "0.5Gi"}, {"1Gi", "1073741824"}}),
      with({{"\"1\"", "1e0"}, {"\"2\"", "0.002k"}, {"512Mi", "524288Ki"}}),
      with({{"labels: {app: web}", "labels: &own {app: web}"},
            {"- {topologyKey: host, labelSelector: {matchLabels: {app: web}}}",
             "- &term {topologyKey: host, labelSelector: {matchLabels: *own}}"},
            {"- {topologyKey: host,", "- {<<: *term,"}}),
      asJson(cleanNode) + "\n" + asJson(cleanWorkload),
      "{\"items\": [" + asJson(cleanNode) + "," + asJson(cleanWorkload) + "], \"kind\": \"List\"}"};
  for (const std::string& text : texts) EXPECT_EQ(outcomeOf(file("saved", text)), expected) << text;
}

TEST_F(SmallCluster, AFolderIsItsManifestsAndSaysWhatItSkipped) {
  const std::string expected = outcomeOf(file("clean.yaml", clean_));
  for (const char* folder : {"app/base", "app/.git", "void"})
    std::filesystem::create_directories(path(folder));
  file("app/a.yml", cleanNode);
  file("app/base/web.yaml", cleanWorkload);
  file("app/.git/old.yaml", cleanWorkload);
  file("app/values.yaml", "replicas: 2");
  file("app/empty.yaml", "# nothing yet\n");
  file("app/README.md", "{{");
  file("app/tsconfig.json", "// no JSON");
  EXPECT_EQ(run({"check", path("app"), "--changes", "1", "--out", path("app/x"), "--write-known",
                 path("app/x/known.json")}),
            1);
  EXPECT_EQ(outcomeOf(path("app")), expected);
  EXPECT_THAT(err_.str(), HasSubstr("tsconfig.json, " + path("app/values.yaml")));
  EXPECT_THAT(outcomeOf(path("void")), HasSubstr("void: the folder has no"));
  file("app/broken.yaml", "kind: Pod\n  name: [");
  EXPECT_THAT(outcomeOf(path("app")), HasSubstr("broken.yaml:2:"));
}

TEST_F(SmallCluster, AFolderIsReadThroughLinksAndEachFileOnce) {
  namespace fs = std::filesystem;
  const std::string expected = outcomeOf(file("clean.yaml", clean_));
  for (const char* folder : {"app", "base", "mount/..2026_01_01"})
    fs::create_directories(path(folder));
  file("app/NODE.YAML", cleanNode);
  file("base/web.Yml", cleanWorkload);
  fs::create_directory_symlink("../base", path("app/base"));
  fs::create_directory_symlink("../base", path("app/again"));
  fs::create_directory_symlink("../app", path("base/loop"));
  fs::create_symlink("NODE.YAML", path("app/alias.yaml"));
  EXPECT_EQ(outcomeOf(path("app")), expected);
  fs::create_symlink("gone", path("app/dangling.yaml"));
  EXPECT_THAT(outcomeOf(path("app")), HasSubstr("dangling.yaml: cannot read"));

  // This is how a kubelet lays out a ConfigMap.
  file("mount/..2026_01_01/all.yaml", clean_);
  fs::create_directory_symlink("..2026_01_01", path("mount/..data"));
  fs::create_symlink("..data/all.yaml", path("mount/all.yaml"));
  EXPECT_EQ(outcomeOf(path("mount")), expected);
}

TEST_F(SmallCluster, AMergeKeyThatStandsLastOverwritesTheSelector) {
  EXPECT_EQ(run({"replay", file("case.yaml", R"(
apiVersion: schedcheck/v1
kind: Scenario
name: merge-key-last
steps:
  - create: {kind: Node, metadata: {name: a, labels: &red {pool: red}}, status: {capacity: {pods: 9}}}
  - create: {kind: Pod, metadata: {name: p}, spec: {nodeSelector: {pool: blue, <<: *red}}}
  - {expect: Pod/p, is: bound})")}),
            0);
}

}  // namespace
}  // namespace schedcheck
