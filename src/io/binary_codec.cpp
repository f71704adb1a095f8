// Converts between Model and the FlatBuffers tables of stored.fbs. A single tree is stored as
// parallel arrays, and an ensemble as the byte stream of packed_trees.h.
//
// The encoder creates each object in a separate statement. The order of creation determines the
// bytes, and compilers differ in the order in which they evaluate the arguments of a call.
//
// The decoder has four stages, each of which relies on the previous ones:
// 1. verify_header checks the length and the digest.
// 2. The FlatBuffers verifier checks that all offsets stay within the body.
// 3. ModelDecoder copies the tables, and checks enum values, text, array lengths and tree shapes.
// 4. validate_model checks the indices and values in the resulting Model.
#include "io/binary_codec.h"

#include <flatbuffers/util.h>

#include <cstring>

#include "common/interrupt.h"
#include "common/limits.h"
#include "io/packed_trees.h"
#include "io/stored_generated.h"
#include "model/validate.h"

namespace dtree {
namespace {

using FlatBuilder = flatbuffers::FlatBufferBuilder;

template <typename Items, typename ItemWriter>
auto write_table_vector(FlatBuilder& builder, const Items& items, ItemWriter write_item) {
  std::vector<decltype(write_item(builder, items[0]))> offsets;
  offsets.reserve(items.size());
  for (const auto& item : items) offsets.push_back(write_item(builder, item));
  return builder.CreateVector(offsets);
}

auto write_dictionary(FlatBuilder& builder, const Dictionary& texts) {
  // Half of the dictionary's size in memory serves as an estimate of its encoded size.
  check_model_size(builder.GetSize() + texts.get_memory_size() / 2);
  std::vector<flatbuffers::Offset<flatbuffers::String>> offsets(texts.size());
  for (uint32_t code = 0; code < texts.size(); ++code) {
    offsets[code] = builder.CreateString(texts[code].data(), texts[code].size());
  }
  return builder.CreateVector(offsets);
}

auto write_column(FlatBuilder& builder, const Column& column) {
  const auto name = builder.CreateString(column.name);
  const auto type_name = builder.CreateString(column.type_name);
  return stored::CreateColumn(builder, name, static_cast<uint8_t>(column.type), type_name);
}

auto write_feature(FlatBuilder& builder, const Feature& feature) {
  const auto column = write_column(builder, feature);
  const auto categories = write_dictionary(builder, feature.categories);
  const auto to_stored_range = [](const std::optional<KeyRange>& range) {
    return range ? stored::KeyRange(range->min, range->max) : stored::KeyRange();
  };
  const stored::KeyRange range = to_stored_range(feature.range);
  const stored::KeyRange missing_value_range = to_stored_range(feature.missing_value_range);
  return stored::CreateFeature(builder, column, feature.is_categorical, feature.missing_count,
                               feature.range ? &range : nullptr, categories,
                               feature.has_infrequent_categories,
                               feature.missing_value_range ? &missing_value_range : nullptr);
}

auto write_excluded_column(FlatBuilder& builder, const ExcludedColumn& excluded) {
  return stored::CreateLeftOutDirect(builder, excluded.column.c_str(), excluded.reason.c_str());
}

auto write_cv_candidate(FlatBuilder& builder, const CvCandidate& candidate) {
  return stored::CreateTrialDirect(builder, candidate.options.c_str(), candidate.score.mean,
                                   candidate.score.standard_deviation);
}

auto write_cv_record(FlatBuilder& builder, const CvRecord& record) {
  const auto candidates = write_table_vector(builder, record.candidates, write_cv_candidate);
  std::vector<double> triples;
  for (const auto& [alpha, score] : record.alpha_scores) {
    triples.insert(triples.end(), {alpha, score.mean, score.standard_deviation});
  }
  const auto alpha_scores = builder.CreateVector(triples);
  return stored::CreateCvRecord(builder, static_cast<uint8_t>(record.metric),
                                static_cast<uint8_t>(record.scheme), record.fold_count, candidates,
                                alpha_scores);
}

auto write_single_tree(FlatBuilder& builder, const Model& model, const Tree& tree) {
  std::vector<uint8_t> flags;
  std::vector<uint16_t> features;
  std::vector<int64_t> operands;
  std::vector<uint32_t> categories;
  for (const Node& node : tree.nodes) {
    poll_interrupts(flags.size());
    flags.push_back(encode_node_flags(node));
    if (node.is_leaf()) continue;
    features.push_back(node.feature);
    operands.push_back(node.operand);
    if (node.is_categorical) {
      const std::span<const uint32_t> left_codes = tree.category_sets[node.operand];
      operands.back() = std::ssize(left_codes);
      categories.insert(categories.end(), left_codes.begin(), left_codes.end());
    }
  }

  std::vector<uint32_t> sample_counts;
  std::vector<double> weights;
  std::vector<double> impurities;
  std::vector<double> values;
  for (const NodeStats& stats : tree.stats) {
    poll_interrupts(sample_counts.size());
    sample_counts.push_back(stats.sample_count);
    if (model.is_weighted) weights.push_back(stats.weight);
    impurities.push_back(stats.impurity);
    if (!model.is_classifier()) values.push_back(stats.value);
  }

  std::vector<uint16_t> label_counts;
  std::vector<uint16_t> labels;
  std::vector<double> probabilities;
  for (size_t i = 0; i < tree.probabilities.size(); ++i) {
    poll_interrupts(i);
    label_counts.push_back(static_cast<uint16_t>(tree.probabilities[i].size()));
    for (const ClassProbability& entry : tree.probabilities[i]) {
      labels.push_back(static_cast<uint16_t>(entry.label));
      probabilities.push_back(entry.probability);
    }
  }
  return stored::CreateTreeDirect(builder, &flags, &features, &operands, &categories,
                                  &sample_counts, &weights, &impurities, &values, &label_counts,
                                  &labels, &probabilities);
}

// Reads the items of a stored array in order, with bounds checks.
template <typename T>
class StoredArrayReader {
 public:
  StoredArrayReader(const flatbuffers::Vector<T>& array, std::string_view name)
      : array_(array), name_(name) {}

