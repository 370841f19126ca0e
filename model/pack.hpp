// Turns a struct into bytes and back. Most fields of a state are zero or empty, so a struct is one
// bit for each field, and then only the others. Two values are equal exactly when their bytes are.
#pragma once

#include <bit>
#include <boost/hana/length.hpp>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "model/record.hpp"
#include "model/symbol.hpp"
#include "model/varint.hpp"

namespace schedcheck {
namespace packing {

template <class T>
concept Scalar = Plain<T> || std::is_same_v<T, Symbol>;

template <Fielded T>
constexpr std::size_t maskBytes =
    (decltype(boost::hana::length(boost::hana::accessors<T>()))::value + 7) / 8;

template <Scalar T>
std::uint64_t numberOf(T value) {
  if constexpr (std::is_same_v<T, Symbol>) {
    return value.number();
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class T>
std::size_t mostBytes(const T& value) {
  std::size_t total = longestVarint;
  if constexpr (Fielded<T>) {
    forEachField(value, [&](const auto& field) { total += mostBytes(field); });
  } else if constexpr (!Scalar<T>) {
    for (const auto& item : value) total += mostBytes(item);
  }
  return total;
}

/// A varint, with no branch on its length: for an id that is as good as random. It needs room for
/// eight bytes.
inline void writeId(std::uint32_t id, char*& out) {
  const std::uint64_t wide = id;
  const std::uint64_t pairs = (wide & 0x3fffU) | (wide & 0xfffc000U) << 2U;
  const auto more = static_cast<unsigned>(std::bit_width(id | 1U) - 1) / 7;
  std::uint64_t word =
      (pairs + (pairs & 0x3f803f80U)) | (wide >> 28U << 32U) | (0x80808080ULL << (8 * more) >> 32U);
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  std::memcpy(out, &word, sizeof word);
  out += more + 1;
}

/// False if the value is zero or empty throughout.
template <class T>
bool write(const T& value, char*& out) {
  if constexpr (std::is_enum_v<T> && sizeof(T) == sizeof(std::uint32_t)) {
    writeId(static_cast<std::uint32_t>(value), out);
    return value != T{};
  } else if constexpr (Scalar<T>) {
    writeVarint(numberOf(value), out);
    return numberOf(value) != 0;
  } else if constexpr (Fielded<T>) {
    static_assert(maskBytes<T> <= sizeof(unsigned));
    char* const first = out;
    out += maskBytes<T>;
    unsigned mask = 0;
    unsigned bit = 0;
    forEachField(value, [&](const auto& field) {
      char* const before = out;
      const bool isThere = write(field, out);
      out = isThere ? out : before;
      mask |= unsigned{isThere} << bit++;
    });
    for (std::size_t i = 0; i < maskBytes<T>; ++i) first[i] = static_cast<char>(mask >> (8 * i));
    return mask != 0;
  } else {
    writeVarint(value.size(), out);
    for (const auto& item : value) write(item, out);
    return !value.empty();
  }
}

/// Unless it is there, the value becomes zero or empty.
template <class T>
void read(T& value, const char*& in, bool isThere) {
  if constexpr (std::is_same_v<T, Symbol>) {
    value = Symbol::fromNumber(static_cast<std::uint32_t>(isThere ? readVarint(in) : 0));
  } else if constexpr (Plain<T>) {
    value = static_cast<T>(isThere ? readVarint(in) : 0);
  } else if constexpr (Fielded<T>) {
    unsigned mask = 0;
    for (std::size_t i = 0; i < maskBytes<T> && isThere; ++i)
      mask |= unsigned{static_cast<unsigned char>(*in++)} << (8 * i);
    forEachField(value, [&](auto& field) {
      read(field, in, (mask & 1U) != 0);
      mask >>= 1U;
    });
  } else {
    value.clear();
    for (auto left = isThere ? readVarint(in) : 0; left > 0; --left)
      read(value.emplace_back(), in, true);
  }
}

}  // namespace packing

/// The result lies in `buffer`, which is only ever enlarged.
template <class T>
[[gnu::flatten]] std::string_view pack(const T& value, std::string& buffer) {
  if (const std::size_t most = packing::mostBytes(value); buffer.size() < most) buffer.resize(most);
  char* end = buffer.data();
  packing::write(value, end);
  return {buffer.data(), end};
}

template <class T>
std::string packed(const T& value) {
  std::string buffer;
  return std::string(pack(value, buffer));
}

template <class T>
void unpack(std::string_view bytes, T& value) {
  const char* in = &bytes.front();
  packing::read(value, in, true);
}

}  // namespace schedcheck
