// Child processes and temporary folders that clean up after themselves. Each child runs in its own
// process group, which the Process's destructor kills. If schedcheck itself dies, the kernel kills
// the child.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace schedcheck::conformance {

/// Owns a file descriptor, and closes it on destruction. The number -1 means that it owns none.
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

/// How to start a child process.
struct Launch {
  /// The program and its arguments. A program name without a slash is looked up on PATH.
  std::vector<std::string> command;
  std::filesystem::path directory = ".";
  /// The child's whole environment, as entries such as "HOME=/x". If absent, it inherits ours.
  std::optional<std::vector<std::string>> environment = {};
  /// The file that receives stdout and stderr. If it is empty, the child's three standard streams
  /// are pipes, and our ends of them are non-blocking.
  std::filesystem::path log = {};
};

class Process {
 public:
  /// Throws InputError if the program cannot be started. The calling thread must outlive the
  /// process, because the kernel kills the child when that thread ends (PR_SET_PDEATHSIG).
  explicit Process(const Launch& launch);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Says how the process has ended, such as "exited with 1". It is empty while the process runs.
  std::string exitStatus() const;

  /// Our ends of the pipes to the child's stdin, stdout and stderr, if it has no log file.
  Descriptor input;
  Descriptor output;
  Descriptor errors;

 private:
  int id_ = 0;
};

/// Returns the absolute path of a program on PATH, or an empty path if there is none.
std::filesystem::path findProgram(const std::string& name);

/// A new folder that only the current user can enter. The destructor removes it with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Creates or overwrites a file in the folder, and returns its path.
  std::filesystem::path write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path path_;
};

/// Returns the contents of a file from `offset` on, or an empty text if the file does not exist.
std::string contentsOf(const std::filesystem::path& file, std::size_t offset = 0);

/// Returns the last `count` non-empty lines of a text, each truncated to fit in a message.
std::vector<std::string> lastLines(const std::string& text, std::size_t count);

}  // namespace schedcheck::conformance
