#include "model/data/yaml_editor.hpp"

#include <yaml.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <limits>

#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t editedLineWidth = 100;

bool mayBePlain(const std::string& text) {
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
         !parseBoolean(text) && text != "null" && !text.ends_with(':') &&
         text.find(": ") == std::string::npos && text.find(" #") == std::string::npos &&
         std::ranges::none_of(text, [](unsigned char one) { return one < ' '; });
}

/// The lines of a folded scalar. A line ends at a blank, if possible after `&&` or `||`, and where
/// the fewest brackets are open.
std::string folded(const std::string& text, std::size_t indent) {
  const std::size_t room =
      std::max<std::size_t>(editedLineWidth - std::min(indent, editedLineWidth), 40);
  std::string lines = ">";
  for (std::size_t start = 0; start < text.size();) {
    std::size_t end = text.size();
    int best = std::numeric_limits<int>::max();
    int depth = 0;
    for (std::size_t i = start + 1; i + 1 < text.size() && text.size() - start > room; ++i) {
      depth += (text[i - 1] == '(' ? 1 : 0) - (text[i - 1] == ')' ? 1 : 0);
      if (text[i] != ' ' || text[i - 1] == ' ' || text[i + 1] == ' ') continue;
      if (i - start > room && end < text.size()) break;
      const bool followsOperator = text[i - 1] == '|' || text[i - 1] == '&';
      const int cost = depth + (followsOperator ? 0 : 100) + (i - start < room / 3 ? 10 : 0);
      if (cost <= best) std::tie(best, end) = std::pair(cost, i);
    }
    lines += "\n" + std::string(indent, ' ') + text.substr(start, end - start);
    start = end + 1;
  }
  return lines;
}

/// A scalar or a list of strings, as the value of a key in this column of a block. Folding adds a
/// line break to a string, so it is done only if `mayFold`.
std::string blockValue(const Value& value, std::size_t column, std::size_t keyLength,
                       bool mayFold) {
  const auto inList = [](const std::string& item) {
    const bool isPlain = mayBePlain(item) && item.find_first_of(",[]{}?") == std::string::npos;
    return isPlain ? item : compactJson(Value(item));
  };
  if (value.isList()) return "[" + join(mapToVector(textsOf(value), inList)) + "]";
  if (value.shape() != Value::Shape::String) return compactJson(value);
  const std::string& text = value.text();
  const bool hasControl = std::ranges::any_of(text, [](unsigned char one) { return one < ' '; });
  if (mayFold && column + keyLength + text.size() + 4 > editedLineWidth && !hasControl)
    return folded(text, column + 2);
  return mayBePlain(text) ? text : compactJson(value);
}

/// The lines of a block list of maps, each after a line break.
std::string blockItems(const std::vector<Value>& items, std::size_t column, bool mayFold) {
  std::string text;
  for (const Value& item : items) {
    for (const Symbol key : item.keys()) {
      text += "\n" + std::string(column, ' ') + (key == item.keys().front() ? "- " : "  ") +
              key.text() + ": " + blockValue(item[key], column + 2, key.text().size(), mayFold);
    }
  }
  return text;
}

}  // namespace

