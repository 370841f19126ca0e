// The syntax tree of a YAML or JSON file, with the source location of each node. Scalars are kept
// as text and interpreted by whoever reads them, so that `1` can be a string in a label and a
// number in a port.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/data/value.hpp"
#include "support/error.hpp"

namespace schedcheck {

constexpr std::size_t maxNesting = 100;
constexpr std::size_t maxFileBytes = std::size_t{2048} << 20U;
/// The limit on the number of values that the YAML aliases of one file expand to.
constexpr std::size_t maxAliasedValues = 1'000'000;
/// The limit on the number of values of one file that are in memory at once. Values that a
/// StreamingConsumer has taken do not count.
constexpr std::size_t maxHeldValues = 2'000'000;

/// The end of an error message about template syntax such as `{{ .Values.x }}`.
constexpr const char* unrenderedTemplateAdvice =
    "is part of an unrendered template; render it first (helm template, kustomize build, envsubst)";

struct Document {
  enum class Shape : std::uint8_t { Null, Scalar, List, Map };

  Shape shape = Shape::Null;
  bool quoted = false;
  std::string scalar = {};
  SourceLocation place = {};
  std::vector<Document> children = {};
  /// The key of this node, if its parent is a map.
  std::string key = {};
  int keyLine = 0;
  int keyColumn = 0;

  bool isNull() const { return shape == Shape::Null; }
  bool isScalar() const { return shape == Shape::Scalar; }
  bool isList() const { return shape == Shape::List; }
  bool isMap() const { return shape == Shape::Map; }
  SourceLocation keyPlace() const { return {place.source, keyLine, keyColumn}; }
  /// Throws an InputError at this node. "Fails" means this throughout the readers.
  [[noreturn]] void fail(const std::string& cause) const;
  /// Like `fail`, but puts the node's key, if it has one, before the cause.
  [[noreturn]] void failWithKey(const std::string& cause) const;

  // These accessors fail if the node has another shape. Null counts as an empty list or map.
  std::span<const Document> list() const;
  std::span<const Document> map() const;
  const std::string& text() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  bool boolean() const;
  /// Reads an optional boolean, which is false if it is absent.
  bool isTrue() const { return !isNull() && boolean(); }
  /// Returns the index of the text in `names`, and fails if it is not there.
  std::size_t oneOf(const std::vector<std::string>& names) const;

  /// Returns the child of a map with this key, or a null document.
  const Document& operator[](const std::string& name) const;
  bool has(const std::string& name) const { return !(*this)[name].isNull(); }
  const Document& required(const std::string& name) const;
  /// Returns the text of a child, or `otherwise` if the child is absent.
  std::string textOr(const std::string& name, const std::string& otherwise = "") const;
  /// Fails if the map has a key that is not in `names`.
  void allowKeys(const std::vector<std::string>& names) const;

  /// Converts the tree to a Value without a schema. Only unquoted decimal integers, `true` and
  /// `false` become numbers and booleans. See `untyped` for the way Kubernetes reads YAML.
  Value value() const;
};

/// Parses a boolean of YAML 1.1, the version that Kubernetes reads: true, yes, on, y and so on.
std::optional<bool> parseBoolean(const std::string& text);

/// Parses a text that a program wrote, strictly, and returns its non-empty documents. The text is
/// JSON if the name ends in ".json", and YAML otherwise.
std::vector<Document> parseDocuments(const std::string& name, std::string text);

/// A callback that is offered each document, and each item of a list of manifests, as soon as it is
/// parsed. If it returns true, it has taken the document and the parser drops it, so a large dump
/// is never in memory as a whole. `impliedKind` is, for example, "Pod" for an item of a PodList.
using StreamingConsumer = std::function<bool(const Document&, const std::string& impliedKind)>;

/// Parses the contents of a user's file as kubectl would, and returns the documents that the
/// consumer did not take.
std::vector<Document> parseFile(const std::string& name, std::string text,
                                const StreamingConsumer& consumer = {});
/// Like `parseFile`, but reads a path, or standard input for "-". A file that contains neither
/// `word` nor "apiVersion" is skipped without being parsed.
std::vector<Document> readFile(const std::string& path, const StreamingConsumer& consumer,
                               const std::string& word = "");
/// Reads all documents of a file, and fails if there is none.
std::vector<Document> readDocuments(const std::string& path);
/// Returns the name that messages use for a path.
std::string nameOfPath(const std::string& path);

/// Returns a file that is compiled into the program, given its path in the source tree.
std::string_view embeddedText(const std::string& path);
Document embeddedDocument(const std::string& path);

/// Fails unless the document has this kind and schedcheck's own apiVersion.
void requireOwnKind(const Document& document, const std::string& kind);
constexpr const char* ownApiVersion = "schedcheck/v1";

}  // namespace schedcheck
