#include "cli/debugging.hpp"

#include <iostream>

#include "edit/edit.hpp"
#include "edit/modules.hpp"
#include "lang/error.hpp"

namespace dimfuzz::cli {
namespace {

std::string ask_user(const std::string& prompt) {
  fmt::print("{}", prompt);
  std::fflush(stdout);
  std::string line;
  return std::getline(std::cin, line) ? line + '\n' : "";
}

/// The call whose code is of interest: for a gradient the op that it goes wrong in, and for an `expect` the
/// step that made the value.
std::size_t step_to_enter(const Case& program, const Failure& failure) {
  const Step& step = program.steps[failure.step];
  if (step.op == "expect") return definition_of(program, step["x"].as<Name>().text);
  return step.op == "gradient" ? failure.culprit.value_or(failure.step) : failure.step;
}

void inspect(Target& target, const CaseFile& file, const Judgement& judgement, const Inspection& inspection) {
  std::fflush(stdout);
  target.set_up(judgement.setup);
  // A fresh process, as a library may print a warning only once.
  target.restart();
  target.inspect(with_parameters(file.program), inspection);
  target.restart();
}

}  // namespace

void run_verbosely(Target& target, const CaseFile& file, const Judgement& judgement) {
  inspect(target, file, judgement, {.is_verbose = true});
}

void run_in_pdb(Target& target, const CaseFile& file, const Judgement& judgement) {
  if (!target.capabilities().can_inspect)
    throw BadInput("--pdb is for Python targets, and for an adapter that names its `package`");
  Inspection::Debugging debugging{.ask = ask_user};
  if (const auto& failure = judgement.failure) {
    if (failure->symptom.kind == FailureKind::raised) {
      debugging.stop_after = failure->step;
    } else {
      debugging.stop_before = step_to_enter(file.program, *failure);
    }
  }
  inspect(target, file, judgement, {.is_verbose = true, .debugging = debugging});
}

}  // namespace dimfuzz::cli
