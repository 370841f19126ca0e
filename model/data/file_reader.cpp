// Reads a file or standard input into Documents, and gives a helpful error for a file that is not a
// manifest, such as a table from kubectl or an unrendered template.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <system_error>

#include "model/data/document_builder.hpp"
#include "model/data/encoding.hpp"
#include "model/data/yaml_migration.hpp"
#include "support/deadline.hpp"
#include "support/embedded.hpp"

namespace schedcheck {
namespace {

/// Waits until there is something to read, since a pipe can stay silent past the deadline.
void awaitInput(int descriptor) {
  constexpr int periodMilliseconds = 100;
  pollfd wanted{descriptor, POLLIN, 0};
  while (poll(&wanted, 1, periodMilliseconds) == 0) {
    if (ReadingDeadline::hasPassed()) throw ReadingTimedOut();
  }
}

struct OpenFile {
  /// Without O_NONBLOCK, opening a named pipe would wait for its writer.
  explicit OpenFile(const std::string& path)
      : descriptor(path == "-" ? dup(STDIN_FILENO)
                               : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {}
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  int descriptor;
};

std::string readText(const std::string& path, const std::string& name) {
  const auto failure = [&] {
    return InputError(name + ": cannot read: " + std::generic_category().message(errno));
  };
  const OpenFile file(path);
  struct stat status{};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) throw failure();
  // A stream has a lower limit, because it can be refused only after that much has been read.
  const bool isStream = !S_ISREG(status.st_mode);
  const std::size_t mostBytes = isStream ? maxFileBytes / 4 : maxFileBytes;
  const auto limit = [&](std::size_t bytes) {
    if (bytes <= mostBytes) return bytes;
    throw InputError(name + ": larger than the limit of " + std::to_string(mostBytes >> 20U) +
                     (isStream ? " MiB for a pipe; save it to a file" : " MiB"));
  };
  std::string text;
  std::array<char, 65536> block{};
  Decoder decoder;
  // A string that doubles as it grows could need three times the limit, whereas reserved memory
  // costs nothing until it is written.
  text.reserve(limit(static_cast<std::size_t>(status.st_size)));
  for (;;) {
    awaitInput(file.descriptor);
    const ssize_t result = read(file.descriptor, block.data(), block.size());
    if (result < 0 && errno != EINTR && errno != EAGAIN) throw failure();
    const auto count = static_cast<std::size_t>(std::max<ssize_t>(result, 0));
    const std::string piece = decoder.decode({block.data(), count}, result == 0);
    if (limit(text.size() + piece.size()) > std::max(text.capacity(), mostBytes / 8))
      text.reserve(mostBytes);
    text += piece;
    if (result == 0) return text;
    ReadingDeadline::spend(100);
    // A pipe that delivers a few bytes at a time never times out in awaitInput, and takes long to
    // fill a batch of ReadingDeadline, so the deadline is checked here too.
    if (isStream && text.size() > piece.size() && ReadingDeadline::hasPassed())
      throw ReadingTimedOut();
  }
}

/// Fails if the file starts like something that is often passed by mistake, such as the
/// human-readable output of kubectl or Helm.
void refuseNonManifest(const std::shared_ptr<const Source>& source) {
  constexpr const char* table =
      "this is a table from `kubectl get`, which lacks the manifests; add -o yaml or -o json";
  for (const auto& [start, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"NAME  ", table},
           {"NAMESPACE  ", table},
           {"Name:  ", "this is the output of `kubectl describe`; use `kubectl get -o yaml`"},
           {"NAME: ",
            "this is the output of `helm install`; use `helm template` or `helm get manifest`"},
           {"Pulled: ",
            "these are Helm's messages about the chart; drop the lines before the first ---"},
           {"```", "this is a fence of Markdown; drop the lines with ```"},
           {"\x1f\uFFFD", "the file is compressed with gzip; unpack it first"}}) {
    if (source->text.starts_with(start)) throw InputError({source, 1, 1}, cause);
  }
}

/// A common mistake that makes the parser fail on the same line or shortly after it.
struct CommonMistake {
  std::vector<std::string_view> marks;
  /// How many lines after the mistake the parser may fail.
  int reach;
  /// The mistake can cause only syntax errors, so its advice is not given for other errors.
  bool onlyBreaksSyntax;
  std::string advice;
};

/// Returns advice to append to an error at this line, or "". The parser itself only says what it
/// expected.
std::string adviceFor(std::string_view text, int faultyLine, bool isSyntaxError) {
  const std::vector<CommonMistake> mistakes{
      {{"{{", "{%"}, 2, false, unrenderedTemplateAdvice},
      {{":\u00A0"}, 2, true, "has a no-break space after a colon; use a plain one"},
      {{"\t"}, 0, true, "has a tab; use spaces"},
      {{": !", "- !"}, 0, true, "has a tag; put a value that starts with ! in quotes"}};
  for (int line = 1; line <= faultyLine && !text.empty(); ++line) {
    const std::string_view one = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), one.size() + 1));
    for (const CommonMistake& mistake : mistakes) {
      const auto isThere = [&](std::string_view mark) {
        // Text inside quotes or comments cannot be the cause.
        return one.find(mark) < one.find_first_of("\"'#");
      };
      if ((isSyntaxError || !mistake.onlyBreaksSyntax) && faultyLine - line <= mistake.reach &&
          std::ranges::any_of(mistake.marks, isThere))
        return "; line " + std::to_string(line) + " " + mistake.advice;
    }
  }
  return "";
}

