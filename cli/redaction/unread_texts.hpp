// The values that occur in an input only in fields that are not known to be read. A remote plugin
// or a real scheduler has to be given whole objects, so their input cannot be redacted. Instead,
// these values are searched for and replaced in the traces, messages and logs that come back.
#pragma once

#include <set>
#include <string>

#include "cli/redaction/redactor.hpp"

namespace schedcheck::redaction {

class UnreadTexts {
 public:
  UnreadTexts(World world, const std::vector<Document>& plugins, std::span<const Release> releases);

  bool contains(const std::string& text) const { return texts_.contains(text); }
  /// Whether the input itself has this value in this field, as opposed to a derived change having
  /// copied it there from another field.
  bool isOriginal(const UnreadValue& unread) const;
  /// Stops hiding a value that has turned out to be read.
  void markRead(const std::string& text) { texts_.erase(text); }

  /// Replaces the unread values in a line that quotes values as JSON, such as the text of a change.
  std::string withoutQuoted(const std::string& line) const;
  /// Also replaces unread values that have no quotes around them, as in another program's output.
  std::string withoutAny(const std::string& text) const;

 private:
  std::set<std::string> texts_;
  /// A pair of UnreadValue::field and the value, for each unread value of the input.
  std::set<std::pair<std::string, std::string>> origins_;
};

}  // namespace schedcheck::redaction
