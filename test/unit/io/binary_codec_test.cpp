#include "io/binary_codec.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "common/error.h"
#include "io/info.h"
#include "io/model_header.h"
#include "io/text_export.h"
#include "table.h"

namespace dtree::test::io_binary_codec {

std::string encode_small_model(int class_count) {
  return encode_model(train_test_model(make_random_table({60, class_count, true, true, true}, 3),
                                       R"("max_depth": 3)"));
}

RC_GTEST_PROP(BinaryCodec, RoundTripsExactly, (uint64_t seed, bool is_weighted)) {
  const TableSpec spec{80, *rc::gen::element(0, 2, 5), is_weighted, true, true};
  const std::string bytes = encode_model(train_test_model(make_random_table(spec, seed)));
  RC_ASSERT(encode_model(decode_model(bytes)) == bytes);
}

TEST(BinaryCodec, RejectsEveryTruncationAndEveryChangedByte) {
  const std::string bytes = encode_small_model(3);
  for (size_t offset = 0; offset < bytes.size(); ++offset) {
    std::string mutated = bytes;
    mutated[offset] ^= 0x10;
    EXPECT_THROW(decode_model(mutated), Error) << offset;
    EXPECT_THROW(decode_model(bytes.substr(0, offset)), Error) << offset;
  }
}

TEST(BinaryCodec, MutatedBodyIsRejectedOrPrintable) {
  int rejected_count = 0;
  int accepted_count = 0;
  for (const int class_count : {0, 3}) {
    const std::string body = encode_small_model(class_count).substr(kHeaderBytes);
    for (size_t offset = 0; offset < body.size(); ++offset) {
      for (const int flipped_bits : {0x01, 0x04, 0x80, 0xFF}) {
        std::string mutated = body;
        mutated[offset] = static_cast<char>(mutated[offset] ^ flipped_bits);
        try {
          const Model model = decode_model(add_header(mutated, kFormatVersion));
          TextWriter writer;
          write_text(RuleFormatter(model, make_plain_text_style()), model.trees[0], kMaxDepth,
                     writer);
          accepted_count += static_cast<int>(!format_info_json(model).empty());
        } catch (const Error& error) {
          rejected_count += static_cast<int>(error.code() == ErrorCode::kInvalidModel);
        }
      }
    }
  }
  EXPECT_EQ(accepted_count + rejected_count,
            4 * (encode_small_model(0).size() + encode_small_model(3).size() - 2 * kHeaderBytes));
  EXPECT_GT(rejected_count, 1000);
}

}  // namespace dtree::test::io_binary_codec
