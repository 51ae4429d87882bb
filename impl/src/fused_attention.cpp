#include "fused_attention.hpp"

#include <ATen/ops/_scaled_dot_product_attention_math.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

namespace dimtag {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Passes the kernel's result on. Its gradient goes back through the kernel, unless the backward pass is
/// itself recorded: it then goes to the inputs by plain ops.
struct TwiceDifferentiable : torch::autograd::Function<TwiceDifferentiable> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& fused, const at::Tensor& query,
                            const at::Tensor& keys, const at::Tensor& values,
                            const std::optional<at::Tensor>& is_valid, bool is_causal, double scale) {
    context->save_for_backward({query, keys, values, is_valid.value_or(at::Tensor())});
    context->saved_data["is_causal"] = is_causal;
    context->saved_data["scale"] = scale;
    return fused;
  }

  static variable_list backward(AutogradContext* context, const variable_list& seeds) {
    variable_list gradients(7);  // one for each argument of `forward`
    if (!at::GradMode::is_enabled()) {
      gradients[0] = seeds[0];
      return gradients;
    }
    const variable_list saved = context->get_saved_variables();
    std::optional<at::Tensor> bias;
    if (saved[3].defined()) bias = saved[3].to(saved[0].dtype()).log();
    const at::Tensor plain = std::get<0>(at::_scaled_dot_product_attention_math(
        saved[0], saved[1], saved[2], bias, 0, context->saved_data["is_causal"].toBool(), std::nullopt,
        context->saved_data["scale"].toDouble()));
    for (std::size_t input = 0; input < 3; ++input) {
      if (!saved[input].requires_grad()) continue;
      gradients[1 + input] = torch::autograd::grad({plain}, {saved[input]}, seeds, /*retain_graph=*/true,
                                                   /*create_graph=*/true)[0];
    }
    return gradients;
  }
};

}  // namespace

at::Tensor fused_attention(const std::array<at::Tensor, 3>& inputs, const std::optional<at::Tensor>& is_valid,
                           bool is_causal, double scale) {
  const auto& [query, keys, values] = inputs;
  at::Tensor fused = at::scaled_dot_product_attention(query, keys, values, is_valid, 0, is_causal, scale);
  if (!fused.requires_grad()) return fused;
  return TwiceDifferentiable::apply(fused, query, keys, values, is_valid, is_causal, scale);
}

}  // namespace dimtag
