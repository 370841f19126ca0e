// Faults in what a user gave us, and where they are.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace schedcheck {

/// What a text came from, if it is no file. Later layers derive from it.
struct Origin {
  virtual ~Origin() = default;
};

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

  /// "file:line:column"
  std::string text() const;
};

/// Bad usage or input. The command line turns it into exit code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const SourceLocation& place, const std::string& cause);

  /// 0 if the fault is at no line.
  int line() const { return line_; }

 private:
  int line_ = 0;
};

/// Gives the action's result, or its InputError with the place in front.
template <class Action>
auto withLocation(const SourceLocation& place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(place, error.what());
  }
}

/// The text in quotes, shortened if it is long.
std::string quote(const std::string& text);

std::string join(const std::vector<std::string>& parts, const std::string& separator = ", ");

/// The first of them, and how many more there are.
std::string joinTruncated(const std::vector<std::string>& parts, std::size_t most = 8);

/// "unknown WHAT 'name'", followed by the nearest known name or else by all of them.
std::string unknown(const std::string& what, const std::string& name,
                    const std::vector<std::string>& known);

}  // namespace schedcheck
