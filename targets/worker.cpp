// The harness's side of the protocol: a Target that lives in a child process.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "targets/child_process.hpp"
#include "targets/open.hpp"
#include "targets/protocol.hpp"

namespace dimfuzz {
namespace {

[[noreturn]] void broken(const std::string& fault) {
  throw TargetError("the worker protocol was broken: " + fault);
}

void check_fit(const Trace& trace, const Case& program) {
  if (trace.steps.size() != program.steps.size()) {
    broken(fmt::format("{} outcomes for {} steps", trace.steps.size(), program.steps.size()));
  }
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    const Step& step = program.steps[i];
    const auto* returned = std::get_if<Returned>(&trace.steps[i]);
    if (returned == nullptr) continue;
    if (returned->results.size() != step.results.size()) {
      broken(fmt::format("{} results for a {} that has {}", returned->results.size(), step.op,
                         step.results.size()));
    }
    for (const std::string& name : returned->changed_inputs) {
      if (!std::ranges::contains(step.inputs(), name))
        broken(fmt::format("{:?} is no input of {}", name, step.op));
    }
  }
}

void check_reached(const Reached& reached, std::size_t watched) {
  for (const std::uint32_t index : reached | std::views::values | std::views::join) {
    if (index >= watched) broken(fmt::format("line {} is not among the {} watched", index, watched));
  }
}

class Worker final : public Target {
 public:
  explicit Worker(WorkerCommand command) : command_(std::move(command)), welcome_(spawn()) {
    const std::chrono::seconds wanted(std::min<std::int64_t>(welcome_.step_seconds, INT32_MAX / 1000));
    if (wanted.count() > 0) command_.step_limit = wanted;
  }

  [[nodiscard]] const Capabilities& capabilities() const override { return welcome_.capabilities; }

  Trace run(const Case& program, Observe observe) override { return exchange({program, observe}); }

  Trace inspect(const Case& program, const Inspection& inspection) override {
    return exchange({.program = program, .inspection = inspection});
  }

  void restart() override {
    if (!child_ || !used_) return;
    forget_process();
    if (welcome_.forks) {
      child_->write_line(protocol::encode(protocol::Restart{}));
      if (std::holds_alternative<protocol::Ready>(receive(command_.step_limit))) return;
    }
    child_.reset();
  }

  void set_up(const std::string& setup) override {
    if (std::exchange(setup_, setup) != setup) restart();
  }

  std::vector<std::uint32_t> take_coverage() override {
    wants_coverage_ = true;
    return std::exchange(coverage_, {});
  }

  void watch(const std::vector<SourceLine>& lines) override {
    if (!capabilities().can_watch || lines == watched_) return;
    watched_ = lines;
    must_send_watched_ = true;
  }

  Target* on_eager_pytorch() override {
    if (!eager_ && !command_.eager_arguments.empty()) eager_ = start_worker({command_.eager_arguments});
    return eager_.get();
  }

 private:
  void forget_process() {
    used_ = false;
    must_send_watched_ = !watched_.empty();
  }

  protocol::Welcome spawn() {
    child_.emplace(command_.arguments);
    forget_process();
    child_->echo_stderr(command_.is_verbose);
    child_->write_line(protocol::encode(protocol::Hello{}));
    protocol::Reply reply = receive(command_.start_limit);
    if (child_) child_->echo_stderr(false);
    if (auto* welcome = std::get_if<protocol::Welcome>(&reply)) return std::move(*welcome);
    if (const auto* died = std::get_if<Died>(&reply))
      throw TargetError("the target did not start: " + died->message);
    broken("the answer to hello is not a welcome");
  }

  /// The next line that is not a debugger's prompt.
  std::variant<std::string, Died> read_line_while(const Inspection::Debugging& debugging) {
    while (true) {
      auto line = child_->read_line(std::chrono::years(1));
      const auto* text = std::get_if<std::string>(&line);
      const std::optional<std::string> prompt =
          text != nullptr ? protocol::decode_prompt(*text) : std::nullopt;
      if (!prompt) return line;
      child_->write_line(protocol::encode_typed(debugging.ask(*prompt)));
    }
  }

