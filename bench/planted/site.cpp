#include "bench/planted/site.hpp"

#include <ATen/ops/scalar_tensor.h>

#include <algorithm>

#include "bench/planted/fault.hpp"
#include "dimtag/cache.hpp"

namespace dimfuzz::planted {

using namespace dimtag;

namespace {

Tensor like(const Tensor& model, const at::Tensor& raw, const Dims& dims) {
  return {raw, dims, {model.sparse_dim(), model.feature_dim()}};
}

}  // namespace

void Site::pass(std::string_view parameter, impl::Value value) {
  const std::string name = "planted " + std::string(parameter);
  scope_.insert_or_assign(name, std::move(value));
  step.set(parameter, named(name));
}

void Site::change(std::string_view parameter, const RawChange& change) {
  const Tensor old = tensor(parameter);
  pass(parameter, like(old, change(old.raw()), old.dims()));
}

void Site::scale_gradient(std::string_view parameter, double factor) {
  change(parameter, [&](const at::Tensor& raw) {
    at::Tensor same = raw.clone();
    if (same.requires_grad())
      same.register_hook([=](const at::Tensor& gradient) { return gradient.mul(factor); });
    return same;
  });
}

void Site::forget_lengths(std::string_view axis, std::initializer_list<std::string_view> tensors) {
  const Dims axes = call().dims(axis);
  if (axes.size() != 1 || !axes.front().is_ragged()) return;
  const Dim& ragged = axes.front();
  const Dim padded(ragged.max_size());
  for (const std::string_view parameter : tensors) {
    const Tensor old = tensor(parameter);
    Dims dims = old.dims();
    std::ranges::replace(dims, ragged, padded);
    pass(parameter, like(old, old.raw(), dims));
  }
  pass(axis, padded);
}

void Site::misread(std::string_view parameter, const Dims& order) {
  const Tensor old = tensor(parameter);
  if (std::ranges::is_permutation(old.dims(), order)) pass(parameter, like(old, old.raw(), order));
}

void Site::sort_as_stored(std::string_view parameter, const Tensor& tensor) {
  Term::List dims = step[parameter].items();
  std::ranges::sort(dims, {}, [&](const Term& dim) { return tensor.axis_of(call().read<Dim>(dim)); });
  step.set(parameter, {dims});
}

double Site::remembered(std::string_view parameter, const Dims& dims) const {
  const auto number = [&] {
    return Tensor(at::scalar_tensor(call().get<double>(parameter), at::kDouble), {});
  };
  return op_cache().get_or_compute({dims, {"planted"}}, number).raw().item<double>();
}

impl::Results& Site::results() {
  if (!results_) results_ = impl::bindings().at(step.op)(call());
  return results_.value();
}

void Site::change_result(const RawChange& change) {
  Tensor& old = result();
  old = like(old, change(old.raw()).to(old.dtype()).expand_as(old.raw()), old.dims());
}

std::unique_ptr<Target> target_with(const Fault& fault) {
  impl::Bindings ops = impl::bindings();
  impl::Binding& binding = ops.at(fault.is_in_calls ? "call" : fault.op);
  binding = [&fault, right = binding](const impl::Call& call) {
    impl::Results results = right(call);
    try {
      Site site(call);
      fault.spoil(site);
      return site.results();
    } catch (const std::exception&) {
      // The fault does not apply to this form of call. Raising here would give it away.
      return results;
    }
  };
  return impl::make_target(std::move(ops));
}

}  // namespace dimfuzz::planted
