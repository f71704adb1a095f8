#include "train/options.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::train_options {

TEST(TrainingOptions, RecordsCanonicalValuesAndDefaults) {
  EXPECT_EQ(parse_options(Task::kRegression, R"({"max_depth": "4", "cv": null})").effective_options,
            R"({"criterion":"squared_error","max_depth":4,"method":"tree",)"
            R"("min_category_rows":5,"seed":0})");
}

TEST(TrainingOptions, MaxFeaturesDistinguishesTheCountFromTheFraction) {
  const auto parse_max_features = [](const std::string& value) {
    const std::string json = R"({"method": "forest", "max_features": )" + value + "}";
    return parse_options(Task::kClassification, json).max_features;
  };
  EXPECT_EQ(parse_max_features("1"), 1);
  EXPECT_EQ(parse_max_features("1.0"), parse_max_features("\"all\""));
}

TEST(TrainingOptions, ExpandsTheTuningGrid) {
  const Options options = parse_options(
      Task::kClassification, R"({"tune": {"min_samples_leaf": [1, 0.5], "max_depth": [2, null]}})");
  ASSERT_EQ(options.candidates.size(), 4U);
  EXPECT_EQ(options.candidates[1].tuned_options, R"({"max_depth":2,"min_samples_leaf":0.5})");
  EXPECT_EQ(options.candidates[1].max_depth, 2);
  EXPECT_EQ(options.candidates[2].max_depth, kMaxDepth);
}

TEST(TrainingOptions, RejectsInvalidCombinations) {
  for (const char* json : {R"({"depth": 1})", R"({"n_trees": 1})", R"({"tune": {"seed": [1]}})",
                           R"({"max_depth": 1, "tune": {"max_depth": [2]}})",
                           R"({"method": "boost", "loss": "poisson"})"}) {
    EXPECT_THROW(parse_options(Task::kClassification, json), Error) << json;
  }
}

}  // namespace dtree::test::train_options
