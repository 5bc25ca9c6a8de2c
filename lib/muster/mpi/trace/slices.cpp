#include <muster/mpi/trace/slices.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/container/section.hpp>
#include <muster/mpi/trace/backlog.hpp>
#include <muster/mpi/trace/slice_wire.hpp>
#include <muster/trace/merge/merge.hpp>
#include <muster/trace/native/checkpoints.hpp>
#include <muster/trace/native/file_writer.hpp>
#include <muster/trace/native/layout.hpp>

#include <map>

namespace muster::mpi {
namespace {

namespace native = trace::native;

constexpr std::size_t samples_per_slice = 32;

// What all processes have of one slice, or of the checkpoint before it.
struct Delivery {
    std::vector<trace::SlicePointer> storage;
    std::vector<trace::Segment> segments;

    void add(trace::SlicePointer slice) { append_segments(segments, *storage.emplace_back(std::move(slice))); }
};

// What the index needs of a frame.
struct Entry {
    container::FrameRef ref;
    bool is_checkpoint = false;
    trace::Extent extent;
    std::uint64_t slice_bytes = 0;
    std::optional<native::BlockContents> contents;
};

struct Sealed {
    std::vector<container::SealedFrame> frames;
    std::vector<Entry> entries;
};

// How large the frames have come out, by which all processes space the checkpoints alike.
struct Sizes {
    std::uint64_t blocks = 0;
    std::uint64_t block_bytes = 0;
    std::uint64_t checkpoint_cost = 0;
};

class Rounds {
public:
    Rounds(Group& group, const SharedTrace& trace, SharedFrames& file, native::Indexer& indexer)
        : group_(&group),
          trace_(&trace),
          file_(&file),
          indexer_(&indexer),
          backlog_(group.context(), trace.read()),
          slice_bytes_(trace::merged_slice_bytes(group.context(), trace.definitions().locations.size())),
          claim_(group.context()),
          slices_each_(claim_.hold_some(4 * slice_bytes_, 1, 8 * thread_count(group.context()))),
          sizes_{.blocks = 1,
                 .block_bytes = slice_bytes_ / 16,
                 .checkpoint_cost = 8 * trace.definitions().locations.size()} {}

    void run() {
        for (Cut horizon; horizon != Cut::past_everything();) {
            horizon = std::ranges::min(group_->all_gather(backlog_.fill(slices_each_ * slice_bytes_)));
            write(seal(trade(choose_cuts(horizon))));
        }
        if (const std::uint64_t expected = trace_->summary().total().events; group_->is_root() && events_ != expected) {
            fail(Fault::damaged, "the inputs hold {} events, and had said {}", events_, expected);
        }
    }

private:
    // Twice a slice's place in the round, and one less for the checkpoint before it.
    using Deliveries = std::map<std::uint64_t, Delivery>;

    std::vector<Cut> choose_cuts(const Cut& horizon) {
        Bytes own;
        for (const Cut& cut : backlog_.sample(horizon, slice_bytes_ / samples_per_slice)) {
            put(own, cut);
        }
        std::vector<Cut> samples;
        for (const Bytes& bytes : group_->share(std::move(own))) {
            for (ByteReader reader(bytes); !reader.at_end();) {
                samples.push_back(reader.get<Cut>());
            }
        }
        std::ranges::sort(samples);
        // The same number for each process, if there are enough.
        const auto processes = static_cast<std::size_t>(group_->size());
        std::size_t count = std::max<std::size_t>((samples.size() + samples_per_slice / 2) / samples_per_slice, 1);
        count = count < processes ? count : (count + processes / 2) / processes * processes;
        std::vector<Cut> cuts;
        for (std::size_t slice = 1; slice < count; ++slice) {
            cuts.push_back(samples[slice * samples.size() / count]);
        }
        cuts.push_back(horizon);
        return cuts;
    }

    Deliveries trade(const std::vector<Cut>& cuts) {
        Deliveries own;
        Deliveries others;
        const auto owner_of = [&](std::uint64_t key) {
            return static_cast<int>(key / 2 * group_->size() / cuts.size());
        };
        for (std::uint64_t key = 0; key < 2 * cuts.size(); key += 2) {
            Deliveries& side = owner_of(key) == group_->rank() ? own : others;
            if (++slices_since_checkpoint_ * sizes_.block_bytes / sizes_.blocks >
                native::checkpoint_gap(sizes_.checkpoint_cost)) {
                side[key].add(std::make_shared<trace::Slice>(backlog_.checkpoint()));
                slices_since_checkpoint_ = 0;
            }
            side[key + 1].segments = backlog_.take(cuts[key / 2]);
        }

        std::vector<std::pair<const std::uint64_t, Delivery>*> parcels;
        std::ranges::transform(others, std::back_inserter(parcels), [](auto& entry) { return &entry; });
        std::vector<Bytes> packed(parcels.size());
        parallel_for(group_->context(), parcels.size(),
                     [&](std::size_t i) { put_segments(packed[i], parcels[i]->second.segments); });
        std::vector<Bytes> outgoing(group_->size());
        for (std::size_t i = 0; i < parcels.size(); ++i) {
            if (!packed[i].empty()) {
                put_varint(outgoing[owner_of(parcels[i]->first)], parcels[i]->first);
                put_blob(outgoing[owner_of(parcels[i]->first)], packed[i]);
            }
        }
        incoming_ = group_->exchange(std::move(outgoing));
        return own;
    }

