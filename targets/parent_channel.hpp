// The child's end of a ChildProcess.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace dimfuzz {

/// Takes stdout for itself: whatever else the process prints from then on goes to stderr.
/// The process is killed when the thread that started it ends. Make one at most.
class ParentChannel {
 public:
  ParentChannel();
  ParentChannel(const ParentChannel&) = delete;
  ParentChannel& operator=(const ParentChannel&) = delete;
  ~ParentChannel();

  /// Nothing once the parent has closed our stdin.
  std::optional<std::string> read_line();
  /// The line has left the process when this returns, so a crash cannot lose it.
  void write_line(std::string_view line);

 private:
  std::FILE* out_;
};

}  // namespace dimfuzz
