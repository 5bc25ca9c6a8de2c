#include <muster/formats/trace/mpe/clog2/block_writer.hpp>

namespace muster::formats::clog2 {
namespace {

constexpr std::size_t block_size = 65536;
constexpr double end_of_log_seconds = 1e8;

// MPE's readers go by the order of the values, and not by their titles.
std::string preamble_of(const Totals& totals, std::uint64_t table_offset) {
    constexpr std::uint64_t unit = std::uint64_t{1} << 30U;
    std::string text = fmt::format(
        "CLOG-02.44|is_big_endian=|TRUE |is_finalzed=|TRUE |block_size=|{}|num_buffered_blocks=|128|"
        "max_comm_world_size=|{}|max_thread_count=|{}|known_eventID_start=|0|user_eventID_start=|{}|"
        "known_solo_eventID_start=|-10|user_solo_eventID_start=|{}|known_stateID_count=|{}|user_stateID_count=|{}|"
        "known_solo_eventID_count=|2|user_solo_eventID_count=|{}|commtable_fptr=|{}|{}|{}|",
        block_size, totals.world_size, totals.threads, first_user_event, first_user_point, first_user_state,
        totals.user_states, totals.user_points, table_offset / unit, unit, table_offset % unit);
    std::ranges::replace(text, '|', '\0');
    text.resize(preamble_size);
    return text;
}

}  // namespace

BlockWriter::BlockWriter(const Context& context, OutputFile& output)
    : output_(&output), store_(context), block_(block_size) {
    if (output.is_seekable()) {
        output.write(ByteView(block_).first(preamble_size));
    }
}

NewRecord BlockWriter::append(Type type, double seconds, std::int32_t comm, std::int32_t rank, std::int32_t thread) {
    const NewRecord record(block_.data() + used_);
    used_ += record_sizes[static_cast<std::size_t>(type)];
    store(record.at(0), byte_swapped(std::bit_cast<std::uint64_t>(seconds)));
    record.numbers({comm, rank, thread, static_cast<std::int32_t>(type)}, sizeof seconds);
    return record;
}

NewRecord BlockWriter::add(Type type, double seconds, std::int32_t comm, std::int32_t rank, std::int32_t thread) {
    if (used_ + record_sizes[static_cast<std::size_t>(type)] + header_size >= block_size) {
        end_block(Type::end_block, seconds);
    }
    return append(type, seconds, comm, rank, thread);
}

void BlockWriter::end_block(Type type, double seconds) {
    append(type, seconds, world_id, 0, 0);
    if (output_->is_seekable()) {
        output_->write(block_);
    } else {
        store_.append(block_);
    }
    std::ranges::fill(block_, 0);
    used_ = 0;
    ++blocks_;
}

void BlockWriter::finish(const Totals& totals, ByteView table) {
    end_block(Type::end_log, end_of_log_seconds);
    const std::string preamble = preamble_of(totals, preamble_size + blocks_ * block_size);
    if (output_->is_seekable()) {
        output_->flush();
        output_->write_at(0, as_bytes(preamble));
    } else {
        output_->write(as_bytes(preamble));
        store_.copy_to(*output_, {.size = store_.size()});
    }
    output_->write(table);
}

}  // namespace muster::formats::clog2
