// The files that a path on the command line stands for.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck {

/// The path itself or, for a folder, its files of JSON and YAML at any depth, in order. Those whose
/// name or folder starts with a dot are left out. Links are followed, and no file comes twice.
std::vector<std::string> filesAt(const std::string& path);

struct Inputs {
  std::vector<Document> documents;
  /// The files of a folder that hold no manifest, such as a chart's values.
  std::vector<std::string> skipped;
};

/// A path that holds nothing is an error. In a folder, our own documents of the `ignored` kinds
/// count as no manifests.
Inputs readPaths(const std::vector<std::string>& paths, const StreamingConsumer& taker = {},
                 const std::set<std::string>& ignored = {});

}  // namespace schedcheck
