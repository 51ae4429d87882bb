#include "cli/target_options.hpp"

#include <cstdlib>

#include "lang/error.hpp"
#include "report/text.hpp"
#include "targets/history.hpp"
#include "targets/impl/impl_target.hpp"

namespace dimfuzz::cli {

namespace {

constexpr const char* targets_without_impl = R"(choose what to test with --target:
  model:FILE       your own PyTorch models, declared with @dimfuzz.model
  hf:NAME          a Hugging Face Transformers model, by name or folder
  returnn          the newest RETURNN; also returnn@VERSION, or returnn@PATH for a checkout
  torch-nested     PyTorch's jagged nested tensors
  exec:COMMAND     another library, through an adapter of your own
The target impl is not in this installation, since it needs LibTorch.)";

bool takes_python(const std::string& target) {
  return kind_of(target) != "impl" && kind_of(target) != "exec";
}

}  // namespace

WorkerCommand TargetOptions::worker() const {
  if (name == "impl" && !has_impl()) throw TargetError(targets_without_impl);
  if (python && !takes_python(name)) {
    throw BadInput(fmt::format("--python is for models, returnn and torch-nested; {}",
                               name == "impl"
                                   ? "impl has no interpreter, and that of a base is --base-python"
                                   : "name the interpreter in the command, as in 'exec:PYTHON adapter.py'"));
  }
  return worker_command(name, python, device, mode);
}

std::optional<TargetOptions> BaseOptions::resolve(const TargetOptions& target) const {
  if (!name && !python && !since) return std::nullopt;
  TargetOptions base{since ? target_at(target.name, *since, target.python) : name.value_or(target.name),
                     python, target.device};
  if (is_model_target(base.name) != is_model_target(target.name))
    throw BadInput(
        "the base of a model is another version of it, as in --target model:new.py --base model:old.py");
  if (kind_of(base.name) == kind_of(target.name)) base.mode = target.mode;
  if (!python && takes_python(base.name)) base.python = target.python;
  // Or the base would be the target itself, and every run green.
  if (python && !takes_python(base.name))
    throw BadInput(
        "--base-python is for models, returnn and torch-nested; name any other base with --base "
        "exec:COMMAND");
  return base;
}

std::vector<std::string> BaseOptions::with_flags(const std::vector<std::string>& arguments) const {
  std::vector<std::string> words;
  if (name) words.insert(words.end(), {"--base", *name});
  if (python) words.insert(words.end(), {"--base-python", *python});
  if (since) words.insert(words.end(), {"--since", *since});
  words.append_range(arguments);
  return words;
}

std::string command_line(const std::string& subcommand, const TargetOptions& target,
                         const std::vector<std::string>& arguments) {
  const char* program = std::getenv("DIMFUZZ_COMMAND");
  std::vector<std::string> words{program != nullptr ? program : program_invocation_name, subcommand};
  if (target.name != TargetOptions().name) words.insert(words.end(), {"--target", target.name});
  if (target.python) words.insert(words.end(), {"--python", *target.python});
  if (target.device != TargetOptions().device) words.insert(words.end(), {"--device", target.device});
  words.append_range(flags_of(target.mode));
  words.append_range(arguments);
  return shell_line(words);
}

}  // namespace dimfuzz::cli
