#include "conformance/cases/assertions.hpp"

#include <gmock/gmock.h>

#include "conformance/testing.hpp"

namespace schedcheck::conformance {
namespace {

std::string failureFor(const std::string& step, const std::string& report) {
  return failureOf(parseStep(yaml(step)), parseJson("report", report));
}

struct Row {
  const char* step;
  const char* meets;
  const char* fails;
};

TEST(Assertions, EachAcceptsARightReportFailsAWrongOneAndThrowsOnAnEmptyOne) {
  const char* filterThenBind = R"({"calls": [{"at": "filter"}, {"at": "permit"}, {"at": "bind"}]})";
  for (
      const auto& [step, meets, fails] : std::vector<Row>{
          {"{expect: Pod/p, is: bound, on: [a]}",
           R"({"pods": {"Pod/default/p": {"is": "bound", "node": "a"}}})",
           R"({"pods": {"Pod/p": {"is": "bound", "node": "b"}}})"},
          {"{expect: Pod/p, is: pending}", R"({"pods": {"Pod/p": {"is": "pending"}}})",
           R"({"pods": {}})"},
          {"{inspect: Pod/p, nominated: ''}", R"({"pods": {"Pod/p": {"is": "pending"}}})",
           R"({"pods": {"Pod/p": {"nominated": "a"}}})"},
          {"{inspect: Pod/p, attempts: 0}", R"({"pods": {"Pod/p": {"attempts": 0}}})",
           R"({"pods": {"Pod/p": {"attempts": 1}}})"},
          {"{inspect: Pod/p, rejectors: [A, B]}",
           R"({"pods": {"Pod/p": {"rejectors": ["B", "A"]}}})",
           R"({"pods": {"Pod/p": {"rejectors": ["A"]}}})"},
          {"{inspect: Pod/p, in: [active, backoff]}", R"({"queue": {"backoff": ["Pod/p"]}})",
           R"({"queue": {"active": ["Pod/p"], "backoff": ["Pod/p"]}})"},
          {"{inspect: Pod/p, nominator: ''}", R"({"queue": {"nominations": {}}})",
           R"({"queue": {"nominations": {"Pod/p": "a"}}})"},
          {"{pop: nothing}", R"({"popped": "nothing"})", R"({"popped": "Pod/p"})"},
          {"{called: [{at: filter}, {at: bind}]}", filterThenBind,
           R"({"calls": [{"at": "bind"}, {"at": "filter"}]})"},
          {"{notCalled: {at: bind}}", R"({"calls": []})", filterThenBind},
          {"{invariant: no-in-flight-leak}", R"({"queue": {"in-flight": [], "events": 0}})",
           R"({"queue": {"in-flight": [], "events": 1}})"},
          {"{invariant: gauges-match}",
           R"({"queue": {"gauges": {"active": 0, "backoff": 0, "unschedulable": 0, "gated": 0}}})",
           R"({"queue": {"gauges": {"active": 0, "backoff": 0, "unschedulable": 0, "gated": 1}}})"}}) {
    SCOPED_TRACE(step);
    const std::string text = step;
    EXPECT_EQ(failureFor(text, meets), "");
    EXPECT_NE(failureFor(text, fails), "");
    EXPECT_THROW(failureFor(text, "{}"), TargetError);
  }
}

}  // namespace
}  // namespace schedcheck::conformance
