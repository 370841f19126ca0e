#include "model/data/document.hpp"

#include <algorithm>
#include <map>

#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

const Document absent;

std::string describe(const Document& document, bool quotesText) {
  switch (document.shape) {
    case Document::Shape::Null: return "nothing";
    case Document::Shape::Scalar: return quotesText ? quote(document.scalar) : "a single value";
    case Document::Shape::List: return "a list";
    case Document::Shape::Map: break;
  }
  return "a mapping";
}

/// Fails because the node has the wrong shape. A scalar is quoted in the message only where a
/// number or a boolean is expected. In place of a list or a mapping it could be anything, such as a
/// whole file of passwords.
[[noreturn]] void mismatch(const Document& document, const std::string& expected,
                           bool quotesText = false) {
  document.failWithKey("expected " + expected + ", found " + describe(document, quotesText));
}

}  // namespace

void Document::fail(const std::string& cause) const {
  throw InputError(place, cause);
}

void Document::failWithKey(const std::string& cause) const {
  fail((key.empty() ? "" : key + ": ") + cause);
}

std::span<const Document> Document::list() const {
  if (shape != Shape::List && !isNull()) mismatch(*this, "a list");
  return children;
}

std::span<const Document> Document::map() const {
  if (shape != Shape::Map && !isNull()) mismatch(*this, "a mapping");
  return children;
}

const std::string& Document::text() const {
  if (shape != Shape::Scalar) mismatch(*this, "a string");
  return scalar;
}

std::int64_t Document::integer(std::int64_t least, std::int64_t most) const {
  const auto number = parseInteger(scalar);
  if (!number || number->whole() < least || number->whole() > most) {
    mismatch(*this, "an integer from " + std::to_string(least) + " to " + std::to_string(most),
             true);
  }
  return number->whole();
}

std::size_t Document::oneOf(const std::vector<std::string>& names) const {
  const auto at = std::ranges::find(names, text());
  if (at == names.end()) fail(quote(text()) + " is not one of " + join(names));
  return static_cast<std::size_t>(at - names.begin());
}

std::optional<bool> parseBoolean(const std::string& text) {
  static const std::map<std::string, bool> words{
      {"true", true}, {"True", true},   {"TRUE", true},   {"yes", true},    {"Yes", true},
      {"YES", true},  {"on", true},     {"On", true},     {"ON", true},     {"y", true},
      {"Y", true},    {"false", false}, {"False", false}, {"FALSE", false}, {"no", false},
      {"No", false},  {"NO", false},    {"off", false},   {"Off", false},   {"OFF", false},
      {"n", false},   {"N", false}};
  const auto word = words.find(text);
  return word == words.end() ? std::nullopt : std::optional(word->second);
}

bool Document::boolean() const {
  const std::optional<bool> truth = parseBoolean(scalar);
  if (!truth) mismatch(*this, "true or false", true);
  return *truth;
}

const Document& Document::operator[](const std::string& name) const {
  const auto entries = map();
  const auto at = std::ranges::find(entries, name, &Document::key);
  return at == entries.end() ? absent : *at;
}

const Document& Document::required(const std::string& name) const {
  if (!has(name)) fail("'" + name + "' is missing");
  return (*this)[name];
}

std::string Document::textOr(const std::string& name, const std::string& otherwise) const {
  return has(name) ? (*this)[name].text() : otherwise;
}

void Document::allowKeys(const std::vector<std::string>& names) const {
  for (const Document& child : map()) {
    if (std::ranges::find(names, child.key) == names.end()) {
      throw InputError(child.keyPlace(), unknownNameMessage("key", child.key, names));
    }
  }
}

Value Document::value() const {
  if (shape == Shape::Scalar) {
    if (quoted) return scalar;
    if (scalar == "true" || scalar == "false") return scalar == "true";
    const auto number = parseInteger(scalar);
    return number && std::to_string(number->whole()) == scalar ? Value(*number) : Value(scalar);
  }
  if (isNull()) return {};
  if (isList()) return Value::list(mapToVector(children, &Document::value));
  return Value::record(mapToVector(
      children, [](const Document& child) { return std::pair(Symbol(child.key), child.value()); }));
}

void requireOwnKind(const Document& document, const std::string& kind) {
  if (const Document& found = document.required("kind"); found.text() != kind) {
    found.fail("expected a " + kind + ", found kind " + quote(found.text()));
  }
  if (const Document& found = document.required("apiVersion"); found.text() != ownApiVersion) {
    found.fail("apiVersion " + quote(found.text()) + " is not " + ownApiVersion);
  }
}

}  // namespace schedcheck
