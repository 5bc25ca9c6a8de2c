#include <muster/formats/array/hdf5/elements.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/flat/stored_source.hpp>
#include <muster/formats/array/hdf5/filters.hpp>

#include <set>

namespace muster::formats::hdf5 {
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

class DatasetElements final : public Elements {
public:
    DatasetElements(const Context& context, std::shared_ptr<const RemoteFile> file, protocol::Storage storage)
        : file_(std::move(file)),
          storage_(std::move(storage)),
          lost_(context.salvage ? std::make_unique<LostBoxes>(context) : nullptr) {}

    void read(const View& into, const ReadAhead& ahead) const override {
        if (into.box.lies_in(dataset().shape)) {
            read_inside(into, ahead);
            return;
        }
        fill(into, dataset().blank);
        if (const Box whole = Box::whole(dataset().shape); whole.meets(into.box) && !whole.empty()) {
            read_inside(into.part(intersection(whole, into.box)), ahead);
        }
    }

    [[nodiscard]] Coords grain() const override {
        const bool is_plain = storage_.filters.are_none() && !storage_.only_page.empty();
        return storage_.layout == Layout::chunked && !is_plain ? dataset().chunk : Coords();
    }

private:
    [[nodiscard]] const protocol::Dataset& dataset() const { return storage_.dataset; }
    [[nodiscard]] std::size_t element_size() const { return dataset().stored.type.size; }

    void read_inside(const View& into, const ReadAhead& ahead) const {
        if (into.box.empty()) {
            return;
        }
        const Box whole = Box::whole(dataset().shape);
        switch (storage_.layout) {
            case Layout::kept:
                copy(View::dense(storage_.cells.data(), element_size(), whole).part(into.box), into);
                break;
            case Layout::contiguous:
                read_or_salvage(into.box, into, [&] { read_plain(storage_.address, whole, into); });
                break;
            case Layout::opaque:
                read_or_salvage(into.box, into, [&] { file_->read(dataset(), into); });
                break;
            case Layout::chunked:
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
        if (!storage_.filters.are_known) {
            return {};
        }
        return storage_.only_page.empty() ? file_->locate(dataset(), position) : storage_.only_page[position];
    }

    // `cell` is the chunk without what passes the dataset's end.
    void read_chunk(const Box& cell, std::int64_t position, const View& into, const ReadAhead& ahead) const {
        const Box box{.origin = cell.origin, .shape = dataset().chunk};
        const Place place = place_of(position);
        const auto decode = [&](ByteSpan to) {
            if (place.state == Place::State::stored) {
                undo_filters(storage_.filters, place.skipped_filters, fetch(place), element_size(), to);
                array::normalise(to, dataset().stored);
            } else {
                file_->read(dataset(), View::dense(to.data(), element_size(), box).part(cell));
            }
        };
        if (place.state == Place::State::unwritten) {
            fill(into, dataset().blank);
        } else if (place.state == Place::State::stored && storage_.filters.are_none() &&
                   place.size == dataset().chunk_size()) {
            read_plain(place.address, box, into);
        } else if (dataset().chunk_size() >> 16U > file_->input().size()) {
            // No such chunk can have been written, so none is given room.
            if (place.state == Place::State::stored) {
                malformed("the file is too small for a chunk of the shape {}", array::to_text(dataset().chunk));
            }
            file_->read(dataset(), into);
        } else {
            array::read_tile({.key = {this, position},
                              .box = box,
                              .element_size = element_size(),
                              .wanted = array::volume(intersection(cell, *ahead.wanted).shape),
                              .decode = decode},
                             into, ahead.cache);
        }
    }

    [[nodiscard]] Bytes fetch(const Place& place) const {
        Bytes raw(std::min(place.size, file_->input().size()));
        if (file_->input().read_some(place.address, raw) < place.size) {
            malformed("a chunk at byte {} passes the end of the file", place.address);
        }
        return raw;
    }

    std::shared_ptr<const RemoteFile> file_;
    // A view of its cells is not const.
    mutable protocol::Storage storage_;
    // Null unless we salvage.
    std::unique_ptr<LostBoxes> lost_;
};

// The library may have overwritten the helper's memory, and these numbers size our buffers.
bool is_sound(const protocol::Storage& storage) {
    const auto& [path, stored, shape, chunk, blank] = storage.dataset;
    if (!stored.type.is_valid() || !array::fits(shape, stored.type.size) ||
        (stored.type.kind != array::Kind::string && blank.size() > stored.type.size)) {
        return false;
    }
    if (storage.layout == Layout::chunked) {
        return chunk.size() == shape.size() && array::fits(chunk, stored.type.size) && array::volume(chunk) > 0 &&
               (storage.only_page.empty() || std::ssize(storage.only_page) == array::cell_count(shape, chunk));
    }
    return storage.layout != Layout::kept || storage.cells.size() == array::volume(shape) * stored.type.size;
}

}  // namespace

std::shared_ptr<const Elements> make_elements(const Context& context, std::shared_ptr<const RemoteFile> file,
                                              protocol::Storage storage) {
    if (!is_sound(storage)) {
        malformed("the description of '{}' contradicts itself", storage.dataset.path);
    }
    return std::make_shared<DatasetElements>(context, std::move(file), std::move(storage));
}

}  // namespace muster::formats::hdf5
