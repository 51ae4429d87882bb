// Arithmetic on lengths and positions, and the two steps that turn its outcome into a result.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// An int64 for each position of some dims. Operations broadcast freely. While no operand has dims they
/// stay on the host, so one formula serves static and ragged dims and costs nothing for the former.
class Ints {
 public:
  Ints(std::int64_t value, bool is_static = true) : value_(value), is_static_(is_static) {}
  /// The elements of an int tensor, with whatever its padding holds.
  static Ints of(const Tensor& tensor);
  static Ints of(const Dim& dim);
  static Ints of(std::int64_t value) { return value; }
  template <class... Forms>
  static Ints of(const std::variant<Forms...>& amount) {
    return std::visit([](const auto& form) { return of(form); }, amount);
  }
  /// The length of each sequence of `dim` beside the dims `within`.
  static Ints lengths(const Dim& dim, const Dims& within);
  /// 0, 1, 2, ... along `dim`.
  static Ints positions(const Dim& dim);

  /// Whether no tensor had a part in it.
  [[nodiscard]] bool is_static() const { return is_static_; }
  [[nodiscard]] bool varies() const { return varying_.has_value(); }
  /// Only if it does not vary.
  [[nodiscard]] std::int64_t value() const { return value_; }
  [[nodiscard]] Dims dims() const { return varying_ ? varying_->dims() : Dims{}; }
  [[nodiscard]] Tensor tensor() const;

  /// The largest valid value, or 0 if that is larger.
  [[nodiscard]] Ints largest() const;
  /// Whether it is below 0 at any valid position, when broadcast over `within`.
  [[nodiscard]] bool any_negative(const Dims& within = {}) const;
  /// A new dim with these sizes.
  [[nodiscard]] Dim to_dim(std::string name) const;

  friend Ints operator+(const Ints& a, const Ints& b);
  friend Ints operator-(const Ints& a, const Ints& b);
  friend Ints operator*(const Ints& a, const Ints& b);
  friend Ints min(const Ints& a, const Ints& b);
  friend Ints max(const Ints& a, const Ints& b);
  /// Rounds down. Divisors below 1, which padding may hold, count as 1.
  friend Ints floor_div(const Ints& a, const Ints& b);

 private:
  template <class OnHost, class OnTensors>
  static Ints zip(const Ints& a, const Ints& b, OnHost on_host, OnTensors on_tensors);

  std::int64_t value_;
  bool is_static_;
  std::optional<Tensor> varying_;
};

inline Ints ceil_div(const Ints& a, const Ints& b) { return 0 - floor_div(0 - a, b); }
/// `low` wins where `high` is below it.
inline Ints clamp(const Ints& x, const Ints& low, const Ints& high) { return max(min(x, high), low); }

/// Throws unless the dims have the same size at every valid position.
void require_same_valid_sizes(const Dim& given, const Dim& needed);
/// Their largest sizes must agree too, which matters when the batch is empty.
void require_same_sizes(const Dim& given, const Dim& needed);

/// Looks up `index` along `axis`, matching the dims that both have. An index outside the storage is
/// harmless and gives an unspecified element. `successor` is as in `moved_from`.
Tensor take(const Tensor& source, const Dim& axis, const Ints& index,
            const std::optional<Dim>& successor = {});

/// An op's result on the dim that it `made`, or on the caller's `out_dim` if there is one.
TensorAndDim with_out_dim(Tensor result, const Dim& made, const std::optional<Dim>& out_dim);

}  // namespace dimtag
