// PostgreSQL exports numeric's digits only as text, through numeric_out, which is ten times slower
// than reading them directly. The layout is private to src/backend/utils/adt/numeric.c, but it is
// stable because pg_upgrade does not rewrite tables. test/sql/numeric.sql compares both methods.
//
// After the varlena header, a value is a sequence of 16-bit words. The top two bits of the first
// word select the format:
//
//   short     10 | sign (1 bit) | display scale (6) | weight (7, two's complement), then digits
//   long      0  | sign (1 bit) | display scale (14), then an int16 weight, then digits
//   special   11 | a code for NaN, Infinity or -Infinity, and nothing else
//
// The digits are in base 10,000, most significant first, without leading or trailing zeros. The
// first is multiplied by 10,000^weight. For example, 12345.6 has weight 1 and digits 1, 2345, 6000.
// The display scale does not affect the value.
#include "pg/numeric.h"

#include <cmath>

#include "common/byte_io.h"
#include "pg/datum.h"

namespace dtree::pg {
namespace {

constexpr uint16_t kNumericFormatMask = 0xC000;
constexpr uint16_t kNumericShortFormat = 0x8000;
constexpr uint16_t kNumericSpecialFormat = 0xC000;

constexpr uint16_t kNumericNan = 0xC000;
constexpr uint16_t kNumericPositiveInfinity = 0xD000;

constexpr uint16_t kNumericLongSignMask = 0x4000;
constexpr uint16_t kNumericShortSignMask = 0x2000;
constexpr uint16_t kNumericShortWeightSignMask = 0x0040;
constexpr uint16_t kNumericShortWeightMask = 0x003F;

constexpr int kNumericBase = 10'000;
constexpr int kDecimalDigitsPerWord = 4;
// One decimal digit is reserved for the sticky digit that decode_numeric may append.
constexpr int kMaxDigitWords = (Decimal::kMaxDigits - 1) / kDecimalDigitsPerWord;

}  // namespace

DecodedNumber decode_numeric(Datum datum) {
  std::string_view bytes = get_bytes(datum);
  const auto read_word = [&] {
    const auto word = load<uint16_t>(bytes.data());
    bytes.remove_prefix(sizeof(word));
    return word;
  };
  const uint16_t header = read_word();
  if ((header & kNumericFormatMask) == kNumericSpecialFormat) {
    const double infinity = header == kNumericPositiveInfinity ? HUGE_VAL : -HUGE_VAL;
    return {{}, true, header == kNumericNan ? NAN : infinity};
  }
  const bool is_short = (header & kNumericFormatMask) == kNumericShortFormat;
  const bool is_negative =
      (header & (is_short ? kNumericShortSignMask : kNumericLongSignMask)) != 0;
  const int weight =
      is_short ? (header & kNumericShortWeightMask) - (header & kNumericShortWeightSignMask)
               : static_cast<int16_t>(read_word());

  Decimal value{0, kDecimalDigitsPerWord * (weight + 1)};
  for (int i = 0; i < kMaxDigitWords && !bytes.empty(); ++i) {
    value = {value.digits * kNumericBase + read_word(), value.exponent - kDecimalDigitsPerWord};
  }
  // The last word is never zero, so any unread words add to the magnitude. A final sticky digit of
  // 1 records that, so that later rounding does not mistake the value for a tie.
  const bool is_exact = bytes.empty();
  if (!is_exact) value = {value.digits * 10 + 1, value.exponent - 1};
  if (is_negative) value.digits = -value.digits;
  return {value, is_exact, std::nullopt};
}

}  // namespace dtree::pg
