#include "io/json_document.h"

#include <gtest/gtest.h>

#include <cmath>

namespace dtree::test::io_json_document {

TEST(JsonDocument, AcceptsNumbersInStrings) {
  const JsonDocument document(R"({"a": [7, "7", NaN], "b": null})", "input");
  const JsonCursor array = document.root()["a"];
  EXPECT_EQ(array.get_item(1).get_integer(0, 7), 7);
  EXPECT_TRUE(array.get_item(0).is_number());
  EXPECT_FALSE(array.get_item(1).is_number());
  EXPECT_TRUE(std::isnan(array.get_item(2).get_double()));
  EXPECT_FALSE(document.root().find("b"));
}

TEST(JsonDocument, ErrorGivesThePathAndTheValue) {
  const JsonDocument document(R"({"a": [0, {"b": 9}]})", "input");
  try {
    document.root()["a"].get_item(1)["b"].get_integer(0, 3);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.message(), "invalid input: $.a[1].b: expected an integer from 0 to 3, got 9");
  }
}

TEST(JsonDocument, ReadsUbjsonAndRejectsEveryPrefix) {
  // This is {"a": [-2, 258]}, as an array of two 16-bit integers.
  const std::string_view bytes = "{U\001a[$I#U\x02\xff\xfe\x01\x02}";
  const JsonDocument document(bytes, "input", JsonFormat::kUbjson);
  EXPECT_EQ(document.root()["a"].get_item(0).get_double(), -2);
  EXPECT_EQ(document.root()["a"].get_item(1).get_double(), 258);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(JsonDocument(bytes.substr(0, size), "input", JsonFormat::kUbjson), Error);
}

}  // namespace dtree::test::io_json_document
