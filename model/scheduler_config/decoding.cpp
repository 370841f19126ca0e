#include "model/scheduler_config/decoding.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "model/data/encoding.hpp"
#include "model/data/type.hpp"
#include "support/deadline.hpp"

namespace schedcheck::scheduler_config {
namespace {

bool isPlain(const Document& value) {
  return value.isScalar() && !value.quoted;
}

/// Kubernetes reads YAML 1.1, in which `no` and `y` are booleans.
bool isBoolean(const Document& value) {
  return isPlain(value) && parseBoolean(value.scalar);
}

std::optional<long double> numberIn(const Document& value) {
  if (!isPlain(value)) return std::nullopt;
  if (const Value exact = untyped(value); exact.shape() == Value::Shape::Number)
    return static_cast<long double>(exact.number().thousandths) / 1000;
  // A number finer than a thousandth does not fit in a Number, so it is parsed as a double.
  const std::optional<double> number = parseDouble(value.scalar);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// Parses a duration in Go's notation, such as "1m30s", to seconds.
std::optional<double> parseDuration(std::string_view text) {
  static const std::map<std::string_view, double> units{
      {"ns", 1e-9}, {"us", 1e-6}, {"\u00B5s", 1e-6}, {"\u03BCs", 1e-6},
      {"ms", 1e-3}, {"s", 1},     {"m", 60},         {"h", 3600}};
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return 0;
  double seconds = 0;
  do {
    const std::string_view digits = text.substr(0, text.find_first_not_of(".0123456789"));
    text.remove_prefix(digits.size());
    const auto unit = units.find(text.substr(0, text.find_first_of(".0123456789")));
    const std::optional<double> count = parseDouble(digits);
    if (unit == units.end() || !count) return std::nullopt;
    text.remove_prefix(unit->first.size());
    seconds += *count * unit->second;
  } while (!text.empty());
  return sign * seconds;
}

template <class Integer>
bool fits(const Document& value) {
  const auto number = numberIn(value);
  return number && *number == std::floor(*number) &&
         *number >= std::numeric_limits<Integer>::min() &&
         *number <= std::numeric_limits<Integer>::max();
}

/// Fails unless the scalar has the type. Messages never quote the value, since an extender's
/// address or key may be a secret.
void requireScalar(const Document& value, const std::string& type) {
  const auto expect = [&](bool isMet, const std::string& what) {
    if (!isMet) value.failWithKey("expected " + what);
  };
  const bool isScalar = value.isScalar();
  const bool isString = isScalar && !isBoolean(value) && !numberIn(value);
  const std::string bare = value.quoted ? ", without quotes" : "";
  if (type == "bool") return expect(isBoolean(value), "true or false" + bare);
  if (type == "int32") return expect(fits<std::int32_t>(value), "an integer of 32 bits" + bare);
  if (type == "int64") return expect(fits<std::int64_t>(value), "an integer" + bare);
  if (type == "float32") return expect(numberIn(value).has_value(), "a number" + bare);
  if (type == "bytes") return expect(isString && fromBase64(value.scalar), "a string in base64");
  if (type == "duration")
    return expect(isString && parseDuration(value.scalar), "a duration such as 15s or 1m30s");
  // An enum is a string too. The plugins' rules check those that the scheduler checks.
  expect(isString, isScalar ? "a string; put the value in quotes" : "a string");
}

void requireType(const Document& value, const std::string& type, const Dialect& dialect) {
  ReadingDeadline::spend();
  // Null leaves a field at zero, but Go's decoder of durations takes it for an empty string.
  if (type == "any" || (value.isNull() && type != "duration")) return;
  if (type.starts_with('*')) return requireType(value, type.substr(1), dialect);
  if (dialect.hasStruct(type)) return requireFields(value, dialect.fieldsOf(type), dialect);
  if (type.starts_with("[]")) {
    for (const Document& item : value.list()) requireType(item, type.substr(2), dialect);
  } else if (type.starts_with("map ")) {
    for (const Document& item : value.map()) requireType(item, type.substr(4), dialect);
  } else {
    requireScalar(value, type);
  }
}

}  // namespace

void requireFields(const Document& mapping, const Fields& fields, const Dialect& dialect) {
  const auto names = std::views::keys(fields);
  mapping.allowKeys({names.begin(), names.end()});
  for (const Document& field : mapping.map()) requireType(field, fields.at(field.key), dialect);
}

std::int64_t integerOf(const Document& field) {
  return static_cast<std::int64_t>(numberIn(field).value_or(0));
}

double secondsOf(const Document& duration) {
  return parseDuration(duration.scalar).value_or(0);
}

void requireWithin(const Document& field, std::int64_t least, std::int64_t most) {
  if (field.isNull() || (integerOf(field) >= least && integerOf(field) <= most)) return;
  field.failWithKey(most == std::numeric_limits<std::int64_t>::max()
                        ? "must be at least " + std::to_string(least)
                        : "must be from " + std::to_string(least) + " to " + std::to_string(most));
}

}  // namespace schedcheck::scheduler_config
