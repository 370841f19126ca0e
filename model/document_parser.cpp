// Builds documents from the events of the YAML and JSON libraries, within the stated limits.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <system_error>

#include "model/document.hpp"
#include "model/embedded.hpp"

namespace schedcheck {
namespace {

using Shape = Document::Shape;

class Builder {
 public:
  void open(Shape shape, const Place& place) {
    if (open_.size() == maxNesting) tooDeep(place);
    open_.emplace_back();
    open_.back().document.shape = shape;
    open_.back().document.place = place;
  }

  Document close() {
    Open top = std::move(open_.back());
    open_.pop_back();
    // A mapping's own keys win over merged ones, and earlier merges over later ones.
    for (Document& entry : top.merges) {
      if (top.keys.insert(entry.key).second) top.document.children.push_back(std::move(entry));
    }
    return std::move(top.document);
  }

  void add(Document document) {
    if (open_.empty()) {
      if (!document.isNull()) finished_.push_back(std::move(document));
    } else if (open_.back().document.shape == Shape::List) {
      open_.back().document.children.push_back(std::move(document));
    } else if (!open_.back().key) {
      if (document.shape == Shape::Map) {
        document.fail("a mapping stands where a key should; is this an unrendered template?");
      }
      if (document.shape == Shape::List) document.fail("a list stands where a key should");
      if (document.isNull()) document.fail("a key is empty or null; put it in quotes");
      open_.back().key = std::move(document);
    } else {
      addEntry(open_.back(), std::move(document));
    }
  }

  /// Adds a copy of an anchored value.
  void addAlias(const Document& anchored, const Place& place) {
    count(anchored, open_.size(), place);
    add(anchored);
  }

  std::vector<Document> finish() {
    if (dangling_)
      dangling_->fail("broken YAML: " + quote(dangling_->scalar) + " is not followed by ': '");
    return std::move(finished_);
  }

 private:
  struct Open {
    Document document;
    std::optional<Document> key;
    std::set<std::string> keys;
    std::vector<Document> merges;
  };

  [[noreturn]] static void tooDeep(const Place& place) {
    throw InputError(place, "nesting is deeper than the limit of " + std::to_string(maxNesting));
  }

  /// The YAML library takes a last line with no colon for a key, and puts its value at the key. In
  /// {cpu:1} it sees one key and no value.
  static bool lacksColon(const Document& key, const Document& value) {
    // The end of a text has the place of the start of its last line.
    const std::string& text = key.place.source->text;
    if (key.place.column == 1 &&
        text.compare(text.rfind('\n') + 1, key.scalar.size() + 1, key.scalar + ":") == 0)
      return false;
    return value.isNull() &&
           ((value.place.line == key.place.line && value.place.column == key.place.column) ||
            (!key.quoted && key.scalar.find(':') != std::string::npos));
  }

  void addEntry(Open& map, Document value) {
    const Document key = std::exchange(map.key, std::nullopt).value_or(Document{});
    if (!dangling_ && lacksColon(key, value)) dangling_ = key;
    if (key.scalar == "<<" && !key.quoted) {
      for (const Document& source :
           value.shape == Shape::List ? value.list() : std::span(&value, 1)) {
        map.merges.insert(map.merges.end(), source.map().begin(), source.map().end());
      }
      return;
    }
    if (!map.keys.insert(key.scalar).second) key.fail("duplicate key " + quote(key.scalar));
    value.key = key.scalar;
    value.keyLine = key.place.line;
    value.keyColumn = key.place.column;
    map.document.children.push_back(std::move(value));
  }

  void count(const Document& document, std::size_t depth, const Place& place) {
    if (depth > maxNesting) tooDeep(place);
    aliased_ += 1 + (document.scalar.size() + document.key.size()) / 100;
    if (aliased_ > maxAliasedValues) {
      throw InputError(place, "aliases expand past the limit of " +
                                  std::to_string(maxAliasedValues) + " values");
    }
    for (const Document& child : document.children) count(child, depth + 1, place);
  }

