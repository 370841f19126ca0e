// Lossless state compression, known as collapse compression in SPIN. Millions of states share a few
// thousand distinct components, such as lists, so each component is interned once and a state is
// stored as the ids of its components. A step leaves most components unchanged, so a successor
// reuses the ids of its parent without hashing those components again.
//
// Within one StateCompressor, two values are equal exactly when their bytes are.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>

#include "support/memo.hpp"
#include "support/reflect.hpp"
#include "support/varint.hpp"

namespace schedcheck {
namespace compression {

/// Structural equality. It accumulates the differences of all fields instead of branching on each.
struct Same {
  template <class T>
  bool operator()(const T& one, const T& other) const {
    return difference(one, other) == 0;
  }

  template <class T>
  static std::uint64_t difference(const T& one, const T& other) {
    std::uint64_t bits = 0;
    if constexpr (Scalar<T>) {
      bits = bitsOf(one) ^ bitsOf(other);
    } else if constexpr (Reflected<T>) {
      forEachField(one, other, [&](const auto& a, const auto& b) { bits |= difference(a, b); });
    } else {
      if (one.size() != other.size()) return 1;
      const auto* counterpart = other.begin();
      for (const auto& item : one) bits |= difference(item, *counterpart++);
    }
    return bits;
  }
};

struct Hash {
  template <class T>
  std::uint64_t operator()(const T& value) const {
    std::uint64_t hash = 0;
    if constexpr (Scalar<T>) {
      hash = bitsOf(value);
    } else if constexpr (Reflected<T>) {
      // The factors are compile-time constants, so the multiplications can run in parallel.
      std::uint64_t factor = 1;
      forEachField(value, [&](const auto& field) {
        factor = mixHash(factor, 2) | 1U;
        hash += (*this)(field)*factor;
      });
    } else {
      for (const auto& item : value) hash = mixHash(hash + 1, (*this)(item));
    }
    return hash;
  }
};

/// Writes an id in one to four bytes, or nothing for zero. The low two bits say how many more bytes
/// follow, which avoids an unpredictable branch on the length. `out` needs room for four bytes.
inline void writeId(std::uint32_t id, char*& out) {
  assert(id >> 30U == 0);
  const auto more = (31U ^ static_cast<unsigned>(__builtin_clz(id << 2U | 1U))) / 8;
  std::uint32_t word = id << 2U | more;
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap32(word);
  std::memcpy(out, &word, sizeof word);
  out += more + unsigned{id != 0};
}

inline std::uint32_t readId(const char*& in) {
  const auto byte = [&](unsigned i) { return std::uint32_t{static_cast<unsigned char>(in[i])}; };
  const unsigned more = byte(0) & 3U;
  std::uint32_t word = 0;
  for (unsigned i = 0; i < 4; ++i) word |= byte(std::min(i, more)) << (8 * i);
  in += more + 1;
  return (word & (~0U >> (24 - (8 * more)))) >> 2U;
}

}  // namespace compression

/// Compresses values of T. Each field of T, at any depth, must be a scalar, a reflected struct or
/// one of the Components. A scalar of four bytes is taken for an id, and must be below 2^30.
///
/// The encoding is a bit mask of the fields that are not zero or empty, followed by the value or
/// the id of each such field. All methods are thread-safe.
template <class T, class... Components>
class StateCompressor {
  static constexpr std::size_t maskBytes = 3;
  static constexpr std::size_t mostFields = 8 * maskBytes;

 public:
  using Buffer = std::array<char, maskBytes + (mostFields * longestVarint)>;

  /// A decompressed value, together with the ids of its components.
  struct Decompressed {
    T value{};
    std::array<std::uint32_t, mostFields> numbers{};
  };

  StateCompressor() {
    static_assert(fieldsOf<T>() <= mostFields);
    (tableOf<Components>().intern({}), ...);
  }

