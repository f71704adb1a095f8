// Implements the aggregate merge, which combines random forests into one.
#include "io/binary_merge.h"

#include "common/limits.h"
#include "io/binary_codec.h"
#include "pg/aggregate_state.h"

namespace dtree::pg {
namespace {

// Holds the input models in their encoded form. Only the final function decodes them.
class MergeAggState {
 public:
  void add_model(std::string_view encoded_model) {
    total_bytes_ += encoded_model.size();
    check_model_size(total_bytes_);
    models_.emplace_back(encoded_model.begin(), encoded_model.end());
  }

  std::vector<std::string_view> get_models() const {
    std::vector<std::string_view> views;
    views.reserve(models_.size());
    for (const TrackedVector<char>& model : models_) views.emplace_back(model.data(), model.size());
    return views;
  }

  void write(ByteWriter& writer) const {
    writer.write_uint64(models_.size());
    for (const std::string_view model : get_models()) writer.write_bytes(model);
  }

  void merge(ByteReader& reader) {
    const uint64_t model_count = reader.read_uint64();
    for (uint64_t i = 0; i < model_count; ++i) add_model(reader.read_bytes());
  }

 private:
  TrackedVector<TrackedVector<char>> models_;
  size_t total_bytes_ = 0;
};

}  // namespace

DTREE_FUNCTION(merge_transfn) {
  auto& state = get_or_create_aggregate_state<MergeAggState>(fcinfo);
  if (!PG_ARGISNULL(1)) state.add_model(get_bytes(PG_GETARG_DATUM(1)));
  return PointerGetDatum(&state);
}

DTREE_FUNCTION(merge_serialfn) { return serialize_state<MergeAggState>(fcinfo); }
DTREE_FUNCTION(merge_combinefn) { return combine_states<MergeAggState>(fcinfo); }

DTREE_FUNCTION(merge_finalfn) {
  const auto* state = find_aggregate_state<MergeAggState>(fcinfo);
  if (state == nullptr || state->get_models().empty()) PG_RETURN_NULL();
  return run_final_function(
      [&] { return make_bytea_datum(merge_encoded_forests(state->get_models())); });
}

}  // namespace dtree::pg
