#include "train/options.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/error.h"
#include "common/option_value.h"

namespace dtree {
namespace {

void require_option_task(const OptionValue& value, Task task, Task required_task,
                         std::string_view hint) {
  if (task == required_task) return;
  throw Error(ErrorCode::kInvalidArgument, "option \"{}\" does not apply to {}", value.name(),
              get_name(task))
      .with_hint("{}", hint);
}

Criterion parse_criterion_option(const OptionValue& value, Task task) {
  if (task == Task::kRegression) return value.parse_enum({Criterion::kSquaredError});
  return value.parse_enum({Criterion::kGini, Criterion::kEntropy});
}

Metric parse_metric_option(const OptionValue& value, Task task) {
  using enum Metric;
  if (task == Task::kRegression) return value.parse_enum({kMse, kRmse, kMae, kR2});
  return value.parse_enum({kBrier, kLogLoss, kRocAuc, kAccuracy, kBalancedAccuracy});
}

Loss parse_loss_option(const OptionValue& value, Task task) {
  require_option_task(value, task, Task::kRegression,
                      "A boosted classifier always minimises the log loss.");
  return value.parse_enum(
      {Loss::kSquaredError, Loss::kAbsoluteError, Loss::kQuantile, Loss::kPoisson});
}

double parse_max_features_option(OptionValue& value) {
  if (value.equals("sqrt")) return Options::kSquareRoot;
  // Only its decimal point distinguishes the fraction 1.0 from the count 1. Its canonical form is
  // "all", because JSON comparisons equate the two numbers.
  Json& json = value.json();
  if (coerce_to_number(json) == 1 && json.dump().find('.') != std::string::npos) json = "all";
  if (value.equals("all")) return kMaxOptionInteger;
  return value.parse_count_or_fraction(1, "feature", R"(, or "sqrt" or "all")");
}

std::map<std::string, int> parse_monotone_option(OptionValue& value) {
  constexpr std::string_view kValidValues =
      R"(objects that map columns to 1 (increasing) or -1 (decreasing), such as {"income": 1})";
  if (!value.json().is_object()) value.reject(kValidValues);
  std::map<std::string, int> directions;
  for (const auto& [column, constraint] : value.json().members()) {
    const double direction = constraint == "increasing"   ? 1
                             : constraint == "decreasing" ? -1
                                                          : coerce_to_number(constraint);
    if (direction != 0 && std::abs(direction) != 1) value.reject(kValidValues);
    directions[column] = static_cast<int>(direction);
  }
  value.json() = directions;
  return directions;
}

void parse_class_weight_option(OptionValue& value, Task task, Options& options) {
  require_option_task(value, task, Task::kClassification,
                      "To weight rows, set option \"weight\" to a column name.");
  options.balances_classes = value.equals("balanced");
  if (options.balances_classes) return;
  const std::string valid_values = fmt::format(
      R"("balanced" or an object that maps labels to weights from 0 to {})", kMaxMagnitude);
  if (!value.json().is_object()) value.reject(valid_values);
  for (const auto& [label, weight_json] : value.json().members()) {
    const double weight = coerce_to_number(weight_json);
    if (!(weight >= 0 && weight <= kMaxMagnitude)) value.reject(valid_values);
    options.class_weight[label] = weight;
  }
  value.json() = options.class_weight;
}

struct OptionSpec {
  // The three kNotFor flags are consecutive bits in the order of Method.
  enum Flag : uint8_t {
    kTunable = 1,
    kLimitsSize = 2 | kTunable,
    kRequestsCv = 4,
    kNotForTree = 8,
    kNotForForest = 16,
    kNotForBoosting = 32,
    kOnlyForTree = kNotForForest | kNotForBoosting,
    kOnlyForBoosting = kNotForTree | kNotForForest,
  };

  std::string_view name;
  uint8_t flags;
  void (*parse)(OptionValue& value, Task task, Options& options);

