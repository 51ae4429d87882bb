#include <ATen/core/grad_mode.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "dimtag/module/base.hpp"
#include "fail.hpp"
#include "layout.hpp"

namespace dimtag {

const at::Tensor& Module::parameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, &NamedParameter::name);
  if (found == parameters_.end()) fail("the module has no parameter {}", name);
  return found->value;
}

void Module::set_parameters(const std::vector<NamedParameter>& values) {
  for (const auto& [name, value] : values) {
    const at::IntArrayRef shape = parameter(name).sizes();
    if (value.sizes() != shape) {
      fail("{} has the shape [{}], not [{}]", name, fmt::join(shape, ", "), fmt::join(value.sizes(), ", "));
    }
    const at::Tensor rounded = value.to(at::kFloat);
    if (!is_surely_finite(rounded) && !rounded.isfinite().all().item<bool>())
      fail("the values for {} are not finite", name);
    if (std::ranges::count(values, name, &NamedParameter::name) > 1) fail("{} is given twice", name);
  }
  const at::NoGradGuard no_gradient;
  for (const auto& [name, value] : values) parameter(name).copy_(value);
}

at::Tensor Module::add_parameter(std::string name, at::Tensor value) {
  return parameters_.emplace_back(std::move(name), std::move(value)).value;
}

}  // namespace dimtag
