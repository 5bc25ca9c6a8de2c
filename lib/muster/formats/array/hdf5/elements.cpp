#include <muster/formats/array/hdf5/elements.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/flat/stored_source.hpp>
#include <muster/formats/array/gridded/deflated_elements.hpp>
#include <muster/formats/array/hdf5/filters.hpp>

#include <atomic>
#include <set>

namespace muster::formats::hdf5 {

struct Holdings {
    explicit Holdings(const Context& given) : context(within_task(given)), places(given), chunks(given) {}

    Context context;
    /// Those that the surveys found.
    Store places;
    ChunkKeeper chunks;
    bool is_lazy = false;
};

struct Description {
    protocol::Dataset dataset;
    protocol::Storage::Layout layout;
    protocol::Filters filters;
    /// The survey found where all its chunks are.
    bool is_located;
    std::shared_ptr<Holdings> holdings;
};

namespace {

using array::Box;
using array::Coords;
using array::ReadAhead;
using array::View;
using protocol::Place;
using Layout = protocol::Storage::Layout;

// What was lost of a dataset. Each box is reported once, however often it is read.
class LostBoxes {
public:
    explicit LostBoxes(const Context& context) : context_(&context) {}

    [[nodiscard]] bool has(const Box& box) {
        const std::scoped_lock lock(mutex_);
        return boxes_.contains(box);
    }

    void add(const Box& box, const Error& error, const std::string& kept) {
        const std::scoped_lock lock(mutex_);
        if (!boxes_.contains(box)) {
            context_->salvage_or_throw(error, kept);
            boxes_.insert(box);
        }
    }

private:
    const Context* context_;
    std::mutex mutex_;
    std::set<Box> boxes_;
};

// What few datasets have.
struct ViewState {
    const Context* context;
    protocol::ViewSources sources;
    std::mutex mutex;
    std::set<std::string_view> reported;
};

class DatasetElements final : public DeflatedElements {
public:
    DatasetElements(const Context& context, std::shared_ptr<const RemoteFile> file,
                    std::shared_ptr<const Description> description, std::uint64_t address, Bytes cells,
                    protocol::ViewSources sources)
        : file_(std::move(file)),
          description_(std::move(description)),
          address_(address),
          cells_(std::move(cells)),
          lost_(context.salvage ? std::make_unique<LostBoxes>(context) : nullptr),
          view_(dataset().is_virtual ? new ViewState{.context = &context, .sources = std::move(sources)} : nullptr) {}

    void read(const View& into, const ReadAhead& ahead) const override {
        if (view_) {
            report_lacking_sources(into.box);
        }
        const std::size_t size = element_size();
        const gridded::Datatype::Padding padding = dataset().padding;
        if (dataset().stored.type.kind != array::Kind::characters || padding == gridded::Datatype::Padding::nulls ||
            (size == 1 && padding == gridded::Datatype::Padding::null_terminated)) {
            read_as_stored(into, ahead);
            return;
        }
        // The model pads all texts with NULs.
        Bytes room;
        const View texts = View::in(room, size, into.box);
        read_as_stored(texts, ahead);
        for (ByteSpan rest = room; !rest.empty(); rest = rest.subspan(size)) {
            std::ranges::fill(rest.first(size).subspan(gridded::without_padding(rest.first(size), padding).size()), 0);
        }
        copy(texts, into);
    }

    [[nodiscard]] std::span<const FileIdentity> other_files() const override {
        return view_ ? view_->sources.files : std::span<const FileIdentity>();
    }
    [[nodiscard]] std::uint64_t size_of_other_files() const override { return view_ ? view_->sources.size : 0; }

    [[nodiscard]] Coords grain() const override {
        if (description_->layout != Layout::chunked) {
            return {};
        }
        const bool is_plain = filters().are_none() && description_->is_located &&
                              array::cell_count(dataset().shape, dataset().chunk) <= protocol::page_length;
        return is_plain ? Coords() : dataset().chunk;
    }

    [[nodiscard]] Coords deflated_shape() const override { return is_deflated() ? dataset().chunk : Coords(); }

