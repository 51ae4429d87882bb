// A batch equals its entries run one by one.
#include "fuzz/entries.hpp"

#include <ranges>

#include "fuzz/call.hpp"
#include "harness/refit.hpp"
#include "properties/samples.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// Such a call places elements by the largest size of a ragged dim, which batch mates do change.
bool sees_padding(const Step& step) {
  const auto is_off = [&](std::string_view flag) {
    return step.find(flag) != nullptr && step[flag] == Term{false};
  };
  return is_off("use_mask") || is_off("handle_dynamic_dims") || step.op == "merge_dims" ||
         step.op == "reshape";
}

/// Whether an entry's result could stand in its place in the batch's. Dims correspond by position.
bool is_entry_of(const Tensor& part, const Tensor& whole, const Dim& batch, std::int64_t entry) {
  const Dims dims = whole.dims() - Dims{batch};
  bool agrees = dims.size() == part.dims().size();
  for_each_point(part.dims(), {}, [&](const Point& at) {
    Point there = Point().with(batch, entry);
    for (const auto& [ours, theirs] : std::views::zip(part.dims(), dims)) there.set(theirs, at[ours]);
    if (!agrees || !part[at].specified()) return;
    agrees = is_inside(whole.dims(), there) && whole[there].admits(part[at].stored());
  });
  return agrees;
}

// `impl` equals the reference on both calls, and the reference's two results equal each other.
RC_GTEST_PROP(Batch, EqualsItsEntriesRunOneByOne, (std::uint64_t seed)) {
  const Ops ops = ops_named();
  for (const int number : std::views::iota(0, 40)) {
    Choices choices(seed, number);
    Draft draft(choices, ops);
    std::optional<Entries> entries;
    const bool is_valid = draft.attempt([&] {
      add_call(draft, *choices.pick(ops));
      entries = run_one_by_one(draft);
    });
    if (!is_valid || sees_padding(draft.program().steps[entries->whole])) continue;
    const std::string text = print(draft.program());
    if (!on_impl(draft.program()).failures.empty()) RC_FAIL("impl fails on\n" + text);
    const std::vector<Results> results = refit(draft.program()).value().results;
    const auto result_of = [&](std::size_t step) { return std::get<Tensor>(results[step].front()); };
    for (const auto& [entry, step] : std::views::enumerate(entries->alone)) {
      if (!is_entry_of(result_of(step), result_of(entries->whole), entries->batch, entry))
        RC_FAIL(fmt::format("entry {} differs in\n{}", entry, text));
    }
  }
}

}  // namespace
}  // namespace dimfuzz
