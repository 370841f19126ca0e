#include "model/files.hpp"

#include <algorithm>
#include <filesystem>

#include "model/error.hpp"

namespace schedcheck {

std::vector<std::string> filesAt(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end; entry != end;
       entry.increment(error)) {
    const std::string extension = entry->path().extension();
    if (extension == ".json" || extension == ".yaml" || extension == ".yml")
      files.push_back(entry->path());
  }
  if (error) throw InputError(path + ": " + error.message());
  std::ranges::sort(files);
  return files;
}

}  // namespace schedcheck
