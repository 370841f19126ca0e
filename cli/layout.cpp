#include "cli/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace schedcheck {

std::string printable(const std::string& text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // UTF-8 has a second range of control characters, from C2 80 to C2 9F.
    const bool wide = byte == 0xc2 && (static_cast<unsigned char>(text[i + 1]) & 0xe0U) == 0x80;
    if (wide) ++i;
    const bool control = wide || byte < 0x20 || byte == 0x7f;
    result += control ? fmt::format("\\x{:02x}", static_cast<unsigned char>(text[i]))
                      : std::string(1, text[i]);
  }
  return result;
}

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string labelled(const std::string& label, const std::vector<std::string>& items) {
  constexpr std::size_t lineWidth = 100;
  std::string line = fmt::format("{:<15}", label + ":");
  std::string text;
  for (const std::string& item : items) {
    if (&item != items.data() && line.size() + item.size() + 2 > lineWidth) {
      text += line + "\n";
      line.assign(15, ' ');
    }
    line += " " + printable(item) + (&item == &items.back() ? "" : ",");
  }
  return items.empty() ? "" : text + line + "\n";
}

std::string shellWord(const std::string& word) {
  const bool plain = std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("./_-").find(static_cast<char>(letter)) != std::string::npos;
  });
  if (plain) return word;
  std::string quoted = "'";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], row[i].size() + 2);
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("{:<{}}", row[i], widths[i]);
    text += "\n";
  }
  return text;
}

}  // namespace schedcheck
