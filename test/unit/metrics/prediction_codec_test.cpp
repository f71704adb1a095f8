#include "metrics/prediction_codec.h"

#include <gtest/gtest.h>

namespace dtree::test::metrics_prediction_codec {

TEST(PredictionCodec, RoundTripsDenseAndSparseLayouts) {
  const std::vector<ClassProbability> probabilities{{0, 0.25}, {1, 0.75}};
  PredictionEncoder encoder;
  std::vector<ClassProbability> decoded;
  for (const auto& [first_code, expected_size] : {std::pair(1U, 4U + 2 * 8), {90U, 4U + 2 * 12}}) {
    const std::string_view bytes = encoder.encode(probabilities, 0, std::array{first_code, 0U});
    EXPECT_EQ(bytes.size(), expected_size);
    EXPECT_EQ(decode_predicted_label(bytes), first_code);
    decode_probabilities(bytes, 0, 100, decoded);
    EXPECT_EQ(find_probability(decoded, first_code), 0.25);
    EXPECT_EQ(find_probability(decoded, 0), 0.75);
    decode_probabilities(bytes, 1, 100, decoded);
    EXPECT_EQ(decoded.size(), 1);
  }
}

}  // namespace dtree::test::metrics_prediction_codec
