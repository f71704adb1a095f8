// Imports LightGBM's text format.
//
// A file has a header, one section for each tree, the line "end of trees" and a trailer. The header
// and the trees consist of `key=value` lines, whose values are lists separated by spaces:
//
//   Tree=0
//   num_leaves=3
//   split_feature=0 2
//   threshold=0.5 7
//   left_child=1 -1
//   right_child=-2 -3
//   leaf_value=0.1 0.2 0.3
//
// A child c >= 0 is split c, and a child c < 0 is leaf ~c. LightGBM reads feature values as 64-bit
// floats, and sends a value left if it is less than or equal to the threshold.
#include "io/lightgbm.h"

#include <bit>
#include <cmath>
#include <set>

#include "common/interrupt.h"
#include "common/limits.h"
#include "io/importer.h"
#include "io/pandas_categories.h"
#include "io/parsing.h"

namespace dtree {
namespace lightgbm {
namespace {

using enum Link;
constexpr auto kObjectives = std::to_array<SourceObjective>({
    {"regression", kIdentity},
    {"regression_l1", kIdentity},
    {"huber", kIdentity},
    {"fair", kIdentity},
    {"quantile", kIdentity},
    {"mape", kIdentity},
    {"lambdarank", kIdentity},
    {"rank_xendcg", kIdentity},
    {"cross_entropy", kLogit},
    {"poisson", kLog},
    {"gamma", kLog},
    {"tweedie", kLog},
    {"binary", kLogit, Task::kClassification},
    {"multiclass", kSoftmax, Task::kClassification},
});

// LightGBM reads every value of at most this magnitude as zero.
constexpr double kZeroThreshold = 1e-35F;

// A split's "decision_type" has these two flags, and its MissingType in bits 2 and 3.
constexpr int kCategoricalMask = 1;
constexpr int kDefaultLeftMask = 2;
// With kNone, NaN is read as zero. With kZero, both zero and NaN are missing.
enum class MissingType : uint8_t { kNone = 0, kZero = 1, kNan = 2 };

// Removes the first line from `text`, and returns it without trailing white space.
std::string_view pop_line(std::string_view& text) {
  const std::string_view line = pop_token(text, '\n');
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

// Holds the `key=value` lines of the header or of one tree.
class Section {
 public:
  // `name` identifies the section in errors.
  Section(const Importer& importer, std::string name, std::string_view text)
      : importer_(importer), name_(std::move(name)) {
    for (size_t i = 1; !text.empty(); ++i) {
      poll_interrupts(i);
      std::string_view line = pop_line(text);
      if (line.empty()) continue;
      if (entries_.size() == kMaxEntries)
        importer.reject(fmt::format("{} has more than {} lines", name_, kMaxEntries));
      const std::string_view key = pop_token(line, '=');
      entries_.emplace_back(key, line);
    }
  }

  std::optional<std::string_view> find(std::string_view key) const {
    const auto entry = std::ranges::find(entries_, key, &Entry::first);
    return entry == entries_.end() ? std::nullopt : std::optional(entry->second);
  }

  std::vector<std::string_view> parse_tokens(std::string_view key, size_t expected_count) const {
    return parse_list<std::string_view>(
        key, expected_count, [](std::string_view& text) { return pop_token(text, ' '); });
  }

  template <typename Number>
  std::vector<Number> parse_numbers(std::string_view key, size_t expected_count) const {
    return parse_list<Number>(key, expected_count, [&](std::string_view& text) {
      // std::from_chars finds the end of the token, which saves a separate scan.
      Number number{};
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
      const auto length = static_cast<size_t>(end - text.data());
      if (error != std::errc() || (length < text.size() && *end != ' ')) {
        reject(key, fmt::format("expected {}, got \"{}\"",
                                std::is_floating_point_v<Number> ? "a floating-point number"
                                : std::is_signed_v<Number>       ? "an integer"
                                                                 : "a non-negative integer",
                                truncate_text(pop_token(text, ' '))));
      }
      text.remove_prefix(std::min(length + 1, text.size()));
      return number;
    });
  }

  size_t parse_integer(std::string_view key, size_t min, size_t max) const {
    const size_t integer = parse_numbers<size_t>(key, 1)[0];
    if (integer < min || integer > max)
      reject(key, fmt::format("expected an integer from {} to {}, got {}", min, max, integer));
    return integer;
  }

  [[noreturn]] void reject(std::string_view key, std::string_view reason) const {
    importer_.reject(fmt::format("{}, key \"{}\": {}", name_, key, reason));
  }

 private:
  using Entry = std::pair<std::string_view, std::string_view>;
  static constexpr size_t kMaxEntries = 100;

  // `pop_item` removes one item from the start of its argument, and returns it.
  template <typename Item, typename PopItem>
  std::vector<Item> parse_list(std::string_view key, size_t expected_count,
                               PopItem pop_item) const {
    if (expected_count == 0) return {};
    const std::optional<std::string_view> value = find(key);
    if (!value) reject(key, "the key is missing");
    std::string_view text = *value;
    std::vector<Item> items;
    items.reserve(std::min(expected_count, text.size() / 2 + 1));
    while (!text.empty() && items.size() < expected_count) {
      items.push_back(pop_item(text));
      poll_interrupts(items.size());
    }
    if (!text.empty()) reject(key, fmt::format("expected {} items, got more", expected_count));
    if (items.size() < expected_count)
      reject(key, fmt::format("expected {} items, got {}", expected_count, items.size()));
    return items;
  }

  const Importer& importer_;
  std::string name_;
  std::vector<Entry> entries_;
};

// Holds the unparsed parts of a file. The last two members are values from the trailer.
struct FileSections {
  std::string_view header;
  TrackedVector<std::string_view> trees;
  std::string_view categorical_feature;
  std::string_view pandas_categorical = "null";
};

bool consume_prefix(std::string_view& line, std::string_view prefix) {
  const bool matches = line.starts_with(prefix);
  if (matches) line.remove_prefix(prefix.size());
  return matches;
}

// Reads the text after "end of trees". LightGBM loads a file without the parameters section, but
// an unterminated section means that the category lists, which follow it, may have been lost.
void read_trailer(std::string_view text, const Importer& importer, FileSections& file) {
  bool is_in_parameters = false;
  for (size_t i = 1; !text.empty(); ++i) {
    poll_interrupts(i);
    std::string_view line = pop_line(text);
    if (line == "parameters:") is_in_parameters = true;
    if (line == "end of parameters") is_in_parameters = false;
    if (consume_prefix(line, "[categorical_feature: "))
      file.categorical_feature = pop_token(line, ']');
    if (consume_prefix(line, "pandas_categorical:")) file.pandas_categorical = line;
  }
  if (is_in_parameters) importer.reject("unexpected end of input before \"end of parameters\"");
}

FileSections find_sections(std::string_view text, const Importer& importer) {
  // Option "n_trees" can select a prefix of a file that has more than kMaxTrees trees.
  constexpr size_t kMaxTreeSections = 10 * kMaxTrees;
  if (text.starts_with('{') && text.find("tree_structure") != std::string_view::npos) {
    throw make_parse_error(importer.description(), "the input is the output of dump_model")
        .with_hint(R"(Write the model with save_model("model.txt") or model_to_string().)");
  }
  if (pop_line(text) != "tree") importer.reject("the first line must be \"tree\"");
  FileSections file;
  std::string_view* section = &file.header;
  const char* section_start = text.data();
  for (size_t i = 1; !text.empty(); ++i) {
    poll_interrupts(i);
    const std::string_view line = pop_line(text);
    const bool is_end_of_trees = line == "end of trees";
    if (!is_end_of_trees && !line.starts_with("Tree=")) continue;
    *section = {section_start, line.data()};
    if (is_end_of_trees) {
      read_trailer(text, importer, file);
      return file;
    }
    if (file.trees.size() == kMaxTreeSections)
      importer.reject(fmt::format("the file has more than {} trees", kMaxTreeSections));
    section = &file.trees.emplace_back();
    section_start = text.data();
  }
  importer.reject("unexpected end of input before \"end of trees\"");
}

Section parse_tree_section(const FileSections& file, size_t tree_index, const Importer& importer) {
  return {importer, fmt::format("tree {}", tree_index), file.trees[tree_index]};
}

size_t parse_split_count(const Section& tree) {
  return tree.parse_integer("num_leaves", 1, INT32_MAX) - 1;
}

// Passes the header's objective, such as "binary sigmoid:1", to `importer`. Returns its "sigmoid"
// parameter, by which the leaf values must be multiplied, or 1 if it has none.
double read_objective(const Section& header, size_t output_count, Importer& importer) {
  std::string_view tokens = header.find("objective").value_or("custom");
  importer.set_objective(kObjectives, pop_token(tokens, ' '), output_count);
  double leaf_scale = 1;
  while (!tokens.empty()) {
    std::string_view value = pop_token(tokens, ' ');
    const std::string_view key = pop_token(value, ':');
    if (key == "sqrt") importer.reject_unsupported("reg_sqrt");
    if (key == "sigmoid") leaf_scale = try_parse_number<double>(value).value_or(NAN);
  }
  return leaf_scale;
}

// Names the categories of the features that were pandas category columns.
void read_category_names(const FileSections& file, const Section& header, size_t tree_count,
                         Importer& importer) {
  const auto lists = parse_category_lists(file.pandas_categorical);
  if (!lists) importer.reject("\"pandas_categorical\" must be a JSON array of arrays of scalars");
  if (lists->empty()) return;
  std::vector<LightgbmFeature> features;
  for (const std::string_view info :
       header.parse_tokens("feature_infos", importer.get_feature_count()))
    features.push_back(parse_feature_info(info));
  // "feature_infos" does not show whether a constant feature is categorical.
  std::string_view indices = file.categorical_feature;
  for (size_t i = 0; i < features.size() && !indices.empty(); ++i) {
    const auto feature = try_parse_number<size_t>(pop_token(indices, ','));
    if (feature && *feature < features.size()) features[*feature].is_categorical = true;
  }
  for (size_t i = 0; i < tree_count; ++i) {
    check_for_interrupts();
    const Section tree = parse_tree_section(file, i, importer);
    const size_t split_count = parse_split_count(tree);
    for (const uint32_t feature : tree.parse_numbers<uint32_t>("split_feature", split_count)) {
      if (feature < features.size()) features[feature].is_used = true;
    }
  }
  assign_pandas_categories(*lists, features, importer);
}

// A threshold within the range that LightGBM reads as zero moves to the edge of that range, so that
// all values in the range go the same way as zero.
Key encode_threshold(double threshold) {
  if (threshold == HUGE_VAL) return kInfiniteThreshold.key;
  if (threshold < -kZeroThreshold || threshold >= kZeroThreshold)
    return encode_float_key(threshold);
  return threshold < 0 ? encode_float_key(-kZeroThreshold) - 1 : encode_float_key(kZeroThreshold);
}

// Presents a tree's arrays as one sequence of nodes: first the splits, and then the leaves.
class TreeReader {
 public:
  TreeReader(const Section& section, double leaf_scale)
      : section_(section),
        leaf_scale_(leaf_scale),
        split_count_(parse_split_count(section)),
        leaf_values_(section.parse_numbers<double>("leaf_value", split_count_ + 1)),
        leaf_sample_counts_(split_count_ > 0
                                ? section.parse_numbers<uint32_t>("leaf_count", split_count_ + 1)
                                : std::vector{0U}),
        split_features_(section.parse_numbers<uint32_t>("split_feature", split_count_)),
        thresholds_(section.parse_numbers<double>("threshold", split_count_)),
        decision_types_(section.parse_numbers<int>("decision_type", split_count_)),
        left_children_(section.parse_numbers<int>("left_child", split_count_)),
        right_children_(section.parse_numbers<int>("right_child", split_count_)) {
    const size_t bitset_count = section.parse_integer("num_cat", 0, split_count_);
    if (bitset_count == 0) return;
    bitset_offsets_ = section.parse_numbers<uint32_t>("cat_boundaries", bitset_count + 1);
    if (!std::ranges::is_sorted(bitset_offsets_))
      section.reject("cat_boundaries", "the offsets must be ascending");
    bitset_words_ = section.parse_numbers<uint32_t>("cat_threshold", bitset_offsets_.back());
  }

  size_t get_node_count() const { return 2 * split_count_ + 1; }

  SourceNode read_node(size_t node) {
    if (node < split_count_) return read_split(node);
    const size_t leaf = node - split_count_;
    return SourceLeaf{leaf_sample_counts_[leaf], static_cast<double>(leaf_sample_counts_[leaf]),
                      leaf_values_[leaf] * leaf_scale_};
  }

 private:
  SourceNode read_split(size_t node) {
    // The split is filled in within the variant, so that returning it needs no move.
    SourceNode result =
        SourceSplit{decode_child("left_child", left_children_[node]),
                    decode_child("right_child", right_children_[node]), split_features_[node]};
    auto& split = std::get<SourceSplit>(result);
    const double threshold = thresholds_[node];
    const int decision_type = decision_types_[node];
    if (std::isnan(threshold)) section_.reject("threshold", "expected a threshold, got NaN");
    if ((decision_type & kCategoricalMask) != 0) {
      split.left_codes = decode_bitset(threshold);
      return result;
    }
    const auto missing_type = static_cast<MissingType>(decision_type >> 2 & 3);
    split.threshold = encode_threshold(threshold);
    if (missing_type == MissingType::kZero)
      split.missing_value_range = {encode_float_key(-kZeroThreshold),
                                   encode_float_key(kZeroThreshold)};
    split.missing_left = missing_type == MissingType::kNone
                             ? threshold >= 0
                             : (decision_type & kDefaultLeftMask) != 0;
    return result;
  }

  // Returns the node index of `child`, which is an item of the list `key`.
  uint32_t decode_child(std::string_view key, int child) const {
    const size_t node = child >= 0 ? child : split_count_ + ~child;
    if (node >= (child >= 0 ? split_count_ : get_node_count())) {
      section_.reject(key, fmt::format("expected an integer from -{} to {}, got {}",
                                       split_count_ + 1, split_count_ - 1, child));
    }
    return static_cast<uint32_t>(node);
  }

  // Returns the codes that go left at a categorical split, whose `threshold` is a bitset index. A
  // bitset may be used only once, so that the result's size is proportional to the input's.
  std::vector<uint32_t> decode_bitset(double threshold) {
    if (threshold < 0 || threshold + 1 >= static_cast<double>(bitset_offsets_.size()) ||
        !used_bitsets_.insert(static_cast<size_t>(threshold)).second) {
      section_.reject("threshold",
                      fmt::format("category set {} does not exist or is used twice", threshold));
    }
    const auto bitset = static_cast<size_t>(threshold);
    const uint32_t offset = bitset_offsets_[bitset];
    const size_t word_count = bitset_offsets_[bitset + 1] - offset;
    std::vector<uint32_t> codes;
    for (size_t i = 0; i < word_count; ++i) {
      for (uint32_t bits = bitset_words_[offset + i]; bits != 0; bits &= bits - 1)
        codes.push_back(32 * i + std::countr_zero(bits));
      if (codes.size() > kMaxImportedCategories || i > INT32_MAX / 32) {
        section_.reject("cat_threshold", fmt::format("category set {} has more than {} categories",
                                                     bitset, kMaxImportedCategories));
      }
    }
    return codes;
  }

  const Section& section_;
  const double leaf_scale_;
  const size_t split_count_;
  const std::vector<double> leaf_values_;
  const std::vector<uint32_t> leaf_sample_counts_;
  const std::vector<uint32_t> split_features_;
  const std::vector<double> thresholds_;
  const std::vector<int> decision_types_;
  const std::vector<int> left_children_;
  const std::vector<int> right_children_;
  // Bitset i consists of the words from bitset_offsets_[i] up to bitset_offsets_[i + 1].
  std::vector<uint32_t> bitset_offsets_;
  std::vector<uint32_t> bitset_words_;
  std::set<size_t> used_bitsets_;
};

std::string import_model(std::string_view text, std::string_view options) {
  Importer importer("LightGBM", ColumnType::kDouble, options);
  if (importer.get_options().missing) {
    throw Error(ErrorCode::kInvalidArgument, "option \"missing\" does not apply to LightGBM")
        .with_hint("Remove the option. A LightGBM file records which values are missing.");
  }
  text = prepare_input(text, importer.description());
  // A number takes at least two bytes in the text, and at most eight when parsed.
  const MemoryReservation reservation(text.size() * 4);
  const FileSections file = find_sections(text, importer);
  const Section header(importer, "header", file.header);
  const size_t output_count = header.parse_integer("num_tree_per_iteration", 1, kMaxClasses);
  double leaf_scale = read_objective(header, output_count, importer);
  const size_t feature_count = header.parse_integer("max_feature_idx", 0, kMaxFeatures - 1) + 1;
  const std::vector<std::string_view> names = header.parse_tokens("feature_names", feature_count);
  importer.set_features({names.begin(), names.end()});

  // The sizes are not needed, but their count reveals a missing tree.
  if (header.find("tree_sizes")) header.parse_tokens("tree_sizes", file.trees.size());
  if (file.trees.size() % output_count != 0) {
    importer.reject(
        fmt::format("expected a multiple of {} trees, got {}", output_count, file.trees.size()));
  }
  const size_t round_count =
      std::min(file.trees.size() / output_count, importer.get_options().n_trees.value_or(SIZE_MAX));
  const size_t tree_count = round_count * output_count;
  if (header.find("average_output")) leaf_scale /= static_cast<double>(round_count);
  read_category_names(file, header, tree_count, importer);
  for (size_t i = 0; i < tree_count; ++i) {
    const Section tree = parse_tree_section(file, i, importer);
    if (tree.find("is_linear").value_or("0") != "0") importer.reject_unsupported("linear leaves");
    TreeReader reader(tree, leaf_scale);
    importer.add_tree(i % output_count, reader.get_node_count(),
                      [&](size_t node) { return reader.read_node(node); });
  }
  // LightGBM adds its initial score to the first trees, so the base scores are 0.
  return std::move(importer).finish(std::vector<double>(output_count));
}

}  // namespace
}  // namespace lightgbm

std::string import_lightgbm(std::string_view text, std::string_view options) {
  return lightgbm::import_model(text, options);
}

}  // namespace dtree
