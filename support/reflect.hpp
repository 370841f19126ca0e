// Structs whose fields are declared once (BOOST_HANA_DEFINE_STRUCT), so that code which walks them
// cannot forget one that is added.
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

template <class Id>
constexpr std::uint32_t number(Id id) {
  return static_cast<std::uint32_t>(id);
}

template <class T>
concept Plain = std::is_integral_v<T> || std::is_enum_v<T>;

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

/// Of two structs, side by side.
template <Reflected T, class Visit>
void forEachField(const T& one, const T& other, const Visit& visit) {
  boost::hana::for_each(boost::hana::accessors<T>(), [&](const auto& field) {
    visit(boost::hana::second(field)(one), boost::hana::second(field)(other));
  });
}

}  // namespace schedcheck
