#pragma once

// Apart from error.hpp, so that the library's users need not have fmt.

#include <muster/base/error.hpp>

#include <fmt/core.h>

#include <utility>

namespace muster {

template <class... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(fault, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void malformed(fmt::format_string<Args...> format, Args&&... args) {
    throw Malformed(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace muster
