// The walk through a file's groups. netCDF-4 files take it too: libnetcdf would open each a second time, and does not
// say where their bytes are.

#include <muster/base/fail.hpp>
#include <muster/formats/hdf5/module/source_axes.hpp>
#include <muster/formats/hdf5/module/source_elements.hpp>
#include <muster/formats/hdf5/sources.hpp>

#include <array>

namespace muster::formats::hdf5::source {
namespace {

struct Link {
    std::int64_t order;
    std::string name;
    H5L_type_t type;
    haddr_t address;
};

// In the order of their making, if the file has it.
std::vector<Link> links_in(hid_t group) {
    std::vector<Link> links;
    const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* info, void* list) -> herr_t {
        static_cast<std::vector<Link>*>(list)->push_back({info->corder_valid ? info->corder : 0, name, info->type,
                                                          info->type == H5L_TYPE_HARD ? info->u.address : HADDR_UNDEF});
        return 0;
    };
    checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &links));
    std::ranges::sort(links, {}, [](const Link& link) { return std::tie(link.order, link.name); });
    return links;
}

class Walk {
public:
    explicit Walk(Inventory& inventory) : inventory_(&inventory), file_(std::make_shared<File>(inventory.file)) {}

    std::vector<FoundDataset> run() {
        try {
            const Handle root(H5Gopen2(file_->handle(), "/", H5P_DEFAULT));
            H5O_info_t info{};
            checked(H5Oget_info2(root, &info, H5O_INFO_BASIC));
            groups_.insert(info.addr);
            hsize_t user_block = 0;
            checked(H5Pget_userblock(Handle(H5Fget_create_plist(file_->handle())), &user_block));
            if (user_block > 0) {
                inventory_->omissions.emplace_back("its user block is left out");
            }
            add_group(root, "");
        } catch (const Malformed& cause) {
            fail(Fault::damaged, "{}: cannot read '/{}': {}", inventory_->file->name(), place_, cause.what());
        }
        // Most files are never needed again by the library, and it is faster with few of them open.
        file_->close();
        return std::move(datasets_);
    }

private:
    void leave_out(const std::string& path, std::string_view cause) {
        inventory_->omissions.push_back(fmt::format("'{}' is left out: {}", path, cause));
        inventory_->lacks_arrays = true;
    }

    // `prefix` is empty, or ends in a slash.
    void add_group(hid_t group, const std::string& prefix) {
        for (array::Attribute& attribute :
             read_attributes(group, prefix.empty() ? "the file" : "'" + prefix + "'", inventory_->omissions)) {
            attribute.name.insert(0, prefix);
            inventory_->attributes.push_back(std::move(attribute));
        }
        for (const Link& link : links_in(group)) {
            const std::string path = place_ = prefix + link.name;
            if (link.type != H5L_TYPE_HARD) {
                leave_out(path, link.type == H5L_TYPE_SOFT ? "it is a soft link" : "it is a link to another file");
            } else if (path.size() > array::max_name_size) {
                leave_out(path.substr(0, 64) + "...", "its path is too long");
            } else {
                add_object(Handle(H5Oopen(group, link.name.c_str(), H5P_DEFAULT)), path, link.address);
            }
        }
    }

    void add_object(hid_t object, const std::string& path, haddr_t address) {
        const H5I_type_t kind = H5Iget_type(object);
        if (kind == H5I_DATASET) {
            add_dataset(object, path, address);
        } else if (kind == H5I_GROUP && groups_.insert(address).second) {
            add_group(object, path + "/");
        } else if (kind == H5I_GROUP) {
            leave_out(path, "it is a second name of a group");
        }
    }

    void add_dataset(hid_t dataset, const std::string& path, haddr_t address) {
        const Handle type(H5Dget_type(dataset));
        const Handle space(H5Dget_space(dataset));
        const Handle creation(H5Dget_create_plist(dataset));
        const std::optional<array::StoredType> stored = stored_type(type);
        if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
            leave_out(path, "its values lie in other files or datasets");
        } else if (!stored) {
            leave_out(path, fmt::format("it has {}", describe_type(type)));
        } else if (H5Sget_simple_extent_type(space) == H5S_NULL) {
            leave_out(path, "it has no shape");
        } else if (H5Sget_simple_extent_ndims(space) > static_cast<int>(array::max_axes)) {
            leave_out(path, fmt::format("it has more than {} axes", array::max_axes));
        } else {
            if (H5Tget_class(type) == H5T_ENUM && stored->type.kind != array::Kind::boolean) {
                inventory_->omissions.push_back(
                    fmt::format("'{}' keeps the numbers of its enumeration, not their names", path));
            }
            DatasetInfo info{.file = file_, .path = path, .stored = *stored, .shape = shape_of(space)};
            FoundDataset found{.address = address, .scales = read_scales(dataset, info.shape.size())};
            std::array<hsize_t, array::max_axes> limits{};
            checked(H5Sget_simple_extent_dims(space, nullptr, limits.data()));
            found.first_is_unlimited = limits.front() == H5S_UNLIMITED;
            found.array.elements = open_elements(dataset, creation, info);
            found.array.shape = info.shape;
            found.array.variable = {.name = path,
                                    .type = info.stored.type,
                                    .attributes = read_attributes(dataset, "'" + path + "'", inventory_->omissions)};
            // Zeros are what unwritten cells hold anyway.
            if (std::ranges::any_of(info.blank, [](std::uint8_t byte) { return byte != 0; })) {
                found.array.variable.fill = info.blank;
            }
            datasets_.push_back(std::move(found));
        }
    }

    Inventory* inventory_;
    std::shared_ptr<File> file_;
    std::vector<FoundDataset> datasets_;
    std::set<haddr_t> groups_;
    // For messages.
    std::string place_;
};

}  // namespace

extern "C" MUSTER_API Survey muster_hdf5_survey;

void muster_hdf5_survey(Inventory& inventory, bool as_hdf5) {
    std::unique_lock lock = lock_quietly();
    std::vector<FoundDataset> datasets = Walk(inventory).run();
    lock.unlock();
    take_datasets(inventory, std::move(datasets), as_hdf5);
}

}  // namespace muster::formats::hdf5::source
