// Turns a struct into bytes and back. The fields come from the struct's one declaration
// (BOOST_HANA_DEFINE_STRUCT), so a field that is added cannot be forgotten here. Two values are
// equal exactly when their bytes are.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/second.hpp>
#include <cstdint>
#include <string>
#include <type_traits>

#include "model/symbol.hpp"

namespace schedcheck {

template <class T, std::size_t Inline = 4>
using Small = boost::container::small_vector<T, Inline>;

template <class T, class Visit>
void forEachField(T& value, const Visit& visit) {
  boost::hana::for_each(boost::hana::accessors<std::remove_const_t<T>>(),
                        [&](const auto& field) { visit(boost::hana::second(field)(value)); });
}

template <class T>
concept Plain = std::is_integral_v<T> || std::is_enum_v<T>;

/// Appends to `bytes`. Numbers take seven bits a byte, so that small ones take one.
template <class T>
void pack(const T& value, std::string& bytes) {
  if constexpr (std::is_same_v<T, std::int8_t>) {
    bytes.push_back(static_cast<char>(value));
  } else if constexpr (Plain<T>) {
    auto number = static_cast<std::uint64_t>(value);
    for (; number >= 128; number >>= 7U) bytes.push_back(static_cast<char>(number | 128U));
    bytes.push_back(static_cast<char>(number));
  } else if constexpr (std::is_same_v<T, Symbol>) {
    pack(value.number(), bytes);
  } else if constexpr (boost::hana::Struct<T>::value) {
    forEachField(value, [&](const auto& field) { pack(field, bytes); });
  } else {
    pack(value.size(), bytes);
    for (const auto& item : value) pack(item, bytes);
  }
}

/// Reads what pack wrote, and moves `bytes` past it.
template <class T>
void unpack(T& value, const char*& bytes) {
  if constexpr (std::is_same_v<T, std::int8_t>) {
    value = static_cast<std::int8_t>(*bytes++);
  } else if constexpr (Plain<T>) {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(*bytes++);
      number |= std::uint64_t{byte & 127U} << shift;
      if (byte < 128) break;
    }
    value = static_cast<T>(number);
  } else if constexpr (std::is_same_v<T, Symbol>) {
    std::uint32_t number = 0;
    unpack(number, bytes);
    value = Symbol::fromNumber(number);
  } else if constexpr (boost::hana::Struct<T>::value) {
    forEachField(value, [&](auto& field) { unpack(field, bytes); });
  } else {
    std::size_t size = 0;
    unpack(size, bytes);
    value.resize(size);
    for (auto& item : value) unpack(item, bytes);
  }
}

template <class T>
std::string packed(const T& value) {
  std::string bytes;
  pack(value, bytes);
  return bytes;
}

}  // namespace schedcheck
