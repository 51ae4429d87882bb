// Inputs that the shape, sequence and dims recipes share. All may throw reference::Invalid.
#pragma once

#include "generate/call.hpp"

namespace dimfuzz {

/// A static dim of this size that is not among `taken`.
reference::Dim draw_static_dim(Draft& draft, std::int64_t size, const reference::Dims& taken);
/// A dim of any kind that is not among `dims`, and often depends on them.
reference::Dim draw_dim_beside(Draft& draft, const reference::Dims& dims);
/// The name of a new literal over `rows` and its `feature` dim.
Term draw_with_feature_dim(Draft& draft, const reference::Dims& rows, const reference::Dim& feature,
                           DType dtype);

/// The name of a tensor over `dims` that has the dtype and `sparse_dim` of `model`.
Term draw_frame(Draft& draft, const reference::Tensor& model, const reference::Dims& dims);

/// Parts of a family that have files of their own. The family's function calls them.
void copy_recipes(Recipes& recipes);
void control_flow_recipes(Recipes& recipes);

}  // namespace dimfuzz
