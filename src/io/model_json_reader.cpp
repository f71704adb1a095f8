// Parses the output of to_json. It checks only what is necessary to encode the model safely, and
// leaves all other validation to encode_and_validate.
#include "common/interrupt.h"
#include "common/limits.h"
#include "io/binary_codec.h"
#include "io/json_document.h"
#include "io/model_json.h"
#include "io/parsing.h"

namespace dtree {
namespace {

class JsonModelReader {
 public:
  explicit JsonModelReader(const ParseFeatureValue& parse_value) : parse_value_(parse_value) {}

  Model read_model(JsonCursor json) && {
    check_format_version(json["format_version"].get_integer(1, UINT32_MAX));
    read_metadata(json);
    json["features"].check_size(0, kMaxFeatures);
    model_.features =
        json["features"].map_items([&](JsonCursor item) { return read_feature(item); });
    category_sets_ = json["category_sets"].map_items(read_category_set);
    json["trees"].check_size(1, model_.is_ensemble() ? kMaxTrees : 1);
    model_.trees = json["trees"].map_items([&](JsonCursor item) { return read_tree(item); });
    return std::move(model_);
  }

 private:
  // An absent flag is false.
  static bool read_flag(JsonCursor object, std::string_view key) {
    const auto member = object.find(key);
    return member && member->get_boolean();
  }

  static Dictionary read_dictionary(JsonCursor array, size_t max_size) {
    array.check_size(0, max_size);
    Dictionary dictionary;
    for (size_t i = 0; i < array.size(); ++i) {
      const JsonCursor item = array.get_item(i);
      if (dictionary.add(item.get_text()) != i) item.reject_value("a unique value");
    }
    return dictionary;
  }

  static Column read_column(JsonCursor json) {
    return {std::string(json["name"].get_text()), json["type"].get_enum(kLastColumnType),
            std::string(json["type_name"].get_text())};
  }

  static CvScore read_cv_score(JsonCursor json) {
    return {json["mean"].get_double(), json["deviation"].get_double()};
  }

  static CvRecord read_cv_record(JsonCursor json) {
    return {json["metric"].get_enum(Metric::kR2), json["scheme"].get_enum(FoldScheme::kTime),
            static_cast<uint32_t>(json["folds"].get_integer(0, UINT32_MAX)),
            json["trials"].map_items([](JsonCursor item) {
              return CvCandidate{std::string(item["options"].get_text()), read_cv_score(item)};
            }),
            json["by_alpha"].map_items([](JsonCursor item) {
              return AlphaScore{item["alpha"].get_double(), read_cv_score(item)};
            })};
  }

  static CategorySet read_category_set(JsonCursor array) {
    std::vector<uint32_t> codes = array.map_items(
        [](JsonCursor item) { return static_cast<uint32_t>(item.get_integer(0, INT32_MAX)); });
    if (std::ranges::adjacent_find(codes, std::greater_equal()) != codes.end())
      array.reject("category codes must be strictly ascending");
    return make_category_set(std::move(codes));
  }

  void read_metadata(JsonCursor json) {
    model_.task = json["task"].get_enum(Task::kRegression);
    model_.method = json["method"].get_enum(Method::kBoost);
    model_.criterion = json["criterion"].get_enum(Criterion::kSquaredError);
    model_.link = json["link"].get_enum(Link::kLog1p);
    model_.target = read_column(json["target"]);
    model_.labels = read_dictionary(json["labels"], kMaxClasses);
    model_.row_count = json["rows"].get_integer(0, INT64_MAX);
    model_.skipped_row_count = json["rows_skipped"].get_integer(0, INT64_MAX);
    model_.is_weighted = read_flag(json, "weighted");
    model_.is_smoothed = read_flag(json, "smoothed");
    model_.is_imported = read_flag(json, "imported");
    model_.options = json["options"].get_text();
    model_.base_scores =
        json["base_scores"].map_items([](JsonCursor item) { return item.get_double(); });
    model_.excluded_columns = json["left_out"].map_items([](JsonCursor item) {
      return ExcludedColumn{std::string(item["column"].get_text()),
                            std::string(item["reason"].get_text())};
    });
    if (const auto threshold = json.find("threshold")) {
      model_.decision_threshold = {static_cast<uint32_t>((*threshold)["label"].get_integer(0, 1)),
                                   (*threshold)["p"].get_double()};
    }
    if (const auto cv_record = json.find("cv")) model_.cv = read_cv_record(*cv_record);
    if (const auto oob_metrics = json.find("oob")) model_.oob_metrics = oob_metrics->get_text();
  }

