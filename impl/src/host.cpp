#include "host.hpp"

#include <ATen/Dispatch.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "dimtag/device.hpp"

namespace dimtag {
namespace {

/// Calls `visit` with each element of a bool or int tensor, row-major.
template <class Visitor>
void for_each_int(const at::Tensor& raw, Visitor visit) {
  const at::Tensor dense = (raw.is_cpu() ? raw : raw.cpu()).contiguous();
  AT_DISPATCH_INTEGRAL_TYPES_AND(at::kBool, dense.scalar_type(), "for_each_int", [&] {
    std::ranges::for_each(std::span(dense.const_data_ptr<scalar_t>(), dense.numel()), visit);
  });
}

}  // namespace

IntRange range_of(const at::Tensor& raw) {
  // Only two numbers need to leave a GPU.
  if (!raw.is_cpu() && raw.numel() > 2) return range_of(at::stack({raw.min(), raw.max()}));
  IntRange range;
  for_each_int(raw, [&](std::int64_t x) { range = {std::min(range.low, x), std::max(range.high, x)}; });
  return range;
}

at::Tensor first_ints(std::int64_t count) {
  const c10::TensorOptions options = on_device(at::kLong);
  if (!options.device().is_cpu()) return at::arange(count, options);
  at::Tensor ints = at::empty({count}, options);
  auto* first = ints.mutable_data_ptr<std::int64_t>();
  std::iota(first, first + count, std::int64_t{0});
  return ints;
}

at::Tensor mask_below(const at::Tensor& lengths, std::int64_t extent) {
  if (!lengths.is_cpu()) return at::arange(extent, lengths.options()).lt(lengths.unsqueeze(-1));
  at::DimVector shape(lengths.sizes());
  shape.push_back(extent);
  at::Tensor mask = at::empty(shape, at::kBool);
  bool* next = mask.mutable_data_ptr<bool>();
  for_each_int(lengths, [&](std::int64_t length) {
    for (std::int64_t i = 0; i < extent; ++i) *next++ = i < length;
  });
  return mask;
}

}  // namespace dimtag
