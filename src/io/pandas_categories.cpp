// An assignment maps the lists, in order, to features whose training values are valid codes for
// them. Each pair has a score, and dynamic programming finds every assignment with the highest
// total. A feature is resolved if all of those give it an equal list, or all give it none.
//
// The search runs twice, and a feature must be resolved identically in both runs:
//
// 1. Categorical features score above numeric ones, as LightGBM's defaults make a category column
//    categorical.
// 2. For a list of numbers, a numeric feature that spans most of its codes scores the same as a
//    categorical one. A list of numbers on the wrong feature would change predictions silently,
//    whereas a list of strings causes a type error when a row is scored.
//
// For example, the list [10, 20, 30] fits both a categorical feature with the codes 0 to 2 and a
// numeric feature with the range [0:2]. Run 1 selects the first, and run 2 reports a tie.
#include "io/pandas_categories.h"

#include <cmath>

#include "common/interrupt.h"
#include "common/limits.h"
#include "io/parsing.h"

namespace dtree {
namespace {

// Adding feasible scores to this leaves it negative, and adding it to itself does not overflow.
constexpr int64_t kInfeasibleScore = INT64_MIN / 4;
// This applies if the option "categories" gives the feature an equal list. It exceeds any sum of
// lower scores.
constexpr int64_t kExplicitScore = kMaxFeatures + 1;

// A feature's result is a list index or one of these sentinels.
constexpr int64_t kNoList = -1;
constexpr int64_t kNotVisited = -2;
constexpr int64_t kAmbiguousList = -3;

class CategoryListMatcher {
 public:
  CategoryListMatcher(std::span<const CategoryList> lists,
                      std::span<const LightgbmFeature> features, const Importer& importer)
      : lists_(lists), features_(features), importer_(importer) {
    std::map<std::reference_wrapper<const CategoryList>, int64_t, std::less<CategoryList>>
        first_indices;
    for (const CategoryList& list : lists) {
      check_for_interrupts();
      list_ids_.push_back(first_indices.try_emplace(list, std::ssize(list_ids_)).first->second);
      is_identity_.push_back(list.equals_codes());
    }
    explicit_ids_.resize(features.size(), kNoList);
    for (size_t feature = 0; feature < features.size(); ++feature) {
      if (features[feature].can_hold_codes) candidates_.push_back(feature);
      const std::optional<CategoryList>& explicit_list = importer.get_categories(feature);
      const auto found = explicit_list ? first_indices.find(*explicit_list) : first_indices.end();
      if (found != first_indices.end()) explicit_ids_[feature] = found->second;
    }
  }

  // Returns, for each feature, the index of its list, kNoList or kAmbiguousList.
  std::vector<int64_t> match_lists() {
    results_.assign(features_.size(), kNoList);
    for (const size_t feature : candidates_) results_[feature] = kNotVisited;
    if (lists_.size() <= candidates_.size()) {
      record_best_assignments(/*scores_numeric_features=*/false);
      record_best_assignments(/*scores_numeric_features=*/true);
    }
    // Features remain unvisited only if no assignment is feasible.
    std::ranges::replace(results_, kNotVisited, kAmbiguousList);
    return results_;
  }

 private:
  int64_t compute_score(size_t list, size_t feature, bool scores_numeric_features) const {
    const LightgbmFeature& info = features_[feature];
    const int64_t code_count = std::ssize(lists_[list].names);
    if (info.max_code >= code_count) return kInfeasibleScore;
    if (explicit_ids_[feature] == list_ids_[list]) return kExplicitScore;
    const std::optional<CategoryList>& explicit_list = importer_.get_categories(feature);
    if (info.is_categorical || (explicit_list && std::ssize(explicit_list->names) == code_count))
      return 1;
    // The range [0:1] is not evidence of a category column, because every 0/1 flag has it.
    const bool spans_most_codes = info.max_code >= 2 && 2 * (info.max_code + 1) > code_count;
    const bool is_numeric_list = lists_[list].type == ColumnType::kNumeric;
    return scores_numeric_features && is_numeric_list && spans_most_codes ? 1 : 0;
  }

  void record_result(size_t feature, int64_t list) {
    int64_t& result = results_[feature];
    result = result == kNotVisited || result == list ? list : kAmbiguousList;
  }

