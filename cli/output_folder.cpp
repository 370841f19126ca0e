#include "cli/output_folder.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <fstream>
#include <mutex>

#include "cli/atomic_write.hpp"
#include "properties/property.hpp"
#include "support/error.hpp"

namespace schedcheck {
namespace {

using std::filesystem::path;

constexpr const char* ledgerName = ".schedcheck-written";

/// The FNV-1a hash. Unlike std::hash it is the same in every build, so it can be stored in a file.
class Checksum {
 public:
  Checksum& add(std::string_view bytes) {
    for (const char byte : bytes)
      hash_ = (hash_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return *this;
  }
  std::string text() const { return std::to_string(hash_); }

 private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

/// Returns an empty string for anything but a regular file. schedcheck writes no symbolic links, so
/// a link is always the user's.
std::string checksumOfFile(const path& file) {
  std::error_code ignored;
  if (!is_regular_file(symlink_status(file, ignored))) return "";
  std::ifstream stream(file, std::ios::binary);
  Checksum checksum;
  std::array<char, 65536> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0)
    checksum.add({block.data(), static_cast<std::size_t>(stream.gcount())});
  return checksum.text();
}

bool isAmongFiles(const path& file, const std::vector<path>& others) {
  return std::ranges::any_of(others, [&](const path& other) {
    std::error_code ignored;
    return equivalent(file, other, ignored);
  });
}

void removeEarlier(const path& file) {
  std::error_code error;
  std::filesystem::remove(file, error);
  if (error) {
    throw InputError(file.string() +
                     ": cannot write: an earlier run's file cannot be removed: " + error.message());
  }
}

}  // namespace

void clearFolder(const path& folder, const std::vector<path>& inputs) {
  std::error_code ignored;
  const path ledger = folder / ledgerName;
  if (!is_regular_file(ledger, ignored)) return;
  std::ifstream stream(ledger);
  std::string kept;
  for (std::string checksum, name; stream >> checksum >> name;) {
    if (name.find('/') != std::string::npos || checksumOfFile(folder / name) != checksum) continue;
    if (isAmongFiles(folder / name, inputs)) {
      kept.append(checksum).append(" ").append(name).append("\n");
    } else {
      removeEarlier(folder / name);
    }
  }
  if (kept.empty()) return removeEarlier(ledger);
  writeAtomically(ledger, kept);
}

void clearReport(const path& file, const std::vector<path>& inputs) {
  std::error_code error;
  // /dev/stdout can be a link to a file that the shell has opened for this run, which must stay.
  const std::string given = absolute(file, error).lexically_normal();
  const bool isStream = is_symlink(file, error) && given.starts_with("/dev/");
  if (isStream || given.starts_with("/proc/") || !is_regular_file(file, error) ||
      isAmongFiles(file, inputs))
    return;
  std::string head(512, '\0');
  std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
  const bool isJUnit = head.starts_with("<?xml") &&
                       head.find("<testsuites>\n  <testsuite name=\"schedcheck ") != head.npos;
  const bool isPage = head.starts_with("<!DOCTYPE html>") &&
                      head.find("<title>schedcheck report</title>") != head.npos;
  const bool isSarif =
      head.find("sarif-schema") != head.npos && head.find(R"("name": "schedcheck")") != head.npos;
  if (isJUnit || isPage || isSarif) removeEarlier(canonical(file, error));
}

std::vector<std::string> findingsIn(const path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const auto startsWithProperty = [&](const PropertyInfo& row) {
      return name.starts_with(row.name + "-") && name.ends_with(".json");
    };
    if (std::ranges::any_of(properties(), startsWithProperty)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

path fileFor(const path& directory, const std::string& name, const std::string& extension) {
  constexpr std::size_t longest = 200;
  std::string plain = name.substr(0, longest);
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  // The hash keeps two names apart that differ only in what was replaced or dropped.
  if (plain != name) plain += "-" + std::to_string(std::hash<std::string>()(name) % 1'000'000);
  return directory / (plain + extension);
}

std::string freeName(const path& folder, const std::string& name, const std::string& extension,
                     const std::vector<std::string>& reserved) {
  std::string candidate = name;
  std::error_code ignored;
  for (int number = 2; exists(symlink_status(fileFor(folder, candidate, extension), ignored)) ||
                       std::ranges::count(reserved, candidate) > 0;
       ++number)
    candidate = name + "-" + std::to_string(number);
  return candidate;
}

void addToFolder(const path& folder, const std::string& name, const std::string& extension,
                 const std::string& text) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const path file = fileFor(folder, freeName(folder, name, extension), extension);
  const path ledger = folder / ledgerName;
  std::error_code ignored;
  const bool isFirst = !exists(ledger, ignored);
  try {
    // The ledger is written first, so that a run that is killed in between leaves no unlisted file.
    appendTo(ledger, Checksum().add(text).text() + " " + file.filename().string() + "\n");
    writeAtomically(file, text);
  } catch (const InputError&) {
    if (isFirst) std::filesystem::remove(ledger, ignored);
    throw;
  }
}

}  // namespace schedcheck
