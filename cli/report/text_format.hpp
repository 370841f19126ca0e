// Formatting helpers that the reports share: escaping, colour, labelled lines and tables.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

#include "model/data/value.hpp"

namespace schedcheck {

/// Returns the value with `convert` applied to each string in it, at any depth. Keys are unchanged.
Value transformStrings(const Value& value,
                       const std::function<std::string(const std::string&)>& convert);

/// Escapes control characters and invalid UTF-8. Every text that comes from a user's file or from
/// another process goes through this before it reaches a terminal, XML or the page.
std::string printable(const std::string& text);

/// Makes each line printable, puts `indent` before it and a newline after it, and joins them.
std::string indented(const std::string& indent, const std::vector<std::string>& lines);

/// Adds terminal colour codes to the headlines and the verdict of a text report.
std::string coloured(const std::string& report);

/// The count and the noun, in the singular or the plural: "1 node", "2 nodes".
std::string counted(std::size_t count, const std::string& noun);

/// Formats "Label:      one, two, three", and wraps a long list so that it stays in its column. The
/// result is empty if there are no items.
std::string labelled(const std::string& label, const std::vector<std::string>& items);

/// Gives each item a line of its own, and repeats the label on each.
std::string labelledEach(const std::string& label, const std::vector<std::string>& items);

/// Quotes the word if necessary, so that a command that contains it can be pasted into a shell.
std::string shellWord(const std::string& word);

/// Lays out the rows so that each column is as wide as its widest cell.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace schedcheck
