// `impl` refuses invalid calls in its own words.
#include <algorithm>
#include <ranges>
#include <regex>

#include "edit/edit.hpp"
#include "edit/modules.hpp"
#include "generate/call.hpp"
#include "generate/flaws.hpp"
#include "tests/properties/samples.hpp"

namespace dimfuzz {
namespace {

TEST(Impl, RefusesInvalidCallsWithTheNamesOfTheDims) {
  const std::unique_ptr<Target> impl = make_impl_target();
  const Ops ops = ops_named();
  const std::regex a_dim(R"(\bv\d+\b)");
  int refused = 0;
  for (const OpSchema* op : ops) {
    for (int number = 0; number < 30; ++number) {
      Choices choices(1, number);
      Draft draft(choices, ops);
      if (!draft.attempt([&] { add_call(draft, *op); }) || !draft.attempt([&] { add_flawed_call(draft); }))
        continue;
      // A dim may have been drawn without a name.
      const Case program = without_arguments(draft.program(), std::array<std::string_view, 1>{"name"});
      const Trace trace = impl->run(with_parameters(program), Observe::at_the_end);
      const auto* exception = std::get_if<Exception>(&trace.steps.back());
      ASSERT_NE(exception, nullptr) << print(draft.program());
      EXPECT_TRUE(exception->type == "dimtag::Error" && std::regex_search(exception->message, a_dim))
          << exception->type << ": " << exception->message << '\n'
          << print(draft.program());
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace dimfuzz
