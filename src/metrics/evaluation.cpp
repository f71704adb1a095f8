#include "metrics/evaluation.h"

#include <algorithm>
#include <array>
#include <map>

#include "common/error.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/limits.h"
#include "metrics/loss.h"

namespace dtree {
namespace {

// The rows can have labels that no model was trained on, so this exceeds kMaxClasses.
constexpr size_t kMaxLabelCount = 10 * kMaxClasses;

struct ClassCounts {
  double correct_count = 0;
  double actual_count = 0;
  double predicted_count = 0;
};

void add_confusion_metrics(const Dictionary& labels,
                           const std::map<std::pair<uint32_t, uint32_t>, uint64_t>& confusion,
                           Json& metrics) {
  std::vector<ClassCounts> counts(labels.size());
  const std::vector<std::string> names = labels.copy_texts();
  Json& matrix = metrics["confusion"] = Json::Object();
  // With up to 100 labels, the confusion matrix also lists its zero entries.
  for (size_t i = 0; names.size() <= 100 && i < names.size() * names.size(); ++i) {
    matrix[names[i / names.size()]][names[i % names.size()]] = 0;
  }
  for (const auto& [pair, row_count] : confusion) {
    const auto [actual, predicted] = pair;
    matrix[names[actual]][names[predicted]] = row_count;
    counts[actual].actual_count += static_cast<double>(row_count);
    counts[predicted].predicted_count += static_cast<double>(row_count);
    if (actual == predicted) counts[actual].correct_count = static_cast<double>(row_count);
  }
  ClassCounts total;
  double recall_sum = 0;
  double present_class_count = 0;
  for (size_t label = 0; label < counts.size(); ++label) {
    const auto [correct_count, actual_count, predicted_count] = counts[label];
    metrics["classes"][names[label]] = {
        {"precision", correct_count / predicted_count},
        {"recall", correct_count / actual_count},
        {"f1", 2 * correct_count / (actual_count + predicted_count)},
        {"support", static_cast<uint64_t>(actual_count)}};
    total = {total.correct_count + correct_count, total.actual_count + actual_count, 0};
    if (actual_count == 0) continue;
    recall_sum += correct_count / actual_count;
    ++present_class_count;
  }
  metrics["rows"] = static_cast<uint64_t>(total.actual_count);
  metrics[get_name(Metric::kAccuracy)] = total.correct_count / total.actual_count;
  metrics[get_name(Metric::kBalancedAccuracy)] = recall_sum / present_class_count;
}

void add_classification_metrics(const Dictionary& labels, const ContingencyTable& table,
                                Json& metrics) {
  std::vector<ClassProbability> probabilities;
  const auto read_outcome = [&](size_t index, uint32_t begin_label, uint32_t end_label) {
    const auto [prediction, actual, row_count] = table[index];
    decode_probabilities(prediction, begin_label, end_label, probabilities);
    return LabeledPrediction{probabilities, load<uint32_t>(actual.data()),
                             static_cast<double>(row_count)};
  };
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> confusion;
  std::array<std::pair<Metric, double>, 2> losses{{{Metric::kLogLoss, 0}, {Metric::kBrier, 0}}};
  for (size_t i = 0; i < table.size(); ++i) {
    check_for_interrupts();
    const LabeledPrediction outcome = read_outcome(i, 0, labels.size());
    confusion[{outcome.actual, decode_predicted_label(table[i].value)}] += table[i].row_count;
    for (auto& [metric, sum] : losses)
      sum += outcome.weight *
             ClassLoss(metric, outcome.probabilities, 0, labels.size())(outcome.actual);
  }
  add_confusion_metrics(labels, confusion, metrics);
  for (const auto& [metric, sum] : losses)
    metrics[get_name(metric)] = sum / metrics["rows"].get_number();
  // The codes depend on the order of the rows, so the bytewise greater label is the positive one.
  const uint32_t positive_label = labels.size() == 2 && labels[0] > labels[1] ? 0 : 1;
  metrics[get_name(Metric::kRocAuc)] =
      compute_roc_auc(table.size(), read_outcome, labels.size(), positive_label);
}

}  // namespace

void Evaluation::set_model(const Model& model) {
  set_task(model.task);
  label_codes_.clear();
  for (uint32_t label = 0; label < model.labels.size(); ++label) {
    label_codes_.push_back(intern_label(model.labels[label]));
  }
}

void Evaluation::add_classification_row(std::span<const ClassProbability> probabilities,
                                        uint32_t predicted, std::string_view actual) {
  add_outcome(probabilities, predicted, intern_label(actual), label_codes_, 1);
}

void Evaluation::add_regression_row(double predicted, double actual) {
  moments_.merge({1, actual, 0, 0, compute_regression_loss(Metric::kMse, predicted, actual),
                  compute_regression_loss(Metric::kMae, predicted, actual)});
}

void Evaluation::Moments::merge(const Moments& other) {
  if (other.row_count == 0) return;
  if (row_count == 0) origin = other.origin;
  const double mean_difference = (other.origin - origin) + other.mean - mean;
  const double other_fraction = other.row_count / (row_count + other.row_count);
  sum_squared_deviations +=
      other.sum_squared_deviations + mean_difference * mean_difference * row_count * other_fraction;
  mean += mean_difference * other_fraction;
  row_count += other.row_count;
  sum_squared_errors += other.sum_squared_errors;
  sum_absolute_errors += other.sum_absolute_errors;
}

void Evaluation::write(ByteWriter& writer) const {
  writer.write_uint64(task_ ? 1 + static_cast<uint64_t>(*task_) : 0);
  writer.write_uint64(skipped_row_count_);
  writer.write_bytes(as_bytes(moments_));
  writer.write_uint64(labels_.size());
  for (uint32_t code = 0; code < labels_.size(); ++code) writer.write_bytes(labels_[code]);
  outcomes_.write(writer);
}

void Evaluation::merge(ByteReader& reader) {
  if (const uint64_t task = reader.read_uint64(); task > 0) set_task(static_cast<Task>(task - 1));
  skipped_row_count_ += reader.read_uint64();
  moments_.merge(load<Moments>(reader.read_bytes().data()));
  std::vector<uint32_t> label_codes(reader.read_uint64());
  for (uint32_t& code : label_codes) code = intern_label(reader.read_bytes());
  std::vector<ClassProbability> probabilities;
  ContingencyTable::read_entries(reader, [&](const ContingencyTable::Entry& entry) {
    check_for_interrupts();
    decode_probabilities(entry.value, 0, label_codes.size(), probabilities);
    add_outcome(probabilities, decode_predicted_label(entry.value),
                label_codes[load<uint32_t>(entry.label.data())], label_codes, entry.row_count);
  });
}

std::string Evaluation::format_json() const {
  Json metrics = {{"rows", static_cast<uint64_t>(moments_.row_count)},
                  {"rows_skipped", skipped_row_count_}};
  if (task_ == Task::kClassification) add_classification_metrics(labels_, outcomes_, metrics);
  if (task_ != Task::kRegression) return metrics.dump();
  for (const Metric metric : {Metric::kMse, Metric::kRmse, Metric::kMae, Metric::kR2}) {
    const double loss =
        metric == Metric::kMae ? moments_.sum_absolute_errors : moments_.sum_squared_errors;
    metrics[get_name(metric)] = convert_loss_to_score(
        metric, loss / moments_.row_count, moments_.sum_squared_deviations / moments_.row_count);
  }
  return metrics.dump();
}

void Evaluation::set_task(Task task) {
  if (task_.value_or(task) != task) {
    throw Error(ErrorCode::kInvalidArgument,
                "cannot evaluate classifiers and regressors in one group")
        .with_hint("Add the model's name to GROUP BY.");
  }
  task_ = task;
}

uint32_t Evaluation::intern_label(std::string_view label) {
  const uint32_t code = labels_.add(label);
  if (code < kMaxLabelCount) return code;
  throw Error(ErrorCode::kLimitExceeded, "the target column has more than {} distinct labels",
              kMaxLabelCount)
      .with_hint("Check that it contains the labels that the model was trained on.");
}

void Evaluation::add_outcome(std::span<const ClassProbability> probabilities, uint32_t predicted,
                             uint32_t actual, std::span<const uint32_t> label_codes,
                             uint64_t row_count) {
  outcomes_.add(encoder_.encode(probabilities, predicted, label_codes), as_bytes(actual),
                row_count);
}

void compute_threshold_curve(const ContingencyTable& table,
                             const std::function<void(const ThresholdCurvePoint&)>& emit) {
  TrackedVector<std::pair<Key, uint32_t>> sorted_scores;
  ThresholdCurvePoint point{};
  for (uint32_t i = 0; i < table.size(); ++i) {
    sorted_scores.emplace_back(load<Key>(table[i].value.data()), i);
    (table[i].label.empty() ? point.false_positives : point.true_positives) += table[i].row_count;
  }
  sort_interruptibly(sorted_scores);
  for (size_t i = 0; i < sorted_scores.size(); ++i) {
    point.threshold = decode_double_key(sorted_scores[i].first);
    if (i == 0 || sorted_scores[i].first != sorted_scores[i - 1].first) emit(point);
    const auto [score, label, row_count] = table[sorted_scores[i].second];
    (label.empty() ? point.false_positives : point.true_positives) -= row_count;
    (label.empty() ? point.true_negatives : point.false_negatives) += row_count;
  }
}

}  // namespace dtree
