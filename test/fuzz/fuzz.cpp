// The libFuzzer entry point for every parser; the variable FUZZ_TARGET selects one. Each model that
// a parser accepts is then scored, explained and exported.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "../unit/table.h"
#include "common/error.h"
#include "explain/counterfactual.h"
#include "explain/tree_shap.h"
#include "io/binary_codec.h"
#include "io/binary_merge.h"
#include "io/info.h"
#include "io/lightgbm.h"
#include "io/model_header.h"
#include "io/model_json.h"
#include "io/parsing.h"
#include "io/sql_export.h"
#include "io/text_export.h"
#include "io/xgboost.h"
#include "model/prune.h"
#include "plot/decision_regions.h"
#include "plot/tree_pictures.h"
#include "predict/predictor.h"

namespace dtree::test {
namespace {

// Replaces PostgreSQL's type input functions, which the core cannot call.
FeatureValue parse_feature_value(const Column& column, std::string_view text) {
  const double number = try_parse_number<double>(text).value_or(0);
  return convert_number(is_number(column.type) ? column.type : ColumnType::kInteger, number);
}

std::string format_model_json(const Model& model) {
  TextWriter writer;
  write_model_json(model, writer);
  return writer.text();
}

void score_row(const Model& model, const std::vector<FeatureValue>& values) {
  const auto get_value = [&](size_t feature) { return values[feature]; };
  const PredictorFactory factory(model);
  const auto predictor = factory.make_predictor<decltype(get_value)>();
  const Prediction prediction = predictor->predict(get_value);
  const uint32_t label = model.is_classifier() ? model.predict_label(prediction.probabilities) : 0;
  const RuleFormatter formatter(model, make_plain_text_style());
  formatter.format_explanation(prediction, {});
  std::vector<double> contributions;
  TreeShap(model).compute_contributions(values, label, contributions);
  rank_contributions(contributions);
  DecisionPath path;
  trace_path(model.trees[0], get_value, path);
  formatter.format_explanation(model.trees[0], path);
  if (!model.is_ensemble() && model.is_classifier())
    find_counterfactual(model, get_value, 0, std::vector<bool>(values.size()));
  if (!values.empty() && model.features[0].categories.size() < 100)
    compute_regions(model, 0, std::nullopt, values);
}

void exercise_model(const std::string& model_bytes) {
  const Model model = decode_model(model_bytes);
  std::vector<FeatureValue> values(model.features.size(), kMissingValue);
  score_row(model, values);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = {model.features[i].categories.size() > 0 ? 0 : FeatureValue::kOtherCategory};
  score_row(model, values);

  const RuleFormatter formatter(model, make_plain_text_style());
  TextWriter writer;
  for (const auto write : {write_text, write_dot, write_svg})
    write(formatter, model.trees.back(), kMaxDepth, writer);
  write_sql(formatter, std::nullopt, writer);
  if (model.is_classifier()) write_sql(formatter, 0, writer);
  for_each_leaf(model.trees[0], [&](NodeIndex /*leaf*/, std::span<const Condition> conditions) {
    formatter.format_rule(conditions);
  });
  format_info_json(model);
  format_model_json(model);
  model.compute_importances();
  if (model.method == Method::kForest) merge_encoded_forests({model_bytes, model_bytes});
  if (!model.is_ensemble())
    decode_model(
        encode_model(prune_model(model, compute_pruning_path(model.trees[0]).back().alpha / 2)));
}

// Trains a regressor and a classifier. `options` can request any amount of work, so training is
// cancelled after 3000 interrupt checks.
void fuzz_options(std::string_view options) {
  for (const int class_count : {0, 2}) {
    try {
      int check_count = 0;
      const Model model = train_test_model(
          make_random_table({60, class_count, false, true, true}, 1), std::string(options), 1, 1,
          {[&] { return ++check_count > 3000; },
           [](const Progress& /*progress*/) {
             throw Error(ErrorCode::kLimitExceeded, "cancelled");
           }});
      if (model.trees.size() < 20 && !model.trees.empty()) exercise_model(encode_model(model));
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kInvalidModel)
        std::abort();  // Training must never produce an invalid model.
    }
  }
}

// `input` is the model file, optionally followed by a zero byte and the options.
template <auto kImport>
void fuzz_importer(std::string_view input) {
  const std::string_view text = pop_token(input, '\0');
  exercise_model(kImport(text, input.empty() ? "{}" : input));
}

// UBJSON contains zero bytes, so here the options come first, and the file follows a zero byte.
void fuzz_ubjson(std::string_view input) {
  const std::string_view options = pop_token(input, '\0');
  exercise_model(import_xgboost(input, options.empty() ? "{}" : options));
}

void write_seeds(const std::filesystem::path& directory) {
  int seed_count = 0;
  const auto write_seed = [&](const char* target, std::string_view bytes) {
    std::filesystem::create_directories(directory / target);
    std::ofstream(directory / target / fmt::format("seed-{}", seed_count++)) << bytes;
  };
  for (
      const char* options :
      {R"("max_depth": 2, "class_weight": null, "exclude": ["few"], "categorical": "skewed")",
       R"("cv": 2, "tune": {"min_samples_leaf": [9, 0.3]}, "ccp_alpha": "cv", "cv_group": "kind")",
       R"("method": "forest", "n_trees": 8, "max_leaf_nodes": 4, "max_features": "sqrt", "subsample": 0.5)",
       R"("method": "boost", "n_trees": 2, "max_depth": 2, "l2": 0, "max_bins": 9, "early_stopping": false)"}) {
    write_seed("options", options);
    for (const int class_count : {0, 2, 3}) {
      const Model model = train_test_model(
          make_random_table({60, class_count, class_count == 2, true, true}, 2), options);
      write_seed("model", encode_model(model).substr(kHeaderBytes));
      write_seed("json", format_model_json(model));
    }
  }
  write_seed(
      "options",
      R"("method": "boost", "n_trees": 3, "loss": "quantile", "quantile": 0.1, "monotone": {"real": -1}, "cv_time": "double")");
  write_seed(
      "options",
      R"("class_weight": {"1": 9}, "criterion": "entropy", "metric": "roc_auc", "seed": 1, "weight": "price")");
}

void (*fuzz_target)(std::string_view);

}  // namespace

// libFuzzer fixes the function names, and calls them from one thread.
// NOLINTBEGIN(readability-identifier-naming,concurrency-mt-unsafe)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  if (const char* directory = std::getenv("FUZZ_SEEDS")) write_seeds(directory);
  set_memory_limit(size_t{256} << 20);
  const std::map<std::string, void (*)(std::string_view)> targets{
      {"model", [](std::string_view body) { exercise_model(add_header(body, kFormatVersion)); }},
      {"json",
       [](std::string_view json) { exercise_model(parse_model_json(json, parse_feature_value)); }},
      {"xgboost", fuzz_importer<import_xgboost>},
      {"ubjson", fuzz_ubjson},
      {"lightgbm", fuzz_importer<import_lightgbm>},
      {"options", fuzz_options}};
  const char* name = std::getenv("FUZZ_TARGET");
  fuzz_target = targets.at(name != nullptr ? name : "model");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  try {
    fuzz_target({bytes, size});
  } catch (const Error&) {
    // Rejecting the input with an Error is correct behavior.
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming,concurrency-mt-unsafe)

}  // namespace dtree::test
