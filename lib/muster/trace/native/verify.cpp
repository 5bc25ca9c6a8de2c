#include <muster/trace/native/verify.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/scanner.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/codec/block_encoder.hpp>
#include <muster/trace/native/checkpoints.hpp>
#include <muster/trace/native/indexer.hpp>

namespace muster::trace::native {
namespace {

class Verifier {
public:
    Verifier(const Context& context, File& file)
        : file_(&file), quota_(quota_for_listing(context)), names_(context), stored_names_(context) {}

    void add(const container::Frame& frame) {
        const container::FrameType type = frame.header.type;
        const bool is_early = series_.empty() || !file_->is_ordered();
        if (has_catalogue_ || (type == definitions_frame && !is_early) ||
            (type == clock_frame && file_->is_ordered())) {
            malformed("a frame of type {} cannot come here", type);
        }
        if (type == definitions_frame) {
            decode_definitions(container::unpack(frame.payload()), indexer_.catalogue.definitions, &names_);
            file_->set_limits(indexer_.catalogue.definitions);
        } else if (type == clock_frame) {
            decode_clock(frame.payload(), frame.header.base, indexer_.catalogue);
        } else if (type == catalogue_frame) {
            compare_catalogue(frame);
        } else if (const SlicePointer slice = file_->decode(frame); type == block_frame) {
            add_block(*slice, frame.ref);
        } else {
            compare_checkpoint(*slice, frame.ref);
        }
    }

    void finish() {
        static_cast<void>(file_->read_catalogue());
        file_->index()->require_exactly(std::move(indexer_.entries));
    }

private:
    struct Series {
        std::pair<Time, Location> last{earliest_time, {}};
        OpenStates open;
    };

    [[nodiscard]] Location series_of(const Slice& slice) const {
        return file_->is_ordered() ? whole_file : slice.runs[0].location;
    }

    void add_block(const Slice& slice, const container::FrameRef& ref) {
        Series& series = series_[series_of(slice)];
        const std::pair before = series.last;
        for (const Run& run : slice.runs) {
            if (std::pair(slice.events[run.begin].time, run.location) < before) {
                malformed("a block starts before the previous one ends");
            }
            series.last = std::max(series.last, std::pair(slice.events[run.end - 1].time, run.location));
        }
        // Only a checkpoint needs them, and a file with so many may have no more.
        if (quota_.allows(series.open.weight())) {
            series.open.replay(slice);
        }
        indexer_.add_block(series_of(slice), ref,
                           facts_of(slice, (file_->reader().header().flags & contents_flag) != 0));
    }

    void compare_checkpoint(const Slice& stored, const container::FrameRef& ref) {
        const Location location = series_of(stored);
        std::span<const Summary::OfLocation> extents = indexer_.catalogue.summary.locations;
        if (location != whole_file) {
            extents = std::ranges::equal_range(extents, location, {}, &Summary::OfLocation::location);
        }
        quota_.require(series_[location].open.weight());
        const Slice truth = checkpoint_of(series_[location].open, extents);
        if (truth.events.size() != stored.events.size() ||
            truth.attribute_bytes.size() != stored.attribute_bytes.size() ||
            truth.first_time() != stored.first_time() ||
            encode_block(truth, 0).payload != encode_block(stored, 0).payload) {
            malformed("the checkpoint disagrees with the blocks before it");
        }
        indexer_.add_checkpoint(location, ref, stored.last_time());
    }

    void compare_catalogue(const container::Frame& frame) {
        Catalogue stored = decode_catalogue(container::unpack(frame.payload()), &stored_names_);
        stored.largest_block = indexer_.catalogue.largest_block;
        if (encode_catalogue(stored) != encode_catalogue(indexer_.catalogue)) {
            malformed("the catalogue disagrees with the frames before it");
        }
        Bytes value;
        put_frame_ref(value, frame.ref);
        indexer_.entries.add(catalogue_key, value);
        has_catalogue_ = true;
    }

    File* file_;
    Quota quota_;
    NameQuota names_;
    NameQuota stored_names_;
    Indexer indexer_;
    std::map<Location, Series> series_;
    bool has_catalogue_ = false;
};

}  // namespace

void verify(const Context& context, const InputPointer& input) {
    input->spool(context.tmpdir);
    const auto held = input->hold();
    File file(context, input);
    Verifier verifier(context, file);
    container::Scanner scanner(file.reader());
    for (container::Frame frame; scanner.next(frame);) {
        file.reader().decode(frame, [&] { verifier.add(frame); });
    }
    verifier.finish();
}

}  // namespace muster::trace::native
