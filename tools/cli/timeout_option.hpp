#pragma once

#include <cli/invocation.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/parse.hpp>
#include <muster/base/patience.hpp>
#include <muster/trace/time_text.hpp>

namespace muster::cli {

inline void add_timeout_option(Invocation& call, Seconds& timeout) {
    call.option("--timeout", "TIME", "Give up after waiting so long: 30s, 10m, 2h (default 10m)",
                [&timeout](const std::string& text) {
                    const trace::Time time =
                        trace::parse_time(lower_case(text).ends_with('m') ? text + "in" : text, "--timeout");
                    if (time <= 0) {
                        fail(Fault::usage, "--timeout: '{}' is not more than 0", text);
                    }
                    timeout = std::chrono::nanoseconds(time);
                });
}

}  // namespace muster::cli
