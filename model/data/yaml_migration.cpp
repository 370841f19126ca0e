#include "model/data/yaml_migration.hpp"

#include <yaml.h>

#include <optional>

#include "support/deadline.hpp"

namespace schedcheck {
namespace {

struct SyntaxError {
  std::string_view problem;
  /// The position of the error, in bytes.
  std::size_t offset;
};

/// Converts a position in characters, as libyaml reports it, to a position in bytes.
std::size_t offsetOfCharacter(std::string_view text, std::size_t index) {
  std::size_t offset = 0;
  for (; offset < text.size(); ++offset) {
    const bool starts = (static_cast<unsigned char>(text[offset]) & 0xC0U) != 0x80U;
    if (starts && index-- == 0) break;
  }
  return offset;
}

std::optional<SyntaxError> firstSyntaxError(const std::string& text) {
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
  // The reader refuses deeper nesting anyway, and the library is slow on it.
  constexpr int deepest = 1000;
  bool continues = true;
  for (yaml_event_t event; continues && yaml_parser_parse(&parser, &event) != 0;) {
    continues = event.type != YAML_STREAM_END_EVENT && parser.flow_level < deepest;
    yaml_event_delete(&event);
  }
  std::optional<SyntaxError> error;
  if (parser.problem != nullptr) {
    error = {parser.problem, parser.error == YAML_READER_ERROR
                                 ? parser.problem_offset
                                 : offsetOfCharacter(text, parser.problem_mark.index)};
  }
  yaml_parser_delete(&parser);
  return error;
}

/// Returns whether this is a tab that 0.1.0 accepted: one with no content after it on its line, or
/// one after the dash of a list item. A tab that indents was an error there too.
bool isHarmlessTab(std::string_view text, std::size_t at) {
  const std::size_t next = text.find_first_not_of(" \t", at);
  const std::size_t previous = text.find_last_not_of(" \t", at);
  return text[at] == '\t' &&
         (next == text.npos || std::string_view("\r\n#").find(text[next]) != text.npos ||
          (previous != text.npos && text[previous] == '-'));
}

/// Repairs the text at the error. Returns false if 0.1.0 rejected this error too.
bool repair(std::string& text, const SyntaxError& error) {
  const std::size_t at = error.offset;
  if (at >= text.size()) return false;
  if (isHarmlessTab(text, at)) {
    text[at] = ' ';
  } else if (error.problem == "found unknown escape character" && text.compare(at, 2, "\\'") == 0) {
    text.erase(at, 1);
  } else if (error.problem == "found unexpected ':'" && text[at] == ':') {
    text.insert(at + 1, " ");
  } else if (error.problem.ends_with("alphabetic or numeric character") && text[at] == '.') {
    text[at] = '_';
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string migratedYaml(std::string text) {
  // Each repair takes a pass over the text, so their number is limited.
  constexpr std::size_t mostBytes = std::size_t{1} << 28U;
  for (std::size_t bytes = 0; bytes < mostBytes; bytes += text.size()) {
    const std::optional<SyntaxError> error = firstSyntaxError(text);
    if (!error || !repair(text, *error)) break;
    ReadingDeadline::spend(text.size() / 16);
  }
  return text;
}

}  // namespace schedcheck
