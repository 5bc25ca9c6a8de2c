#pragma once

#include <muster/formats/array/gridded/write/store.hpp>
#include <muster/formats/array/hdf5/module/calls.hpp>
#include <muster/formats/array/hdf5/module/target.hpp>

namespace muster::formats::hdf5::writer {

/// Elements of either text type, as the libraries take strings.
class Texts {
public:
    Texts(ByteView elements, std::size_t element_size);
    Texts(const Texts&) = delete;
    Texts& operator=(const Texts&) = delete;
    ~Texts() = default;

    [[nodiscard]] const char** data() { return pointers_.data(); }

private:
    std::string characters_;
    std::vector<const char*> pointers_;
};

/// Fills the datasets of an HDF5 file with chunks that were filtered outside the library, and so on all threads
/// and processes. HDF5 and netCDF-4 differ only in how the datasets come to be.
class FileStore : public gridded::Store {
public:
    FileStore(const Context& context, OutputFile* output);
    FileStore(const FileStore&) = delete;
    FileStore& operator=(const FileStore&) = delete;
    ~FileStore() override;

    void define(const gridded::Plan& plan) final;
    [[nodiscard]] ByteView padding(std::size_t array) const final { return datasets_[array].padding; }
    [[nodiscard]] Bytes encode(std::size_t array, ByteView cells) const final;
    void write(std::size_t array, const array::Box& box, ByteView encoded) final;
    void finish() final;
    [[nodiscard]] Bytes settings() const final;
    void follow(const gridded::Plan& plan, ByteView settings) final;

protected:
    struct Dataset {
        std::string path;
        Bytes padding;
        /// The array whose dataset this is a second name of. It is not written again, and must have the same cells.
        std::optional<std::size_t> same_as;
        /// Its texts are Fortran's.
        bool pads_with_spaces = false;
    };
    /// What a dataset must be created with. A scalar is not chunked.
    struct Filters {
        bool shuffle = false;
        /// 0 for none.
        int deflate = 0;
    };

    /// Makes a dataset of full size for each array, in a file that it leaves open. Called under the lock.
    [[nodiscard]] virtual std::vector<Dataset> create(const gridded::Plan& plan) = 0;

    [[nodiscard]] Filters filters_of(const gridded::Array& array) const;
    [[nodiscard]] Id file_access() const;

    const Context* context;
    Target target;
    Checker check;
    Id file;

private:
    [[nodiscard]] hid_t open_dataset(std::size_t array);
    void check_second_names() const;
    void write_strings(hid_t dataset, const gridded::Array& array, const array::Box& box, ByteView cells) const;

    const gridded::Plan* plan_ = nullptr;
    std::vector<Dataset> datasets_;
    std::map<std::size_t, Id> open_;
    /// Of the chunks of the arrays that share a dataset.
    std::map<std::size_t, std::size_t> hashes_;
};

[[nodiscard]] inline std::vector<hsize_t> sizes_of(const array::Coords& coords) {
    return {coords.begin(), coords.end()};
}

}  // namespace muster::formats::hdf5::writer
