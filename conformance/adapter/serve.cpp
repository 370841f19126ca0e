// The server's side of the adapter protocol, for `schedcheck serve`. A request that fails gets an
// `error` or `unsupported` reply, and the server goes on.
#include <algorithm>
#include <istream>
#include <ostream>

#include "conformance/adapter/adapter_target.hpp"
#include "model/data/json.hpp"
#include "model/scheduler_config/acceptance.hpp"

namespace schedcheck::conformance {
namespace {

Value helloOf(const TargetInfo& targetInfo) {
  return Value::map(
      {{"protocol", Value::count(protocolVersion)},
       {"name", targetInfo.name},
       {"levels", listOf(targetInfo.levels, [](Level level) { return nameOf(level); })},
       {"capabilities", strings({targetInfo.capabilities.begin(), targetInfo.capabilities.end()})},
       {"backoffSeconds", Value::count(targetInfo.backoffSeconds)},
       {"flushSeconds", Value::count(targetInfo.flushSeconds)}});
}

Value answer(Target& target, Document request) {
  std::erase_if(request.children, [](const Document& entry) { return entry.key == "id"; });
  if (request.has("hello")) return helloOf(target.targetInfo());
  if (request.has("restart")) return target.restart();
  if (!request.has("start")) return target.take(parseStep(request));
  const Value defaults = Value::map({{"apiVersion", ownApiVersion},
                                     {"kind", "Scenario"},
                                     {"name", ""},
                                     {"steps", Value::list({})}});
  // This call fails unless the value is a map.
  request["start"].map();
  const Document header = documentOf("start.json", merged(defaults, request["start"].value()));
  scheduler_config::requireAllAccepted({&header, 1}, {}, {});
  target.start(parseScenario(header));
  return Value::map({});
}

}  // namespace

void serve(Target& target, std::istream& in, std::ostream& out) {
  const auto buffer = std::make_unique_for_overwrite<std::array<char, maxLineBytes + 1>>();
  while (out && !in.eof()) {
    in.getline(buffer->data(), std::ssize(*buffer));
    if (in.fail() && !in.eof()) {
      throw InputError("standard input: a line is longer than the limit of " +
                       std::to_string(maxLineBytes >> 20U) + " MiB");
    }
    const std::string line(buffer->data(),
                           static_cast<std::size_t>(in.gcount()) - (in.eof() ? 0 : 1));
    if (line.find_first_not_of(" \r") == std::string::npos) continue;
    Value id;
    Value reply;
    try {
      const std::vector<Document> requests = parseDocuments("request.json", line);
      id = requests.at(0)["id"].value();
      reply = answer(target, requests.front());
    } catch (const TargetError& error) {
      reply = Value::map(
          {{error.outcome == Outcome::Unsupported ? "unsupported" : "error", error.what()}});
    } catch (const InputError& error) {
      reply = Value::map({{"error", error.what()}});
    }
    out << compactJson(reply.with({"id"}, id)) << '\n' << std::flush;
  }
}

}  // namespace schedcheck::conformance