  bool has_flag(Flag flag) const { return (flags & flag) == flag; }
  bool applies_to(Method method) const {
    return (flags & kNotForTree << static_cast<int>(method)) == 0;
  }
};

// The statements can use the parameters `value`, `task` and `options`.
#define DTREE_PARSER(...)                                             \
  []([[maybe_unused]] OptionValue& value, [[maybe_unused]] Task task, \
     [[maybe_unused]] Options& options) { __VA_ARGS__; }

// Error messages list the options in this order.
std::span<const OptionSpec> get_option_specs() {
  using enum OptionSpec::Flag;
  // clang-format off
  static constexpr auto kSpecs = std::to_array<OptionSpec>({
      {"method", 0,
       DTREE_PARSER(options.method =
                        value.parse_enum({Method::kTree, Method::kForest, Method::kBoost}))},
      {"criterion", kTunable | kNotForBoosting,
       DTREE_PARSER(options.criterion = parse_criterion_option(value, task))},
      {"max_depth", kLimitsSize,
       DTREE_PARSER(options.max_depth = static_cast<int>(value.parse_integer(1, kMaxDepth));
                    options.has_max_depth = true)},
      {"min_samples_split", kLimitsSize,
       DTREE_PARSER(options.min_samples_split = value.parse_count_or_fraction(2, "row"))},
      {"min_samples_leaf", kLimitsSize,
       DTREE_PARSER(options.min_samples_leaf = value.parse_count_or_fraction(1, "row"))},
      {"max_leaf_nodes", kLimitsSize,
       DTREE_PARSER(options.max_leaf_nodes = value.parse_integer(2))},
      {"min_impurity_decrease", kLimitsSize | kOnlyForTree,
       DTREE_PARSER(options.min_impurity_decrease = value.parse_nonnegative())},
      {"ccp_alpha", kLimitsSize | kOnlyForTree,
       DTREE_PARSER(options.prunes_by_cv = value.equals("cv");
                    if (options.prunes_by_cv) return;
                    options.ccp_alpha = value.parse_nonnegative(", or \"cv\""))},
      {"n_trees", kTunable | kNotForTree,
       DTREE_PARSER(options.n_trees = value.parse_integer(1, kMaxTrees))},
      {"max_features", kTunable | kNotForTree,
       DTREE_PARSER(options.max_features = parse_max_features_option(value))},
      {"subsample", kTunable | kNotForTree,
       DTREE_PARSER(options.subsample = value.parse_fraction(/*allows_one=*/true))},
      {"max_bins", kNotForTree, DTREE_PARSER(options.max_bins = value.parse_integer(2, 255))},
      {"learning_rate", kTunable | kOnlyForBoosting,
       DTREE_PARSER(options.learning_rate = value.parse_fraction(/*allows_one=*/true))},
      {"l2", kTunable | kOnlyForBoosting,
       DTREE_PARSER(options.l2 = std::min(value.parse_nonnegative(), kMaxMagnitude))},
      {"early_stopping", kOnlyForBoosting,
       DTREE_PARSER(options.early_stopping = value.parse_boolean())},
      {"loss", kOnlyForBoosting, DTREE_PARSER(options.loss = parse_loss_option(value, task))},
      {"quantile", kOnlyForBoosting,
       DTREE_PARSER(options.quantile = value.parse_fraction(/*allows_one=*/false))},
      {"monotone", kOnlyForBoosting, DTREE_PARSER(options.monotone = parse_monotone_option(value))},
      {"features", 0, DTREE_PARSER(options.features = value.parse_column_list())},
      {"exclude", 0, DTREE_PARSER(options.exclude = value.parse_column_set())},
      {"categorical", 0, DTREE_PARSER(options.categorical = value.parse_column_set())},
      {"min_category_rows", 0, DTREE_PARSER(options.min_category_rows = value.parse_integer(1))},
      {"weight", 0, DTREE_PARSER(options.weight = value.parse_column_name())},
      {"class_weight", 0, DTREE_PARSER(parse_class_weight_option(value, task, options))},
      {"cv", kRequestsCv, DTREE_PARSER(options.cv = value.parse_integer(2, kMaxFolds))},
      {"tune", kRequestsCv, DTREE_PARSER()},  // parse_tuning_grid runs after the other options.
      {"metric", kRequestsCv, DTREE_PARSER(options.metric = parse_metric_option(value, task))},
      {"cv_time", 0, DTREE_PARSER(options.cv_time = value.parse_column_name())},
      {"cv_group", 0, DTREE_PARSER(options.cv_group = value.parse_column_name())},
      {"seed", 0, DTREE_PARSER(options.seed = value.parse_integer(0))},
  });
  // clang-format on
  return kSpecs;
}

#undef DTREE_PARSER

// Throws if the option `name` does not exist or does not apply to `method`.
const OptionSpec& get_option_spec(const std::string& name, Method method) {
  const std::span<const OptionSpec> specs = get_option_specs();
  const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
  if (spec != specs.end() && spec->applies_to(method)) return *spec;
  std::vector<std::string> valid_names;
  for (const OptionSpec& other_spec : specs) {
    if (other_spec.applies_to(method)) valid_names.emplace_back(other_spec.name);
  }
  const std::string detail = fmt::format(R"(Valid options for method "{}" are {}.)",
                                         get_name(method), format_quoted_list(valid_names));
  if (spec == specs.end()) {
    throw Error(ErrorCode::kInvalidArgument, "unknown option \"{}\"", truncate_text(name))
        .with_detail("{}", detail)
        .with_hint("{}",
                   method == Method::kTree
                       ? R"(Methods "forest" and "boost" have more options, such as "n_trees".)"
                       : "Use one of the listed options.")
        .with_suggestions(name, valid_names);
  }
  const Method supported_method = spec->applies_to(Method::kTree)     ? Method::kTree
                                  : spec->applies_to(Method::kForest) ? Method::kForest
                                                                      : Method::kBoost;
  throw Error(ErrorCode::kInvalidArgument, R"(option "{}" does not apply to method "{}")", name,
              get_name(method))
      .with_detail("{}", detail)
      .with_hint(R"(Remove the option, or set "method" to "{}".)", get_name(supported_method));
}

// Stores one option in `options`, and returns its canonical value. A null `value` has no effect.
Json apply_option(Task task, const std::string& name, Json value, Options& options) {
  const OptionSpec& spec = get_option_spec(name, options.method);
  if (value.is_null()) return value;
  OptionValue option_value(spec.name, value);
  spec.parse(option_value, task, options);
  options.has_size_limit |= spec.has_flag(OptionSpec::kLimitsSize);
  options.is_cv_requested |= spec.has_flag(OptionSpec::kRequestsCv);
  return value;
}

// Sets the defaults that depend on `task` and on the method, and returns those that a model
// records. They include no size limit, because the absence of limits selects automatic sizing.
Json apply_default_options(Task task, Options& options) {
  if (task == Task::kRegression) {
    options.criterion = Criterion::kSquaredError;
    options.metric = Metric::kRmse;
  }
  Json defaults = {{"method", get_name(options.method)}, {"seed", options.seed}};
  if (options.method == Method::kBoost) {
    defaults["early_stopping"] = options.early_stopping;
    if (task == Task::kRegression) defaults["loss"] = get_name(options.loss);
  } else {
    defaults["criterion"] = get_name(options.criterion);
  }
  if (options.method != Method::kTree) {
    options.min_samples_leaf = 0;
    options.min_category_rows = 2;
    defaults["max_bins"] = options.max_bins;
  }
  defaults["min_category_rows"] = options.min_category_rows;
  return defaults;
}

// Validates `grid`, the value of "tune", and rewrites its values in canonical form.
void parse_tuning_grid(Task task, const Json& user_options, Json& grid, Options& options) {
  if (!grid.is_object() || grid.members().empty()) {
    OptionValue("tune", grid)
        .reject(R"(objects that map options to arrays, such as {"max_depth": [3, 5, 8]})");
  }
  size_t candidate_count = 1;
  for (auto& [name, values] : grid.members()) {
    const OptionSpec& spec = get_option_spec(name, options.method);
    if (!spec.has_flag(OptionSpec::kTunable)) {
      throw Error(ErrorCode::kInvalidArgument, "option \"{}\" cannot be tuned", name)
          .with_hint("Train once for each value, with option \"cv\", and compare the scores.");
    }
    if (!user_options.get_member(name).is_null()) {
      throw Error(ErrorCode::kInvalidArgument, "option \"{}\" cannot be both set and tuned", name)
          .with_hint("Remove it from the top-level options or from option \"tune\".");
    }
    if (!values.is_array() || values.items().empty()) {
      throw Error(ErrorCode::kInvalidArgument, R"(invalid value for "{}" in option "tune": {})",
                  name, truncate_text(values.dump()))
          .with_hint("Specify an array of at least one candidate value.");
    }
    candidate_count *= values.items().size();
    if (candidate_count > kMaxCandidates) {
      throw Error(ErrorCode::kLimitExceeded, "option \"tune\" has more than {} combinations",
                  kMaxCandidates)
          .with_hint("Search a coarse grid first, then a fine grid around its best candidate.");
    }
    // In a grid, null means "no limit", so even a null value disables automatic sizing.
    options.has_size_limit |= spec.has_flag(OptionSpec::kLimitsSize);
    for (Json& value : values.items()) {
      Options scratch_options;
      scratch_options.method = options.method;
      value = apply_option(task, name, value, scratch_options);
    }
  }
}

// Returns the Cartesian product of `grid`. The alphabetically last option varies fastest.
std::vector<Options> expand_tuning_grid(Task task, const Json& grid, const Options& base_options) {
  std::vector<Json> combinations(1, Json::Object());
  for (const auto& [name, values] : grid.members()) {
    std::vector<Json> extended_combinations;
    for (const Json& combination : combinations) {
      for (const Json& value : values.items())
        extended_combinations.emplace_back(combination)[name] = value;
    }
    combinations = std::move(extended_combinations);
  }
  std::vector<Options> candidates(combinations.size(), base_options);
  for (size_t i = 0; i < candidates.size(); ++i) {
    for (const auto& [name, value] : combinations[i].members())
      apply_option(task, name, value, candidates[i]);
    candidates[i].tuned_options = combinations[i].dump();
  }
  return candidates;
}

}  // namespace

Options parse_options(Task task, std::string_view json) {
  const Json user_options = parse_options_object(json);
  Options options;
  // The method comes first, because it determines the valid options and their defaults.
  apply_option(task, "method", user_options.get_member("method"), options);
  Json effective_options = apply_default_options(task, options);
  for (const auto& [name, value] : user_options.members()) {
    Json canonical_value = apply_option(task, name, value, options);
    if (!canonical_value.is_null()) effective_options[name] = std::move(canonical_value);
  }
  if (!user_options.get_member("quantile").is_null() && options.loss != Loss::kQuantile) {
    throw Error(ErrorCode::kInvalidArgument,
                R"(option "quantile" requires option "loss" to be "quantile")")
        .with_hint(R"(Add "loss": "quantile" to a regressor's options.)");
  }
  if (options.cv_time && options.cv_group) {
    throw Error(ErrorCode::kInvalidArgument,
                R"(options "cv_time" and "cv_group" cannot be used together)")
        .with_hint("Choose the one that matches how the model will be used.");
  }
  if (!user_options.get_member("tune").is_null()) {
    Json& grid = effective_options["tune"];
    parse_tuning_grid(task, user_options, grid, options);
    for (const auto& [name, values] : grid.members()) effective_options.erase(name);
    options.candidates = expand_tuning_grid(task, grid, options);
  }
  options.effective_options = effective_options.dump();
  return options;
}

int64_t resolve_row_count(double count_or_fraction, size_t row_count) {
  return static_cast<int64_t>(count_or_fraction < 1
                                  ? std::ceil(count_or_fraction * static_cast<double>(row_count))
                                  : count_or_fraction);
}

std::string_view get_name(Loss loss) {
  return std::array{"squared_error", "absolute_error", "quantile", "poisson"}.at(
      static_cast<size_t>(loss));
}

std::string merge_json_objects(const std::string& object, const std::string& changes) {
  Json merged = Json::parse(object);
  const Json parsed_changes = Json::parse(changes);
  for (const auto& [name, value] : parsed_changes.members()) {
    if (value.is_null()) {
      merged.erase(name);
    } else {
      merged[name] = value;
    }
  }
  return merged.dump();
}

std::string set_json_numbers(const std::string& object,
                             const std::map<std::string, double>& numbers) {
  Json merged = Json::parse(object);
  for (const auto& [name, number] : numbers) {
    const bool is_integer = number == std::floor(number) && number < kMaxOptionInteger;
    merged[name] = is_integer ? Json(static_cast<uint64_t>(number)) : Json(number);
  }
  return merged.dump();
}

}  // namespace dtree
