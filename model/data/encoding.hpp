// Character encodings and base64.
#pragma once

#include <memory>
#include <optional>
#include <string>

struct UConverter;

namespace schedcheck {

/// Converts the bytes of a file to UTF-8, as kubectl does. A byte-order mark selects the encoding,
/// the default is UTF-8, and an invalid byte becomes U+FFFD. The decoder works block by block, so
/// that a large dump is not in memory twice.
class Decoder {
 public:
  std::string decode(std::string_view block, bool isLast);

 private:
  /// Bytes that are held back because they are too few to tell whether there is a byte-order mark.
  std::string pending_;
  std::shared_ptr<UConverter> from_;
  std::shared_ptr<UConverter> to_;
};

/// Decodes padded base64, ignoring line breaks. Returns nullopt if the text is invalid.
std::optional<std::string> fromBase64(std::string text);

}  // namespace schedcheck
