#include "train/cart.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::train_cart {

TEST(Cart, AutomaticSizingPrunesIsolatedLabelNoise) {
  std::vector<double> labels(200);
  std::fill_n(labels.begin(), 100, 1);
  for (size_t row = 10; row < labels.size(); row += 20) labels[row] = 1 - labels[row];
  const Table table = make_sequence_table(Task::kClassification, labels);

  const Model automatic = train_test_model(table);
  EXPECT_TRUE(automatic.cv.has_value());
  EXPECT_EQ(automatic.trees[0].leaf_count(), 2U);

  const Model unpruned = train_test_model(table, R"("ccp_alpha": 0)");
  EXPECT_FALSE(unpruned.cv.has_value());
  EXPECT_EQ(unpruned.trees[0].leaf_count(), 22U);
}

}  // namespace dtree::test::train_cart
