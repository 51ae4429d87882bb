#include "generate/elements.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace dimfuzz {
namespace {

using namespace reference;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// How the elements of one tensor are drawn.
enum class Style { counting, small, repeating, fractions, wide, count };

/// For numbers of three digits times a power of ten, which the dtype must hold.
std::int64_t widest_exponent(DType dtype) {
  switch (dtype) {
    case DType::int64:
      return 9;
    case DType::float16:
      return 1;
    case DType::boolean:
    case DType::int32:
    case DType::bfloat16:
    case DType::float32:
    case DType::float64:
      return 5;
  }
  std::unreachable();
}

Number draw_element(Choices& choices, DType dtype, Style style, std::int64_t position) {
  switch (style) {
    case Style::counting:
      return Number::of_int(dtype, position + 1);
    case Style::small:
      return Number::of_int(dtype, choices.between(-5, 5));
    case Style::repeating:
      return Number::of_int(dtype, choices.between(0, 2));
    case Style::fractions:
      return is_float(dtype) ? Number::of_real(dtype, static_cast<double>(choices.between(-300, 300)) / 100)
                             : Number::of_int(dtype, -choices.between(1, 9));
    default:
      return Number::of_real(
          dtype, static_cast<double>(choices.between(-999, 999)) *
                     std::pow(10.0, choices.between(is_float(dtype) ? -6 : 0, widest_exponent(dtype))));
  }
}

/// Adding a small one to a large one changes nothing in this dtype, and the large ones cancel.
Number draw_absorbing(Choices& choices, DType dtype) {
  const double large = 4 / facts_of(dtype).epsilon;
  return Number::of_real(dtype, choices.pick({1.0, large, -large, 1.0, 1.5}));
}

/// What sets the floats of one batch entry apart from those of its mates.
struct Magnitude {
  double scale = 1;
  double offset = 0;
};

Magnitude draw_magnitude(Choices& choices, DType dtype, bool may_be_infinite) {
  if (choices.happens(odds.often)) return {};
  const double sign = choices.pick({1.0, -1.0});
  if (may_be_infinite && choices.happens(odds.often)) return {.offset = sign * infinity};
  // The square of the largest is still finite, so that products and variances stay specified.
  const double size = std::min(choices.pick(odds.magnitudes), std::sqrt(facts_of(dtype).largest) / 16);
  return choices.happens(odds.often) ? Magnitude{.scale = size} : Magnitude{.offset = sign * size};
}

/// Each entry has a magnitude of its own. Batch mates share a buffer, and may wrongly share a maximum or a
/// sum.
Tensor with_unequal_entries(const Tensor& value, Choices& choices, bool may_be_infinite) {
  Dims batch;
  for (const Dim& dim : value.dims()) batch = batch | (dim.dependencies() & value.dims());
  if (batch.empty() && value.dims().size() > 1) batch = {value.dims().front()};
  std::vector<Magnitude> magnitudes(volume(batch));
  for (Magnitude& magnitude : magnitudes) magnitude = draw_magnitude(choices, value.dtype(), may_be_infinite);
  return tabulate(value.type(), [&](const Point& at) {
    const auto [scale, offset] = magnitudes[flat_index(batch, at)];
    return Number::of_real(value.dtype(), value[at].real() * scale + offset);
  });
}

}  // namespace

Tensor draw_elements(Draft& draft, const Type& type) {
  const DType dtype = type.dtype;
  const auto style = static_cast<Style>(draft.choices.below(std::to_underlying(Style::count)));
  const std::int64_t true_in_four = draft.choices.pick(odds.true_in_four);
  const bool is_masked = draft.has(Habit::log_space);
  const bool has_nonfinite =
      is_float(dtype) && draft.uses(Trait::nonfinite, is_masked ? odds.always : odds.nonfinite_elements);
  const bool is_unequal =
      is_float(dtype) && style != Style::wide &&
      draft.choices.happens(draft.has(Habit::sequences) ? odds.evenly : odds.unequal_entries);
  const bool is_absorbing = is_half(dtype) && !is_unequal && draft.choices.happens(odds.absorbing_elements);
  // A few are enough, and each leaves much of a result unspecified.
  const std::int64_t finite_run = is_masked ? 2 : std::max<std::int64_t>(3, volume(type.dims) / 2);
  Choices bulk = draft.choices.branch();
  std::int64_t position = 0;
  const Tensor value = tabulate(type, [&](const Point&) {
    if (dtype == DType::boolean) return Number::of_bool(bulk.below(4) < true_in_four);
    if (has_nonfinite && !is_unequal && bulk.happens(OneIn(finite_run)))
      return Number::of_real(dtype, is_masked ? -infinity : bulk.pick({-infinity, -infinity, infinity}));
    return is_absorbing ? draw_absorbing(bulk, dtype) : draw_element(bulk, dtype, style, position++);
  });
  return is_unequal ? with_unequal_entries(value, bulk, has_nonfinite) : value;
}

}  // namespace dimfuzz
