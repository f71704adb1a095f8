#include "io/sql_export.h"

#include <numeric>

#include "data/value_format.h"
#include "io/sql_condition.h"
#include "model/link.h"

namespace dtree {
namespace {

std::string format_float8_literal(double number) {
  return fmt::format("'{}'::float8", format_float(number));
}

std::string format_label_literal(const Model& model, uint32_t label) {
  return quote_literal_text(model.labels[label], true);
}

// Writes one tree as a CASE expression.
class CaseWriter {
 public:
  CaseWriter(const RuleFormatter& formatter, const Tree& tree, bool returns_labels,
             const std::function<double(NodeIndex)>& get_leaf_result, TextWriter& out)
      : formatter_(formatter),
        tree_(tree),
        returns_labels_(returns_labels),
        out_(out),
        subtrees_(tree.nodes.size()) {
    for (auto node_index = static_cast<NodeIndex>(tree.nodes.size()); node_index-- > 0;) {
      if (tree.nodes[node_index].is_leaf()) {
        subtrees_[node_index] = {1, get_leaf_result(node_index)};
        continue;
      }
      const Subtree& left = subtrees_[node_index + 1];
      const Subtree& right = subtrees_[tree.nodes[node_index].right];
      const bool has_one_result =
          left.result_count == 1 && right.result_count == 1 && left.result == right.result;
      subtrees_[node_index] =
          has_one_result ? left : Subtree{left.result_count + right.result_count, 0};
    }
  }

  // The smaller child of a split becomes a nested CASE, and the larger one continues the current
  // CASE. The nesting depth therefore stays far below the limit of PostgreSQL's parser.
  // NOLINTNEXTLINE(misc-no-recursion): at most 32 deep for that reason
  void write(NodeIndex node, size_t indent) {
    if (subtrees_[node].result_count == 1) {
      out_.write("{}", format_result(subtrees_[node].result, node == 0));
      return;
    }
    out_.write("CASE");
    while (subtrees_[node].result_count > 1) {
      const NodeIndex right = tree_.nodes[node].right;
      const bool is_left_nested = subtrees_[node + 1].result_count <= subtrees_[right].result_count;
      out_.write(
          "\n{:{}}WHEN {} THEN ", "", indent + 2,
          format_sql_condition(formatter_, make_branch_condition(tree_, node, is_left_nested)));
      write(is_left_nested ? node + 1 : right, indent + 2);
      node = is_left_nested ? right : node + 1;
    }
    out_.write("\n{:{}}ELSE {}", "", indent + 2, format_result(subtrees_[node].result, false));
    out_.write("\n{}END", std::string(indent, ' '));
  }

 private:
  struct Subtree {
    // This counts the leaves, but a subtree whose leaves all have the same result counts as one.
    size_t result_count;
    // If result_count is 1, this is the number or the label index.
    double result;
  };

  std::string format_result(double result, bool is_whole_expression) const {
    if (!returns_labels_) return format_float8_literal(result);
    return format_label_literal(formatter_.model(), static_cast<uint32_t>(result)) +
           (is_whole_expression ? "::text" : "");
  }

  const RuleFormatter& formatter_;
  const Tree& tree_;
  const bool returns_labels_;
  TextWriter& out_;
  std::vector<Subtree> subtrees_;
};

// Returns the smallest raw score at which a model with one output predicts the second of two
// labels.
double find_min_positive_score(const Model& model) {
  std::vector<ClassProbability> probabilities;
  Key low = encode_float_key(-HUGE_VAL);
  for (Key high = encode_float_key(HUGE_VAL); low < high;) {
    const Key middle_key = std::midpoint(low, high);
    const double score = decode_double_key(middle_key);
    model.predict_label(
        apply_inverse_link(model.link, 2, {&score, 1}, probabilities).probabilities) == 1
        ? high = middle_key
        : low = middle_key + 1;
  }
  return decode_double_key(low);
}

class EnsembleWriter {
 public:
  EnsembleWriter(const RuleFormatter& formatter, TextWriter& out)
      : formatter_(formatter), model_(formatter.model()), out_(out) {}

  void write_value() {
    if (model_.link == Link::kLogit) return write_probability(1);
    if (model_.link == Link::kIdentity) return write_raw_score(0);
    const bool subtracts_one = model_.link == Link::kLog1p;
    out_.write("{}", subtracts_one ? "(" : "");
    write_exp([&] { write_raw_score(0); });
    out_.write("{}", subtracts_one ? " - 1)" : "");
  }

