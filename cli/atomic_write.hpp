// Writing results so that a failure is noticed and leaves nothing half done.
#pragma once

#include <filesystem>
#include <string>

namespace schedcheck {

/// Replaces the file in one step, or fails and leaves it as it was.
void writeWhole(const std::filesystem::path& path, const std::string& text);

void appendTo(const std::filesystem::path& path, const std::string& text);

/// Creates the directory if need be, and fails unless files can be made in it. A long search
/// should not find that out at its end.
void prepareDirectory(const std::filesystem::path& directory);
/// The same for the folder of a file.
void prepareFile(const std::filesystem::path& path);

}  // namespace schedcheck
