#include <muster/formats/array/hdf5/helper/file.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/hdf5/helper/driver.hpp>
#include <muster/formats/array/hdf5/helper/virtual_dataset.hpp>

namespace muster::formats::hdf5::source {
namespace {

Handle open_file(const std::shared_ptr<BlockCache>& blocks) {
    const InputFile& input = blocks->input();
    try {
        return open_through_driver(blocks);
    } catch (const Malformed& error) {
        const std::string_view cause = error.what();
        if (cause.starts_with("truncated")) {
            fail(Fault::truncated, "{}: truncated at byte {} (HDF5: {})", input.name(), input.size(), cause);
        }
        fail(Fault::damaged, "{}: cannot be opened as HDF5: {}", input.name(), cause);
    }
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_quietly() {
    std::unique_lock lock = lock_library();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return lock;
}

std::string take_library_error() {
    std::string cause;
    const auto take_innermost = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
        auto& kept = *static_cast<std::string*>(text);
        // A filter that is not installed first shows as a failed search for plugins.
        if (error->desc != nullptr && (kept.empty() || std::string_view(error->desc).starts_with(missing_filter))) {
            kept = error->desc;
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &cause);
    H5Eclear2(H5E_DEFAULT);
    helper::note_progress();
    return cause.empty() ? "the HDF5 library gives no cause" : cause.substr(0, cause.find('\n'));
}

void throw_library_error() { throw Malformed(take_library_error()); }

hid_t File::handle() {
    if (!handle_) {
        handle_ = std::make_unique<Handle>(open_file(blocks_));
    }
    return *handle_;
}

hid_t File::dataset(const std::string& path) {
    constexpr std::size_t most_open_datasets = 16;
    const hid_t file = handle();
    if (const auto found = datasets_.find(path); found != datasets_.end()) {
        return found->second;
    }
    if (datasets_.size() >= most_open_datasets) {
        datasets_.clear();
    }
    return datasets_.emplace(path, H5Dopen2(file, path.c_str(), H5P_DEFAULT)).first->second;
}

VirtualDataset& File::view(const std::string& path) {
    constexpr std::size_t most_open_views = 16;
    if (!views_.contains(path)) {
        if (views_.size() >= most_open_views) {
            views_.clear();
        }
        views_.emplace(path, std::make_shared<VirtualDataset>(*this, dataset(path)));
    }
    return *views_.at(path);
}

// The list is to be no larger than the file, as it could be for chunks that were never written, and to fit in a
// message.
bool File::take_places(std::uint64_t count) {
    constexpr std::uint64_t most = std::uint64_t{1} << 18U;
    constexpr std::uint64_t size_of_each = 16;
    if (places_ + count > std::min(most, input().size() / size_of_each)) {
        return false;
    }
    places_ += count;
    return true;
}

void File::allow_no_places() { places_ = input().size(); }

void File::close() {
    views_.clear();
    datasets_.clear();
    handle_.reset();
}

}  // namespace muster::formats::hdf5::source
