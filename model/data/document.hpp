// A YAML or JSON file as a tree that remembers where each part stands. What a scalar means is left
// to its reader, so that `version: 1` is a string in a label and a number in a port.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/data/value.hpp"
#include "support/error.hpp"

namespace schedcheck {

constexpr std::size_t maxNesting = 100;
constexpr std::size_t maxFileBytes = std::size_t{512} << 20U;
/// How many values the aliases of one file may stand for.
constexpr std::size_t maxAliasedValues = 1'000'000;
/// How many values of one file may be in memory. What a Taker has taken no longer counts.
constexpr std::size_t maxHeldValues = 2'000'000;

/// The end of a message about `{{ .Values.x }}` and its like.
constexpr const char* unrendered =
    "is part of an unrendered template; render it first (helm template, kustomize build, envsubst)";

struct Document {
  enum class Shape : std::uint8_t { Null, Scalar, List, Map };

  Shape shape = Shape::Null;
  bool quoted = false;
  std::string scalar;
  SourceLocation place;
  std::vector<Document> children;
  /// For the child of a map, its key.
  std::string key;
  int keyLine = 0;
  int keyColumn = 0;

  bool isNull() const { return shape == Shape::Null; }
  SourceLocation keyPlace() const { return {place.source, keyLine, keyColumn}; }
  [[noreturn]] void fail(const std::string& cause) const;

  // Each of these fails on a document of another shape. Null is an empty list or map.
  std::span<const Document> list() const;
  std::span<const Document> map() const;
  const std::string& text() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  bool boolean() const;
  /// The position of the text among the names.
  std::size_t oneOf(const std::vector<std::string>& names) const;

  /// The child of a map, or a null document.
  const Document& operator[](const std::string& name) const;
  bool has(const std::string& name) const { return !(*this)[name].isNull(); }
  const Document& required(const std::string& name) const;
  /// The text of a child that may be absent.
  std::string textOr(const std::string& name, const std::string& otherwise = "") const;
  /// Fails on any other key.
  void allowKeys(const std::vector<std::string>& names) const;

  /// The tree with no schema: plain scalars that look like numbers or truth values become them.
  Value value() const;
};

/// The documents of a text, without the empty ones. A name that ends in ".json" selects JSON.
std::vector<Document> parseDocuments(const std::string& name, std::string text);

/// Is offered each document, and each item of a list of manifests, as soon as it has been read, so
/// that a large dump is never in memory whole. The second argument is "Pod" in a PodList.
using StreamingConsumer = std::function<bool(const Document&, const std::string& impliedKind)>;

/// The documents of a user's file, without what was taken.
std::vector<Document> parseFile(const std::string& name, std::string text,
                                const StreamingConsumer& taker = {});
/// The same for a path, or standard input for "-". A text without the word is not parsed at all.
std::vector<Document> readFile(const std::string& path, const StreamingConsumer& taker,
                               const std::string& word = "");
/// Fails if the file holds no document.
std::vector<Document> readDocuments(const std::string& path);
std::string nameOfPath(const std::string& path);

std::string_view embeddedText(const std::string& path);
Document embeddedDocument(const std::string& path);

/// Checks the apiVersion and the kind of one of our own documents.
void requireOwnKind(const Document& document, const std::string& kind);
constexpr const char* ownApiVersion = "schedcheck/v1";

}  // namespace schedcheck
