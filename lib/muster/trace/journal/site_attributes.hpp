#pragma once

#include <muster/trace/journal/layout.hpp>

namespace muster::trace::journal {

/// `site` and `function`, as far as the module at `path` tells them.
[[nodiscard]] Bytes attributes_of_site(const Site& site, const std::string& path);

}  // namespace muster::trace::journal
