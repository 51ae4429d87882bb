// Markdown, as GitHub reads it. Text from cases and errors goes only into code spans and blocks.
#pragma once

#include "store/summary.hpp"

namespace dimfuzz {

/// For the summary of a CI job.
std::string markdown_summary(const Summary& summary, std::size_t unshrunk);

}  // namespace dimfuzz
