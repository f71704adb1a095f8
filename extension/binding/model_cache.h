// Avoids decoding a model more than once, at two levels. ModelArgument detects, for each row, that
// the argument has not changed. load_model looks up a changed argument in the backend's cache.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "common/hash.h"
#include "explain/rule_formatter.h"
#include "explain/tree_shap.h"
#include "model/model.h"
#include "pg/datum.h"
#include "predict/predictor.h"

namespace dtree::pg {

// The capacity of the backend's cache, and of each call site's. The most recently used model is
// kept even if it is larger.
constexpr size_t kModelCacheBytes = size_t{128} << 20;

// A decoded model, with the derived data that does not depend on the row type.
struct LoadedModel {
  explicit LoadedModel(std::string_view encoded_model);

  // The first call constructs the TreeShap.
  TreeShap& get_tree_shap() const;

  const Model model;
  const PredictorFactory predictor_factory;
  // These are the features that at least one split uses.
  const std::vector<size_t> used_feature_indices;
  const RuleFormatter formatter;
  const Feature target_feature;
  const Digest digest;  // This is the digest of the model's header, which contains its checksum.
  const size_t memory_size;

 private:
  mutable std::unique_ptr<TreeShap> tree_shap_;
};

// Returns the decoded form of the bytea `model_datum`. Roles do not share cache entries.
std::shared_ptr<const LoadedModel> load_model(Datum model_datum);

// Detects whether a model argument has the same value as in the previous call. It compares the raw
// datum, which is only a TOAST pointer for a large stored model. A large model that arrives inline
// is compared by address and header, if planner/model_origin.h shows that to be safe.
class ModelArgument {
 public:
  ModelArgument(FunctionCallInfo fcinfo, int argument_index);

  bool is_unchanged(Datum model_datum) const {
    if (recorded_bytes_.empty()) return false;
    if (is_constant_) return true;
    const std::string_view raw_bytes = get_raw_bytes(model_datum);
    // A constant length lets the compiler inline the comparison of a TOAST pointer.
    constexpr size_t kPointerBytes = VARHDRSZ_EXTERNAL + sizeof(varatt_external);
    if (raw_bytes.size() == kPointerBytes && recorded_bytes_.size() == kPointerBytes)
      return std::memcmp(raw_bytes.data(), recorded_bytes_.data(), kPointerBytes) == 0;
    if (recorded_address_ == nullptr) return raw_bytes == recorded_bytes_;
    return raw_bytes.data() == recorded_address_ && raw_bytes.starts_with(recorded_bytes_);
  }

  void record_value(FunctionCallInfo fcinfo, int argument_index);
  void invalidate() { recorded_bytes_.clear(); }

 private:
  bool is_constant_ = false;
  // This is true if the address and the model header identify a value. It is computed for the first
  // large inline value.
  std::optional<bool> is_header_sufficient_;
  // This is the whole raw datum if recorded_address_ is null, and otherwise only its varlena header
  // and model header.
  std::string recorded_bytes_;
  const char* recorded_address_ = nullptr;
};

}  // namespace dtree::pg
