#include <muster/trace/native/source.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/merge/recovery.hpp>
#include <muster/trace/native/block_streams.hpp>
#include <muster/trace/native/layout.hpp>
#include <muster/trace/native/salvage.hpp>

#include <algorithm>

namespace muster::trace::native {
namespace {

// A whole read of one series goes front to back, and so verifies the frames between the blocks too.
std::unique_ptr<BlockFeed> feed_for(const File& file, Location series, const Window& window, bool only_series) {
    if (only_series && window.is_everything() && (window.only.is_all() || !file.is_ordered()) && !file.is_rebuilt()) {
        return scan_blocks(file, container::Scanner(file.reader()));
    }
    return seek_blocks(file, series, window);
}

class OrderedSource : public Source {
public:
    OrderedSource(std::unique_ptr<File> file, const Catalogue& catalogue)
        : file_(std::move(file)), extent_(catalogue.summary.total()), largest_block_(catalogue.largest_block) {}

    std::vector<Lane> lanes(const Window& window) override {
        return {{.first = std::min(extent_.first, extent_.last),
                 .last = extent_.last,
                 .memory = largest_block_,
                 .has_large_slices = true,
                 .open = [this, window](std::size_t) {
                     return stream_ordered(*file_, feed_for(*file_, whole_file, window, true), largest_block_);
                 }}};
    }

private:
    std::unique_ptr<File> file_;
    Extent extent_;
    std::size_t largest_block_;
};

class PipeSource : public Source {
public:
    PipeSource(const Context& context, std::unique_ptr<File> file, Definitions& definitions) : file_(std::move(file)) {
        NameQuota quota(context);
        container::Scanner scanner(file_->reader());
        container::Frame frame;
        bool has_frame = file_->scan(scanner, frame);
        for (; has_frame && frame.header.type == definitions_frame; has_frame = file_->scan(scanner, frame)) {
            file_->reader().decode(
                frame, [&] { decode_definitions(container::unpack(frame.payload()), definitions, &quota); });
        }
        file_->set_limits(definitions);
        feed_ = scan_blocks(*file_, std::move(scanner), has_frame ? std::optional(std::move(frame)) : std::nullopt);
    }

    std::vector<Lane> lanes(const Window&) override {
        constexpr std::size_t large_slice = (std::size_t{1} << 18U) * typical_event_bytes;
        if (!feed_) {
            fail(Fault::usage, "{}: is a pipe, and cannot be read twice", file_->reader().name());
        }
        return {{.memory = large_slice, .has_large_slices = true, .open = [this](std::size_t) {
                     return stream_ordered(*file_, std::move(feed_), large_slice);
                 }}};
    }

private:
    std::unique_ptr<File> file_;
    std::unique_ptr<BlockFeed> feed_;
};

// What an event takes in a slice, without attributes.
std::size_t plain_bytes_each(const Summary& summary) {
    std::uint64_t detailed = 0;
    for (const Kind kind : {Kind::send, Kind::recv, Kind::collective, Kind::counter, Kind::flow}) {
        detailed += summary.kinds[static_cast<std::size_t>(kind)];
    }
    return sizeof(Event) + sizeof(Detail) * detailed / std::max<std::uint64_t>(summary.total().events, 1);
}

class RawSource : public Source {
public:
    // Turns the catalogue's summary into corrected times, and records the corrections in its definitions.
    RawSource(std::unique_ptr<File> file, Catalogue& catalogue, Account& account)
        : file_(std::move(file)),
          largest_block_(catalogue.largest_block),
          plain_event_bytes_(plain_bytes_each(catalogue.summary)) {
        std::vector<Correction>& corrections = catalogue.definitions.corrections;
        for (auto& [rank, points] : catalogue.clocks) {
            const auto [least, most] = std::ranges::minmax(points, {}, &ClockPoint::offset);
            corrections.push_back({.method = Correction::Method::measured,
                                   .rank = rank,
                                   .least = least.offset,
                                   .most = most.offset,
                                   .count = points.size()});
            clocks_.emplace(rank, ClockMap(std::move(points)));
        }
        for (auto& [location, extent] : catalogue.summary.locations) {
            if (const std::uint64_t held = correct(location, extent)) {
                corrections.push_back({.method = Correction::Method::held, .rank = location.rank, .count = held});
                account.omit(
                    "its clock measurements would set events back, so those are held at their predecessor's time");
            }
        }
        locations_ = catalogue.summary.locations;
    }

    std::vector<Lane> lanes(const Window& window) override {
        if (window.is_everything() && locations_.size() != 1 && !file_->is_rebuilt()) {
            file_->scan_all_but_blocks();
        }
        std::vector<Lane> lanes;
        for (const auto& [location, extent] : locations_) {
            if (window.ranks.contains(location.rank) && extent.first <= window.last) {
                // Packed columns take about a fifth of a slice, but attributes all their bytes. A lane's cost counts
                // three times.
                const std::size_t plain = std::min<std::uint64_t>(
                    largest_block_, std::min(extent.events, usual_block_events) * plain_event_bytes_);
                lanes.push_back(
                    {.first = extent.first,
                     .last = extent.last,
                     .memory = plain / 8 + (largest_block_ - plain) / 3 + Lane::least_events * typical_event_bytes,
                     .open = [this, at = location, stored = in_stored_times(window, location)](std::size_t events) {
                         return std::make_unique<RawStream>(
                             *file_, feed_for(*file_, at, stored, locations_.size() == 1), at, clock_of(at), events);
                     }});
            }
        }
        return lanes;
    }

