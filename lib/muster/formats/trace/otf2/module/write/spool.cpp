#include <muster/formats/trace/otf2/module/write/spool.hpp>

namespace muster::formats::otf2 {

void Spool::make_room(Strand& grown) {
    claim_.hold(claim_.held() + grown.tail.capacity() - std::exchange(grown.counted_, grown.tail.capacity()));
    if (claim_.held() > claim_.room()) {
        for (Strand& strand : strands_) {
            spill(strand);
        }
    } else if (grown.tail.size() >= largest_piece) {
        spill(grown);
    }
}

void Spool::spill(Strand& strand) {
    if (strand.tail.empty()) {
        return;
    }
    strand.spilled_.push_back(store_.append(strand.tail));
    claim_.hold(claim_.held() - std::exchange(strand.counted_, 0));
    strand.tail = {};
}

bool Spool::Cursor::refill() {
    const std::size_t index = next_++;
    if (index >= strand_->spilled_.size()) {
        reader_ = index == strand_->spilled_.size() ? ByteReader(strand_->tail) : ByteReader();
        return !reader_.at_end();
    }
    piece_.resize(strand_->spilled_[index].size);
    spool_->store_.read(strand_->spilled_[index].offset, piece_);
    reader_ = ByteReader(piece_);
    return true;
}

}  // namespace muster::formats::otf2
