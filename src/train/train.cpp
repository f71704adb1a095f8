#include "train/train.h"

#include "common/error.h"
#include "dataset/mistyped_text.h"
#include "dataset/training_set.h"
#include "model/prune.h"
#include "train/cart.h"
#include "train/ensemble.h"

namespace dtree {

std::optional<Model> train_model(const RowCollector& collector, ThreadPool& thread_pool,
                                 std::vector<ExcludedColumn>* mistyped_features) {
  const TrainingConfig& config = collector.config();
  if (collector.rows().size() == 0) {
    if (!collector.has_zero_weight_rows()) return std::nullopt;
    throw Error(ErrorCode::kInvalidArgument, "every row has weight 0")
        .with_hint("Give some rows a positive weight in {}.",
                   config.weight ? fmt::format("column \"{}\"", config.weight->name)
                                 : "the option \"class_weight\"");
  }

  Model model;
  model.task = config.task;
  model.method = config.options.method;
  model.target = config.target;
  model.row_count = collector.rows().size();
  model.skipped_row_count = collector.skipped_row_count();
  model.excluded_columns = config.excluded_columns;
  model.options = config.options.effective_options;

  const TrainingSet set = build_training_set(collector, thread_pool, model);
  model.is_weighted = set.is_weighted();
  if (config.options.method == Method::kTree) {
    train_tree(set, config, thread_pool, model);
  } else {
    train_ensemble(set, config, thread_pool, model);
  }
  // The best tuned values are already in model.options. Removing "tune" makes the stored options
  // valid arguments for another training call.
  if (!config.options.candidates.empty())
    model.options = merge_json_objects(model.options, R"({"tune": null})");
  if (mistyped_features != nullptr)
    *mistyped_features = find_mistyped_text_features(model, config.options.categorical);
  clear_unused_feature_values(model);
  return model;
}

void check_weighted_labels_occur(const RowCollector& collector) {
  const TrainingConfig& config = collector.config();
  if (collector.rows().size() == 0) return;
  for (const auto& [label, weight] : config.class_weight) {
    const Dictionary& labels = collector.rows().dictionary(config.target.field);
    if (weight == 0 || labels.find(label)) continue;
    std::vector<std::string> sorted_labels = labels.copy_texts();
    std::ranges::sort(sorted_labels);
    throw Error(ErrorCode::kInvalidArgument,
                R"(option "class_weight" references label "{}", which no row has)",
                truncate_text(label))
        .with_detail("The labels are {}.", format_quoted_list(sorted_labels))
        .with_suggestions(label, sorted_labels);
  }
}

}  // namespace dtree
