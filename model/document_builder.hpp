// Builds documents from the events of the YAML and JSON libraries, within the stated limits.
#pragma once

#include <optional>
#include <set>

#include "model/document.hpp"

namespace schedcheck {

class DocumentBuilder {
 public:
  explicit DocumentBuilder(Taker taker) : taker_(std::move(taker)) {}

  void open(Document::Shape shape, const Place& place);
  Document close();
  Document leaf(Document::Shape shape, Place place, std::string text = "", bool quoted = false);
  void add(Document document);
  /// Counts a copy that is kept for an anchor.
  void noteAnchor(const Document& anchored);
  /// Adds a copy of an anchored value.
  void addAlias(const Document& anchored, const Place& place);
  std::vector<Document> finish();

 private:
  struct Open {
    Document document;
    std::optional<Document> key;
    /// Filled only once the mapping is too long to be searched.
    std::set<std::string> keys;
    std::vector<Document> merges;

    bool isNewKey(const std::string& name);
  };

  void addEntry(Open& map, Document value);
  bool isTaken(const Document& document);
  void hold(std::size_t values, const Place& place);

  Taker taker_;
  std::vector<Open> open_;
  std::vector<Document> finished_;
  std::size_t held_ = 0;
  std::size_t aliased_ = 0;
  /// A key with no colon. It is reported last, since an open bracket also looks like one.
  std::optional<Document> dangling_;
};

// yaml_reader.cpp, json_reader.cpp
std::vector<Document> readYaml(std::shared_ptr<const Source> source, const Taker& taker);
/// With `several`, one value may follow another, as jq writes them.
std::vector<Document> readJson(std::shared_ptr<const Source> source, const Taker& taker,
                               bool several);
/// Whether the text is a JSON value, or one that an object follows.
bool isJson(const std::string& text);

}  // namespace schedcheck
