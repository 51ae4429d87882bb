#include "check/quick_compare.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace dimfuzz {
namespace {

using namespace reference;

/// Goes through the cells in the target's order, and knows each one's place among the wanted tensor's.
class Cursor {
 public:
  Cursor(const Dims& wanted_order, const Dims& axes) : rank_(axes.size()) {
    std::int64_t stride = 1;
    for (auto dim = wanted_order.rbegin(); dim != wanted_order.rend(); stride *= dim++->largest())
      axes_[std::ranges::find(axes, *dim) - axes.begin()] = {dim->largest(), stride};
  }

  [[nodiscard]] std::int64_t place() const { return place_; }
  void advance() {
    for (std::size_t level = rank_; level-- > 0;) {
      Axis& axis = axes_[level];
      place_ += axis.stride;
      if (++axis.index < axis.extent) return;
      place_ -= axis.stride * std::exchange(axis.index, 0);
    }
  }

 private:
  struct Axis {
    std::int64_t extent = 0;
    std::int64_t stride = 0;
    std::int64_t index = 0;
  };
  std::array<Axis, max_rank> axes_;
  std::size_t rank_;
  std::int64_t place_ = 0;
};

Number number_of(DType dtype, double value) { return Number::of_real(dtype, value); }
Number number_of(DType dtype, std::int64_t value) { return Number::of_int(dtype, value); }

}  // namespace

void note_padding(const Number& junk, Term& worst) {
  if (junk.truth() && (!std::isfinite(junk.real()) || worst == Term{0})) worst = junk.term();
}

std::optional<QuickComparison> compare_quickly(const Tensor& want, const Dims& axes, const RawTensor& got) {
  // Only then is a cell without a specified element a cell of the padding.
  if (!is_specified(want) || want.padding || want.objection) return std::nullopt;
  const std::span<const Number> cells = want.cells();
  const DType dtype = want.dtype();
  const auto compare = [&](const auto& data) -> std::optional<QuickComparison> {
    if (data.size() != cells.size()) return std::nullopt;
    QuickComparison result;
    Cursor cursor(want.dims(), axes);
    for (const auto value : data) {
      const Number& right = cells[cursor.place()];
      const Number given = number_of(dtype, value);
      cursor.advance();
      if (!right.specified()) {
        note_padding(given, result.pad);
      } else if (!given.specified() || !right.admits(given)) {
        return std::nullopt;
      } else if (is_float(dtype)) {
        result.is_identical &= std::bit_cast<std::uint64_t>(rounded_to(dtype, right.real())) ==
                               std::bit_cast<std::uint64_t>(given.real());
      }
    }
    return result;
  };
  return std::visit(compare, got.data);
}

}  // namespace dimfuzz
