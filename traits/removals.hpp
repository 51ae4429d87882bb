// How to take each trait out of a failing case. traits.cpp says which belongs to which.
#pragma once

#include <string>
#include <vector>

#include "shrink/candidates.hpp"

namespace dimfuzz {

struct CaseVariant {
  Case program;
  /// What is different, such as "time is static".
  std::string difference;
};

/// Variants that all lack a trait at one place. A failure needs the trait there if none of them shows it.
using Removal = std::vector<CaseVariant>;

std::vector<Removal> remove_empty(const FailingCase& failing_case);
std::vector<Removal> remove_ragged(const FailingCase& failing_case);
std::vector<Removal> remove_nested(const FailingCase& failing_case);
std::vector<Removal> remove_dynamic(const FailingCase& failing_case);
std::vector<Removal> remove_batch_entry(const FailingCase& failing_case);
std::vector<Removal> remove_partial(const FailingCase& failing_case);
std::vector<Removal> remove_broadcast(const FailingCase& failing_case);
std::vector<Removal> remove_order(const FailingCase& failing_case);
std::vector<Removal> remove_finite_padding(const FailingCase& failing_case);
std::vector<Removal> remove_nonfinite_padding(const FailingCase& failing_case);
std::vector<Removal> remove_nonfinite(const FailingCase& failing_case);
std::vector<Removal> remove_requires_grad(const FailingCase& failing_case);
std::vector<Removal> remove_negative(const FailingCase& failing_case);
std::vector<Removal> remove_drops(const FailingCase& failing_case);
std::vector<Removal> remove_half(const FailingCase& failing_case);
/// For an option of `dim` or `tensor`.
std::vector<Removal> remove_option(const FailingCase& failing_case, std::string_view option);

// What both a trait's test and its removal ask.
bool is_nonfinite(const Term& term);
/// The argument is a dtype, and a half one.
bool names_half_dtype(const Step& step, const Argument& argument);
bool has_empty_sequence(const reference::Dim& dim);
/// Its sizes are over several dims, or over a ragged one.
bool is_nested(const reference::Dim& dim);
/// The dims of the step's first result that come from its operands.
reference::Dims broadcast_dims(const ValidCase& valid, std::size_t index);

}  // namespace dimfuzz
