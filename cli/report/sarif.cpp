// The findings of `check` as SARIF 2.1.0, with which a code host puts them on the lines of a pull
// request.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <filesystem>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// In a message, brackets would make a link and braces a placeholder.
Value messageOf(const std::string& text) {
  std::string plain = printable(text);
  for (const auto& [sign, escaped] :
       {std::pair{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})
    boost::replace_all(plain, sign, escaped);
  return Value::map({{"text", plain}});
}

std::string uriOf(const std::filesystem::path& file) {
  std::string uri = file.is_absolute() ? "file://" : "";
  for (const char letter : file.lexically_normal().string()) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool isPlain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(letter) != std::string::npos;
    uri += isPlain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Value sarifResultOf(const Finding& finding, const Assessment& assessment,
                    const std::string& where) {
  Value locations;
  if (const Value place = locationOf(where);
      !place.isNull() && place["file"].text() != nameOfPath("-")) {
    const Value region =
        Value::map({{"startLine", place["line"]}, {"startColumn", place["column"]}});
    locations = Value::list(
        {Value()
             .with({"physicalLocation", "artifactLocation", "uri"}, uriOf(place["file"].text()))
             .with({"physicalLocation", "region"}, region)});
  }
  const Value accepted = Value::list({Value::map({{"kind", "external"}})});
  return Value::record(
      {{"ruleId", finding.violationId.id()},
       {"level", std::array{"note", "warning", "error"}.at(toIndex(assessment.severity))},
       {"message", messageOf(finding.summary + adviceOf(finding))},
       {"locations", locations},
       {"suppressions", finding.isKnown() ? accepted : Value()}});
}

}  // namespace

std::string adviceOf(const Finding& finding) {
  std::string text;
  for (const std::string& id : finding.defects) text += " Defect " + describe(findDefect(id)) + ".";
  if (const auto& assessment = finding.assessment) {
    text += fmt::format(" Severity: {}. Trigger: {}.", nameOf(assessment->severity),
                        assessment->trigger);
    if (!assessment->workaround.empty()) text += " Workaround: " + assessment->workaround + ".";
  }
  if (!finding.mergedIds.empty())
    text +=
        " It has the same cause as " + join(mapToVector(finding.mergedIds, &ViolationId::id)) + ".";
  return text;
}

Value locationOf(const std::string& place) {
  std::vector<std::string> parts = splitOn(place, ':');
  if (parts.size() < 3) return {};
  const std::optional<Number> line = parseInteger(parts[parts.size() - 2]);
  const std::optional<Number> column = parseInteger(parts.back());
  if (!line || !column) return {};
  parts.resize(parts.size() - 2);
  return Value::map({{"file", join(parts, ":")}, {"line", *line}, {"column", *column}});
}

std::string toSarif(const CheckReport& report) {
  std::vector<Value> rules;
  std::vector<Value> results;
  for (const Finding& finding : findingsAndNotes(report)) {
    if (finding.downgradeReason && !finding.isKnown()) continue;
    rules.push_back(Value::map(
        {{"id", finding.violationId.id()}, {"shortDescription", messageOf(headline(finding))}}));
    // A code host shows only the first location of a result, so each gets a result of its own.
    const Assessment assessment = finding.assessment.value_or(Assessment{});
    for (const Assessment::Location& location : assessment.locations)
      results.push_back(sarifResultOf(finding, assessment, location.place));
    if (assessment.locations.empty()) results.push_back(sarifResultOf(finding, assessment, ""));
  }
  const auto notification = [](const std::string& text) {
    return Value::map({{"level", "error"}, {"message", messageOf(text)}});
  };
  const Value invocation =
      Value::map({{"executionSuccessful", !report.isBlocked()},
                  {"toolExecutionNotifications",
                   listOf(textsOf(report.limitations, Limitation::Effect::Blocks), notification)}});
  const Value driver = Value::map(
      {{"name", "schedcheck"}, {"version", programVersion}, {"rules", Value::list(rules)}});
  const Value run = Value::map({{"tool", Value::map({{"driver", driver}})},
                                {"invocations", Value::list({invocation})},
                                {"results", Value::list(results)}});
  return indentedJson(Value::map({{"$schema",
                                   "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                                   "schemas/sarif-schema-2.1.0.json"},
                                  {"version", "2.1.0"},
                                  {"runs", Value::list({run})}})) +
         "\n";
}

}  // namespace schedcheck