  protocol::Reply receive(std::chrono::milliseconds limit,
                          const std::optional<Inspection::Debugging>& debugging = std::nullopt) {
    auto line = debugging ? read_line_while(*debugging) : child_->read_line(limit);
    if (auto* died = std::get_if<Died>(&line)) {
      child_.reset();
      return std::move(*died);
    }
    protocol::Reply reply = protocol::decode_reply(std::get<std::string>(line));
    if (auto* fork_died = std::get_if<Died>(&reply))
      fork_died->message = child_->with_stderr(fork_died->message);
    return reply;
  }

  Trace exchange(protocol::Run request) try {
    if (!child_) spawn();
    const Inspection inspection = request.inspection.value_or(Inspection());
    if (!capabilities().can_inspect) request.inspection.reset();
    request.setup = setup_;
    request.wants_coverage = wants_coverage_;
    if (std::exchange(must_send_watched_, false)) request.watch = watched_;
    const bool was_used = std::exchange(used_, true);

    if (inspection.is_verbose) child_->echo_stderr(true);
    child_->write_line(protocol::encode(request));
    auto answer = await_trace(request.program, inspection);
    if (inspection.is_verbose && child_) child_->echo_stderr(false);

    auto* trace = std::get_if<Trace>(&answer);
    if (trace == nullptr || trace->needs_restart) restart();
    if (trace != nullptr) return std::move(*trace);
    if (!was_used)
      throw TargetError("the target ended before its first step: " + std::get<Died>(answer).message);
    request.inspection = inspection;
    return exchange(std::move(request));  // it died between cases, which is not this one's doing
  } catch (const TargetError&) {
    child_.reset();  // there is no telling what it would say next
    throw;
  }

  /// A death is a step's outcome, unless it came before the first step.
  std::variant<Trace, Died> await_trace(const Case& program, const Inspection& inspection) {
    // Steps go up, then up once more for the work that they deferred, so a worker cannot put off its time
    // limit for ever.
    std::optional<std::size_t> step;
    int rounds = 1;
    protocol::Reply reply = receive(command_.step_limit, inspection.debugging);
    while (const auto* progress = std::get_if<protocol::Progress>(&reply)) {
      if (progress->step <= step) ++rounds;
      if (progress->step >= program.steps.size() || rounds > 2) {
        broken(fmt::format("step {} was announced out of turn", progress->step));
      }
      step = progress->step;
      reply = receive(command_.step_limit, inspection.debugging);
    }

    if (auto* trace = std::get_if<Trace>(&reply)) {
      check_fit(*trace, program);
      check_reached(trace->reached, watched_.size());
      coverage_.append_range(trace->coverage);
      return std::move(*trace);
    }
    const auto* died = std::get_if<Died>(&reply);
    if (died == nullptr) broken("the answer to run is not a trace");
    if (!step) return *died;
    Trace trace{.steps = std::vector<Outcome>(program.steps.size()), .needs_restart = true};
    trace.steps[*step] = *died;
    return trace;
  }

  WorkerCommand command_;
  /// Empty after a death or a restart, until the next run.
  std::optional<ChildProcess> child_;
  /// Started on first use.
  std::unique_ptr<Target> eager_;
  bool used_ = false;
  std::string setup_;
  bool wants_coverage_ = false;
  std::vector<std::uint32_t> coverage_;
  std::vector<SourceLine> watched_;
  /// Whether the process that runs the next case watches other lines than those.
  bool must_send_watched_ = false;
  protocol::Welcome welcome_;
};

}  // namespace

std::unique_ptr<Target> start_worker(const WorkerCommand& command) {
  return std::make_unique<Worker>(command);
}

}  // namespace dimfuzz
