#include "io/model_header.h"

#include <gtest/gtest.h>

#include "model/sample_model.h"

namespace dtree::test::io_model_header {

using sample_model::get_error_message;

TEST(ModelHeader, HasTheDocumentedLayout) {
  const std::string bytes = add_header("body", 1);
  EXPECT_EQ(bytes.substr(0, 16), std::string("\x89"
                                             "DTREE\n\0\1\0\0\0\x24\0\0\0",
                                             16));
  EXPECT_EQ(verify_header(bytes), "body");
}

TEST(ModelHeader, ReportsTruncationCorruptionAndNewerVersions) {
  const std::string truncated = add_header("body", 1).substr(0, 35);
  EXPECT_EQ(get_error_message([&] { verify_header(truncated); }),
            "invalid model: the value is truncated: it has 35 bytes, expected 36");
  EXPECT_EQ(get_error_message([&] { verify_header(truncated + "x"); }),
            "invalid model: the checksum in the header does not match the body");
  EXPECT_THROW(verify_header(add_header("body", kFormatVersion + 1)), Error);
}

}  // namespace dtree::test::io_model_header
