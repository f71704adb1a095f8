// The entry point of training: turns collected rows into a model.
#pragma once

#include <optional>

#include "common/thread_pool.h"
#include "dataset/row_collector.h"
#include "model/model.h"

namespace dtree {

// Returns no model if no row has a target. `mistyped_features` receives the result of
// find_mistyped_text_features(), which needs the categories of unused features that the returned
// model no longer has.
std::optional<Model> train_model(const RowCollector& collector, ThreadPool& thread_pool,
                                 std::vector<ExcludedColumn>* mistyped_features = nullptr);

// Throws if the option "class_weight" gives a positive weight to a label that no row has.
void check_weighted_labels_occur(const RowCollector& collector);

}  // namespace dtree
