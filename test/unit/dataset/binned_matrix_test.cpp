#include "dataset/binned_matrix.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::dataset_binned_matrix {

TEST(BinnedMatrix, BothLayoutsMatchTheValuesAtTileAndTaskBoundaries) {
  for (const size_t row_count : {127, 128, 129, 8193}) {
    Table table =
        make_cyclic_table(Task::kRegression, ColumnType::kInteger, row_count, 10, std::identity());
    table.features[0].values[3] = NAN;
    EnsembleFixture fixture(table);
    const std::vector<BinnedMatrix::ColumnBinning> columns{{0, 3, {2, 6}}, {0, 2, {4}}};
    for (const auto order : {std::span<const RowIndex>(), {fixture.dataset.source_rows}}) {
      const BinnedMatrix matrix(fixture.training_set, columns, order, 5, fixture.thread_pool);
      for (size_t row = 0; row < row_count; ++row) {
        const double value = table.features[0].values[order.empty() ? row : order[row]];
        ASSERT_EQ(matrix.get_column(0)[row], std::isnan(value) ? 3 : (value > 2) + (value > 6));
        ASSERT_EQ(matrix.get_column(1)[row], std::isnan(value) ? 2 : (value > 4));
        for (const size_t column : {0, 1})
          ASSERT_EQ(matrix.get_row(row)[column], matrix.get_column(column)[row]);
      }
    }
  }
}

}  // namespace dtree::test::dataset_binned_matrix
