#include "generate/generate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "check/check.hpp"
#include "lang/print.hpp"
#include "reference/evaluate.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

std::vector<Case> sample(int count, const Ops& ops) {
  std::vector<Case> cases;
  for (int number = 0; number < count; ++number) {
    Choices choices(1, number);
    cases.push_back(generate(choices, ops));
  }
  return cases;
}

/// Calls `visit` with each step of a sample, and the values that are bound after it.
void for_each_step(const std::vector<Case>& cases,
                   const std::function<void(const Step&, const Call&)>& visit) {
  for (const Case& program : cases) {
    Scope scope;
    for (const Step& step : program.steps) {
      if (step.op == "expect_refusal") break;
      if (step.op != "drop") advance(step, scope);
      visit(step, Call(step, scope));
    }
  }
}

bool has_form(const Term& term, Form form, const Call& call) {
  using enum Form;
  if (form == natural || form == negative) {
    return term.is<std::int64_t>() && (term.as<std::int64_t>() < 0) == (form == negative);
  }
  if (form == scalar_tensor || form == batched_tensor) {
    return call.is_tensor(term) && call.tensor(term).dims().empty() == (form == scalar_tensor);
  }
  if (form == positive) return term.is<std::int64_t>() && term.as<std::int64_t>() > 0;
  if (form == none) return term.is<None>();
  if (form == module || form == state || form == dim_map) return term.is<Name>();
  if (form == structure) return true;
  if (form == tensor || form == mask) return call.is_tensor(term);
  if (form == dim || form == axis) return call.is_dim(term);
  if (form == number || form == real || form == fraction) return term.is_number();
  if (form == single_step) return term == named(std::string(single_step_name));
  if (form == dtype || form == choice || form == text) return term.is<std::string>();
  return form == flag ? term.is<bool>() : term.is<Term::List>();
}

TEST(Generate, ReachesEveryFormOfEveryArgument) {
  for (const OpSchema* op : ops_named()) {
    std::set<std::pair<std::string_view, std::optional<Form>>> seen;
    for_each_step(sample(100, {op}), [&](const Step& step, const Call& call) {
      if (step.op != op->name) return;
      for (const Parameter& parameter : op->parameters) {
        const Term* given = step.find(parameter.name);
        if (given == nullptr) seen.emplace(parameter.name, std::nullopt);
        for (const Form form : given == nullptr ? std::vector<Form>{} : parameter.forms) {
          if (has_form(parameter.is_rest ? given->items().back() : *given, form, call))
            seen.emplace(parameter.name, form);
        }
      }
    });
    for (const Parameter& parameter : op->parameters) {
      SCOPED_TRACE(fmt::format("'{}' of {}", parameter.name, op->name));
      EXPECT_EQ(seen.contains({parameter.name, std::nullopt}), parameter.fallback.has_value());
      for (const Form form : parameter.forms) EXPECT_TRUE(seen.contains({parameter.name, form})) << int(form);
    }
  }
}

TEST(Generate, ReachesTheInputsThatRealBugsNeed) {
  std::map<std::string, bool> seen;
  const auto note = [&](const char* feature, bool holds) { seen[feature] |= holds; };
  const std::vector<Case> cases = sample(3000, ops_named());
  for_each_step(cases, [&](const Step& step, const Call& call) {
    const std::string text = print(step);
    for (const char* word : {"order=", "\"gapped\"", "\"reversed\"", "pad=nan", "pad=True", "[-inf", "[inf",
                             "name=", "kind=\"batch\"", "sparse_dim=", "feature_dim=", "drop(", "collect(",
                             "\"bool\"", "\"int32\"", "\"int64\"", "\"float32\"", "\"float64\""}) {
      note(word, text.contains(word));
    }
    if (step.op == "dim") {
      const Dim& dim = call.dim(named(step.results[0]));
      const std::vector<Number> sizes = elements_along(dim.sizes(), dim.dependencies(), {});
      const auto empty = std::ranges::count(sizes, false, &Number::truth);
      note("size 0", dim.is_static() && dim.largest() == 0);
      note("size 1", dim.is_static() && dim.largest() == 1);
      note("scalar size", !dim.is_static() && !dim.is_ragged());
      note("one empty row", sizes.size() > 1 && empty == 1);
      note("all rows empty", sizes.size() > 1 && empty == std::ssize(sizes));
      note("sizes over two dims", dim.dependencies().size() == 2);
      note("sizes over a ragged dim", std::ranges::any_of(dim.dependencies(), &Dim::is_ragged));
    }
    if (step.op == "tensor") {
      note("several ragged dims", std::ranges::count_if(call.dims("dims"), &Dim::is_ragged) > 1);
      note("all true", text.contains("True, True, True, True") && !text.contains("False"));
      note("all false", text.contains("False, False, False, False") && !text.contains("True"));
    }
    if (step.op == "add" && call.is_tensor(step["a"]) && call.is_tensor(step["b"])) {
      note("broadcast", !same_set(call.tensor("a").dims(), call.tensor("b").dims()));
    }
    note("one dim in two roles", step.op == "dim_add" && step["a"] == step["b"]);
  });
  const std::vector<Case> cached = sample(500, ops_named({"relative_positional_encoding"}));
  note("more calls than a cache holds", std::ranges::any_of(cached, [](const Case& program) {
         return std::ranges::count(program.steps, "relative_positional_encoding", &Step::op) > 32;
       }));
  EXPECT_EQ(seen.size(), 31);
  for (const auto& [feature, is_seen] : seen) EXPECT_TRUE(is_seen) << feature;
}

TEST(Generate, MakesValidCasesFromAnyBytes) {
  for (int fill = 0; fill < 256; ++fill) {
    const std::vector<std::uint8_t> bytes(fill * 3UZ, fill);
    Choices choices(bytes);
    EXPECT_FALSE(check_on_reference(generate(choices, ops_named()), "generated"));
  }
}

}  // namespace
}  // namespace dimfuzz
