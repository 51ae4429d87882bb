// A tensor is a set of dims and a function from the points inside them to numbers.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "reference/dim.hpp"
#include "reference/number.hpp"

namespace dimfuzz::reference {

struct Type {
  Dims dims;
  DType dtype;
  std::optional<Dim> sparse_dim;
  /// In a result, none means that the target is free to choose.
  std::optional<Dim> feature_dim;

  /// Both throw Invalid: if the tensor lacks a dim to remove, or would have one twice.
  [[nodiscard]] Type without(const Dims& removed) const;
  [[nodiscard]] Type with(const Dims& added) const;
  /// Other values over the same dims: no longer sparse.
  [[nodiscard]] Type holding(DType other) const { return {dims, other, std::nullopt, feature_dim}; }
};

struct RecordedStep;
using Origin [[deprecated("use RecordedStep")]] = RecordedStep;

/// Which result of which step a value is. Known only for what a gradient can flow through.
struct Provenance {
  std::shared_ptr<const RecordedStep> origin;
  std::size_t place = 0;

  bool operator==(const Provenance&) const = default;
};

using ElementAt = std::function<Number(const Point&)>;

class Tensor {
 public:
  [[nodiscard]] const Type& type() const { return data_->type; }
  [[nodiscard]] const Dims& dims() const { return type().dims; }
  [[nodiscard]] DType dtype() const { return type().dtype; }

  /// Ignores dims of the point that this tensor lacks. An element that does not exist is unspecified.
  Number operator[](const Point& at) const;
  /// The size of one of its dims there, as far as this tensor's own dims tell.
  [[nodiscard]] std::int64_t size(const Dim& axis, const Point& at) const {
    return axis.size(at.only(dims()));
  }
  /// Row-major over `dims()`, each at its largest size, as `flat_index` counts them.
  [[nodiscard]] std::span<const Number> cells() const { return data_->cells; }
  /// How many cells lie inside the sequences, and how many of those are specified. Both take constant time.
  [[nodiscard]] std::int64_t element_count() const { return data_->element_count; }
  [[nodiscard]] std::int64_t specified_count() const { return data_->specified_count; }
  /// Only the type and the elements, each as a target would hold it.
  [[nodiscard]] Tensor stored() const;
  /// With `filler` in the cells outside the sequences, which are otherwise unspecified.
  [[nodiscard]] Tensor padded_with(const Number& filler) const;

  /// Where an op has several right answers: whether `got` is one of the others.
  std::function<bool(const Point&, const Number& got)> is_also_right;
  /// Why elements that are each right do not fit together, if they do not.
  std::function<std::optional<std::string>(const ElementAt& got)> objection;
  /// Where an op promises something of its padding: the element in a cell outside the sequences.
  ElementAt padding;
  /// The target may use either int dtype: how wide it keeps a dim's sizes is its own choice.
  bool is_width_open = false;
  /// The target may drop the `sparse_dim`.
  bool is_sparse_dim_open = false;
  Provenance provenance;

 private:
  friend Tensor tabulate(Type type, const ElementAt& element);
  friend Tensor scalar(const Number& value);
  struct Data {
    Type type;
    std::vector<Number> cells;
    std::int64_t element_count;
    std::int64_t specified_count;
  };
  std::shared_ptr<const Data> data_;
};

/// The tensor that has `element(at)` at each point.
Tensor tabulate(Type type, const ElementAt& element);
Tensor scalar(const Number& value);

/// The elements of `x` along `axes` at a point of its other dims. Without `masked`, the axes run to their
/// largest sizes.
std::vector<Number> elements_along(const Tensor& x, const Dims& axes, const Point& at, bool masked = true);
bool is_specified(const Tensor& x);
/// Whether a point inside `dims` has an index that no sequence reaches, as a dim can that lacks some of its
/// rows.
bool never_existed(const Dims& dims, const Point& at);
/// Whether the two agree wherever both are specified, after broadcasting.
bool same_values(const Tensor& a, const Tensor& b);

}  // namespace dimfuzz::reference
