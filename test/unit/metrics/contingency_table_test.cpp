#include "metrics/contingency_table.h"

#include <gtest/gtest.h>

namespace dtree::test::metrics_contingency_table {

TEST(ContingencyTable, CountsPairsAndMergesSerializedTables) {
  ContingencyTable table;
  table.add("ab", "c");
  table.add("a", "bc", 2);
  std::string bytes;
  ByteWriter writer([&](std::string_view part) { bytes += part; });
  table.write(writer);
  ByteReader reader(bytes);
  table.merge(reader);
  ASSERT_EQ(table.size(), 2);
  EXPECT_EQ(table[0].value, "ab");
  EXPECT_EQ(table[0].row_count, 2);
  EXPECT_EQ(table[1].label, "bc");
  EXPECT_EQ(table[1].row_count, 4);
}

// These are the counts of the outlook feature in Quinlan's weather data.
TEST(ContingencyTable, MatchesTextbookStatistics) {
  ContingencyTable table;
  table.add("sunny", "yes", 2);
  table.add("sunny", "no", 3);
  table.add("overcast", "yes", 4);
  table.add("rain", "yes", 3);
  table.add("rain", "no", 2);
  EXPECT_NEAR(compute_label_impurity(table, Criterion::kGini), 2 * 9 * 5 / 196.0, 1e-15);
  EXPECT_NEAR(compute_label_impurity(table, Criterion::kEntropy), 0.9403, 1e-4);
  EXPECT_NEAR(compute_information_gain(table), 0.2467, 1e-4);
}

}  // namespace dtree::test::metrics_contingency_table
