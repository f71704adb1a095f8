#include "train/tree_validation.h"

#include <gtest/gtest.h>

#include "model/prune.h"
#include "training_fixture.h"

namespace dtree::test::train_tree_validation {

TEST(TreeValidator, MatchesRowByRowScoresOfEachPrunedTree) {
  for (const Metric metric : {Metric::kMse, Metric::kBrier, Metric::kRocAuc}) {
    const Table table =
        make_random_table({120, metric == Metric::kMse ? 0 : 3, true, true, true}, 1);
    TrainingFixture fixture(table);
    const Tree full_tree = train_test_model(table, R"("max_depth": 6)").trees[0];
    const Tree tree =
        prune_nodes(full_tree, [](NodeIndex /*node*/, int depth) { return depth >= 4; });
    TreeValidator validator(fixture.set, fixture.all_rows, metric, fixture.thread_pool);
    validator.route_rows(full_tree);
    validator.group_rows_by_leaf(tree);
    const std::vector<double> alphas{0, 0.02, 100};
    const std::vector<double> scores =
        validator.compute_scores(tree, compute_collapse_alphas(tree), alphas);

    for (size_t i = 0; i < alphas.size(); ++i) {
      const Tree pruned = prune_tree(tree, alphas[i]);
      const auto predict = [&](size_t row) {
        NodeIndex index = 0;
        while (!pruned.nodes[index].is_leaf()) {
          const Node& node = pruned.nodes[index];
          index = pruned.goes_left(node, fixture.set.get_value(row, node.feature)) ? index + 1
                                                                                   : node.right;
        }
        return metric == Metric::kMse ? Prediction{{}, pruned.stats[index].value}
                                      : Prediction{pruned.probabilities[index], 0};
      };
      EXPECT_NEAR(scores[i],
                  ValidationSet(fixture.set, fixture.all_rows, metric).compute_score(predict),
                  1e-12);
    }
  }
}

}  // namespace dtree::test::train_tree_validation
