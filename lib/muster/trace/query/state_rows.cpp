#include <muster/trace/query/state_rows.hpp>

namespace muster::trace {

void StateRows::push(StateRow row) {
    bytes_ += sizeof(Entry) + row.attributes.size();
    recent_.push_back({.row = std::move(row)});
    if (!claim_.keeps(bytes_)) {
        spill();
    }
}

// The later half stays, since most of its ends are about to come.
void StateRows::spill() {
    if (first_ == first_recent_) {
        records_.clear();
        attributes_.clear();
        first_record_ = first_;
    }
    std::vector<Record> records;
    Bytes attributes;
    for (const std::uint64_t offset = attributes_.size(); bytes_ > claim_.held() / 2;
         recent_.pop_front(), ++first_recent_) {
        const auto& [row, is_settled] = recent_.front();
        records.push_back({{row.end.value_or(0), row.end.has_value(), is_settled},
                           row.start,
                           row.location,
                           row.depth,
                           row.name,
                           {offset + attributes.size(), row.attributes.size()}});
        attributes.append(row.attributes);
        bytes_ -= sizeof(Entry) + row.attributes.size();
    }
    records_.append(bytes_in(records));
    attributes_.append(attributes);
}

void StateRows::settle(std::uint64_t number, std::optional<Time> end) {
    if (number >= first_recent_) {
        Entry& entry = recent_[number - first_recent_];
        entry.row.end = end;
        entry.is_settled = true;
    } else if (!has_gone(number)) {
        End stored{end.value_or(0), end.has_value(), true};
        records_.overwrite((number - first_record_) * sizeof(Record), bytes_in(std::span(&stored, 1)));
    }
}

bool StateRows::take_stored(bool all, const std::function<bool(const StateRow&)>& visit) {
    std::vector<Record> records;
    // One at first, since that is most often still open.
    for (std::uint64_t count = 1; first_ < first_recent_; count = 1024) {
        records.resize(std::min(count, first_recent_ - first_));
        records_.read((first_ - first_record_) * sizeof(Record), bytes_in(records));
        const std::uint64_t offset = records.front().attributes.offset;
        const Store::Place last = records.back().attributes;
        // Large attributes are read row by row.
        const bool are_few = last.offset + last.size - offset <= 1U << 20U;
        const Bytes attributes = are_few ? attributes_.read({offset, last.offset + last.size - offset}) : Bytes();
        for (const Record& record : records) {
            if (!all && !record.end.is_settled) {
                return true;
            }
            ++first_;
            if (!visit({.start = record.start,
                        .end = record.end.is_known ? std::optional(record.end.time) : std::nullopt,
                        .location = record.location,
                        .depth = record.depth,
                        .name = record.name,
                        .attributes =
                            are_few ? Bytes(ByteView(attributes)
                                                .subspan(record.attributes.offset - offset, record.attributes.size))
                                    : attributes_.read(record.attributes)})) {
                return false;
            }
        }
    }
    return true;
}

bool StateRows::take(bool all, const std::function<bool(const StateRow&)>& visit) {
    if (!take_stored(all, visit)) {
        return false;
    }
    for (; first_ == first_recent_ && !recent_.empty() && (all || recent_.front().is_settled); recent_.pop_front()) {
        first_ = ++first_recent_;
        bytes_ -= sizeof(Entry) + recent_.front().row.attributes.size();
        if (!visit(recent_.front().row)) {
            return false;
        }
    }
    return true;
}

}  // namespace muster::trace
