#include "conformance/adapter.hpp"

#include <algorithm>
#include <optional>

#include "conformance/line_channel.hpp"
#include "model/json.hpp"

namespace schedcheck::conformance {
namespace {

const Type& typeNamed(const std::string& name) {
  static const NamedTypes types = parseTypes(embeddedDocument("conformance/protocol.yaml"));
  return *types.at(name);
}

Offer offerOf(const Document& hello) {
  if (hello.required("protocol").text() != std::to_string(protocolVersion)) {
    throw Setback("the adapter speaks protocol " + quote(hello["protocol"].text()) +
                  ", and schedcheck " + std::to_string(protocolVersion));
  }
  Offer offer{hello.required("name").text(), {}, {}};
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
  Adapter(std::string command, double timeoutSeconds)
      : command_(std::move(command)), timeoutSeconds_(timeoutSeconds) {
    try {
      offer_ = connect();
    } catch (const Setback& setback) {
      std::string message = "no handshake with " + quote(command_) + ": " + setback.what();
      for (const std::string& line : lastLines(log_, 1)) message += "; its last words: " + line;
      throw InputError(message);
    }
  }

  const Offer& offer() const override { return offer_; }

  void start(const Scenario& header) override {
    log_.clear();
    if (!channel_) connect();
    Value body = toValue(header).with({"level"}, nameOf(header.level));
    for (const Symbol key : {"apiVersion", "kind", "description", "steps"})
      body = body.with({key}, {});
    observe(Value::map({{"start", body}}));
  }

  Observation take(const ScenarioStep& step) override { return observe(toValue(step)); }
  Observation restart() override { return observe(Value::map({{"restart", true}})); }
  std::string log() override { return log_; }

 private:
  Offer connect() {
    channel_.emplace(command_, log_);
    const Value hello =
        Value::map({{"hello", Value::map({{"protocol", Value::count(protocolVersion)}})}});
    return ask(hello, offerOf);
  }

  Observation observe(const Value& request) {
    return ask(request, [](const Document& reply) {
      return typed(reply, typeNamed("Observation"), "report", Reading::Patch);
    });
  }

  /// After any answer but a good one or `unsupported`, the adapter's state is anybody's guess.
  template <class Read>
  std::invoke_result_t<Read, Document> ask(const Value& request, const Read& read) {
    if (!channel_) throw Setback("the adapter has broken down");
    const std::string id = std::to_string(++requests_);
    std::string line;
    try {
      line = channel_->exchange(compactJson(request.with({"id"}, Value::count(requests_))),
                                timeoutSeconds_);
      const std::vector<Document> replies = parseDocuments("answer.json", line);
      if (replies.size() != 1) throw InputError("it is not one object");
      const Document& reply = replies.front();
      if (reply.textOr("id") != id) throw InputError("it lacks the id of the request, " + id);
      if (reply.has("unsupported"))
        throw Setback(reply["unsupported"].text(), Outcome::Unsupported);
      if (reply.has("error")) throw Setback("the adapter says: " + reply["error"].text());
      return read(reply);
    } catch (const InputError& error) {
      channel_.reset();
      throw Setback("the adapter wrote " + quote(line) + ", which is no answer: " + error.what());
    } catch (const Setback& setback) {
      if (setback.outcome != Outcome::Unsupported) channel_.reset();
      throw;
    }
  }

  std::string command_;
  double timeoutSeconds_;
  std::string log_;
  std::optional<LineChannel> channel_;
  std::size_t requests_ = 0;
  Offer offer_;
};

}  // namespace

std::unique_ptr<Target> adapterTarget(const std::string& command, double timeoutSeconds) {
  return std::make_unique<Adapter>(command, timeoutSeconds);
}

}  // namespace schedcheck::conformance
