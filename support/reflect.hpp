// Compile-time reflection. A struct declares its fields once, with BOOST_HANA_DEFINE_STRUCT, so
// code that hashes, compares or serializes it cannot forget a field that is added later.
#pragma once

#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/second.hpp>
#include <type_traits>

#include "support/small_vector.hpp"
#include "support/symbol.hpp"

namespace schedcheck {

/// Returns the integer behind a strongly typed id or an enum.
template <class Id>
constexpr std::uint32_t toIndex(Id id) {
  return static_cast<std::uint32_t>(id);
}

template <class T>
concept Plain = std::is_integral_v<T> || std::is_enum_v<T>;

/// A type whose values fit in one integer, which `bitsOf` returns.
template <class T>
concept Scalar = Plain<T> || std::is_same_v<T, Symbol>;

template <Scalar T>
std::uint64_t bitsOf(T value) {
  if constexpr (std::is_same_v<T, Symbol>) {
    return value.number();
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class T>
concept Reflected = boost::hana::Struct<std::remove_const_t<T>>::value;

template <Reflected T, class Visit>
void forEachField(T& value, const Visit& visit) {
  boost::hana::for_each(boost::hana::accessors<std::remove_const_t<T>>(),
                        [&](const auto& field) { visit(boost::hana::second(field)(value)); });
}

/// Visits the corresponding fields of two structs in pairs.
template <Reflected T, class Visit>
void forEachField(const T& one, const T& other, const Visit& visit) {
  boost::hana::for_each(boost::hana::accessors<T>(), [&](const auto& field) {
    visit(boost::hana::second(field)(one), boost::hana::second(field)(other));
  });
}

}  // namespace schedcheck
