// The storage options that a case gives. Beside `order`, `pad` and `strides`, targets declare their own.
#pragma once

#include <ranges>
#include <set>
#include <string>

#include "lang/storage.hpp"

namespace dimfuzz {

/// The arguments of a `dim` or `tensor` statement that are some target's own options.
inline auto target_options(const Step& step) {
  return step.arguments | std::views::filter([&schema = schema_of(step.op)](const Argument& argument) {
           return schema.takes_storage_options &&
                  !std::ranges::contains(schema.parameters, argument.parameter, &Parameter::name);
         });
}

/// Their names in a whole case.
std::set<std::string> target_option_names(const Case& program);

/// One of the step's that the target does not declare and may not ignore, or null.
const Argument* undeclared_option(const Step& step, const Storage& storage);

/// What holds without the option, such as "x is padded", if the target has words for that.
std::optional<std::string> describe_absence(const Case& program, std::string_view option,
                                            const Storage& storage);

/// `edited` is the case with literals for the results of one of its steps. They get the options that its
/// inputs have.
Case with_options_of_inputs(const Case& program, std::size_t index, Case edited);

/// Without any storage option, the language's own included.
Case with_plain_storage(Case program);

}  // namespace dimfuzz
