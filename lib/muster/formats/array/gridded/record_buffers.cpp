#include <muster/formats/array/gridded/record_buffers.hpp>

namespace muster::formats {
namespace {

std::int64_t size_of_record(const Part& part) {
    return array::volume(part.box.shape) * static_cast<std::int64_t>(part.variable->type.size);
}

// 0 if its records are better read one by one.
std::int64_t longest_run(const Part& part, std::int64_t most_records) {
    constexpr std::int64_t good_read = std::int64_t{1} << 17U;
    if (!part.steps || !array::fits(part.box.shape, part.variable->type.size) || size_of_record(part) == 0) {
        return 0;
    }
    const std::int64_t length = std::min({most_records, std::ssize(*part.steps) - 1, good_read / size_of_record(part)});
    return length > 1 ? length : 0;
}

}  // namespace

std::int64_t RecordBuffers::share_room(Claim& claim, std::span<const FileParts> files) {
    // Longer runs are no quicker, and the shortest are worth more than the memory that can be spared.
    constexpr std::int64_t best = 64;
    constexpr std::int64_t short_run = 4;
    for (std::int64_t most_records = best; most_records > 1; most_records /= 2) {
        std::uint64_t cells = 0;
        std::uint64_t runs = 0;
        for (const FileParts& file : files) {
            runs += file.parts.size() * sizeof(Run);
            for (const Part& part : file.parts) {
                const std::int64_t length = longest_run(part, most_records);
                cells += length == 0 ? 0 : length * size_of_record(part);
            }
        }
        if (cells == 0) {
            break;
        }
        if (cells + runs <= (most_records > short_run ? claim.spare_room() : claim.room())) {
            claim.hold(cells + runs);
            return most_records;
        }
    }
    return 0;
}

RecordBuffers::RecordBuffers(const FileParts& file, std::int64_t most_records)
    : file_(&file), most_records_(most_records), runs_(most_records > 0 ? file.parts.size() : 0) {
    const array::Box* box = nullptr;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        if (const Part& part = file.parts[i]; longest_run(part, most_records) > 0) {
            box = box != nullptr && *box == part.box ? box : &part.box;
            runs_[i].box = box;
            runs_[i].steps = part.steps.get();
            runs_[i].element_size = part.variable->type.size;
        }
    }
}

bool RecordBuffers::read(std::size_t part, array::Step step, const array::View& into, const array::ReadAhead& ahead) {
    if (runs_.empty() || runs_[part].box == nullptr || !ahead.wanted->contains(*runs_[part].box)) {
        return false;
    }
    Run& run = runs_[part];
    const std::int64_t record = record_of(*run.steps, step);
    std::unique_lock lock(run.mutex);
    const bool is_past = record >= run.end;
    std::shared_ptr<const Descriptor> held;
    if (is_past) {
        // Only while most of what is read ahead gets used.
        const std::int64_t length = run.end - run.first;
        if (run.has_failed || 2 * run.reads <= length || record >= run.end + length) {
            run.first = record;
            run.end = record + 1;
            run.reads = 0;
            run.cells.clear();
        } else {
            // A small file is not opened again at all.
            constexpr std::uint64_t small_file = std::uint64_t{1} << 17U;
            held = file_->file->size() > small_file ? file_->file->hold() : nullptr;
            refill(part, record, ahead.cache);
        }
    } else if (record < run.first) {
        // Threads pass each other by a little. More than that is a new pass.
        if (record + most_records_ < run.first) {
            run.first = run.end = run.reads = 0;
        }
        return false;
    }
    ++run.reads;
    run.is_read_to_end = record + 1 == run.end;
    if (run.cells.empty()) {
        return false;
    }
    // Assigning to it takes no new memory, which would cost more than the copy.
    thread_local array::View from;
    from.element_size = run.element_size;
    from.box.shape = into.box.shape;
    from.strides.resize(into.box.axes());
    auto stride = static_cast<std::int64_t>(from.element_size);
    std::int64_t offset = 0;
    for (std::size_t axis = into.box.axes(); axis-- > 0;) {
        from.strides[axis] = stride;
        offset += (into.box.origin[axis] - run.box->origin[axis]) * stride;
        stride *= run.box->shape[axis];
    }
    from.data = run.cells.data() + (record - run.first) * stride + offset;
    copy(from, into);
    // Its turn comes only after all the other files', and each small record would be a wait for memory.
    constexpr std::int64_t cache_line = 64;
    for (std::int64_t at = 0; record + 1 < run.end && at < std::min(stride, 8 * cache_line); at += cache_line) {
        __builtin_prefetch(from.data - offset + stride + at, 0, 2);
    }
    lock.unlock();
    if (is_past && refilled_at_.exchange(record) != record) {
        refill_others(record, ahead.cache);
    }
    return true;
}

void RecordBuffers::refill(std::size_t part, std::int64_t record, array::TileCache* cache) {
    constexpr std::int64_t growth = 4;
    const Part& own = file_->parts[part];
    Run& run = runs_[part];
    const std::int64_t length =
        std::min({growth * (run.end - run.first), longest_run(own, most_records_), std::ssize(*own.steps) - record});
    run.first = record;
    run.end = record + length;
    run.reads = 0;
    run.is_read_to_end = false;
    try {
        own.read_records(record, length, run.cells, cache);
    } catch (const Error& /*error*/) {
        run.has_failed = true;
        run.cells = Bytes();
    }
}

// While the file is open. A part that another thread has is passed over, and that thread goes on to the next file.
void RecordBuffers::refill_others(std::int64_t record, array::TileCache* cache) {
    for (std::size_t part = 0; part < runs_.size(); ++part) {
        Run& run = runs_[part];
        const std::unique_lock lock(run.mutex, std::try_to_lock);
        if (lock && run.end == record && run.is_read_to_end && !run.has_failed && 2 * run.reads > run.end - run.first &&
            record < std::ssize(*run.steps)) {
            refill(part, record, cache);
        }
    }
}

}  // namespace muster::formats
