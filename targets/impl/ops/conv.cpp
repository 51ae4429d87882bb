// dimtag always masks, which is also right for `use_mask=False`.
#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_conv(Entries& entries) {
  PART(conv_operands, dt::ConvOperands,
       {.in_dim = arg.dim("in_dim"),
        .out_dim = arg.dim("out_dim"),
        .in_spatial_dims = arg.dims("in_spatial_dims"),
        .out_spatial_dims = arg.maybe<dt::Dims>("out_spatial_dims"),
        .filter = arg.tensor("filter"),
        .filter_size = arg.dims("filter_size"),
        .bias = arg.maybe<dt::Tensor>("bias")});
  PART(window_padding, dt::ConvPadding,
       arg.choice<dt::ConvPadding>("padding",
                                   {{"valid", dt::NamedPadding::valid}, {"same", dt::NamedPadding::same}}));
  BIND("conv", dt::conv(arg.tensor("source"), conv_operands(arg),
                        {.padding = window_padding(arg),
                         .strides = arg.maybe<dt::IntPerDim>("strides").value_or(1),
                         .dilation_rate = arg.maybe<dt::IntPerDim>("dilation_rate").value_or(1),
                         .groups = arg.maybe<Int>("groups").value_or(1)}));
  BIND("transposed_conv",
       dt::transposed_conv(
           arg.tensor("source"), conv_operands(arg),
           {.padding = arg.choice<dt::NamedPadding>(
                "padding", {{"valid", dt::NamedPadding::valid}, {"same", dt::NamedPadding::same}}),
            .remove_padding = arg.get<dt::IntPerDim>("remove_padding"),
            .output_padding = arg.get<OptionalIntPerDim>("output_padding"),
            .strides = arg.maybe<dt::IntPerDim>("strides")}));

  PART(pool_mode, dt::PoolMode,
       arg.choice<dt::PoolMode>("mode", {{"max", dt::PoolMode::max}, {"avg", dt::PoolMode::avg}}));
  BIND("pool", dt::pool(arg.tensor("source"), {.mode = pool_mode(arg),
                                               .in_spatial_dims = arg.dims("in_spatial_dims"),
                                               .out_spatial_dims = arg.maybe<dt::Dims>("out_spatial_dims"),
                                               .pool_size = arg.get<dt::IntPerDim>("pool_size"),
                                               .padding = window_padding(arg),
                                               .dilation_rate = arg.get<dt::IntPerDim>("dilation_rate"),
                                               .strides = arg.maybe<dt::IntPerDim>("strides"),
                                               .nd = arg.maybe<Int>("nd")}));
  BIND("max_pool",
       dt::pool(arg.tensor("source"), {.in_spatial_dims = arg.dims("in_spatial_dims"),
                                       .out_spatial_dims = arg.maybe<dt::Dims>("out_spatial_dims"),
                                       .pool_size = arg.get<dt::IntPerDim>("pool_size"),
                                       .padding = window_padding(arg),
                                       .dilation_rate = arg.get<dt::IntPerDim>("dilation_rate"),
                                       .strides = arg.maybe<dt::IntPerDim>("strides")}));
  BIND("max_pool1d",
       dt::pool(arg.tensor("source"), {.in_spatial_dims = arg.dims("in_spatial_dim"),
                                       .out_spatial_dims = arg.maybe<dt::Dims>("out_spatial_dim"),
                                       .pool_size = arg.get<dt::IntPerDim>("pool_size"),
                                       .padding = window_padding(arg),
                                       .dilation_rate = arg.get<dt::IntPerDim>("dilation_rate"),
                                       .strides = arg.maybe<dt::IntPerDim>("strides")}));
  BIND("pool1d", dt::pool(arg.tensor("source"), {.mode = pool_mode(arg),
                                                 .in_spatial_dims = arg.dims("in_spatial_dim"),
                                                 .out_spatial_dims = arg.maybe<dt::Dims>("out_spatial_dim"),
                                                 .pool_size = arg.get<dt::IntPerDim>("pool_size"),
                                                 .padding = window_padding(arg),
                                                 .dilation_rate = arg.get<dt::IntPerDim>("dilation_rate"),
                                                 .strides = arg.maybe<dt::IntPerDim>("strides")}));
  BIND("pool2d", dt::pool(arg.tensor("source"), {.mode = pool_mode(arg),
                                                 .in_spatial_dims = arg.dims("in_spatial_dims"),
                                                 .out_spatial_dims = arg.maybe<dt::Dims>("out_spatial_dims"),
                                                 .pool_size = arg.get<dt::IntPerDim>("pool_size"),
                                                 .padding = window_padding(arg),
                                                 .dilation_rate = arg.get<dt::IntPerDim>("dilation_rate"),
                                                 .strides = arg.maybe<dt::IntPerDim>("strides"),
                                                 .nd = 2}));
  BIND("pool3d", dt::pool(arg.tensor("source"), {.mode = pool_mode(arg),
                                                 .in_spatial_dims = arg.dims("in_spatial_dims"),
                                                 .out_spatial_dims = arg.maybe<dt::Dims>("out_spatial_dims"),
                                                 .pool_size = arg.get<dt::IntPerDim>("pool_size"),
                                                 .padding = window_padding(arg),
                                                 .dilation_rate = arg.get<dt::IntPerDim>("dilation_rate"),
                                                 .strides = arg.maybe<dt::IntPerDim>("strides"),
                                                 .nd = 3}));

  PART(length_padding, dt::LengthPadding,
       arg.choice<dt::LengthPadding>("padding", {{"valid", dt::NamedPadding::valid},
                                                 {"same", dt::NamedPadding::same},
                                                 {"full", dt::NamedPadding::full}}));
  BIND_RETURNING(Returns::amount, "calc_conv_out_length",
                 dt::calc_conv_out_length(arg.get<dt::Amount>("in_length"),
                                          {.filter_size = arg.get<dt::Amount>("filter_size"),
                                           .stride = arg.get<Int>("stride"),
                                           .padding = length_padding(arg),
                                           .dilation_rate = arg.get<Int>("dilation_rate")}));
  BIND_RETURNING(Returns::amount, "calc_transposed_conv_out_length",
                 dt::calc_transposed_conv_out_length(arg.get<dt::Amount>("in_length"),
                                                     {.filter_size = arg.get<dt::Amount>("filter_size"),
                                                      .padding = length_padding(arg),
                                                      .output_padding = arg.maybe<Int>("output_padding"),
                                                      .stride = arg.maybe<Int>("stride"),
                                                      .dilation_rate = arg.get<Int>("dilation_rate")}));
}

}  // namespace dimfuzz::impl
