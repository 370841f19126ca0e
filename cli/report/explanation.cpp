#include "cli/report/explanation.hpp"

#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "checker/changes/objects.hpp"
#include "cli/report/text_format.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The text report names at most this many causes for a pod, unless it is verbose.
constexpr std::size_t maxCausesShown = 6;
constexpr std::size_t maxSuspectsShown = 4;

const char* wordFor(Explanation::Outcome outcome) {
  return std::array{"fits", "preempts", "unschedulable", "gated", "unknown"}.at(toIndex(outcome));
}

std::string fullName(const ObjectKey& pod) {
  return "Pod/" + pod.ns.text() + "/" + pod.name.text();
}

std::string subjectOf(const Explanation& result) {
  return fullName(result.pods.front()) +
         (result.pods.size() > 1 ? fmt::format(" (and {} like it)", result.pods.size() - 1) : "");
}

std::vector<std::string> podsBehind(const NodeRejection& one) {
  std::vector<std::string> names = mapToVector(one.pods, &ObjectKey::text);
  std::ranges::sort(names);
  return names;
}

std::string causeText(const NodeRejection& one) {
  return one.plugin + ": " + one.cause +
         (one.pods.empty() ? "" : ": " + joinTruncated(podsBehind(one), 3));
}

/// A derived object is shown with its resources, since those are often why it helps.
std::string changeText(const Change& change) {
  const Path& list = change.edit ? change.edit->path : Path{"spec"};
  if (change.verb == Change::Verb::Patch && change.target.kind == Kind::Pod &&
      (list.back().text().ends_with("ontainers") || change.body["spec"].has("containers") ||
       change.body["spec"].has("initContainers") || change.body["spec"].has("resources")))
    return "lower the requests of " + change.target.text();
  if (const auto& edit = change.edit; edit && (edit->add.isNull() || edit->remove.isNull())) {
    return fmt::format("{} {} {} the {} of {}{}", edit->add.isNull() ? "remove" : "add",
                       compactJson(edit->add.isNull() ? edit->remove : edit->add),
                       edit->add.isNull() ? "from" : "to", edit->path.back().text(),
                       change.target.text(),
                       change.isFollowUp ? ", as a controller then does" : "");
  }
  const Value& room = change.body["status"]["allocatable"];
  const bool isNewNode = change.verb == Change::Verb::Create && !room.isNull();
  return change.text() + (isNewNode ? " allocatable " + compactJson(room) : "");
}

std::string wakeupText(const Remedy& remedy) {
  const std::string then =
      (remedy.preempts ? "It then preempts on " : "It then fits ") + remedy.node.text();
  if (!remedy.wakes) return then + ". Whether this release retries it could not be determined.";
  if (*remedy.wakes) return then + ", and this release retries it.";
  return then + ", but this release does not retry it before the periodic flush" +
         (remedy.defects.empty() ? "" : " (" + join(remedy.defects) + ")") + ".";
}

std::vector<std::string> adviceForFit(const Explanation& result, bool verbose) {
  if (!result.hasFailedBefore)
    return {"No scheduler has found it unschedulable. If it stays pending, look for errors in its",
            "events, and check that the scheduler is running."};
  std::vector<std::string> lines{
      "Either the dump was taken just after a change, or the scheduler has lost its wake-up.",
      "The periodic flush retries it within about five minutes. To wake it at once, delete it so",
      "that its controller makes a new one, or restart kube-scheduler."};
  if (!result.suspects.empty())
    lines.emplace_back("These defects of the release could be the cause:");
  for (std::size_t i = 0; i < result.suspects.size(); ++i) {
    if (i == maxSuspectsShown && !verbose) {
      const auto rest = std::span(result.suspects).subspan(i);
      lines.push_back("  and " + join({rest.begin(), rest.end()}));
      break;
    }
    lines.push_back("  " + describe(findDefect(result.suspects[i])));
  }
  return lines;
}

/// The lines that follow a pod's summary.
std::vector<std::string> detailsOf(const Explanation& result, bool verbose) {
  if (result.outcome == Explanation::Outcome::Fits) return adviceForFit(result, verbose);
  std::vector<std::string> lines;
  if (verbose && result.pods.size() > 1)
    lines.push_back("The pods are " + join(mapToVector(result.pods, fullName)) + ".");
  for (const NodeRejection& one : result.rejections) {
    if (lines.size() == maxCausesShown && !verbose) {
      lines.push_back("and " + counted(result.rejections.size() - lines.size(), "more cause") +
                      ", which --verbose shows");
      break;
    }
    lines.push_back(fmt::format("{:<11}{}", counted(one.nodes.size(), "node"), causeText(one)));
    if (verbose) lines.push_back("           " + join(one.nodes));
  }
  for (const NodeRejection& one : result.everywhere) {
    if (result.rejections.size() > 1 || result.rejections.at(0).cause != one.cause)
      lines.push_back("every node " + causeText(one));
  }
  if (!result.remedies.empty()) lines.emplace_back("Each of these would let it in:");
  for (const Remedy& remedy : result.remedies) {
    for (const Change& change : remedy.changes)
      lines.push_back((&change == remedy.changes.data() ? "- " : "  and ") + changeText(change));
    lines.push_back("    " + wakeupText(remedy));
  }
  return lines;
}

