#include "reference/dim.hpp"

#include <algorithm>
#include <ranges>

#include "reference/tensor.hpp"
#include "reference/walk.hpp"

namespace dimfuzz::reference {
namespace {

void require_valid_size(std::int64_t size) {
  require(size >= 0, "a size cannot be negative, as {} is", size);
}

void require_within_limit(std::int64_t size) {
  require<TooLarge>(size <= max_elements, "a size is above the limit of {}", max_elements);
}

/// Only the elements, with none in the padding.
Tensor plain_sizes(const Tensor& sizes) {
  const bool is_plain = !sizes.type().sparse_dim && !sizes.type().feature_dim &&
                        std::ranges::none_of(sizes.dims(), &Dim::is_ragged);
  return is_plain ? sizes.stored()
                  : tabulate({sizes.dims(), sizes.dtype()}, [&](const Point& at) { return sizes[at]; });
}

}  // namespace

struct Dim::Data : Outline {
  Tensor sizes;
  std::optional<Tensor> stopped;
  std::string name;
};

Dim::Data& Dim::data() const { return static_cast<Data&>(*data_); }

Dim::Dim(std::int64_t size) {
  require_valid_size(size);
  require_within_limit(size);
  data_ = std::make_shared<Data>(Outline{.largest = size, .is_static = true},
                                 scalar(Number::of_int(DType::int32, size)));
}

Dim::Dim(const Tensor& sizes) {
  require(is_int(sizes.dtype()), "sizes must be ints, not {}", name_of(sizes.dtype()));
  data_ = std::make_shared<Data>(Outline{sizes.dims()}, plain_sizes(sizes));
  data_->is_open = !is_specified(data().sizes);
  for (const Number& size : data().sizes.cells()) {
    require_valid_size(size.integer());
    data_->largest = std::max(data_->largest, size.integer());
  }
  require_within_limit(data_->largest);
}

Dim::Dim(const Tensor& sizes, const Tensor& stopped) : Dim(sizes) { data().stopped = stopped; }

const Tensor& Dim::sizes() const { return data().sizes; }

void Dim::refuse_open() { throw Invalid("a size computed from one that stopped at 0 is left open"); }

std::int64_t Dim::size(const Point& at) const {
  const std::int64_t limit = largest();
  return is_ragged() && at.has_all(dependencies()) ? data().sizes[at].integer() : limit;
}

bool Dim::stopped(const Point& at) const { return data().stopped && (*data().stopped)[at].truth(); }

const std::string& Dim::name() const {
  static const std::string unnamed = "_";
  return data().name.empty() ? unnamed : data().name;
}

void Dim::offer_name(const std::string& name) const {
  if (data().name.empty()) data().name = name;
}

bool Point::has_all(const Dims& dims) const {
  return std::ranges::all_of(dims, [&](const Dim& dim) { return has(dim); });
}

void Point::refuse_lacking(const Dim& dim) { throw std::logic_error("the point lacks dim " + dim.name()); }

Point Point::only(const Dims& dims) const {
  Point part;
  for (const Dim& dim : dims) {
    if (has(dim)) part.set(dim, (*this)[dim]);
  }
  return part;
}

bool contains(const Dims& dims, const Dim& dim) { return std::ranges::contains(dims, dim); }

bool contains_all(const Dims& dims, const Dims& part) {
  return std::ranges::all_of(part, [&](const Dim& dim) { return contains(dims, dim); });
}

bool same_set(const Dims& a, const Dims& b) {
  return a.size() == b.size() && contains_all(a, b) && contains_all(b, a);
}

void require_distinct(const Dims& dims) {
  for (const Dim& dim : dims) require(std::ranges::count(dims, dim) == 1, "dim {} occurs twice", dim);
}

bool overlap(const Dims& a, const Dims& b) {
  return std::ranges::any_of(a, [&](const Dim& dim) { return contains(b, dim); });
}

Dims operator|(Dims a, const Dims& b) {
  for (const Dim& dim : b) {
    if (!contains(a, dim)) a.push_back(dim);
  }
  return a;
}

Dims operator-(Dims a, const Dims& b) {
  std::erase_if(a, [&](const Dim& dim) { return contains(b, dim); });
  return a;
}

Dims operator&(Dims a, const Dims& b) {
  std::erase_if(a, [&](const Dim& dim) { return !contains(b, dim); });
  return a;
}

Dims nesting_order(const Dims& dims) {
  Dims ordered = dims;
  for (auto next = ordered.begin(); next != ordered.end(); ++next) {
    const std::span waiting(next, ordered.end());
    const auto ready = std::ranges::find_if(next, ordered.end(), [&](const Dim& dim) {
      return std::ranges::find_first_of(waiting, dim.dependencies()) == waiting.end();
    });
    std::rotate(next, ready, ready + 1);
  }
  return ordered;
}

std::int64_t volume(const Dims& dims) {
  if (dims.size() > max_rank) throw TooLarge(fmt::format("a tensor is above the limit of {} dims", max_rank));
  std::int64_t product = 1;
  std::int64_t work = 1;  // an empty dim does not shorten the loops around it
  for (const Dim& dim : dims) {
    product *= dim.largest();
    work *= std::max<std::int64_t>(dim.largest(), 1);
    if (work > max_elements) {
      throw TooLarge(fmt::format("a tensor is above the limit of {} elements", max_elements));
    }
  }
  return product;
}

std::int64_t flat_index(const Dims& dims, const Point& at) {
  std::int64_t index = 0;
  for (const Dim& dim : dims) index = index * dim.largest() + at[dim];
  return index;
}

Point with_flat_index(Point at, const Dims& dims, std::int64_t index) {
  for (const Dim& dim : dims | std::views::reverse) {
    at.set(dim, index % dim.largest());
    index /= dim.largest();
  }
  return at;
}

void for_each_cell(const Dims& dims, const Point& at, const std::function<void(const Point&)>& visit) {
  Walk(dims, at, /*masked=*/false).run([&](const Point& cell, std::int64_t) { visit(cell); });
}

void for_each_point(const Dims& dims, const Point& at, const std::function<void(const Point&)>& visit) {
  Walk(dims, at, /*masked=*/true).run([&](const Point& point, std::int64_t) { visit(point); });
}

bool is_inside(const Dims& dims, const Point& at) {
  return std::ranges::all_of(
      dims, [&](const Dim& dim) { return at[dim] < (dim.is_ragged() ? dim.size(at) : dim.largest()); });
}

}  // namespace dimfuzz::reference
