#include <muster/formats/trace/otf2/module/pairing.hpp>

namespace muster::formats::otf2 {

using trace::Kind;

void Pairing::note_posting(trace::Location location, Kind kind, std::uint64_t request) {
    requests_.post(location, request, {.place = ++places_, .kind = kind});
}

// With more channels than there is room for, all are given up: a part of them would save less than its look-ups cost.
Pairing::PlainChannel* Pairing::open(const trace::MessageKey& key) {
    constexpr std::size_t channel_bytes = sizeof(decltype(channels_)::value_type) + 48;
    if (!is_full_ && !claim_.keeps((channels_.size() + 1) * channel_bytes)) [[unlikely]] {
        is_full_ = true;
        channels_ = decltype(channels_)();
        claim_.hold(0);
    }
    return is_full_ ? nullptr : &channels_[key];
}

void Pairing::note(trace::Location location, Record& record, std::optional<std::uint64_t> request) {
    const std::uint64_t number = record.detail.number;
    const auto posting = request && record.kind != Kind::send ? requests_.end(location, *request) : std::nullopt;
    record.has_request = request.has_value();
    record.was_posted = posting && posting->kind == record.kind;
    if (record.kind == Kind::collective) {
        std::uint64_t& first = first_collectives_.at(
            std::uint64_t{record.detail.communicator} << 32U | static_cast<std::uint32_t>(location.rank), number);
        first = std::min(first, number);
        return;
    }
    record.place = ++places_;
    const std::uint64_t posted = record.was_posted ? posting->place : record.place;
    record.posted_before = record.place - posted;

    PlainChannel* channel = open(trace::MessageKey::of(location.rank, record.kind, record.detail).channel());
    if (channel != nullptr) {
        PlainChannel::Numbers& own = record.kind == Kind::send ? channel->sent : channel->received;
        own.first = own.count == 0 ? number : own.first;
        const bool follows = number == own.first + own.count++;
        const bool is_posted_in_turn =
            record.kind == Kind::send || std::exchange(channel->latest_posting, posted) < posted;
        channel->is_plain = channel->is_plain && follows && is_posted_in_turn;
    }
    record.may_be_plain = channel != nullptr && channel->is_plain;
    has_other_channels_ = has_other_channels_ || !record.may_be_plain;
}

void Pairing::conclude() {
    for (auto first = first_collectives_.first_from(0); first; first = first_collectives_.first_from(first->key + 1)) {
        first_common_.resize((first->key >> 32U) + 1);
        first_common_.back() = std::max(first_common_.back(), first->value);
    }
}

const Pairing::PlainChannel* Pairing::channel_of(trace::Rank rank, const Record& message) const {
    if (!message.may_be_plain || is_full_) {
        return nullptr;
    }
    const PlainChannel& channel = channels_.at(trace::MessageKey::of(rank, message.kind, message.detail).channel());
    return channel.is_plain ? &channel : nullptr;
}

}  // namespace muster::formats::otf2
