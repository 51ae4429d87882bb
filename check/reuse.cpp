#include "check/reuse.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include "check/quick_compare.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

bool is_stored_form(const Number& wanted, const Number& held) {
  if (!wanted.specified() || !held.specified()) return wanted.specified() == held.specified();
  if (!is_float(wanted.dtype())) return wanted.integer() == held.integer();
  return std::bit_cast<std::uint64_t>(rounded_to(wanted.dtype(), wanted.real())) ==
         std::bit_cast<std::uint64_t>(held.real());
}

bool is_stored_form(const Tensor& wanted, const Tensor& held) {
  // These can pass through an op into its result, and the target's value lacks them.
  if (wanted.is_also_right || wanted.objection || wanted.padding || wanted.is_width_open ||
      wanted.is_sparse_dim_open)
    return false;
  if (wanted.cells().data() == held.cells().data() && !wanted.cells().empty()) return true;
  return is_same_type(wanted.type(), held.type()) &&
         std::ranges::equal(wanted.cells(), held.cells(),
                            [](const Number& a, const Number& b) { return is_stored_form(a, b); });
}

bool is_stored_form(const Value& wanted, const Value& held) {
  if (const auto* tensor = std::get_if<Tensor>(&wanted))
    return is_stored_form(*tensor, std::get<Tensor>(held));
  return std::holds_alternative<Handle>(wanted) || std::get<Dim>(wanted) == std::get<Dim>(held);
}

}  // namespace

const Results* EarlierResults::of(std::size_t index, std::span<const std::string> inputs) const {
  const auto is_unchanged = [&](const std::string& name) { return unchanged_.contains(name); };
  return index < results_.size() && std::ranges::all_of(inputs, is_unchanged) ? &results_[index] : nullptr;
}

void EarlierResults::note(const Step& step, const Results& wanted, const std::vector<Held>& held) {
  for (const auto& [name, right, got] : std::views::zip(step.results, wanted, held)) {
    if (is_stored_form(right, got.value)) unchanged_.insert(name);
  }
}

}  // namespace dimfuzz
