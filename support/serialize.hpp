// The bytes of a struct, as a key: two values are equal exactly when their bytes are.
#pragma once

#include <cstdint>
#include <iterator>
#include <string>

#include "support/reflect.hpp"
#include "support/varint.hpp"

namespace schedcheck {

template <class T>
void pack(const T& value, std::string& bytes) {
  if constexpr (Scalar<T>) {
    auto out = std::back_inserter(bytes);
    writeVarint(bitsOf(value), out);
  } else if constexpr (Reflected<T>) {
    forEachField(value, [&](const auto& field) { pack(field, bytes); });
  } else {
    pack(value.size(), bytes);
    for (const auto& item : value) pack(item, bytes);
  }
}

template <class T>
std::string packed(const T& value) {
  std::string bytes;
  pack(value, bytes);
  return bytes;
}

}  // namespace schedcheck
