#include <ATen/ops/linear.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>

#include "attend.hpp"
#include "dimtag/module/lstm.hpp"
#include "layout.hpp"
#include "module/parts.hpp"

namespace dimtag {
namespace {

constexpr std::int64_t gate_count = 4;

}  // namespace

LSTM::LSTM(Dim in_dim, Dim out_dim, const BiasOptions& options)
    : in_dim_(std::move(in_dim)),
      out_dim_(std::move(out_dim)),
      ff_weight_(add_parameter("ff_weight", glorot({gate_count * width_of(out_dim_), width_of(in_dim_)}))),
      rec_weight_(
          add_parameter("rec_weight", glorot({gate_count * width_of(out_dim_), width_of(out_dim_)}))) {
  if (options.with_bias) bias_ = add_parameter("bias", filled({out_dim_ * gate_count}, 0));
}

LSTM::State LSTM::initial_state(const Dims& batch_dims) const {
  const Dims dims = chained(batch_dims, {out_dim_});
  const Tensor zeros(at::zeros(shape_of(dims), on_device(at::kFloat)), dims, {.feature_dim = out_dim_});
  return {.h = zeros, .c = zeros};
}

TensorAndState<LSTM::State> LSTM::operator()(const Tensor& source, const SpatialDim& spatial_dim,
                                             const State& state) const {
  require_source(source, {in_dim_});
  const auto [sequence, time] = as_sequence(source, spatial_dim);
  const Dims batch = batch_dims_of(sequence, time, {in_dim_});
  const Dims state_dims = chained(batch, {out_dim_});
  const Dims dims = chained({time}, state_dims);
  for (const Tensor& part : {state.h, state.c}) {
    require_source(part, {out_dim_});
    require_batch_dims(without(part.dims(), {out_dim_}), batch);
  }

  const at::Tensor inputs =
      at::linear(zero_padded(sequence).raw_as(spliced(dims, out_dim_, {in_dim_})), ff_weight_, bias_);
  const at::Tensor is_inside = time.mask().raw_as(dims);
  at::Tensor h = zero_padded(state.h).raw_as(state_dims);
  at::Tensor c = zero_padded(state.c).raw_as(state_dims);
  std::vector<at::Tensor> frames;
  frames.reserve(time.max_size());
  for (std::int64_t t = 0; t < time.max_size(); ++t) {
    const std::vector<at::Tensor> gates = inputs[t].add(at::linear(h, rec_weight_)).chunk(gate_count, -1);
    const at::Tensor cell = gates[1].sigmoid().mul(c).add(gates[0].sigmoid().mul(gates[2].tanh()));
    // A sequence that has ended keeps its state.
    c = at::where(is_inside[t], cell, c);
    h = at::where(is_inside[t], gates[3].sigmoid().mul(cell.tanh()), h);
    frames.push_back(h);
  }

  const TensorOptions features{.feature_dim = out_dim_};
  const Tensor output(frames.empty() ? inputs.new_zeros(shape_of(dims)) : at::stack(frames), dims, features);
  return {as_given(output, time, spatial_dim),
          {.h = Tensor(h, state_dims, features), .c = Tensor(c, state_dims, features)}};
}

}  // namespace dimtag
