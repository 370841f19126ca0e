// The texts that an input has only in fields that are not known to be read. Where another process
// has to be shown whole objects, these are taken out of what is said about them afterwards.
#pragma once

#include <set>
#include <string>

#include "cli/redaction/redactor.hpp"

namespace schedcheck::redaction {

class UnreadTexts {
 public:
  UnreadTexts(World world, const std::vector<Document>& plugins, std::span<const Release> releases);

  bool contains(const std::string& text) const { return texts_.contains(text); }
  /// Whether the input has this value in this field, and no derived change has copied it there.
  bool isOriginal(const UnreadValue& unread) const;
  /// The text has turned out to be read.
  void release(const std::string& text) { texts_.erase(text); }

  /// For a line that quotes values as JSON, such as the text of a change.
  std::string withoutQuoted(const std::string& line) const;
  /// For what another program wrote, which may also have a value with no quotes around it.
  std::string withoutAny(const std::string& text) const;

 private:
  std::set<std::string> texts_;
  /// Each field with each of its texts.
  std::set<std::pair<std::string, std::string>> origins_;
};

}  // namespace schedcheck::redaction
