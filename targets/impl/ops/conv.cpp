// dimtag always masks, which is also right for `use_mask=False`.
#include "dimtag/conv.hpp"

#include <ATen/ops/scalar_tensor.h>

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

using Int = std::int64_t;

NamedPadding named_padding(Args c) {
  using enum NamedPadding;
  return c.choice<NamedPadding>("padding", {{"valid", valid}, {"same", same}, {"full", full}});
}

template <class Amounts>
std::variant<NamedPadding, Amounts> padding_or(Args c) {
  if (c.step()["padding"].is<std::string>()) return named_padding(c);
  return c.get<Amounts>("padding");
}

PerDim<std::optional<Int>> output_padding(Args c) {
  if (c.step()["output_padding"].is<Term::List>())
    return c.get<std::vector<std::optional<Int>>>("output_padding");
  return c.maybe<Int>("output_padding");
}

ConvOperands conv_operands(Args c) {
  return {.in_dim = c.dim("in_dim"),
          .out_dim = c.dim("out_dim"),
          .in_spatial_dims = c.dims("in_spatial_dims"),
          .out_spatial_dims = c.maybe<Dims>("out_spatial_dims"),
          .filter = c.tensor("filter"),
          .filter_size = c.dims("filter_size"),
          .bias = c.maybe<Tensor>("bias")};
}

/// All the pools, which differ in the arguments that they fix.
Results pool_of(Args c, std::optional<Int> nd) {
  const bool is_mean = c.step().find("mode") != nullptr && c.get<std::string>("mode") == "avg";
  const bool is_singular = c.step().find("in_spatial_dim") != nullptr;
  return pool(c.tensor("source"),
              {.mode = is_mean ? PoolMode::avg : PoolMode::max,
               .in_spatial_dims = c.dims(is_singular ? "in_spatial_dim" : "in_spatial_dims"),
               .out_spatial_dims = c.maybe<Dims>(is_singular ? "out_spatial_dim" : "out_spatial_dims"),
               .pool_size = c.get<IntPerDim>("pool_size"),
               .padding = padding_or<IntPerDim>(c),
               .dilation_rate = c.get<IntPerDim>("dilation_rate"),
               .strides = c.maybe<IntPerDim>("strides"),
               .nd = nd});
}

/// A case has no int results.
Results length_result(const Amount& length) {
  if (const auto* dim = std::get_if<Dim>(&length)) return *dim;
  if (const auto* tensor = std::get_if<Tensor>(&length)) return *tensor;
  return Tensor(at::scalar_tensor(std::get<Int>(length), on_device(at::kLong)), {});
}

}  // namespace

void bind_conv(Bindings& ops) {
  ops["conv"] = [](Args c) {
    return conv(c.tensor("source"), conv_operands(c),
                {.padding = padding_or<IntPerDim>(c),
                 .strides = c.maybe<IntPerDim>("strides").value_or(1),
                 .dilation_rate = c.maybe<IntPerDim>("dilation_rate").value_or(1),
                 .groups = c.maybe<Int>("groups").value_or(1)});
  };
  ops["transposed_conv"] = [](Args c) {
    return transposed_conv(c.tensor("source"), conv_operands(c),
                           {.padding = named_padding(c),
                            .remove_padding = c.get<IntPerDim>("remove_padding"),
                            .output_padding = output_padding(c),
                            .strides = c.maybe<IntPerDim>("strides")});
  };
  ops["pool"] = [](Args c) { return pool_of(c, c.maybe<Int>("nd")); };
  ops["max_pool"] = [](Args c) { return pool_of(c, std::nullopt); };
  ops["max_pool1d"] = ops["pool1d"] = [](Args c) { return pool_of(c, 1); };
  ops["pool2d"] = [](Args c) { return pool_of(c, 2); };
  ops["pool3d"] = [](Args c) { return pool_of(c, 3); };
  ops["calc_conv_out_length"] = [](Args c) {
    return length_result(
        calc_conv_out_length(c.get<Amount>("in_length"), {.filter_size = c.get<Amount>("filter_size"),
                                                          .stride = c.get<Int>("stride"),
                                                          .padding = padding_or<Int>(c),
                                                          .dilation_rate = c.get<Int>("dilation_rate")}));
  };
  ops["calc_transposed_conv_out_length"] = [](Args c) {
    return length_result(calc_transposed_conv_out_length(c.get<Amount>("in_length"),
                                                         {.filter_size = c.get<Amount>("filter_size"),
                                                          .padding = padding_or<Int>(c),
                                                          .output_padding = c.maybe<Int>("output_padding"),
                                                          .stride = c.maybe<Int>("stride"),
                                                          .dilation_rate = c.get<Int>("dilation_rate")}));
  };
}

}  // namespace dimfuzz::impl
