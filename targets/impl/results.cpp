#include "targets/impl/results.hpp"

#include <ATen/ops/scalar_tensor.h>

namespace dimfuzz::impl {
namespace {

Value value_of(const dt::Amount& amount) {
  if (const auto* dim = std::get_if<dt::Dim>(&amount)) return *dim;
  if (const auto* tensor = std::get_if<dt::Tensor>(&amount)) return *tensor;
  return dt::Tensor(at::scalar_tensor(std::get<std::int64_t>(amount), dt::on_device(at::kLong)), {});
}

void add_leaves(const dt::Structure& structure, std::vector<Value>& leaves) {
  if (const auto* tensor = std::get_if<dt::Tensor>(&structure.content)) {
    leaves.emplace_back(*tensor);
  } else if (const auto* dim = std::get_if<dt::Dim>(&structure.content)) {
    leaves.emplace_back(*dim);
  } else if (const auto* items = std::get_if<dt::Structure::List>(&structure.content)) {
    for (const dt::Structure& item : *items) add_leaves(item, leaves);
  } else {
    leaves.emplace_back(Handle{});
  }
}

}  // namespace

Results::Results(dt::Tensor tensor) { values.emplace_back(std::move(tensor)); }
Results::Results(dt::Dim dim) { values.emplace_back(std::move(dim)); }
Results::Results(Handle handle) { values.emplace_back(std::move(handle)); }

Results::Results(dt::TensorAndDim result) : Results(std::move(result.tensor)) {
  values.emplace_back(std::move(result.dim));
}

Results::Results(dt::TensorAndDims result) : Results(std::move(result.tensor)) {
  values.append_range(result.dims);
}

Results::Results(const std::vector<dt::Tensor>& tensors) : values(tensors.begin(), tensors.end()) {}
Results::Results(const dt::Amount& amount) : values{value_of(amount)} {}
Results::Results(const dt::Moments& moments) : values{moments.mean, moments.variance} {}
Results::Results(const dt::Sorted& sorted) : values{sorted.values, sorted.indices, sorted.dim} {}

Results::Results(const dt::TopK& top) : Results(top.values) {
  values.append_range(top.indices);
  values.emplace_back(top.dim);
}

Results::Results(const dt::Spectrum& spectrum)
    : values{spectrum.real, spectrum.imag, spectrum.frames, spectrum.bins} {}
Results::Results(const dt::Scanned& scanned) : values{scanned.states, scanned.last} {}
Results::Results(const dt::ScannedWhile& scanned) : values{scanned.states, scanned.last, scanned.dim} {}
Results::Results(const dt::Structure& structure) { add_leaves(structure, values); }

Results::Results(const dt::NestedSelection& selection) : Results(selection.structure) {
  values.insert(values.end(), {selection.dim, Handle{selection.dim_map}});
}

Results::Results(dt::LSTM::State state) : Results(Handle{std::move(state)}) {}
Results::Results(dt::KeysAndValues state) : Results(Handle{std::move(state)}) {}
Results::Results(std::vector<dt::KeysAndValues> state) : Results(Handle{std::move(state)}) {}

}  // namespace dimfuzz::impl
