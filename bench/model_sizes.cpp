// Times `impl` beside hand-written ATen at the sizes of a model, and prints a Markdown table.
//
// The ATen side keeps the same promise, that NaN in the padding changes nothing, and gets its mask for free.
// An argument picks the ops whose names contain it.
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/conv1d.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <fmt/format.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>

#include "dimtag/dimtag.hpp"

namespace {

using namespace dimtag;
using Tensors = std::vector<Tensor>;
using Raws = std::vector<at::Tensor>;

constexpr int rounds = 5;

/// One op, written both ways.
struct Race {
  std::string_view name;
  /// Those of each input, in storage order.
  std::vector<Dims> inputs;
  /// How `by_hand` stores its result.
  Dims order;
  std::function<Tensor(const Tensors&)> ours;
  std::function<at::Tensor(const Raws&)> by_hand;
};

Tensor noise(const Dims& dims, double padding) {
  at::DimVector shape;
  for (const Dim& dim : dims) shape.push_back(dim.max_size());
  return {copy_masked(Tensor(at::randn(shape), dims), padding).raw_as(dims).contiguous(), dims};
}

/// CPU time, which other processes disturb less than the clock's.
double cpu_seconds(const std::function<Raws()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

bool agree(const at::Tensor& a, const at::Tensor& b, const Dims& dims) {
  const auto inside = [&](const at::Tensor& raw) {
    return copy_masked(Tensor(raw.detach(), dims), 0.0).raw_as(dims);
  };
  return inside(a).allclose(inside(b), 1e-3, 1e-4 * inside(b).abs().max().item<double>());
}

/// Three cells of the table. The sides take turns, and each counts with its best round.
std::string timings(const Race& race, bool with_gradients) {
  Raws leaves;
  Tensors inputs;
  for (const Dims& dims : race.inputs) {
    leaves.push_back(noise(dims, NAN).raw().set_requires_grad(with_gradients));
    inputs.emplace_back(leaves.back(), dims);
  }
  const at::Tensor seed = noise(race.order, 0).raw();
  const auto and_gradients = [&](const at::Tensor& result, const Raws& by) {
    Raws all = with_gradients ? torch::autograd::grad({result}, by, {seed}) : Raws{};
    all.push_back(result);
    return all;
  };
  const Raws our_raws(std::from_range, inputs | std::views::transform(&Tensor::raw));
  const auto ours = [&] { return and_gradients(race.ours(inputs).raw_as(race.order), our_raws); };
  const auto by_hand = [&] { return and_gradients(race.by_hand(leaves), leaves); };

  std::vector<Dims> dims = with_gradients ? race.inputs : std::vector<Dims>{};
  dims.push_back(race.order);
  for (const auto& [a, b, order] : std::views::zip(ours(), by_hand(), dims)) {
    if (!agree(a, b, order))
      throw std::runtime_error(fmt::format("the two sides disagree on {}\n", race.name));
  }
  double our_time = INFINITY;
  double their_time = INFINITY;
  for (int round = 0; round < rounds; ++round) {
    our_time = std::min(our_time, cpu_seconds(ours));
    their_time = std::min(their_time, cpu_seconds(by_hand));
  }
  return fmt::format("{:.1f} | {:.1f} | {:.2f}", our_time * 1e3, their_time * 1e3, our_time / their_time);
}

struct Batch {
  Dim batch{32};
  Dim time{Tensor(at::randint(250, 501, {32}), {batch})};
  Dim features{512};
  at::Tensor valid = time.mask().raw_as({batch, time});
};

std::vector<Race> races_over_time(const Batch& data) {
  const auto& [batch, time, features, valid] = data;
  const Dims x{batch, time, features};
  const at::Tensor frames = valid.unsqueeze(2);
  const Dim out(512);
  const Dim taps(3);
  return {
      {"`reduce_mean`",
       {x},
       {batch, features},
       [=](const Tensors& in) { return reduce_mean(in[0], {.axes = {time}}); },
       [=](const Raws& in) { return in[0].where(frames, 0).sum(1) / time.sizes().raw().unsqueeze(1); }},
      {"`softmax`",
       {x},
       x,
       [=](const Tensors& in) { return softmax(in[0], {.axis = time}); },
       [=](const Raws& in) { return in[0].where(frames, -INFINITY).softmax(1); }},
      {"`matmul`",
       {x, {batch, time, out}},
       {batch, features, out},
       [=](const Tensors& in) { return matmul(in[0], in[1], {.axes = {time}}); },
       [=](const Raws& in) { return in[0].where(frames, 0).transpose(1, 2).bmm(in[1].where(frames, 0)); }},
      {"`conv`",
       {x, {out, features, taps}},
       {batch, out, time},
       [=](const Tensors& in) {
         return conv(in[0], {features, out, {time}, Dims{time}, in[1], {taps}},
                     {.padding = NamedPadding::same})
             .tensor;
       },
       [=](const Raws& in) {
         return at::conv1d(in[0].where(frames, 0).transpose(1, 2), in[1], {}, 1, "same");
       }},
  };
}

std::vector<Race> races_of_packing(const Batch& data) {
  const auto& [batch, time, features, valid] = data;
  const Dims x{batch, time, features};
  const Tensor mask(at::randn(valid.sizes()) > 0, {batch, time});
  const Dim packed = masked_select(mask, {.mask = mask, .dims = {batch, time}}).dim;
  const auto rows = [=] { return (mask.raw() & valid).flatten().nonzero().squeeze(1); };
  return {
      {"`masked_select`",
       {x},
       {packed, features},
       [=](const Tensors& in) {
         return masked_select(in[0], {.mask = mask, .dims = {batch, time}, .out_dim = packed}).tensor;
       },
       [=](const Raws& in) { return in[0].flatten(0, 1).index_select(0, rows()); }},
      {"`masked_scatter`",
       {{packed, features}, x},
       x,
       [=](const Tensors& in) {
         return masked_scatter(in[0],
                               {.mask = mask, .dims = {batch, time}, .in_dim = packed, .backup = in[1]});
       },
       [=](const Raws& in) { return in[1].flatten(0, 1).index_copy(0, rows(), in[0]).view_as(in[1]); }},
  };
}

Race race_of_attention(const Batch& data, bool is_causal) {
  const Dim key(64);
  const Dims dims{data.batch, Dim(8), data.time, key};
  const DotAttentionOptions options{key, data.time, is_causal ? std::optional(data.time) : std::nullopt};
  const at::Tensor visible = data.valid.unsqueeze(1).unsqueeze(1);
  const at::Tensor frames = visible.transpose(2, 3);
  return {is_causal ? "`dot_attention`, causal" : "`dot_attention`",
          {dims, dims, dims},
          dims,
          [=](const Tensors& in) { return dot_attention(in[0], in[1], in[2], options); },
          [=](const Raws& in) {
            // Only going backwards does the query's padding reach anything.
            return at::scaled_dot_product_attention(
                in[0].requires_grad() ? in[0].where(frames, 0) : in[0], in[1].where(frames, 0),
                in[2].where(frames, 0), is_causal ? std::nullopt : std::optional(visible), 0, is_causal);
          }};
}

}  // namespace

int main(int argc, char** argv) try {
  at::set_num_threads(1);
  const Batch data;
  std::vector<Race> races = races_over_time(data);
  races.append_range(races_of_packing(data));
  for (const bool is_causal : {false, true}) races.push_back(race_of_attention(data, is_causal));

  fmt::println(
      "| Op | Forward: `impl`, ms | ATen, ms | Ratio | With backward: `impl`, ms | ATen, ms | Ratio |");
  fmt::println("|---|---|---|---|---|---|---|");
  for (const Race& race : races) {
    if (argc > 1 && !race.name.contains(argv[1])) continue;
    fmt::println("| {} | {} | {} |", race.name, timings(race, false), timings(race, true));
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
