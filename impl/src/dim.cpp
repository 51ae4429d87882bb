#include "dimtag/dim.hpp"

#include <ATen/ops/scalar_tensor.h>

#include <mutex>
#include <utility>

#include "fail.hpp"
#include "host.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// A computed dim is named after its operands, so names could double in length with each op.
DimOptions with_short_name(DimOptions options) {
  constexpr std::size_t max_length = 200;
  if (options.name.size() > max_length) options.name.replace(max_length, std::string::npos, "...");
  return options;
}

}  // namespace

struct Dim::State {
  DimOptions options;
  std::int64_t max_size = 0;
  Dims dependencies;
  /// Undefined for a static dim.
  at::Tensor sizes;
  /// Kept raw: a Tensor would own this very dim.
  mutable at::Tensor mask;
  mutable std::once_flag has_mask;
};

Dim::Dim(std::int64_t size, DimOptions options) {
  if (size < 0 || !std::in_range<std::int32_t>(size)) fail("{} cannot have the size {}", options.name, size);
  state_ = std::make_shared<State>(with_short_name(std::move(options)), size);
}

Dim::Dim(const Tensor& sizes, DimOptions options) {
  require_dtype(sizes, Takes::ints, "sizes");
  at::Tensor raw = with_padding(sizes, 0);
  const auto [least, largest] = range_of(raw);
  if (least < 0) fail("{} cannot have the size {}", options.name, least);
  state_ =
      std::make_shared<State>(with_short_name(std::move(options)), largest, sizes.dims(), std::move(raw));
}

const std::string& Dim::name() const { return state_->options.name; }
std::optional<DimKind> Dim::kind() const { return state_->options.kind; }
bool Dim::is_static() const { return !state_->sizes.defined(); }
const Dims& Dim::dependencies() const { return state_->dependencies; }
std::int64_t Dim::max_size() const { return state_->max_size; }

Tensor Dim::sizes() const {
  return {is_static() ? at::scalar_tensor(max_size(), on_device(at::kInt)) : state_->sizes, dependencies()};
}

Tensor Dim::mask() const {
  std::call_once(state_->has_mask, [&] { state_->mask = mask_below(sizes().raw(), max_size()); });
  return {state_->mask, chained(dependencies(), {*this})};
}

std::optional<Dim> WeakDim::lock() const {
  std::shared_ptr<const Dim::State> state = state_.lock();
  return state ? std::optional(Dim(std::move(state))) : std::nullopt;
}

}  // namespace dimtag
