#pragma once

#include <muster/trace/analysis/call_attributes.hpp>
#include <muster/trace/name_quota.hpp>
#include <muster/trace/trace.hpp>

#include <unordered_map>

namespace muster::trace {

/// A place in `Activities`.
using ActivityId = std::uint32_t;

/// What a thread spends time on.
struct Activity {
    enum class Form : std::uint8_t {
        /// The states of one name that were entered at one site.
        state,
        /// Work in no state, which such a state ends. Without a name, anything else ends it.
        before,
        /// The thread has not begun, or is in MPI_Init or MPI_Finalize.
        start_up,
        idle_gpu,
    };

    Form form = Form::state;
    NameId name = 0;
    /// Empty for states that have none.
    std::string site;
    std::string function;

    [[nodiscard]] std::string label(const Definitions& definitions) const;
};

/// Numbers them as they are met.
class Activities {
public:
    static constexpr ActivityId start_up = 0;
    static constexpr ActivityId idle_gpu = 1;
    static constexpr ActivityId in_no_state = 2;

    explicit Activities(const Trace& trace);

    [[nodiscard]] ActivityId of(NameId name) {
        return plain_[name] != 0 ? plain_[name] : plain_[name] = add({.name = name});
    }
    [[nodiscard]] ActivityId of(NameId name, const CallAttributes& call);
    [[nodiscard]] ActivityId before(ActivityId state);

    [[nodiscard]] const Activity& operator[](ActivityId id) const { return all_[id]; }
    [[nodiscard]] std::size_t size() const { return all_.size(); }

private:
    ActivityId add(Activity activity);

    NameQuota quota_;
    std::vector<Activity> all_;
    /// By name, and by the state that follows; 0 for those not met.
    std::vector<ActivityId> plain_;
    std::vector<ActivityId> before_;
    std::unordered_map<std::string, ActivityId> with_site_;
    std::string key_;
};

}  // namespace muster::trace
