#include "learner/subset_search.h"

#include <gtest/gtest.h>

namespace dtree::test::learner_subset_search {

TEST(SubsetSearch, VisitsEachPartitionOnceAndMovesTheBestToTheFront) {
  std::vector<int> groups{1, 2, 4, 8};
  std::multiset<int> visited_sums;
  int sum = 0;
  const size_t subset_size = find_best_subset<int>(groups, [&](int group, bool is_added) {
    sum += is_added ? group : -group;
    visited_sums.insert(sum);
    return sum == 6;
  });
  EXPECT_EQ(visited_sums, (std::multiset{1, 2, 3, 4, 5, 6, 7}));
  groups.resize(subset_size);
  EXPECT_EQ(groups, (std::vector{2, 4}));
}

TEST(SubsetSearch, MissingGroupDoesNotCountTowardsTheLimit) {
  EXPECT_TRUE(can_enumerate_subsets(11, true));
  EXPECT_FALSE(can_enumerate_subsets(11, false));
}

}  // namespace dtree::test::learner_subset_search
