// Errors in a user's input, their source locations, and helpers for wording their messages.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace schedcheck {

/// Describes where a text came from, if not from a file. Higher layers derive from it.
struct Origin {
  virtual ~Origin() = default;
};

/// A file, or another text that is read like one.
struct Source {
  std::string name;
  std::string text;
  std::shared_ptr<const Origin> origin = {};
};

/// A position in a file. Lines and columns count from 1; line 0 is the file as a whole.
struct SourceLocation {
  std::shared_ptr<const Source> source;
  int line = 0;
  int column = 0;

  /// Returns "file:line:column".
  std::string text() const;
};

/// An error in the command line or in an input file. The program reports it with exit code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const SourceLocation& place, const std::string& cause);

  /// Returns the line of the error, or 0 if it has none.
  int line() const { return line_; }

 private:
  int line_ = 0;
};

/// Returns the result of `action`. If that throws an InputError, the location is prefixed to its
/// message.
template <class Action>
auto withLocation(const SourceLocation& place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(place, error.what());
  }
}

/// Returns the text in single quotes, truncated if it is long.
std::string quote(const std::string& text);

std::string join(const std::vector<std::string>& parts, const std::string& separator = ", ");

/// Joins at most `most` parts with commas, and adds "and N more" if there are others.
std::string joinTruncated(const std::vector<std::string>& parts, std::size_t most = 8);

/// Returns "unknown WHAT 'name'", followed by the closest known names if the name looks like a
/// typo, and otherwise by the list of known names.
std::string unknownNameMessage(const std::string& what, const std::string& name,
                               const std::vector<std::string>& known);

}  // namespace schedcheck
