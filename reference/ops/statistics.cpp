#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/functions.hpp"
#include "reference/invoke.hpp"
#include "reference/ops/operands.hpp"

namespace dimfuzz::reference {
namespace {

Tensor correction_of(const Call& call, const Type& result) {
  const Tensor correction = call.operand(call["correction"], result.dtype);
  require<MissingDim>(contains_all(result.dims, correction.dims()), "'correction' may only vary over {}",
                      result.dims);
  require(is_int(correction.dtype()) || correction.dtype() == result.dtype, "'correction' must be int or {}",
          name_of(result.dtype));
  const Dims axes = call.dims("axis");
  const bool count_varies = call.flag("use_mask") && std::ranges::any_of(axes, &Dim::is_ragged);
  if (!count_varies && call["correction"].is_number()) {
    const double amount = correction[Point()].real();
    require(amount == 0 || amount < static_cast<double>(volume(axes)), "'correction' leaves nothing of {}",
            axes);
  }
  return correction;
}

Results moments(const Call& call) {
  const Tensor x =
      converted(call.tensor("x"), call.dtype("compute_dtype", widened(call.tensor("x").dtype())));
  const Dims axes = call.dims("axis");
  const bool masked = call.flag("use_mask");
  const Tensor mean = tensor_of("reduce_mean", {{"source", x}, {"axis", axes}, {"use_mask", masked}});
  const Tensor correction = correction_of(call, mean.type());
  const Tensor variance = tabulate(mean.type(), [&](const Point& at) {
    std::vector<Number> squares = elements_along(x, axes, at, masked);
    for (Number& term : squares) term = (term - mean[at]) * (term - mean[at]);
    const Number freedom =
        Number::of_int(x.dtype(), std::ssize(squares)) - rounded_again(correction[at].to(x.dtype()));
    const Number estimate = sum(x.dtype(), squares) / freedom;
    const bool is_defined = !squares.empty() && freedom.is_finite() && freedom.real() > 0;
    return is_defined ? estimate : Number::unspecified(x.dtype()).kinked_by(estimate);
  });
  return {mean, variance};
}

Results normalize(const Call& call) {
  const Tensor a = converted(call.tensor("a"), widened(call.tensor("a").dtype()));
  const Results statistics = reference::invoke("moments", {{"x", a}, {"axis", call.dims("axis")}});
  const auto& mean = std::get<Tensor>(statistics[0]);
  const auto& variance = std::get<Tensor>(statistics[1]);
  const Number epsilon = call.number("epsilon", a.dtype());
  return {tabulate(a.type(),
                   [&](const Point& at) { return (a[at] - mean[at]) * rsqrt(variance[at] + epsilon); })};
}

}  // namespace

void define_statistics(Meanings& ops) {
  ops["moments"] = moments;
  ops["normalize"] = normalize;
}

}  // namespace dimfuzz::reference
