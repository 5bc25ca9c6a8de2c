#include <muster/formats/array/xdmf/names.hpp>

#include <muster/base/text/escape.hpp>

#include <fmt/core.h>

namespace muster::formats::xdmf {
namespace {

std::string with_xml_characters(std::string_view text) {
    std::string result = printable_line(text);
    for (const auto& [banned, spelling] :
         {std::pair("\xef\xbf\xbe", R"(\xef\xbf\xbe)"), std::pair("\xef\xbf\xbf", R"(\xef\xbf\xbf)")}) {
        for (std::size_t at = 0; (at = result.find(banned, at)) != std::string::npos;) {
            result.replace(at, 3, spelling);
        }
    }
    return result;
}

}  // namespace

std::string xml_text(std::string_view text) {
    std::string result;
    for (const char c : with_xml_characters(text)) {
        if (std::string_view("<>&\"").find(c) == std::string_view::npos) {
            result += c;
        } else {
            result += fmt::format("&#{};", static_cast<int>(c));
        }
    }
    return result;
}

// They cut a reference at ':' and '|', and XDMF 2 trims all but visible ASCII from its end.
bool can_refer_to(std::string_view name) {
    const auto last = static_cast<unsigned char>(name.empty() ? ' ' : name.back());
    return last > ' ' && last <= '~' && name.find_first_of(":|") == std::string_view::npos &&
           with_xml_characters(name) == name;
}

}  // namespace muster::formats::xdmf
