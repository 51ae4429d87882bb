// `report.html`: one page that needs no script and no network.
#pragma once

#include "store/summary.hpp"

namespace dimfuzz {

/// `unshrunk` counts the failures that a run saw and did not get to shrink.
std::string html_report(const Summary& summary, std::size_t unshrunk);

/// Whether a page that starts like this was written by any version of dimfuzz.
bool is_html_report(std::string_view text);

}  // namespace dimfuzz
