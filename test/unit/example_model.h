// A small model that is built by hand, so that tests can state their expected results directly.
#pragma once

#include <vector>

#include "model/model.h"

namespace dtree::test {

// Returns this classifier of the target "approved", with the labels "no" and "yes":
//
//   0: age <= 30          10 rows
//   1:   no                4 rows
//   2:   color = 'blue'    6 rows
//   3:     no              2 rows
//   4:     yes             4 rows
inline Model make_example_model() {
  Model model;
  model.target = {"approved", ColumnType::kText, "text"};
  for (const char* label : {"no", "yes"}) model.labels.add(label);
  model.features.resize(2);
  static_cast<Column&>(model.features[0]) = {"age", ColumnType::kInteger, "integer"};
  model.features[0].range = {20, 60};
  static_cast<Column&>(model.features[1]) = {"color", ColumnType::kText, "text"};
  model.features[1].is_categorical = true;
  for (const char* category : {"blue", "green", "red"}) model.features[1].categories.add(category);

  Tree& tree = model.trees.emplace_back();
  tree.nodes.resize(5);
  tree.nodes[0] = {.operand = 30, .right = 2, .feature = 0};
  tree.nodes[2] = {.operand = tree.category_sets.add(make_category_set({0})),
                   .right = 4,
                   .feature = 1,
                   .is_categorical = true};
  tree.stats = {{10, 10, 0.48}, {4, 4}, {6, 6, 4.0 / 9}, {2, 2}, {4, 4}};
  using Probabilities = std::vector<ClassProbability>;
  for (const Probabilities& probabilities :
       {Probabilities{{0, 0.6}, {1, 0.4}}, Probabilities{{0, 1}},
        Probabilities{{0, 1.0 / 3}, {1, 2.0 / 3}}, Probabilities{{0, 1}}, Probabilities{{1, 1}}})
    tree.probabilities.push_back(probabilities);
  return model;
}

}  // namespace dtree::test