  Threshold read_threshold(const Feature& feature, JsonCursor json) const {
    const FeatureValue value =
        is_ordered(feature.type) ? parse_value_(feature, json.get_text()) : kMissingValue;
    if (value.is_missing) json.reject_value("a non-missing value of an ordered feature");
    // A value of key - 0.5 is stored as the threshold (key - 1) + 0.5.
    return {value.key - static_cast<int>(value.is_at_most_key_minus_half),
            value.is_at_most_key_minus_half};
  }

  std::optional<KeyRange> read_range(const Feature& feature,
                                     std::optional<JsonCursor> bounds) const {
    if (!bounds) return std::nullopt;
    return KeyRange{read_threshold(feature, bounds->get_item(0)).key,
                    read_threshold(feature, bounds->get_item(1)).key};
  }

  Feature read_feature(JsonCursor json) const {
    Feature feature;
    static_cast<Column&>(feature) = read_column(json);
    feature.missing_count = json["missing"].get_integer(0, INT64_MAX);
    feature.has_infrequent_categories = read_flag(json, "pools_rare");
    feature.range = read_range(feature, json.find("range"));
    feature.missing_value_range = read_range(feature, json.find("missing_values"));
    if (const auto categories = json.find("categories")) {
      feature.is_categorical = true;
      feature.categories = read_dictionary(*categories, INT32_MAX);
    }
    return feature;
  }

  Tree read_tree(JsonCursor json) {
    Tree tree;
    tree.output_index = static_cast<uint32_t>(json["output"].get_integer(0, kMaxClasses));
    tree.weight = json["vote"].get_double();
    const JsonCursor nodes = json["nodes"];
    std::vector<bool> is_split;
    for (size_t i = 0; i < nodes.size(); ++i) {
      check_for_interrupts();
      const JsonCursor node = nodes.get_item(i);
      is_split.push_back(node.find("feature").has_value());
      tree.nodes.push_back(is_split.back() ? read_split(node, tree) : Node());
      // An ensemble stores statistics for its leaves only.
      const bool has_stats = !is_split.back() || !model_.is_ensemble();
      tree.stats.push_back(has_stats ? read_node_stats(node, tree) : NodeStats());
    }
    if (!link_children(tree.nodes, is_split))
      nodes.reject("the nodes must form exactly one tree in preorder");
    return tree;
  }

  Node read_split(JsonCursor json, Tree& tree) {
    Node node;
    node.feature =
        static_cast<uint16_t>(json["feature"].get_integer(0, std::ssize(model_.features) - 1));
    node.missing_left = json["missing_left"].get_boolean();
    const Feature& feature = model_.features[node.feature];
    node.is_categorical = feature.is_categorical;
    if (feature.is_categorical) {
      const CategorySet& set =
          category_sets_[json["category_set"].get_integer(0, std::ssize(category_sets_) - 1)];
      if (!set->empty() && set->back() >= feature.categories.size()) {
        json.reject(
            fmt::format("the category set contains code {}, but feature {} has {} categories",
                        set->back(), node.feature, feature.categories.size()));
      }
      // A single tree stores a copy of the set for each split, so a small input can encode to a
      // large model.
      if (!model_.is_ensemble())
        check_model_size(category_set_bytes_ += set->size() * sizeof(uint32_t));
      node.operand = tree.category_sets.add(set);
      return node;
    }
    const auto threshold_json = json.find("threshold");
    const Threshold threshold =
        threshold_json ? read_threshold(feature, *threshold_json) : kInfiniteThreshold;
    node.operand = threshold.key;
    node.adds_half = threshold.adds_half;
    return node;
  }

  // Also appends the node's class probabilities to `tree`, if the model has them.
  NodeStats read_node_stats(JsonCursor json, Tree& tree) const {
    const auto impurity = json.find("impurity");
    if (model_.has_node_probabilities()) {
      const JsonCursor probabilities = json["shares"];
      probabilities.check_size(0, model_.labels.size());
      tree.probabilities.push_back(probabilities.map_items([&](JsonCursor pair) {
        return ClassProbability{
            static_cast<uint32_t>(pair.get_item(0).get_integer(0, model_.labels.size() - 1)),
            pair.get_item(1).get_double()};
      }));
    }
    return {static_cast<uint32_t>(json["samples"].get_integer(0, kMaxRows)),
            json["weight"].get_double(), impurity ? impurity->get_double() : 0,
            model_.has_node_probabilities() ? 0 : json["value"].get_double()};
  }

  const ParseFeatureValue& parse_value_;
  Model model_;
  std::vector<CategorySet> category_sets_;
  size_t category_set_bytes_ = 0;
};

}  // namespace

std::string parse_model_json(std::string_view json, const ParseFeatureValue& parse_value) {
  const std::string description = "model JSON";
  // The document is a temporary, so that it is freed before the model is encoded.
  Model model = JsonModelReader(parse_value).read_model(JsonDocument(json, description).root());
  return encode_and_validate(std::move(model), description);
}

}  // namespace dtree