  T read_next() {
    if (is_finished()) {
      throw_invalid_model(R"(array "{}" has {} items, expected at least {})", name_, array_.size(),
                          next_index_ + 1);
    }
    return array_[next_index_++];
  }

  bool is_finished() const { return next_index_ == array_.size(); }

  void check_finished() const {
    if (is_finished()) return;
    throw_invalid_model(R"(array "{}" has {} items, expected {})", name_, array_.size(),
                        next_index_);
  }

 private:
  const flatbuffers::Vector<T>& array_;
  const std::string_view name_;
  uint32_t next_index_ = 0;
};

// The `field_name` parameters are names from stored.fbs, and are used only in error messages.
class ModelDecoder {
 public:
  explicit ModelDecoder(size_t body_bytes) : body_bytes_(body_bytes) {}

  Model read_model(const stored::Model& stored_model) {
    Model model;
    model.task = read_enum(stored_model.task(), Task::kRegression, "task");
    model.method = read_enum(stored_model.method(), Method::kBoost, "method");
    model.link = read_enum(stored_model.link(), Link::kLog1p, "link");
    model.criterion = read_enum(stored_model.criterion(), Criterion::kSquaredError, "criterion");
    model.target = read_column(*stored_model.target());
    model.labels = read_dictionary(*stored_model.labels(), "labels", model.target);
    model.row_count = stored_model.rows();
    model.skipped_row_count = stored_model.rows_skipped();
    model.is_weighted = stored_model.weighted();
    model.is_smoothed = stored_model.smoothed();
    model.is_imported = stored_model.imported();
    model.options = read_text(*stored_model.options(), "options");
    for (const auto* feature : *stored_model.features())
      model.features.push_back(read_feature(*feature));
    for (const auto* excluded : *stored_model.left_out()) {
      model.excluded_columns.push_back(
          {std::string(read_text(*excluded->column(), "left_out.column")),
           std::string(read_text(*excluded->reason(), "left_out.reason"))});
    }
    if (const auto* threshold = stored_model.cutoff()) {
      if (threshold->label() >= 2) {
        throw_invalid_model("the decision threshold has label index {}, expected 0 or 1",
                            threshold->label());
      }
      model.decision_threshold = {static_cast<uint32_t>(threshold->label()),
                                  threshold->probability()};
    }
    if (const auto* record = stored_model.cv()) model.cv = read_cv_record(*record);
    if (const auto* oob_metrics = stored_model.oob())
      model.oob_metrics = read_text(*oob_metrics, "oob");
    if (stored_model.base_scores() != nullptr) {
      for (auto scores = open_array(stored_model.base_scores(), "base_scores");
           !scores.is_finished();) {
        model.base_scores.push_back(scores.read_next());
      }
    }
    read_trees(stored_model, model);
    return model;
  }

