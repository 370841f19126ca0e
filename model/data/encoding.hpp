// From bytes to text, and from base64 to bytes.
#pragma once

#include <memory>
#include <optional>
#include <string>

struct UConverter;

namespace schedcheck {

/// Turns the bytes of a file into UTF-8, as kubectl does. A byte-order mark names the encoding,
/// which is otherwise UTF-8, and an invalid byte becomes U+FFFD. It goes block by block, so that a
/// large dump is not in memory twice.
class Decoder {
 public:
  std::string decode(std::string_view block, bool isLast);

 private:
  /// The bytes that are not converted yet, since they are too few to show a byte-order mark.
  std::string pending_;
  std::shared_ptr<UConverter> from_;
  std::shared_ptr<UConverter> to_;
};

/// None if the text is not base64 with padding. Line breaks make no difference.
std::optional<std::string> fromBase64(std::string text);

}  // namespace schedcheck