    [[nodiscard]] std::optional<Bytes> deflated_chunk(const array::WantedChunk& wanted) const override try {
        const Coords& chunk = dataset().chunk;
        const auto is_multiple = [](std::int64_t index, std::int64_t length) { return index % length == 0; };
        if (!is_deflated() || wanted.shape != chunk || !wanted.cells.lies_in(dataset().shape) ||
            !std::ranges::equal(wanted.cells.origin, chunk, is_multiple)) {
            return std::nullopt;
        }
        const Place place = place_of(array::cell_position(Box::whole(dataset().shape), chunk, wanted.cells.origin));
        // One that is no smaller than its values may have been deflated at level 0.
        if (place.state != Place::State::stored || place.skipped_filters != 0 || place.size >= dataset().chunk_size()) {
            return std::nullopt;
        }
        Bytes raw;
        fetch(place.address, place.size, raw);
        if (wanted.cells.shape == chunk) {
            check_inflates(raw);
        } else if (!is_padded_as(wanted, raw)) {
            return std::nullopt;
        }
        return raw;
    } catch (const Malformed& /*cause*/) {
        return std::nullopt;
    }

private:
    // Numbers in their native form, shuffled and deflated. A salvage must see every read.
    [[nodiscard]] bool is_deflated() const {
        using enum protocol::Filter;
        const std::vector<protocol::Filter>& applied = filters().in_order;
        return description_->layout == Layout::chunked && !lost_ && !view_ && filters().are_known &&
               !dataset().stored.type.is_text() && !array::needs_normalising(dataset().stored) &&
               (std::ranges::equal(applied, std::array{shuffle, deflate}) ||
                (element_size() == 1 && std::ranges::equal(applied, std::array{deflate})));
    }

    // The shuffle cannot fail, and is not undone.
    void check_inflates(ByteView raw) const {
        static const protocol::Filters only_deflate{.in_order = {protocol::Filter::deflate}};
        Bytes planes;
        planes.resize(dataset().chunk_size());
        undo_filters(only_deflate, 0, raw, element_size(), planes);
    }

    // What lies past the output's end may be a halo, or whatever the writer had in its memory.
    [[nodiscard]] bool is_padded_as(const array::WantedChunk& wanted, ByteView raw) const {
        const Box box{.origin = wanted.cells.origin, .shape = wanted.shape};
        Bytes found;
        Bytes due;
        const View stored = View::in(found, element_size(), box);
        const View padded = View::in(due, element_size(), box);
        undo_filters(filters(), 0, raw, element_size(), found);
        fill(padded, wanted.padding);
        copy(stored.part(wanted.cells), padded.part(wanted.cells));
        return as_text(found) == as_text(due);
    }

    [[nodiscard]] const protocol::Dataset& dataset() const { return description_->dataset; }
    [[nodiscard]] const protocol::Filters& filters() const { return description_->filters; }
    [[nodiscard]] Holdings& holdings() const { return *description_->holdings; }
    [[nodiscard]] std::size_t element_size() const { return dataset().stored.type.size; }

    void report_lacking_sources(const Box& box) const {
        const std::scoped_lock lock(view_->mutex);
        for (const auto& [bounds, cause] : view_->sources.lacking) {
            if (bounds.meets(box) && !view_->reported.contains(cause)) {
                view_->context->salvage_or_throw(
                    {Fault::damaged,
                     fmt::format("{}: the virtual dataset '{}' lacks a source: {}", file_->input().name(),
                                 dataset().path, cause),
                     "sources are looked for beside the view, and in the folders of HDF5_VDS_PREFIX"},
                    fmt::format("its cells in {} are filled with {}", to_text(bounds),
                                dataset().blank.empty() ? "zeros" : "the fill value"));
                view_->reported.insert(cause);
            }
        }
    }

    void read_as_stored(const View& into, const ReadAhead& ahead) const {
        if (into.box.lies_in(dataset().shape)) {
            read_inside(into, ahead);
            return;
        }
        fill(into, dataset().blank);
        if (const Box whole = Box::whole(dataset().shape); whole.meets(into.box) && !whole.empty()) {
            read_inside(into.part(intersection(whole, into.box)), ahead);
        }
    }

