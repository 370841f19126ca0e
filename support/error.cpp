#include "support/error.hpp"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <cctype>

#include "support/algorithm.hpp"
#include "support/edit_distance.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t longestQuote = 80;
constexpr std::size_t mostSuggestions = 3;
constexpr std::size_t mostListed = 150;

}  // namespace

std::string SourceLocation::text() const {
  if (!source) return "input";
  if (line == 0) return source->name;
  return source->name + ":" + std::to_string(line) + ":" + std::to_string(column);
}

InputError::InputError(const SourceLocation& place, const std::string& cause)
    : std::runtime_error(place.text() + ": " + cause), line_(place.line) {}

std::string quote(const std::string& text) {
  std::string shown = text.substr(0, longestQuote);
  // A control character would break the message's line, or end it.
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return "'" + shown + (text.size() > longestQuote ? "...'" : "'");
}

std::string join(const std::vector<std::string>& parts, const std::string& separator) {
  return boost::algorithm::join(parts, separator);
}

std::string joinTruncated(const std::vector<std::string>& parts, std::size_t most) {
  if (parts.size() <= most) return join(parts);
  return join({parts.begin(), parts.begin() + static_cast<std::ptrdiff_t>(most)}) + " and " +
         std::to_string(parts.size() - most) + " more";
}

std::string unknownNameMessage(const std::string& what, const std::string& name,
                               const std::vector<std::string>& known) {
  std::string message = "unknown " + what + " " + quote(name);
  if (known.empty()) return message;
  const auto distance = [&](const std::string& other) {
    return editDistance(name.substr(0, longestQuote), other);
  };
  const std::size_t least = distance(*std::ranges::min_element(known, {}, distance));
  std::vector<std::string> nearest;
  for (const std::string& other : known) {
    if (distance(other) == least) appendUnique(nearest, quote(other));
  }
  // Short names, such as the ids of defects, are often one letter apart, so they get a tighter
  // threshold.
  const std::size_t reach = name.size() > 4 ? std::max<std::size_t>(2, name.size() / 4) : 1;
  if (least <= reach && least < name.size() && nearest.size() <= mostSuggestions)
    return message + "; did you mean " + join(nearest, " or ") + "?";
  return message + "; known: " + joinTruncated(known, mostListed);
}

}  // namespace schedcheck
