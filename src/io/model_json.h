// Converts a model to JSON and back. A round trip gives the same bytes. See docs/format.md.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/text_writer.h"
#include "model/model.h"

namespace dtree {

void write_model_json(const Model& model, TextWriter& output);

// Parses the text of a threshold or a range bound of `column`. The caller supplies this function,
// because values such as dates need PostgreSQL's input functions.
using ParseFeatureValue = std::function<FeatureValue(const Column& column, std::string_view text)>;

// Returns the encoded model.
std::string parse_model_json(std::string_view json, const ParseFeatureValue& parse_value);

}  // namespace dtree
