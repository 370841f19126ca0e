// Removes the outputs of earlier runs without touching the user's own files. A folder that
// schedcheck writes to has a hidden ledger, .schedcheck-written, with the name and a checksum of
// each file written, so that a later run can remove exactly the files that nobody has edited since.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace schedcheck {

/// Removes the files that the folder's ledger lists, unless they were edited or are among `inputs`.
void clearFolder(const std::filesystem::path& folder,
                 const std::vector<std::filesystem::path>& inputs);

/// Removes the file if schedcheck wrote it as a JUnit or HTML report, unless it is among `inputs`.
void clearReport(const std::filesystem::path& file,
                 const std::vector<std::filesystem::path>& inputs);

/// Lists the files of the folder that are named like findings, such as no-lost-wakeup-1.json.
std::vector<std::string> findingsIn(const std::filesystem::path& folder);

/// The path of the file for `name` in the directory. The name may come from a user's file, so it is
/// shortened, and characters such as `/` are replaced.
std::filesystem::path fileFor(const std::filesystem::path& directory, const std::string& name,
                              const std::string& extension);

/// Returns the first of NAME, NAME-2, NAME-3 and so on that has no file in the folder and is not in
/// `reserved`.
std::string freeName(const std::filesystem::path& folder, const std::string& name,
                     const std::string& extension, const std::vector<std::string>& reserved = {});

/// Writes a file under a free name, and lists it in the ledger. Any thread may call it.
void addToFolder(const std::filesystem::path& folder, const std::string& name,
                 const std::string& extension, const std::string& text);

}  // namespace schedcheck
