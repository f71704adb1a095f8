// Describes the scoring functions that return one value, for the planner's row expansion, which
// replaces a call of any of them with a call of dtree.score_fields.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "pg/compat.h"

namespace dtree::pg {

enum class PredictionType : uint8_t {
  kLabel,
  kTyped,  // The label or value is converted to a type that the caller chooses.
  kValue,
  kAllProbabilities,
  kLabelProbability,
  kRawScore,
  kLabelRawScore,
  kLeaf,
  kExplanation,
};

constexpr bool takes_label(PredictionType type) {
  return type == PredictionType::kLabelProbability || type == PredictionType::kLabelRawScore;
}

struct PredictionSpec {
  PredictionType prediction_type;
  std::string_view symbol;  // This is the C function's name without the prefix "dtree_".
  Oid result_type;          // This is InvalidOid if the caller chooses the type.
};

constexpr auto kPredictionSpecs = std::to_array<PredictionSpec>({
    {PredictionType::kLabel, "predict", TEXTOID},
    {PredictionType::kTyped, "predict_as", InvalidOid},
    {PredictionType::kValue, "predict_value", FLOAT8OID},
    {PredictionType::kAllProbabilities, "predict_proba", JSONBOID},
    {PredictionType::kLabelProbability, "predict_proba_of", FLOAT8OID},
    {PredictionType::kRawScore, "predict_raw", FLOAT8OID},
    {PredictionType::kLabelRawScore, "predict_raw_of", FLOAT8OID},
    {PredictionType::kLeaf, "leaf", INT4OID},
    {PredictionType::kExplanation, "explain", TEXTOID},
});

// Returns the entry of kPredictionSpecs that `function` implements, or null. May raise a PostgreSQL
// error.
const PredictionSpec* find_prediction_spec(Oid function);

// The argument indices of dtree.score_fields.
enum ScoreFieldsArgument : uint8_t {
  kModelArgument,
  kFunctionArgument,
  kResultTypeArgument,
  kLabelArgument,
  kNamesArgument,
  kFirstFieldArgument,
};

}  // namespace dtree::pg