 private:
  using StoredStrings = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;

  // Adds an array or string of `content_bytes`, plus its length prefix, to the total, and throws if
  // that exceeds the body's size. Otherwise many offsets could point to the same array, and a small
  // body could expand without bound.
  void count_array_bytes(size_t content_bytes) {
    total_array_bytes_ += sizeof(flatbuffers::uoffset_t) + content_bytes;
    if (total_array_bytes_ <= body_bytes_) return;
    throw_invalid_model("arrays total {} bytes, but the body has {}", total_array_bytes_,
                        body_bytes_);
  }

  template <typename T>
  StoredArrayReader<T> open_array(const flatbuffers::Vector<T>* array,
                                  std::string_view field_name) {
    count_array_bytes(array->size() * sizeof(T));
    if (array->size() > 0 && reinterpret_cast<uintptr_t>(array->data()) % sizeof(T) != 0) {
      throw_invalid_model(R"(array "{}" is not aligned to {} bytes)", field_name, sizeof(T));
    }
    return {*array, field_name};
  }

  template <typename Enum>
  static Enum read_enum(uint8_t value, Enum max_value, std::string_view field_name) {
    if (value > static_cast<uint8_t>(max_value)) {
      throw_invalid_model(R"("{}" is {}, expected 0 to {})", field_name, value,
                          static_cast<int>(max_value));
    }
    return static_cast<Enum>(value);
  }

  std::string_view read_text(const flatbuffers::String& text, std::string_view field_name) {
    count_array_bytes(text.size());
    const char* end = text.c_str() + text.size();
    for (const char* cursor = text.c_str(); cursor < end;) {
      const ptrdiff_t offset = cursor - text.c_str();
      if (flatbuffers::FromUTF8(&cursor) > 0) continue;
      throw_invalid_model(R"("{}" has invalid UTF-8 or a NUL at byte {})", field_name, offset);
    }
    return text.string_view();
  }

  Dictionary read_dictionary(const StoredStrings& stored_texts, std::string_view field_name,
                             const Column& column) {
    Dictionary dictionary;
    for (uint32_t code = 0; code < stored_texts.size(); ++code) {
      poll_interrupts(code);
      const std::string_view text = read_text(*stored_texts[code], field_name);
      if (dictionary.add(text) == code) continue;
      throw_invalid_model(R"("{}" of column "{}" has the duplicate value "{}")", field_name,
                          truncate_text(column.name), truncate_text(text));
    }
    return dictionary;
  }

  Column read_column(const stored::Column& stored_column) {
    return {std::string(read_text(*stored_column.name(), "column.name")),
            read_enum(stored_column.type(), kLastColumnType, "column.type"),
            std::string(read_text(*stored_column.type_name(), "column.type_name"))};
  }

  Feature read_feature(const stored::Feature& stored_feature) {
    Feature feature;
    static_cast<Column&>(feature) = read_column(*stored_feature.column());
    feature.is_categorical = stored_feature.categorical();
    feature.missing_count = stored_feature.missing();
    if (const auto* range = stored_feature.range()) feature.range = {range->min(), range->max()};
    feature.categories = read_dictionary(*stored_feature.categories(), "categories", feature);
    feature.has_infrequent_categories = stored_feature.pools_rare();
    if (const auto* range = stored_feature.missing_keys()) {
      feature.missing_value_range = {range->min(), range->max()};
    }
    return feature;
  }

