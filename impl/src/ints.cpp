#include "ints.hpp"

#include <ATen/ops/scalar_tensor.h>

#include <limits>

#include "fail.hpp"
#include "host.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

using Raw = const at::Tensor&;

/// Applies one of the compiler's checked operations.
template <class Overflows>
auto checked(Overflows overflows) {
  return [overflows](std::int64_t a, std::int64_t b) {
    std::int64_t result = 0;
    if (overflows(a, b, &result)) fail("arithmetic on the sizes {} and {} overflows", a, b);
    return result;
  };
}

/// Whether `b` is the `neutral` number of an operation, which then need not touch the tensor in `a`.
bool leaves_alone(const Ints& a, const Ints& b, std::int64_t neutral) {
  return a.varies() && !b.varies() && b.value() == neutral;
}

}  // namespace

Ints Ints::of(const Tensor& tensor) {
  require_dtype(tensor, Takes::ints, "sizes or indices");
  if (tensor.dims().empty()) return {tensor.raw().item<std::int64_t>(), false};
  Ints ints(0, false);
  ints.varying_ =
      Tensor(tensor.dtype() == at::kLong ? tensor.raw() : tensor.raw().to(at::kLong), tensor.dims());
  return ints;
}

Ints Ints::of(const Dim& dim) { return lengths(dim, dim.dependencies()); }

Ints Ints::lengths(const Dim& dim, const Dims& within) {
  return is_ragged_within(dim, within) ? of(dim.sizes()) : Ints(dim.max_size(), dim.is_static());
}

Ints Ints::positions(const Dim& dim) { return of(Tensor(first_ints(dim.max_size()), {dim})); }

Tensor Ints::tensor() const {
  return varying_ ? *varying_ : Tensor(at::scalar_tensor(value_, on_device(at::kLong)), {});
}

Ints Ints::largest() const {
  if (!varying_) return max(*this, 0);
  return {range_of(with_padding(*varying_, 0)).high, false};
}

bool Ints::any_negative(const Dims& within) const {
  if ((varying_ ? range_of(varying_->raw()).low : value_) >= 0) return false;
  return any_valid(Tensor(tensor().raw().lt(0), dims()), within);
}

Dim Ints::to_dim(std::string name) const {
  if (is_static_) return Dim(value_, {.name = std::move(name)});
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  if (range_of(tensor().raw()).high > limit && (limit - *this).any_negative()) {
    fail("the sizes of {} do not fit int32", name);
  }
  return Dim(Tensor(tensor().raw().to(at::kInt), dims()), {.name = std::move(name)});
}

template <class OnHost, class OnTensors>
Ints Ints::zip(const Ints& a, const Ints& b, OnHost on_host, OnTensors on_tensors) {
  if (!a.varies() && !b.varies()) return {on_host(a.value_, b.value_), a.is_static_ && b.is_static_};
  const Dims dims = united(a.dims(), b.dims());
  const auto raw = [&](const Ints& x) { return x.varying_ ? x.varying_->raw_as(dims) : x.tensor().raw(); };
  return of(Tensor(on_tensors(raw(a), raw(b)), dims));
}

Ints operator+(const Ints& a, const Ints& b) {
  if (leaves_alone(a, b, 0)) return a;
  return Ints::zip(a, b, checked([](auto x, auto y, auto* sum) { return __builtin_add_overflow(x, y, sum); }),
                   [](Raw x, Raw y) { return x.add(y); });
}

Ints operator-(const Ints& a, const Ints& b) {
  if (leaves_alone(a, b, 0)) return a;
  return Ints::zip(a, b,
                   checked([](auto x, auto y, auto* rest) { return __builtin_sub_overflow(x, y, rest); }),
                   [](Raw x, Raw y) { return x.sub(y); });
}

Ints operator*(const Ints& a, const Ints& b) {
  if (leaves_alone(a, b, 1)) return a;
  return Ints::zip(
      a, b, checked([](auto x, auto y, auto* product) { return __builtin_mul_overflow(x, y, product); }),
      [](Raw x, Raw y) { return x.mul(y); });
}

Ints min(const Ints& a, const Ints& b) {
  return Ints::zip(a, b, std::ranges::min, [](Raw x, Raw y) { return x.minimum(y); });
}

Ints max(const Ints& a, const Ints& b) {
  return Ints::zip(a, b, std::ranges::max, [](Raw x, Raw y) { return x.maximum(y); });
}

Ints floor_div(const Ints& a, const Ints& b) {
  if (leaves_alone(a, b, 1)) return a;
  return Ints::zip(
      a, max(b, 1), [](std::int64_t x, std::int64_t y) { return (x / y) - (x % y < 0 ? 1 : 0); },
      [](Raw x, Raw y) { return x.div(y, "floor"); });
}

void require_same_valid_sizes(const Dim& given, const Dim& needed) {
  if (given == needed) return;
  const Ints excess = Ints::of(given) - Ints::of(needed);
  if (excess.any_negative() || (0 - excess).any_negative()) {
    fail("{} does not have the sizes of {}", describe(given), describe(needed));
  }
}

void require_same_sizes(const Dim& given, const Dim& needed) {
  require_same_valid_sizes(given, needed);
  if (given.max_size() != needed.max_size()) {
    fail("{} does not have the largest size of {}", describe(given), describe(needed));
  }
}

Tensor take(const Tensor& source, const Dim& axis, const Ints& index, const std::optional<Dim>& successor) {
  const std::int64_t along = source.axis_of(axis);
  const std::int64_t extent = std::max<std::int64_t>(axis.max_size(), 1);
  const at::Tensor raw = resized(source.raw(), along, extent);
  const Tensor picks(index.tensor().raw().clamp(0, extent - 1), index.dims());
  const Dims added = without(picks.dims(), without(source.dims(), {axis}));
  const Dims dims = spliced(source.dims(), axis, added);

  at::Tensor taken;
  if (added.size() == picks.dims().size()) {
    taken = raw.index_select(along, picks.raw().flatten());
  } else {
    // ATen wants the added dims as one axis.
    const at::Tensor aligned = picks.raw_as(dims);
    const at::Tensor flat =
        added.empty() ? aligned.unsqueeze(along) : aligned.flatten(along, along + std::ssize(added) - 1);
    at::DimVector shape(raw.sizes());
    shape[along] = flat.size(along);
    taken = raw.gather(along, flat.expand(shape));
  }
  return moved_from(source, taken.reshape(shape_of(dims)), dims, successor);
}

TensorAndDim with_out_dim(Tensor result, const Dim& made, const std::optional<Dim>& out_dim) {
  if (!out_dim) return {std::move(result), made};
  require_axes(result, {made});
  require_same_sizes(*out_dim, made);
  return {moved_from(result, result.raw(), spliced(result.dims(), made, {*out_dim}), out_dim), *out_dim};
}

}  // namespace dimtag
