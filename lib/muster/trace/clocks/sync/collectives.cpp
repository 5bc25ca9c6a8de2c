#include <muster/trace/clocks/sync/collectives.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/trace/attributes.hpp>

#include <algorithm>

namespace muster::trace::sync {
namespace {

// In OTF2 the size is what was sent, which is nothing for those whom a root sends to.
bool has_received(ByteView attributes) {
    for (AttributeReader reader(attributes); reader.next();) {
        if (reader.key() == "received") {
            const auto* large = std::get_if<std::uint64_t>(&reader.value());
            const auto* small = std::get_if<std::int64_t>(&reader.value());
            return (large != nullptr && *large > 0) || (small != nullptr && *small > 0);
        }
    }
    return false;
}

}  // namespace

CollectiveRules::CollectiveRules(const Definitions& definitions) {
    const std::vector<Rank> ranks = ranks_of(definitions);
    for (const Communicator& communicator : definitions.communicators) {
        const bool is_world = communicator.key == "world";
        const std::size_t present = communicator.remote.empty() ? communicator.members.among(ranks).size() : 0;
        members_.push_back(is_world ? ranks.size() : present);
        lacks_members_.push_back(!is_world && communicator.members.empty());
    }
    for (const Name& name : definitions.names) {
        const std::string text = lower_case(name.text);
        is_irregular_.push_back(
            std::ranges::any_of(std::array{"gatherv", "scatterv", "toallv", "toallw", "neighbor"},
                                [&](const char* part) { return text.find(part) != std::string::npos; }));
    }
}

std::optional<Participation> CollectiveRules::of(Rank rank, const Slice& slice, const Event& event) const {
    using enum Operation;
    const Detail& detail = slice.detail(event);
    const auto operation = static_cast<Operation>(detail.variant);
    const bool from_root = operation == broadcast || operation == scatter;
    const bool to_root = operation == reduce || operation == gather;
    const bool all_to_all =
        operation == barrier || operation == allreduce || operation == allgather || operation == alltoall;
    if (!(from_root || to_root || all_to_all) || members_[detail.communicator] < 2 || is_irregular_[event.name]) {
        return std::nullopt;
    }
    const bool binds = detail.bytes != 0 || operation == barrier || has_received(slice.attributes(event));
    const bool is_root = detail.peer == rank;
    const bool has_begin = detail.lead > 0;
    return Participation{.instance = {detail.communicator, detail.number},
                         .members = members_[detail.communicator],
                         .waits = binds && has_begin && (all_to_all || is_root == to_root),
                         .is_awaited = binds && has_begin && (all_to_all || is_root == from_root),
                         .is_rooted = from_root};
}

Time begin_of(const Event& event, const Detail& detail) {
    return wrapping_subtract(event.time, static_cast<Time>(std::min(detail.lead, distance(earliest_time, event.time))));
}

}  // namespace muster::trace::sync
