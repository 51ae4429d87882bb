// Edits of a case's text. They leave it to `refit` to mend the literals, or to find the result invalid.
#pragma once

#include <array>
#include <map>
#include <set>
#include <span>
#include <string>

#include "check/verdict.hpp"

namespace dimfuzz {

[[deprecated(
    "targets declare their own; ask for Role::storage")]] inline constexpr std::array<std::string_view, 6>
    storage_options{"order", "pad", "strides", "jagged", "max_seqlen", "leading_ones"};

using Names = std::set<std::string, std::less<>>;
using Renaming = std::map<std::string, std::string, std::less<>>;

bool is_literal(const Step& step);
bool is_to_be_refused(const Case& program, std::size_t index);
/// A negative int has a meaning of its own there, and so code of its own.
bool is_negative_form(const Step& step, const Argument& argument);
bool has_negative_form(const Step& step);
/// The index of the step that binds the name, or the number of steps if none does.
std::size_t definition_of(const Case& program, const std::string& name);
/// `stem`, with a number if the case binds that already.
std::string fresh_name(const Case& program, const std::string& stem);

/// The `tensor` statement for a value. Unspecified elements become 0.
Step literal(const std::string& name, const reference::Tensor& value);

Step renamed(Step step, const Renaming& renaming);
Case renamed(Case program, const Renaming& renaming);
/// Names each value by its role: d1, sizes1, x1, mask1, y1.
Case with_plain_names(const Case& program);
/// One case that runs these in turn, and lets go of each one's values before the next.
Case joined(std::span<const Case> programs);

Case without_arguments(Case program, std::span<const std::string_view> parameters);
/// Also removes every step that depends on one of these.
Case without_steps(const Case& program, const std::function<bool(std::size_t index)>& is_removed);
/// The step and those that it depends on.
Case ancestry(const Case& program, std::size_t index);
/// The names that some step other than `drop` mentions.
Names used_names(const Case& program);

/// Puts literals for these values in the place of a step.
Case with_literals(Case program, std::size_t index, const std::vector<Held>& results);

/// Takes a dim out of one literal, keeping the slice at `index`.
Step without_axis(Step literal, const std::string& dim, std::int64_t index);
/// Takes a dim out of all literals and lists.
Case without_dim(Case program, const std::string& dim, std::int64_t index);
/// Deletes one index of a dim from all literals, and shortens the dim if a `dim` statement makes it.
Case without_index(Case program, const std::string& dim, std::int64_t index);

/// Applies `change` to each number of a literal.
void for_each_number(Step& literal, const std::function<void(Term&)>& change);

}  // namespace dimfuzz
