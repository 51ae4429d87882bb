#include "lang/parse.hpp"

#include <gtest/gtest.h>

#include "lang/error.hpp"
#include "lang/print.hpp"

namespace dimfuzz {
namespace {

std::string error_of(const std::string& text) {
  try {
    parse(text, "f.case");
  } catch (const BadInput& error) {
    return error.what();
  }
  return "no error";
}

TEST(Parse, PrintsArgumentsInTheOrderOfTheSignature) {
  const Case program = parse(R"(
    d = dim(size=2)
    x = tensor((d,), 'float32', [1, -inf,],   # a comment
               pad=nan, order=[d])
    concat((x, d), (x, d))
  )");
  EXPECT_EQ(print(program), R"(format(1)
d = dim(2)
x = tensor([d], "float32", [1, -inf], order=[d], pad=nan)
_, _ = concat([x, d], [x, d])
)");
}

TEST(Parse, ReadsFilesAsEditorsSaveThem) {
  const Case clean = parse("d = dim(3)\nx = tensor([d], \"float64\", [1.0, 0.5, 1000.0])\n");
  for (const char* text : {
           "d = dim(3)\r\nx = tensor([d], \"float64\",\r\n [1., .5, 1E3])\r\n",
           "\xEF\xBB\xBF# größe\n\n\td\t=\tdim(3)  \nx=tensor([d],'float64',[+1.0,5e-1,1e+3])",
           "format(1)\rd = dim(3) # three\rx = tensor([d], \"float64\", [1.0, 0.5, 1000.0])\r",
       }) {
    EXPECT_EQ(parse(text), clean) << text;
  }
}

TEST(Parse, KeepsFloatsAndStringsExactly) {
  const Case program = parse(R"(
    d = dim(4, name="a \"b\" \\ #\n")
    x = tensor([d], "float64", [-0.0, 0.1, 5e-324, 1.7976931348623157e308])
  )");
  EXPECT_EQ(program.steps[0]["name"], Term{"a \"b\" \\ #\n"});
  EXPECT_NE(program.steps[1]["values"].items()[0], Term{0.0});
  EXPECT_EQ(parse(print(program)), program);
}

TEST(Parse, NamesAndOpsDoNotClash) {
  EXPECT_EQ(parse("pad = dim(2)\ndim = dim_add(pad, 1)").steps.size(), 2);
}

TEST(Parse, ErrorsGivePlaceAndCause) {
  const std::string start = "d = dim(1)\nx = tensor([d], 'int32', [1])\n";
  const std::vector<std::pair<std::string, std::string>> errors{
      {"y = reduce_sun(x, axis=d)", "3:5: unknown op 'reduce_sun'; did you mean 'reduce_sum'?"},
      {"y = reduce_sum(x, axes=d)", "3:19: reduce_sum has no argument 'axes'; did you mean 'axis'?"},
      {"y = reduce_sum(x)", "3:5: 'axis' is missing: reduce_sum(source, *, axis, use_mask=True)"},
      {"y = reduce_sum(x, axis=x)", "3:19: 'axis' of reduce_sum must be a dim or a list of dims"},
      {"y = neg(x, x)", "3:12: too many positional arguments: neg(a)"},
      {"y = neg(x, a=x)", "3:12: 'a' is given twice"},
      {"y = add(b=x, x)", "3:14: a positional argument cannot follow a keyword argument"},
      {"y = neg(z)", "3:9: 'z' is not defined"},
      {"y = equal(x, true)", "3:14: 'true' is not defined; did you mean 'True'?"},
      {"drop(x)\ny = neg(x)", "4:9: 'x' was dropped on line 3"},
      {"x = neg(x)", "3:1: 'x' is already bound on line 2"},
      {"nan = neg(x)", "3:1: 'nan' is reserved"},
      {"y = slice(x, axis=d)", "3:1: slice returns 2 values here, not 1"},
      {"y = neg(neg(x))", "3:9: calls do not nest: give this result a name on a line of its own"},
      {"y = add(x, 1.2.3)", "3:12: '1.2.3' is not a number"},
      {"y = add(x, 99999999999999999999)", "3:12: 99999999999999999999 is out of range"},
      {"y = cast(x, 'bool)", "3:13: this string is never closed"},
      {"y = cast(x, “bool”)", "3:13: expected an argument, found \"“\""},
      {"y = neg(x", "3:8: this '(' is never closed"},
      {"y = neg(x) + 1", "3:12: expected the end of the line, found \"+\""},
      {"y = neg(" + std::string(200000, '['), "3:40: brackets nest deeper than 32"},
      {"format(1)", "3:1: format() must be the first statement"},
      {"expect_refusal()", "3:1: expect_refusal() needs an op, dim or tensor after it"},
      {"expect_refusal()\ncollect()", "3:1: expect_refusal() needs an op, dim or tensor after it"},
  };
  for (const auto& [text, error] : errors) EXPECT_EQ(error_of(start + text), "f.case:" + error);
}

TEST(Parse, RefusesANewerFormatBeforeReadingOn) {
  EXPECT_EQ(error_of("format(2)\n{new syntax}"),
            "f.case:1:8: format 2 is newer than this dimfuzz, which reads format 1: upgrade dimfuzz");
}

TEST(Parse, RefusesAnEmptyCase) {
  EXPECT_EQ(error_of("# nothing\n"), "f.case:1:1: the case has no statements");
}

}  // namespace
}  // namespace dimfuzz
