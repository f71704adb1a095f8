// Accumulates predictions and actual targets, and computes the metrics that dtree.evaluate returns.
// Each row may be scored by a different model.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/contingency_table.h"
#include "metrics/prediction_codec.h"
#include "model/model.h"

namespace dtree {

class Evaluation {
 public:
  void skip_row() { ++skipped_row_count_; }

  // Selects the model that scored the rows added from now on.
  void set_model(const Model& model);
  void add_classification_row(std::span<const ClassProbability> probabilities, uint32_t predicted,
                              std::string_view actual);
  void add_regression_row(double predicted, double actual);

  void write(ByteWriter& writer) const;
  void merge(ByteReader& reader);

  std::string format_json() const;

 private:
  struct Moments {
    double row_count = 0;
    // This is the first actual value. Subtracting it keeps precision when targets have a large
    // offset.
    double origin = 0;
    // The mean is relative to `origin`.
    double mean = 0;
    double sum_squared_deviations = 0;
    double sum_squared_errors = 0;
    double sum_absolute_errors = 0;

    void merge(const Moments& other);
  };

  void set_task(Task task);
  uint32_t intern_label(std::string_view label);
  void add_outcome(std::span<const ClassProbability> probabilities, uint32_t predicted,
                   uint32_t actual, std::span<const uint32_t> label_codes, uint64_t row_count);

  std::optional<Task> task_;
  uint64_t skipped_row_count_ = 0;
  Moments moments_;

  // Holds the labels of all models and rows, in order of first appearance.
  Dictionary labels_{Tracked::kYes};
  // Maps a label index of the current model to its code in labels_.
  TrackedVector<uint32_t> label_codes_;
  // An outcome is a prediction together with the actual label. Each value of this table is an
  // encoded prediction, and each label is the code of the actual label.
  ContingencyTable outcomes_;
  PredictionEncoder encoder_;
};

struct ThresholdCurvePoint {
  double threshold;
  uint64_t true_positives;
  uint64_t false_positives;
  uint64_t true_negatives;
  uint64_t false_negatives;
};

// Calls `emit` for each distinct score in ascending order, counting rows with a score of at least
// that threshold as positive. The values of `table` are the keys of the scores, and its label is
// empty for negative rows.
void compute_threshold_curve(const ContingencyTable& table,
                             const std::function<void(const ThresholdCurvePoint&)>& emit);

}  // namespace dtree
