// Parses YAML with the event interface of libyaml. kubectl's parser is a port of that library, so
// the two accept the same syntax.
#include <yaml.h>

#include <algorithm>
#include <map>

#include "model/data/document_builder.hpp"
#include "model/data/encoding.hpp"

namespace schedcheck {
namespace {

std::string_view viewOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// Returns the name of a standard tag, such as "str" for `!!str`, or "" for any other tag.
std::string_view standardName(std::string_view tag) {
  constexpr std::string_view prefix = "tag:yaml.org,2002:";
  return tag.starts_with(prefix) ? tag.substr(prefix.size()) : "";
}

class YamlReader {
  using Shape = Document::Shape;

 public:
  YamlReader(std::shared_ptr<const Source> source, const StreamingConsumer& consumer, Author author)
      : source_(std::move(source)), builder_(consumer, author) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_,
                                 reinterpret_cast<const unsigned char*>(source_->text.data()),
                                 source_->text.size());
  }
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;

  std::vector<Document> read() {
    while (event_.type != YAML_STREAM_END_EVENT) {
      yaml_event_delete(&event_);
      if (yaml_parser_parse(&parser_, &event_) == 0) fail();
      handle(placeOf(event_.start_mark));
    }
    return builder_.finish();
  }

 private:
  struct Collection {
    std::string anchor;
    bool isInBraces = false;
  };

  void handle(SourceLocation place) {
    const auto& data = event_.data;
    switch (event_.type) {
      case YAML_SCALAR_EVENT: return add(scalar(std::move(place)), viewOf(data.scalar.anchor));
      case YAML_ALIAS_EVENT: return addAlias(std::string(viewOf(data.alias.anchor)), place);
      case YAML_SEQUENCE_START_EVENT:
        return open(Shape::List, place, data.sequence_start.tag, data.sequence_start.anchor);
      case YAML_MAPPING_START_EVENT:
        open(Shape::Map, place, data.mapping_start.tag, data.mapping_start.anchor);
        collections_.back().isInBraces = data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        return;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        add(builder_.close(), collections_.back().anchor);
        return collections_.pop_back();
      default: return anchors_.clear();
    }
  }

  void open(Shape shape, const SourceLocation& place, const yaml_char_t* tag,
            const yaml_char_t* anchor) {
    builder_.open(shape, place);
    if (tag != nullptr && !isOneOf(standardName(viewOf(tag)), {"map", "seq"}))
      builder_.noteDroppedTag(place);
    collections_.push_back({std::string(viewOf(anchor))});
    if (anchor != nullptr) anchors_.erase(collections_.back().anchor);
  }

  /// As in kubectl, a tag that names a type overrules the quotes, and any other makes a string.
  Document scalar(SourceLocation place) {
    const auto& scalar = event_.data.scalar;
    std::string text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    bool isString = scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (scalar.tag != nullptr) {
      const std::string_view type = standardName(viewOf(scalar.tag));
      isString = !isOneOf(type, {"null", "bool", "int", "float", "merge"});
      if (type == "binary") {
        const auto bytes = fromBase64(text);
        if (!bytes) throw InputError(place, "broken YAML: the !!binary value is not in base64");
        text = *bytes;
      } else if (isString && !isOneOf(type, {"str", "timestamp"})) {
        builder_.noteDroppedTag(place);
      }
    }
    if (isString || !isOneOf(text, {"", "~", "null", "Null", "NULL"}))
      return builder_.leaf(Shape::Scalar, std::move(place), std::move(text), isString);
    if (text.empty()) refuseMissingSpace();
    return builder_.leaf(Shape::Null, std::move(place));
  }

  /// Fails on a mistake such as {cpu:1}. YAML reads it as the key "cpu:1" with no value, which
  /// would be dropped silently.
  void refuseMissingSpace() const {
    const Document* key = builder_.pendingKey();
    if (key != nullptr && collections_.back().isInBraces && !key->quoted &&
        key->scalar.find(':') != std::string::npos)
      key->fail("broken YAML: the key here is not followed by ': '");
  }

  void addAlias(const std::string& name, const SourceLocation& place) {
    if (const auto anchor = anchors_.find(name); anchor != anchors_.end())
      return builder_.addAlias(anchor->second, place);
    const bool isOpen = std::ranges::count(collections_, name, &Collection::anchor) > 0;
    throw InputError(place, isOpen ? "an alias contains itself"
                                   : "broken YAML: the referenced anchor is not defined");
  }

  void add(Document document, std::string_view anchor) {
    if (!anchor.empty()) {
      builder_.noteAnchor(document);
      anchors_[std::string(anchor)] = document;
    }
    builder_.add(std::move(document));
  }

  SourceLocation placeOf(const yaml_mark_t& mark) const {
    return {source_, static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1};
  }

  /// The library's messages never quote the text, which may be a secret.
  [[noreturn]] void fail() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    yaml_mark_t mark = parser_.problem_mark;
    if (parser_.error == YAML_READER_ERROR) {
      // For a character that YAML forbids, the library has only the offset.
      const auto before = std::string_view(source_->text).substr(0, parser_.problem_offset);
      mark.line = static_cast<std::size_t>(std::ranges::count(before, '\n'));
      mark.column = before.size() - (before.rfind('\n') + 1);
    }
    std::string cause = std::string("broken YAML: ") + parser_.problem;
    if (parser_.context != nullptr) cause += std::string(" ") + parser_.context;
    if (parser_.context != nullptr && parser_.context_mark.line != mark.line)
      cause += " that starts at line " + std::to_string(parser_.context_mark.line + 1);
    throw InputError(placeOf(mark), cause);
  }

  std::shared_ptr<const Source> source_;
  DocumentBuilder builder_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Document> anchors_;
  std::vector<Collection> collections_;
};

}  // namespace

std::vector<Document> readYaml(std::shared_ptr<const Source> source,
                               const StreamingConsumer& consumer, Author author) {
  return YamlReader(std::move(source), consumer, author).read();
}

}  // namespace schedcheck
