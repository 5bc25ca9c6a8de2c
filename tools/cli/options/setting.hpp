#pragma once

#include <cli/parser.hpp>

#include <muster/formats/options.hpp>

namespace muster::cli {

/// For an option that the library knows by this name. `target` outlives the parsing.
[[nodiscard]] Parser::Setter setting(auto& target, const char* name) {
    return [&target, name](const std::string& text) { formats::set_option(target, name, text); };
}

}  // namespace muster::cli
