// What all modules share: parameters that go by dotted names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct NamedParameter {
  /// As in "layers.0.self_att.qkv.weight".
  std::string name;
  /// Has no dims, since one dim may label several of its axes.
  at::Tensor value;
};

/// A module is a handle: its copies share its parameters. Calls never change it, and state is passed in and
/// out. Weights start random (Glorot), biases at 0 and scales at 1.
class Module {
 public:
  /// The module's own storage, that of its parts included. Call `requires_grad_()` on these to train.
  [[nodiscard]] const std::vector<NamedParameter>& parameters() const { return parameters_; }
  /// Throws if there is none of this name.
  [[nodiscard]] const at::Tensor& parameter(std::string_view name) const;
  /// Copies finite values into the parameters of these names. If it throws, it has changed nothing.
  void set_parameters(const std::vector<NamedParameter>& values);

 protected:
  /// Lists `value` under `name`, and returns it.
  at::Tensor add_parameter(std::string name, at::Tensor value);

  /// Lists the parameters of `part` under "`name`.", or as they are if `name` is empty, and returns it.
  template <class Part>
  Part add_module(const std::string& name, Part part) {
    const std::string prefix = name.empty() ? name : name + ".";
    for (const auto& [inner, value] : part.parameters()) add_parameter(prefix + inner, value);
    return part;
  }

 private:
  std::vector<NamedParameter> parameters_;
};

/// The result of a module that can go on where it stopped.
template <class State>
struct TensorAndState {
  Tensor tensor;
  State state;
};

}  // namespace dimtag
