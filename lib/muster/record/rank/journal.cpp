#include <muster/record/rank/journal.hpp>

namespace muster::record {

Journal::Journal(journal::Header& header, Helper& helper)
    : header_(&header),
      helper_(&helper),
      ring_(reinterpret_cast<char*>(&header) + journal::Header::size),
      capacity_(header.capacity) {}

void Journal::copy_to(journal::Position position, std::string_view bytes) {
    const std::size_t offset = position % capacity_;
    const std::string_view first = bytes.substr(0, capacity_ - offset);
    std::ranges::copy(first, ring_ + offset);
    std::ranges::copy(bytes.substr(first.size()), ring_);
}

void Journal::add_from_aside(std::size_t fixed_size, std::string_view rest) {
    const std::size_t size = journal::padded(fixed_size + rest.size());
    if (!make_room(size)) {
        return;
    }
    copy_to(position_, {aside_.data(), fixed_size});
    copy_to(position_ + offsetof(journal::Head, lap), bytes_of(journal::lap_of(position_, capacity_)));
    copy_to(position_ + fixed_size, rest);
    position_ += size;
    journal::release(header_->head, position_);
    lap_ = journal::lap_of(position_, capacity_);
    next_stop_ = std::min({next_wake_, journal::acquire(header_->tail) + capacity_, (position_ | (capacity_ - 1)) + 1});
}

bool Journal::make_room(std::size_t size) {
    if (has_stopped_) {
        return false;
    }
    if (position_ + size > journal::acquire(header_->tail) + capacity_) {
        held_.clear();
        publish_held();
        if (!helper_->order(Order::drain)) {
            header_->ending.cause = journal::Ending::Cause::stalled_helper;
            stop();
            return false;
        }
    } else if (position_ + size > next_wake_) {
        helper_->wake();
    }
    if (position_ + size > next_wake_) {
        next_wake_ = position_ + journal::padded(capacity_ / 3 * 2);
    }
    return true;
}

bool Journal::stop() {
    held_.clear();
    next_stop_ = 0;
    return !std::exchange(has_stopped_, true);
}

void Journal::publish_held() { journal::release(header_->held, held_.empty() ? journal::nowhere : *held_.begin()); }

journal::Position Journal::add_in_doubt(const journal::Head& head, journal::Message message) {
    const journal::Position position = position_;
    if (make_room(sizeof head + sizeof message)) {
        held_.insert(held_.end(), position);
        publish_held();
        message.number = journal::first_stand_in + position;
        add(head, message);
    }
    return position;
}

void Journal::settle(journal::Position receive, std::uint64_t number) {
    if (held_.erase(receive) == 0) {
        return add({.type = Type::late_number},
                   journal::LateNumber{.stand_in = journal::first_stand_in + receive, .number = number});
    }
    copy_to(receive + sizeof(journal::Head) + offsetof(journal::Message, number), bytes_of(number));
    publish_held();
}

NameId Journal::name(std::string_view text, Category category) {
    constexpr std::size_t longest = std::size_t{1} << 17U;
    text = text.substr(0, longest);
    auto& names = names_.at(static_cast<std::size_t>(category));
    auto found = names.find(text);
    if (found == names.end()) {
        found = names.emplace(text, ++name_count_).first;
        add({.type = Type::name, .variant = static_cast<std::uint8_t>(category)}, NoBody(), text);
    }
    return found->second;
}

}  // namespace muster::record