  /// Returns the compressed value, which is stored in `buffer`. Components that are equal to those
  /// of `base`, usually the parent state, need no lookup.
  [[gnu::flatten]] std::string_view compress(const T& value, const Decompressed& base,
                                             Buffer& buffer) const {
    Writer writer{buffer.data() + maskBytes, base};
    write(value, base.value, writer);
    for (std::size_t i = 0; i < maskBytes; ++i)
      buffer[i] = static_cast<char>(writer.mask >> (8 * i));
    return {buffer.data(), writer.out};
  }

  std::string compress(const T& value) const {
    Buffer buffer;
    return std::string(compress(value, {}, buffer));
  }

  /// Decompresses into an existing value, and copies only the components that differ from those
  /// that it holds.
  void decompress(std::string_view bytes, Decompressed& into) const {
    unsigned mask = 0;
    for (std::size_t i = 0; i < maskBytes; ++i)
      mask |= unsigned{static_cast<unsigned char>(bytes[i])} << (8 * i);
    Reader reader{&bytes.front() + maskBytes, into, mask};
    read(into.value, reader);
  }

  T decompressed(std::string_view bytes) const {
    Decompressed into;
    decompress(bytes, into);
    return std::move(into.value);
  }

 private:
  template <class Field>
  static constexpr bool isComponent = (std::is_same_v<Field, Components> || ...);
  template <class Component>
  using Table = Interner<Component, compression::Hash, compression::Same>;

  struct Writer {
    char* out;
    const Decompressed& base;
    unsigned mask = 0;
    unsigned field = 0;
  };

  struct Reader {
    const char* in;
    Decompressed& into;
    unsigned mask;
    unsigned field = 0;
  };

  template <class Field>
  static constexpr std::size_t fieldsOf() {
    if constexpr (Scalar<Field> || isComponent<Field>) {
      return 1;
    } else {
      return boost::hana::unpack(boost::hana::accessors<Field>(), [](auto... fields) {
        return (fieldsOf<std::remove_cvref_t<decltype(boost::hana::second(fields)(
                    std::declval<Field&>()))>>() +
                ...);
      });
    }
  }

  template <class Component>
  const Table<Component>& tableOf() const {
    return std::get<Table<Component>>(tables_);
  }

  template <class Field>
  void write(const Field& value, const Field& base, Writer& writer) const {
    if constexpr (isComponent<Field>) {
      write(compression::Same{}(value, base) ? writer.base.numbers[writer.field]
                                             : tableOf<Field>().intern(value),
            std::uint32_t{}, writer);
    } else if constexpr (Reflected<Field>) {
      forEachField(value, base, [&](const auto& a, const auto& b) { write(a, b, writer); });
    } else {
      const std::uint64_t bits = bitsOf(value);
      if constexpr (sizeof(Field) == sizeof(std::uint32_t)) {
        compression::writeId(static_cast<std::uint32_t>(bits), writer.out);
      } else if (!std::is_same_v<Field, bool> && bits != 0) {
        writeVarint(bits, writer.out);
      }
      writer.mask |= unsigned{bits != 0} << writer.field++;
    }
  }

  template <class Field>
  void read(Field& value, Reader& reader) const {
    if constexpr (isComponent<Field>) {
      std::uint32_t& number = reader.into.numbers[reader.field];
      const std::uint32_t earlier = number;
      read(number, reader);
      if (number != earlier) value = tableOf<Field>()[number];
    } else if constexpr (Reflected<Field>) {
      forEachField(value, [&](auto& field) { read(field, reader); });
    } else {
      const bool isThere = (reader.mask >> reader.field++ & 1U) != 0;
      if constexpr (std::is_same_v<Field, bool>) {
        value = isThere;
      } else if constexpr (sizeof(Field) == sizeof(std::uint32_t)) {
        value = static_cast<Field>(isThere ? compression::readId(reader.in) : 0);
      } else {
        value = static_cast<Field>(isThere ? readVarint(reader.in) : 0);
      }
    }
  }

  std::tuple<Table<Components>...> tables_;
};

}  // namespace schedcheck
