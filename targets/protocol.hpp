// The lines that the harness and a worker exchange. docs/manual/adding-a-target.md describes them for adapter
// authors.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lang/case.hpp"
#include "targets/target.hpp"

namespace dimfuzz::protocol {

inline constexpr int version = 1;

/// Opens the conversation, and lists our ops with their parameters.
struct Hello {};

struct Run {
  Case program;
  Observe observe = Observe::every_step;
  /// The same for all runs of one process.
  std::string setup;
  bool wants_coverage = false;
  /// Replaces the lines that the process watches, from this run on.
  std::optional<std::vector<SourceLine>> watch;
  std::optional<Inspection> inspection;
};

/// Asks a worker that forks for a process that has run no case.
struct Restart {};

using Request = std::variant<Hello, Run, Restart>;

/// The lines of a debugger's dialogue. They come only during a run that asks for one, so they are kept apart
/// from `Request` and `Reply`.
std::optional<std::string> decode_prompt(std::string_view line);
std::string encode_typed(const std::string& typed);

/// Answers Hello.
struct Welcome {
  Capabilities capabilities;
  /// Whether the worker understands Restart.
  bool forks = false;
};

/// The worker is about to run this step.
struct Progress {
  std::size_t step = 0;
};

/// Answers Restart.
struct Ready {};

/// A Trace answers Run. So does Died, from a worker that has outlived its fork and now waits for Restart.
using Reply = std::variant<Welcome, Progress, Trace, Died, Ready>;

std::string encode(const Request& request);
std::string encode(const Reply& reply);

/// These throw TargetError, which names the fault. A decoded trace has only DimIds that index its `dims`.
Request decode_request(std::string_view line);
Reply decode_reply(std::string_view line);

}  // namespace dimfuzz::protocol
