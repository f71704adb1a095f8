#include "io/model_json.h"

#include <gtest/gtest.h>

#include "io/binary_codec.h"
#include "io/parsing.h"
#include "table.h"

namespace dtree::test::io_model_json {

FeatureValue parse_test_value(const Column& column, std::string_view text) {
  return convert_number(column.type, try_parse_number<double>(text).value());
}

TEST(ModelJson, RoundTripGivesTheSameBytes) {
  for (const int class_count : {0, 3}) {
    const Table table = make_random_table({100, class_count, true, true, true}, 1);
    for (const char* options : {R"("max_depth": 3, "cv": 2)", R"("method": "forest", "n_trees": 2)",
                                R"("method": "boost", "n_trees": 2)"}) {
      const std::string bytes = encode_model(train_test_model(table, options));
      TextWriter output;
      write_model_json(decode_model(bytes), output);
      EXPECT_TRUE(parse_model_json(output.text(), parse_test_value) == bytes) << options;
    }
  }
}

TEST(ModelJson, RejectsAnIncompleteModel) {
  EXPECT_THROW(parse_model_json(R"({"format_version": 1})", parse_test_value), Error);
}

}  // namespace dtree::test::io_model_json
