#include "model/files.hpp"

#include <algorithm>
#include <filesystem>

#include "model/deadline.hpp"
#include "model/error.hpp"

namespace schedcheck {
namespace {

bool holdsAny(const Document& document, const std::set<std::string>& ignored) {
  if (document.shape == Document::Shape::List) {
    return std::ranges::any_of(document.children,
                               [&](const Document& one) { return holdsAny(one, ignored); });
  }
  return document.shape == Document::Shape::Map && document.has("kind") &&
         !(document["apiVersion"].scalar == ownApiVersion &&
           ignored.contains(document["kind"].scalar));
}

}  // namespace

std::vector<std::string> filesAt(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end; entry != end;
       entry.increment(error)) {
    ReadingDeadline::spend(10);
    const std::string extension = entry->path().extension();
    std::error_code dangling;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if ((extension == ".json" || extension == ".yaml" || extension == ".yml") &&
               !entry->is_directory(dangling)) {
      files.push_back(entry->path());
    }
  }
  if (error) throw InputError(path + ": " + error.message());
  std::ranges::sort(files);
  return files;
}

Inputs readPaths(const std::vector<std::string>& paths, const Taker& taker,
                 const std::set<std::string>& ignored) {
  Inputs inputs;
  std::size_t taken = 0;
  const Taker counting = [&](const Document& document, const std::string& impliedKind) {
    const bool takes = taker && taker(document, impliedKind);
    taken += takes ? 1 : 0;
    return takes;
  };
  for (const std::string& path : paths) {
    const std::vector<std::string> files = filesAt(path);
    const bool isFolder = files != std::vector{path};
    const std::size_t before = taken + inputs.documents.size();
    for (const std::string& file : files) {
      const std::size_t takenBefore = taken;
      std::vector<Document> documents = readFile(file, counting, isFolder ? "kind" : "");
      if (isFolder && taken == takenBefore &&
          std::ranges::none_of(documents,
                               [&](const Document& one) { return holdsAny(one, ignored); })) {
        inputs.skipped.push_back(file);
      } else {
        std::ranges::move(documents, std::back_inserter(inputs.documents));
      }
    }
    if (taken + inputs.documents.size() > before) continue;
    throw InputError(nameOfPath(path) +
                     (isFolder ? ": the folder has no .yaml, .yml or .json file with a manifest"
                               : ": the file is empty"));
  }
  return inputs;
}

}  // namespace schedcheck
