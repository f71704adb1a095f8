// Implements rules, which returns one row for each leaf, with the conditions that lead to it.
#include "binding/model_cache.h"
#include "io/sql_condition.h"
#include "pg/result_set.h"

namespace dtree::pg {
namespace {

void add_rule_rows(const RuleFormatter& formatter, int32_t tree_index, ResultSet& result) {
  const Model& model = formatter.model();
  const Tree& tree = model.trees[tree_index];
  const bool has_probabilities = model.has_node_probabilities();
  for_each_leaf(tree, [&](NodeIndex leaf, std::span<const Condition> conditions) {
    const auto get_predicted_label_probability = [&] {
      return tree.get_probability(leaf, model.get_node_label(tree, leaf));
    };
    result.add_row(tree_index, static_cast<int32_t>(leaf), formatter.format_rule(conditions),
                   format_sql_rule(formatter, conditions), model.get_displayed_label(tree, leaf),
                   make_optional_if(has_probabilities, get_predicted_label_probability),
                   make_optional_if(!has_probabilities, [&] { return tree.stats[leaf].value; }),
                   get_known_row_count(tree.stats[leaf].sample_count));
  });
}

}  // namespace

DTREE_FUNCTION(rules) {
  const auto loaded = load_model(PG_GETARG_DATUM(0));
  ResultSet result(fcinfo);
  for (int32_t tree_index = 0; tree_index < std::ssize(loaded->model.trees); ++tree_index)
    add_rule_rows(loaded->formatter, tree_index, result);
  return 0;
}

}  // namespace dtree::pg
