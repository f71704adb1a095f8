#include "train/oob_metrics.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::train_oob_metrics {

TEST(OobPredictions, AverageOnlyTheTreesThatPredictedARow) {
  EnsembleFixture fixture(make_cyclic_table(Task::kRegression, ColumnType::kInteger, 4, 4,
                                            [](size_t /*x*/) { return 1; }));
  OobPredictions predictions(fixture.dataset, 4);
  Tree tree;
  tree.stats = {{}, {.value = 2}, {.value = 6}};
  predictions.add_tree(tree, std::vector<LeafAssignment>{{0, 1, 0}, {3, 1, 0}});
  predictions.add_tree(tree, std::vector<LeafAssignment>{{0, 2, 1}});
  predictions.average_scores();
  EXPECT_EQ(predictions.get_scores(0)[0], 4);
  EXPECT_EQ(predictions.get_scores(3)[0], 2);
  const std::string metrics = predictions.compute_metrics(fixture.thread_pool);
  for (const char* expected : {R"("rows":2)", R"("mse":5)", R"("mae":2)"})
    EXPECT_NE(metrics.find(expected), std::string::npos) << metrics;
}

}  // namespace dtree::test::train_oob_metrics
