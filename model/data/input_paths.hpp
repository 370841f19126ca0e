// Expands the paths on the command line to files, and reads those.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck {

/// Returns the path itself or, for a folder, its JSON and YAML files at any depth, sorted. Hidden
/// files and folders are skipped. Symbolic links are followed, and no file is listed twice.
std::vector<std::string> filesAt(const std::string& path);

struct Inputs {
  std::vector<Document> documents;
  /// The files of a folder that hold no manifest, such as a chart's values.
  std::vector<std::string> skipped;
};

/// Reads all files at the paths, and fails if a path yields no document. In a folder, a file that
/// has only schedcheck documents of the `ignored` kinds is skipped.
Inputs readPaths(const std::vector<std::string>& paths, const StreamingConsumer& consumer = {},
                 const std::set<std::string>& ignored = {});

}  // namespace schedcheck
