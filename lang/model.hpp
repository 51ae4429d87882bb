// The statements `sequences` and `model`, by which a case calls one of the target's models.
#pragma once

#include <span>

#include "lang/case.hpp"

namespace dimfuzz {

inline constexpr std::size_t max_sequences = 64;

using Lengths = std::vector<std::int64_t>;

inline bool is_model_statement(std::string_view op) { return op == "sequences" || op == "model"; }
/// Such a case has no tensors, dims or ops.
bool is_model_case(const Case& program);
bool may_stand_beside_models(const Step& step);

/// For a `model` step.
const std::string& model_name(const Step& call);
/// The indices of the `sequences` steps that it takes.
std::vector<std::size_t> inputs_of_model(const Case& program, const Step& call);

// For a `sequences` step.
Lengths lengths_of(const Step& input);
/// The length that the batch is padded to.
std::int64_t width_of(const Step& input);
bool has_padding(const Step& input);
/// One for each sequence.
std::vector<std::int64_t> seeds_of(const Step& input);

Term as_term(std::span<const std::int64_t> numbers);

}  // namespace dimfuzz