  CvRecord read_cv_record(const stored::CvRecord& stored_record) {
    CvRecord record;
    record.metric = read_enum(stored_record.metric(), Metric::kR2, "cv.metric");
    record.scheme = read_enum(stored_record.scheme(), FoldScheme::kTime, "cv.scheme");
    record.fold_count = stored_record.folds();
    for (const auto* candidate : *stored_record.trials()) {
      record.candidates.push_back(
          {std::string(read_text(*candidate->options(), "cv.trials.options")),
           {candidate->mean(), candidate->deviation()}});
    }
    // The items of a braced list are evaluated from left to right.
    for (auto triples = open_array(stored_record.by_alpha(), "cv.by_alpha");
         !triples.is_finished();) {
      record.alpha_scores.push_back(
          {triples.read_next(), {triples.read_next(), triples.read_next()}});
    }
    return record;
  }

  void read_trees(const stored::Model& stored_model, Model& model) {
    const auto* packed = stored_model.packed_trees();
    if (model.is_ensemble() ? stored_model.trees()->size() > 0 : packed != nullptr) {
      throw_invalid_model(R"("{}" is not allowed for method "{}")",
                          model.is_ensemble() ? "trees" : "packed_trees", get_name(model.method));
    }
    if (packed != nullptr) {
      return unpack_trees({reinterpret_cast<const char*>(packed->data()), packed->size()}, model);
    }
    for (const auto* stored_tree : *stored_model.trees()) {
      Tree tree;
      read_nodes(*stored_tree, model.trees.size(), tree);
      read_stats(*stored_tree, model, tree);
      read_probabilities(*stored_tree, model, tree);
      model.trees.push_back(std::move(tree));
    }
  }

  void read_nodes(const stored::Tree& stored_tree, size_t tree_index, Tree& tree) {
    auto node_flags = open_array(stored_tree.flags(), "trees.flags");
    auto features = open_array(stored_tree.features(), "trees.features");
    auto operands = open_array(stored_tree.operands(), "trees.operands");
    auto categories = open_array(stored_tree.categories(), "trees.categories");
    const size_t node_count = stored_tree.flags()->size();
    const size_t split_count = stored_tree.operands()->size();
    if (node_count != 2 * split_count + 1) {
      throw_invalid_model("tree {} has {} nodes, expected {} for {} splits", tree_index, node_count,
                          2 * split_count + 1, split_count);
    }
    tree.nodes.resize(node_count);
    std::vector<bool> is_split(node_count);
    std::vector<uint32_t> left_codes;
    for (size_t i = 0; i < node_count; ++i) {
      poll_interrupts(i);
      const uint8_t flags = node_flags.read_next();
      if (flags == 0) continue;
      is_split[i] = true;
      Node& node = tree.nodes[i];
      decode_split_flags(flags, tree_index, i, node);
      node.feature = features.read_next();
      node.operand = operands.read_next();
      if (!node.is_categorical) continue;
      // The stored operand of a categorical split is the size of its set.
      left_codes.clear();
      while (std::ssize(left_codes) != node.operand) left_codes.push_back(categories.read_next());
      const auto unordered = std::ranges::adjacent_find(left_codes, std::greater_equal());
      if (unordered != left_codes.end()) {
        throw_invalid_model(
            "tree {}, node {} has category code {} before {}, expected ascending codes", tree_index,
            i, unordered[0], unordered[1]);
      }
      node.operand = tree.category_sets.add(make_category_set(left_codes));
    }
    features.check_finished();
    categories.check_finished();
    if (!link_children(tree.nodes, is_split)) {
      throw_invalid_model("the {} nodes of tree {} do not form a binary tree in preorder",
                          node_count, tree_index);
    }
  }

  void read_stats(const stored::Tree& stored_tree, const Model& model, Tree& tree) {
    auto sample_counts = open_array(stored_tree.samples(), "trees.samples");
    auto weights = open_array(stored_tree.weights(), "trees.weights");
    auto impurities = open_array(stored_tree.impurities(), "trees.impurities");
    auto values = open_array(stored_tree.values(), "trees.values");
    tree.stats.resize(tree.nodes.size());
    for (NodeStats& stats : tree.stats) {
      stats.sample_count = sample_counts.read_next();
      stats.weight = model.is_weighted ? weights.read_next() : stats.sample_count;
      stats.impurity = impurities.read_next();
      if (!model.is_classifier()) stats.value = values.read_next();
    }
    sample_counts.check_finished();
    weights.check_finished();
    impurities.check_finished();
    values.check_finished();
  }

