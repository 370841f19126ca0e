// Builds Documents from the events of the YAML and JSON parsers, and enforces the size limits of
// document.hpp.
//
// kubectl is lenient: the later of two equal keys wins, and an unknown tag is dropped. schedcheck's
// own documents and a scheduler configuration are stricter. A document may give its kind last, so
// the builder records each leniency as it goes, and reports it as an error once the enclosing
// mapping is complete and turns out to be of a strict kind.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "model/data/document.hpp"

namespace schedcheck {

/// Who wrote a text. A program's output is read as strictly as schedcheck's own documents, and may
/// contain only one JSON value.
enum class Author : std::uint8_t { User, Program };

class DocumentBuilder {
 public:
  DocumentBuilder(StreamingConsumer consumer, Author author)
      : consumer_(std::move(consumer)), author_(author) {}

  /// Starts a list or a map, which `close` ends and returns.
  void open(Document::Shape shape, const SourceLocation& place);
  Document close();
  /// Creates a node without children. Like the result of `close`, it is then passed to `add`.
  Document leaf(Document::Shape shape, SourceLocation place, std::string text = "",
                bool quoted = false);
  /// Adds a node to the innermost open collection, or as a top-level document.
  void add(Document document);
  void noteDroppedTag(const SourceLocation& place);
  /// Counts the copy that the parser keeps of an anchored value against the memory limit.
  void noteAnchor(const Document& anchored);
  /// Adds a copy of an anchored value.
  void addAlias(const Document& anchored, const SourceLocation& place);
  /// Returns the key whose value comes next, or null.
  const Document* pendingKey() const;
  std::vector<Document> finish() { return std::move(finished_); }

 private:
  enum class Leniency : std::uint8_t { DuplicateKey, OverwrittenByMerge, DroppedTag };

  /// A list or a map whose end has not been parsed yet.
  struct Open {
    Document document;
    std::optional<Document> key;
    /// The position of each key. It is filled only once the mapping is too long for linear search.
    std::map<std::string, std::size_t> positions;
    /// The keys whose current value came from a merge key (`<<`).
    std::set<std::string> merged;
    /// The first leniency of each kind in or below this collection, as the error to report for it.
    std::map<Leniency, InputError> leniencies;
    bool hasConsumedItems = false;

    void set(Document entry, bool isMerged);
    void note(Leniency leniency, const SourceLocation& place, const std::string& cause);
    void refuse(Leniency leniency) const;
  };

  void addEntry(Open& map, Document value);
  void settleLeniencies(Open& closed);
  bool isConsumed(const Document& document);
  void hold(std::size_t values, const SourceLocation& place);

  StreamingConsumer consumer_;
  Author author_;
  std::vector<Open> open_;
  std::vector<Document> finished_;
  std::size_t held_ = 0;
  std::size_t aliased_ = 0;
};

// The parsers, in yaml_reader.cpp and json_reader.cpp.
std::vector<Document> readYaml(std::shared_ptr<const Source> source,
                               const StreamingConsumer& consumer, Author author);
/// In a user's file one JSON object may follow another, as in the output of jq.
std::vector<Document> readJson(std::shared_ptr<const Source> source,
                               const StreamingConsumer& consumer, Author author);
/// Returns whether the text is one JSON value, or a JSON value followed by the start of an object.
bool isJson(const std::string& text);

}  // namespace schedcheck
