// What ops that slide a window along a dim share: its geometry, its out dims, and the elements under it.
#pragma once

#include "reference/call.hpp"

namespace dimfuzz::reference {

/// A filter along one dim. Lengths that it gives are below 0 where they would stop at 0.
struct Filter {
  std::int64_t size = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  /// An int, or a name such as "same".
  Term padding{0};

  [[nodiscard]] std::int64_t span() const { return (size - 1) * dilation + 1; }
  [[nodiscard]] bool is_padded(const char* name) const { return padding == Term{name}; }
  [[nodiscard]] bool keeps_length() const { return is_padded("same") && stride == 1; }
  /// How much padding lies before a sequence.
  [[nodiscard]] std::int64_t left() const;
  [[nodiscard]] std::int64_t out_length(std::int64_t length) const;
  [[nodiscard]] std::int64_t transposed_length(std::int64_t length, const Term& output_padding) const;
};

/// An int of at least `least`, and small enough to compute with.
std::int64_t bounded(const Term& term, std::int64_t least);

/// One term for each of `count` spatial dims, from a list or from one for all.
Term::List for_each_dim(const Call& call, std::string_view parameter, std::size_t count);

using OutLength = std::function<std::int64_t(std::int64_t length, const Point& row)>;

/// A new dim of size `out_length` for each size of `in`, which must not fall as the size grows. It may
/// read `others` at the row.
Dim resized(const Dim& in, const OutLength& out_length, const Dims& others = {});
/// The places of a filter along `in`: 0 where it does not fit, also for a static dim.
Dim places_of(const Filter& filter, const Dim& in);

/// One spatial dim of a call.
struct Slide {
  Dim in;
  Dim out;
  Dim taps;
  /// The index under a tap of the window at a place along `out`. May lie outside the sequence.
  std::function<std::int64_t(std::int64_t place, std::int64_t tap)> index;
};

Slide slide_of(const Filter& filter, const Dim& in, const Dim& taps);

/// The windows over a tensor.
class Windows {
 public:
  /// Takes the call's `use_mask`, and its dims in `outs` in place of the slides' own.
  Windows(const Call& call, Tensor source, std::vector<Slide> slides, std::string_view outs);

  [[nodiscard]] Dims outs() const;
  /// The result's type, in which `added` stand for `removed` as the out dims do for the spatial dims.
  [[nodiscard]] Type type(const Dims& removed = {}, const Dims& added = {}) const;

  /// Gets a point of the taps, and the element under it unless that lies outside the sequence.
  using Visit = std::function<void(const Point& tap, const std::optional<Number>& element)>;
  /// Goes through the window at `place` of the out dims, in the sequence at `row` of the source's other dims.
  void for_each_tap(const Point& place, const Point& row, const Visit& visit) const;

 private:
  Tensor source_;
  std::vector<Slide> slides_;
  Dims taps_;
  bool is_masked_;
};

}  // namespace dimfuzz::reference
