#include "run/missing.hpp"

#include <algorithm>

#include "check/base.hpp"
#include "edit/edit.hpp"
#include "generate/generate.hpp"

namespace dimfuzz {
namespace {

constexpr std::uint64_t cases_to_draw = 64;

Finding finding_for(Failure missing, Layout layout) {
  // The shortest call with the parameter is best. If none has it, a call of the op still says where it was.
  std::tuple<bool, std::size_t> best{true, SIZE_MAX};
  Case program{{{.op = "collect"}}};
  // Some ops are drawn only on the results of others.
  for (const Ops& ops : {ops_named({missing.symptom.op}), ops_named()}) {
    for (std::uint64_t number = 0; number < cases_to_draw; ++number) {
      Choices choices(/*seed=*/0, number);
      const Case drawn = generate(choices, ops, layout);
      for (std::size_t index = 0; index < drawn.steps.size(); ++index) {
        if (drawn.steps[index].op != missing.symptom.op || is_to_be_refused(drawn, index)) continue;
        Case call = ancestry(drawn, index);
        const std::tuple rank(!uses_missing(drawn.steps[index], missing), call.steps.size());
        if (rank < best) std::tie(best, program) = std::pair(rank, std::move(call));
      }
    }
    if (std::get<std::size_t>(best) != SIZE_MAX) break;
  }
  missing.step = program.steps.size() - 1;
  Finding finding = outline(with_plain_names(program), missing);
  finding.status = BaseStatus::regression;
  return finding;
}

}  // namespace

std::vector<Finding> findings_for_missing_ops(const Capabilities& target, const Capabilities& base) {
  std::vector<Finding> findings;
  for (const Failure& missing : missing_ops(target, base))
    findings.push_back(finding_for(missing, base.is_jagged ? Layout::jagged : Layout::any));
  return findings;
}

}  // namespace dimfuzz
