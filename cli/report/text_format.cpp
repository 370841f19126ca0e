#include "cli/report/text_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <sstream>

namespace schedcheck {
namespace {

/// Controls, what reorders or breaks a line unseen, and what XML has no room for.
bool isUnsafe(char32_t point) {
  return point < 0x20 || (point >= 0x7f && point <= 0x9f) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069) || point == 0xfffe || point == 0xffff;
}

/// The colour of a line, by its first words.
const char* colourOf(std::string_view line) {
  constexpr const char* red = "1;31";
  constexpr const char* green = "1;32";
  constexpr const char* yellow = "33";
  if (line.starts_with("Verdict:")) line.remove_prefix(line.find_first_not_of(' ', 8));
  const std::string_view word = line.substr(0, line.find_first_of(" :,"));
  if (word == "note" || word == "Caveat" || word == "inconclusive") return yellow;
  if (word == "holds" || word == "pass") return green;
  const bool isHeadline = !word.empty() && line.substr(word.size()).starts_with(" violated: ");
  return isHeadline || word == "violated" || word == "fail" || word == "Stale" ? red : nullptr;
}

}  // namespace

std::string printable(const std::string& text) {
  using Utf8 = boost::nowide::utf::utf_traits<char>;
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto start = at;
    const char32_t point = Utf8::decode(at, text.end());
    if (point == boost::nowide::utf::illegal || point == boost::nowide::utf::incomplete) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
      at = start + 1;
    } else if (!isUnsafe(point)) {
      result.append(start, at);
    } else {
      const auto code = static_cast<std::uint32_t>(point);
      result += code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
  }
  return result;
}

std::string coloured(const std::string& report) {
  std::string result;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    const char* colour = colourOf(line);
    result += (colour == nullptr ? line : fmt::format("\x1b[{}m{}\x1b[0m", colour, line)) + "\n";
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

std::filesystem::path fileFor(const std::filesystem::path& directory, const std::string& name,
                              const std::string& extension) {
  constexpr std::size_t longest = 200;
  std::string plain = name.substr(0, longest);
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  // Two names must not share a file.
  if (plain != name) plain += "-" + std::to_string(std::hash<std::string>()(name) % 1'000'000);
  return directory / (plain + extension);
}

}  // namespace schedcheck
