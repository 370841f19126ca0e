#include "cli/atomic_write.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "support/error.hpp"

namespace schedcheck {
namespace {

[[noreturn]] void cannotWrite(const std::filesystem::path& path, const std::error_code& cause) {
  throw InputError(path.string() + ": cannot write: " + cause.message());
}

std::error_code lastError() {
  return {errno, std::generic_category()};
}

std::error_code writeTo(const std::filesystem::path& path, const char* mode,
                        const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return lastError();
  std::error_code error;
  if (std::fwrite(text.data(), 1, text.size(), file) != text.size()) error = lastError();
  if (std::fclose(file) != 0 && !error) error = lastError();
  return error;
}

}  // namespace

void writeAtomically(const std::filesystem::path& path, const std::string& text) {
  std::error_code ignored;
  // A device or a pipe, such as /dev/stdout, must be written to, not replaced.
  if (std::filesystem::is_other(path, ignored)) {
    if (const std::error_code error = writeTo(path, "w", text)) cannotWrite(path, error);
    return;
  }
  const std::filesystem::path temporary = path.string() + "." + std::to_string(getpid()) + ".tmp";
  std::error_code error = writeTo(temporary, "wx", text);
  if (!error) std::filesystem::rename(temporary, path, error);
  if (!error) return;
  std::filesystem::remove(temporary, ignored);
  cannotWrite(path, error);
}

void appendTo(const std::filesystem::path& path, const std::string& text) {
  if (const std::error_code error = writeTo(path, "a", text)) cannotWrite(path, error);
}

void prepareDirectory(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (!error && access(directory.c_str(), W_OK | X_OK) != 0) error = lastError();
  if (error) cannotWrite(directory, error);
}

void prepareFile(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    cannotWrite(path, std::make_error_code(std::errc::is_a_directory));
  if (!std::filesystem::is_other(path, ignored))
    prepareDirectory(std::filesystem::absolute(path).parent_path());
}

}  // namespace schedcheck
