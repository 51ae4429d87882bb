// Wording that the terminal and the reports share.
#pragma once

#include "explain/groups.hpp"

namespace dimfuzz {

/// "12,000".
std::string grouped(std::int64_t count);
/// "1 case", "12,000 cases".
std::string counted(std::int64_t count, std::string_view noun);
/// A line that a shell splits into these words.
std::string shell_line(const std::vector<std::string>& words);

std::vector<std::pair<std::string, std::int64_t>> commonest_first(
    const std::map<std::string, std::int64_t>& counts);

/// What ran, on what, and how much was checked.
std::string describe_run(const Summary& summary);
/// For a run with a base: the old failures, and which changed lines were run. One sentence or list a line.
std::vector<std::string> describe_comparison(const Summary& summary);
/// "slice: wrong-size (12 times)" for an old finding.
std::string with_count(const StoredFinding& finding, const Stream& total);
/// "2 groups of 3 new findings", or "0 new findings".
std::string counted(const std::vector<Group>& groups, std::string_view noun);
/// The signature, with the op if that is another one than it names.
std::string label_of(const Finding& finding);
/// The worst of them, in some twenty lines for a terminal.
std::string table_of(const std::vector<Group>& groups);
/// For each finding whose file cannot be read.
std::vector<std::string> losses_of(const Summary& summary);

}  // namespace dimfuzz
