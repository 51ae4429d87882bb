#include "lang/ops/family.hpp"

#include <algorithm>

namespace dimfuzz {
namespace ops {
namespace {

bool takes_floats(const Parameter& parameter) {
  const auto is_data = [](Form form) {
    return form == tensor || form == tensors || form == tensor_and_dim || form == structure;
  };
  return contains(parameter.dtypes, DType::float32) && std::ranges::any_of(parameter.forms, is_data);
}

}  // namespace

Signature& Family::op(std::string_view name, Parameters positional, const Parameters& keywords,
                      std::vector<Kind> results) {
  const std::size_t count = positional.size();
  positional.append_range(keywords);
  const bool has_gradient = std::ranges::any_of(positional, takes_floats);
  return table_.emplace_back(name, name_, std::move(positional), count, std::move(results), has_gradient);
}

}  // namespace ops

std::span<const Signature> all_signatures() {
  static const std::vector<Signature> signatures = [] {
    using namespace ops;
    std::vector<Signature> table;
    declare_language({table, "language"});
    declare_dims({table, "dims"});
    declare_elementwise({table, "elementwise"});
    declare_activation({table, "activation"});
    declare_fill({table, "fill"});
    declare_reduce({table, "reduce"});
    declare_statistics({table, "statistics"});
    declare_order({table, "order"});
    declare_shape({table, "shape"});
    declare_sequence({table, "sequence"});
    declare_index({table, "index"});
    declare_mask({table, "mask"});
    declare_packing({table, "packing"});
    declare_encoding({table, "encoding"});
    declare_conv({table, "conv"});
    declare_signal({table, "signal"});
    declare_loss({table, "loss"});
    declare_state({table, "state"});
    declare_attention({table, "attention"});
    declare_module({table, "module"});
    declare_gradient({table, "gradient"});
    return table;
  }();
  return signatures;
}

}  // namespace dimfuzz
