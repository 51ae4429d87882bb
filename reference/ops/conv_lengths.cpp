#include <fmt/ranges.h>

#include <algorithm>

#include "reference/ops/sliding.hpp"

namespace dimfuzz::reference {
namespace {

/// A call's `in_length` and `filter_size`, each as a dim of those sizes.
struct Lengths {
  Dim in;
  Dim taps;
};

Lengths lengths_of(const Call& call) {
  for (const Term& term : {call["in_length"], call["filter_size"]}) {
    require(!call.is_tensor(term) || !call.tensor(term).type().sparse_dim, "a length cannot be sparse");
  }
  const Dim in = call.amount(call["in_length"]);
  const Dim taps = call.amount(call["filter_size"]);
  require(contains_all(in.dependencies(), taps.dependencies()), "'filter_size' may only vary over {}",
          in.dependencies());
  require(taps.is_static() || !call.is_dim(call["filter_size"]) || call.is_dim(call["in_length"]),
          "dim {} must be static", taps);
  for_each_point(taps.dependencies(), {},
                 [&](const Point& row) { require(taps.size(row) > 0, "'filter_size' must be above 0"); });
  return {in, taps};
}

Filter filter_of(const Call& call, std::int64_t size) {
  return {size, call.has("stride") ? bounded(call["stride"], 1) : size, bounded(call["dilation_rate"], 1),
          call["padding"]};
}

/// For an `in_length` that is no dim. A length below 0 is unspecified.
Tensor as_tensor(const Call& call, const Dim& in, const OutLength& out_length) {
  const Type type = in.sizes().type();
  Tensor lengths = tabulate(type, [&](const Point& row) {
    const std::int64_t length = out_length(in.size(row), row);
    return length < 0 ? Number::unspecified(type.dtype) : Number::of_int(type.dtype, length);
  });
  lengths.is_width_open = !call.is_tensor(call["in_length"]) || call.is_tensor(call["filter_size"]);
  return lengths;
}

Results conv_out_length(const Call& call) {
  const auto [in, taps] = lengths_of(call);
  const Filter widest = filter_of(call, std::max<std::int64_t>(taps.largest(), 1));
  const auto out_length = [&](std::int64_t length, const Point& row) {
    return filter_of(call, taps.size(row)).out_length(length);
  };
  if (call.is_dim(call["in_length"])) {
    return {taps.is_static() || widest.is_padded("same") ? places_of(widest, in)
                                                         : resized(in, out_length, {taps})};
  }
  return {as_tensor(call, in, [&](std::int64_t length, const Point& row) {
    return std::max<std::int64_t>(out_length(length, row), 0);
  })};
}

Results transposed_conv_out_length(const Call& call) {
  const auto [in, taps] = lengths_of(call);
  require(call.has("stride") || taps.is_static(), "this 'filter_size' cannot stand for the stride");
  const auto out_length = [&](std::int64_t length, const Point& row) {
    return filter_of(call, taps.size(row)).transposed_length(length, call["output_padding"]);
  };
  out_length(0, {});  // so that bad arguments are invalid even if there is no row
  if (!call.is_dim(call["in_length"])) return {as_tensor(call, in, out_length)};
  const bool keeps_dim = filter_of(call, taps.largest()).keeps_length() && !call.has("output_padding");
  return {keeps_dim ? in : resized(in, out_length, {taps})};
}

}  // namespace

void define_conv_lengths(Meanings& ops) {
  ops["calc_conv_out_length"] = conv_out_length;
  ops["calc_transposed_conv_out_length"] = transposed_conv_out_length;
}

}  // namespace dimfuzz::reference