  void write_label() {
    if (model_.labels.size() == 2 && model_.get_output_count() == 1) {
      write_threshold_test(1, find_min_positive_score(model_), [&] { write_raw_score(0); });
    } else if (const auto threshold = model_.decision_threshold) {
      write_threshold_test(threshold->label, threshold->probability,
                           [&] { write_probability(threshold->label); });
    } else {
      out_.write("(SELECT label FROM ");
      write_scores();
      out_.write(" ORDER BY score DESC, n LIMIT 1)");
    }
  }

  void write_probability(uint32_t label) {
    if (model_.link == Link::kSoftmax) {
      out_.write("(SELECT sum(e) FILTER (WHERE n = {}) / sum(e) FROM (SELECT n, ", label);
      write_exp([&] { out_.write("score - max(score) OVER ()"); });
      out_.write(" AS e FROM ");
      write_scores();
      out_.write(") odds)");
    } else if (model_.link == Link::kLogit) {
      out_.write("(1 / (1 + ");
      write_exp([&] {
        out_.write("{}", label == 1 ? "-" : "");
        write_raw_score(0);
      });
      out_.write("))");
    } else {
      out_.write("({}", model_.labels.size() == 2 && label == 0 ? "1 - " : "");
      write_raw_score(model_.get_output_count() > 1 ? label : 0);
      out_.write(")");
    }
  }

 private:
  // Clamps the argument, because PostgreSQL's exp raises an error on overflow or underflow.
  void write_exp(const std::function<void()>& write_argument) {
    out_.write("exp(least(700, greatest(-700, ");
    write_argument();
    out_.write(")))");
  }

  void write_threshold_test(uint32_t label, double min_score,
                            const std::function<void()>& write_score) {
    out_.write("CASE WHEN ");
    write_score();
    out_.write(" >= {} THEN {} ELSE {} END", format_float8_literal(min_score),
               format_label_literal(model_, label), format_label_literal(model_, 1 - label));
  }

  // Writes a VALUES list with one row per label: its index `n`, its text and its raw score. These
  // column names are not visible inside the list, so they cannot shadow a feature's column.
  void write_scores() {
    out_.write("(VALUES");
    for (uint32_t label = 0; label < model_.labels.size(); ++label) {
      out_.write("{}\n({}, {}, ", label > 0 ? "," : "", label, format_label_literal(model_, label));
      write_raw_score(label);
      out_.write(")");
    }
    out_.write(") scores(n, label, score)");
  }

  // The trees are summed in the same order and grouping as in the predictor, which gives identical
  // bits.
  void write_raw_score(uint32_t output_index) {
    const bool has_score_leaves = model_.traits().has_score_leaves;
    out_.write("({}((", has_score_leaves
                            ? format_float8_literal(model_.get_base_score(output_index)) + " + "
                            : "");
    std::optional<size_t> sum_group;
    for (size_t tree_index = 0; tree_index < model_.trees.size(); ++tree_index) {
      const Tree& tree = model_.trees[tree_index];
      if (has_score_leaves && tree.output_index != output_index) continue;
      out_.write("{}\n", !sum_group                                    ? ""
                         : sum_group == tree_index / kTreesPerSumGroup ? " +"
                                                                       : ") + (");
      sum_group = tree_index / kTreesPerSumGroup;
      const auto get_leaf_output = [&](NodeIndex leaf) {
        return model_.has_multi_output_leaves()
                   ? tree.weight * tree.get_probability(leaf, output_index)
                   : model_.get_leaf_output(tree, leaf);
      };
      CaseWriter(formatter_, tree, false, get_leaf_output, out_).write(0, 0);
    }
    out_.write(
        "{})){})", sum_group ? "" : "0",
        has_score_leaves ? "" : " / " + format_float8_literal(model_.compute_total_tree_weight()));
  }

  const RuleFormatter& formatter_;
  const Model& model_;
  TextWriter& out_;
};

}  // namespace

void write_sql(const RuleFormatter& formatter, std::optional<uint32_t> label, TextWriter& out) {
  const Model& model = formatter.model();
  if (model.is_ensemble()) {
    EnsembleWriter writer(formatter, out);
    if (label) return writer.write_probability(*label);
    return model.is_classifier() ? writer.write_label() : writer.write_value();
  }
  const Tree& tree = model.trees[0];
  const auto get_leaf_result = [&](NodeIndex leaf) -> double {
    if (label) return tree.get_probability(leaf, *label);
    return model.is_classifier() ? model.get_node_label(tree, leaf) : tree.stats[leaf].value;
  };
  CaseWriter(formatter, tree, model.is_classifier() && !label, get_leaf_result, out).write(0, 0);
}

}  // namespace dtree
