#include <muster/formats/array/hdf5/helper/driver.hpp>

#include <muster/base/error.hpp>
#include <muster/formats/array/hdf5/helper/limits.hpp>

namespace muster::formats::hdf5::source {
namespace {

struct DriverFile : H5FD_t {
    std::shared_ptr<BlockCache> blocks;
    // What the library calls the end of the allocated space.
    haddr_t end = 0;
};

// The library passes only names and buffers to the driver, so these go round it.
std::shared_ptr<BlockCache> being_opened;
const void* watched_buffer = nullptr;
std::optional<Extent> watched_extent;

// No exception may cross the library.
template <class Action>
auto without_throwing(const Action& action) noexcept {
    try {
        return action();
    } catch (const Error& error) {
        helper::give_up({.fault = error.fault(), .cause = error.what(), .hint = error.hint()});
    } catch (const std::bad_alloc&) {
        helper::give_up({.cause = "it runs out of memory"});
    }
}

// The library asks for other files to measure a virtual dataset, which `VirtualDataset` does in its place.
H5FD_t* open_file(const char* /*name*/, unsigned /*flags*/, hid_t /*access*/, haddr_t /*largest_address*/) {
    return without_throwing([&]() -> H5FD_t* { return being_opened ? new DriverFile{{}, being_opened} : nullptr; });
}

herr_t read_file(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address, std::size_t size, void* to) {
    if (to == watched_buffer) {
        watched_extent = {.offset = address, .size = size};
        return 0;
    }
    without_throwing([&] {
        const ByteSpan bytes(static_cast<std::uint8_t*>(to), size);
        const std::size_t count = static_cast<DriverFile*>(file)->blocks->read_some(address, bytes);
        std::ranges::fill(bytes.subspan(count), 0);
        note_read(address, count);
    });
    return 0;
}

hid_t register_driver() {
    H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
    driver.version = H5FD_CLASS_VERSION;
    driver.value = H5_VFD_RESERVED;
#endif
    driver.name = "muster";
    driver.maxaddr = INT64_MAX;
    driver.fc_degree = H5F_CLOSE_WEAK;
    driver.open = open_file;
    driver.close = [](H5FD_t* file) {
        delete static_cast<DriverFile*>(file);
        return 0;
    };
    driver.query = [](const H5FD_t* /*file*/, unsigned long* features) {
        *features = H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE;
        return 0;
    };
    driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t /*kind*/) { return static_cast<const DriverFile*>(file)->end; };
    driver.set_eoa = [](H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t end) {
        static_cast<DriverFile*>(file)->end = end;
        return 0;
    };
    driver.get_eof = [](const H5FD_t* file, H5FD_mem_t /*kind*/) -> haddr_t {
        return static_cast<const DriverFile*>(file)->blocks->input().size();
    };
    driver.read = read_file;
    driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) { return -1; };
    return checked(H5FDregister(&driver));
}

// A survey visits each object once. Decoded, the default 2 MB of them would outgrow the processor's cache many times
// over. The library still enlarges its cache when it misses often, or meets a large entry.
void begin_with_small_metadata_cache(hid_t access) {
    H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    checked(H5Pget_mdc_config(access, &cache));
    cache.set_initial_size = true;
    cache.initial_size = cache.min_size = std::size_t{1} << 17U;
    checked(H5Pset_mdc_config(access, &cache));
}

}  // namespace

Handle open_through_driver(const std::shared_ptr<BlockCache>& blocks) {
    static const hid_t driver = register_driver();
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_driver(access, driver, nullptr));
    // Decoded chunks are kept by muster's tile cache, within the memory budget.
    checked(H5Pset_cache(access, 0, 1, 0, 1));
    begin_with_small_metadata_cache(access);
    being_opened = blocks;
    const hid_t file = H5Fopen(blocks->input().name().c_str(), H5F_ACC_RDONLY, access);
    being_opened.reset();
    return Handle(file);
}

std::optional<Extent> extent_read_into(ByteSpan buffer, const std::function<void()>& read) {
    watched_buffer = buffer.data();
    read();
    watched_buffer = nullptr;
    return std::exchange(watched_extent, std::nullopt);
}

}  // namespace muster::formats::hdf5::source
