// Writing output files so that every failure is reported, and none leaves a half-written file. The
// functions throw an InputError that names the file and the cause.
#pragma once

#include <filesystem>
#include <string>

namespace schedcheck {

/// Writes to a temporary file and renames it, so that a failure leaves the old file as it was.
void writeAtomically(const std::filesystem::path& path, const std::string& text);

void appendTo(const std::filesystem::path& path, const std::string& text);

/// Creates the directory if necessary, and fails unless files can be created in it. Commands call
/// this first, so that a long search does not end with a result that cannot be saved.
void prepareDirectory(const std::filesystem::path& directory);
/// Prepares the directory that will hold the file, and fails if the path is itself a directory.
void prepareFile(const std::filesystem::path& path);
}  // namespace schedcheck
