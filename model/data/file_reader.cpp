// From a path to documents, and what to say of a file that is something else than manifests.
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
  const auto limit = [&](std::size_t bytes) {
    if (bytes <= maxFileBytes) return bytes;
    throw InputError(name + ": larger than the limit of " + std::to_string(maxFileBytes >> 20U) +
                     " MiB");
  };
  const OpenFile file(path);
  struct stat status{};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) throw failure();
  std::string text;
  std::array<char, 65536> block{};
  Decoder decoder;
  // A string that doubles as it grows would need thrice the limit. Untouched room costs nothing.
  text.reserve(limit(static_cast<std::size_t>(status.st_size)));
  for (;;) {
    awaitInput(file.descriptor);
    const ssize_t result = read(file.descriptor, block.data(), block.size());
    if (result < 0 && errno != EINTR && errno != EAGAIN) throw failure();
    const auto count = static_cast<std::size_t>(std::max<ssize_t>(result, 0));
    const std::string piece = decoder.decode({block.data(), count}, result == 0);
    if (limit(text.size() + piece.size()) > std::max(text.capacity(), maxFileBytes / 8))
      text.reserve(maxFileBytes);
    text += piece;
    if (result == 0) return text;
    ReadingDeadline::spend(100);
    // A writer that trickles never lets a wait run out, and takes long to fill a batch.
    if (!S_ISREG(status.st_mode) && text.size() > piece.size() && ReadingDeadline::hasPassed())
      throw ReadingTimedOut();
  }
}

/// Fails on what kubectl and Helm print for people to read.
void refuseListing(const std::shared_ptr<const Source>& source) {
  const std::string& text = source->text;
  const auto refuse = [&](const std::string& cause) { throw InputError({source, 1, 1}, cause); };
  if (text.starts_with("NAME  ") || text.starts_with("NAMESPACE  "))
    refuse("this is a table from `kubectl get`, which lacks the manifests; add -o yaml or -o json");
  if (text.starts_with("Name:  "))
    refuse("this is the output of `kubectl describe`; use `kubectl get -o yaml`");
  if (text.starts_with("NAME: "))
    refuse("this is the output of `helm install`; use `helm template` or `helm get manifest`");
  if (text.starts_with("Pulled: "))
    refuse("these are Helm's messages about the chart; drop the lines before the first ---");
  if (text.starts_with("```")) refuse("this is a fence of Markdown; drop the lines with ```");
  if (text.starts_with("\x1f\uFFFD")) refuse("the file is compressed with gzip; unpack it first");
}

/// Something in a line that makes a parser stumble there, or a little later.
struct Stumble {
  std::vector<std::string_view> marks;
  /// How many lines later.
  int reach;
  std::string advice;
};

/// What to add to a message about this line, since a parser only says what it expected.
std::string adviceFor(std::string_view text, int faultyLine, bool isSyntaxError) {
  std::vector<Stumble> stumbles{{{"{{", "{%"}, 2, unrendered}};
  if (isSyntaxError) {
    stumbles.insert(stumbles.end(),
                    {{{":\u00A0"}, 2, "has a no-break space after a colon; use a plain one"},
                     {{"\t"}, 0, "has a tab; use spaces"},
                     {{": !", "- !"}, 0, "has a tag; put a value that starts with ! in quotes"}});
  }
  for (int line = 1; line <= faultyLine && !text.empty(); ++line) {
    const std::string_view one = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), one.size() + 1));
    for (const Stumble& stumble : stumbles) {
      const auto isThere = [&](std::string_view mark) {
        // What stands in quotes and comments troubles no parser.
        return one.find(mark) < one.find_first_of("\"'#");
      };
      if (faultyLine - line <= stumble.reach && std::ranges::any_of(stumble.marks, isThere))
        return "; line " + std::to_string(line) + " " + stumble.advice;
    }
  }
  return "";
}

std::vector<Document> parseYaml(const std::shared_ptr<const Source>& source,
                                const StreamingConsumer& taker, Author author) {
  try {
    return readYaml(source, taker, author);
  } catch (const InputError& error) {
    const std::string message = error.what();
    const std::string advice =
        adviceFor(source->text, error.line(), boost::contains(message, "broken YAML"));
    if (advice.empty()) throw;
    throw InputError(message + advice);
  }
}

/// A larger file was not written by hand.
constexpr std::size_t mostMigratedBytes = std::size_t{4} << 20U;

std::vector<Document> parseDecoded(const std::string& name, std::string text,
                                   const StreamingConsumer& taker) {
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) return {};
  // Each of several files that were joined may have brought its own byte-order mark.
  if (text.find("\uFEFF") != std::string::npos) boost::replace_all(text, "\n\uFEFF", "\n");
  // YAML has neither JSON's escapes for surrogates nor one object after another.
  const bool isYaml = !boost::iends_with(name, ".json") && !isJson(text);
  if (isYaml && text.size() <= mostMigratedBytes && text.find(ownApiVersion) != std::string::npos)
    text = migratedYaml(std::move(text));
  const auto source = std::make_shared<const Source>(Source{name, std::move(text)});
  refuseListing(source);
  return isYaml ? parseYaml(source, taker, Author::User) : readJson(source, taker, Author::User);
}

}  // namespace

std::vector<Document> parseDocuments(const std::string& name, std::string text) {
  const auto source = std::make_shared<const Source>(Source{name, std::move(text)});
  return name.ends_with(".json") ? readJson(source, {}, Author::Program)
                                 : parseYaml(source, {}, Author::Program);
}

std::vector<Document> parseFile(const std::string& name, std::string text,
                                const StreamingConsumer& taker) {
  text = Decoder().decode(text, true);
  return parseDecoded(name, std::move(text), taker);
}

std::string nameOfPath(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

std::vector<Document> readFile(const std::string& path, const StreamingConsumer& taker,
                               const std::string& word) {
  const std::string name = nameOfPath(path);
  try {
    std::string text = readText(path, name);
    // A manifest may lack the word by mistake, or be in UTF-16 with no byte-order mark.
    if (text.find(word) == std::string::npos && text.find("apiVersion") == std::string::npos &&
        text.find('\0') == std::string::npos)
      return {};
    return parseDecoded(name, std::move(text), taker);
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
