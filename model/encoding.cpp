#include "model/encoding.hpp"

#include <unicode/ucnv.h>

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <new>

namespace schedcheck {

std::string decoded(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t markLength = 0;
  const char* marked = ucnv_detectUnicodeSignature(
      bytes.data(), static_cast<std::int32_t>(bytes.size()), &markLength, &status);
  bytes.remove_prefix(static_cast<std::size_t>(markLength));
  std::string text(bytes.size(), '\0');
  // If the text is longer than its bytes, the first call says how long.
  do {
    status = U_ZERO_ERROR;
    text.resize(static_cast<std::size_t>(
        ucnv_convert("UTF-8", marked == nullptr ? "UTF-8" : marked, text.data(),
                     static_cast<std::int32_t>(text.size()), bytes.data(),
                     static_cast<std::int32_t>(bytes.size()), &status)));
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  // Invalid bytes are replaced, so all that is left to fail is an allocation.
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
  return text;
}

std::optional<std::string> fromBase64(std::string text) {
  namespace iterators = boost::archive::iterators;
  using Bytes = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  std::erase_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
  const std::size_t padding = text.size() - std::min(text.find('='), text.size());
  if (text.size() % 4 != 0 || padding > 2 || !text.ends_with(std::string(padding, '=')))
    return std::nullopt;
  try {
    std::string bytes(Bytes(text.data()), Bytes(text.data() + text.size()));
    bytes.resize(bytes.size() - padding);
    return bytes;
  } catch (const iterators::dataflow_exception&) {
    return std::nullopt;
  }
}

}  // namespace schedcheck