    void read_inside(const View& into, const ReadAhead& ahead) const {
        if (into.box.empty()) {
            return;
        }
        const Box whole = Box::whole(dataset().shape);
        switch (description_->layout) {
            case Layout::kept:
                copy(View::dense(cells_.data(), element_size(), whole).part(into.box), into);
                break;
            case Layout::contiguous:
                read_or_salvage(into.box, into, [&] { read_plain(address_, whole, into); });
                break;
            case Layout::opaque:
                read_or_salvage(into.box, into, [&] { file_->read(dataset(), into); });
                break;
            case Layout::chunked:
                if (are_small_records(into) && read_records(into)) {
                    break;
                }
                array::for_each_cell(whole, dataset().chunk, into.box, [&](const Box& cell, std::int64_t position) {
                    const View part = into.part(intersection(cell, into.box));
                    read_or_salvage(cell, part, [&] { read_chunk(cell, position, part, ahead); });
                });
        }
    }

    // `into` lies in `box`, all of which is lost if `read` meets damage.
    template <class Read>
    void read_or_salvage(const Box& box, const View& into, const Read& read) const {
        try {
            if (!lost_ || !lost_->has(box)) {
                read();
                return;
            }
        } catch (const Malformed& cause) {
            salvage_or_throw(box,
                             Error(Fault::damaged, fmt::format("{}: cannot read {} of '{}': {}", file_->input().name(),
                                                               to_text(box), dataset().path, cause.what())));
        } catch (const Error& error) {
            salvage_or_throw(box, error);
        }
        fill(into, dataset().blank);
    }

    void salvage_or_throw(const Box& box, const Error& error) const {
        if (!lost_) {
            throw Error(error);
        }
        lost_->add(box, error,
                   fmt::format("{} of '{}' is filled with {}", to_text(box), dataset().path,
                               dataset().blank.empty() ? "zeros" : "its fill value"));
    }

    // `box` is stored in C order at `address`.
    void read_plain(std::uint64_t address, const Box& box, const View& into) const {
        read_stored(file_->input(), address, dataset().stored, box, into);
    }

    [[nodiscard]] Place place_of(std::int64_t position) const {
        Place place;
        if (filters().are_known) {
            find_places(position, {&place, 1});
        }
        return place;
    }

    void find_places(std::int64_t position, std::span<Place> places) const {
        if (const std::uint64_t address = description_->is_located ? address_ : locate_late(); address != no_places) {
            holdings().places.read(address + position * sizeof(Place), bytes_in(places));
        } else {
            std::ranges::generate(places, [&] { return file_->locate(dataset(), position++); });
        }
    }

    // What a lazy survey left out. Two threads may both ask, and get the same.
    [[nodiscard]] std::uint64_t locate_late() const {
        if (!holdings().is_lazy) {
            return no_places;
        }
        if (late_places_ == not_asked) {
            std::vector<Place> places = file_->locate_all(dataset());
            const bool has_all = std::ssize(places) == array::cell_count(dataset().shape, dataset().chunk);
            late_places_ = has_all ? holdings().places.append(bytes_in(places)).offset : no_places;
        }
        return late_places_;
    }

    // Whether `into` is several whole records, each of which is one small chunk. netCDF makes them so by default.
    [[nodiscard]] bool are_small_records(const View& into) const {
        constexpr std::size_t small = std::size_t{1} << 16U;
        const Coords& chunk = dataset().chunk;
        const auto fills_chunk = [&](const Coords& shape) {
            return std::equal(chunk.begin() + 1, chunk.end(), shape.begin() + 1);
        };
        return filters().are_known && !lost_ && !chunk.empty() && chunk.front() == 1 && into.box.shape.front() > 1 &&
               dataset().chunk_size() <= small && fills_chunk(dataset().shape) && fills_chunk(into.box.shape) &&
               into.element_size == element_size() && into.is_dense();
    }

    // Chunks that lie near each other are read in one call. False at any that is not stored and sound, which reading
    // them one by one then deals with.
    [[nodiscard]] bool read_records(const View& into) const try {
        constexpr std::int64_t at_a_time = 256;
        const std::size_t size = dataset().chunk_size();
        std::vector<Place> places;
        Bytes raw;
        std::uint8_t* to = into.data;
        for (std::int64_t first = into.box.origin.front(); first < into.box.end(0); first += at_a_time) {
            places.resize(std::min(at_a_time, into.box.end(0) - first));
            find_places(first, places);
            if (std::ranges::count(places, Place::State::stored, &Place::state) < std::ssize(places)) {
                return false;
            }
            for (std::span<const Place> rest = places; !rest.empty();) {
                const std::span<const Place> near = neighbours(rest);
                const std::uint64_t start = near.front().address;
                fetch(start, near.back().address + near.back().size - start, raw);
                decode_records(near, raw, {std::exchange(to, to + near.size() * size), near.size() * size});
                rest = rest.subspan(near.size());
            }
        }
        array::normalise({into.data, into.size_in_bytes()}, dataset().stored);
        return true;
    } catch (const Malformed& /*cause*/) {
        return false;
    }

