#include <muster/trace/matching/restarts.hpp>

#include <muster/base/memory/quota.hpp>
#include <muster/trace/matching/message_key_hash.hpp>
#include <muster/trace/matching/numbering.hpp>

#include <set>
#include <unordered_map>

namespace muster::trace {
namespace {

// The numbers of one channel's messages, or of one communicator's collectives.
class Series {
public:
    std::uint64_t renumber(std::uint64_t number, std::pair<Rank, Kind> party) {
        constexpr std::uint64_t run_size = 1'000'000'000'000;
        if (number == 0 && (!started_.insert(party).second || highest_ - offset_ >= run_size)) {
            offset_ = (highest_ / run_size + 1) * run_size;
            started_ = {party};
        }
        highest_ = std::max(highest_, number + offset_);
        return number + offset_;
    }

private:
    /// Those who have used 0 in this run.
    std::set<std::pair<Rank, Kind>> started_;
    std::uint64_t offset_ = 0;
    std::uint64_t highest_ = 0;
};

}  // namespace

StreamPointer separate_runs(const Context& context, StreamPointer stream) {
    auto series = std::make_shared<std::unordered_map<MessageKey, Series, MessageKeyHash>>();
    return renumber(std::move(stream),
                    [series, quota = std::make_shared<Quota>(context, "channels of a job that was restarted", 512)](
                        Rank rank, Kind kind, Detail& detail) {
                        const MessageKey key = is_message(kind) ? MessageKey::of(rank, kind, detail).channel()
                                                                : MessageKey{.communicator = detail.communicator};
                        detail.number = (*series)[key].renumber(detail.number, {rank, kind});
                        quota->require(series->size());
                    });
}

}  // namespace muster::trace
