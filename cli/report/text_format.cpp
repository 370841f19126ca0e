#include "cli/report/text_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <sstream>

#include "support/algorithm.hpp"
#include "support/error.hpp"

namespace schedcheck {
namespace {

/// True for control characters, for the invisible characters that break a line or change its
/// direction, and for the two code points that XML forbids.
bool isUnsafe(char32_t point) {
  return point < 0x20 || (point >= 0x7f && point <= 0x9f) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069) || point == 0xfffe || point == 0xffff;
}

/// The terminal colour code for a line of a report, chosen by its first word, or null for none.
const char* colourOf(std::string_view line) {
  constexpr const char* red = "1;31";
  constexpr const char* green = "1;32";
  constexpr const char* yellow = "33";
  if (line.starts_with("Verdict:")) line.remove_prefix(line.find_first_not_of(' ', 8));
  const std::string_view word = line.substr(0, line.find_first_of(" :,"));
  if (word == "note" || word == "Limitation" || word == "inconclusive") return yellow;
  if (word == "holds" || word == "pass") return green;
  const bool isHeadline = !word.empty() && line.substr(word.size()).starts_with(" violated: ");
  return isHeadline || word == "violated" || word == "fail" || word == "Stale" ? red : nullptr;
}

}  // namespace

Value transformStrings(const Value& value,
                       const std::function<std::string(const std::string&)>& convert) {
  if (value.shape() == Value::Shape::String) return convert(value.text());
  if (value.isList())
    return listOf(value.items(),
                  [&](const Value& item) { return transformStrings(item, convert); });
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) item = transformStrings(item, convert);
  return value.isMap() ? Value::map(std::move(entries)) : value;
}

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

std::string indented(const std::string& indent, const std::vector<std::string>& lines) {
  return join(mapToVector(lines, [&](const auto& line) { return indent + printable(line) + "\n"; }),
              "");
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

std::string labelledEach(const std::string& label, const std::vector<std::string>& items) {
  return join(mapToVector(items, [&](const std::string& item) { return labelled(label, {item}); }),
              "");
}

std::string shellWord(const std::string& word) {
  const bool plain = std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("./_-").find(static_cast<char>(letter)) != std::string::npos;
  });
  return plain ? word : "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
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