    // `raw` begins with the first. Over land, and in a field that does not change, each repeats the one before.
    void decode_records(std::span<const Place> places, ByteView raw, ByteSpan to) const {
        const std::size_t size = to.size() / places.size();
        const auto bytes_of = [&](std::size_t i) {
            return as_text(raw.subspan(places[i].address - places.front().address, places[i].size));
        };
        for (std::size_t i = 0; i < places.size(); ++i) {
            if (i > 0 && places[i].skipped_filters == places[i - 1].skipped_filters && bytes_of(i) == bytes_of(i - 1)) {
                std::memcpy(&to[i * size], &to[(i - 1) * size], size);
            } else {
                undo_filters(filters(), places[i].skipped_filters, as_bytes(bytes_of(i)), element_size(),
                             to.subspan(i * size, size));
            }
        }
    }

    // The first, and those that follow it closely in the file.
    [[nodiscard]] static std::span<const Place> neighbours(std::span<const Place> places) {
        constexpr std::uint64_t largest_gap = std::uint64_t{1} << 13U;
        constexpr std::uint64_t largest_read = std::uint64_t{1} << 18U;
        const auto last = std::ranges::adjacent_find(places, [&](const Place& before, const Place& next) {
            return next.address - (before.address + before.size) > largest_gap ||
                   next.address + next.size - places.front().address > largest_read;
        });
        return last == places.end() ? places : places.first(last - places.begin() + 1);
    }

    // `cell` is the chunk without what passes the dataset's end.
    void read_chunk(const Box& cell, std::int64_t position, const View& into, const ReadAhead& ahead) const {
        const Box box{.origin = cell.origin, .shape = dataset().chunk};
        const Place place = place_of(position);
        const auto decode = [&](ByteSpan to) {
            if (place.state == Place::State::stored) {
                Bytes raw;
                fetch(place.address, place.size, raw);
                undo_filters(filters(), place.skipped_filters, raw, element_size(), to);
                array::normalise(to, dataset().stored);
            } else {
                file_->read(dataset(), View::dense(to.data(), element_size(), box).part(cell));
            }
        };
        if (place.state == Place::State::unwritten) {
            fill(into, dataset().blank);
        } else if (place.state == Place::State::stored && filters().are_none() &&
                   place.size == dataset().chunk_size()) {
            read_plain(place.address, box, into);
        } else if (dataset().chunk_size() >> 16U > file_->input().size() + size_of_other_files()) {
            // No such chunk can have been written, so none is given room.
            if (place.state == Place::State::stored) {
                malformed("the file is too small for a chunk of the shape {}", array::to_text(dataset().chunk));
            }
            file_->read(dataset(), into);
        } else {
            ChunkKeeper::Chunk chunk{.tile = {.key = {this, position},
                                              .box = box,
                                              .element_size = element_size(),
                                              .wanted = array::volume(intersection(cell, *ahead.wanted).shape),
                                              .decode = std::cref(decode)},
                                     .shape = &dataset().shape,
                                     .history = &history_};
            if (place.state == Place::State::stored) {
                chunk.decode_in_pieces = [this, &place] { return decode_in_pieces(place); };
            } else if (dataset().chunk_size() > largest_whole(holdings().context)) {
                throw Error(Fault::limit,
                            fmt::format("{}: a chunk of '{}' has {} bytes, past the limit of half of --memory for one "
                                        "that only libhdf5 can decode",
                                        file_->input().name(), dataset().path, dataset().chunk_size()),
                            "raise --memory");
            }
            holdings().chunks.read(chunk, into, ahead);
        }
    }

