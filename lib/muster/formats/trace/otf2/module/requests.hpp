#pragma once

#include <muster/trace/event.hpp>

#include <map>
#include <optional>

namespace muster::formats::otf2 {

/// One rank's requests that have been posted and have not ended.
class Requests {
public:
    struct Posting {
        /// Grows with each.
        std::uint64_t place;
        trace::Time time;
        trace::Kind kind;
    };

    /// Ids are used again, even where the earlier request was never seen to end.
    void post(std::uint64_t id, std::uint32_t thread, Posting posting) { open_[{id, thread}] = posting; }

    /// The thread's own request of that id, or else another thread's.
    std::optional<Posting> end(std::uint64_t id, std::uint32_t thread) {
        auto found = open_.find({id, thread});
        found = found == open_.end() ? open_.lower_bound({id, 0}) : found;
        if (found == open_.end() || found->first.first != id) {
            return std::nullopt;
        }
        return open_.extract(found).mapped();
    }

private:
    std::map<std::pair<std::uint64_t, std::uint32_t>, Posting> open_;
};

}  // namespace muster::formats::otf2
