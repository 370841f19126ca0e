// From bytes to text, and from base64 to bytes.
#pragma once

#include <optional>
#include <string>

namespace schedcheck {

/// The text of a file in UTF-8, as kubectl decodes it. A byte-order mark names the encoding, which
/// is otherwise UTF-8, and an invalid byte becomes U+FFFD.
std::string decoded(std::string_view bytes);

/// None if the text is not base64 with padding. Line breaks make no difference.
std::optional<std::string> fromBase64(std::string text);

}  // namespace schedcheck
