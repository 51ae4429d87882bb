#include "shrink/model.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "edit/model.hpp"

namespace dimfuzz {
namespace {

using Cases = std::vector<Case>;

/// Pairs, which most failures need, and then all but one.
Cases with_fewer_sequences(const Case& program, std::size_t call) {
  const std::size_t count = batch_size_of(program, call);
  const Lengths lengths = lengths_of(program.steps[inputs_of_model(program, program.steps[call]).front()]);
  const std::size_t longest = std::ranges::max_element(lengths) - lengths.begin();
  Cases cases;
  for (std::size_t one = 0; one < count && count > 3; ++one) {
    if (one != longest)
      cases.push_back(with_only_sequences(program, call, {std::min(one, longest), std::max(one, longest)}));
  }
  for (std::size_t gone = 0; gone < count && count > 1; ++gone) {
    std::vector kept(std::from_range, std::views::iota(0UZ, count));
    std::erase(kept, gone);
    cases.push_back(with_only_sequences(program, call, kept));
  }
  return cases;
}

/// Largest first. A failure often hangs on the remainder of a length by some stride, which these may keep.
std::vector<std::int64_t> amounts_up_to(std::int64_t most) {
  std::set<std::int64_t, std::greater<>> amounts{most, 5, 3};
  for (auto power = std::bit_floor(static_cast<std::uint64_t>(most)); power > 0; power /= 2)
    amounts.insert(static_cast<std::int64_t>(power));
  std::erase_if(amounts, [&](std::int64_t amount) { return amount < 1 || amount > most; });
  return {std::from_range, amounts};
}

/// All sizes together, so that the padding stays, and then each by itself.
Cases with_shorter_sequences(Case program, std::size_t index, std::int64_t min_length) {
  Cases cases;
  const auto shorten = [&](const std::vector<std::int64_t*>& sizes) {
    const std::int64_t least =
        **std::ranges::min_element(sizes, {}, [](const std::int64_t* size) { return *size; });
    for (const std::int64_t amount : amounts_up_to(std::max<std::int64_t>(least - min_length, 0))) {
      for (std::int64_t* size : sizes) *size -= amount;
      cases.push_back(program);
      for (std::int64_t* size : sizes) *size += amount;
    }
  };
  const std::vector<std::int64_t*> sizes = sizes_in(program.steps[index]);
  shorten(sizes);
  for (std::int64_t* size : sizes) shorten({size});
  return cases;
}

}  // namespace

Cases smaller_batches(const Capabilities& target, const FailingCase& failing_case, std::size_t index) {
  const Case& program = failing_case.program;
  const Step& call = program.steps[index];
  const Model* model = call.op == "model" ? target.find_model(model_name(call)) : nullptr;
  if (model == nullptr) return {};
  Cases cases = with_fewer_sequences(program, index);
  cases.push_back(with_width_filled(program, index));
  for (const auto& [step, input] : std::views::zip(inputs_of_model(program, call), model->inputs))
    cases.append_range(with_shorter_sequences(program, step, input.min_length));
  return cases;
}

}  // namespace dimfuzz
