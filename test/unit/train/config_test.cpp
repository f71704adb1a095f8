#include "train/config.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::train_config {

TrainingConfig make_config(const std::string& options) {
  const TrainingArguments arguments{Task::kRegression,
                                    "y",
                                    options,
                                    {{{"id", ColumnType::kInteger, "integer"}},
                                     {{"shop_id", ColumnType::kInteger, "integer"}},
                                     {{"x", ColumnType::kDouble, "double precision"}},
                                     {{"y", ColumnType::kDouble, "double precision"}}}};
  return {arguments, nullptr};
}

TEST(TrainingConfig, ExcludesPrimaryKeysAndTreatsForeignKeysAsCategorical) {
  const TrainingConfig config = make_config("{}");
  ASSERT_EQ(config.features.size(), 2U);
  EXPECT_TRUE(config.features[0].is_categorical);
  EXPECT_FALSE(config.features[1].is_categorical);
  EXPECT_EQ(config.excluded_columns.at(0).column, "id");
}

TEST(TrainingConfig, SerializedArgumentsRoundTrip) {
  const std::string bytes = make_config(R"({"seed": 3, "exclude": ["x"]})").serialized_arguments;
  EXPECT_EQ(TrainingConfig(deserialize_arguments(bytes), nullptr).serialized_arguments, bytes);
}

TEST(TrainingConfig, RejectsInvalidColumnReferences) {
  for (const char* options : {R"({"weight": "z"})", R"({"features": ["x", "x"]})",
                              R"({"features": ["y"]})", R"({"exclude": ["x", "shop_id"]})"}) {
    EXPECT_THROW(make_config(options), Error) << options;
  }
}

}  // namespace dtree::test::train_config
