#include <muster/formats/trace/otf2/module/write/spool.hpp>

#include <muster/base/fail.hpp>

namespace muster::formats::otf2 {

void Spool::make_room(Strand& grown) {
    in_memory_ += grown.tail.capacity() - std::exchange(grown.counted_, grown.tail.capacity());
    if (in_memory_ > context_->memory / 4) {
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
    if (!file_.is_open()) {
        file_ = Descriptor::scratch(context_->tmpdir);
    }
    file_.write_at(file_size_, strand.tail);
    strand.spilled_.emplace_back(file_size_, strand.tail.size());
    file_size_ += strand.tail.size();
    in_memory_ -= std::exchange(strand.counted_, 0);
    strand.tail = {};
}

bool Spool::Cursor::refill() {
    const std::size_t index = next_++;
    if (index >= strand_->spilled_.size()) {
        reader_ = index == strand_->spilled_.size() ? ByteReader(strand_->tail) : ByteReader();
        return !reader_.at_end();
    }
    const auto [offset, size] = strand_->spilled_[index];
    piece_.resize(size);
    if (spool_->file_.read_at(offset, piece_) != size) {
        fail(Fault::io, "{}: does not read back as it was written", spool_->file_.name());
    }
    reader_ = ByteReader(piece_);
    return true;
}

}  // namespace muster::formats::otf2