    void correct(Slice& slice) const {
        for (const Run& run : slice.runs) {
            if (Time floor = earliest_time; const ClockMap* clock = clock_of(run.location)) {
                apply_clock(*clock, slice, run, floor);
            }
        }
    }

private:
    [[nodiscard]] const ClockMap* clock_of(Location location) const {
        const auto found = clocks_.find(location.rank);
        return found == clocks_.end() ? nullptr : &found->second;
    }

    [[nodiscard]] Window in_stored_times(const Window& window, Location location) const {
        Window stored{.first = window.first, .last = window.last, .with_open_states = window.with_open_states};
        const ClockMap* clock = clock_of(location);
        if (clock != nullptr && !clock->keeps_order()) {
            return {};  // Where an event is held depends on all before it.
        }
        if (clock != nullptr && window.first != earliest_time) {
            stored.first = clock->first_reaching(window.first);
        }
        if (clock != nullptr && window.last != latest_time) {
            stored.last = clock->first_reaching(window.last + 1);
        }
        return stored;
    }

    // Returns how many events are held.
    std::uint64_t correct(Location location, Extent& extent) const {
        const ClockMap* clock = clock_of(location);
        if (clock == nullptr) {
            return 0;
        }
        extent.first = clock->map(extent.first);
        extent.last = clock->map(extent.last);
        if (clock->keeps_order()) {
            return 0;
        }
        RawStream stream(*file_, seek_blocks(*file_, location, {}), location, clock, block::max_events);
        while (const SliceTask task = stream.next()) {
            extent.last = task()->last_time();
        }
        return stream.held();
    }

    std::unique_ptr<File> file_;
    static constexpr std::uint64_t usual_block_events = 4096;

    std::size_t largest_block_;
    std::size_t plain_event_bytes_;
    std::map<Rank, ClockMap> clocks_;
    std::vector<Summary::OfLocation> locations_;
};

class PatchedSource : public Source {
public:
    PatchedSource(std::unique_ptr<Source> source, Slice added) : source_(std::move(source)), added_(std::move(added)) {}

    std::vector<Lane> lanes(const Window& window) override {
        std::vector<Lane> lanes = source_->lanes(window);
        lanes.push_back(lane_of(added_));
        return lanes;
    }

private:
    std::unique_ptr<Source> source_;
    Slice added_;
};

// The same file with the size that it has now, which a running job's log has outgrown since it was listed.
InputPointer looked_at_again(const InputPointer& input) {
    const FileStatus status = status_of(input->name());
    return status.type == FileStatus::Type::regular && status.identity == input->identity() &&
                   status.size > input->size()
               ? std::make_shared<InputFile>(input->name())
               : input;
}

}  // namespace

bool recognise(ByteView head) { return container::looks_like(container::FileKind::trace, head); }

Part open(const Context& context, const InputPointer& input, bool as_it_comes) {
    return *open_unless_large(context, input, as_it_comes, UINT64_MAX);
}

std::optional<Part> open_unless_large(const Context& context, const InputPointer& input, bool as_it_comes,
                                      std::uint64_t most_bytes) {
    // A pipe cannot be opened again.
    most_bytes = input->is_pipe() ? UINT64_MAX : most_bytes;
    const auto held = input->hold();
    std::optional<journal::Snapshot> journal;
    if (context.salvage) {
        input->spool(context.tmpdir);
        journal = journal::Snapshot::beside(input->name());
    }
    auto file = std::make_unique<File>(context, context.salvage ? looked_at_again(input) : input, context.salvage);
    Part part{.name = input->name(), .format = "mtr", .is_merged = file->is_ordered()};
    // What the survey does not meet, `File::scan` names when the events are read.
    part.account.close();
    if (input->is_pipe() && as_it_comes && file->is_ordered()) {
        part.source = std::make_unique<PipeSource>(context, std::move(file), part.definitions);
        return part;
    }
    input->spool(context.tmpdir);
    part.is_seekable = true;
    Salvage found;
    if (context.salvage) {
        const container::Reader& reader = file->reader();
        const bool goes_on = journal && !file->is_ordered() &&
                             journal->continues(reader.header().file_id, input->size(), reader.file().size());
        found = salvage(context, *file, goes_on ? &*journal : nullptr);
    } else if (std::optional<Catalogue> stored = file->read_catalogue_up_to(most_bytes)) {
        found.catalogue = std::move(*stored);
    } else {
        return std::nullopt;
    }
    auto& [catalogue, leaves, rest] = found;
    part.is_merged = file->is_ordered();
    if (file->is_ordered()) {
        part.source = std::make_unique<OrderedSource>(std::move(file), catalogue);
    } else {
        auto raw = std::make_unique<RawSource>(std::move(file), catalogue, part.account);
        raw->correct(leaves);
        raw->correct(rest);
        part.source = std::move(raw);
    }
    for (Slice* added : {&leaves, &rest}) {
        if (!added->empty()) {
            part.source = std::make_unique<PatchedSource>(std::move(part.source), std::move(*added));
        }
    }
    part.states_job = !part.is_merged && catalogue.definitions.job_size > 0;
    part.definitions = std::move(catalogue.definitions);
    part.summary = std::move(catalogue.summary);
    return part;
}

}  // namespace muster::trace::native
