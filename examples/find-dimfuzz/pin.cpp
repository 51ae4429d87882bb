// Prints a case with the reference's values for each op, as `expect` lines.
#include <iostream>

#include "check/expect.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "reference/evaluate.hpp"

int main(int argc, char** argv) {
  using namespace dimfuzz;
  if (argc != 2) {
    std::cerr << "usage: pin FILE.case\n";
    return 2;
  }
  reference::Scope scope;
  for (const Step& step : parse_file(argv[1]).steps) {
    const reference::Results results = reference::evaluate(step, scope);
    assign(step, stored(results), scope);
    std::cout << print(step) << '\n';
    if (!schema_of(step.op).is_op()) continue;
    for (const Step& expect : write_expects(step, results, scope)) std::cout << print(expect) << '\n';
  }
}
