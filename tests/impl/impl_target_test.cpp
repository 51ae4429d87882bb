#include "targets/impl/impl_target.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "lang/parse.hpp"
#include "lang/schema.hpp"
#include "targets/impl/synchronize.hpp"

namespace dimfuzz {
namespace {

using Ints = std::vector<std::int64_t>;

/// Steps 0 to 2, which report the dims 0 and 1.
std::string ragged() {
  return R"(
batch = dim(2)
lens = tensor([batch], "int32", [1, 2])
time = dim(lens)
)";
}

Trace run(const std::string& text) { return make_impl_target()->run(parse(text), Observe::every_step); }

template <class T>
T result(const Trace& trace, std::size_t step, std::size_t index = 0) {
  return std::get<T>(std::get<Returned>(trace.steps.at(step)).results.at(index));
}

TEST(ImplTarget, BindsEveryOpWithAllItsParameters) {
  const auto target = make_impl_target();
  const auto& ops = target->capabilities().ops;
  for (const OpSchema& schema : all_schemas()) {
    const auto bound = ops.find(schema.name);
    ASSERT_NE(bound, ops.end()) << schema.name;
    EXPECT_EQ(bound->second.size(), schema.parameters.size()) << schema.name;
  }
}

TEST(ImplTarget, StoresATensorAsTheCaseAsks) {
  for (const std::string strides : {"contiguous", "reversed", "gapped"}) {
    const Trace trace =
        run(fmt::format("{}x = tensor([batch, time], 'int64', [[1], [2, 3]], order=[time, batch], pad=-9.5, "
                        "sparse_dim=batch, "
                        "strides='{}')",
                        ragged(), strides));
    const auto x = result<RawTensor>(trace, 3);
    EXPECT_EQ(x.dims, (std::vector<DimId>{1, 0}));
    EXPECT_EQ(x.dtype, "int64");
    EXPECT_EQ(x.sparse_dim, 0);
    EXPECT_EQ(std::get<Ints>(x.data), (Ints{1, 2, -9, 3})) << strides;
  }
}

TEST(ImplTarget, ReportsDiscardedResultsAndTheSizesOfNewDims) {
  const Trace trace = run(ragged() + R"(
x = tensor([batch, time], "float32", [[1], [2, 3]], pad=nan, requires_grad=True)
_, _ = slice(x, axis=time, start=1))");
  EXPECT_EQ(result<DimId>(trace, 4, 1), 2);
  EXPECT_EQ(std::get<std::vector<double>>(result<RawTensor>(trace, 4).data).back(), 3);
  EXPECT_TRUE(std::get<Returned>(trace.steps[4]).changed_inputs.empty());
  EXPECT_EQ(std::get<std::int64_t>(trace.dims.at(0).sizes), 2);
  EXPECT_EQ(std::get<Ints>(std::get<RawTensor>(trace.dims.at(2).sizes).data), (Ints{0, 1}));
}

TEST(ImplTarget, ADimMadeAfterAnotherDiedGetsItsOwnNumber) {
  const Trace trace = run("a = dim(2)\ndrop(a)\ncollect()\nb = dim(2)");
  EXPECT_TRUE(std::get<Returned>(trace.steps[1]).results.empty());
  EXPECT_TRUE(std::get<Returned>(trace.steps[2]).results.empty());
  EXPECT_EQ(result<DimId>(trace, 3), 1);
}

TEST(ImplTarget, GoesOnAfterAnException) {
  std::vector<std::size_t> announced;
  const auto target = make_impl_target([&](std::size_t step) { announced.push_back(step); });
  const Trace trace = target->run(parse(ragged() + R"(
expect_refusal()
y = reduce_sum(lens, axis=time)
z = neg(y)
total = reduce_sum(lens, axis=batch))"),
                                  Observe::at_the_end);
  EXPECT_TRUE(std::holds_alternative<NotRun>(trace.steps[3]));
  EXPECT_EQ(std::get<Exception>(trace.steps[4]).type, "dimtag::Error");
  EXPECT_TRUE(std::holds_alternative<NotRun>(trace.steps[5]));
  EXPECT_EQ(std::get<Ints>(result<RawTensor>(trace, 6).data), (Ints{3}));
  EXPECT_EQ(announced, (std::vector<std::size_t>{0, 1, 2, 3, 4, 5, 6}));
}

TEST(ImplTarget, BlamesAFailedKernelOnItsStepAndAsksForARestart) {
  int waits = 0;
  const auto target = impl::make_synchronized_target([&] {
    if (++waits > 3) throw std::runtime_error("device-side assert triggered");
  });
  const Trace trace = target->run(parse(ragged() + "y = neg(lens)\nz = neg(lens)"), Observe::every_step);
  EXPECT_EQ(result<DimId>(trace, 2), 1);
  EXPECT_EQ(std::get<Exception>(trace.steps[3]).message, "device-side assert triggered");
  EXPECT_TRUE(std::holds_alternative<Unsupported>(trace.steps[4]));
  EXPECT_TRUE(trace.needs_restart);
  EXPECT_FALSE(run(ragged() + "y = reduce_sum(lens, axis=time)").needs_restart);
}

TEST(ImplTarget, RefusesWhatTheClassOfAModuleLacks) {
  const Trace trace = run(R"(
d = dim(1)
x = tensor([d], "float32", [1])
m = Linear(d, d)
y = call(m, x, axis=d)
s = initial_state(m, batch_dims=[]))");
  EXPECT_EQ(std::get<Exception>(trace.steps[3]).message, "this module takes no axis");
  EXPECT_EQ(std::get<Exception>(trace.steps[4]).message, "this module has no initial_state");
}

TEST(ImplTarget, RefusesMalformedValues) {
  for (const char* arguments : {
           R"([batch, time], "int32", [[1, 2], [3, 4]])",
           R"([time, batch], "int32", [[1, 2], [3, 4]])",
           R"([batch, batch], "int32", [[1, 2], [3, 4]])",
           R"([batch], "int32", [[1], [2]])",
           R"([batch], "int32", 1)",
           R"([batch], "int32", [1, 0.5])",
           R"([batch], "int32", [1, 4294967296])",
           R"([batch], "bool", [1, 2])",
           R"([batch], "int32", [1, 2], order=[time])",
           R"([batch], "int32", [1, 2], requires_grad=True)",
       }) {
    const Trace trace = run(ragged() + "x = tensor(" + arguments + ")");
    EXPECT_TRUE(std::holds_alternative<Exception>(trace.steps[3])) << arguments;
  }
}

}  // namespace
}  // namespace dimfuzz
