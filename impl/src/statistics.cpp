#include "dimtag/statistics.hpp"

#include "count.hpp"
#include "dimtag/activation.hpp"
#include "dimtag/elementwise.hpp"
#include "dimtag/reduce.hpp"
#include "fail.hpp"
#include "half.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

Tensor correction_for(const Tensor& mean, const MomentsOptions& options) {
  if (const auto* given = std::get_if<Tensor>(&options.correction)) {
    require_dtype(*given, Takes::numbers, "a correction");
    if (!has_all(mean.dims(), given->dims())) {
      fail("a correction over {} does not fit moments over {}", describe(given->dims()),
           describe(mean.dims()));
    }
    return cast(*given, mean.dtype());
  }
  Tensor correction = as_tensor(options.correction, mean.dtype());
  const auto amount = correction.raw().item<double>();
  const bool count_varies = options.use_mask && std::ranges::any_of(options.axes, &Dim::is_ragged);
  if (!count_varies && amount != 0 && amount >= static_cast<double>(count_of(options.axes))) {
    fail("a correction of {} leaves nothing of {}", amount, describe(options.axes));
  }
  return correction;
}

}  // namespace

Moments moments(const Tensor& source, const MomentsOptions& options) {
  require_dtype(source, Takes::floats, "the source of moments");
  const Tensor x = cast(source, options.compute_dtype.value_or(widened(source.dtype())));
  const ReduceOptions over{.axes = options.axes, .use_mask = options.use_mask};
  const Tensor mean = reduce_mean(x, over);
  const Tensor freedom = combine_bc(count_reduced(x, over), Combination::sub, correction_for(mean, options));
  const Tensor variance = reduce_sum(squared_difference(x, mean), over) / freedom;
  return {.mean = mean, .variance = computed_from(source, variance.raw(), variance.dims())};
}

Tensor normalize(const Tensor& source, const NormalizeOptions& options) {
  const auto [mean, variance] = moments(source, {.axes = options.axes});
  return (widened(source) - mean) / sqrt(variance + options.epsilon);
}

}  // namespace dimtag
