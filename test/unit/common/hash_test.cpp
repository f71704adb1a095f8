#include "common/hash.h"

#include <gtest/gtest.h>

namespace dtree::test::common_hash {

// Stored models contain the digest, so the algorithm must not change. These are xxHash's published
// values for empty input.
TEST(Hash, MatchesXxh3ReferenceValues) {
  EXPECT_EQ(compute_hash(""), 0x2D06800538D394C2);
  EXPECT_EQ(compute_digest(""), (Digest{0x6001C324468D497F, 0x99AA06D3014798D8}));
}

}  // namespace dtree::test::common_hash
