#include <muster/formats/trace/mpe/rlog/arrow_maker.hpp>

namespace muster::formats::rlog {

namespace {

constexpr Omissions::Misfit lone_halves{.what = "sends and receives without a partner"};

struct DueArrow {
    std::uint64_t turn;
    Arrow arrow;

    bool operator<(const DueArrow& other) const { return turn < other.turn; }
};

}  // namespace

void ArrowMaker::add(const Occurrence& message) {
    constexpr std::size_t entry_bytes = sizeof(decltype(waiting_)::value_type) + 48;
    if (message.detail.peer == trace::unknown) {
        alter(*omissions_, lone_halves, message);
        return;
    }
    drop_message_details(*omissions_, *definitions_, message);
    mpe::check_seconds(message, *omissions_);
    const Half half{.key = trace::MessageKey::of(message.location.rank, message.kind, message.detail),
                    .turn = 2 * turns_++ + (message.kind == trace::Kind::send ? 0 : 1),
                    .time = message.time,
                    .length = mpe::size_of(message, *omissions_)};
    if (aside_.size() > 0) {
        aside_.add(half);
        return;
    }
    const auto [earlier, is_first] = waiting_.try_emplace(half.key, half);
    if (!is_first && earlier->second.sends() == half.sends()) {
        alter(*omissions_, lone_halves, message);
    } else if (!is_first) {
        file_->add_arrow(join(earlier->second, half));
        waiting_.erase(earlier);
    } else if (!claim_.keeps(waiting_.size() * entry_bytes)) {
        for (const auto& [key, waiting] : std::exchange(waiting_, {})) {
            aside_.add(waiting);
        }
        claim_.hold(0);
    }
}

Arrow ArrowMaker::join(const Half& earlier, const Half& later) {
    const Half& send = later.sends() ? later : earlier;
    const Half& receive = later.sends() ? earlier : later;
    const std::int32_t length = send.length == trace::unknown ? receive.length : send.length;
    omissions_->drop("sizes of receives that differ from the send's",
                     receive.length == length || receive.length == trace::unknown ? 0 : 1);
    const trace::MessageKey& key = send.key;
    file_->add_rank(key.sender);
    file_->add_rank(key.receiver);
    return {key.sender, key.receiver, key.tag, length, mpe::seconds_of(send.time), mpe::seconds_of(receive.time)};
}

void ArrowMaker::count_lone(const Half& half) {
    ++lone_;
    first_lone_ = std::min(first_lone_, {half.time, half.sends() ? half.key.sender : half.key.receiver});
}

void ArrowMaker::join_those_put_aside() {
    RecordSorter<DueArrow> arrows(*context_);
    std::optional<Half> earlier;
    while (const Half* half = aside_.next()) {
        if (!earlier) {
            earlier = *half;
        } else if (earlier->key != half->key) {
            count_lone(std::exchange(*earlier, *half));
        } else if (earlier->sends() == half->sends()) {
            count_lone(*half);
        } else {
            arrows.add({half->turn, join(*earlier, *half)});
            earlier.reset();
        }
    }
    if (earlier) {
        count_lone(*earlier);
    }
    while (const DueArrow* due = arrows.next()) {
        file_->add_arrow(due->arrow);
    }
}

void ArrowMaker::finish() {
    for (const auto& [key, half] : waiting_) {
        count_lone(half);
    }
    join_those_put_aside();
    // Only the first one's place is ever told.
    for (; lone_ > 0; --lone_) {
        alter(*omissions_, lone_halves, {.rank = first_lone_.second}, first_lone_.first);
    }
}

}  // namespace muster::formats::rlog