  void read_probabilities(const stored::Tree& stored_tree, const Model& model, Tree& tree) {
    auto label_counts = open_array(stored_tree.share_counts(), "trees.share_counts");
    auto labels = open_array(stored_tree.share_labels(), "trees.share_labels");
    auto probabilities = open_array(stored_tree.share_probabilities(), "trees.share_probabilities");
    std::vector<ClassProbability> node_probabilities;
    while (model.is_classifier() && tree.probabilities.size() < tree.nodes.size()) {
      poll_interrupts(tree.probabilities.size());
      node_probabilities.resize(label_counts.read_next());
      for (ClassProbability& entry : node_probabilities)
        entry = {labels.read_next(), probabilities.read_next()};
      tree.probabilities.push_back(node_probabilities);
    }
    label_counts.check_finished();
    labels.check_finished();
    probabilities.check_finished();
  }

  const size_t body_bytes_;
  size_t total_array_bytes_ = 0;
};

}  // namespace

std::string encode_model(const Model& model) {
  const UntrackedVector<uint8_t> packed =
      model.is_ensemble() ? pack_trees(model) : UntrackedVector<uint8_t>();
  const std::span<const Tree> single_tree(model.trees.data(), model.is_ensemble() ? 0 : 1);
  const size_t tree_bytes = single_tree.empty() ? 0 : single_tree[0].get_memory_size();
  // An encoded tree takes more than a third of its size in memory. Checking that bound first keeps
  // the builder below its limit of 2 GB.
  check_model_size(tree_bytes / 3);

  FlatBuilder builder(tree_bytes + packed.size() + 4096);
  const auto target = write_column(builder, model.target);
  const auto labels = write_dictionary(builder, model.labels);
  const auto features = write_table_vector(builder, model.features, write_feature);
  const auto trees =
      write_table_vector(builder, single_tree, [&](FlatBuilder& /*builder*/, const Tree& tree) {
        return write_single_tree(builder, model, tree);
      });
  const auto excluded_columns =
      write_table_vector(builder, model.excluded_columns, write_excluded_column);
  const auto options = builder.CreateString(model.options);
  const auto cv = model.cv ? write_cv_record(builder, *model.cv) : 0;
  const auto base_scores = model.base_scores.empty() ? 0 : builder.CreateVector(model.base_scores);
  const auto packed_trees = packed.empty() ? 0 : builder.CreateVector(packed.data(), packed.size());
  const auto oob_metrics = model.oob_metrics.empty() ? 0 : builder.CreateString(model.oob_metrics);
  const DecisionThreshold threshold = model.decision_threshold.value_or(DecisionThreshold{});
  const stored::Cutoff stored_threshold(threshold.probability, threshold.label);
  builder.Finish(stored::CreateModel(
      builder, static_cast<uint8_t>(model.task), static_cast<uint8_t>(model.method),
      static_cast<uint8_t>(model.criterion), target, labels, features, trees, model.row_count,
      model.skipped_row_count, model.is_weighted, excluded_columns, options, model.is_smoothed,
      model.decision_threshold ? &stored_threshold : nullptr, cv, static_cast<uint8_t>(model.link),
      base_scores, packed_trees, oob_metrics, model.is_imported));
  return add_header({reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()},
                    get_format_version(model));
}

Model decode_model(std::string_view bytes) {
  const std::string_view body = verify_header(bytes);
  // FlatBuffers requires aligned memory, and the data of a bytea may be unaligned.
  UntrackedVector<uint64_t> aligned_body(body.size() / 8 + 1);
  std::memcpy(aligned_body.data(), body.data(), body.size());
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(aligned_body.data()),
                                 body.size());
  if (body.size() < 8 || !stored::VerifyModelBuffer(verifier)) {
    throw_invalid_model("the body of {} bytes is not a valid FlatBuffers table", body.size());
  }

  Model model = ModelDecoder(body.size()).read_model(*stored::GetModel(aligned_body.data()));
  validate_model(model);
  return model;
}

}  // namespace dtree
