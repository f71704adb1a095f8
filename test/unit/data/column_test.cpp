#include "data/column.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::data_column {

std::string list_types(bool (*predicate)(ColumnType)) {
  std::vector<std::string_view> names;
  for (const ColumnTypeTraits& traits : kColumnTypeTraits) {
    if (predicate(traits.type)) names.push_back(traits.name);
  }
  return fmt::to_string(fmt::join(names, ","));
}

TEST(ColumnType, PredicatesSelectTheExpectedTypes) {
  EXPECT_EQ(list_types(is_integer), "smallint,integer,bigint");
  EXPECT_EQ(list_types(is_float), "real,double precision");
  EXPECT_EQ(list_types(is_number), "smallint,integer,bigint,real,double precision,numeric,money");
  EXPECT_EQ(list_types(is_ordered),
            list_types(is_number) + ",date,timestamp,timestamptz,time,interval");
  EXPECT_EQ(list_types(is_textual), "text,char,enum,uuid");
  EXPECT_EQ(list_types(has_32_bit_keys), "smallint,integer,real,date");
}

TEST(ColumnType, OnlyDateAndTimestampShareATemporalFamily) {
  EXPECT_EQ(list_types([](ColumnType type) { return is_same_family(type, ColumnType::kDate); }),
            "date,timestamp");
  EXPECT_EQ(list_types([](ColumnType type) { return is_same_family(type, ColumnType::kTime); }),
            "time");
  EXPECT_FALSE(is_same_family(ColumnType::kTimestampTz, ColumnType::kInterval));
}

TEST(ColumnType, TargetMagnitudeIsLimited) {
  EXPECT_NO_THROW(check_target("y", -1e100));
  EXPECT_THROW(check_target("y", -1e101), Error);
}

}  // namespace dtree::test::data_column
