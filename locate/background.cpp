#include "locate/background.hpp"

#include "generate/generate.hpp"

namespace dimfuzz {
namespace {

/// A larger one ranks hardly better.
constexpr std::int64_t sample_size = 32;

}  // namespace

Background sample_background(Target& target) {
  const Capabilities& capabilities = target.capabilities();
  Ops ops = ops_named();
  std::erase_if(ops, [&](const OpSchema* op) { return !capabilities.ops.contains(op->name); });
  Background background;
  for (std::int64_t number = 0; number < sample_size && !ops.empty(); ++number) {
    Choices choices(0, number);
    const Case program = generate(choices, ops, storage_of(capabilities));
    if (program.steps.empty()) continue;
    const auto [trace, verdict] = run_inspected(target, program, {.lists_lines = true});
    if (has_hung(verdict)) break;
    for (const auto& [step, functions] : trace.ran) {
      if (verdict.held[step].empty()) continue;
      for (const SourceLine& line : lines_of(functions)) background[line].insert(program.steps[step].op);
    }
  }
  return background;
}

}  // namespace dimfuzz