    Sealed seal(Deliveries deliveries) {
        std::map<std::uint64_t, std::vector<ByteView>> arrived;
        for (const Bytes& message : incoming_) {
            for (ByteReader reader(message); !reader.at_end();) {
                const std::uint64_t key = reader.varint();
                arrived[key].push_back(reader.blob());
            }
        }
        std::vector<std::pair<const std::uint64_t, Delivery>*> jobs;
        for (auto& entry : deliveries) {
            jobs.push_back(&entry);
            arrived.try_emplace(entry.first);
        }
        std::vector<Sealed> results(jobs.size());
        parallel_for(group_->context(), jobs.size(), [&](std::size_t i) {
            auto& [key, delivery] = *jobs[i];
            for (const ByteView bytes : arrived.at(key)) {
                for (ByteReader reader(bytes); !reader.at_end();) {
                    delivery.add(get_slice(reader));
                }
            }
            results[i] = seal_slice(gather(std::exchange(delivery.segments, {})), key % 2 == 0);
            delivery.storage.clear();
        });
        Sealed all;
        for (Sealed& result : results) {
            std::ranges::move(result.frames, std::back_inserter(all.frames));
            std::ranges::move(result.entries, std::back_inserter(all.entries));
        }
        return all;
    }

    [[nodiscard]] Sealed seal_slice(const trace::Slice& slice, bool is_checkpoint) const {
        const int level = group_->context().level;
        Sealed sealed;
        if (slice.empty()) {
            return sealed;
        }
        if (!is_checkpoint) {
            for (native::PreparedBlock& block : native::prepare_blocks(slice, true, level)) {
                sealed.frames.push_back(std::move(block.frame));
                sealed.entries.push_back({.extent = block.facts.summary.total(),
                                          .slice_bytes = block.facts.slice_bytes,
                                          .contents = block.facts.contents});
            }
        } else if (native::SealedCheckpoint checkpoint = native::seal_checkpoint(slice, level); checkpoint.frame) {
            sealed.frames.push_back(std::move(*checkpoint.frame));
            sealed.entries.push_back(
                {.is_checkpoint = true, .extent = {.last = slice.last_time()}, .slice_bytes = checkpoint.cost});
        }
        return sealed;
    }

    void write(Sealed sealed) {
        const std::vector<container::FrameRef> refs = file_->append(sealed.frames);
        Bytes entries;
        for (std::size_t i = 0; i < refs.size(); ++i) {
            sealed.entries[i].ref = refs[i];
            put(entries, sealed.entries[i]);
        }
        for (const Bytes& bytes : group_->share(std::move(entries))) {
            for (ByteReader reader(bytes); !reader.at_end();) {
                learn(reader.get<Entry>());
            }
        }
        group_->context().progress(events_, trace_->summary().total().events);
    }

    void learn(const Entry& entry) {
        if (entry.is_checkpoint) {
            sizes_.checkpoint_cost = entry.slice_bytes;
        } else {
            ++sizes_.blocks;
            sizes_.block_bytes += entry.ref.payload_size;
            events_ += entry.extent.events;
        }
        if (group_->is_root() && entry.is_checkpoint) {
            indexer_->add_checkpoint(native::whole_file, entry.ref, entry.extent.last);
        } else if (group_->is_root()) {
            indexer_->list_block(native::whole_file, entry.ref, entry.extent, entry.slice_bytes, entry.contents);
        }
    }

    Group* group_;
    const SharedTrace* trace_;
    SharedFrames* file_;
    native::Indexer* indexer_;
    Backlog backlog_;
    std::size_t slice_bytes_;
    /// A slice is read, sent, received and merged.
    Claim claim_;
    std::size_t slices_each_;
    Sizes sizes_;
    std::uint64_t slices_since_checkpoint_ = 0;
    std::uint64_t events_ = 0;
    std::vector<Bytes> incoming_;
};

}  // namespace

void merge_by_slices(Group& group, const SharedTrace& trace, SharedOutput& output) {
    const int level = group.context().level;
    native::Indexer indexer;
    std::optional<container::Writer> writer;
    if (group.is_root()) {
        indexer.catalogue = {.definitions = trace.definitions(), .summary = trace.summary()};
        writer.emplace(output.file(), container::FileKind::trace, native::ordered_flag | native::contents_flag);
        native::DefinitionsMark nothing;
        writer->append(container::seal(native::definitions_frame,
                                       container::pack(encode_definitions(trace.definitions(), nothing), level)));
    }
    SharedFrames::write_all(group, output, writer ? &*writer : nullptr, Writing::independent,
                            [&](SharedFrames& file) { Rounds(group, trace, file, indexer).run(); });
    if (writer) {
        indexer.finish(*writer, level);
    }
}

}  // namespace muster::mpi
