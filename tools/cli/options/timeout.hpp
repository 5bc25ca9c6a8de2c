#pragma once

#include <cli/invocation.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/threads/backoff.hpp>
#include <muster/trace/time_text.hpp>

namespace muster::cli {

inline void add_timeout_option(Invocation& call, Timeout& timeout) {
    call.option("--timeout", "TIME", "Give up after so long: 30s, 2h (default: wait while a writer lives)",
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
