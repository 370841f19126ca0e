#include "conformance/adapter/adapter_target.hpp"

#include <algorithm>

#include "conformance/adapter/connection.hpp"
#include "model/data/json.hpp"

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
    connection_.openFirst([&](const Document& hello) { targetInfo_ = parseTargetInfo(hello); });
  }

  const TargetInfo& targetInfo() const override { return targetInfo_; }

  void start(const Scenario& header) override {
    connection_.log().clear();
    if (!connection_.isOpen()) connection_.open(parseTargetInfo);
    Value body = toValue(header).with({"level"}, nameOf(header.level));
    for (const Symbol key : {"apiVersion", "kind", "description", "steps"})
      body = body.with({key}, {});
    observe(Value::map({{"start", body}}));
  }

  Observation take(const ScenarioStep& step) override { return observe(toValue(step)); }
  Observation restart() override { return observe(Value::map({{"restart", true}})); }
  std::string log() override { return connection_.log(); }

 private:
  Observation observe(const Value& request) {
    return connection_.askFor("Observation", "report", request);
  }

  Connection connection_;
  TargetInfo targetInfo_;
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
