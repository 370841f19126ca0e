#include "model/data/number.hpp"

#include <algorithm>
#include <array>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <limits>

namespace schedcheck {
namespace {

constexpr std::array<std::string_view, 6> binarySuffixes{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
constexpr std::array<std::string_view, 10> decimalSuffixes{"n", "u", "m", "",  "k",
                                                           "M", "G", "T", "P", "E"};
constexpr std::size_t longestQuantity = 100;

struct Scale {
  std::int64_t powerOfTen = 0;
  unsigned powerOfTwo = 0;
};

std::optional<Scale> scaleOf(std::string_view suffix) {
  if (const auto* at = std::ranges::find(binarySuffixes, suffix); at != binarySuffixes.end()) {
    return Scale{0, 10 * static_cast<unsigned>(at - binarySuffixes.begin() + 1)};
  }
  if (const auto* at = std::ranges::find(decimalSuffixes, suffix); at != decimalSuffixes.end()) {
    return Scale{3 * (at - decimalSuffixes.begin() - 3), 0};
  }
  const auto exponent = parseInteger(suffix.substr(1));
  if ((suffix[0] != 'e' && suffix[0] != 'E') || !exponent) return std::nullopt;
  // Beyond this range every nonzero quantity is either capped or rounded up to a thousandth.
  return Scale{std::clamp<std::int64_t>(exponent->whole(), -200, 200), 0};
}

}  // namespace

Number Number::ceiling() const {
  return {(thousandths > 0 ? thousandths + 999 : thousandths) / 1000 * 1000};
}

std::optional<Number> parseInteger(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return Number::of(whole);
}

std::optional<double> parseDouble(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<Number> parseQuantity(std::string_view text) {
  using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                            boost::multiprecision::et_off>;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const auto points = static_cast<std::size_t>(std::ranges::count(digits, '.'));
  const auto scale = scaleOf(text.substr(digits.size()));
  if (points > 1 || digits.size() == points || !scale || text.size() > longestQuantity) {
    return std::nullopt;
  }

  Big amount = 0;
  for (const char digit : digits) {
    if (digit != '.') amount = amount * 10 + (digit - '0');
  }
  amount <<= scale->powerOfTwo;
  const std::size_t decimals = points == 0 ? 0 : digits.size() - digits.find('.') - 1;
  std::int64_t power = scale->powerOfTen + 3 - static_cast<std::int64_t>(decimals);
  for (; power > 0; --power) amount *= 10;
  for (; power < 0; ++power) amount = (amount + 9) / 10;
  amount = std::min(amount, Big(std::numeric_limits<std::int64_t>::max()) * 1000);
  const Number size = Number::of(static_cast<std::int64_t>(amount / 1000)) +
                      Number{static_cast<std::int64_t>(amount % 1000)};
  return negative ? Number{} - size : size;
}

std::string formatQuantity(Number number) {
  if (!number.isWhole()) {
    return std::to_string(static_cast<std::int64_t>(number.thousandths)) + "m";
  }
  std::int64_t whole = number.whole();
  std::string_view suffix;
  for (const std::string_view larger : binarySuffixes) {
    if (whole == 0 || whole % 1024 != 0) break;
    whole /= 1024;
    suffix = larger;
  }
  return std::to_string(whole) + std::string(suffix);
}

}  // namespace schedcheck