  // In the state (list, skip_count), the first `list` lists are assigned and `skip_count`
  // candidates have received none, so the next candidate has the index list + skip_count. The
  // state's index is list * width + skip_count.
  void record_best_assignments(bool scores_numeric_features) {
    const size_t list_count = lists_.size();
    const size_t width = candidates_.size() - list_count + 1;
    // This holds the highest total score from each state to the final one.
    TrackedVector<int64_t> best_scores((list_count + 1) * width, 0);
    const auto compute_assign_score = [&](size_t list, size_t skip_count) {
      if (list == list_count) return kInfeasibleScore;
      return compute_score(list, candidates_[list + skip_count], scores_numeric_features) +
             best_scores[(list + 1) * width + skip_count];
    };
    const auto compute_skip_score = [&](size_t list, size_t skip_count) {
      return skip_count + 1 < width ? best_scores[list * width + skip_count + 1] : kInfeasibleScore;
    };
    for (size_t state = list_count * width; state-- > 0;) {
      poll_interrupts(state);
      best_scores[state] =
          std::max({compute_assign_score(state / width, state % width),
                    compute_skip_score(state / width, state % width), kInfeasibleScore});
    }
    if (best_scores[0] < 0) return;

    TrackedVector<uint8_t> is_on_best_path(best_scores.size(), 0);
    is_on_best_path[0] = 1;
    for (size_t state = 0; state + 1 < best_scores.size(); ++state) {
      poll_interrupts(state);
      if (is_on_best_path[state] == 0) continue;
      const size_t list = state / width;
      const size_t skip_count = state % width;
      if (compute_assign_score(list, skip_count) == best_scores[state]) {
        is_on_best_path[state + width] = 1;
        // A list that equals its codes changes no value, so its feature need not be known.
        record_result(candidates_[list + skip_count],
                      is_identity_[list] ? kNoList : list_ids_[list]);
      }
      if (compute_skip_score(list, skip_count) == best_scores[state]) {
        is_on_best_path[state + 1] = 1;
        record_result(candidates_[list + skip_count], kNoList);
      }
    }
  }

  const std::span<const CategoryList> lists_;
  const std::span<const LightgbmFeature> features_;
  const Importer& importer_;
  std::vector<int64_t> list_ids_;  // A list's ID is the index of the first list that equals it.
  std::vector<bool> is_identity_;  // This caches equals_codes for each list.
  // This holds, for each feature, the ID of the list that equals its entry in option "categories",
  // or kNoList.
  std::vector<int64_t> explicit_ids_;
  std::vector<size_t> candidates_;  // These are the features that can hold codes.
  std::vector<int64_t> results_;    // See match_lists.
};

std::string format_category_lists(std::span<const CategoryList> lists) {
  constexpr size_t kMaxShownLists = 10;
  std::vector<std::string> texts;
  for (const CategoryList& list : lists.first(std::min(lists.size(), kMaxShownLists))) {
    texts.push_back(
        fmt::format("[{}]", list.type == ColumnType::kText
                                ? format_quoted_list(list.names)
                                : truncate_text(fmt::to_string(fmt::join(list.names, ", ")))));
  }
  if (lists.size() > texts.size()) texts.emplace_back("...");
  return fmt::to_string(fmt::join(texts, ", "));
}

}  // namespace

LightgbmFeature parse_feature_info(std::string_view info) {
  LightgbmFeature feature;
  if (info == "none") return feature;
  feature.is_categorical = !(info.starts_with('[') && info.ends_with(']'));
  if (!feature.is_categorical) info = info.substr(1, info.size() - 2);
  for (size_t i = 1; !info.empty(); ++i) {
    poll_interrupts(i);
    const double value = try_parse_number<double>(pop_token(info, ':')).value_or(NAN);
    if (feature.is_categorical && value == -1) continue;  // This is the bin of missing values.
    if (value >= 0 && value <= INT32_MAX && value == std::floor(value)) {
      feature.max_code = std::max(feature.max_code, static_cast<int64_t>(value));
    } else {
      feature.can_hold_codes = false;
    }
  }
  return feature;
}

void assign_pandas_categories(std::span<const CategoryList> lists,
                              std::span<const LightgbmFeature> features, Importer& importer) {
  const std::vector<int64_t> results = CategoryListMatcher(lists, features, importer).match_lists();
  std::vector<std::string> ambiguous_names;
  for (size_t feature = 0; feature < features.size(); ++feature) {
    if (results[feature] >= 0) {
      importer.reserve_category_memory(lists[results[feature]].names.size());
      importer.set_categories(feature, lists[results[feature]]);
    } else if (results[feature] == kAmbiguousList && features[feature].is_used &&
               !importer.has_category_option(feature)) {
      ambiguous_names.push_back(importer.get_feature_name(feature));
    }
  }
  if (ambiguous_names.empty()) return;
  throw Error(ErrorCode::kInvalidArgument,
              "option \"categories\" is required: the categories of {} in the {} are ambiguous",
              format_quoted_list(ambiguous_names), importer.description())
      .with_detail("The file stores these pandas category lists without their column names: {}.",
                   format_category_lists(lists))
      .with_hint(
          "In option \"categories\", map each of these columns to its list, or to null if it was "
          "not a "
          "pandas category column.");
}

}  // namespace dtree
