#include "check/declared.hpp"

#include <algorithm>

#include "edit/edit.hpp"
#include "reference/evaluate.hpp"
#include "traits/storage_options.hpp"

namespace dimfuzz {

using namespace reference;

namespace {

/// One that is given to all or none holds for the whole case.
bool has_option(const Case& program, std::size_t index, const std::string& name, const Storage& storage) {
  const auto option = std::ranges::find(storage.options, name, &StorageOption::name);
  if (option == storage.options.end()) return false;
  return target_option_names(option->is_all_or_none ? program : ancestry(program, index)).contains(name);
}

}  // namespace

bool names_half_dtype(const Step& step) {
  return std::ranges::any_of(step.arguments, [&](const Argument& given) {
    if (!schema_of(step.op)[given.parameter].takes(Form::dtype) || !given.term.is<std::string>())
      return false;
    return dtype_named(given.term.as<std::string>()).transform(is_half).value_or(false);
  });
}

Results with_open_width(const Step& step, const Scope& scope) {
  Results results = evaluate(step, scope);
  auto& result = std::get<Tensor>(results.front());
  const DType source =
      std::get<Tensor>(scope.at(step[schema_of(step.op).parameters.front().name].as<Name>().text)).dtype();
  const auto fits = [](const Number& x) {
    return !x.specified() || std::abs(x.integer()) <= facts_of(DType::int32).greatest;
  };
  const bool is_widened = result.dtype() == DType::int64 && (source != DType::int64 || result.is_also_right);
  if (is_widened && std::ranges::all_of(result.cells(), fits)) result.is_width_open = true;
  return results;
}

const Refusal* refusal_for(const Exception& exception, const Case& program, std::size_t index,
                           const Capabilities& target) {
  const Step& step = program.steps[index];
  const Refusal* found = nullptr;
  for (const Refusal& refusal : target.refusals) {
    if ((!refusal.op.empty() && refusal.op != step.op) || refusal.type != exception.type ||
        !exception.message.contains(refusal.message))
      continue;
    if (has_option(program, index, refusal.option, target.storage)) return &refusal;
    if (refusal.option.empty() && found == nullptr) found = &refusal;
  }
  return found;
}

}  // namespace dimfuzz
