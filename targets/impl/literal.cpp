#include "targets/impl/literal.hpp"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "targets/impl/dtypes.hpp"

namespace dimfuzz::impl {
namespace {

using dimtag::Dim;
using dimtag::Dims;

/// Where each element lies in a flat buffer.
struct Layout {
  Dims order;
  at::DimVector shape;
  at::DimVector strides;
  std::int64_t offset;
  std::int64_t buffer_size;
};

Layout layout_of(const Dims& order, std::string_view style) {
  const bool is_gapped = style == "gapped";
  Layout layout{.order = order,
                .shape = at::DimVector(order.size()),
                .strides = at::DimVector(order.size()),
                .offset = is_gapped ? 1 : 0};
  std::int64_t stride = is_gapped ? 2 : 1;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t axis = style == "reversed" ? i : order.size() - 1 - i;
    layout.shape[axis] = order[axis].max_size();
    layout.strides[axis] = stride;
    if (__builtin_mul_overflow(stride, std::max<std::int64_t>(layout.shape[axis], 1), &stride)) {
      throw std::invalid_argument("the tensor is too large");
    }
  }
  layout.buffer_size = stride;
  return layout;
}

/// Walks nested values and finds each one's place in the buffer.
class Placement {
 public:
  struct Element {
    std::int64_t place;
    const Term* value;
  };

  Placement(const Dims& dims, const Layout& layout, const Term& values) : dims_(dims), at_(dims.size()) {
    for (const Dim& dim : dims) {
      strides_.push_back(layout.strides[std::ranges::find(layout.order, dim) - layout.order.begin()]);
      sizes_.push_back(sizes_of(dim));
    }
    elements_.reserve(std::min<std::int64_t>(layout.buffer_size, usual_count));
    walk(values, 0, layout.offset);
  }

  [[nodiscard]] const std::vector<Element>& elements() const { return elements_; }

 private:
  using Sizes = std::vector<std::int64_t>;
  static constexpr std::int64_t usual_count = 64;

  [[nodiscard]] std::size_t level_of(const Dim& dim) const {
    return std::ranges::find(dims_, dim) - dims_.begin();
  }

  /// Row-major over the dim's dependencies. Nothing for a dim that runs to its largest size.
  [[nodiscard]] std::optional<Sizes> sizes_of(const Dim& dim) const {
    std::size_t deepest = 0;
    for (const Dim& dependency : dim.dependencies()) deepest = std::max(deepest, level_of(dependency));
    if (!dim.is_ragged() || deepest == dims_.size()) return {};
    if (deepest > level_of(dim))
      throw std::invalid_argument(dim.name() + " must come after the dims that it depends on");
    return std::get<Sizes>(elements_of(dim.sizes().raw()));
  }

  [[nodiscard]] std::int64_t length(std::size_t level) const {
    const std::optional<Sizes>& sizes = sizes_[level];
    if (!sizes) return dims_[level].max_size();
    std::int64_t place = 0;
    for (const Dim& dependency : dims_[level].dependencies())
      place = (place * dependency.max_size()) + at_[level_of(dependency)];
    return (*sizes)[place];
  }

  void walk(const Term& term, std::size_t level, std::int64_t place) {
    if (level == dims_.size()) {
      if (!term.is_number()) throw std::invalid_argument("the values nest deeper than the dims");
      elements_.push_back({place, &term});
      return;
    }
    const std::int64_t count = length(level);
    if (!term.is<Term::List>() || std::ssize(term.as<Term::List>()) != count) {
      throw std::invalid_argument(dims_[level].name() + " needs a list of length " + std::to_string(count));
    }
    for (std::int64_t i = 0; i < count; ++i) {
      at_[level] = i;
      walk(term.as<Term::List>()[i], level + 1, place + (i * strides_[level]));
    }
  }

  const Dims& dims_;
  at::DimVector at_;
  at::DimVector strides_;
  c10::SmallVector<std::optional<Sizes>, 4> sizes_;
  std::vector<Element> elements_;
};

/// Any number as a T. A float beyond an int's range gives the lowest int, as on x86.
template <class T>
T converted(const Term& number) {
  if (number.is<bool>()) return static_cast<T>(number.as<bool>());
  if (number.is<std::int64_t>()) return static_cast<T>(number.as<std::int64_t>());
  const double real = number.as<double>();
  if constexpr (std::signed_integral<T>) {
    constexpr T lowest = std::numeric_limits<T>::min();
    const bool is_in_range = std::abs(real) < -static_cast<double>(lowest);
    if (!is_in_range) return lowest;
  }
  return static_cast<T>(real);
}

template <class T>
bool fits(const Term& number) {
  if (!std::integral<T> || number.is<bool>()) return true;
  return number.is<std::int64_t>() &&
         static_cast<std::int64_t>(converted<T>(number)) == number.as<std::int64_t>();
}

template <class T>
void fill(const at::Tensor& buffer, const Term& pad, const Placement& placement) {
  T* data = buffer.mutable_data_ptr<T>();
  std::fill_n(data, buffer.numel(), converted<T>(pad));
  for (const auto& [place, value] : placement.elements()) {
    if (!fits<T>(*value)) throw std::invalid_argument("a value does not fit the dtype");
    data[place] = converted<T>(*value);
  }
}

}  // namespace

Dim make_dim(const Call& call) {
  using enum dimtag::DimKind;
  const dimtag::DimOptions options{
      .name = call.maybe<std::string>("name").value_or(call.step().results.at(0)),
      .kind = call.choice<std::optional<dimtag::DimKind>>(
          "kind", {{"batch", batch}, {"spatial", spatial}, {"feature", feature}})};
  return std::visit([&](const auto& size) { return Dim(size, options); }, call.get<IntOrTensor>("size"));
}

dimtag::Tensor make_tensor(const Call& call) {
  const Dims dims = call.dims("dims");
  const Dims order = call.maybe<Dims>("order").value_or(dims);
  if (!std::ranges::is_permutation(order, dims))
    throw std::invalid_argument("order must list the tensor's dims");
  if (std::ranges::any_of(dims, [&](const Dim& dim) { return std::ranges::count(dims, dim) > 1; }))
    throw std::invalid_argument("a dim is listed twice");
  const Layout layout = layout_of(order, call.get<std::string>("strides"));
  const Placement placement(dims, layout, call.step()["values"]);

  const DType dtype = dtype_named(call.get<std::string>("dtype")).value();
  at::Tensor raw = at::empty({layout.buffer_size}, scalar_type_of(dtype));
  visit_aten_type(
      dtype, [&]<class Element>(AtenType<Element>) { fill<Element>(raw, call.step()["pad"], placement); });
  const at::Device device = dimtag::on_device(raw.scalar_type()).device();
  if (!device.is_cpu()) raw = raw.to(device);
  // Nobody else holds the buffer, so it can take its shape in place, without a view.
  raw.unsafeGetTensorImpl()->set_sizes_and_strides(layout.shape, layout.strides, layout.offset);
  if (call.flag("requires_grad")) raw.set_requires_grad(true);
  return {std::move(raw),
          order,
          {.sparse_dim = call.maybe<Dim>("sparse_dim"), .feature_dim = call.maybe<Dim>("feature_dim")}};
}

}  // namespace dimfuzz::impl