std::vector<Document> parseYaml(const std::shared_ptr<const Source>& source,
                                const StreamingConsumer& consumer, Author author) {
  try {
    return readYaml(source, consumer, author);
  } catch (const InputError& error) {
    const std::string message = error.what();
    const std::string advice =
        adviceFor(source->text, error.line(), boost::contains(message, "broken YAML"));
    if (advice.empty()) throw;
    throw InputError(message + advice);
  }
}

/// A larger file was not written by hand, so it needs no migration.
constexpr std::size_t mostMigratedBytes = std::size_t{4} << 20U;

std::vector<Document> parseDecoded(const std::string& name, std::string text,
                                   const StreamingConsumer& consumer) {
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) return {};
  // Files that were concatenated may each have brought a byte-order mark.
  if (text.find("\uFEFF") != std::string::npos) boost::replace_all(text, "\n\uFEFF", "\n");
  // JSON is not simply parsed as YAML, which allows neither surrogate escapes nor one object after
  // another.
  const bool isYaml = !boost::iends_with(name, ".json") && !isJson(text);
  if (isYaml && text.size() <= mostMigratedBytes && text.find(ownApiVersion) != std::string::npos)
    text = migratedYaml(std::move(text));
  const auto source = std::make_shared<const Source>(Source{name, std::move(text)});
  refuseNonManifest(source);
  return isYaml ? parseYaml(source, consumer, Author::User)
                : readJson(source, consumer, Author::User);
}

}  // namespace

std::vector<Document> parseDocuments(const std::string& name, std::string text) {
  const auto source = std::make_shared<const Source>(Source{name, std::move(text)});
  return name.ends_with(".json") ? readJson(source, {}, Author::Program)
                                 : parseYaml(source, {}, Author::Program);
}

std::vector<Document> parseFile(const std::string& name, std::string text,
                                const StreamingConsumer& consumer) {
  text = Decoder().decode(text, true);
  return parseDecoded(name, std::move(text), consumer);
}

std::string nameOfPath(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

std::vector<Document> readFile(const std::string& path, const StreamingConsumer& consumer,
                               const std::string& word) {
  const std::string name = nameOfPath(path);
  try {
    std::string text = readText(path, name);
    // A file without the word is still parsed if it looks like a manifest that lacks it by mistake,
    // or like UTF-16 without a byte-order mark.
    if (text.find(word) == std::string::npos && text.find("apiVersion") == std::string::npos &&
        text.find('\0') == std::string::npos)
      return {};
    return parseDecoded(name, std::move(text), consumer);
  } catch (const std::bad_alloc&) {
    throw InputError(name + ": too large for the memory that this process may use");
  }
}

std::vector<Document> readDocuments(const std::string& path) {
  std::vector<Document> documents = readFile(path, {});
  if (documents.empty()) throw InputError(nameOfPath(path) + ": the file is empty");
  return documents;
}

Document embeddedDocument(const std::string& path) {
  return parseDocuments(path, std::string(embeddedText(path))).at(0);
}

std::string_view embeddedText(const std::string& path) {
  const auto files = embeddedFiles();
  const auto file = std::ranges::find(files, path, &EmbeddedFile::path);
  if (file == files.end()) throw std::logic_error(path + " is not embedded");
  return file->text;
}

}  // namespace schedcheck
