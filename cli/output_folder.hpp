// Tells the files of earlier runs from a user's own. A folder that schedcheck writes to has a
// hidden ledger with the name and a checksum of each file written, so that a later run can remove
// exactly those that nobody has edited since.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace schedcheck {

/// Removes the files that the folder's ledger lists and that are unchanged, but for `inputs`.
void clearFolder(const std::filesystem::path& folder,
                 const std::vector<std::filesystem::path>& inputs);

/// Removes the file if it is a JUnit report or a page of schedcheck's, and none of `inputs`.
void clearReport(const std::filesystem::path& file,
                 const std::vector<std::filesystem::path>& inputs);

/// The files of the folder that are named like findings.
std::vector<std::string> findingsIn(const std::filesystem::path& folder);

/// The name itself or, if its file is taken or it is `reserved`, the first free one of NAME-2,
/// NAME-3 and so on.
std::string freeName(const std::filesystem::path& folder, const std::string& name,
                     const std::string& extension, const std::vector<std::string>& reserved = {});

/// Writes a file under a free name, and lists it in the ledger. Any thread may call it.
void addToFolder(const std::filesystem::path& folder, const std::string& name,
                 const std::string& extension, const std::string& text);

}  // namespace schedcheck
