#include "cli/known_failures_file.hpp"

#include <filesystem>

#include "cli/atomic_write.hpp"
#include "cli/report/text_format.hpp"
#include "model/data/json.hpp"
#include "model/data/yaml_editor.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

constexpr const char* knownFailuresKind = "KnownFailures";

Value valueOf(const std::string& name, const KnownFailure& entry) {
  const Value workloads = entry.workloads ? listOf(*entry.workloads, std::identity{}) : Value();
  const Value defects = entry.defects.empty() ? Value() : listOf(entry.defects, std::identity{});
  return Value::record({{"name", name},
                        {"reason", entry.reason},
                        {"workloads", workloads},
                        {"defects", defects},
                        {"crash", entry.isCrash ? Value(true) : Value()}});
}

std::string jsonOf(const KnownFailures& known, const std::string& description) {
  const auto entryOf = [](const auto& entry) { return valueOf(entry.first, entry.second); };
  return indentedJson(Value::record({{"apiVersion", ownApiVersion},
                                     {"kind", knownFailuresKind},
                                     {"description", description.empty() ? Value() : description},
                                     {"failures", listOf(known, entryOf)}})) +
         "\n";
}

/// Adds the entries that `earlier` lacks.
std::string withNewEntries(const Document& file, const KnownFailures& known,
                           const KnownFailures& earlier) {
  std::vector<Value> added;
  for (const auto& [name, entry] : known) {
    if (!earlier.contains(name)) added.push_back(valueOf(name, entry));
  }
  YamlEditor editor(file, false);
  editor.append(file, "failures", added);
  return editor.text();
}

/// Removes the entries that `known` lacks, and changes those that differ from it.
std::string withUpdatedEntries(const Document& file, const KnownFailures& known) {
  const KnownFailures earlier = parseKnownFailures({file});
  YamlEditor editor(file, false);
  for (const Document& entry : file["failures"].list()) {
    const std::string& name = entry["name"].text();
    if (!known.contains(name)) {
      editor.remove(file["failures"], entry);
      continue;
    }
    const KnownFailure& now = known.at(name);
    const KnownFailure& before = earlier.at(name);
    if (now.workloads && now.workloads != before.workloads)
      editor.set(entry, "workloads", listOf(*now.workloads, std::identity{}));
    if (now.defects != before.defects)
      editor.set(entry, "defects", listOf(now.defects, std::identity{}));
    if (now.isCrash != before.isCrash) editor.set(entry, "crash", Value(now.isCrash));
  }
  return editor.text();
}

/// Returns nothing unless the edited text reads back as `known`.
std::optional<std::string> editedInPlace(const std::string& path,
                                         const std::vector<Document>& files,
                                         const KnownFailures& known) try {
  std::string text = withNewEntries(files.back(), known, parseKnownFailures(files));
  for (std::size_t i = 0; i < files.size(); ++i)
    text = withUpdatedEntries(parseDocuments(path, text).at(i), known);
  const bool isRight =
      jsonOf(parseKnownFailures(parseDocuments(path, text)), "") == jsonOf(known, "");
  return isRight ? std::optional(text) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

KnownFailures parseKnownFailures(const std::vector<Document>& documents) {
  KnownFailures known;
  for (const Document& file : documents) {
    requireOwnKind(file, knownFailuresKind);
    file.allowKeys({"apiVersion", "kind", "description", "failures"});
    for (const Document& entry : file["failures"].list()) {
      entry.allowKeys({"name", "reason", "workloads", "defects", "crash"});
      const Document& name = entry.required("name");
      const auto [at, fresh] = known.try_emplace(name.text(), entry.textOr("reason"), name.place);
      if (!fresh) name.fail(quote(name.text()) + " is listed twice");
      at->second.isCrash = entry["crash"].isTrue();
      if (entry.has("workloads")) at->second.workloads.emplace();
      for (const Document& workload : entry["workloads"].list())
        at->second.workloads->insert(workload.text());
      for (const Document& id : entry["defects"].list()) at->second.defects.push_back(id.text());
    }
  }
  return known;
}

std::vector<Document> readListToUpdate(const std::string& path) {
  std::error_code ignored;
  const bool exists =
      std::filesystem::is_regular_file(path, ignored) && std::filesystem::file_size(path) > 0;
  return exists ? readDocuments(path) : std::vector<Document>();
}

void writeKnownFailures(const std::string& path, const KnownFailures& known) {
  std::vector<Document> files = readListToUpdate(path);
  if (files.empty()) return writeAtomically(path, jsonOf(known, ""));
  if (YamlEditor(files[0]).isInBraces())
    return writeAtomically(path, jsonOf(known, files[0].textOr("description")));
  const std::optional<std::string> text = editedInPlace(path, files, known);
  if (!text)
    throw InputError(path +
                     ": cannot edit this list in place, perhaps because of its YAML anchors; write "
                     "them out, or name a new file");
  writeAtomically(path, *text);
}

}  // namespace schedcheck
