// YAML through yaml-cpp's events, with its messages made to name their cause.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <istream>
#include <map>

#include "model/deadline.hpp"
#include "model/document_builder.hpp"

namespace schedcheck {
namespace {

/// Hands a text to the library piece by piece. The library keeps every token of a collection in
/// brackets until it has seen whether a colon follows, so this is where their number is limited.
class Feed final : public std::streambuf {
 public:
  struct TooFarAhead {};

  explicit Feed(std::string_view text) : rest_(text) {
    // The library overlooks a quote that is still open at a final line break. A comment after the
    // break makes it look.
    const std::size_t last = text.find_last_not_of(" \t");
    owesComment_ = last != std::string::npos && text[last] == '\n';
    if (owesComment_) rest_ = text.substr(0, last + 1);
  }

  void noteEvent() { ahead_ = 0; }

 private:
  int_type underflow() override {
    // The library reads a few bytes to tell the encoding, and puts them back.
    if (rest_.empty()) return traits_type::eof();
    // The first piece is asked for by the stream, which would swallow an exception.
    if (!piece_.empty()) ReadingDeadline::spend(piece_.size() / 16);
    piece_ = rest_.substr(0, std::size_t{1} << 16U);
    rest_.remove_prefix(piece_.size());
    if (rest_.empty() && std::exchange(owesComment_, false)) piece_ += '#';
    ahead_ += static_cast<std::size_t>(std::ranges::count_if(
        piece_, [](char one) { return one == '[' || one == '{' || one == ',' || one == ':'; }));
    if (ahead_ > maxBracketedValues) throw TooFarAhead();
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return traits_type::to_int_type(piece_.front());
  }

  std::string_view rest_;
  std::string piece_;
  bool owesComment_ = false;
  std::size_t ahead_ = 0;
};

class YamlReader final : public YAML::EventHandler {
  using Shape = Document::Shape;

 public:
  YamlReader(std::shared_ptr<const Source> source, const Taker& taker)
      : source_(std::move(source)), feed_(source_->text), builder_(taker) {}

  std::vector<Document> read() {
    std::istream stream(&feed_);
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) anchors_.clear();
    } catch (const YAML::Exception& error) {
      throw InputError(place(error.mark), "broken YAML: " + explain(error));
    } catch (const Feed::TooFarAhead&) {
      throw InputError({source_, lastLine_, 1},
                       "the brackets at or after this line hold more than the limit of " +
                           std::to_string(maxBracketedValues) +
                           " values; use JSON, or YAML in block style");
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
    add(builder_.leaf(Shape::Null, place(mark)), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) throw InputError(place(mark), "an alias contains itself");
    feed_.noteEvent();
    builder_.addAlias(anchors_.at(anchor), place(mark));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    // The library gives the tag "!" to quoted scalars as well, so only the text tells them apart.
    if (tag != "!" || from(mark).starts_with("! " + text.substr(0, 2))) refuseTag(mark, tag);
    add(builder_.leaf(Shape::Scalar, place(mark), text, tag != "?"), anchor);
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
    // The text may be a secret. The library puts it after a colon, and of a token that cannot start
    // a value only the first character is at fault, unless it is a fence of Markdown.
    if (error.msg != YAML::ErrorMsg::UNKNOWN_TOKEN)
      return error.msg.substr(0, error.msg.find(": "));
    const std::string_view rest = line.substr(at - start);
    return "unexpected " + quote(std::string(rest.substr(0, rest == "```yaml" ? rest.size() : 1)));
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
    throw InputError(place(mark),
                     "YAML reads this as a tag; put a value that starts with ! in quotes");
  }

  void add(Document document, YAML::anchor_t anchor) {
    if (document.shape == Shape::Scalar) lastLine_ = document.place.line;
    feed_.noteEvent();
    if (anchor != YAML::NullAnchor) {
      builder_.noteAnchor(document);
      anchors_[anchor] = document;
    }
    builder_.add(std::move(document));
  }

  std::shared_ptr<const Source> source_;
  Feed feed_;
  DocumentBuilder builder_;
  std::map<YAML::anchor_t, Document> anchors_;
  std::vector<YAML::anchor_t> openAnchors_;
  int lastStart_ = -1;
  int lastLine_ = 1;
};

}  // namespace

std::vector<Document> readYaml(std::shared_ptr<const Source> source, const Taker& taker) {
  return YamlReader(std::move(source), taker).read();
}

}  // namespace schedcheck
