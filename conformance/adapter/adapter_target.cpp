#include "conformance/adapter/adapter_target.hpp"

#include <algorithm>

#include "conformance/adapter/connection.hpp"
#include "conformance/cases/harness_controllers.hpp"
#include "model/data/json.hpp"
#include "model/scenario/setup_phase.hpp"

namespace schedcheck::conformance {
namespace {

TargetInfo parseTargetInfo(const Document& hello) {
  TargetInfo targetInfo{hello.required("name").text(), {}, {}};
  for (const Document& level : hello.required("levels").list())
    targetInfo.levels.insert(static_cast<Level>(level.oneOf(levelNames())));
  for (const Document& name : hello["capabilities"].list())
    targetInfo.capabilities.insert(parseCapability(name));
  if (!targetInfo.levels.contains(Level::Queue)) return targetInfo;
  targetInfo.backoffSeconds =
      static_cast<int>(hello.required("backoffSeconds").integer(1, longestWait));
  if (targetInfo.capabilities.contains("flush"))
    targetInfo.flushSeconds =
        static_cast<int>(hello.required("flushSeconds").integer(1, longestWait));
  return targetInfo;
}

class Adapter : public Target {
 public:
  Adapter(const std::string& command, double timeoutSeconds)
      : connection_(command, timeoutSeconds) {
    connection_.openFirst([&](const Document& hello) {
      targetInfo_ = parseTargetInfo(hello);
      listsObjects_ = hello.has("listsObjects") && hello["listsObjects"].boolean();
    });
  }

  const TargetInfo& targetInfo() const override { return targetInfo_; }

  void start(const Scenario& header) override {
    connection_.log().clear();
    if (!connection_.isOpen()) connection_.open(parseTargetInfo);
    Value body = toValue(header).with({"level"}, nameOf(header.level));
    for (const Symbol key : {"apiVersion", "kind", "description", "steps"})
      body = body.with({key}, {});
    observe(Value::map({{"start", body}}));
    runsControllers_ = listsObjects_ && header.config.hasControllers;
    setupPhase_ = {};
  }

  Observation take(const ScenarioStep& step) override {
    if (setupPhase_.endsWith(step)) afterControllers({});
    return afterControllers(observe(toValue(step)));
  }
  Observation restart() override {
    return afterControllers(observe(Value::map({{"restart", true}})));
  }
  std::string log() override { return connection_.log(); }

 private:
  Observation observe(const Value& request) {
    return connection_.askFor("Observation", "report", request);
  }

  /// Sends the writes that the controllers have due, one at a time, and returns the last report.
  Observation afterControllers(Observation last) {
    if (!runsControllers_ || setupPhase_.isUnderway()) return last;
    runControllers(
        [&] {
          std::vector<Object> objects;
          connection_.ask(Value::map({{"list", true}}), [&](const Document& reply) {
            for (const Document& one : reply["objects"].list()) {
              if (const auto kind = kindOf(one)) objects.push_back(parseObject(one, *kind));
            }
          });
          return objects;
        },
        [&](const Change& change) { last = withEarlierAttempts(observe(toValue(change)), last); });
    return last;
  }

  static Observation withEarlierAttempts(Observation report, const Observation& earlier) {
    for (const auto& [name, pod] : report["pods"].entries()) {
      const auto attempts =
          pod["attempts"].number().whole() + earlier["pods"][name]["attempts"].number().whole();
      if (pod.has("attempts"))
        report = report.with({"pods", name, "attempts"}, Value::count(attempts));
    }
    return report;
  }

  Connection connection_;
  TargetInfo targetInfo_;
  bool listsObjects_ = false;
  bool runsControllers_ = false;
  SetupPhase setupPhase_;
};

}  // namespace

const Type& protocolType(const std::string& name) {
  static const NamedTypes types = parseTypes(embeddedDocument("conformance/adapter/protocol.yaml"));
  return *types.at(name);
}

std::unique_ptr<Target> adapterTarget(const std::string& command, double timeoutSeconds) {
  return std::make_unique<Adapter>(command, timeoutSeconds);
}

}  // namespace schedcheck::conformance
