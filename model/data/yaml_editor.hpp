// Edits the text of a YAML or JSON file in place, so that its comments and its layout stay as they
// are. The parser's events say where each node begins and ends.
#pragma once

#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck {

class YamlEditor {
 public:
  /// The other methods take this document or nodes inside it. With `mayFold`, a long string is
  /// written on several lines, and then ends in a line break.
  explicit YamlEditor(const Document& document, bool mayFold = true);

  /// Gives the map this value under the key. A list of strings is written on one line.
  void set(const Document& map, const std::string& key, const Value& value);
  /// Adds maps to the list under this key of the map, and creates the list if there is none.
  void append(const Document& map, const std::string& key, const std::vector<Value>& items);
  /// Removes an item from its list. The comments on the lines around it stay.
  void remove(const Document& list, const Document& item);

  /// Whether the document is written in braces, as JSON is.
  bool isInBraces() const { return root_.isFlow; }
  /// Returns the whole text of the file, with the edits.
  std::string text() const;

 private:
  /// The extent of a node in bytes, up to the end of its last scalar or bracket.
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
    int column = 0;
    /// Whether it is a collection in brackets.
    bool isFlow = false;
    bool isAlias = false;
    /// For a map, keys and values take turns.
    std::vector<Span> children = {};
  };

  struct Edit {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
  };

  class Scanner;

  const Span* find(const Document& node, const Document& within, const Span& span) const;
  const Span& spanOf(const Document& node) const;
  /// Returns the position among the map's children of the key, or their number if it has none.
  std::size_t positionOf(const Span& map, const std::string& key) const;
  std::size_t endOfLine(std::size_t from) const;
  void addEntry(const Span& map, const std::string& key, const std::string& value);

  const Document& document_;
  bool mayFold_;
  const std::string& text_;
  Span root_;
  std::vector<Edit> edits_;
};

}  // namespace schedcheck
