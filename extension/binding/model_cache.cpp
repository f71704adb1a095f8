#include "binding/model_cache.h"

#include "common/byte_io.h"
#include "common/lru_cache.h"
#include "io/binary_codec.h"
#include "planner/model_origin.h"

namespace dtree::pg {
namespace {

TextStyle get_server_text_style() {
  const auto quote_name = [](std::string_view name) {
    // The SQL functions are immutable, so no setting may affect their results.
    const ScopedAssignment minimal_quoting(quote_all_identifiers, false);
    const std::string terminated_name(name);
    return std::string(call_postgres([&] { return quote_identifier(terminated_name.c_str()); }));
  };
  return {quote_name, GetDatabaseEncoding() == PG_UTF8};
}

std::vector<size_t> find_used_feature_indices(const Model& model) {
  const std::vector<bool> is_used = model.find_used_features();
  std::vector<size_t> indices;
  for (size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i]) indices.push_back(i);
  }
  return indices;
}

// A stored value never changes while its TOAST pointer is in use. The pointer may be reused much
// later, so the key also covers the model's header, which contains its checksum.
Digest compute_cache_key(Datum model_datum) {
  std::string key(sizeof(Digest) + sizeof(Oid), '\0');
  store(key.data(), compute_digest(get_raw_bytes(model_datum)));
  store(key.data() + sizeof(Digest), GetUserId());
  if (VARATT_IS_EXTERNAL(DatumGetPointer(model_datum))) {
    key += get_bytes(PointerGetDatum(
        call_postgres([&] { return PG_DETOAST_DATUM_SLICE(model_datum, 0, kHeaderBytes); })));
  }
  return compute_digest(key);
}

}  // namespace

LoadedModel::LoadedModel(std::string_view encoded_model)
    : model(decode_model(encoded_model)),
      predictor_factory(model),
      used_feature_indices(find_used_feature_indices(model)),
      formatter(model, get_server_text_style()),
      target_feature(model.make_target_feature()),
      digest(compute_digest(encoded_model.substr(0, kHeaderBytes))),
      memory_size(model.get_memory_size() + predictor_factory.get_memory_size()) {}

TreeShap& LoadedModel::get_tree_shap() const {
  if (!tree_shap_) tree_shap_ = std::make_unique<TreeShap>(model);
  return *tree_shap_;
}

std::shared_ptr<const LoadedModel> load_model(Datum model_datum) {
  static LruCache<Digest, std::shared_ptr<const LoadedModel>, DigestHash> cache(kModelCacheBytes);
  const Digest key = compute_cache_key(model_datum);
  if (const auto* cached = cache.find(key)) return *cached;
  auto loaded = std::make_shared<const LoadedModel>(get_bytes(model_datum));
  cache.emplace(key, loaded->memory_size, loaded);
  // The cache outlives the statement, so it must not stay above its capacity.
  cache.evict_to_capacity();
  return loaded;
}

ModelArgument::ModelArgument(FunctionCallInfo fcinfo, int argument_index)
    : is_constant_(is_constant_argument(fcinfo, argument_index)) {}

void ModelArgument::record_value(FunctionCallInfo fcinfo, int argument_index) {
  const std::string_view raw_bytes = get_raw_bytes(PG_GETARG_DATUM(argument_index));
  const bool is_large = raw_bytes.size() > BLCKSZ && !VARATT_IS_EXTENDED(raw_bytes.data());
  if (is_large && !is_header_sufficient_) {
    is_header_sufficient_ = is_constant_ || call_postgres([&] {
                              return is_identified_by_header(fcinfo, argument_index);
                            });
  }
  const bool compares_address = is_large && *is_header_sufficient_;
  recorded_address_ = compares_address ? raw_bytes.data() : nullptr;
  recorded_bytes_ = compares_address ? raw_bytes.substr(0, VARHDRSZ + kHeaderBytes) : raw_bytes;
}

}  // namespace dtree::pg
