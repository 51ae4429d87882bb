#include "targets/protocol.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "lang/parse.hpp"

namespace dimfuzz::protocol {
namespace {

TEST(Protocol, ACaseComesBackAsItWas) {
  const Case program = parse(R"(
    n = dim(7, name="nan")
    x = tensor([n], "float64", [nan, inf, -inf, -0.0, 0.1, 5e-324, 1.0], pad=1)
    i = tensor([], "int64", 9223372036854775807, sparse_dim=None, requires_grad=False)
    a = maximum(x, 1)
    b = maximum(x, 1, a, 2.5)
    _, m = concat([x, n], [a, n], allow_broadcast=True)
    drop(a, b)
    collect()
    expect(x, [n], [_, 1, 2, 3, 4, 5, 6]))");
  const auto run =
      std::get<protocol::Run>(decode_request(encode(protocol::Run{program, Observe::at_the_end})));
  EXPECT_EQ(run.program, program);
  EXPECT_EQ(run.observe, Observe::at_the_end);
}

TEST(Protocol, ATraceComesBackAsItWas) {
  using Ints = std::vector<std::int64_t>;
  using Floats = std::vector<double>;
  const RawTensor sizes{{0}, {2}, "int64", 0, {}, Ints{std::numeric_limits<std::int64_t>::min(), 1}};
  const RawTensor values{{0}, {4}, "float32", {}, 0, Floats{0.1F, -0.0, -HUGE_VAL, std::nan("")}};
  const Exception error{"TypeError", "f", "why"};
  const std::string line =
      encode(Trace{{Returned{{values, 1, {}}, {"x"}}, error, Unsupported{"no"}, NotRun{}, Died{true, "slow"}},
                   {{.sizes = 2}, {.equals = 0, .sizes = sizes}, {.sizes = error}, {}}});

  const auto trace = std::get<Trace>(decode_reply(line));
  EXPECT_EQ(encode(trace), line);
  const auto& tensor = std::get<RawTensor>(std::get<Returned>(trace.steps[0]).results[0]);
  const auto& floats = std::get<Floats>(tensor.data);
  EXPECT_EQ(floats[0], 0.1F);
  EXPECT_TRUE(std::signbit(floats[1]));
  EXPECT_EQ(floats[2], -HUGE_VAL);
  EXPECT_TRUE(std::isnan(floats[3]));
  EXPECT_EQ(tensor.feature_dim, 0);
  EXPECT_EQ(trace.dims[1].equals, 0);
  EXPECT_EQ(std::get<RawTensor>(trace.dims[1].sizes).data, sizes.data);
}

TEST(Protocol, CarriesWatchedLinesAndWhereTheyWereReached) {
  const auto watch_in = [](const protocol::Run& run) {
    return std::get<protocol::Run>(decode_request(encode(run))).watch;
  };
  const std::vector<SourceLine> lines{{"a.py", 3}, {"b/c.py", 1}};
  EXPECT_EQ(watch_in({.watch = lines}), lines);
  EXPECT_EQ(watch_in({.watch = std::vector<SourceLine>{}}), std::vector<SourceLine>{});
  EXPECT_EQ(watch_in({}), std::nullopt);

  const Trace trace{.steps = std::vector<Outcome>(3), .reached = {{0, {1}}, {2, {0, 1}}}};
  EXPECT_EQ(std::get<Trace>(decode_reply(encode(trace))).reached, trace.reached);
}

TEST(Protocol, AWelcomeMaySayWhereTheSourceIs) {
  const Capabilities sent{.source_folder = "/library", .source_digest = "abc", .can_watch = true};
  const Capabilities got = std::get<Welcome>(decode_reply(encode(Welcome{sent}))).capabilities;
  EXPECT_EQ(got.source_folder, "/library");
  EXPECT_EQ(got.source_digest, "abc");
  EXPECT_TRUE(got.can_watch);
}

TEST(Protocol, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(std::get<Died>(decode_reply(encode(Died{.message = "a\xff"}))).message, "a\uFFFD");
}

TEST(Protocol, NamesTheFault) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"\xff oops", "not JSON"},
      {"[1]", "an object with one key"},
      {R"({"hi":1})", R"(unknown reply "hi")"},
      {R"({"step":1.5})", "expected an int64"},
      {R"({"step":-1})", "0 or more"},
      {R"({"trace":{"steps":[],"dims":[{"sizes":{"tensor":{"dims":[],"shape":[-1,-1]}}}]}})", "0 or more"},
      {R"({"welcome":{"protocol":2}})", "protocol version 2, where we speak 1"},
      {R"({"trace":{"steps":[null],"dims":[],"reached":[{"step":1,"lines":[]}]}})", "step 1 is not among"},
      {R"({"trace":{"steps":[null],"dims":[],"reached":[{"step":0,"lines":[4294967296]}]}})", "no index"},
      {R"({"trace":{"steps":[]}})", "'dims' not found"},
      {R"({"trace":{"steps":[],"dims":[{"equals":0}]}})", "not earlier"},
      {R"({"trace":{"steps":[],"dims":[{"sizes":9223372036854775808}]}})", "expected an int64"},
      {R"({"trace":{"steps":[{"returned":{"results":[{"dim":1}]}}],"dims":[{}]}})", "dim 1 is not among"}};
  for (const auto& [line, fault] : faults) {
    try {
      decode_reply(line);
      ADD_FAILURE() << "accepted " << line;
    } catch (const TargetError& error) {
      EXPECT_TRUE(std::string_view(error.what()).contains(fault)) << error.what();
    }
  }
}

}  // namespace
}  // namespace dimfuzz::protocol
