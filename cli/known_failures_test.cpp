// Tests of --known and --write-known for `check` and `prove`. Those for `conform` need an adapter,
// and are in conform_command_test.cpp.
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <pugixml.hpp>

#include "cli/testing.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

TEST_F(SmallCluster, KnownFindingsPassANewOneFailsAndAStaleOneIsReported) {
  const std::string list = path("known.json");
  EXPECT_EQ(checkWith({"--write-known", list}), 1);
  EXPECT_EQ(checkWith({"--known", list, "--junit", path("out.xml")}), 0);
  EXPECT_THAT(out_.str(), HasSubstr("holds, apart from"));
  pugi::xml_document xml;
  ASSERT_TRUE(xml.load_file(path("out.xml").c_str()));
  EXPECT_THAT(xml.select_node("//skipped/@message").attribute().value(), HasSubstr("known"));

  boost::replace_all(clean_, "web", "renamed");
  EXPECT_EQ(checkWith({"--known", list}), 1) << "an entry covers only the workloads that it names";
  EXPECT_EQ(checkWith({"--write-known", list}), 1);
  ASSERT_EQ(checkWith({"--known", list, "--json"}), 0);
  EXPECT_EQ(json()["notes"].list().back()["known"].text(), "true");
  EXPECT_EQ(checkWith({"--known", list, "--defect", "S05", "--release", "1.34"}), 1);
  EXPECT_THAT(out_.str(), HasSubstr("gauges-match violated"));

  EXPECT_EQ(checkWith({"--known", list, "--release", "ideal"}), 0);
  const auto reportsStale = HasSubstr("is listed, but was not found");
  EXPECT_THAT(out_.str(), reportsStale);
  EXPECT_EQ(checkWith({"--known", list, "--release", "ideal", "--shard", "0/2"}), 0);
  EXPECT_THAT(out_.str(), testing::Not(reportsStale));
  EXPECT_EQ(checkWith({"--known", list, "--property", "gauges-match"}), 0);
  EXPECT_THAT(out_.str(), testing::Not(reportsStale));
  EXPECT_EQ(checkWith({"--known", list, "--time-limit", "0", "--write-known", list}), 3);
  EXPECT_EQ(checkWith({"--pod", "renamed-1", "--release", "ideal", "--write-known", list}), 0);
  EXPECT_EQ(checkWith({"--known", list}), 0) << "a run that was cut short dropped entries";
  EXPECT_EQ(checkWith({"--write-known", list, "--release", "ideal"}), 0);
  EXPECT_EQ(checkWith({"--known", list, "--release", "ideal"}), 0);
  EXPECT_THAT(out_.str(), testing::Not(reportsStale));
}

TEST_F(SmallCluster, KnownFindingsOfProveAreStaleOnlyForAPluginThatWasProved) {
  const std::string list = path("known.json");
  const std::string plugin = "corpus/examples/tier-plugin.yaml";
  EXPECT_EQ(run({"prove", plugin, "--write-known", list}), 1);
  EXPECT_EQ(run({"prove", plugin, "--known", list}), 0);
  EXPECT_EQ(run({"prove", "NodeUnschedulable", "--release", "ideal", "--known", list}), 0);
  const std::string stale = file("stale.yaml", R"(
    {apiVersion: schedcheck/v1, kind: KnownFailures, failures: [{name: no-lost-wakeup/NodeUnschedulable/x}]})");
  EXPECT_EQ(run({"prove", "NodeUnschedulable", "--release", "ideal", "--known", stale}), 1);
}

TEST_F(SmallCluster, AKnownFindingOfProveHidesNoneThatNeedsRaisedBounds) {
  const std::string plugin = file("cap.yaml", R"(
    {apiVersion: schedcheck/v1, kind: Plugin, name: Cap, events: [{resource: Node, actions: [Add]}],
     filter: [{name: banned, reject: "'banned' in node.metadata.labels"},
              {name: full, reject: "size(podsOn(node)) >= 50"}]})");
  const std::string first = file("first.yaml", R"(
    {apiVersion: schedcheck/v1, kind: KnownFailures,
     failures: [{name: no-lost-wakeup/Cap/banned/Node-relabelled}]})");
  EXPECT_EQ(run({"prove", plugin, "--known", first}), 1);
  EXPECT_EQ(run({"prove", plugin, "--known", first, "--fail-fast"}), 1);
  const std::string all = path("all.json");
  EXPECT_EQ(run({"prove", plugin, "--write-known", all}), 1);
  EXPECT_THAT(compactJson(readDocuments(all).at(0).value()),
              testing::HasSubstr("Cap/full/Pod-deleted"));
  EXPECT_EQ(run({"prove", plugin, "--known", all}), 0);
}

}  // namespace
}  // namespace schedcheck
