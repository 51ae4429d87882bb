#include "reference/dim.hpp"

#include <algorithm>
#include <ranges>

#include "reference/tensor.hpp"

namespace dimfuzz::reference {
namespace {

void visit_cells(std::span<const Dim> dims, Point& at, const std::function<void(const Point&)>& visit) {
  for (std::int64_t i = 0, size = dims.front().largest(); i < size; ++i) {
    at.set(dims.front(), i);
    dims.size() == 1 ? visit(at) : visit_cells(dims.subspan(1), at, visit);
  }
}

}  // namespace

struct Dim::Data : Outline {
  Tensor sizes;
  std::optional<Tensor> stopped;
  std::string name;
};

Dim::Data& Dim::data() const { return static_cast<Data&>(*data_); }

Dim::Dim(std::int64_t size)
    : Dim(scalar(Number::of_int(std::in_range<std::int32_t>(size) ? DType::int32 : DType::int64, size))) {
  data_->is_static = true;
}

Dim::Dim(const Tensor& sizes) {
  require(is_int(sizes.dtype()), "sizes must be ints, not {}", name_of(sizes.dtype()));
  data_ = std::make_shared<Data>(Outline{sizes.dims()}, tabulate({sizes.dims(), sizes.dtype()},
                                                                 [&](const Point& at) { return sizes[at]; }));
  for_each_point(sizes.dims(), {}, [&](const Point& at) {
    const Number size = sizes[at];
    require(size.integer() >= 0, "a size cannot be negative, as {} is", size.integer());
    data_->largest = std::max(data_->largest, size.integer());
    data_->is_open |= !size.specified();
  });
  if (data_->largest > max_elements)
    throw TooLarge(fmt::format("a size is above the limit of {}", max_elements));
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

Point Point::with(const Dim& dim, std::int64_t index) const {
  Point moved = *this;
  moved.set(dim, index);
  return moved;
}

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
  Dims ordered;
  for (Dims waiting = dims; !waiting.empty();) {
    const auto ready =
        std::ranges::find_if(waiting, [&](const Dim& dim) { return !overlap(dim.dependencies(), waiting); });
    ordered.push_back(*ready);
    waiting.erase(ready);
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
  if (dims.empty()) return visit(at);
  Point cursor = at;
  if (volume(dims) > 0) visit_cells(dims, cursor, visit);
}

void for_each_point(const Dims& dims, const Point& at, const std::function<void(const Point&)>& visit) {
  if (std::ranges::none_of(dims, &Dim::is_ragged)) return for_each_cell(dims, at, visit);
  for_each_cell(dims, at, [&](const Point& cell) {
    if (is_inside(dims, cell)) visit(cell);
  });
}

bool is_inside(const Dims& dims, const Point& at) {
  return std::ranges::all_of(
      dims, [&](const Dim& dim) { return at[dim] < (dim.is_ragged() ? dim.size(at) : dim.largest()); });
}

}  // namespace dimfuzz::reference