std::string closingOf(const ExplainReport& report) {
  std::map<Explanation::Outcome, std::size_t> counts;
  for (const Explanation& result : report.results) counts[result.outcome] += result.pods.size();
  std::vector<std::string> pending = mapToVector(
      counts, [](const auto& one) { return fmt::format("{} {}", one.second, wordFor(one.first)); });
  if (pending.empty()) pending = {"none"};
  const std::string reason = report.releaseReason.empty() ? "" : " (" + report.releaseReason + ")";
  return labelled("Release", {report.release + reason}) +
         labelled("Nodes", {std::to_string(report.nodes.size())}) +
         labelledEach("Warning", textsOf(report.limitations, Limitation::Effect::Assumes)) +
         labelledEach("Limitation", textsOf(report.limitations, Limitation::Effect::Blocks)) +
         labelled("Pending pods", pending);
}

Value rejectionValue(const NodeRejection& one) {
  return Value::map({{"plugin", one.plugin},
                     {"rule", one.rule},
                     {"cause", one.cause},
                     {"nodes", strings(one.nodes)},
                     {"pods", strings(podsBehind(one))}});
}

Value remedyValue(const Remedy& remedy) {
  return Value::record(
      {{"changes", listOf(remedy.steps, [](const Change& one) { return toValue(one); })},
       {"node", remedy.node},
       {"preempts", remedy.preempts},
       {"wakes", remedy.wakes ? Value(*remedy.wakes) : Value()},
       {"defects", strings(remedy.defects)}});
}

/// Adds an element whose content is this text, which can never be taken for markup.
pugi::xml_node addElement(pugi::xml_node parent, const char* name, const std::string& text = "",
                          const char* style = nullptr) {
  pugi::xml_node element = parent.append_child(name);
  if (style != nullptr) element.append_attribute("class") = style;
  if (!text.empty()) element.text() = printable(text).c_str();
  return element;
}

/// Adds the table of pods against nodes. Nodes that are the same to every pod share a row.
void addMatrix(pugi::xml_node parent, const ExplainReport& report) {
  using Cell = std::pair<std::string, const char*>;
  std::map<std::string, std::vector<Cell>> cells;
  pugi::xml_node table = addElement(addElement(parent, "div", "", "scrolls"), "table");
  pugi::xml_node head = addElement(table, "tr");
  addElement(head, "th", "Nodes");
  for (const Explanation& result : report.results) {
    addElement(head, "th", subjectOf(result));
    for (const std::string& node : report.nodes) cells[node].emplace_back("not tried", "quiet");
    for (const NodeRejection& one : result.rejections) {
      for (const std::string& node : one.nodes)
        cells[node].back() = {one.plugin + ": " + one.cause, "rejected"};
    }
    for (const std::string& node : result.nodes)
      cells[node].back() = {wordFor(result.outcome), "accepted"};
  }
  const auto textOf = [&](const std::string& node) {
    return join(mapToVector(cells[node], &Cell::first), "\n");
  };
  for (const auto& nodes : groupBy(pointersTo(report.nodes), textOf)) {
    pugi::xml_node row = addElement(table, "tr");
    addElement(row, "th", joinTruncated(mapToVector(nodes, [](const auto* one) { return *one; })));
    for (const auto& [text, style] : cells[*nodes.front()]) addElement(row, "td", text, style);
  }
}

}  // namespace

std::string toText(const ExplainReport& report, const TextOptions& options) {
  std::string text;
  for (const Explanation& result : report.results) {
    text += printable(subjectOf(result) + " " + result.summary) + ".\n" +
            indented("  ", detailsOf(result, options.verbose)) + "\n";
  }
  return text + closingOf(report);
}

Value toValue(const ExplainReport& report) {
  std::vector<Value> rows;
  for (const Explanation& result : report.results) {
    std::map<std::string, std::size_t> counts;
    for (const NodeRejection& one : result.rejections) counts[one.plugin] += one.nodes.size();
    Value::Entries reasons;
    for (const auto& [plugin, count] : counts) reasons.emplace_back(plugin, Value::count(count));
    const Value row = Value::map({{"name", ""},
                                  {"outcome", wordFor(result.outcome)},
                                  {"summary", "The pod " + result.summary + "."},
                                  {"reasons", Value::map(std::move(reasons))},
                                  {"rejections", listOf(result.rejections, rejectionValue)},
                                  {"everywhere", listOf(result.everywhere, rejectionValue)},
                                  {"nodes", strings(result.nodes)},
                                  {"victims", strings(result.victims)},
                                  {"remedies", listOf(result.remedies, remedyValue)},
                                  {"defects", strings(result.suspects)}});
    for (const ObjectKey& pod : result.pods) rows.push_back(row.with({"name"}, fullName(pod)));
  }
  return outlineOf(report).with({"results"}, Value::list(std::move(rows)));
}

std::string toHtml(const ExplainReport& report, const TextOptions& /*options*/) {
  pugi::xml_document document;
  pugi::xml_node main = addElement(document, "main", "", "explanation");
  addElement(main, "h1", "Why are these pods pending?");
  addElement(main, "pre").text() = closingOf(report).c_str();
  if (!report.results.empty()) addMatrix(main, report);
  for (const Explanation& result : report.results) {
    addElement(main, "h2", subjectOf(result) + " " + result.summary + ".");
    addElement(main, "pre").text() = indented("", detailsOf(result, true)).c_str();
  }
  std::ostringstream body;
  document.save(
      body, "",
      pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  // The page has the head of the other reports, and needs no script.
  const std::string page(embeddedText("cli/report/page/page.html"));
  const std::size_t style = page.find("/*STYLE*/");
  return fmt::format("{}{}</style>\n</head>\n<body>\n{}\n</body>\n</html>\n", page.substr(0, style),
                     embeddedText("cli/report/page/page.css"), body.str());
}

}  // namespace schedcheck
