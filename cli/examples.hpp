// What `--help` shows below the flags.
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace dimfuzz::cli {

inline constexpr std::string_view overview = R"(Examples:
  dimfuzz fuzz --target model:encoder.py
  dimfuzz fuzz --target returnn --time 120 --jobs 2 --out out
  dimfuzz replay --target returnn out/findings
  dimfuzz fuzz --help

Exit status: 0 nothing new, 1 a new finding or failing case (with a base, a regression),
2 bad usage or input, 3 the target or base could not start or nothing was compared.)";

inline constexpr auto examples = std::to_array<std::pair<const char*, const char*>>({
    {"fuzz", R"(  dimfuzz fuzz --target model:models.py::encoder --time 15
  dimfuzz fuzz --target hf:facebook/wav2vec2-base-960h
  dimfuzz fuzz --target returnn@path/to/checkout --known known --time 1800 --jobs 4
  dimfuzz fuzz --target returnn@. --since origin/master
  dimfuzz fuzz --target returnn --backend jax --known @shipped
  dimfuzz fuzz --target torch-nested --ops matmul,gradient
  dimfuzz fuzz --target "exec:python3 adapter.py")"},
    {"replay",
     "  dimfuzz replay --target returnn@1.20250119.205709 bug.case\n  dimfuzz replay --junit results.xml "
     "corpus"},
    {"minimize", "  dimfuzz minimize --target returnn long.case > short.case"},
    {"export", R"(  dimfuzz export --to pytest --target returnn bug.case > test_bug.py
  dimfuzz export --to pytest --target torch-nested --out tests out/findings
  dimfuzz export --to markdown --target returnn bug.case)"},
    {"bisect", "  dimfuzz bisect bug.case\n  dimfuzz bisect --target returnn@. --from HEAD~200 bug.case"},
    {"ops", "  dimfuzz ops --target torch-nested"},
    {"report", "  dimfuzz report out --junit junit.xml > summary.md"},
    {"merge", "  dimfuzz merge --out night shards/*"},
    {"accept", "  dimfuzz accept --known known out\n  dimfuzz accept --known known --prune out"},
    {"completion", "  source <(dimfuzz completion bash)"},
});

}  // namespace dimfuzz::cli
