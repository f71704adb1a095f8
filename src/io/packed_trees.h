// Encodes the trees of an ensemble as one compact byte stream, with statistics for leaves only.
// docs/format.md specifies the stream under "Packed trees".
#pragma once

#include <string_view>

#include "common/memory.h"
#include "model/model.h"

namespace dtree {

// The result is the same whether or not the trees have statistics for their splits.
UntrackedVector<uint8_t> pack_trees(const Model& model);

// Appends the trees in `bytes` to `model`, and computes the statistics of their splits. The task,
// method and criterion of `model` must already be set.
void unpack_trees(std::string_view bytes, Model& model);

// Returns the stored::NodeFlag bits of `node`, which are 0 for a leaf.
uint8_t encode_node_flags(const Node& node);
// Copies `flags` to the split `node`. The two indices appear only in the error for invalid `flags`.
void decode_split_flags(uint8_t flags, size_t tree_index, size_t node_index, Node& node);

}  // namespace dtree
