// Float16 and bfloat16, which ops compute with in float32.
#pragma once

#include "operands.hpp"

namespace dimtag {

inline bool is_half(DType dtype) { return dtype == at::kHalf || dtype == at::kBFloat16; }

/// Float32 for a half dtype, and else the dtype itself.
inline DType widened(DType dtype) { return is_half(dtype) ? at::kFloat : dtype; }

inline at::Tensor widened(const at::Tensor& raw) {
  return is_half(raw.scalar_type()) ? raw.to(at::kFloat) : raw;
}

inline Tensor widened(const Tensor& x) {
  return is_half(x.dtype()) ? moved_from(x, widened(x.raw()), x.dims()) : x;
}

/// A result that was computed from widened operands, in their own dtype again.
inline at::Tensor narrowed(const at::Tensor& raw, DType dtype) {
  return is_half(dtype) ? raw.to(dtype) : raw;
}

}  // namespace dimtag
