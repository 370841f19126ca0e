#include "model/data/input_paths.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <deque>
#include <filesystem>

#include "support/deadline.hpp"
#include "support/error.hpp"

namespace schedcheck {
namespace {

bool containsManifest(const Document& document, const std::set<std::string>& ignored) {
  if (document.isList()) {
    return std::ranges::any_of(document.children,
                               [&](const Document& one) { return containsManifest(one, ignored); });
  }
  if (!document.isMap()) return false;
  // A manifest that lacks its kind counts, so that it is reported. A chart's Chart.yaml, which also
  // has an apiVersion, does not.
  const bool lacksKind =
      document.has("apiVersion") && (document.has("metadata") || document.has("spec"));
  return (document.has("kind") || lacksKind) && !(document["apiVersion"].scalar == ownApiVersion &&
                                                  ignored.contains(document["kind"].scalar));
}

bool isKustomization(const std::filesystem::path& file) {
  return file.stem() == "kustomization";
}

/// Gives a Kustomization the kind and the apiVersion that Kustomize assumes. Its resources that are
/// not among the input's paths are added as `bases`, which workloads.yaml takes to create pods.
void completeKustomization(Document& document, const std::filesystem::path& file,
                           const std::vector<std::string>& paths) {
  if (!document.isMap()) return;
  const auto supply = [&](const char* key, const std::string& text) {
    if (!document.has(key))
      document.children.push_back(
          {.shape = Document::Shape::Scalar, .scalar = text, .place = document.place, .key = key});
  };
  supply("apiVersion", "kustomize.config.k8s.io/v1beta1");
  supply("kind", "Kustomization");
  const auto isRead = [&](const Document& resource) {
    std::error_code error;
    const auto target = std::filesystem::canonical(file.parent_path() / resource.scalar, error);
    return !error && std::ranges::any_of(paths, [&](const std::string& path) {
      const auto given = std::filesystem::weakly_canonical(path, error);
      return std::ranges::mismatch(given, target).in1 == given.end();
    });
  };
  if (!std::ranges::all_of(document["resources"].children, isRead)) supply("bases", "unread");
}

/// Lists a folder at any depth, through symbolic links. Each folder and file is taken once, which
/// also ends a loop of links.
class FolderWalk {
  using Path = std::filesystem::path;

 public:
  std::vector<std::string> filesUnder(const Path& folder) {
    visit(folder);
    // Links are visited last, so that a file that is also in the folder itself goes by its own
    // name.
    for (; !links_.empty(); links_.pop_front()) visit(links_.front());
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  void visit(const Path& path) {
    static const std::set<std::string> extensions{".json", ".yaml", ".yml"};
    std::error_code error;
    const bool isFolder = std::filesystem::is_directory(path, error);
    if (!isFolder && !extensions.contains(boost::to_lower_copy(path.extension().string()))) return;
    // A dangling link is kept, so that reading it reports the error.
    const Path real = std::filesystem::canonical(path, error);
    if (!error && !seen_.insert(real).second) return;
    if (!isFolder) return files_.push_back(path);
    for (const Path& entry : entriesOf(path)) {
      if (std::filesystem::is_symlink(entry, error)) {
        links_.push_back(entry);
      } else {
        visit(entry);
      }
    }
  }

  /// Lists a folder without its hidden entries, which also skips the `..data` of a mounted
  /// ConfigMap.
  static std::set<Path> entriesOf(const Path& folder) {
    std::set<Path> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
         entry.increment(error)) {
      ReadingDeadline::spend(10);
      if (!entry->path().filename().string().starts_with('.')) entries.insert(entry->path());
    }
    if (error) throw InputError(folder.string() + ": " + error.message());
    return entries;
  }

  std::set<Path> seen_;
  std::deque<Path> links_;
  std::vector<std::string> files_;
};

}  // namespace

std::vector<std::string> filesAt(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return {path};
  return FolderWalk().filesUnder(path);
}

Inputs readPaths(const std::vector<std::string>& paths, const StreamingConsumer& consumer,
                 const std::set<std::string>& ignored) {
  Inputs inputs;
  std::size_t taken = 0;
  const StreamingConsumer counting = [&](const Document& document, const std::string& impliedKind) {
    const bool takes = consumer && consumer(document, impliedKind);
    taken += takes ? 1 : 0;
    return takes;
  };
  for (const std::string& path : paths) {
    const std::vector<std::string> files = filesAt(path);
    const bool isFolder = files != std::vector{path};
    const std::size_t before = taken + inputs.documents.size();
    for (const std::string& file : files) {
      const std::size_t takenBefore = taken;
      std::vector<Document> documents =
          readFile(file, counting, isFolder && !isKustomization(file) ? "kind" : "");
      if (isKustomization(file) && documents.size() == 1)
        completeKustomization(documents[0], file, paths);
      if (isFolder && taken == takenBefore &&
          std::ranges::none_of(
              documents, [&](const Document& one) { return containsManifest(one, ignored); })) {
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
