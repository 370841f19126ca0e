// The small parts that every text report is made of.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace schedcheck {

/// Control characters and broken UTF-8 from a user's files must reach no terminal and no XML.
std::string printable(const std::string& text);

/// A text report with its headlines and its verdict in colour.
std::string coloured(const std::string& report);

std::string counted(std::size_t count, const std::string& noun);

/// "Label:      one, two, three", wrapped under itself.
std::string labelled(const std::string& label, const std::vector<std::string>& items);

/// So that the line can be pasted into a shell.
std::string shellWord(const std::string& word);

/// Columns as wide as their widest cell.
std::string table(const std::vector<std::vector<std::string>>& rows);

/// The file in the directory for something of this name, which may come from a user's file.
std::filesystem::path fileFor(const std::filesystem::path& directory, const std::string& name,
                              const std::string& extension);

}  // namespace schedcheck
