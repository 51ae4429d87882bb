#include "reference/ops/sliding.hpp"

#include <algorithm>
#include <ranges>

#include "lang/print.hpp"
#include "reference/ops/dims.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

/// Beside the unit that the loop over the taps spends.
constexpr std::int64_t work_per_tap = 1;

}  // namespace

std::int64_t Filter::left() const {
  if (is_padded("same")) return (span() - 1) / 2;
  return is_padded("valid") ? 0 : bounded(padding, 0);
}

std::int64_t Filter::out_length(std::int64_t length) const {
  const std::int64_t padded = length + (is_padded("same") ? span() - 1 : 2 * left());
  const std::int64_t starts = padded - span() + 1;
  return starts < 0 ? starts : (starts + stride - 1) / stride;
}

std::int64_t Filter::transposed_length(std::int64_t length, const Term& output_padding) const {
  if (!output_padding.is<None>()) {
    const std::int64_t cut = is_padded("same") ? span() / 2 : is_padded("full") ? span() - 1 : left();
    return (length - 1) * stride + span() - 2 * cut + bounded(output_padding, 0);
  }
  if (is_padded("same")) return length * stride;
  if (is_padded("full")) return length * stride - (stride + span() - 2);
  require(left() == 0, "an amount of padding needs an 'output_padding'");
  return length * stride + std::max<std::int64_t>(span() - stride, 0);
}

std::int64_t bounded(const Term& term, std::int64_t least) {
  if (!term.is<std::int64_t>() || term.as<std::int64_t>() < least)
    throw Invalid(fmt::format("{} is no int of {} or more", print(term), least));
  require<TooLarge>(term.as<std::int64_t>() <= max_elements, "an int is above the limit of {}", max_elements);
  return term.as<std::int64_t>();
}

Term::List for_each_dim(const Call& call, std::string_view parameter, std::size_t count) {
  require(count >= 1 && count <= 3, "there must be 1 to 3 spatial dims, not {}", count);
  const Term& given = call[parameter];
  Term::List items = given.is<Term::List>() ? given.items() : Term::List(count, given);
  require(items.size() == count, "'{}' needs one item for each spatial dim", parameter);
  const bool may_lack_items = !given.is<Term::List>() || parameter == "output_padding";
  require(may_lack_items || !std::ranges::contains(items, Term{}), "'{}' cannot list None", parameter);
  return items;
}

Dim resized(const Dim& in, const OutLength& out_length, const Dims& others) {
  // However far below 0 a library takes a size that stopped, it gets nothing where 0 gives nothing.
  bool is_settled = !in.is_static() && !in.is_open();
  for_each_point(in.dependencies(), {},
                 [&](const Point& row) { is_settled &= !in.stopped(row) || out_length(0, row) <= 0; });
  return derive(Dims{is_settled ? Dim(in.sizes()) : in} | others,
                [&](const Point& row) { return in.stopped(row) ? -1 : out_length(in.size(row), row); });
}

Dim places_of(const Filter& filter, const Dim& in) {
  if (filter.keeps_length()) return in;
  if (in.is_static()) return Dim(std::max<std::int64_t>(filter.out_length(in.largest()), 0));
  return resized(in, [&](std::int64_t length, const Point&) { return filter.out_length(length); });
}

Slide slide_of(const Filter& filter, const Dim& in, const Dim& taps) {
  return {in, places_of(filter, in), taps,
          [stride = filter.stride, dilation = filter.dilation, left = filter.left()](
              std::int64_t place, std::int64_t tap) { return place * stride + tap * dilation - left; }};
}

Windows::Windows(const Call& call, Tensor source, std::vector<Slide> slides, std::string_view outs)
    : source_(std::move(source)),
      slides_(std::move(slides)),
      is_masked_(!call.is_given("use_mask") || call.flag("use_mask", true)) {
  for (const Slide& slide : slides_) {
    require<MissingDim>(contains(source_.dims(), slide.in), "the source lacks dim {}", slide.in);
    taps_.push_back(slide.taps);
  }
  if (!call.has(outs)) return;
  const Dims given = call.dims(outs);
  require(given.size() == slides_.size(), "'{}' needs one dim for each spatial dim", outs);
  for (auto [slide, out] : std::views::zip(slides_, given)) {
    require_same_sizes(out, slide.out);
    slide.out = out;
  }
}

Dims Windows::outs() const {
  return slides_ | std::views::transform(&Slide::out) | std::ranges::to<std::vector>();
}

Type Windows::type(const Dims& removed, const Dims& added) const {
  const Dims ins = slides_ | std::views::transform(&Slide::in) | std::ranges::to<std::vector>();
  Type type = source_.type().without(ins).without(removed).with(added).with(outs());
  for (const Dim& dim : source_.dims() | outs()) {
    const Dims moving = dim.dependencies() & (ins | outs() | removed | added);
    if (!moving.empty()) throw Invalid(fmt::format("dim {} may not depend on {}", dim, moving.front()));
  }
  require_affordable(volume(type.dims) * volume(taps_) * volume(removed) * (1 + work_per_tap));
  return type;
}

void Windows::for_each_tap(const Point& place, const Point& row, const Visit& visit) const {
  for_each_cell(taps_, {}, [&](const Point& tap) {
    spend(work_per_tap);
    Point from = row;
    for (const Slide& slide : slides_) {
      const std::int64_t index = slide.index(place[slide.out], tap[slide.taps]);
      const std::int64_t length = is_masked_ ? slide.in.size(row) : slide.in.largest();
      if (index < 0 || index >= length) return visit(tap, std::nullopt);
      from.set(slide.in, index);
    }
    visit(tap, source_[from]);
  });
}

}  // namespace dimfuzz::reference
