// Times `impl` beside hand-written ATen at the sizes of a model, and prints a Markdown table.
//
// The ATen side keeps the same promise, that NaN in the padding changes nothing, and gets its mask for free.
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/conv1d.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>

#include "dimtag/dimtag.hpp"

namespace {

using namespace dimtag;

constexpr int rounds = 7;

double cpu_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// `by_hand` stores its result in `order`. Each side counts with its best round.
void race(std::string_view name, const Dims& order, const std::function<Tensor()>& ours,
          const std::function<at::Tensor()>& by_hand) {
  const auto inside = [&](const Tensor& result) { return copy_masked(result, 0.0).raw_as(order); };
  if (!inside(ours()).allclose(inside(Tensor(by_hand(), order)), 1e-3, 1e-3))
    throw std::runtime_error(fmt::format("the two sides disagree on {}\n", name));
  double our_time = INFINITY;
  double their_time = INFINITY;
  for (int round = 0; round < rounds; ++round) {
    our_time = std::min(our_time, cpu_seconds(ours));
    their_time = std::min(their_time, cpu_seconds(by_hand));
  }
  fmt::println("| {} | {:.1f} | {:.1f} | {:.2f} |", name, our_time * 1e3, their_time * 1e3,
               our_time / their_time);
}

struct Batch {
  Dim batch{32};
  Dim time{Tensor(at::randint(250, 501, {32}), {batch})};
  Dim features{512};
  at::Tensor valid = time.mask().raw_as({batch, time});

  [[nodiscard]] Tensor noise(const Dims& dims) const {
    at::DimVector shape;
    for (const Dim& dim : dims) shape.push_back(dim.max_size());
    const Tensor padded = copy_masked(Tensor(at::randn(shape), dims), double{NAN});
    return {padded.raw_as(dims).contiguous(), dims};
  }
};

void race_over_time(const Batch& data) {
  const auto& [batch, time, features, valid] = data;
  const Tensor x = data.noise({batch, time, features});
  const at::Tensor frames = valid.unsqueeze(2);
  race(
      "`reduce_mean`", {batch, features}, [&] { return reduce_mean(x, {.axes = {time}}); },
      [&] { return x.raw().where(frames, 0).sum(1) / time.sizes().raw().unsqueeze(1); });
  race(
      "`softmax`", x.dims(), [&] { return softmax(x, {.axis = time}); },
      [&] { return x.raw().where(frames, -INFINITY).softmax(1); });

  const Dim out(512);
  const Tensor y = data.noise({batch, time, out});
  race(
      "`matmul`", {batch, features, out}, [&] { return matmul(x, y, {.axes = {time}}); },
      [&] { return x.raw().where(frames, 0).transpose(1, 2).bmm(y.raw().where(frames, 0)); });

  const Dim taps(3);
  const Tensor filter = data.noise({out, features, taps});
  const ConvOperands operands{features, out, {time}, Dims{time}, filter, {taps}};
  race(
      "`conv`", {batch, out, time}, [&] { return conv(x, operands, {.padding = NamedPadding::same}).tensor; },
      [&] { return at::conv1d(x.raw().where(frames, 0).transpose(1, 2), filter.raw(), {}, 1, "same"); });
}

void race_packing(const Batch& data) {
  const auto& [batch, time, features, valid] = data;
  const Tensor x = data.noise({batch, time, features});
  const Tensor mask(at::randn(valid.sizes()) > 0, {batch, time});
  const auto [picked, packed] = masked_select(x, {.mask = mask, .dims = {batch, time}});
  const auto rows = [&] { return (mask.raw() & valid).flatten().nonzero().squeeze(1); };
  race(
      "`masked_select`", {packed, features},
      [&] { return masked_select(x, {.mask = mask, .dims = {batch, time}, .out_dim = packed}).tensor; },
      [&] { return x.raw().flatten(0, 1).index_select(0, rows()); });
  race(
      "`masked_scatter`", x.dims(),
      [&] {
        return masked_scatter(picked, {.mask = mask, .dims = {batch, time}, .in_dim = packed, .backup = x});
      },
      [&] { return x.raw().flatten(0, 1).index_copy(0, rows(), picked.raw()).view_as(x.raw()); });
}

void race_attention(const Batch& data) {
  const Dim heads(8);
  const Dim key(64);
  const Dims dims{data.batch, heads, data.time, key};
  const Tensor query = data.noise(dims);
  const Tensor keys = data.noise(dims);
  const Tensor values = data.noise(dims);
  const at::Tensor visible = data.valid.unsqueeze(1).unsqueeze(1);
  const at::Tensor frames = visible.transpose(2, 3);
  race(
      "`dot_attention`", dims,
      [&] { return dot_attention(query, keys, values, {.key_dim = key, .axis = data.time}); },
      [&] {
        return at::scaled_dot_product_attention(query.raw(), keys.raw().where(frames, 0),
                                                values.raw().where(frames, 0), visible);
      });
}

}  // namespace

int main() try {
  at::set_num_threads(1);
  const Batch data;
  fmt::println("| Op | `impl`, ms | ATen, ms | Ratio |\n|---|---|---|---|");
  race_over_time(data);
  race_packing(data);
  race_attention(data);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
