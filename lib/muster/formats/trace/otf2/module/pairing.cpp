#include <muster/formats/trace/otf2/module/pairing.hpp>

namespace muster::formats::otf2 {

using trace::Kind;

bool Pairing::Numbers::contains(std::uint64_t number) const {
    const auto range = std::ranges::partition_point(ranges_, [&](const auto& one) { return one.second <= number; });
    return range != ranges_.end() && range->first <= number;
}

bool Pairing::Numbers::insert(std::uint64_t number) {
    const auto range = std::ranges::partition_point(ranges_, [&](const auto& one) { return one.second < number; });
    if (range == ranges_.end() || number + 1 < range->first) {
        ranges_.emplace(range, number, number + 1);
    } else if (number < range->first) {
        range->first = number;
    } else if (number < range->second) {
        return false;
    } else if (const auto next = range + 1; next != ranges_.end() && next->first == number + 1) {
        range->second = next->second;
        ranges_.erase(next);
    } else {
        ++range->second;
    }
    return true;
}

trace::MessageKey Pairing::key_of(trace::Rank rank, const Record& message) {
    return trace::MessageKey::of(rank, message.kind, message.detail).channel();
}

void Pairing::note_posting(trace::Location location, Kind kind, std::uint64_t request) {
    requests_[location.rank].post(request, location.thread, {.place = ++places_, .kind = kind});
}

void Pairing::note(trace::Location location, Record& record, std::optional<std::uint64_t> request) {
    const std::uint64_t number = record.detail.number;
    const auto posting =
        request && record.kind != Kind::send ? requests_[location.rank].end(*request, location.thread) : std::nullopt;
    record.was_posted = posting && posting->kind == record.kind;
    if (record.kind == Kind::collective) {
        const std::uint64_t key =
            std::uint64_t{record.detail.communicator} << 32U | static_cast<std::uint32_t>(location.rank);
        std::uint64_t& first = first_collectives_.try_emplace(key, number).first->second;
        first = std::min(first, number);
        return;
    }
    Channel& channel = channels_[key_of(location.rank, record)];
    if (record.kind == Kind::recv) {
        channel.lacks_postings = channel.lacks_postings || (request && !record.was_posted);
        note_receive(channel, record, record.was_posted ? posting->place : ++places_);
    } else if (number < channel.sent.reached()) {
        channel.spoilt.insert(number);
    } else {
        channel.sent.insert(number);
    }
}

void Pairing::note_receive(Channel& channel, Record& record, std::uint64_t place) {
    const std::uint64_t number = record.detail.number;
    record.reached = channel.received.reached();
    if (!channel.received.insert(number)) {
        channel.spoilt.insert(number);
    } else if (number < record.reached) {
        channel.overtaken[number] = next_request_++;
    }
    if ((number < record.reached) != (place < channel.latest_posting)) {
        channel.postings_disagree = true;
    }
    channel.latest_posting = std::max(channel.latest_posting, place);
}

void Pairing::conclude() {
    for (const auto& [key, first] : first_collectives_) {
        std::uint64_t& common = first_common_[static_cast<trace::CommunicatorId>(key >> 32U)];
        common = std::max(common, first);
    }
}

}  // namespace muster::formats::otf2
