#include <gtest/gtest.h>

#include "edit/edit.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "run/guided_cases.hpp"

namespace dimfuzz {
namespace {

std::string new_part(NewCalls& calls, const std::string& text) {
  return print(calls.take(refit(parse(text)).value(), "").program);
}

TEST(NewCalls, KeepsThoseNotSeenAndWhatTheyNeed) {
  NewCalls calls;
  const std::string start = "format(1)\nx = tensor([], \"float32\", 1)\ny = neg(x)\n";
  EXPECT_EQ(new_part(calls, start + "z = exp(x)\n"), start + "z = exp(x)\n");
  EXPECT_EQ(new_part(calls, start + "z = exp(x)\nw = exp(y)\n"), start + "w = exp(y)\n");
  EXPECT_EQ(new_part(calls, "a = tensor([], 'float32', 1)\nb = neg(a)"), "format(1)\n");
  EXPECT_NE(new_part(calls, "a = tensor([], 'float32', 2)\nb = neg(a)"), "format(1)\n");
}

TEST(GuidedCases, BytesThatWereRewrittenGiveTheirCaseAgain) {
  const Ops ops = ops_named({"gather", "concat", "reduce_sum", "scatter"});
  int rewritten = 0;
  int same = 0;
  for (int number = 0; number < 200; ++number) {
    Choices random(1, number);
    const Input original = random_input(random);
    Input input = original;
    Choices rewriting = Choices::rewriting(input, number);
    const Case first = generate(rewriting, ops);
    if (input == original) continue;
    Choices again(input);
    ++rewritten;
    same += with_plain_names(generate(again, ops)) == with_plain_names(first) ? 1 : 0;
  }
  EXPECT_GT(rewritten, 20);
  EXPECT_EQ(same, rewritten);
}

}  // namespace
}  // namespace dimfuzz