  std::vector<Open> open_;
  std::vector<Document> finished_;
  std::size_t aliased_ = 0;
  /// A key with no colon. It is reported last, since an open bracket also looks like one.
  std::optional<Document> dangling_;
};

Document leaf(Shape shape, const Place& place, std::string text = "", bool quoted = false) {
  Document document;
  document.shape = shape;
  document.place = place;
  document.scalar = std::move(text);
  document.quoted = quoted;
  return document;
}

class YamlReader final : public YAML::EventHandler {
 public:
  explicit YamlReader(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  std::vector<Document> read() {
    // The library overlooks a quote that is still open at a final line break. A comment after the
    // break makes it look.
    const std::string& text = source_->text;
    const std::size_t last = text.find_last_not_of(" \t");
    const bool endsInBreak = last != std::string::npos && text[last] == '\n';
    std::istringstream stream(endsInBreak ? text.substr(0, last + 1) + "#" : text);
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) anchors_.clear();
    } catch (const YAML::Exception& error) {
      throw InputError(place(error.mark), "broken YAML: " + explain(error));
    }
    return builder_.finish();
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The library starts documents for ever at a token that it cannot consume.
    if (mark.pos == lastStart_) throw InputError(place(mark), "broken YAML: unexpected character");
    lastStart_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(leaf(Shape::Null, place(mark)), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) throw InputError(place(mark), "an alias contains itself");
    builder_.addAlias(anchors_.at(anchor), place(mark));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    // The library gives the tag "!" to quoted scalars as well, so only the text tells them apart.
    if (tag != "!" || from(mark).starts_with("! " + text.substr(0, 2))) refuseTag(mark, tag);
    add(leaf(Shape::Scalar, place(mark), text, tag != "?"), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    refuseTag(mark, tag);
    builder_.open(Shape::List, place(mark));
    openAnchors_.push_back(anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    refuseTag(mark, tag);
    builder_.open(Shape::Map, place(mark));
    openAnchors_.push_back(anchor);
  }
  void OnSequenceEnd() override { OnMapEnd(); }
  void OnMapEnd() override {
    add(builder_.close(), openAnchors_.back());
    openAnchors_.pop_back();
  }

 private:
  Place place(const YAML::Mark& mark) const { return {source_, mark.line + 1, mark.column + 1}; }

  std::string explain(const YAML::Exception& error) const {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR || error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
      return "a quote at or after line " + std::to_string(lastLine_) + " is not closed";
    }
    // The library's message does not name a character that cannot be seen.
    const std::string_view text = source_->text;
    const std::size_t at = text.size() - from(error.mark).size();
    const std::size_t start = text.substr(0, at).rfind('\n') + 1;
    const std::string_view line = text.substr(start, text.find('\n', at) - start);
    if (line.find('\t') < line.find_first_not_of(" \t")) {
      return "the line is indented with a tab; use spaces";
    }
    if (line.substr(0, line.size() - 1).find('\r') != std::string::npos) {
      return "a line ends in CR alone; use LF or CRLF";
    }
    const std::size_t previous = text.substr(0, start == 0 ? 0 : start - 1).rfind('\n') + 1;
    if (text.substr(previous, at - previous).find(":\u00A0") != std::string::npos) {
      return "a colon is followed by a no-break space; use a plain one";
    }
    const bool token = error.msg == YAML::ErrorMsg::UNKNOWN_TOKEN;
    return token ? "unexpected " + quote(std::string(line.substr(at - start))) : error.msg;
  }

  /// The text from a mark on. Marks do not count a byte order mark.
  std::string_view from(const YAML::Mark& mark) const {
    const std::string_view text = source_->text;
    const int at = std::max(mark.pos, 0) + (text.starts_with("\uFEFF") ? 3 : 0);
    return text.substr(std::min(static_cast<std::size_t>(at), text.size()));
  }

  /// YAML takes the negation that an expression starts with for a tag, and drops it.
  void refuseTag(const YAML::Mark& mark, const std::string& tag) const {
    if (!tag.starts_with('!')) return;
    throw InputError(place(mark), "YAML reads " + quote(tag) +
                                      " as a tag; put a value that starts with ! in quotes");
  }

  void add(Document document, YAML::anchor_t anchor) {
    if (document.shape == Shape::Scalar) lastLine_ = document.place.line;
    if (anchor != YAML::NullAnchor) anchors_[anchor] = document;
    builder_.add(std::move(document));
  }