    [[nodiscard]] ReadAt decode_in_pieces(const Place& place) const {
        check_in_file(place.address, place.size);
        const auto read_raw = [this, place](std::uint64_t offset, ByteSpan to) {
            file_->input().read(place.address + offset, to);
        };
        return [this, read = undo_filters_in_pieces(holdings().context, filters(), place.skipped_filters,
                                                    {place.size, read_raw}, element_size(), dataset().chunk_size())](
                   std::uint64_t offset, ByteSpan to) {
            read(offset, to);
            array::normalise(to, dataset().stored);
        };
    }

    void check_in_file(std::uint64_t address, std::uint64_t size) const {
        if (address > file_->input().size() || size > file_->input().size() - address) {
            malformed("a chunk at byte {} passes the end of the file", address);
        }
    }

    void fetch(std::uint64_t address, std::uint64_t size, Bytes& raw) const {
        check_in_file(address, size);
        raw.clear();
        raw.resize(size);
        file_->input().read(address, raw);
    }

    std::shared_ptr<const RemoteFile> file_;
    std::shared_ptr<const Description> description_;
    // Of contiguous cells in the file, or of the chunks' places in the store.
    std::uint64_t address_;
    static constexpr std::uint64_t no_places = UINT64_MAX;
    static constexpr std::uint64_t not_asked = no_places - 1;
    mutable std::atomic<std::uint64_t> late_places_ = not_asked;
    // A view of them is not const.
    mutable Bytes cells_;
    mutable ChunkKeeper::History history_;
    // Null unless we salvage.
    std::unique_ptr<LostBoxes> lost_;
    // Null unless it is virtual.
    std::unique_ptr<ViewState> view_;
};

// The library may have overwritten the helper's memory, and these numbers size our buffers.
bool is_sound(const protocol::Storage& storage) {
    const auto& [path, stored, shape, chunk, blank, padding, is_virtual, lacks_sources] = storage.dataset;
    const auto has_other_axes = [axes = shape.size()](const protocol::LackingSource& source) {
        return source.bounds.axes() != axes || source.bounds.origin.size() != axes;
    };
    if (!stored.type.is_valid() || std::ranges::any_of(storage.sources.lacking, has_other_axes) ||
        !array::fits(shape, stored.type.size) ||
        (stored.type.kind != array::Kind::string && blank.size() > stored.type.size)) {
        return false;
    }
    if (storage.layout == Layout::chunked) {
        return chunk.size() == shape.size() && array::fits(chunk, stored.type.size) && array::volume(chunk) > 0 &&
               (storage.places.empty() || std::ssize(storage.places) == array::cell_count(shape, chunk));
    }
    return storage.layout != Layout::kept || storage.cells.size() == array::volume(shape) * stored.type.size;
}

}  // namespace

ElementsMaker::ElementsMaker(const Context& context, bool is_lazy)
    : context_(&context), holdings_(std::make_shared<Holdings>(context)) {
    holdings_->is_lazy = is_lazy;
}

std::shared_ptr<const Elements> ElementsMaker::make(std::shared_ptr<const RemoteFile> file, protocol::Storage storage) {
    if (!is_sound(storage)) {
        malformed("the description of '{}' contradicts itself", storage.dataset.path);
    }
    const bool is_located = storage.layout == Layout::chunked && !storage.places.empty();
    if (is_located) {
        storage.address = holdings_->places.append(bytes_in(storage.places)).offset;
    }
    // Not by its bytes, which have padding.
    const auto& [type, big_endian] = storage.dataset.stored;
    std::string key = fmt::format("{} {} {} {} {} ", static_cast<int>(type.kind), type.size, big_endian,
                                  static_cast<int>(storage.layout), is_located);
    auto& [path, stored, shape, chunk, blank, padding, is_virtual, lacks_sources] = storage.dataset;
    std::apply([&](auto&... member) { (helper::encode(key, member), ...); },
               std::tie(path, shape, chunk, blank, padding, is_virtual, lacks_sources, storage.filters));

    std::unique_lock lock(mutex_);
    std::shared_ptr<const Description>& description = descriptions_[key];
    if (!description) {
        description = std::make_shared<const Description>(
            Description{std::move(storage.dataset), storage.layout, std::move(storage.filters), is_located, holdings_});
    }
    lock.unlock();
    return std::make_shared<DatasetElements>(*context_, std::move(file), description, storage.address,
                                             std::move(storage.cells), std::move(storage.sources));
}

}  // namespace muster::formats::hdf5