/// Builds the spans of one document from libyaml's events.
class YamlEditor::Scanner {
 public:
  explicit Scanner(const std::string& text) : text_(text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) lines_.push_back(i + 1);
    }
  }
  ~Scanner() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;

  /// Returns the span of the document that is a map and starts at this line.
  Span documentAt(const SourceLocation& place) {
    while (next(place) != YAML_STREAM_END_EVENT) {
      if (event_.type == YAML_MAPPING_START_EVENT &&
          static_cast<int>(event_.start_mark.line) + 1 == place.line)
        return node(place);
    }
    throw InputError(place, "cannot find this document in the text of its file");
  }

 private:
  yaml_event_type_t next(const SourceLocation& place) {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0)
      throw InputError(place, std::string("cannot edit the file: ") + parser_.problem);
    return event_.type;
  }

  /// A mark counts characters, and a character is one or more bytes of UTF-8.
  std::size_t offsetOf(const yaml_mark_t& mark) const {
    std::size_t offset = mark.line < lines_.size() ? lines_[mark.line] : text_.size();
    for (std::size_t i = 0; i < mark.column && offset < text_.size(); ++i) {
      do {
        ++offset;
      } while ((static_cast<unsigned char>(text_[offset]) & 0xC0U) == 0x80U);
    }
    return offset;
  }

  Span node(const SourceLocation& place) {
    Span span{offsetOf(event_.start_mark), offsetOf(event_.end_mark),
              static_cast<int>(event_.start_mark.column)};
    span.isAlias = event_.type == YAML_ALIAS_EVENT;
    if (event_.type == YAML_SCALAR_EVENT || span.isAlias) {
      // A block scalar ends only where the next node begins.
      while (span.end > span.begin &&
             std::isspace(static_cast<unsigned char>(text_[span.end - 1])) != 0)
        --span.end;
      return span;
    }
    span.isFlow = event_.type == YAML_MAPPING_START_EVENT
                      ? event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                      : event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    while (next(place) != YAML_MAPPING_END_EVENT && event_.type != YAML_SEQUENCE_END_EVENT)
      span.children.push_back(node(place));
    span.end = span.isFlow ? offsetOf(event_.end_mark) : span.children.back().end;
    return span;
  }

  const std::string& text_;
  /// Where each line begins.
  std::vector<std::size_t> lines_{text_.starts_with("\xEF\xBB\xBF") ? std::size_t{3} : 0};
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

YamlEditor::YamlEditor(const Document& document, bool mayFold)
    : document_(document),
      mayFold_(mayFold),
      text_(document.place.source->text),
      root_(Scanner(text_).documentAt(document.place)) {}

std::size_t YamlEditor::positionOf(const Span& map, const std::string& key) const {
  for (std::size_t i = 0; i < map.children.size(); i += 2) {
    const Span& one = map.children[i];
    const std::string written = text_.substr(one.begin, one.end - one.begin);
    if (written == key || written == '"' + key + '"' || written == "'" + key + "'") return i;
  }
  return map.children.size();
}

const YamlEditor::Span* YamlEditor::find(const Document& node, const Document& within,
                                         const Span& span) const {
  if (&node == &within) return &span;
  for (std::size_t i = 0; i < within.children.size(); ++i) {
    const std::size_t at = within.isMap() ? positionOf(span, within.children[i].key) + 1 : i;
    if (at >= span.children.size()) continue;
    if (const Span* found = find(node, within.children[i], span.children[at])) return found;
  }
  return nullptr;
}

const YamlEditor::Span& YamlEditor::spanOf(const Document& node) const {
  const Span* span = find(node, document_, root_);
  if (span == nullptr || span->isAlias)
    node.fail("cannot edit what a YAML alias or merge key stands for; write it out");
  return *span;
}

std::size_t YamlEditor::endOfLine(std::size_t from) const {
  return std::min(text_.find_first_of("\r\n", from), text_.size());
}

/// `value` begins with a blank or a line break.
void YamlEditor::addEntry(const Span& map, const std::string& key, const std::string& value) {
  const std::size_t last = map.children.back().end;
  if (map.isFlow) return edits_.push_back({last, last, ", " + compactJson(key) + ":" + value});
  const auto column = static_cast<std::size_t>(map.children.front().column);
  const std::size_t end = endOfLine(last);
  edits_.push_back({end, end, "\n" + std::string(column, ' ') + key + ":" + value});
}

void YamlEditor::set(const Document& map, const std::string& key, const Value& value) {
  const Span& span = spanOf(map);
  const auto column = static_cast<std::size_t>(span.children.front().column);
  std::string written =
      span.isFlow ? compactJson(value) : blockValue(value, column, key.size(), mayFold_);
  const std::size_t at = positionOf(span, key);
  if (at == span.children.size()) return addEntry(span, key, " " + written);
  const Span& old = span.children[at + 1];
  std::size_t begin = text_.find(':', span.children[at].end) + 1;
  std::size_t end = old.end;
  if (text_.find('#', begin) < old.begin) begin = old.begin - 1;
  std::string comment;
  const std::size_t sign = text_.find(" #", old.begin);
  if ((text_[old.begin] == '>' || text_[old.begin] == '|') && sign < endOfLine(old.begin))
    comment = " " + text_.substr(sign, endOfLine(sign) - sign);
  // A comment after the old value would become a part of a folded scalar, so it moves up.
  if (written.starts_with('>')) {
    written.insert(1, comment + text_.substr(end, endOfLine(end) - end));
    end = endOfLine(end);
  } else {
    written += comment;
  }
  edits_.push_back({begin, end, " " + written});
}

