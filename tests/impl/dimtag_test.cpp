// The library as a user meets it, without the fuzzer.
#include "dimtag/dimtag.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/tensor.h>
#include <ATen/record_function.h>
#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>

#include <cmath>
#include <limits>
#include <string_view>

namespace dimtag {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double junk = std::numeric_limits<double>::quiet_NaN();
using Values = std::vector<double>;

Tensor make(const Dims& dims, const Values& padded, DType dtype = at::kFloat) {
  std::vector<std::int64_t> shape;
  for (const Dim& dim : dims) shape.push_back(dim.max_size());
  return {at::tensor(padded).to(dtype).view(shape), dims};
}

/// The valid elements, row-major in `order`.
Values values(const Tensor& tensor, const Dims& order) {
  const at::Tensor raw =
      tensor.raw_as(order).masked_select(sequence_mask(order).raw_as(order)).to(at::kDouble);
  return {raw.const_data_ptr<double>(), raw.const_data_ptr<double>() + raw.numel()};
}

template <class Call>
std::string refusal(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

/// Counts calls of ATen's matrix products while it lives. ATen's callbacks can hold no state.
class MatrixKernels {
 public:
  static inline int calls = 0;

  MatrixKernels() { calls = 0; }
  MatrixKernels(const MatrixKernels&) = delete;
  MatrixKernels& operator=(const MatrixKernels&) = delete;
  ~MatrixKernels() { at::removeCallback(handle_); }

 private:
  static std::unique_ptr<at::ObserverContext> count(const at::RecordFunction& call) {
    const std::string_view name = call.name();
    if (name.ends_with("mm") || name.ends_with("mv") || name.ends_with("dot")) ++calls;
    return nullptr;
  }

  at::CallbackHandle handle_ = at::addThreadLocalCallback(at::RecordFunctionCallback(count));
};

TEST(Matmul, CallsNoMatrixKernelOnIntegersSinceCudaHasNone) {
  const Dim rows(2);
  const Dim inner(2);
  const Dim columns(1);
  for (const DType dtype : {at::kInt, at::kLong, at::kFloat}) {
    const MatrixKernels counting;
    const Tensor product = matmul(make({rows, inner}, {1, 2, 3, 4}, dtype),
                                  make({inner, columns}, {10, -1}, dtype), {.axes = {inner}});
    EXPECT_EQ(MatrixKernels::calls > 0, dtype == at::kFloat);
    EXPECT_EQ(product.dtype(), dtype);
    EXPECT_EQ(values(product, {rows, columns}), (Values{8, 26}));
  }
}

/// The sequences [1, 2, 3] and [4], stored time-major with NaN in the padding.
struct Ragged : testing::Test {
  Dim batch{2, {.name = "batch"}};
  Dim time{make({batch}, {3, 1}, at::kInt), {.name = "time"}};
  Tensor x = make({time, batch}, {1, 4, 2, junk, 3, junk});
};

TEST_F(Ragged, DimsHaveIdentity) {
  EXPECT_EQ(Dim(batch), batch);
  EXPECT_NE(Dim(2, {.name = "batch"}), batch);
}

TEST_F(Ragged, DimArithmeticGoesRowByRow) {
  EXPECT_EQ(values(size_of(dim_ceildiv(time * 3 + 1, 4)), {batch}), (Values{3, 1}));
  EXPECT_EQ(values(size_of(time - 2), {batch}), (Values{1, 0}));
  EXPECT_TRUE((batch + 1).is_static());
}

TEST_F(Ragged, SizesIgnoreTheirOwnPadding) {
  const Dim word(make({batch, time}, {1, 0, 2, 1, 99, -7}, at::kLong));
  EXPECT_EQ(word.max_size(), 2);
  const Tensor letters = reduce_sum(cast(sequence_mask({word}), at::kInt), {.axes = {time, word}});
  EXPECT_EQ(values(letters, {batch}), (Values{3, 1}));
}

TEST_F(Ragged, ACachedMaskDoesNotKeepItsDimAlive) {
  std::optional<Dim> longer = time + 1;
  const WeakDim weak(*longer);
  EXPECT_TRUE(longer->mask().raw().is_same(longer->mask().raw()));
  longer.reset();
  EXPECT_TRUE(weak.expired());
}

TEST_F(Ragged, ReductionsLeaveOutThePadding) {
  EXPECT_EQ(values(reduce_mean(x * 2, {.axes = {time}}), {batch}), (Values{4, 8}));
  EXPECT_EQ(values(reduce_max(-x, {.axes = {time, batch}}), {}), (Values{-1}));
  EXPECT_EQ(values(softmax(x, {.axis = time}), {batch, time}).back(), 1);
  EXPECT_EQ(values(matmul(x, x, {.axes = {time}}), {batch}), (Values{14, 16}));
  EXPECT_EQ(values(reduce_argmax(x - inf, {.axes = {time}}), {batch}).back(), 0);
}

TEST_F(Ragged, MatmulMasksAnOperandThatLacksTheBatch) {
  EXPECT_EQ(values(matmul(x, make({time}, {1, inf, 1}), {.axes = {time}}), {batch}), (Values{inf, 4}));
}

TEST_F(Ragged, IntDivisionSurvivesItsPadding) {
  const double lowest = std::numeric_limits<std::int32_t>::min();
  const Tensor a = make({batch, time}, {7, -7, lowest, 5, 1, lowest}, at::kInt);
  const Tensor b = make({batch, time}, {2, 2, 2, -1, 0, -1}, at::kInt);
  EXPECT_EQ(values(floor_divide(a, b), {batch, time}), (Values{3, -4, lowest / 2, -5}));
  EXPECT_EQ(values(ceil_divide(a, b), {batch, time}), (Values{4, -3, lowest / 2, -5}));
  EXPECT_EQ(values(mod(a, b), {batch, time}), (Values{1, 1, 0, 0}));
}

TEST_F(Ragged, EachSequenceHasItsOwnEnds) {
  const auto [tail, tail_dim] = slice(x, {.axis = time, .start = -2});
  EXPECT_EQ(values(tail, {batch, tail_dim}), (Values{2, 3, 4}));
  const auto [joined, joined_dim] = concat({{x, time}, {tail, tail_dim}});
  EXPECT_EQ(values(joined, {batch, joined_dim}), (Values{1, 2, 3, 2, 3, 4, 4}));
  const TensorAndDims filled = pad(x, {.axes = {time}, .padding = {{1, 1}}, .value = 9});
  EXPECT_EQ(values(filled.tensor, {batch, filled.dims[0]}), (Values{9, 1, 2, 3, 9, 9, 4, 9}));
  const TensorAndDims wrapped = pad(x, {.axes = {time}, .padding = {{1, 1}}, .mode = PadMode::circular});
  EXPECT_EQ(values(wrapped.tensor, {batch, wrapped.dims[0]}), (Values{3, 1, 2, 3, 1, 4, 4, 4}));
  EXPECT_EQ(values(gather(x, {.indices = 9, .axis = time, .clip_to_valid = true}), {batch}), (Values{3, 4}));
}

TEST_F(Ragged, ScatterUndoesSelect) {
  const Tensor mask = not_equal(x, 2);
  for (const Dims& dims : {Dims{time}, Dims{batch, time}, Dims{time, batch}}) {
    const auto [picked, packed] = masked_select(x, {.mask = mask, .dims = dims});
    const Tensor merged =
        masked_scatter(picked, {.mask = mask, .dims = dims, .in_dim = packed, .backup = -x});
    EXPECT_EQ(values(merged, {batch, time}), (Values{1, -2, 3, 4}));
  }
}

TEST_F(Ragged, RefusalsNameTheDims) {
  const Dim other(2, {.name = "other"});
  EXPECT_EQ(refusal([&] { reduce_sum(x, {.axes = {other}}); }),
            "a tensor over [time(up to 3), batch(2)] lacks [other(2)]");
  EXPECT_EQ(refusal([&] { gather(x, {.indices = 1, .axis = time}); }),
            "an index over [] lies outside its sequence of time(up to 3)");
  EXPECT_EQ(refusal([&] { replace_dim(x, {.in_dim = time, .out_dim = other}); }),
            "other(2) does not have the sizes of time(up to 3)");
  EXPECT_EQ(refusal([&] { make({batch, batch}, {1, 2, 3, 4}); }),
            "batch(2) is repeated in [batch(2), batch(2)]");
}

TEST_F(Ragged, CallsWithoutMeaningAreRefused) {
  const Tensor ints = size_of(time);
  EXPECT_THROW(Tensor(x.raw(), {batch, time}), Error);
  EXPECT_THROW(Dim{-ints}, Error);
  EXPECT_THROW(batch - 3, Error);
  EXPECT_THROW(ints + 0.5, Error);
  EXPECT_THROW(mod(ints, ints - 1), Error);
  EXPECT_THROW(ints + range_over_dim(time), Error);
  EXPECT_THROW(softmax(ints, {.axis = batch}), Error);
  EXPECT_THROW(slice(x, {.axis = time, .size = 2}), Error);
  EXPECT_THROW(pad(x, {.axes = {time}, .padding = {{1, 0}}, .mode = PadMode::reflect}), Error);
  EXPECT_THROW(masked_scatter(x, {.mask = greater(x, 1), .dims = {time}, .in_dim = time}), Error);
}

Tensor recorded(const Tensor& x) { return {x.raw().clone().requires_grad_(), x.dims()}; }

TEST_F(Ragged, ConvKeepsAWindowOfThePaddingOutOfGradients) {
  const Dim in(1);
  const Dim out(1);
  const Dim taps(2);
  // The second sequence is too short for a window, so only windows of the padding cover its value.
  for (const double uncovered : {4.0, inf, junk}) {
    const Tensor source = recorded(make({time, batch, in}, {1, uncovered, 2, junk, 3, junk}));
    const Tensor filter = recorded(make({out, in, taps}, {10, 1}));
    const auto [y, dims] = conv(
        source,
        {.in_dim = in, .out_dim = out, .in_spatial_dims = {time}, .filter = filter, .filter_size = {taps}});
    EXPECT_EQ(values(y, {batch, dims[0], out}), (Values{12, 23}));
    EXPECT_EQ(values(gradient(y, filter), filter.dims()), (Values{3, 5}));
    EXPECT_EQ(values(gradient(y, source), {batch, time, in}), (Values{10, 11, 1, 0}));
  }
}

TEST_F(Ragged, AttentionKeepsPaddingAndBatchMatesOutOfGradients) {
  const Dim key(1);
  for (const double mate : {1.0, inf, junk}) {
    for (const auto& causal : {std::optional<Dim>(), std::optional(time)}) {
      const Tensor all = recorded(make({time, batch, key}, {mate, 4, 2, junk, 3, inf}));
      const Tensor y =
          dot_attention(all, all, all, {.key_dim = key, .axis = time, .causal_query_spatial_dim = causal});
      // The second sequence has one frame, which can only attend to itself.
      EXPECT_EQ(values(y, {batch, time, key}).back(), 4);
      EXPECT_EQ(values(gradient(y, all), {batch, time, key}).back(), 1);
    }
  }
}

TEST(Empty, ABatchWithoutRowsPassesThrough) {
  const Dim batch(0);
  const Dim time(make({batch}, {}, at::kInt));
  const TensorAndDims padded = pad(make({batch, time}, {}), {.axes = {time}, .padding = {{1, 2}}});
  EXPECT_EQ(padded.dims[0].max_size(), 0);
  EXPECT_EQ(values(reduce_sum(padded.tensor, {.axes = padded.tensor.dims()}), {}), (Values{0}));
  EXPECT_EQ(reduce_max(padded.tensor, {.axes = padded.dims}).dims(), (Dims{batch}));
}

TEST(Attention, HasSecondDerivatives) {
  const Dim batch(2);
  const Dim time(make({batch}, {3, 2}, at::kInt));
  const Dim feat(1);
  const at::Tensor start = make({batch, time, feat}, {0.3, -0.7, 1.1, 0.4, 0.9, junk}, at::kDouble).raw();
  for (const std::optional<Dim>& causal : {std::optional<Dim>(), std::optional(time)}) {
    const auto slope = [&](const at::Tensor& raw, bool is_recorded) {
      const Tensor x(raw, {batch, time, feat});
      const Tensor y =
          dot_attention(x, x, x, {.key_dim = feat, .axis = time, .causal_query_spatial_dim = causal});
      const at::Tensor total = reduce_sum(y * y, {.axes = y.dims()}).raw();
      return torch::autograd::grad({total}, {raw}, {}, true, is_recorded)[0][1][0][0];
    };
    const auto moved = [&](double step) {
      at::Tensor raw = start.clone();
      raw[1][1] += step;
      return raw.requires_grad_();
    };
    const at::Tensor raw = moved(0);
    EXPECT_NEAR(slope(raw, true).item<double>(), slope(raw, false).item<double>(), 1e-12);
    const at::Tensor by_differences = (slope(moved(1e-5), false) - slope(moved(-1e-5), false)) / 2e-5;
    EXPECT_NEAR(torch::autograd::grad({slope(raw, true)}, {raw})[0][1][1][0].item<double>(),
                by_differences.item<double>(), 1e-7);
  }
}

TEST(Encoding, DimsOfEqualSizeShareAResultButNotItsDims) {
  const auto encode = [](const Dim& time, const Dim& feat) {
    return relative_positional_encoding(
        {.query_spatial_dim = time, .key_value_spatial_dim = time, .feat_dim = feat});
  };
  const Dim time(2);
  const Dim feat(2);
  const Dim other_feat(2);
  const TensorAndDim first = encode(time, feat);
  const TensorAndDim second = encode(Dim(2), other_feat);
  EXPECT_TRUE(second.tensor.raw().is_same(first.tensor.raw()));
  EXPECT_NE(second.dim, first.dim);
  EXPECT_EQ(second.tensor.feature_dim(), other_feat);
  EXPECT_NEAR(values(second.tensor, {second.dim, other_feat}).front(), std::sin(-1), 1e-7);

  clear_caches();
  EXPECT_FALSE(encode(time, feat).tensor.raw().is_same(first.tensor.raw()));
}

}  // namespace
}  // namespace dimtag
