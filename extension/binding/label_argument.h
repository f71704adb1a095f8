// Converts a function's "label" argument, which may have any type, to an index into Model::labels.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/model.h"
#include "pg/typed_datum.h"

namespace dtree::pg {

// The index of a label that is valid for the target's type, but that the model was not trained on.
// Its probability is 0, so that one group without the label does not abort a per-group query.
constexpr uint32_t kAbsentLabel = UINT32_MAX;

// Returns the raw score that corresponds to probability 0.
inline double get_absent_label_score(const Model& model) {
  return model.link == Link::kIdentity ? 0 : -HUGE_VAL;
}

class LabelArgument {
 public:
  LabelArgument(FunctionCallInfo fcinfo, int argument_index);

  // Returns a label's index, kAbsentLabel, or nullopt for NULL. Throws if the argument is not a
  // value of the target's type.
  std::optional<uint32_t> read_label_index(FunctionCallInfo fcinfo, const Model& model);
  // Works like read_label_index, but looks up a constant argument again only when `binding_id`,
  // which identifies `model`, changes.
  std::optional<uint32_t> read_cached_label_index(FunctionCallInfo fcinfo, const Model& model,
                                                  uint32_t binding_id) {
    if (cached_binding_id_ != binding_id) {
      cached_label_ = read_label_index(fcinfo, model);
      if (is_constant_) cached_binding_id_ = binding_id;
    }
    return cached_label_;
  }
  // Returns the canonical text of the label for which read_label_index last returned kAbsentLabel.
  std::string_view get_absent_label() const { return absent_label_; }

 private:
  std::string_view format_argument(Datum datum, const Column& target);

  const int argument_index_;
  const Oid type_;
  const RowColumn column_;
  const bool is_constant_;
  ValueFormatter value_formatter_;
  std::optional<uint32_t> cached_binding_id_;
  std::optional<uint32_t> cached_label_;
  std::string absent_label_;
};

}  // namespace dtree::pg
