#include "train/ensemble.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::train_ensemble {

TEST(Ensemble, TrainsWithTheBestTunedCandidate) {
  const Table table =
      make_cyclic_table(Task::kRegression, ColumnType::kInteger, 200, 8, std::identity());
  for (const std::string method : {"forest", "boost"}) {
    const Model model = train_test_model(
        table, R"("n_trees": 10, "tune": {"max_depth": [1, 3]}, "method": ")" + method + '"');
    const CvRecord record = model.cv.value_or(CvRecord());
    ASSERT_EQ(record.candidates.size(), 2);
    EXPECT_EQ(record.candidates[0].options, R"({"max_depth":3})");
    EXPECT_EQ(std::ranges::max(model.trees[0].compute_depths()), 3);
  }
}

}  // namespace dtree::test::train_ensemble