void YamlEditor::append(const Document& map, const std::string& key,
                        const std::vector<Value>& items) {
  if (items.empty()) return;
  const Span& span = spanOf(map);
  const std::size_t column = static_cast<std::size_t>(span.children.front().column) + 2;
  const std::string inFlow = join(mapToVector(items, compactJson));
  const std::size_t at = positionOf(span, key);
  if (at == span.children.size())
    return addEntry(span, key,
                    span.isFlow ? " [" + inFlow + "]" : blockItems(items, column, mayFold_));
  if (!map.has(key)) {
    const Span& null = span.children[at + 1];
    edits_.push_back({null.begin, null.end, span.isFlow ? " [" + inFlow + "]" : ""});
    const std::size_t end = endOfLine(null.end);
    if (!span.isFlow) edits_.push_back({end, end, blockItems(items, column, mayFold_)});
    return;
  }
  const Span& list = spanOf(map[key]);
  if (list.children.empty() && span.isFlow)
    return edits_.push_back({list.begin + 1, list.begin + 1, inFlow});
  if (list.children.empty()) {
    // The brackets go, and the comments around and between them stay.
    const std::size_t colon = text_.find(':', span.children[at].end);
    const std::size_t end = endOfLine(list.end);
    const auto part = [&](std::size_t from, std::size_t to) {
      return boost::trim_right_copy(boost::erase_all_copy(text_.substr(from, to - from), "\r"));
    };
    const auto commentsIn = [&](std::size_t from, std::size_t to) {
      return part(from, to).starts_with('#') ? " " + part(from, to) : part(from, to);
    };
    return edits_.push_back({colon + 1, end,
                             commentsIn(colon + 1, list.begin) +
                                 commentsIn(list.begin + 1, list.end - 1) +
                                 commentsIn(list.end, end) + blockItems(items, column, mayFold_)});
  }
  const std::size_t last = list.children.back().end;
  if (list.isFlow) return edits_.push_back({last, last, ", " + inFlow});
  const std::size_t dash = text_.rfind('-', list.children.front().begin);
  const std::size_t end = endOfLine(last);
  edits_.push_back(
      {end, end, blockItems(items, dash - (text_.find_last_of("\r\n", dash) + 1), mayFold_)});
}

void YamlEditor::remove(const Document& list, const Document& item) {
  const Span& span = spanOf(item);
  if (spanOf(list).isFlow) {
    const std::size_t next = text_.find_first_not_of(" \t\r\n", span.end);
    return edits_.push_back({span.begin, text_[next] == ',' ? next + 1 : span.end, ""});
  }
  const std::size_t lineBegin = text_.find_last_of("\r\n", text_.rfind('-', span.begin)) + 1;
  const std::size_t lineEnd = endOfLine(span.end);
  const std::size_t breakLength = text_.compare(lineEnd, 2, "\r\n") == 0 ? 2 : 1;
  edits_.push_back({lineBegin, std::min(lineEnd + breakLength, text_.size()), ""});
}

std::string YamlEditor::text() const {
  std::vector<Edit> edits = edits_;
  std::ranges::stable_sort(edits, {}, &Edit::begin);
  const bool hasCrLf = text_.find("\r\n") != std::string::npos;
  std::string result;
  std::size_t copied = 0;
  for (Edit& edit : edits) {
    if (hasCrLf) boost::replace_all(edit.text, "\n", "\r\n");
    result += text_.substr(copied, edit.begin - copied) + edit.text;
    copied = edit.end;
  }
  return result + text_.substr(copied);
}

}  // namespace schedcheck
