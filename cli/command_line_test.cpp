// Tests of what all commands share: errors, exit codes, the progress line and output files.
#include "cli/outputs.hpp"
#include "cli/testing.hpp"

namespace schedcheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_F(WholeProgram, EitherLimitEndsInExitCode3) {
  for (const auto& [flag, value] : {std::pair{"--time-limit", "0"}, {"--memory-limit", "1MiB"}}) {
    EXPECT_EQ(run({"check", "--json", flag, value, shopExample}), 3);
    EXPECT_EQ(json()["verdict"].text(), "inconclusive");
    EXPECT_FALSE(json()["stats"]["complete"].boolean());
  }
}

TEST_F(WholeProgram, BadUsageAndBadInputEndInExitCode2) {
  const std::string quantity =
      file("bad.yaml", "kind: Node\nmetadata: {name: n}\nstatus:\n  capacity: {cpu: lots}\n");
  for (const auto& [words, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"check", quantity},
            "bad.yaml:4:19: Node/n: status.capacity.cpu: 'lots' is not a quantity"},
           {{"check", file("empty.yaml", "")}, "empty.yaml: the file is empty"},
           {{"check", path("absent.yaml")}, "absent.yaml: cannot read"},
           {{"check", shopExample, shopExample}, "duplicate object Node/worker-1"},
           {{"check", shopExample, "--release", "1.2"}, "1.35, 1.36, 1.37, ideal"},
           {{"check", shopExample, "--release", "1.23..1.25", "--feature-gates",
             "SchedulerQueueingHints=true"},
            "does not exist in 1.25"},
           {{"hunt", "S99"}, "unknown defect"},
           {{"fuzz", "--release", "1.33..1.34"}, "one release"},
           {{"fuzz", "--seed", "-1"}, "--seed"},
           {{"fuzz", "--property", "eventually-scheduled"}, "use check"},
           {{"check", shopExample, "--property", "nope"}, "unknown property 'nope'"},
           {{"check", shopExample, "--changes", "-1"}, "--changes"},
           {{"check", shopExample, "--shard", "2/2"}, "'2/2' is not I/N with I from 0 to N-1"},
           {{"check", shopExample, "--no-reduction", "mirror"}, "symmetry"},
           {{"check", shopExample, "--plugin", shopExample}, "expected a Plugin"},
           {{"check", shopExample, "--out", quantity + "/below"}, "cannot write"},
           {{"replay", shopExample}, "expected a Scenario"},
           {{"list", "things"}, "releases"},
           {{}, "subcommand"}}) {
    EXPECT_EQ(run(words), 2) << message;
    EXPECT_THAT(err_.str(), HasSubstr(message));
    EXPECT_EQ(out_.str(), "");
  }
}

TEST_F(WholeProgram, AProgressLineShowsOnATerminalAndIsCleared) {
  run({"check", shopExample, "--changes", "0"}, true);
  EXPECT_THAT(err_.str(), AllOf(HasSubstr(" states, "), testing::EndsWith("\r\x1b[K")));
}

TEST(ProgressLine, LogsWholeLinesOnceItsPeriodHasPassed) {
  std::ostringstream log;
  const Console console{log, log};
  ProgressLine(console, std::chrono::hours(1)).show("1 state");
  ProgressLine(console, {}).show("2 states");
  EXPECT_EQ(log.str(), "schedcheck: 2 states so far\n");
}

TEST_F(SmallCluster, NoOutputOverwritesAnInputOrAnotherOutput) {
  EXPECT_EQ(checkWith({"--html", path("./all.yaml")}), 2);
  EXPECT_THAT(err_.str(), HasSubstr("all.yaml: cannot write: it is also an input"));
  EXPECT_EQ(checkWith({"--html", path("x"), "--junit", path("x")}), 2);
  EXPECT_THAT(err_.str(), HasSubstr("another output"));
  EXPECT_EQ(checkWith({"--html", "-"}), 2);
  EXPECT_THAT(err_.str(), HasSubstr("standard output is used for the report"));
}

}  // namespace
}  // namespace schedcheck
