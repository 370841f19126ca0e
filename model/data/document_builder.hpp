// Builds documents from the events of the YAML and JSON libraries, within the stated limits.
//
// kubectl lets the later of two equal keys count, and drops a tag that it does not know. Our own
// documents and a scheduler configuration are stricter. Since a document may name its kind last,
// the builder notes such leniencies as it goes, and refuses them once the mapping is complete.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "model/data/document.hpp"

namespace schedcheck {

/// All that a program has written is as strict as our own documents, and has one JSON value.
enum class Author : std::uint8_t { User, Program };

class DocumentBuilder {
 public:
  DocumentBuilder(StreamingConsumer taker, Author author)
      : taker_(std::move(taker)), author_(author) {}

  void open(Document::Shape shape, const SourceLocation& place);
  Document close();
  Document leaf(Document::Shape shape, SourceLocation place, std::string text = "",
                bool quoted = false);
  void add(Document document);
  void noteDroppedTag(const SourceLocation& place);
  /// Counts a copy that is kept for an anchor.
  void noteAnchor(const Document& anchored);
  /// Adds a copy of an anchored value.
  void addAlias(const Document& anchored, const SourceLocation& place);
  /// The key whose value comes next, or null.
  const Document* pendingKey() const;
  std::vector<Document> finish() { return std::move(finished_); }

 private:
  enum class Leniency : std::uint8_t { DuplicateKey, OverwrittenByMerge, DroppedTag };

  struct Open {
    Document document;
    std::optional<Document> key;
    /// The position of each key. It is filled only once the mapping is too long to be searched.
    std::map<std::string, std::size_t> positions;
    /// The keys whose present value came from a merge.
    std::set<std::string> merged;
    /// The first of each kind in this collection or below it, as the error that it would be.
    std::map<Leniency, InputError> leniencies;
    bool hasTakenItems = false;

    void set(Document entry, bool isMerged);
    void note(Leniency leniency, const SourceLocation& place, const std::string& cause);
    void refuse(Leniency leniency) const;
  };

  void addEntry(Open& map, Document value);
  void settleLeniencies(Open& closed);
  bool isTaken(const Document& document);
  void hold(std::size_t values, const SourceLocation& place);

  StreamingConsumer taker_;
  Author author_;
  std::vector<Open> open_;
  std::vector<Document> finished_;
  std::size_t held_ = 0;
  std::size_t aliased_ = 0;
};

// yaml_reader.cpp, json_reader.cpp
std::vector<Document> readYaml(std::shared_ptr<const Source> source, const StreamingConsumer& taker,
                               Author author);
/// In a user's file one object may follow another, as jq writes them.
std::vector<Document> readJson(std::shared_ptr<const Source> source, const StreamingConsumer& taker,
                               Author author);
/// Whether the text is a JSON value, or one that an object follows.
bool isJson(const std::string& text);

}  // namespace schedcheck
