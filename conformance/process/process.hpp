// A child process, in a process group of its own that ends with this object, or with us.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace schedcheck::conformance {

/// An open file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept { std::swap(number_, other.number_); }
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_ = -1;
};

struct Launch {
  /// The program is looked for on PATH unless it has a slash.
  std::vector<std::string> command;
  std::filesystem::path directory = ".";
  /// Entries such as "HOME=/x". With none, ours.
  std::optional<std::vector<std::string>> environment = {};
  /// Takes all its output. Without one, it has three pipes, whose ends here do not block.
  std::filesystem::path log = {};
};

class Process {
 public:
  /// An InputError if it cannot be started. Only for a thread that outlives the process.
  explicit Process(const Launch& launch);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// "exited with 1"; empty while it runs.
  std::string ending() const;

  Descriptor input;
  Descriptor output;
  Descriptor errors;

 private:
  int id_ = 0;
};

/// Empty if it is not on PATH.
std::filesystem::path findProgram(const std::string& name);

/// A folder that only we can enter, and that goes with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path path_;
};

/// What a file holds from this offset on; empty if there is no such file.
std::string contentsOf(const std::filesystem::path& file, std::size_t offset = 0);

/// The last lines of a text, each cut to a length that suits a message.
std::vector<std::string> lastLines(const std::string& text, std::size_t count);

}  // namespace schedcheck::conformance
