// Turns a struct into a few bytes and back. Millions of states share a few thousand lists, so each
// part is kept once and named by a number; and a step leaves most parts alone, so those keep the
// numbers that they had. Two values are equal exactly when their bytes are, within one Digester.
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
namespace digesting {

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
      const auto* twin = other.begin();
      for (const auto& item : one) bits |= difference(item, *twin++);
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
      // The factors are constants, so no product waits for another.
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

/// The low two bits say how many more bytes follow, so there is no branch on the length, which is
/// as good as random. It needs room for four bytes, and writes nothing for zero.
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

}  // namespace digesting

/// Each field of T, at any depth, is a scalar or one of the Parts. The bytes are one bit for each,
/// and then the numbers of those that are not zero or empty. A scalar of four bytes is an id, and
/// below 2^30. Any thread may use it.
template <class T, class... Parts>
class StateCompressor {
  using Mask = std::uint16_t;
  static constexpr std::size_t mostFields = 8 * sizeof(Mask);

 public:
  using Buffer = std::array<char, sizeof(Mask) + (mostFields * longestVarint)>;

  /// A value as it came from its bytes.
  struct Restored {
    T value{};
    std::array<std::uint32_t, mostFields> numbers{};
  };

  StateCompressor() {
    static_assert(fieldsOf<T>() <= mostFields);
    (tableOf<Parts>().intern({}), ...);
  }

  /// The result lies in `buffer`. It is the quicker, the more the value has in common with `near`.
  [[gnu::flatten]] std::string_view digest(const T& value, const Restored& near,
                                           Buffer& buffer) const {
    Writer writer{buffer.data() + sizeof(Mask), near};
    write(value, near.value, writer);
    const auto mask = static_cast<Mask>(writer.mask);
    std::memcpy(buffer.data(), &mask, sizeof mask);
    return {buffer.data(), writer.out};
  }

  std::string digest(const T& value) const {
    Buffer buffer;
    return std::string(digest(value, {}, buffer));
  }

  /// It is the quicker, the more the value has in common with what `into` held.
  void restore(std::string_view bytes, Restored& into) const {
    Mask mask = 0;
    std::memcpy(&mask, &bytes.front(), sizeof mask);
    Reader reader{&bytes.front() + sizeof mask, into, mask};
    read(into.value, reader);
  }

  T restored(std::string_view bytes) const {
    Restored into;
    restore(bytes, into);
    return std::move(into.value);
  }

 private:
  template <class Field>
  static constexpr bool isPart = (std::is_same_v<Field, Parts> || ...);
  template <class Part>
  using Table = Interner<Part, digesting::Hash, digesting::Same>;

  struct Writer {
    char* out;
    const Restored& near;
    unsigned mask = 0;
    unsigned field = 0;
  };

  struct Reader {
    const char* in;
    Restored& into;
    unsigned mask;
    unsigned field = 0;
  };

  template <class Field>
  static constexpr std::size_t fieldsOf() {
    if constexpr (Scalar<Field> || isPart<Field>) {
      return 1;
    } else {
      return boost::hana::unpack(boost::hana::accessors<Field>(), [](auto... fields) {
        return (fieldsOf<std::remove_cvref_t<decltype(boost::hana::second(fields)(
                    std::declval<Field&>()))>>() +
                ...);
      });
    }
  }

  template <class Part>
  const Table<Part>& tableOf() const {
    return std::get<Table<Part>>(tables_);
  }

  template <class Field>
  void write(const Field& value, const Field& near, Writer& writer) const {
    if constexpr (isPart<Field>) {
      write(digesting::Same{}(value, near) ? writer.near.numbers[writer.field]
                                           : tableOf<Field>().intern(value),
            std::uint32_t{}, writer);
    } else if constexpr (Reflected<Field>) {
      forEachField(value, near, [&](const auto& a, const auto& b) { write(a, b, writer); });
    } else {
      const std::uint64_t bits = bitsOf(value);
      if constexpr (sizeof(Field) == sizeof(std::uint32_t)) {
        digesting::writeId(static_cast<std::uint32_t>(bits), writer.out);
      } else if (!std::is_same_v<Field, bool> && bits != 0) {
        writeVarint(bits, writer.out);
      }
      writer.mask |= unsigned{bits != 0} << writer.field++;
    }
  }

  template <class Field>
  void read(Field& value, Reader& reader) const {
    if constexpr (isPart<Field>) {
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
        value = static_cast<Field>(isThere ? digesting::readId(reader.in) : 0);
      } else {
        value = static_cast<Field>(isThere ? readVarint(reader.in) : 0);
      }
    }
  }

  std::tuple<Table<Parts>...> tables_;
};

}  // namespace schedcheck
