#include "generate/recipes/module_use.hpp"

#include "edit/edit.hpp"
#include "generate/recipes/sequences.hpp"
#include "reference/values.hpp"

namespace dimfuzz {

using namespace reference;

namespace {

Term single_step() { return named(std::string(single_step_name)); }

/// A literal for frame `t` of each sequence. Those that have ended get 0.
Term add_frame(Draft& draft, const Tensor& x, const Dim& time, std::int64_t t) {
  const Tensor frame =
      tabulate(x.type().without({time}), [&](const Point& at) { return x[at.with(time, t)]; });
  Step step = literal(draft.new_name(), frame);
  if (frame.dims().size() > 1 && draft.uses(Trait::order))
    step.set("order", names_of(draft.choices.shuffled(frame.dims())));
  draft.add(std::move(step));
  return draft.result();
}

}  // namespace

ModuleUse::ModuleUse(Draft& draft, Dims batch)
    : draft_(draft),
      name_(draft.result()),
      module_(
          std::any_cast<ModulePointer>(std::get<Handle>(draft.scope().at(name_.as<Name>().text)).content)),
      batch_(std::move(batch)) {}

void ModuleUse::add_initial_state(CallDraft& call) {
  call.set("module", name_);
  call.set("batch_dims", names_of(draft_.choices.shuffled(batch_)));
  call.add();
  states_ = {draft_.result()};
}

void ModuleUse::add_encoder(CallDraft& call) {
  if (!module_->encoder_dim) throw Invalid("the module has no encoder");
  // As in a beam search, where the hypotheses of one entry share its encoder.
  const Dims batch =
      batch_.size() > 1 && draft_.choices.happens(odds.evenly) ? Dims{nesting_order(batch_).front()} : batch_;
  const Dim time = draw_time(draft_, batch, batch_ | module_->own_dims);
  call.set("module", name_);
  call.set("encoder", draw_moderate(draft_, batch | Dims{time, *module_->encoder_dim}, module_dtype).name);
  call.set("axis", name_of(time));
  call.add();
  encoder_ = draft_.result();
}

void ModuleUse::add_call(CallDraft& call) {
  Choices& choices = draft_.choices;
  const bool with_state = module_->state == Module::State::required ||
                          (module_->state == Module::State::optional && !choices.happens(odds.sometimes));
  add_prerequisites(with_state);
  call.omit("output_only_last_frame");
  if (module_->takes_output_only_last_frame && choices.happens(odds.sometimes))
    call.set("output_only_last_frame", {!choices.happens(odds.sometimes)});

  if (module_->time_parameter.empty()) return finish(call, draw_source(draw_frames()).name, {}, {});
  const Term state = !with_state                          ? Term{}
                     : choices.happens(odds.occasionally) ? choices.pick(states_)
                                                          : states_.back();
  if (with_state && choices.happens(odds.often))
    return finish(call, draw_source(batch_).name, single_step(), state);
  const Dim time = draw_time_dim();
  finish(call, draw_source(batch_ | Dims{time}).name, name_of(time), state);
}

void ModuleUse::exercise() {
  const bool has_state = module_->state != Module::State::none;
  if (has_state && draft_.choices.happens(odds.sometimes)) {
    add_decoding();
    return;
  }
  for (std::int64_t count = has_state ? draft_.choices.between(1, 3) : 1; count > 0; --count) {
    CallDraft call(draft_, schema_of("call"));
    add_call(call);
  }
}

Decoding ModuleUse::add_decoding() {
  add_prerequisites(/*with_state=*/true);
  const auto add = [&](const Term& source, const Term& time, const Term& state) {
    CallDraft call(draft_, schema_of("call"));
    call.omit("output_only_last_frame");
    finish(call, source, time, state);
    return draft_.program().steps.size() - 1;
  };
  const Dim time = draw_time_dim();
  const Operand source = draw_source(batch_ | Dims{time});
  Term state = states_.back();
  Decoding decoding{time, add(source.name, name_of(time), state)};
  for (std::int64_t t = 0; t < time.largest(); ++t) {
    decoding.frames.push_back(add(add_frame(draft_, source.value, time, t), single_step(), state));
    state = states_.back();
  }
  return decoding;
}

Operand ModuleUse::draw_source(const Dims& frames) {
  if (!module_->labels) return draw_moderate(draft_, frames | module_->features, module_dtype);
  const auto label = [count = module_->labels->largest()](const Point&, Choices& bulk) {
    return bulk.below(count);
  };
  return draw_ints(draft_, {draft_.choices.shuffled(frames), label, module_->labels, /*are_indices=*/true});
}

Dim ModuleUse::draw_time_dim() { return draw_time(draft_, batch_, module_->own_dims); }

Dims ModuleUse::draw_frames() {
  if (draft_.choices.happens(odds.sometimes)) return batch_;
  const Dims frames = batch_ | Dims{draw_time_dim()};
  return !module_->encoder_dim && draft_.uses(Trait::partial, odds.sometimes) ? draw_subset(draft_, frames)
                                                                              : frames;
}

void ModuleUse::add_prerequisites(bool with_state) {
  if (with_state && states_.empty()) {
    CallDraft call(draft_, schema_of("initial_state"));
    add_initial_state(call);
  }
  if (module_->encoder_dim && encoder_.is<None>()) {
    CallDraft call(draft_, schema_of("transform_encoder"));
    add_encoder(call);
  }
}

void ModuleUse::finish(CallDraft& call, const Term& source, const Term& time, const Term& state) {
  for (const std::string_view parameter : {"axis", "spatial_dim", "in_spatial_dim", "state", "encoder"})
    call.omit(parameter);
  call.set("module", name_);
  call.set("source", source);
  if (!time.is<None>()) call.set(module_->time_parameter, time);
  if (!state.is<None>()) call.set("state", state);
  if (!encoder_.is<None>()) call.set("encoder", encoder_);
  call.add();
  if (module_->state != Module::State::none) states_.push_back(draft_.result(1));
}

}  // namespace dimfuzz
