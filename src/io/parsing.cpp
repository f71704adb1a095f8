#include "io/parsing.h"

#include "common/json.h"
#include "common/limits.h"
#include "io/binary_codec.h"

namespace dtree {

Error make_parse_error(std::string_view description, std::string_view reason) {
  return Error(ErrorCode::kInvalidText, "invalid {}: {}", description, reason)
      .with_hint(
          "Pass the file whole and unchanged. Use dtree.from_xgboost or dtree.from_lightgbm for "
          "the output of the library's save_model, and dtree.from_json for the output of "
          "dtree.to_json.");
}

std::string_view prepare_input(std::string_view input, std::string_view description) {
  if (input.size() > kMaxImportBytes) {
    throw Error(ErrorCode::kLimitExceeded, "the {} is larger than {} MB", description,
                kMaxImportBytes >> 20)
        .with_hint("Train a model with fewer or smaller trees.");
  }
  if (input.starts_with(kUtf8ByteOrderMark)) input.remove_prefix(kUtf8ByteOrderMark.size());
  return input;
}

// The model is validated by decoding it, which also proves that its bytes can be loaded later.
std::string encode_and_validate(Model model, std::string_view description) {
  std::string bytes = encode_model(model);
  model.trees.clear();  // Decoding allocates a second copy of the trees.
  try {
    decode_model(bytes);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidModel) throw;
    // The decoder's message has the form "invalid model: <reason>".
    const size_t separator = error.message().find(": ");
    throw make_parse_error(
        description, error.message().substr(separator == std::string::npos ? 0 : separator + 2));
  }
  return bytes;
}

}  // namespace dtree
