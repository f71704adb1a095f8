#include "io/importer.h"

#include <set>

#include "common/interrupt.h"
#include "common/json.h"
#include "common/limits.h"
#include "io/parsing.h"
#include "model/renumber.h"

namespace dtree {
namespace {

// This is the memory of one code in a split's category set, including its renumbered copy.
constexpr size_t kBytesPerImportedCode = 16;
// This is the memory of one category name in a list, a sorted copy of that list and a dictionary.
constexpr size_t kBytesPerImportedCategory = 160;
// A leaf that no row reached still needs a positive weight, because weights are used as divisors.
constexpr double kMinImportedLeafWeight = 1e-30;

Column make_imported_column(std::string name, ColumnType type) {
  return {std::move(name), type, std::string(get_name(type))};
}

// Fills `dictionary` with the names of `list` in canonical order, and returns the new code of each
// original code. `description` names the list in errors.
std::vector<uint32_t> assign_canonical_codes(const CategoryList& list, std::string_view description,
                                             Dictionary& dictionary) {
  dictionary = sort_canonically(list.type, list.names);
  if (dictionary.size() < list.names.size()) {
    throw Error(ErrorCode::kInvalidArgument, "{} contains duplicate names", description)
        .with_detail("It has {} names, of which {} are distinct.", list.names.size(),
                     dictionary.size())
        .with_hint("Specify a different name for each code.");
  }
  std::vector<uint32_t> new_codes;
  new_codes.reserve(list.names.size());
  for (const std::string& name : list.names) new_codes.push_back(dictionary.add(name));
  return new_codes;
}

// Returns, for each feature, the category codes that its splits contain.
std::vector<std::set<uint32_t>> collect_split_codes(const Model& model) {
  std::vector<std::set<uint32_t>> split_codes(model.features.size());
  for (const Tree& tree : model.trees) {
    check_for_interrupts();
    for (const Node& node : tree.nodes) {
      if (!node.is_categorical) continue;
      const std::span<const uint32_t> codes = tree.category_sets[node.operand];
      split_codes[node.feature].insert(codes.begin(), codes.end());
    }
  }
  return split_codes;
}

}  // namespace

Importer::Importer(std::string_view library, ColumnType numeric_type, std::string_view options)
    : library_(library), numeric_type_(numeric_type), options_(options) {
  model_.method = Method::kBoost;
  model_.criterion = Criterion::kSquaredError;
  model_.is_imported = true;
}

void Importer::reject(std::string_view reason) const {
  throw make_parse_error(description(), reason);
}

void Importer::reject_unsupported(std::string_view capability) const {
  throw Error(ErrorCode::kNotSupported, "the {} has {}, which dtree cannot reproduce exactly",
              description(), capability)
      .with_hint("Retrain the model without that setting.");
}

Link Importer::set_objective(std::span<const SourceObjective> supported_objectives,
                             std::string_view name, size_t output_count) {
  const auto objective = std::ranges::find(supported_objectives, name, &SourceObjective::name);
  if (objective == supported_objectives.end())
    reject_unsupported(fmt::format("the objective \"{}\"", truncate_text(name)));
  if ((objective->link == Link::kSoftmax) != (output_count > 1))
    reject_unsupported(fmt::format("{} outputs with the objective \"{}\"", output_count, name));
  model_.task = objective->task;
  model_.link = objective->link;
  model_.options = Json{{"imported_from", library_}, {"objective", name}}.dump();
  output_count_ = output_count;
  return objective->link;
}

void Importer::set_features(const std::vector<std::string>& names) {
  if (names.size() > kMaxFeatures)
    reject(fmt::format("expected at most {} features, got {}", kMaxFeatures, names.size()));
  if (options_.features && options_.features->size() != names.size()) {
    throw Error(ErrorCode::kInvalidArgument,
                "option \"features\" has {} names, but the {} has {} features",
                options_.features->size(), description(), names.size())
        .with_hint("List every column that the model was trained on, in training order.");
  }
  std::set<std::string_view> unique_names;
  for (const std::string& name : options_.features ? *options_.features : names) {
    if (!unique_names.insert(name).second) {
      throw Error(ErrorCode::kInvalidArgument, "two features are named \"{}\"", truncate_text(name))
          .with_hint("Specify a different name for each feature in option \"features\".");
    }
    static_cast<Column&>(model_.features.emplace_back()) =
        make_imported_column(name, numeric_type_);
  }
  split_kinds_.resize(names.size());
  category_lists_.resize(names.size());
  for (const auto& [column, categories] : options_.categories)
    category_lists_[model_.get_feature_index(column)] = categories;
}

bool Importer::has_category_option(size_t feature) const {
  return options_.categories.contains(get_feature_name(feature));
}

void Importer::reserve_category_memory(size_t category_count) {
  grow_reservation(category_count * kBytesPerImportedCategory);
}

void Importer::set_categories(size_t feature, CategoryList categories) {
  if (!has_category_option(feature)) category_lists_[feature] = std::move(categories);
}

void Importer::require_category_option(size_t feature, std::string_view reason) {
  if (!has_category_option(feature)) category_option_reasons_[feature] = reason;
}

void Importer::add_tree(size_t output_index, size_t node_count,
                        const std::function<SourceNode(size_t)>& read_node) {
  const size_t tree_index = model_.trees.size();
  if (tree_index == kMaxTrees) {
    throw Error(ErrorCode::kLimitExceeded, "the {} has more than {} trees", description(),
                kMaxTrees)
        .with_hint("Import fewer rounds with option \"n_trees\".");
  }
  const MemoryReservation tree_reservation(node_count * (sizeof(Node) + sizeof(NodeStats)));
  Tree tree;
  tree.output_index = static_cast<uint32_t>(output_index);
  tree.nodes.reserve(node_count);
  tree.stats.reserve(node_count);
  std::vector<bool> is_visited(node_count);
  std::vector<bool> is_split;
  std::vector<std::pair<size_t, int>> pending_right_children;  // Each is a node index and a depth.
  size_t node_index = 0;
  const auto reject_node = [&](std::string_view reason) {
    reject(fmt::format("tree {}, node {}: {}", tree_index, node_index, reason));
  };
  for (int depth = 0;;) {
    poll_interrupts(tree.nodes.size());
    if (node_index >= node_count) reject_node(fmt::format("the tree has {} nodes", node_count));
    if (is_visited[node_index]) reject_node("the node is reachable by more than one path");
    if (depth > kMaxDepth) reject_node(fmt::format("the depth exceeds {}", kMaxDepth));
    is_visited[node_index] = true;
    SourceNode node = read_node(node_index);
    NodeStats& stats = tree.stats.emplace_back();
    is_split.push_back(std::holds_alternative<SourceSplit>(node));
    if (auto* split = std::get_if<SourceSplit>(&node)) {
      if (split->feature >= get_feature_count()) {
        reject_node(fmt::format("expected a feature index below {}, got {}", get_feature_count(),
                                split->feature));
      }
      add_split(*split, tree);
      pending_right_children.emplace_back(split->right_child, ++depth);
      node_index = split->left_child;
      continue;
    }
    const SourceLeaf& leaf = std::get<SourceLeaf>(node);
    if (!(std::abs(leaf.value) <= kMaxMagnitude && std::abs(leaf.weight) <= kMaxMagnitude)) {
      reject_node(fmt::format("leaf value {} or weight {} is out of range (the limit is {})",
                              leaf.value, leaf.weight, kMaxMagnitude));
    }
    tree.nodes.emplace_back();
    stats.sample_count = leaf.sample_count;
    stats.weight = std::max(leaf.weight, kMinImportedLeafWeight);
    stats.value = leaf.value;
    if (pending_right_children.empty()) break;
    std::tie(node_index, depth) = pending_right_children.back();
    pending_right_children.pop_back();
  }
  link_children(tree.nodes, is_split);
  grow_reservation(tree.get_memory_size());
  model_.trees.push_back(std::move(tree));
}

// If the feature has named categories, converts a threshold on their codes to a category set.
//
// At such a split, the source treats an unknown category as missing, whereas dtree always sends it
// right. The children are therefore ordered so that missing values go right. For example, with 4
// categories, "code <= 1, missing left" becomes "code in {2, 3}, missing right" with the children
// swapped.
void Importer::convert_to_categorical(SourceSplit& split) const {
  const std::optional<CategoryList>& categories = category_lists_[split.feature];
  // A categorical feature cannot have a missing_value_range. The range is discarded if the
  // categories are named and it is entirely negative, because no name then has a code in it.
  if (split.missing_value_range &&
      (categories ? split.missing_value_range->max >= 0 : split.left_codes.has_value())) {
    reject_unsupported("a code for missing values among its categories");
  }
  if (!categories) return;
  split.missing_value_range.reset();
  if (split.left_codes) return;
  check_for_interrupts();
  std::vector<uint32_t>& left_codes = split.left_codes.emplace();
  for (uint32_t code = 0; code < categories->names.size(); ++code) {
    const bool goes_left =
        is_less_equal(convert_number(numeric_type_, static_cast<double>(code)), {split.threshold});
    if (goes_left != split.missing_left) left_codes.push_back(code);
  }
  if (split.missing_left) split.swap_children();
}

void Importer::add_split(SourceSplit& split, Tree& tree) {
  Feature& feature = model_.features[split.feature];
  if (const auto reason = category_option_reasons_.find(split.feature);
      reason != category_option_reasons_.end()) {
    throw Error(ErrorCode::kInvalidArgument,
                "option \"categories\" is required: the category names of \"{}\" cannot be "
                "recovered from the {}",
                truncate_text(feature.name), description())
        .with_detail("{}", reason->second)
        .with_hint(
            "In option \"categories\", list the categories of this column in the order of their "
            "codes.");
  }
  convert_to_categorical(split);
  // dtree stores the split kind and the missing_value_range per feature, so all splits on a feature
  // must agree on them.
  const SplitKind kind = split.left_codes ? SplitKind::kCategorical : SplitKind::kThreshold;
  const SplitKind previous_kind = std::exchange(split_kinds_[split.feature], kind);
  const auto previous_range = std::exchange(feature.missing_value_range, split.missing_value_range);
  if (previous_kind != SplitKind::kUnused &&
      (previous_kind != kind || previous_range != split.missing_value_range)) {
    reject_unsupported(
        fmt::format("splits that disagree on the type or the missing values of feature \"{}\"",
                    truncate_text(feature.name)));
  }
  if (split.left_codes) grow_reservation(split.left_codes->size() * kBytesPerImportedCode);
  Node& node = tree.nodes.emplace_back();
  node.feature = static_cast<uint16_t>(split.feature);
  node.missing_left = split.missing_left;
  node.is_categorical = split.left_codes.has_value();
  node.operand = split.left_codes
                     ? tree.category_sets.add(make_category_set(std::move(*split.left_codes)))
                     : split.threshold;
}

// A categorical feature without names becomes an integer column, whose categories are the original
// codes that its splits contain.
void Importer::finish_categories() {
  const size_t feature_count = get_feature_count();
  const std::vector<std::set<uint32_t>> split_codes = collect_split_codes(model_);
  // new_codes[feature][i] is the canonical code of item i of the feature's category list. In a list
  // of names, i is the original code. Otherwise the original code is unnamed_codes[feature][i].
  std::vector<std::vector<uint32_t>> new_codes(feature_count);
  std::vector<std::vector<uint32_t>> unnamed_codes(feature_count);
  for (size_t i = 0; i < feature_count; ++i) {
    std::optional<CategoryList>& categories = category_lists_[i];
    if (!categories && split_kinds_[i] != SplitKind::kCategorical) continue;
    Feature& feature = model_.features[i];
    const std::string list_description =
        fmt::format("the category list of feature \"{}\"", truncate_text(feature.name));
    if (!categories) {
      categories = {ColumnType::kInteger, {}};
      unnamed_codes[i].assign(split_codes[i].begin(), split_codes[i].end());
      for (const uint32_t code : unnamed_codes[i])
        categories->names.push_back(fmt::to_string(code));
    } else if (!split_codes[i].empty() && *split_codes[i].rbegin() >= categories->names.size()) {
      throw Error(ErrorCode::kInvalidArgument, "{} has no name for code {}", list_description,
                  *split_codes[i].rbegin())
          .with_hint("In option \"categories\", list a name for every code, starting from 0.");
    }
    static_cast<Column&>(feature) = make_imported_column(feature.name, categories->type);
    feature.is_categorical = true;
    new_codes[i] = assign_canonical_codes(*categories, list_description, feature.categories);
  }
  CategoryRenumbering renumbering([&](size_t feature, uint32_t original_code) {
    const std::vector<uint32_t>& codes = unnamed_codes[feature];
    if (codes.empty()) return new_codes[feature][original_code];
    return new_codes[feature][std::ranges::lower_bound(codes, original_code) - codes.begin()];
  });
  for (Tree& tree : model_.trees) {
    check_for_interrupts();
    renumbering.apply(tree);
  }
}

// Returns the labels of option "labels", or else those of the file, or else the class codes.
// `class_count` is 0 for a regressor.
CategoryList Importer::select_labels(size_t class_count) const {
  if (options_.labels) {
    if (class_count > 0 && options_.labels->names.size() == class_count) return *options_.labels;
    throw Error(ErrorCode::kInvalidArgument,
                "option \"labels\" has {} names, but the {} has {} classes",
                options_.labels->names.size(), description(), class_count)
        .with_hint("For a classifier, list one label per class, in the order of the class codes.");
  }
  if (file_labels_ && class_count > 0) {
    if (file_labels_->names.size() == class_count) return *file_labels_;
    throw Error(ErrorCode::kInvalidArgument,
                "option \"labels\" is required: the {} stores {} labels for {} classes",
                description(), file_labels_->names.size(), class_count)
        .with_hint("List one label per class, in the order of the class codes.");
  }
  CategoryList labels{class_count > 0 ? ColumnType::kInteger : ColumnType::kDouble, {}};
  for (size_t code = 0; code < class_count; ++code) labels.names.push_back(fmt::to_string(code));
  return labels;
}

void Importer::finish_labels() {
  const size_t class_count = model_.is_classifier() ? std::max<size_t>(2, output_count_) : 0;
  const CategoryList labels = select_labels(class_count);
  model_.target = make_imported_column(options_.target, labels.type);
  const std::vector<uint32_t> new_codes = assign_canonical_codes(
      labels, options_.labels ? "option \"labels\"" : "the file's list of labels", model_.labels);
  if (model_.link == Link::kSoftmax) {
    const std::vector<double> original_scores = model_.base_scores;
    for (size_t code = 0; code < class_count; ++code)
      model_.base_scores[new_codes[code]] = original_scores[code];
    for (Tree& tree : model_.trees) tree.output_index = new_codes[tree.output_index];
  } else if (class_count == 2 && new_codes[0] == 1) {
    // The raw score is the log-odds of the second label, so exchanging the labels negates it.
    model_.base_scores[0] *= -1;
    for (Tree& tree : model_.trees) {
      for (NodeStats& stats : tree.stats) stats.value *= -1;
    }
  }
}

std::string Importer::finish(std::vector<double> base_scores) && {
  if (model_.trees.empty()) reject("the file has no trees");
  model_.base_scores = std::move(base_scores);
  finish_categories();
  finish_labels();
  return encode_and_validate(std::move(model_), description());
}

}  // namespace dtree
