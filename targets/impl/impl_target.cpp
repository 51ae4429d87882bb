#include "targets/impl/impl_target.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>
#include <c10/util/Type.h>
#include <torch/cuda.h>
#include <torch/version.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <ranges>
#include <typeinfo>
#include <unordered_map>
#include <utility>

#include "dimtag/cache.hpp"
#include "dimtag/device.hpp"
#include "lang/schema.hpp"
#include "targets/impl/ops.hpp"
#include "targets/impl/synchronize.hpp"

namespace dimfuzz::impl {
namespace {

void synchronize_default_device() {
  if (dimtag::on_device(at::kFloat).device().is_cuda()) torch::cuda::synchronize();
}

/// The state of one case while it runs.
class Run {
 public:
  Run(const Bindings& ops, const Synchronize& synchronize, std::size_t steps)
      : ops_(ops), synchronize_(synchronize), scope_(steps), last_seen_(steps) {
    trace_.steps.reserve(steps);
    trace_.dims.reserve(steps);
  }

  void step(const Step& step) {
    trace_.steps.push_back(outcome_of(step));
    // A step that threw may have started kernels too.
    if (std::holds_alternative<Exception>(trace_.steps.back()) && has_device_failed())
      trace_.needs_restart = true;
  }
  Trace finish() && { return std::move(trace_); }

 private:
  Outcome outcome_of(const Step& step) {
    if (step.op == "expect" || step.op == "expect_refusal") return NotRun{};
    if (trace_.needs_restart) return Unsupported{"an earlier step left the device unusable"};
    // A dim dies with its last handle, so there is never garbage to collect.
    if (step.op == "collect") return Returned{};
    const std::vector<std::string> inputs = step.inputs();
    if (step.op == "drop") {
      for (const std::string& name : inputs) scope_.erase(name);
      return Returned{};
    }
    if (!std::ranges::all_of(inputs, [&](const std::string& name) { return scope_.contains(name); }))
      return NotRun{};
    const auto binding = ops_.find(step.op);
    if (binding == ops_.end()) return Unsupported{"dimtag has no " + step.op};
    try {
      std::vector<Value> results = binding->second(Call(step, scope_)).values;
      synchronize_();
      return report(step, inputs, std::move(results));
    } catch (const c10::Error& error) {
      // what() would symbolise a backtrace, which takes milliseconds.
      return Exception{.type = c10::demangle(typeid(error).name()),
                       .message = error.what_without_backtrace()};
    } catch (const std::exception& error) {
      return Exception{.type = c10::demangle(typeid(error).name()), .message = error.what()};
    }
  }

  bool has_device_failed() try {
    synchronize_();
    return false;
  } catch (const std::exception&) {
    return true;
  }

  Returned report(const Step& step, const std::vector<std::string>& inputs, std::vector<Value> results) {
    if (results.size() != step.results.size())
      throw std::length_error("the op gave another number of results");
    Returned returned;
    returned.results.reserve(results.size());
    for (const std::string& name : inputs) {
      if (has_changed(name)) returned.changed_inputs.push_back(name);
    }
    for (const auto& [name, value] : std::views::zip(step.results, results)) {
      std::optional<RawTensor> fields = fields_of(value);
      if (const auto* dim = std::get_if<dimtag::Dim>(&value)) {
        returned.results.emplace_back(id_of(*dim));
      } else if (fields) {
        returned.results.emplace_back(*fields);
      } else {
        returned.results.emplace_back(Opaque{});
      }
      if (name == placeholder) continue;
      scope_.insert_or_assign(name, std::move(value));
      if (fields) {
        last_seen_.insert_or_assign(name, *std::move(fields));
      } else {
        last_seen_.erase(name);
      }
    }
    return returned;
  }

  /// Since it was last seen, so that a change is blamed on one step only.
  bool has_changed(const std::string& name) {
    const auto seen = last_seen_.find(name);
    if (seen == last_seen_.end()) return false;
    const Value& value = scope_.at(name);
    const auto* tensor = std::get_if<dimtag::Tensor>(&value);
    const bool is_same = tensor != nullptr ? matches(*tensor, seen->second)
                                           : matches(std::get<dimtag::Dim>(value).sizes(), seen->second);
    if (is_same) return false;
    seen->second = fields_of(value).value();
    return true;
  }

  /// Whether `copy_out` would give these fields.
  bool matches(const dimtag::Tensor& tensor, const RawTensor& fields) const {
    const auto is_same = [&](const dimtag::Dim& dim, DimId id) { return dims_[id].refers_to(dim); };
    const auto are_same = [&](const std::optional<dimtag::Dim>& dim, std::optional<DimId> id) {
      return dim && id ? is_same(*dim, *id) : !dim && !id;
    };
    return std::ranges::equal(tensor.dims(), fields.dims, is_same) &&
           tensor.raw().sizes().equals(fields.shape) && name_of(dtype_of(tensor.dtype())) == fields.dtype &&
           are_same(tensor.sparse_dim(), fields.sparse_dim) &&
           are_same(tensor.feature_dim(), fields.feature_dim) && has_elements(tensor.raw(), fields.data);
  }

