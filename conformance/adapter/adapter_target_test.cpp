#include "conformance/adapter/adapter_target.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "conformance/conform.hpp"
#include "conformance/process/process.hpp"
#include "conformance/reference/reference_target.hpp"
#include "conformance/testing.hpp"

namespace schedcheck::conformance {
namespace {

using testing::HasSubstr;

constexpr const char* example = "python3 -B conformance/example/adapter.py";

std::string greeting(const std::string& keys) {
  return "read line; echo '{\"id\": 1, " + keys + "}'; ";
}

TEST(Adapter, OneThatMisbehavesCostsOneCaseAndIsRestarted) {
  const std::string hello =
      greeting(R"("protocol": 1, "name": "odd", "levels": ["queue"], "backoffSeconds": 1)");
  const Scenario& one = caseNamed("added-pod-popped-once");
  for (const auto& [misbehaviour, message] : std::vector<std::pair<std::string, std::string>>{
           {"exit 7", "exited with 7 before it answered"},
           {"kill -SEGV $$", "was killed by signal 11"},
           {"sleep 600", "did not answer within"},
           {"exec >&-; sleep 600", "closed its output"},
           {"cat /dev/zero", "without ending a line"},
           {"yes", "wrote 'y', which is not a valid reply"},
           {"yes >&2", "did not answer within"},
           {R"(printf '\377\376\n')", "is not a valid reply"},
           {"echo '[1]'", "is not a valid reply"},
           {R"(echo '{"id": 99}')", "lacks the id"},
           {R"(echo '{"id": 2, "queue": {"active": 3}}')", "is not a valid reply"},
           {R"(echo '{"id": 2, "error": "out of ink"}')", "the adapter says: out of ink"}}) {
    SCOPED_TRACE(misbehaviour);
    const TemporaryFolder folder;
    const std::string marker = folder.path() / "misbehaved";
    const auto target = adapterTarget("mkdir " + marker + " 2>/dev/null || exec " + example + "; " +
                                          hello + "read line; echo trouble >&2; " + misbehaviour,
                                      5);
    const ConformReport report = runCases(*target, {one, one});
    EXPECT_EQ(report.results[0].outcome, Outcome::Inconclusive);
    EXPECT_THAT(report.results[0].reason, HasSubstr(message));
    EXPECT_NE(report.results[0].log, "");
    EXPECT_EQ(report.results[1].outcome, Outcome::Pass);
    EXPECT_EQ(report.verdict(), Verdict::Inconclusive);
  }
}

TEST(Adapter, AFirstHandshakeThatFailsIsBadInput) {
  for (const auto& [command, message] : std::vector<std::pair<std::string, std::string>>{
           {"no-such-adapter", "not found"},
           {greeting(R"("protocol": 2)"), "speaks protocol '2', and schedcheck 1"},
           {greeting(R"("protocol": 1, "name": "n", "levels": ["queue"])"), "backoffSeconds"},
           {greeting(R"("protocol": 1, "name": "n", "levels": [], "capabilities": ["fifi"])"),
            "unknown capability 'fifi'"}}) {
    const std::string& text = command;
    EXPECT_THAT(refusalOf([&] { adapterTarget(text, 30); }), HasSubstr(message));
  }
}

TEST(Adapter, AnUnsupportedCaseDoesNotCountAsAPass) {
  const auto target = adapterTarget(example, 30);
  const ConformReport report =
      runCases(*target, {caseNamed("node-added"), caseNamed("gauges-follow-pods")});
  EXPECT_EQ(report.results[0].reason, "the target has no cluster level");
  EXPECT_EQ(report.results[1].reason, "the target lacks gauges");
  EXPECT_EQ(report.count(Outcome::Unsupported), 2U);
  EXPECT_EQ(report.verdict(), Verdict::Inconclusive);
}

TEST(Adapter, TheExampleQueuePassesTheCorpusAndAgreesWithTheReference) {
  const auto target = adapterTarget(example, 30);
  const ConformReport cases = runCases(*target, corpus());
  EXPECT_EQ(cases.verdict(), Verdict::Holds);
  EXPECT_GE(cases.count(Outcome::Pass), 50U);
  const Release strict = Release::named(idealRelease).withGates("SchedulerPopFromBackoffQ=false");
  EXPECT_EQ(runRandom(*target, strict, {}, 100, 1).count(Outcome::Pass), 100U);
}

TEST(Serve, AnswersABadRequestWithAnErrorAndGoesOn) {
  std::istringstream in(R"(nonsense

{"id": 1, "pop": "any"}
{"id": 2, "start": {"name": "n", "level": "queue"}}
{"id": 3, "reject": "Pod/p"}
{"id": 4, "pop": "any"}
)");
  std::ostringstream out;
  serve(*referenceTarget(Release::named(idealRelease)), in, out);
  const auto isError = HasSubstr("\"error\"");
  EXPECT_THAT(lastLines(out.str(), 10),
              testing::ElementsAre(isError, isError, "{\"id\":2}", HasSubstr("has not been popped"),
                                   HasSubstr("\"popped\":\"nothing\"")));
}

}  // namespace
}  // namespace schedcheck::conformance
