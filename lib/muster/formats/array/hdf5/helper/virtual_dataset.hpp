#pragma once

// A virtual dataset is a view of other datasets. libhdf5 would give the fill value for any source that it cannot open,
// and keep all the others open. So it is only asked for the mappings, and they are followed here. Call these under the
// lock.

#include <muster/formats/array/hdf5/helper/file.hpp>
#include <muster/formats/array/hdf5/protocol.hpp>

#include <optional>

namespace muster::formats::hdf5::source {

class VirtualDataset {
public:
    /// Why muster cannot read a view, as in "its sources are virtual too".
    struct Refusal : Error {
        explicit Refusal(const std::string& cause) : Error(Fault::limit, cause) {}
    };

    /// `file` has the dataset, and outlives this.
    VirtualDataset(File& file, hid_t dataset);

    /// Along an unlimited axis, it is as long as its sources make it.
    [[nodiscard]] const array::Coords& shape() const { return shape_; }
    /// Opens every source. `chunk` becomes the shape of the cells that are best read together, if there is one.
    [[nodiscard]] protocol::ViewSources survey(array::Coords& chunk);
    /// `to` has room for `box` in C order, as elements of `type`. Cells that nothing is mapped to stay as they are. So
    /// do those of a source that cannot be opened if it `may_lack_sources`, which is otherwise an error.
    void read(hid_t type, const array::Box& box, bool may_lack_sources, void* to);

private:
    struct Name {
        std::string file;
        std::string dataset;
    };
    struct Mapping {
        Name source;
        /// Selections, neither of which is unlimited.
        Handle in_view;
        Handle in_source;
        /// Around `in_view`.
        array::Box bounds;
    };
    struct Opened {
        std::shared_ptr<File> file;
        Handle dataset;
    };
    /// An unlimited mapping whose blocks each have a source of their own.
    struct Series;

    void add(Name source, Handle in_view, Handle in_source);
    void add_growing(const Name& source, hid_t in_view, hid_t in_source);
    void add_blocks(Series& series, std::int64_t count);
    [[nodiscard]] std::int64_t count_blocks(const Name& pattern);
    /// Both throw an `Error` that says what is wrong with the source.
    [[nodiscard]] Opened open(Name source);
    [[nodiscard]] static Handle selection_in(hid_t dataset, const Mapping& mapping);

    File* file_;
    array::Coords shape_;
    std::vector<Mapping> mappings_;
    /// What is wrong with the sources of unlimited mappings. Nothing shows how far their cells would have reached.
    std::vector<std::string> unmeasured_;
};

}  // namespace muster::formats::hdf5::source
