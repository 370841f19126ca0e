#include "conformance/adapter/adapter_target.hpp"

#include <algorithm>

#include "conformance/adapter/connection.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

TargetInfo offerOf(const Document& hello) {
  TargetInfo offer{hello.required("name").text(), {}, {}};
  for (const Document& level : hello.required("levels").list())
    offer.levels.insert(static_cast<Level>(level.oneOf(levelNames())));
  for (const Document& name : hello["capabilities"].list())
    offer.capabilities.insert(parseCapability(name));
  if (!offer.levels.contains(Level::Queue)) return offer;
  offer.backoffSeconds = static_cast<int>(hello.required("backoffSeconds").integer(1, longestWait));
  if (offer.capabilities.contains("flush"))
    offer.flushSeconds = static_cast<int>(hello.required("flushSeconds").integer(1, longestWait));
  return offer;
}

class Adapter : public Target {
 public:
  Adapter(const std::string& command, double timeoutSeconds)
      : connection_(command, timeoutSeconds) {
    connection_.openFirst([&](const Document& hello) { offer_ = offerOf(hello); });
  }

  const TargetInfo& offer() const override { return offer_; }

  void start(const Scenario& header) override {
    connection_.log().clear();
    if (!connection_.isOpen()) connection_.open(offerOf);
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
    Observation seen;
    connection_.ask(request, [&](const Document& reply) {
      seen = typed(reply, protocolType("Observation"), "report", Reading::Patch);
    });
    return seen;
  }

  Connection connection_;
  TargetInfo offer_;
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
