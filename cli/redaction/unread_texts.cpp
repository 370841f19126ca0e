#include "cli/redaction/unread_texts.hpp"

#include <algorithm>
#include <cctype>

#include "cli/redaction/model_reads.hpp"
#include "model/data/json.hpp"

namespace schedcheck::redaction {
namespace {

/// The shortest unquoted number and word that are replaced. Anything shorter is too likely to occur
/// in a message by coincidence.
constexpr std::size_t shortestNumber = 4;
constexpr std::size_t shortestWord = 6;

bool isInWord(const std::string& text, std::size_t at) {
  return at < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '-');
}

/// The position after the quoted string that opens at `start`, or the end of the line if it does
/// not close.
std::size_t endOfString(const std::string& line, std::size_t start) {
  std::size_t at = start + 1;
  while (at < line.size() && line[at] != '"') at += line[at] == '\\' ? 2U : 1U;
  return std::min(at + 1, line.size());
}

std::string unquoted(const std::string& token) {
  if (token.find('\\') == std::string::npos) return token.substr(1, token.size() - 2);
  try {
    return parseJson("text", token).text();
  } catch (const InputError&) {
    return token;
  }
}

}  // namespace

UnreadTexts::UnreadTexts(World world, const std::vector<Document>& plugins,
                         std::span<const Release> releases) {
  Redactor redactor(world, plugins, releases);
  const auto read = redactor.readTexts();
  // The exemption keeps every value. The redaction is run only to enumerate the unread ones.
  redactor.redact(world, [&](const UnreadValue& unread) {
    const Value& value = unread.value;
    if (value.shape() != Value::Shape::String && value.shape() != Value::Shape::Number) return true;
    const Symbol text = textOf(value);
    if (!read.contains(text.number()) && !isModelText(text)) texts_.insert(text.text());
    origins_.emplace(unread.field, text.text());
    return true;
  });
  // The user lists values under `vary` because the plugin reads them.
  for (const Document& plugin : plugins) {
    for (const Document& entry : plugin["vary"].list()) {
      for (const Document& value : entry["values"].list()) markRead(value.scalar);
    }
  }
}

bool UnreadTexts::isOriginal(const UnreadValue& unread) const {
  return origins_.contains({unread.field, textOf(unread.value).text()});
}

std::string UnreadTexts::withoutQuoted(const std::string& line) const {
  std::string result;
  for (std::size_t at = 0; at < line.size();) {
    const bool isString = line[at] == '"';
    std::size_t end = isString ? endOfString(line, at) : at + 1;
    while (!isString && isInWord(line, at) && isInWord(line, end)) ++end;
    const std::string token = line.substr(at, end - at);
    const bool isKey = end < line.size() && line[end] == ':';
    const bool isUnread =
        isString ? !isKey && contains(unquoted(token))
                 : token.size() >= shortestNumber && parseInteger(token) && contains(token);
    result += isUnread ? "\"redacted\"" : token;
    at = end;
  }
  return result;
}

std::string UnreadTexts::withoutAny(const std::string& text) const {
  std::string result = withoutQuoted(text);
  const std::string placeholder = "redacted";
  // Longer values are replaced first. If a value inside a longer one went first, the rest of the
  // longer one would no longer be recognized.
  std::vector<const std::string*> present;
  for (const std::string& unread : texts_) {
    if (unread.size() >= shortestWord && result.find(unread) != std::string::npos)
      present.push_back(&unread);
  }
  std::ranges::stable_sort(present, std::greater(), [](const auto* one) { return one->size(); });
  for (const std::string* unread : present) {
    for (std::size_t at = 0; (at = result.find(*unread, at)) != std::string::npos; ++at) {
      if ((at == 0 || !isInWord(result, at - 1)) && !isInWord(result, at + unread->size()))
        result.replace(at, unread->size(), placeholder);
    }
  }
  return result;
}

}  // namespace schedcheck::redaction
