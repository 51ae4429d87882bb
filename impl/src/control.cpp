#include "dimtag/control.hpp"

#include "dimtag/shape.hpp"
#include "dimtag/state.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

std::int64_t number_of(const StepCount& steps) {
  const Ints count = Ints::of(steps);
  if (count.varies() || count.value() < 0) fail("a count of steps must be one number of 0 or more");
  return count.value();
}

Scanned scan_repeated(const Tensor& initial, const Tensor& x, const Dim& time, const Body& body) {
  return scan(expand_dim(x, time), {.spatial_dim = time, .initial = initial, .body = body});
}

}  // namespace

Tensor cond(const Tensor& initial, const Tensor& x, const CondOptions& options) {
  const auto* pred = std::get_if<Tensor>(&options.pred);
  if (pred != nullptr) {
    require_dtype(*pred, Takes::bools, "a condition");
    if (!pred->dims().empty()) fail("a condition cannot vary over {}", describe(pred->dims()));
  }
  const bool holds = pred != nullptr ? pred->raw().item<bool>() : std::get<bool>(options.pred);
  return holds ? while_loop(initial, x, {.steps = 1, .body = options.body}) : initial;
}

Tensor while_loop(const Tensor& initial, const Tensor& x, const WhileOptions& options) {
  const std::int64_t count = number_of(options.steps);
  return count == 0 ? initial : scan_repeated(initial, x, Dim(count, {.name = "steps"}), options.body).last;
}

TensorAndDim while_append(const Tensor& initial, const Tensor& x, const AppendOptions& options) {
  const Dim steps(number_of(options.steps), {.name = "steps"});
  return concat({{initial, options.axis}, {expand_dim(x, steps), steps}});
}

ScannedWhile scan_while(const Tensor& initial, const Tensor& x, const ScanWhileOptions& options) {
  Ints counts = Ints::of(options.steps);
  if (counts.any_negative()) fail("a count of steps over {} is negative", describe(counts.dims()));
  if (!options.cond_before_body) counts = max(counts, 1);
  if (options.max_seq_len) counts = min(counts, number_of(*options.max_seq_len));
  const Dim time = counts.to_dim("steps");
  auto [states, last] = scan_repeated(initial, x, time, options.body);
  return {std::move(states), std::move(last), time};
}

}  // namespace dimtag
