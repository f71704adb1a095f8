#include "common/json.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::common_json {

std::string reformat(std::string_view text) {
  const std::optional<Json> json = parse_json(text, "the options");
  return json ? json->dump() : "invalid";
}

TEST(Json, SortsKeysAndKeepsTheLastDuplicate) {
  EXPECT_EQ(reformat(R"({"b": [1, {}, []], "é": null, "a": 1, "a": true})"),
            R"({"a":true,"b":[1,{},[]],"é":null})");
}

TEST(Json, DistinguishesIntegersFromDoubles) {
  EXPECT_EQ(reformat("[1, 1.0, 1e2, -0, -3, 1e-400]"), "[1,1.0,100.0,0,-3,0.0]");
  EXPECT_EQ(reformat("[18446744073709551615, 18446744073709551616]"),
            "[18446744073709551615,1.8446744073709552e+19]");
  EXPECT_TRUE(Json::parse(R"({"a": [1]})") == Json::parse(R"({"a": [1.0]})"));
  EXPECT_FALSE(Json(1) == Json("1"));
}

TEST(Json, EscapesOnlyQuotesBackslashesAndControlCharacters) {
  EXPECT_EQ(Json("\"\\/\b\f\n\r\t\x1f\x7fé").dump(), "\"\\\"\\\\/\\b\\f\\n\\r\\t\\u001f\x7fé\"");
}

TEST(Json, CopiesAreIndependent) {
  const Json original = {{"outer", {{"inner", 1}}}};
  Json copy = original;
  copy["outer"]["inner"] = 2;
  copy = copy["outer"];
  EXPECT_EQ(copy.dump(), R"({"inner":2})");
  EXPECT_EQ(original.dump(), R"({"outer":{"inner":1}})");
}

TEST(Json, RejectsInvalidText) {
  for (const char* text : {"", "[1,]", "1 2", "NaN", "2e308", "\"\xff\"", R"({"\udc00": 1})"})
    EXPECT_EQ(reformat(text), "invalid") << text;
}

TEST(Json, LimitsTheDepth) {
  const std::string deepest = std::string(32, '[') + std::string(32, ']');
  EXPECT_EQ(reformat(deepest), deepest);
  EXPECT_THROW(reformat("[" + deepest + "]"), Error);
}

}  // namespace dtree::test::common_json
