#pragma once

// What the commands answer, for bindings to other languages. Each trace has a summary.

#include <muster/trace/query/search.hpp>

namespace muster::trace {

/// The rows of `cat --states`: those that the filter admits, also if they began before its window.
MUSTER_API void for_each_state(const Trace& trace, const Filter& filter,
                               const std::function<void(const StateRow&)>& visit);

/// The documents of `stats --json` and `waits --json`. `by` is as it is typed.
[[nodiscard]] MUSTER_API std::string statistics_json(const Trace& trace, const Filter& filter, std::string_view by,
                                                     const std::vector<std::string>& step_names = {});
[[nodiscard]] MUSTER_API std::string waits_json(const Trace& trace, const Filter& filter, std::string_view by);

/// The logs of a job that runs or was killed break off. This lets `context` open them, though other damage still needs
/// salvaging. The result stays true while none has broken off.
[[nodiscard]] MUSTER_API std::shared_ptr<const bool> accept_unfinished_logs(Context& context);
/// The document of `stuck --json`. `is_whole`: no input breaks off.
[[nodiscard]] MUSTER_API std::string diagnosis_json(const Trace& trace, bool is_whole);

}  // namespace muster::trace
