// ATen's fused attention, with the second derivatives that its kernel lacks.
#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <optional>

namespace dimtag {

/// `inputs` are the query, keys and values, as `at::scaled_dot_product_attention` takes them. None may be
/// computed from another.
at::Tensor fused_attention(const std::array<at::Tensor, 3>& inputs, const std::optional<at::Tensor>& is_valid,
                           bool is_causal, double scale);

}  // namespace dimtag