  std::shared_ptr<const Source> source_;
  Builder builder_;
  std::map<YAML::anchor_t, Document> anchors_;
  std::vector<YAML::anchor_t> openAnchors_;
  int lastStart_ = -1;
  int lastLine_ = 1;
};

class JsonReader final : public nlohmann::json::json_sax_t {
 public:
  explicit JsonReader(std::shared_ptr<const Source> source)
      : stream_(source->text), place_{std::move(source), 1, 1} {}

  std::vector<Document> read() {
    // The library takes a NUL for the end of the text.
    if (const std::size_t nul = place_.source->text.find('\0'); nul != std::string::npos) {
      advanceTo(nul);
      throw InputError(place_, "broken JSON: a NUL byte; the file must be text in UTF-8");
    }
    nlohmann::json::sax_parse(stream_, this);
    return builder_.finish();
  }

  bool null() override { return add(leaf(Shape::Null, next())); }
  bool boolean(bool truth) override { return plain(truth ? "true" : "false"); }
  bool number_integer(number_integer_t number) override { return plain(std::to_string(number)); }
  bool number_unsigned(number_unsigned_t number) override { return plain(std::to_string(number)); }
  bool number_float(number_float_t /*number*/, const string_t& text) override {
    return plain(text);
  }
  bool string(string_t& text) override { return add(leaf(Shape::Scalar, next(), text, true)); }
  bool key(string_t& text) override { return string(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Shape::Map); }
  bool start_array(std::size_t /*size*/) override { return open(Shape::List); }
  bool end_object() override { return add(builder_.close()); }
  bool end_array() override { return add(builder_.close()); }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    advanceTo(std::min(position, place_.source->text.size() + 1) - 1);
    const std::string cause = error.what();
    const std::size_t start = cause.find(": ");
    throw InputError(
        place_, "broken JSON: " + cause.substr(start == std::string::npos ? 0 : start + 2, 200));
  }

 private:
  void advanceTo(std::size_t offset) {
    for (; offset_ < offset; ++offset_) {
      const bool newline = place_.source->text[offset_] == '\n';
      place_.line += newline ? 1 : 0;
      place_.column = newline ? 1 : place_.column + 1;
    }
  }

  /// Where the token that the library has just read starts.
  Place next() {
    const std::string& text = place_.source->text;
    advanceTo(std::min(text.find_first_not_of(" \t\r\n,:]}", offset_), text.size()));
    Place start = place_;
    advanceTo(text.size() -
              static_cast<std::size_t>(std::max<std::streamsize>(0, stream_.rdbuf()->in_avail())));
    return start;
  }

  bool plain(const std::string& text) { return add(leaf(Shape::Scalar, next(), text)); }
  bool add(Document document) {
    builder_.add(std::move(document));
    return true;
  }
  bool open(Shape shape) {
    builder_.open(shape, next());
    return true;
  }

  std::istringstream stream_;
  Place place_;
  std::size_t offset_ = 0;
  Builder builder_;
};

std::string readText(const std::string& path, const std::string& name) {
  const auto failure = [&] {
    return InputError(name + ": cannot read: " + std::generic_category().message(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw failure();
  std::string text;
  std::array<char, 65536> block{};
  while (std::feof(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) throw failure();
    if (text.size() > maxFileBytes) {
      throw InputError(name + ": larger than the limit of " + std::to_string(maxFileBytes >> 20U) +
                       " MiB");
    }
  }
  return text;
}

}  // namespace

std::vector<Document> parseDocuments(const std::string& name, std::string text) {
  const auto source = std::make_shared<const Source>(Source{name, std::move(text)});
  return name.ends_with(".json") ? JsonReader(source).read() : YamlReader(source).read();
}

std::vector<Document> readDocuments(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  std::string text = readText(path, name);
  std::vector<Document> documents;
  if (text.find_first_not_of(" \t\r\n") != std::string::npos) {
    documents = parseDocuments(name, std::move(text));
  }
  if (documents.empty()) throw InputError(name + ": the file is empty");
  return documents;
}

Document embeddedDocument(const std::string& path) {
  const auto files = embeddedFiles();
  const auto file = std::ranges::find(files, path, &EmbeddedFile::path);
  if (file == files.end()) throw std::logic_error(path + " is not embedded");
  return parseDocuments(path, std::string(file->text)).at(0);
}

}  // namespace schedcheck
