#include <muster/formats/trace/chrome/common/records.hpp>

#include <algorithm>

namespace muster::formats::chrome {
namespace {

constexpr std::size_t block_bytes = 1U << 15U;
constexpr unsigned type_bits = 4;

std::size_t most_at_once(std::span<const RecordRun> runs) {
    std::vector<std::pair<trace::Time, bool>> changes;
    for (const RecordRun& run : runs) {
        changes.emplace_back(run.first, false);
        changes.emplace_back(run.last, true);
    }
    std::ranges::sort(changes);
    std::size_t open = 0;
    std::size_t most = 0;
    for (const auto& [time, closes] : changes) {
        most = std::max(most, closes ? --open : ++open);
    }
    return most;
}

}  // namespace

void RunWriter::add(const Record& record) {
    if (block_.empty() && run_.blocks.empty()) {
        run_.first = run_.last = record.time;
    }
    std::uint8_t* out = block_.extend(1 + 6 * max_varint_size);
    *out++ = static_cast<std::uint8_t>(static_cast<unsigned>(record.type) | unsigned{record.variant} << type_bits);
    out = store_varint(out, trace::distance(std::exchange(run_.last, record.time), record.time));
    out = store_varint(out, record.number);
    out = store_varint(out,
                       zigzag(static_cast<std::int64_t>(record.position - std::exchange(position_, record.position))));
    out = store_varint(out, record.track);
    out = store_varint(out, record.name);
    out = store_varint(out, record.payload.size());
    block_.resize(static_cast<std::size_t>(out - block_.data()));
    block_.append(record.payload);
    if (block_.size() >= block_bytes) {
        run_.blocks.push_back(store_->keep(block_));
        block_.clear();
    }
}

RecordRun RunWriter::finish() {
    if (!block_.empty()) {
        run_.blocks.push_back(store_->keep(block_));
    }
    return std::move(run_);
}

struct RunMerger::Cursor {
    const RecordRun* run;
    Record record;
    std::size_t next_block = 0;
    Bytes storage;
    ByteReader reader;

    bool advance(const BlockStore& store) {
        if (reader.at_end()) {
            if (next_block == run->blocks.size()) {
                return false;
            }
            reader = ByteReader(store.fetch(run->blocks[next_block++], storage));
        }
        const unsigned code = reader.get<std::uint8_t>();
        record.type = static_cast<Record::Type>(code & ((1U << type_bits) - 1));
        record.variant = static_cast<std::uint8_t>(code >> type_bits);
        record.time = wrapping_add(record.time, static_cast<std::int64_t>(reader.varint()));
        record.number = reader.varint();
        record.position += static_cast<std::uint64_t>(reader.signed_varint());
        record.track = id_by(run->tracks);
        record.name = id_by(run->names);
        record.payload = reader.blob();
        return true;
    }

    std::uint32_t id_by(const std::vector<std::uint32_t>& ids) {
        const auto id = static_cast<std::uint32_t>(reader.varint());
        return ids.empty() ? id : ids[id];
    }
};

RunMerger::RunMerger(const BlockStore& store, std::span<const RecordRun> runs) : store_(&store) {
    for (const RecordRun& run : runs) {
        unopened_.push_back(&run);
    }
    std::ranges::sort(unopened_, std::greater(), &RecordRun::first);
}

RunMerger::~RunMerger() = default;

const Record* RunMerger::next() {
    const auto is_later = [](const std::unique_ptr<Cursor>& a, const std::unique_ptr<Cursor>& b) {
        return a->record.time != b->record.time
                   ? a->record.time > b->record.time
                   : std::pair(a->record.order(), a->run) > std::pair(b->record.order(), b->run);
    };
    const auto push = [&](std::unique_ptr<Cursor> cursor) {
        heap_.push_back(std::move(cursor));
        std::ranges::push_heap(heap_, is_later);
    };
    if (current_ && !current_->advance(*store_)) {
        current_.reset();
    }
    while (true) {
        if (!heap_.empty() && (!current_ || is_later(current_, heap_.front()))) {
            std::ranges::pop_heap(heap_, is_later);
            std::unique_ptr<Cursor> overtaken = std::exchange(current_, std::move(heap_.back()));
            heap_.pop_back();
            if (overtaken) {
                push(std::move(overtaken));
            }
        }
        if (unopened_.empty() || (current_ && current_->record.time < unopened_.back()->first)) {
            return current_ ? &current_->record : nullptr;
        }
        auto cursor = std::make_unique<Cursor>(Cursor{.run = unopened_.back()});
        unopened_.pop_back();
        cursor->record.time = cursor->run->first;
        cursor->record.position = cursor->run->first_position;
        cursor->advance(*store_);
        push(std::move(cursor));
    }
}

// Groups are consecutive, so that ties still keep the order of the file.
std::size_t limit_overlap(BlockStore& store, std::vector<RecordRun>& runs, std::uint64_t memory) {
    const std::size_t fan_in = std::max<std::uint64_t>(memory / block_bytes, 8);
    while (most_at_once(runs) > fan_in) {
        std::vector<RecordRun> merged;
        for (std::span<RecordRun> rest = runs; !rest.empty();) {
            const std::span<RecordRun> group = rest.first(std::min(fan_in, rest.size()));
            RunMerger merger(store, group);
            RunWriter writer(store);
            while (const Record* record = merger.next()) {
                writer.add(*record);
            }
            merged.push_back(writer.finish());
            std::ranges::fill(group, RecordRun{});
            rest = rest.subspan(group.size());
        }
        runs = std::move(merged);
    }
    return most_at_once(runs) * block_bytes;
}

}  // namespace muster::formats::chrome
