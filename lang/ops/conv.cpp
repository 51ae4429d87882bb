#include "lang/ops/family.hpp"

namespace dimfuzz::ops {
namespace {

Parameter named_padding(std::optional<Term> fallback = std::nullopt) {
  return one_of("padding", {"valid", "same"}, std::move(fallback));
}

Parameter or_else(Parameter parameter, const std::vector<Form>& forms) {
  parameter.forms.append_range(forms);
  return parameter;
}

void declare_convolutions(Family& family) {
  const auto declare = [&](std::string_view name, const Parameters& own) {
    Parameters keywords{{"in_dim", {axis}},
                        {"out_dim", {dim}},
                        {"in_spatial_dims", {axes}},
                        result_dims("out_spatial_dims", {dims}),
                        operand("filter", DTypes::floating),
                        {"filter_size", {dims}}};
    keywords.append_range(own);
    keywords.push_back(optional("bias", {tensor}, DTypes::floating));
    keywords.push_back(masking());
    OpSchema& schema = family.op(name, {operand("source", DTypes::floating)}, keywords);
    schema.dim_per_item_of = "in_spatial_dims";
    schema.autocast = Autocast::lowers;
  };
  declare("conv", {or_else(named_padding(), {natural, ints}), optional("strides", {positive, ints}),
                   optional("dilation_rate", {positive, ints}), optional("groups", {positive})});
  declare("transposed_conv", {named_padding(),
                              {"remove_padding", {natural, ints}, Term{0}},
                              optional("output_padding", {natural, ints}),
                              optional("strides", {ints, positive})});
}

void declare_pools(Family& family) {
  const auto declare = [&](std::string_view name, const Parameters& keywords) {
    OpSchema& schema = family.op(name, {operand("source", DTypes::floating)}, keywords);
    schema.dim_per_item_of = schema.find("in_spatial_dim") ? "in_spatial_dim" : "in_spatial_dims";
    schema.autocast = Autocast::widens;
  };
  const auto window = [](const std::vector<Form>& sizes, const std::vector<Form>& paddings = {}) {
    return Parameters{{"pool_size", sizes},
                      or_else(named_padding(Term{"valid"}), paddings),
                      {"dilation_rate", sizes, Term{1}},
                      optional("strides", sizes)};
  };
  const Parameter mode = one_of("mode", {"max", "avg"});
  const Parameters one{{"in_spatial_dim", {axis}}, result_dims("out_spatial_dim", {dim})};
  const Parameters several{{"in_spatial_dims", {axes}}, result_dims("out_spatial_dims", {dims})};
  const Parameters either{{"in_spatial_dims", {axes, axis}}, result_dims("out_spatial_dims", {dims, dim})};

  declare("pool", Parameters{optional("nd", {positive}), mode} + window({positive, ints}, {natural, ints}) +
                      either + Parameters{masking()});
  declare("max_pool", window({positive, ints}) + either);
  declare("max_pool1d", window({positive}) + one);
  declare("pool1d", Parameters{mode} + window({positive}) + one);
  declare("pool2d", Parameters{mode} + window({positive, ints}) + several);
  declare("pool3d", Parameters{mode} + window({positive, ints}) + several);
}

/// A dim for a dim, and else a tensor.
std::vector<Kind> kind_of_length(const Step& step, const Definitions& definitions) {
  const Term& length = step["in_length"];
  return {length.is<Name>() ? definitions(length.as<Name>().text).kind : Kind::tensor};
}

void declare_lengths(Family& family) {
  const auto declare = [&](std::string_view name, const Parameters& own) {
    Parameters keywords{{"filter_size", {positive, dim, scalar_tensor, batched_tensor}}};
    keywords.append_range(own);
    keywords.push_back({"dilation_rate", {positive}, Term{1}});
    family.op(name, {{"in_length", {batched_tensor, dim, natural, scalar_tensor}}}, keywords).results_of =
        kind_of_length;
  };
  declare("calc_conv_out_length", {{"stride", {positive}}, or_else(named_padding(), {natural})});
  declare("calc_transposed_conv_out_length",
          {or_else(one_of("padding", {"valid", "same", "full"}), {natural}),
           optional("output_padding", {natural}), optional("stride", {positive})});
}

}  // namespace

void declare_conv(Family family) {
  declare_convolutions(family);
  declare_pools(family);
  declare_lengths(family);
}

}  // namespace dimfuzz::ops
