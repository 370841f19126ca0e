// Serializes a reflected struct to a byte string, for use as the key of a set. Two values of one
// type are equal exactly when their bytes are.
#pragma once

#include <cstdint>
#include <iterator>
#include <string>

#include "support/reflect.hpp"
#include "support/varint.hpp"

namespace schedcheck {

/// Appends the bytes of a scalar, a reflected struct or a list.
template <class T>
void serialize(const T& value, std::string& bytes) {
  if constexpr (Scalar<T>) {
    auto out = std::back_inserter(bytes);
    writeVarint(bitsOf(value), out);
  } else if constexpr (Reflected<T>) {
    forEachField(value, [&](const auto& field) { serialize(field, bytes); });
  } else {
    serialize(value.size(), bytes);
    for (const auto& item : value) serialize(item, bytes);
  }
}

template <class T>
std::string serialized(const T& value) {
  std::string bytes;
  serialize(value, bytes);
  return bytes;
}

}  // namespace schedcheck
