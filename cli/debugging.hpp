// `replay --verbose` and `--pdb`: one more run of the user's case, for them to watch.
#pragma once

#include "cli/judgement.hpp"

namespace dimfuzz::cli {

/// Shows the library's prints and whole tracebacks on stderr.
void run_verbosely(Target& target, const CaseFile& file, const Judgement& judgement);

/// Also stops in pdb: where the failing step raises, or else as it enters the library. Throws BadInput for a
/// target that has no pdb.
void run_in_pdb(Target& target, const CaseFile& file, const Judgement& judgement);

}  // namespace dimfuzz::cli
