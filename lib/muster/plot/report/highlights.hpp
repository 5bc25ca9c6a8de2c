#pragma once

#include <muster/trace/text/sheet.hpp>

namespace muster::plot {

/// Each gives a sheet that adds a sentence on its rows to `findings`, once they have been gone through.
[[nodiscard]] trace::Sheet with_busiest_name(trace::Sheet names, std::vector<std::string>& findings);
[[nodiscard]] trace::Sheet with_gpu_shares(trace::Sheet gpus, std::vector<std::string>& findings);
[[nodiscard]] trace::Sheet with_longest_step(trace::Sheet steps, std::vector<std::string>& findings);

}  // namespace muster::plot
