#include "reference/evaluate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "lang/model.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"
#include "reference/values.hpp"

namespace dimfuzz::reference {
namespace {

Scope run(const std::string& text) {
  Scope scope;
  for (const Step& step : parse(text).steps) advance(step, scope);
  return scope;
}

/// The values that the case binds to `y`.
std::string y_of(const std::string& text) {
  const Tensor y = std::get<Tensor>(run(text).at("y"));
  return print(nest(y.dims(), [&](const Point& at) { return y[at].term(); }));
}

/// Binds `high` to [_, 1], and then runs the statements.
std::string with_unspecified(const std::string& statements) {
  return R"(
    batch = dim(2)
    lens = tensor([batch], "int32", [0, 2])
    time = dim(lens)
    x = tensor([batch, time], "int32", [[], [0, 1]])
    high = reduce_max(x, axis=time)
    first = equal(lens, 0)
  )" + statements;
}

std::vector<std::filesystem::path> cases_of(std::string_view family) {
  return std::filesystem::directory_iterator(std::filesystem::path("corpus") / family) |
         std::views::transform(&std::filesystem::directory_entry::path) |
         std::views::filter([](const auto& file) { return file.extension() == ".case"; }) |
         std::ranges::to<std::vector>();
}

std::set<std::string_view> families() {
  return all_schemas() | std::views::transform(&OpSchema::family) | std::ranges::to<std::set>();
}

/// A module or a state has no values of its own, so it is pinned by a call that takes it.
bool is_pinned(const Step& step, const Case& program) {
  const bool is_opaque = step.op == "initial_state" || step.op == "transform_encoder" ||
                         schema_of(step.op).results == std::vector{Kind::module};
  return step.results.empty() || std::ranges::any_of(program.steps, [&](const Step& other) {
           const std::vector<std::string> inputs = other.inputs();
           if (other.op == "expect") return std::ranges::contains(step.results, other["x"].as<Name>().text);
           return is_opaque && std::ranges::contains(inputs, step.results[0]) && is_pinned(other, program);
         });
}

void expect_blanks_are_open(const Call& expect) {
  const Tensor& right = expect.is_dim(expect["x"]) ? expect.dim("x").sizes() : expect.tensor("x");
  const Tensor written = from_values({expect.dims("dims"), right.dtype()}, expect["values"]);
  for_each_point(written.dims(), {}, [&](const Point& at) {
    EXPECT_TRUE(written[at].specified() || !right[at].specified())
        << "the reference has " << print(right[at].term()) << " for a _";
  });
}

TEST(Evaluate, TheUnspecifiedFlagComesOnlyFromThePickedElement) {
  EXPECT_EQ(y_of(with_unspecified("y = where(first, 7, high)")), "[7, 1]");
  EXPECT_EQ(y_of(with_unspecified("y = where(first, high, 7)")), "[_, 7]");
  EXPECT_EQ(y_of(with_unspecified("y = gather(high, indices=1, axis=batch)")), "1");
  EXPECT_EQ(y_of(with_unspecified("y = gather(high, indices=0, axis=batch)")), "_");
  EXPECT_EQ(y_of(with_unspecified("y = reduce_sum(high, axis=batch)")), "_");
}

// A target cannot tell that an element is unspecified, so the corpus cannot ask it to refuse these.
TEST(Evaluate, SizesMasksAndIndicesMustBeSpecified) {
  for (const auto* statements : {"d = dim(high)", "gather(lens, indices=high, axis=batch)",
                                 "m = equal(high, 1)\n masked_select(lens, mask=m, dims=[batch])"}) {
    EXPECT_THROW(run(with_unspecified(statements)), Invalid) << statements;
  }
}

TEST(Evaluate, RefusesWhatIsTooLargeBeforeWorkingOnIt) {
  const std::string vectors = R"(
    a = dim(20000)
    b = dim(20000)
    x = range_over_dim(a, dtype="float32")
    y = range_over_dim(b, dtype="float32")
  )";
  for (const auto* statement : {"dim(9223372036854775807)", "dim_mul(a, b)", "combine_bc(x, '+', y)",
                                "matmul(x, y, reduce=[])", "pad(x, axes=[a], padding=[(0, 1048576)])",
                                "sinusoidal_positional_encoding(spatial_dim=a, feat_dim=b)"}) {
    EXPECT_THROW(run(vectors + statement), TooLarge) << statement;
  }
}

TEST(Tensor, CountsItsElementsAndListsItsCells) {
  const Scope scope = run(with_unspecified("y = add(x, high)\nz = reduce_sum(x, axis=batch)"));
  const auto& y = std::get<Tensor>(scope.at("y"));
  EXPECT_EQ(y.element_count(), 2);
  EXPECT_EQ(y.specified_count(), 2);
  ASSERT_EQ(y.cells().size(), 4);
  EXPECT_FALSE(y.cells()[1].specified());
  EXPECT_EQ(y.cells()[3].integer(), 2);
  EXPECT_EQ(std::get<Tensor>(scope.at("z")).element_count(), 2);
  EXPECT_EQ(std::get<Tensor>(scope.at("z")).specified_count(), 0);
}

TEST(Evaluate, LimitsTheRank) {
  std::string text = "x0 = tensor([], 'int32', 1)\n";
  const auto add_dim = [&](std::size_t rank) {
    text += fmt::format("x{}, _ = merge_dims(x{}, dims=[])\n", rank + 1, rank);
  };
  for (std::size_t rank = 0; rank < max_rank; ++rank) add_dim(rank);
  EXPECT_NO_THROW(run(text));
  add_dim(max_rank);
  EXPECT_THROW(run(text), TooLarge);
}

TEST(Evaluate, EverySignatureHasAMeaning) {
  for (const OpSchema& schema : all_schemas()) {
    EXPECT_TRUE(meanings().contains(schema.name)) << schema.name;
  }
  EXPECT_EQ(meanings().size(), all_schemas().size());
}

TEST(Corpus, PinsEveryOpInTheFolderOfItsFamily) {
  std::set<std::string, std::less<>> pinned;
  for (const std::string_view family : families()) {
    for (const auto& file : cases_of(family)) {
      const Case program = parse_file(file);
      for (const Step& step : program.steps) {
        if (schema_of(step.op).family == family && is_pinned(step, program)) pinned.insert(step.op);
      }
    }
  }
  for (const OpSchema& schema : all_schemas()) {
    // Only a target with models can run these; see tests/cli/test_models.py.
    if (is_model_statement(schema.name)) continue;
    EXPECT_TRUE(pinned.contains(schema.name))
        << "no case in corpus/" << schema.family << " has an expect on a result of " << schema.name;
  }
}

// In a replay `_` matches anything, so a reference that promises too much would pass there.
TEST(Corpus, LeavesOpenOnlyWhatTheReferenceDoes) {
  for (const std::string_view family : families()) {
    for (const auto& file : cases_of(family)) {
      Scope scope;
      bool is_refused = false;
      for (const Step& step : parse_file(file).steps) {
        SCOPED_TRACE(fmt::format("{}:{}", file.string(), step.position.line));
        if (step.op == "expect") EXPECT_NO_THROW(expect_blanks_are_open(Call(step, scope)));
        if (!is_refused) ASSERT_NO_THROW(advance(step, scope));
        is_refused = step.op == "expect_refusal";
      }
    }
  }
}

}  // namespace
}  // namespace dimfuzz::reference
