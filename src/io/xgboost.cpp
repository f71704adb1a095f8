// Imports XGBoost's JSON and UBJSON files.
//
// A tree is a set of parallel arrays, indexed by node. XGBoost converts feature values to 32-bit
// floats, and sends a value left if it is less than the threshold. dtree tests "less or equal", so
// it stores the key before the threshold's. XGBoost sends the listed categories of a split right,
// and dtree sends them left, so the children of a categorical split are swapped.
#include "io/xgboost.h"

#include <array>
#include <cmath>

#include "common/interrupt.h"
#include "common/json.h"
#include "common/limits.h"
#include "common/math.h"
#include "io/importer.h"
#include "io/json_document.h"
#include "io/parsing.h"
#include "io/ubjson_reader.h"
#include "io/xgboost_attributes.h"

namespace dtree {
namespace xgboost {
namespace {

using enum Link;
constexpr auto kObjectives = std::to_array<SourceObjective>({
    {"reg:squarederror", kIdentity},
    {"reg:linear", kIdentity},
    {"reg:squaredlogerror", kIdentity},
    {"reg:squaredlog1perror", kLog1p},
    {"reg:expectileerror", kIdentity},
    {"reg:pseudohubererror", kIdentity},
    {"reg:absoluteerror", kIdentity},
    {"reg:quantileerror", kIdentity},
    {"rank:pairwise", kIdentity},
    {"rank:ndcg", kIdentity},
    {"rank:map", kIdentity},
    {"binary:logitraw", kIdentity},
    {"reg:logistic", kLogit},
    {"count:poisson", kLog},
    {"reg:gamma", kLog},
    {"reg:tweedie", kLog},
    {"survival:cox", kLog},
    {"survival:aft", kLog},
    {"binary:logistic", kLogit, Task::kClassification},
    {"multi:softprob", kSoftmax, Task::kClassification},
    {"multi:softmax", kSoftmax, Task::kClassification},
});

// This is the major, minor and patch number of the release that wrote the file.
using Version = std::array<int64_t, 3>;

// XGBoost always writes "version". A file without it is read by the rules of the latest release.
Version read_version(JsonCursor root) {
  const auto array = root.find("version");
  if (!array) return {INT32_MAX, 0, 0};
  Version version{};
  for (size_t i = 0; i < version.size(); ++i)
    version[i] = array->get_item(i).get_integer(0, INT32_MAX);
  return version;
}

// Returns 0 if `object` has no member `key`.
int64_t read_optional_count(JsonCursor object, std::string_view key, int64_t max = INT32_MAX) {
  const auto member = object.find(key);
  return member ? member->get_integer(0, max) : 0;
}

// XGBoost clamps some base scores to at least this value, and probabilities to at most 1 minus it.
constexpr float kBaseScoreEpsilon = 1e-6F;

double compute_logit(float probability, Version version) {
  // Versions before 3.2 do not clamp. For those, only 0, 1 and subnormal values are clamped here,
  // to keep the logit finite.
  if (version >= Version{3, 2, 0} || !std::isnormal(probability) || probability == 1)
    probability = std::clamp(probability, kBaseScoreEpsilon, 1 - kBaseScoreEpsilon);
  // XGBoost computes the odds in 32 bits, which changes them by several percent near 1.
  return -deterministic_log(1 / probability - 1);
}

// Converts a base score, which is a prediction, to a raw score (XGBoost's "margin") as `version`
// does. Returns NaN if it is outside the range of the objective.
double compute_base_margin(float score, std::string_view objective, Link link, Version version) {
  if (!std::isfinite(score)) return NAN;
  if (link == kLogit || (objective == "binary:logitraw" && version <= Version{1, 3, 0}))
    return score >= 0 && score <= 1 ? compute_logit(score, version) : NAN;
  if (link == kLog1p) return score > -1 ? deterministic_log(1.0 + score) : NAN;
  if (link != kLog) return score;
  if (version >= Version{3, 5, 0} && objective != "reg:gamma" && objective != "survival:aft")
    score = std::max(score, kBaseScoreEpsilon);
  return score >= 0 ? deterministic_log(std::max<double>(score, 1e-300)) : NAN;
}

// "base_score" is a string that holds one number or, from version 3.1, a list of them.
std::vector<double> read_base_margins(JsonCursor json, std::string_view objective, Link link,
                                      Version version, size_t output_count) {
  std::string_view list = json.get_text();
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  std::vector<double> margins;
  while (!list.empty() && margins.size() <= output_count) {
    const std::string_view item = pop_token(list, ',');
    const float score = try_parse_number<float>(item).value_or(NAN);
    margins.push_back(compute_base_margin(score, objective, link, version));
    if (std::isnan(margins.back())) {
      json.reject(fmt::format(R"(value "{}" is out of range for objective "{}")",
                              truncate_text(item), objective));
    }
  }
  if (margins.size() != 1 && margins.size() != output_count)
    json.reject_value(fmt::format("one number, or one for each of {} outputs", output_count));
  margins.resize(output_count, margins[0]);
  return margins;
}

std::vector<std::string> read_feature_names(JsonCursor learner) {
  const size_t feature_count =
      read_optional_count(learner["learner_model_param"], "num_feature", kMaxFeatures);
  std::vector<std::string> names;
  if (const auto array = learner.find("feature_names"); array && array->size() > 0) {
    array->check_size(feature_count, feature_count);
    names = array->map_items([](JsonCursor name) { return std::string(name.get_text()); });
  }
  while (names.size() < feature_count) names.push_back(fmt::format("f{}", names.size()));
  return names;
}

// UBJSON has no unsigned type above 8 bits, so XGBoost stores the same bits in a signed type.
// `type` is the "type" member of the feature's encoding.
std::string format_integer_category(int64_t value, int64_t type) {
  constexpr int64_t kUint16 = 12;
  constexpr int64_t kUint32 = 14;
  constexpr int64_t kUint64 = 16;
  switch (type) {
    case kUint16: return fmt::to_string(static_cast<uint16_t>(value));
    case kUint32: return fmt::to_string(static_cast<uint32_t>(value));
    case kUint64: return fmt::to_string(static_cast<uint64_t>(value));
    default: return fmt::to_string(value);
  }
}

CategoryList read_numeric_categories(JsonCursor encoding) {
  const int64_t type = read_optional_count(encoding, "type");
  return {ColumnType::kNumeric, encoding["values"].map_items([&](JsonCursor value) {
            const auto integer = value.try_get_integer();
            return integer ? format_integer_category(*integer, type) : value.format_number();
          })};
}

// The names are concatenated in one byte array, which version 3.5 renamed to "utf8_bytes".
CategoryList read_text_categories(JsonCursor encoding, JsonCursor offsets) {
  const auto utf8_bytes = encoding.find("utf8_bytes");
  const JsonCursor bytes = utf8_bytes ? *utf8_bytes : encoding["values"];
  CategoryList categories;
  int64_t offset = 0;
  for (size_t i = 1; i < offsets.size(); ++i) {
    poll_interrupts(i);
    std::string& name = categories.names.emplace_back();
    const int64_t end_offset = offsets.get_item(i).get_integer(offset, INT32_MAX);
    for (; offset < end_offset; ++offset) {
      poll_interrupts(offset);
      name += static_cast<char>(bytes.get_item(offset).get_integer(-128, 255));
    }
  }
  return categories;
}

// For a pandas frame, versions 3.1 to 3.3 count the offsets and the array length in characters, so
// one non-ASCII character shifts all later names and truncates the last. For an Arrow table they
// count bytes, and the file does not record which it was. Later versions copy the damaged names
// when they save such a model again, which is detectable only if a name is not valid UTF-8.
bool is_unreliable_name(const std::string& name, Version version) {
  if (version >= Version{3, 4, 0}) return find_invalid_utf8(name).has_value();
  return std::ranges::any_of(name, [](char byte) { return (byte & 0x80) != 0; });
}

// `encodings` is the array "cats.enc", which exists from version 3.1 and has one item per feature.
void read_category_names(JsonCursor encodings, Version version, Importer& importer) {
  const size_t feature_count = std::min(importer.get_feature_count(), encodings.size());
  for (size_t feature = 0; feature < feature_count; ++feature) {
    const JsonCursor encoding = encodings.get_item(feature);
    const auto offsets = encoding.find("offsets");
    importer.reserve_category_memory(offsets ? offsets->size() : encoding["values"].size());
    CategoryList categories =
        offsets ? read_text_categories(encoding, *offsets) : read_numeric_categories(encoding);
    if (std::ranges::any_of(categories.names, [&](const std::string& name) {
          return is_unreliable_name(name, version);
        })) {
      importer.require_category_option(
          feature,
          "XGBoost 3.1 to 3.3 truncate and misalign the category names of a pandas column if one "
          "contains a non-ASCII character.");
    } else if (!categories.names.empty()) {
      importer.set_categories(feature, std::move(categories));
    }
  }
}

// Maps the index of each categorical split to its codes. Split i is node "categories_nodes"[i], and
// has "categories_sizes"[i] codes that start at offset "categories_segments"[i] of "categories".
std::map<size_t, std::vector<uint32_t>> read_split_categories(JsonCursor tree) {
  std::map<size_t, std::vector<uint32_t>> codes_by_node;
  const auto nodes = tree.find("categories_nodes");
  int64_t offset = 0;
  for (size_t i = 0; nodes && i < nodes->size(); ++i) {
    poll_interrupts(i);
    const JsonCursor all_codes = tree["categories"];
    std::vector<uint32_t>& codes = codes_by_node[nodes->get_item(i).get_integer(0, INT32_MAX)];
    // Segments must not overlap, so that the result is no larger than the input.
    offset = tree["categories_segments"].get_item(i).get_integer(offset, INT32_MAX);
    const int64_t end_offset =
        offset + tree["categories_sizes"].get_item(i).get_integer(0, INT32_MAX);
    for (; offset < end_offset; ++offset) {
      poll_interrupts(offset);
      codes.push_back(static_cast<uint32_t>(all_codes.get_item(offset).get_integer(0, INT32_MAX)));
    }
  }
  return codes_by_node;
}

// `marker` is XGBoost's parameter `missing`. Returns nullopt for NaN, which is always missing.
std::optional<KeyRange> compute_missing_value_range(double marker) {
  const FeatureValue value = convert_number(ColumnType::kReal, marker);
  return value.is_missing ? std::nullopt : std::optional(KeyRange{value.key, value.key});
}

void read_tree(JsonCursor tree, size_t output_index, float leaf_scale,
               std::optional<KeyRange> missing_value_range, Importer& importer) {
  if (read_optional_count(tree["tree_param"], "size_leaf_vector") > 1)
    importer.reject_unsupported("vector leaves");
  const JsonCursor left_children = tree["left_children"];
  const JsonCursor right_children = tree["right_children"];
  const JsonCursor split_indices = tree["split_indices"];
  const JsonCursor split_conditions = tree["split_conditions"];  // A leaf stores its value here.
  const JsonCursor default_left = tree["default_left"];
  const JsonCursor sum_hessian = tree["sum_hessian"];
  const auto split_types = tree.find("split_type");
  auto codes_by_node = read_split_categories(tree);
  const auto max_node = static_cast<int64_t>(left_children.size()) - 1;
  importer.add_tree(output_index, left_children.size(), [&](size_t node) -> SourceNode {
    const int64_t left_child = left_children.get_item(node).get_integer(-1, max_node);
    if (left_child < 0) {
      return SourceLeaf{0, sum_hessian.get_item(node).get_float(),
                        split_conditions.get_item(node).get_float() * leaf_scale};
    }
    SourceSplit split{static_cast<uint32_t>(left_child),
                      static_cast<uint32_t>(right_children.get_item(node).get_integer(0, max_node)),
                      static_cast<uint32_t>(split_indices.get_item(node).get_integer(0, INT32_MAX)),
                      default_left.get_item(node).get_boolean(), missing_value_range};
    if (split_types && split_types->get_item(node).get_boolean()) {
      split.left_codes = std::move(codes_by_node[node]);
      split.swap_children();
      return split;
    }
    const float threshold = split_conditions.get_item(node).get_float();
    if (std::isnan(threshold)) split_conditions.get_item(node).reject_value("a threshold");
    if (threshold == -HUGE_VALF) {
      // No value is below this threshold, so every value goes right. A stored split can only send
      // every value left, so the children are swapped.
      split.threshold = kInfiniteThreshold.key;
      split.swap_children();
    } else {
      split.threshold = encode_float_key(threshold) - 1;
    }
    return split;
  });
}

[[noreturn]] void reject_other_format(std::string_view format, const Importer& importer) {
  throw make_parse_error(importer.description(), fmt::format("the input is {}", format))
      .with_hint(R"(Write the model with save_model("model.json") or save_model("model.ubj").)");
}

// Throws a specific error for the formats that are commonly passed by mistake.
JsonFormat detect_format(std::string_view file, const Importer& importer) {
  if (is_ubjson_object(file)) return JsonFormat::kUbjson;
  if (file.starts_with("booster[") || file.starts_with("0:"))
    reject_other_format("the output of dump_model, which lacks the base score", importer);
  if (file.starts_with("binf")) reject_other_format("in the legacy binary format", importer);
  if (file.starts_with('\x80')) reject_other_format("a Python pickle", importer);
  if (file.starts_with("\\x7b")) {
    throw make_parse_error(importer.description(), "the input is the text form of a bytea value")
        .with_hint("Cast the argument to bytea.");
  }
  if (const auto offset = find_invalid_utf8(file)) {
    reject_other_format(fmt::format("neither UBJSON nor UTF-8 text (see byte {})", *offset),
                        importer);
  }
  return JsonFormat::kText;
}

JsonCursor get_learner(JsonCursor root, const Importer& importer) {
  if (root.is_array())
    reject_other_format("a JSON array, such as the output of dump_model", importer);
  const JsonCursor learner = root["learner"];
  if (learner.find("learner_train_param"))
    reject_other_format("the output of save_config, which has no trees", importer);
  return learner;
}

std::string import_model(std::string_view file, std::string_view options) {
  Importer importer("XGBoost", ColumnType::kReal, options);
  file = prepare_input(file, importer.description());
  const JsonDocument document(file, importer.description(), detect_format(file, importer));
  const JsonCursor learner = get_learner(document.root(), importer);
  const Version version = read_version(document.root());
  const JsonCursor gradient_booster = learner["gradient_booster"];
  const std::string_view booster_name = gradient_booster["name"].get_text();
  if (booster_name != "gbtree" && booster_name != "dart")
    importer.reject_unsupported(fmt::format("the booster \"{}\"", truncate_text(booster_name)));
  // A "dart" booster wraps a "gbtree" one. Dropout gives each tree a weight.
  const JsonCursor booster = gradient_booster.find("gbtree").value_or(gradient_booster)["model"];
  const auto tree_weights =
      (booster_name == "dart" ? gradient_booster : booster).find("weight_drop");

  const JsonCursor parameters = learner["learner_model_param"];
  if (read_optional_count(parameters, "num_target") > 1)
    importer.reject_unsupported("several targets");
  const size_t output_count =
      std::max<size_t>(1, read_optional_count(parameters, "num_class", kMaxClasses));
  const std::string_view objective = learner["objective"]["name"].get_text();
  const Link link = importer.set_objective(kObjectives, objective, output_count);
  importer.set_features(read_feature_names(learner));
  if (const auto categories = booster.find("cats"))
    read_category_names((*categories)["enc"], version, importer);

  const XgboostAttributes attributes(learner, importer);
  if (auto labels = importer.get_options().labels ? std::nullopt : attributes.read_class_labels())
    importer.set_labels(std::move(*labels));
  const std::optional<KeyRange> missing_value_range = compute_missing_value_range(
      importer.get_options().missing.value_or(attributes.get_missing_marker()));
  const size_t tree_count = attributes.select_tree_count(booster, output_count);
  for (size_t i = 0; i < tree_count; ++i) {
    const size_t output_index =
        booster["tree_info"].get_item(i).get_integer(0, static_cast<int64_t>(output_count) - 1);
    const float leaf_scale =
        tree_weights && tree_weights->size() > 0 ? tree_weights->get_item(i).get_float() : 1;
    read_tree(booster["trees"].get_item(i), output_index, leaf_scale, missing_value_range,
              importer);
  }
  return std::move(importer).finish(
      read_base_margins(parameters["base_score"], objective, link, version, output_count));
}

}  // namespace
}  // namespace xgboost

std::string import_xgboost(std::string_view file, std::string_view options) {
  return xgboost::import_model(file, options);
}

}  // namespace dtree
