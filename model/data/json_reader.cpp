// Parses JSON with nlohmann's SAX interface. Its events carry no source location, so the reader
// derives that from the position of the stream.
#include <algorithm>
#include <boost/interprocess/streams/bufferstream.hpp>
#include <nlohmann/json.hpp>

#include "model/data/document_builder.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

using TextStream = boost::interprocess::ibufferstream;

/// Returns the next character that is not white space, without consuming it.
int peekToken(TextStream& stream) {
  return (stream >> std::ws).peek();
}

bool parseValue(TextStream& stream, auto& handler, bool toEnd) {
  return nlohmann::json::sax_parse(stream, &handler, nlohmann::json::input_format_t::json, toEnd);
}

/// Returns the library's message without its position, and without the text that it last read,
/// which may be a secret.
std::string causeOf(const nlohmann::json::exception& error) {
  constexpr int numberOverflow = 406;
  if (error.id == numberOverflow) return "the number is too large";
  const std::string message = error.what();
  const std::string cause = message.substr(0, message.find("; last read: "));
  const std::size_t start = cause.find(": ");
  return cause.substr(start == std::string::npos ? 0 : start + 2);
}

/// A SAX handler that only checks the syntax and the deadline.
struct JsonAcceptor : nlohmann::detail::json_sax_acceptor<nlohmann::json> {
  static bool string(string_t& text) { return spend(text.size()); }
  static bool key(string_t& text) { return spend(text.size()); }
  static bool number_unsigned(number_unsigned_t /*number*/) { return spend(0); }

  static bool spend(std::size_t bytes) {
    ReadingDeadline::spend(1 + (bytes / 100));
    return true;
  }
};

class JsonReader final : public nlohmann::json::json_sax_t {
  using Shape = Document::Shape;

 public:
  JsonReader(std::shared_ptr<const Source> source, const StreamingConsumer& consumer, Author author)
      : stream_(source->text.data(), source->text.size()),
        place_{std::move(source), 1, 1},
        builder_(consumer, author) {}

  std::vector<Document> read(bool several) {
    // The library takes a NUL for the end of the text.
    if (const std::size_t nul = place_.source->text.find('\0'); nul != std::string::npos) {
      advanceTo(nul);
      throw InputError(place_, "broken JSON: a NUL byte; UTF-16 needs a byte-order mark");
    }
    parseValue(stream_, *this, !several);
    while (peekToken(stream_) != EOF) {
      start_ = consumed();
      if (stream_.peek() != '{') {
        advanceTo(start_);
        throw InputError(place_, "broken JSON: expected the end of the text, or another object");
      }
      parseValue(stream_, *this, false);
    }
    return builder_.finish();
  }

  bool null() override { return add(builder_.leaf(Shape::Null, next())); }
  bool boolean(bool truth) override { return plain(truth ? "true" : "false"); }
  bool number_integer(number_integer_t number) override { return plain(std::to_string(number)); }
  bool number_unsigned(number_unsigned_t number) override { return plain(std::to_string(number)); }
  bool number_float(number_float_t /*number*/, const string_t& text) override {
    return plain(text);
  }
  bool string(string_t& text) override {
    return add(builder_.leaf(Shape::Scalar, next(), text, true));
  }
  bool key(string_t& text) override { return string(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Shape::Map); }
  bool start_array(std::size_t /*size*/) override { return open(Shape::List); }
  bool end_object() override { return add(builder_.close()); }
  bool end_array() override { return add(builder_.close()); }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    advanceTo(std::min(start_ + position, place_.source->text.size() + 1) - 1);
    throw InputError(place_, "broken JSON: " + causeOf(error));
  }

 private:
  void advanceTo(std::size_t offset) {
    if (offset <= offset_) return;
    const auto passed = std::string_view(place_.source->text).substr(offset_, offset - offset_);
    std::size_t start = 0;
    for (std::size_t end = 0; (end = passed.find('\n', start)) != passed.npos; start = end + 1) {
      ++place_.line;
      place_.column = 1;
    }
    place_.column += static_cast<int>(passed.size() - start);
    offset_ = offset;
  }

  /// Returns the location of the token that the library has just read.
  SourceLocation next() {
    const std::string& text = place_.source->text;
    const auto token =
        std::find_if(text.begin() + static_cast<std::ptrdiff_t>(offset_), text.end(), [](char one) {
          return static_cast<unsigned char>(one) > ' ' && one != ',' && one != ':' && one != ']' &&
                 one != '}';
        });
    advanceTo(static_cast<std::size_t>(token - text.begin()));
    SourceLocation start = place_;
    advanceTo(consumed());
    return start;
  }

  std::size_t consumed() const {
    return place_.source->text.size() -
           static_cast<std::size_t>(std::max<std::streamsize>(0, stream_.rdbuf()->in_avail()));
  }

  bool plain(const std::string& text) { return add(builder_.leaf(Shape::Scalar, next(), text)); }
  bool add(Document document) {
    builder_.add(std::move(document));
    return true;
  }
  bool open(Shape shape) {
    builder_.open(shape, next());
    return true;
  }

  TextStream stream_;
  SourceLocation place_;
  std::size_t offset_ = 0;
  /// The offset of the top-level value that is being read.
  std::size_t start_ = 0;
  DocumentBuilder builder_;
};

}  // namespace

std::vector<Document> readJson(std::shared_ptr<const Source> source,
                               const StreamingConsumer& consumer, Author author) {
  return JsonReader(std::move(source), consumer, author).read(author == Author::User);
}

bool isJson(const std::string& text) {
  TextStream stream(text.data(), text.size());
  JsonAcceptor acceptor;
  if (!parseValue(stream, acceptor, false)) return false;
  const int next = peekToken(stream);
  return next == EOF || next == '{';
}

}  // namespace schedcheck
