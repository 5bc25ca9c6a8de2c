#pragma once

#include <string>

namespace muster::formats::xdmf {

/// For an attribute's value or an element's text. What XML cannot have is spelled as in messages.
[[nodiscard]] std::string xml_text(std::string_view text);
/// Whether the readers find a file or a dataset by this name.
[[nodiscard]] bool can_refer_to(std::string_view name);

}  // namespace muster::formats::xdmf
