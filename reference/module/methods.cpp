// What can be done with a module.
#include <fmt/ranges.h>

#include "reference/module/module.hpp"
#include "reference/ops/attention.hpp"

namespace dimfuzz::reference {
namespace {

/// What a handle of `Kind::state` holds.
template <class Content>
struct Owned {
  ModulePointer owner;
  Content content;
};

template <class Content>
Handle handle_for(const Call& call, Content content) {
  return {Kind::state, Owned<Content>{call.content<ModulePointer>("module"), std::move(content)}};
}

template <class Content>
const Content& content_of(const Call& call, std::string_view parameter) {
  const auto& owned = call.content<Owned<Content>>(parameter);
  require(owned.owner == call.content<ModulePointer>("module"), "'{}' is that of another module", parameter);
  return owned.content;
}

const Module& module_of(const Call& call) { return *call.content<ModulePointer>("module"); }

void require_foreign(const Module& module, const Dims& dims) {
  require(!overlap(dims, module.own_dims), "the module has its own use for {}", dims & module.own_dims);
}

void require_all_rows(const Dims& dims) {
  require(has_all_rows(dims), "a dim is missing that one of {} depends on", dims);
}

/// The dims of `x` other than the features.
Dims frames_of(const Module& module, const Tensor& x, const Dims& features) {
  Dims frames = x.type().without(features).dims;
  require_foreign(module, frames);
  require_independent(frames, features);
  return frames;
}

Tensor as_features(const Tensor& x) {
  require(x.dtype() == module_dtype, "modules take {}, not {}", name_of(module_dtype), name_of(x.dtype()));
  return finite_part(x);
}

Tensor source_of(const Call& call, const Module& module) {
  const Tensor& source = call.tensor("source");
  if (!module.labels) return as_features(source);
  require(is_int(source.dtype()) && source.type().sparse_dim == module.labels,
          "the source must be ints with sparse_dim {}", *module.labels);
  return source;
}

/// The dims of sequences along `time`.
Dims batch_of(const Dims& frames, const Dim& time) {
  require<MissingDim>(contains(frames, time), "the tensor lacks dim {}", time);
  require_all_rows(frames);
  require_independent(frames, {time});
  return frames - Dims{time};
}

void require_arguments(const Call& call, const Module& module) {
  const auto check = [&](std::string_view parameter, bool is_taken, bool is_needed) {
    require(is_taken || !call.has(parameter), "this module takes no '{}'", parameter);
    require(!is_needed || call.has(parameter), "this module needs '{}'", parameter);
  };
  for (const std::string_view parameter : {"axis", "spatial_dim", "in_spatial_dim"})
    check(parameter, parameter == module.time_parameter, parameter == module.time_parameter);
  check("state", module.state != Module::State::none, module.state == Module::State::required);
  check("encoder", module.encoder_dim.has_value(), module.encoder_dim.has_value());
  require(module.takes_output_only_last_frame || !call.is_given("output_only_last_frame"),
          "this module takes no 'output_only_last_frame'");
}

Tensor last_frame(const Tensor& x, const Dim& time) {
  return tabulate(x.type().without({time}),
                  [&](const Point& at) { return x[at.with(time, time.size(at) - 1)]; });
}

Results call_on_sequences(const Call& call, const Module& module, Tensor source, Context context) {
  const bool is_single_step = !call.is_dim(call[module.time_parameter]);
  require(!is_single_step || call.has("state"), "a single step needs a 'state'");
  context.time = is_single_step ? Dim(1) : call.dim(module.time_parameter);
  if (is_single_step)
    source = tabulate(source.type().with({context.time}), [&](const Point& at) { return source[at]; });

  const Dims batch = batch_of(frames_of(module, source, module.features), context.time);
  const History before = call.has("state") ? content_of<History>(call, "state") : History(batch);
  require(same_set(before.batch(), batch), "the state is over {} and the source over {}", before.batch(),
          batch);
  context.history = before.extended_by(context.time);

  Results results = module.forward(source, context);
  if (is_single_step || call.flag("output_only_last_frame"))
    results.front() = last_frame(std::get<Tensor>(results.front()), context.time);
  if (module.state != Module::State::none) results.emplace_back(handle_for(call, context.history));
  return results;
}

Results call_module(const Call& call) {
  const Module& module = module_of(call);
  require_arguments(call, module);
  const Tensor source = source_of(call, module);
  Context context;
  if (module.encoder_dim) context.encoder = &content_of<Encoded>(call, "encoder");
  if (!module.time_parameter.empty()) return call_on_sequences(call, module, source, context);
  const Dims frames = frames_of(module, source, module.features);
  if (module.encoder_dim) require_all_rows(frames);
  return module.forward(source, context);
}

Results initial_state(const Call& call) {
  const Module& module = module_of(call);
  require(module.state != Module::State::none, "this module has no state");
  const Dims batch = call.dims("batch_dims");
  require_foreign(module, batch);
  require_all_rows(batch);
  require_independent(batch, module.features);
  return {handle_for(call, History(batch))};
}

Results transform_encoder(const Call& call) {
  const Module& module = module_of(call);
  if (!module.encoder_dim) throw Invalid("this module has no 'encoder_dim'");
  const Encoded encoded{as_features(call.tensor("encoder")), call.dim("axis")};
  batch_of(frames_of(module, encoded.frames, {*module.encoder_dim}), encoded.axis);
  return {handle_for(call, encoded)};
}

}  // namespace

void define_methods(Meanings& ops) {
  ops["call"] = call_module;
  ops["initial_state"] = initial_state;
  ops["transform_encoder"] = transform_encoder;
}

}  // namespace dimfuzz::reference