  /// A tensor's fields, or those of a dim's size tensor.
  std::optional<RawTensor> fields_of(const Value& value) {
    if (const auto* tensor = std::get_if<dimtag::Tensor>(&value)) return copy_out(*tensor);
    const auto* dim = std::get_if<dimtag::Dim>(&value);
    return dim == nullptr || dim->is_static() ? std::nullopt : std::optional(copy_out(dim->sizes()));
  }

  RawTensor copy_out(const dimtag::Tensor& tensor) {
    RawTensor raw{.shape = tensor.raw().sizes().vec(),
                  .dtype = std::string(name_of(dtype_of(tensor.dtype()))),
                  .data = elements_of(tensor.raw())};
    raw.dims.reserve(tensor.dims().size());
    for (const dimtag::Dim& dim : tensor.dims()) raw.dims.push_back(id_of(dim));
    if (tensor.sparse_dim()) raw.sparse_dim = id_of(*tensor.sparse_dim());
    if (tensor.feature_dim()) raw.feature_dim = id_of(*tensor.feature_dim());
    return raw;
  }

  /// Reports a dim's sizes when it is first seen: dimtag computes none lazily.
  DimId id_of(const dimtag::Dim& dim) {
    const auto known = std::ranges::find_if(dims_, [&](const auto& weak) { return weak.refers_to(dim); });
    if (known != dims_.end()) return known - dims_.begin();
    DimReport report{.largest = dim.max_size()};
    if (dim.is_static()) {
      report.sizes = dim.max_size();
    } else {
      report.sizes = copy_out(dim.sizes());
    }
    trace_.dims.push_back(std::move(report));
    dims_.emplace_back(dim);
    return dims_.size() - 1;
  }

  const Bindings& ops_;
  const Synchronize& synchronize_;
  Scope scope_;
  std::unordered_map<std::string_view, RawTensor, NameHash> last_seen_;
  /// Indexed by DimId.
  std::vector<dimtag::WeakDim> dims_;
  Trace trace_;
};

class ImplTarget final : public Target {
 public:
  ImplTarget(Bindings ops, std::function<void(std::size_t)> before_step,
             Synchronize synchronize = synchronize_default_device)
      : ops_(std::move(ops)), before_step_(std::move(before_step)), synchronize_(std::move(synchronize)) {
    // Cases are tiny, and campaigns run one process for each core.
    at::set_num_threads(1);
    for (const OpSchema& schema : all_schemas()) {
      if (schema.is_op() && !ops_.contains(schema.name)) continue;
      auto& parameters = capabilities_.ops[std::string(schema.name)];
      for (const Parameter& parameter : schema.parameters) parameters.emplace(parameter.name);
    }
  }

  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }

  /// Looking changes nothing in dimtag, so every step is observed in either mode.
  Trace run(const Case& program, Observe /*observe*/) override {
    dimtag::clear_caches();
    // As users do, since autograd's bookkeeping takes a quarter of a tiny op's time.
    const c10::InferenceMode mode(std::ranges::none_of(
        program.steps, [](const Step& step) { return step.find("requires_grad") != nullptr; }));
    Run run(ops_, synchronize_, program.steps.size());
    for (std::size_t i = 0; i < program.steps.size(); ++i) {
      if (before_step_) before_step_(i);
      run.step(program.steps[i]);
    }
    return std::move(run).finish();
  }

 private:
  Bindings ops_;
  std::function<void(std::size_t)> before_step_;
  Synchronize synchronize_;
  Capabilities capabilities_{.library = "impl",
                             .version = DIMFUZZ_IMPL_VERSION,
                             .torch_version = TORCH_VERSION,
                             .storage = {.has_half = true}};
};

}  // namespace

std::unique_ptr<Target> make_target(Bindings ops) {
  return std::make_unique<ImplTarget>(std::move(ops), nullptr);
}

std::unique_ptr<Target> make_synchronized_target(Synchronize synchronize) {
  return std::make_unique<ImplTarget>(bindings(), nullptr, std::move(synchronize));
}

}  // namespace dimfuzz::impl

bool dimfuzz::has_impl() { return true; }

void dimfuzz::run_impl_on_cuda() {
  if (!at::hasCUDA()) throw TargetError("--device cuda: this LibTorch sees no CUDA device");
  // TF32 keeps 10 bits of a float32, which is far outside the reference's bounds.
  at::globalContext().setAllowTF32CuBLAS(false);
  at::globalContext().setAllowTF32CuDNN(false);
  dimtag::set_default_device(at::kCUDA);
  // As in every other worker, where `limit_resources` reads it.
  setenv("DIMFUZZ_DEVICE", "cuda", /*replace=*/1);
}

std::unique_ptr<dimfuzz::Target> dimfuzz::make_impl_target(
    std::function<void(std::size_t step)> before_step) {
  return std::make_unique<impl::ImplTarget>(impl::bindings(), std::move(before_step));
}
