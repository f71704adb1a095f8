#include "dataset/row_collector.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "training_fixture.h"

namespace dtree::test::dataset_row_collector {

TEST(RowCollector, DropsRowsOfWeightZeroAcrossMerges) {
  Table table = make_sequence_table(Task::kClassification, {0, 1, 1, 2});
  table.weights = {1, 0, 2, 1};
  const auto collector = collect_table(table, R"("class_weight": {"2": 0})", 3);
  EXPECT_EQ(collector->rows().size(), 2U);
  EXPECT_TRUE(collector->has_zero_weight_rows());
}

TEST(RowCollector, RejectsInvalidWeightsAndTargets) {
  Table table = make_sequence_table(Task::kRegression, {-1});
  EXPECT_THROW(collect_table(table, R"("method": "boost", "loss": "poisson")"), Error);
  for (const double weight : {-1.0, 1.0 * NAN, HUGE_VAL}) {
    table.weights = {weight};
    EXPECT_THROW(collect_table(table, ""), Error) << weight;
  }
}

}  // namespace dtree::test::dataset_row_collector
