#include "dimtag/conv.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

void require_at_least(std::int64_t value, std::int64_t least, std::string_view role) {
  if (value < least) fail("{} must be {} or more, not {}", role, least, value);
}

Ints checked_amount(const Amount& amount, std::int64_t least, std::string_view role) {
  const auto* tensor = std::get_if<Tensor>(&amount);
  if (tensor != nullptr && tensor->sparse_dim()) {
    fail("{} cannot be indices into {}", role, describe(*tensor->sparse_dim()));
  }
  Ints values = Ints::of(amount);
  if ((values - least).any_negative())
    fail("{} over {} must be {} or more", role, describe(values.dims()), least);
  return values;
}

/// The distance from the first tap to the last, plus 1.
Ints span_of(const Amount& filter_size, std::int64_t dilation, const Ints& length) {
  require_at_least(dilation, 1, "a dilation");
  const Ints size = checked_amount(filter_size, 1, "a filter size");
  if (!has_all(length.dims(), size.dims())) {
    fail("filter sizes over {} do not fit lengths over {}", describe(size.dims()), describe(length.dims()));
  }
  return (size - 1) * dilation + 1;
}

bool is_named(const LengthPadding& padding, NamedPadding name) { return padding == LengthPadding(name); }

/// On one side, of an int or `valid`.
std::int64_t amount_of(const LengthPadding& padding) {
  const auto* amount = std::get_if<std::int64_t>(&padding);
  if (amount == nullptr) return 0;
  require_at_least(*amount, 0, "an amount of padding");
  return *amount;
}

Amount in_form_of(const Amount& model, const Ints& length) {
  if (const auto* dim = std::get_if<Dim>(&model)) {
    if (length.is_static() && length.value() < 0)
      fail("{} would get size {}", describe(*dim), length.value());
    return max(length, 0).to_dim(dim->name() + ":conv");
  }
  const auto* tensor = std::get_if<Tensor>(&model);
  if (tensor == nullptr) return length.value();
  return computed_from(*tensor, expanded(length.tensor(), tensor->dims()).to(tensor->dtype()),
                       tensor->dims());
}

Ints transposed_length(const Ints& length, const Ints& span, std::int64_t stride,
                       const TransposedLengthOptions& options) {
  const bool is_same = is_named(options.padding, NamedPadding::same);
  const bool is_full = is_named(options.padding, NamedPadding::full);
  if (options.output_padding) {
    require_at_least(*options.output_padding, 0, "output_padding");
    const Ints unless_same = is_full ? span - 1 : Ints(amount_of(options.padding));
    const Ints each_side = is_same ? floor_div(span, 2) : unless_same;
    return (length - 1) * stride + span - 2 * each_side + *options.output_padding;
  }
  if (amount_of(options.padding) > 0) fail("an amount of padding needs output_padding");
  if (is_same) return length * stride;
  return length * stride + (is_full ? 2 - stride - span : max(span - stride, 0));
}

}  // namespace

Amount calc_conv_out_length(const Amount& in_length, const ConvLengthOptions& options) {
  const Ints length = checked_amount(in_length, 0, "a length");
  const Ints span = span_of(options.filter_size, options.dilation_rate, length);
  require_at_least(options.stride, 1, "a stride");
  if (is_named(options.padding, NamedPadding::full)) fail("a window cannot have full padding");
  const bool is_same = is_named(options.padding, NamedPadding::same);
  if (is_same && options.stride == 1) return in_length;
  const Ints starts = is_same ? length : length + 2 * amount_of(options.padding) - span + 1;
  return in_form_of(in_length, ceil_div(max(starts, 0), options.stride));
}

Amount calc_transposed_conv_out_length(const Amount& in_length, const TransposedLengthOptions& options) {
  const Ints length = checked_amount(in_length, 0, "a length");
  const Ints span = span_of(options.filter_size, options.dilation_rate, length);
  if (!options.stride && !span.is_static()) fail("a filter size that is not static needs a stride");
  const std::int64_t stride = options.stride.value_or(Ints::of(options.filter_size).value());
  require_at_least(stride, 1, "a stride");
  if (is_named(options.padding, NamedPadding::same) && stride == 1 && !options.output_padding)
    return in_length;
  return in_form_of(in_length, transposed_length(length, span, stride, options));
}

}  // namespace dimtag
