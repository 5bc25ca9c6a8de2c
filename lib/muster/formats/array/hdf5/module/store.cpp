#include <muster/formats/array/hdf5/module/store.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/hdf5/module/deflate.hpp>

namespace muster::formats::hdf5::writer {

Texts::Texts(ByteView elements, std::size_t element_size) {
    for (std::size_t at = 0; at < elements.size(); at += element_size) {
        characters_.append(as_text(elements.subspan(at, element_size))).push_back('\0');
    }
    for (std::size_t at = 0; at < characters_.size(); at += element_size + 1) {
        pointers_.push_back(&characters_[at]);
    }
}

FileStore::FileStore(const Context& context_given, OutputFile* output)
    : context(&context_given), target(context_given, output), check{target.name()} {}

// A close that fails leaves libhdf5 with a half-freed file, so one that cannot be flushed stays open.
FileStore::~FileStore() {
    if (file < 0) {
        return;
    }
    const auto lock = enter_library();
    open_.clear();
    if (H5Fflush(file, H5F_SCOPE_LOCAL) < 0) {
        file.release();
    }
    file = {};
}

FileStore::Filters FileStore::filters_of(const gridded::Array& array) const {
    constexpr int highest_level = 9;
    if (context->level <= 0 || array.shape.empty() || array.type.kind == array::Kind::string ||
        array::volume(array.shape) == 0) {
        return {};
    }
    return {.shuffle = array.type.size > 1 && !array.type.is_text(),
            .deflate = std::min(context->level, highest_level)};
}

Id FileStore::file_access() const {
    Id access = check.own(H5Pcreate(H5P_FILE_ACCESS));
    // The oldest format that holds attributes of any size.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    // Without these caches, closing a dataset writes nothing, and so cannot fail.
    check(H5Pset_cache(access, 0, 0, 0, 1));
    check(H5Pset_sieve_buf_size(access, 0));
#if H5_VERS_MAJOR > 1 || H5_VERS_MINOR > 12 || H5_VERS_RELEASE >= (H5_VERS_MINOR == 12 ? 1 : 7)
    // Nobody else knows the file's name, and some parallel file systems have no locks.
    check(H5Pset_file_locking(access, false, true));
#endif
    return access;
}

void FileStore::define(const gridded::Plan& plan) {
    const auto lock = enter_library();
    plan_ = &plan;
    datasets_ = create(plan);
    for (std::size_t i = 0; i < datasets_.size(); ++i) {
        if (const std::optional<std::size_t> first = datasets_[i].same_as) {
            hashes_[i] = hashes_[*first] = 0;
        }
    }
}

Bytes FileStore::settings() const {
    Bytes bytes;
    for (const Dataset& dataset : datasets_) {
        put_blob(bytes, dataset.padding);
        put(bytes, dataset.pads_with_spaces);
    }
    return bytes;
}

void FileStore::follow(const gridded::Plan& plan, ByteView settings) {
    plan_ = &plan;
    for (ByteReader reader(settings); !reader.at_end();) {
        datasets_.push_back({.padding = Bytes(reader.blob()), .pads_with_spaces = reader.get<bool>()});
    }
}

Bytes FileStore::encode(std::size_t array, ByteView cells) const {
    const gridded::Array& own = plan_->arrays[array];
    const Filters filters = filters_of(own);
    Bytes texts;
    if (datasets_[array].pads_with_spaces) {
        texts.append(cells);
        for (ByteSpan rest = texts; !rest.empty(); rest = rest.subspan(own.type.size)) {
            const ByteSpan text = rest.first(own.type.size);
            std::ranges::fill(text.subspan(array::text_of(text).size()), ' ');
        }
        cells = texts;
    }
    return filters.deflate == 0 ? Bytes(cells)
                                : shuffle_and_deflate(cells, filters.shuffle ? own.type.size : 1, filters.deflate);
}

hid_t FileStore::open_dataset(std::size_t array) {
    constexpr std::size_t most_open = 256;
    if (!open_.contains(array)) {
        if (open_.size() == most_open) {
            open_.clear();
        }
        open_.emplace(array, check.own(H5Dopen2(file, datasets_[array].path.c_str(), H5P_DEFAULT)));
    }
    return open_.at(array);
}

void FileStore::write(std::size_t array, const array::Box& box, ByteView encoded) {
    if (const auto sum = hashes_.find(array); sum != hashes_.end()) {
        sum->second += std::hash<std::string>()(array::to_text(box.origin).append(as_text(encoded)));
    }
    if (datasets_[array].same_as) {
        return;
    }
    const auto lock = enter_library();
    const gridded::Array& own = plan_->arrays[array];
    const hid_t dataset = open_dataset(array);
    if (own.type.kind == array::Kind::string) {
        write_strings(dataset, own, box, encoded);
    } else if (own.shape.empty()) {
        check(H5Dwrite(dataset, check.own(H5Dget_type(dataset)), H5S_ALL, H5S_ALL, H5P_DEFAULT, encoded.data()));
    } else {
        std::vector<hsize_t> origin = sizes_of(box.origin);
        origin.push_back(0);  // For netCDF's axis along the characters.
        check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, origin.data(), encoded.size(), encoded.data()));
    }
}

// Strings lie in the file's heap, where only the library can put them.
void FileStore::write_strings(hid_t dataset, const gridded::Array& array, const array::Box& box, ByteView cells) const {
    const Id in_file = check.own(H5Dget_space(dataset));
    const Id in_memory =
        check.own(H5Screate_simple(static_cast<int>(box.axes()), sizes_of(array.chunk).data(), nullptr));
    if (box.axes() > 0) {
        const std::vector<hsize_t> shape = sizes_of(box.shape);
        const std::vector<hsize_t> zeros(shape.size());
        check(
            H5Sselect_hyperslab(in_file, H5S_SELECT_SET, sizes_of(box.origin).data(), nullptr, shape.data(), nullptr));
        check(H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, zeros.data(), nullptr, shape.data(), nullptr));
    }
    Texts texts(cells, array.type.size);
    check(H5Dwrite(dataset, check.own(H5Dget_type(dataset)), in_memory, in_file, H5P_DEFAULT,
                   static_cast<const void*>(texts.data())));
}

void FileStore::check_second_names() const {
    for (const auto& [array, sum] : hashes_) {
        const std::size_t first = datasets_[array].same_as.value_or(array);
        if (sum != hashes_.at(first)) {
            throw Error(Fault::conflict,
                        fmt::format("{}: '{}' is a second name of '{}' in some inputs, but their values differ",
                                    target.name(), datasets_[array].path, datasets_[first].path),
                        "--exclude leaves one out; .mar holds both");
        }
    }
}

void FileStore::finish() {
    check_second_names();
    {
        const auto lock = enter_library();
        open_.clear();
        check(H5Fflush(file, H5F_SCOPE_LOCAL));
        check(H5Fclose(file.release()));
    }
    target.deliver();
}

}  // namespace muster::formats::hdf5::writer
