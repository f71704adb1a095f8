// Small hand-built models for the tests of src/model and of the binary format.
#pragma once

#include <string>
#include <vector>

#include "common/error.h"
#include "model/model.h"

namespace dtree::test::sample_model {

// Returns a regressor of four rows, with the targets 0, 2, 10 and 10. Its features are the integer
// "x" and the text "color". The nodes are:
//
//   0: x <= 5                 mean 5.5, variance 20.75
//     1: color in {"red"}     mean 1, variance 1
//       2: leaf               value 0
//       3: leaf               value 2
//     4: leaf                 value 10, two rows
inline Model make_regressor() {
  Model model;
  model.task = Task::kRegression;
  model.criterion = Criterion::kSquaredError;
  model.target = {"y", ColumnType::kDouble, "double precision"};
  model.row_count = 4;
  model.options = "{}";
  model.features.resize(2);
  static_cast<Column&>(model.features[0]) = {"x", ColumnType::kInteger, "integer"};
  model.features[0].range = {1, 9};
  static_cast<Column&>(model.features[1]) = {"color", ColumnType::kText, "text"};
  model.features[1].is_categorical = true;
  for (const char* color : {"green", "red"}) model.features[1].categories.add(color);
  Tree& tree = model.trees.emplace_back();
  tree.category_sets.add(make_category_set({1}));
  tree.nodes = {{5, 4, 0}, {0, 3, 1, true}, {}, {}, {}};
  tree.stats = {{4, 4, 20.75, 5.5}, {2, 2, 1, 1}, {1, 1, 0, 0}, {1, 1, 0, 2}, {2, 2, 0, 10}};
  return model;
}

// Returns a classification forest with one tree of the same shape, which has statistics for its
// leaves only. Leaf 2 has the label "no", leaf 3 has "yes", and leaf 4 has one row of each.
inline Model make_forest() {
  Model model = make_regressor();
  model.task = Task::kClassification;
  model.method = Method::kForest;
  model.criterion = Criterion::kGini;
  model.target = {"y", ColumnType::kText, "text"};
  for (const char* label : {"no", "yes"}) model.labels.add(label);
  Tree& tree = model.trees[0];
  tree.stats = {{}, {}, {1, 1}, {1, 1}, {2, 2}};
  using List = std::vector<ClassProbability>;
  for (const List& list : {List{{0, 1}}, List{{1, 1}}, List{{0, 0.5}, {1, 0.5}}}) {
    tree.probabilities.push_back(list);
  }
  return model;
}

// Returns the message of the Error that `function` throws, or an empty string if it throws none.
template <typename Function>
std::string get_error_message(Function function) {
  try {
    function();
  } catch (const Error& error) {
    return error.message();
  }
  return "";
}

}  // namespace dtree::test::sample_model
