#include <muster/formats/trace/mpe/rlog/arrow_numbers.hpp>

#include <muster/base/bytes.hpp>

namespace muster::formats::rlog {

void ArrowNumbers::add(const std::optional<trace::MessageKey>& channel) {
    constexpr std::size_t counter_bytes = sizeof(decltype(counters_)::value_type) + 48;
    std::uint32_t number = left_out;
    if (channel && uncounted_.size() == 0) {
        number = counters_[*channel]++;
        if (!claim_.keeps(counters_.size() * counter_bytes)) {
            put_counters_aside();
        }
    } else if (channel) {
        uncounted_.add({channel->sender, channel->receiver, channel->tag, static_cast<std::int32_t>(batches_.size()),
                        static_cast<std::int32_t>(batch_.size())});
        number = 0;
    }
    put(batch_, number);
}

void ArrowNumbers::put_counters_aside() {
    for (const auto& [channel, count] : std::exchange(counters_, {})) {
        uncounted_.add({channel.sender, channel.receiver, channel.tag, counted, static_cast<std::int32_t>(count)});
    }
    claim_.hold(0);
}

std::uint64_t ArrowNumbers::end_batch() {
    return batches_.emplace_back(store_->append(std::exchange(batch_, {}))).offset;
}

// The first arrow of each channel has its number already.
void ArrowNumbers::finish() {
    // The batch, the place there, and the number.
    RecordSorter<std::array<std::int32_t, 3>> numbered(*context_);
    std::optional<std::array<std::int32_t, 3>> channel;
    for (std::int32_t number = 0; const Uncounted* arrow = uncounted_.next();) {
        const auto [sender, receiver, tag, batch, place] = *arrow;
        const std::array own{sender, receiver, tag};
        number = std::exchange(channel, own) == own ? number + 1 : 0;
        if (batch == counted) {
            number = place - 1;
        } else if (number > 0) {
            numbered.add({batch, place, number});
        }
    }
    for (const auto* arrow = numbered.next(); arrow != nullptr;) {
        const std::int32_t batch = arrow->front();
        Bytes numbers = store_->read(batches_[batch]);
        for (; arrow != nullptr && arrow->front() == batch; arrow = numbered.next()) {
            store(&numbers[(*arrow)[1]], arrow->back());
        }
        store_->overwrite(batches_[batch].offset, numbers);
    }
}

}  // namespace muster::formats::rlog
