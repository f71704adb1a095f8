#include "io/info.h"

#include <gtest/gtest.h>

namespace dtree::test::io_info {

TEST(InfoJson, ProbabilitiesIncludeEveryLabel) {
  Model model;
  for (const char* label : {"b", "a", "c"}) model.labels.add(label);
  const std::vector<ClassProbability> probabilities{{0, 0.25}, {2, 0.75}};
  EXPECT_EQ(format_probabilities_json(model, probabilities), R"({"a":0.0,"b":0.25,"c":0.75})");
}

}  // namespace dtree::test::io_info
