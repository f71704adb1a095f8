// Builds a boosted model from the trees of another library, the "source".
//
// A format's parser calls the methods in four phases:
//
// 1. set_objective and set_features describe the model.
// 2. set_labels and set_categories pass on any names that the file stores.
// 3. add_tree copies each tree in preorder. Category sets still hold the original codes, which are
//    the integers that the source assigned to the categories.
// 4. finish sorts categories and labels into canonical order, renumbers the trees to match, and
//    encodes the model.
#pragma once

#include <functional>
#include <span>
#include <variant>

#include "common/error.h"
#include "common/memory.h"
#include "io/import_options.h"
#include "model/model.h"

namespace dtree {

struct SourceLeaf {
  uint32_t sample_count;
  double weight;
  double value;
};

struct SourceSplit {
  // The children are node indices in the source's tree.
  uint32_t left_child;
  uint32_t right_child;
  uint32_t feature;
  bool missing_left = false;
  std::optional<KeyRange> missing_value_range{};  // Values in this range count as missing.
  Key threshold = 0;                              // Values up to and including this one go left.
  // A categorical split has no threshold. These categories go left, and all others go right.
  std::optional<std::vector<uint32_t>> left_codes{};

  // Exchanges the children. Missing values still reach the same child.
  void swap_children() {
    std::swap(left_child, right_child);
    missing_left = !missing_left;
  }
};

using SourceNode = std::variant<SourceLeaf, SourceSplit>;

struct SourceObjective {
  std::string_view name;
  Link link;
  Task task = Task::kRegression;
};

class Importer {
 public:
  // `numeric_type` is the type to which `library` converts every feature value.
  Importer(std::string_view library, ColumnType numeric_type, std::string_view options);

  // Names the input in error messages.
  std::string description() const { return fmt::format("{} model", library_); }
  // Throws the error for a malformed file.
  [[noreturn]] void reject(std::string_view reason) const;
  // Throws the error for a valid file that uses a `capability` that dtree could only approximate.
  [[noreturn]] void reject_unsupported(std::string_view capability) const;

  const ImportOptions& get_options() const { return options_; }

  // Sets the model's task and link from the entry `name` of `supported_objectives`, and returns the
  // link. Throws if there is no such entry, or if it does not support `output_count` outputs.
  Link set_objective(std::span<const SourceObjective> supported_objectives, std::string_view name,
                     size_t output_count);
  // Option "features" overrides `names`.
  void set_features(const std::vector<std::string>& names);
  size_t get_feature_count() const { return model_.features.size(); }
  const std::string& get_feature_name(size_t feature) const {
    return model_.features[feature].name;
  }

  // Option "labels" overrides `labels`.
  void set_labels(CategoryList labels) { file_labels_ = std::move(labels); }

  bool has_category_option(size_t feature) const;
  const std::optional<CategoryList>& get_categories(size_t feature) const {
    return category_lists_[feature];
  }
  // Counts `category_count` names toward the memory limit. Call it before allocating them.
  void reserve_category_memory(size_t category_count);
  // Option "categories" overrides `categories`.
  void set_categories(size_t feature, CategoryList categories);
  // Makes a split on `feature` an error, with the string literal `reason` as its detail, unless
  // option "categories" names that feature.
  void require_category_option(size_t feature, std::string_view reason);

  // Node 0 is the root. `read_node` is called at most once for each index below `node_count`.
  void add_tree(size_t output_index, size_t node_count,
                const std::function<SourceNode(size_t)>& read_node);

  // Returns the encoded model. `base_scores` has one raw score per output, in the source's order.
  std::string finish(std::vector<double> base_scores) &&;

 private:
  enum class SplitKind : uint8_t { kUnused, kThreshold, kCategorical };

  void grow_reservation(size_t bytes) { reservation_.resize(reserved_bytes_ += bytes); }
  void convert_to_categorical(SourceSplit& split) const;
  void add_split(SourceSplit& split, Tree& tree);
  void finish_categories();
  CategoryList select_labels(size_t class_count) const;
  void finish_labels();

  const std::string_view library_;
  const ColumnType numeric_type_;
  const ImportOptions options_;
  Model model_;
  size_t output_count_ = 1;
  // These three are indexed by feature.
  std::vector<SplitKind> split_kinds_;
  std::vector<std::optional<CategoryList>> category_lists_;
  std::map<size_t, std::string_view> category_option_reasons_;
  std::optional<CategoryList> file_labels_;
  MemoryReservation reservation_;
  size_t reserved_bytes_ = 0;
};

}  // namespace dtree
