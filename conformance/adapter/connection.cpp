#include "conformance/adapter/connection.hpp"

#include "conformance/adapter/adapter_target.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {

void Connection::open(const Reader& readHello) {
  channel_.emplace(command_, log_);
  ask(Value::map({{"hello", Value::map({{"protocol", Value::count(protocolVersion)}})}}),
      [&](const Document& hello) {
        if (hello.required("protocol").text() != std::to_string(protocolVersion)) {
          throw TargetError("the adapter speaks protocol " + quote(hello["protocol"].text()) +
                            ", and schedcheck " + std::to_string(protocolVersion));
        }
        readHello(hello);
      });
}

void Connection::openFirst(const Reader& readHello) {
  try {
    open(readHello);
  } catch (const TargetError& error) {
    std::string message = "no handshake with " + quote(command_) + ": " + error.what();
    for (const std::string& line : lastLines(log_, 1)) message += "; its log ends: " + line;
    throw InputError(message);
  }
}

void Connection::ask(const Value& request, const Reader& read) {
  if (!channel_) throw TargetError("the adapter is no longer running");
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
      throw TargetError(reply["unsupported"].text(), Outcome::Unsupported);
    if (reply.has("error")) throw TargetError("the adapter says: " + reply["error"].text());
    read(reply);
  } catch (const InputError& error) {
    channel_.reset();
    throw TargetError("the adapter wrote " + quote(line) +
                      ", which is not a valid reply: " + error.what());
  } catch (const TargetError& error) {
    if (error.outcome != Outcome::Unsupported) channel_.reset();
    throw;
  }
}

Value Connection::askFor(const std::string& type, const std::string& label, const Value& request) {
  Value result;
  ask(request, [&](const Document& reply) {
    result = typed(reply, protocolType(type), label, Reading::Patch);
  });
  return result;
}

}  // namespace schedcheck::conformance
