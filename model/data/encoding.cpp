#include "model/data/encoding.hpp"

#include <unicode/ucnv.h>

#include <array>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <new>

namespace schedcheck {

std::string Decoder::decode(std::string_view block, bool isLast) {
  constexpr std::size_t longestMark = 5;
  constexpr std::size_t longestCharacter = 4;
  pending_ += block;
  if (pending_.size() < longestMark && !isLast) return "";
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t markLength = 0;
  if (!from_) {
    const char* marked = ucnv_detectUnicodeSignature(
        pending_.data(), static_cast<std::int32_t>(pending_.size()), &markLength, &status);
    from_.reset(ucnv_open(marked == nullptr ? "UTF-8" : marked, &status), ucnv_close);
    to_.reset(ucnv_open("UTF-8", &status), ucnv_close);
  }
  std::string text(longestCharacter * (pending_.size() + longestCharacter), '\0');
  char* target = text.data();
  const char* source = pending_.data() + markLength;
  // The output has room for the whole block, so nothing is left in the pivot buffer between blocks.
  std::array<UChar, 1024> pivot{};
  UChar* pivotSource = pivot.data();
  UChar* pivotTarget = pivot.data();
  ucnv_convertEx(to_.get(), from_.get(), &target, text.data() + text.size(), &source,
                 pending_.data() + pending_.size(), pivot.data(), &pivotSource, &pivotTarget,
                 pivot.data() + pivot.size(), 0, static_cast<UBool>(isLast), &status);
  // Invalid bytes are replaced, so the only possible failure is running out of memory.
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
  pending_.clear();
  text.resize(static_cast<std::size_t>(target - text.data()));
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
