#pragma once

#include <muster/base/memory/paged_map.hpp>
#include <muster/trace/event.hpp>

namespace muster::formats::otf2 {

/// Requests that have been posted and have not ended. Some recorders never log an end.
class Requests {
public:
    struct Posting {
        /// Grows with each.
        std::uint64_t place;
        trace::Time time;
        trace::Kind kind;
    };

    explicit Requests(const Context& context) : open_(context) {}

    /// Ids are used again, even where the earlier request was never seen to end.
    void post(trace::Location location, std::uint64_t id, Posting posting) {
        open_.at({location.rank, id, location.thread}) = posting;
    }

    /// The thread's own request of that id, or else that of another thread of its rank.
    std::optional<Posting> end(trace::Location location, std::uint64_t id) {
        const Key own{location.rank, id, location.thread};
        auto found = open_.first_from(own);
        found = found && found->key == own ? found : open_.first_from({location.rank, id, 0});
        if (!found || found->key.rank != location.rank || found->key.id != id) {
            return std::nullopt;
        }
        open_.erase(found->key);
        return found->value;
    }

private:
    struct Key {
        trace::Rank rank;
        std::uint64_t id;
        std::uint32_t thread;

        auto operator<=>(const Key&) const = default;
    };

    PagedMap<Key, Posting> open_;
};

}  // namespace muster::formats::otf2
