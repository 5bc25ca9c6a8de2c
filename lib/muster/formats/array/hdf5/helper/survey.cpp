// The walk through a file's groups. netCDF-4 files take it too: libnetcdf would open each a second time, and does not
// say where their bytes are.

#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>
#include <muster/formats/array/hdf5/helper/limits.hpp>
#include <muster/formats/array/hdf5/helper/objects.hpp>
#include <muster/formats/array/hdf5/helper/virtual_dataset.hpp>
#include <muster/formats/array/hdf5/sources.hpp>

#include <fmt/ranges.h>

#include <deque>
#include <set>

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

// Of each object's paths the shortest, and of those the first by name. Unlike the order of their making, that is the
// same in a copy of the file.
std::map<haddr_t, std::string> find_first_names(hid_t root, haddr_t root_address) {
    std::map<haddr_t, std::string> names{{root_address, ""}};
    for (std::deque<std::string> groups{""}; !groups.empty(); groups.pop_front()) {
        const Handle group(H5Gopen2(root, ('/' + groups.front()).c_str(), H5P_DEFAULT));
        std::vector<Link> links = links_in(group);
        std::ranges::sort(links, {}, &Link::name);
        for (const Link& link : links) {
            const std::string path = gridded::path_in(groups.front(), link.name);
            if (link.type == H5L_TYPE_HARD && names.emplace(link.address, path).second &&
                H5Iget_type(Handle(H5Oopen(group, link.name.c_str(), H5P_DEFAULT))) == H5I_GROUP) {
                groups.push_back(path);
            }
        }
    }
    return names;
}

// What `marks::link` has for a soft or an external one. Empty for a link of any other kind.
std::vector<std::string> target_of(hid_t group, const Link& link) {
    if (link.type != H5L_TYPE_SOFT && link.type != H5L_TYPE_EXTERNAL) {
        return {};
    }
    H5L_info_t info{};
    checked(H5Lget_info(group, link.name.c_str(), &info, H5P_DEFAULT));
    std::string value(info.u.val_size, '\0');
    checked(H5Lget_val(group, link.name.c_str(), value.data(), value.size(), H5P_DEFAULT));
    if (link.type == H5L_TYPE_SOFT) {
        return {"soft", value.substr(0, value.find('\0'))};
    }
    const char* file = nullptr;
    const char* path = nullptr;
    checked(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &path));
    return {"external", file, path};
}

// Empty if it has none of its own.
Bytes fill_of_strings(hid_t type, hid_t creation) {
    H5D_fill_value_t state = H5D_FILL_VALUE_UNDEFINED;
    checked(H5Pfill_value_defined(creation, &state));
    if (state != H5D_FILL_VALUE_USER_DEFINED) {
        return {};
    }
    const auto read = [&](void* to) { return H5Pget_fill_value(creation, type, to); };
    return Bytes(as_bytes(read_strings(type, Handle(H5Screate(H5S_SCALAR)), read).front()));
}

class Walk {
public:
    explicit Walk(Inventory& inventory) : inventory_(&inventory), file_(std::make_shared<File>(inventory.file)) {}

    void run(bool as_hdf5, bool is_lazy) {
        if (is_lazy) {
            file_->allow_no_places();
        }
        try {
            const Handle root(H5Gopen2(file_->handle(), "/", H5P_DEFAULT));
            H5O_info_t info{};
            checked(H5Oget_info2(root, &info, H5O_INFO_BASIC));
            root_address_ = info.addr;
            groups_.insert(info.addr);
            account_for_other_bytes();
            add_group(root, "");
            without_time_limit([&] { take_objects(*inventory_, std::move(objects_), as_hdf5); });
        } catch (const Malformed& cause) {
            fail(Fault::damaged, "{}: cannot read '/{}': {}", inventory_->file->name(), place_, cause.what());
        }
        // Most files are never needed again by the library, and it is faster with few of them open.
        file_->close();
    }

private:
    void account_for_other_bytes() {
        hsize_t user_block = 0;
        checked(H5Pget_userblock(Handle(H5Fget_create_plist(file_->handle())), &user_block));
        if (user_block > 0) {
            inventory_->account.omit("its user block is left out");
        } else {
            // An image of the file would end where its superblock says.
            account_for_tail(*inventory_, checked(H5Fget_file_image(file_->handle(), nullptr, 0)));
        }
    }

    void leave_out(const std::string& path, std::string_view cause) {
        inventory_->omissions.push_back(fmt::format("'{}' is left out: {}", path, cause));
        inventory_->lacks_arrays = true;
    }

    void add_group(hid_t group, const std::string& path) {
        objects_.groups.push_back(
            {path, read_attributes(group, path.empty() ? "the file" : "'" + path + "/'", false, inventory_->account)});
        for (const Link& link : links_in(group)) {
            const std::string member = place_ = gridded::path_in(path, link.name);
            if (member.size() > array::max_name_size) {
                leave_out(member.substr(0, 64) + "...", "its path is too long");
            } else if (link.type == H5L_TYPE_HARD) {
                add_object(Handle(H5Oopen_by_addr(group, link.address)), member, link.address);
            } else {
                add_link(member, target_of(group, link));
            }
        }
    }

    void add_link(const std::string& path, const std::vector<std::string>& target) {
        const std::string text = fmt::format("{}", fmt::join(target, "\n"));
        if (std::ranges::count(text, '\n') + 1 == std::ssize(target)) {
            objects_.links.push_back(array::Attribute::text(marks::name_for(marks::link, path), text));
        } else {
            leave_out(path, "it is a link that muster cannot keep");
        }
    }

    [[nodiscard]] std::string first_name_of(hid_t object, const std::string& path, haddr_t address) {
        H5O_info_t info{};
        checked(H5Oget_info2(object, &info, H5O_INFO_BASIC));
        if (info.rc > 1 && first_names_.empty()) {
            first_names_ = find_first_names(file_->handle(), root_address_);
        }
        const auto found = first_names_.find(address);
        return found == first_names_.end() ? path : found->second;
    }

    void add_object(hid_t object, const std::string& path, haddr_t address) {
        const H5I_type_t kind = H5Iget_type(object);
        const std::string first_name = first_name_of(object, path, address);
        if (kind == H5I_DATASET) {
            try {
                add_dataset(object, path, {.address = address, .first_name = first_name == path ? "" : first_name});
            } catch (const VirtualDataset::Refusal& refusal) {
                leave_out(path, fmt::format("it is virtual, and {}", refusal.what()));
            }
        } else if (first_name != path) {
            add_link(path, {"hard", '/' + first_name});
        } else if (kind == H5I_GROUP && groups_.insert(address).second) {
            add_group(object, path);
        } else if (kind == H5I_DATATYPE) {
            add_named_type(object, path, address);
        } else {
            leave_out(path, "it is no dataset, type or new group");
        }
    }

    void add_named_type(hid_t handle, const std::string& path, haddr_t address) {
        const std::optional<gridded::Datatype> type = read_type(handle);
        if (!type || path.find('\n') != std::string::npos) {
            inventory_->account.omit(fmt::format("the named type '{}' is left out", path));
            return;
        }
        objects_.named_types.push_back({type->normalised(), address});
        objects_.named_types.back().type.name = path;
        const FoundAttributes own = read_attributes(handle, "'" + path + "'", false, inventory_->account);
        if (!own.values.empty() || !own.comment.empty()) {
            inventory_->account.omit(fmt::format("the attributes of the named type '{}' are left out", path));
        }
    }

    void add_dataset(hid_t dataset, const std::string& path, FoundDataset found) {
        const Handle type(H5Dget_type(dataset));
        const Handle space(H5Dget_space(dataset));
        const Handle creation(H5Dget_create_plist(dataset));
        const std::optional<gridded::Datatype> full = read_type(type);
        if (H5Pget_external_count(creation) > 0) {
            return leave_out(path, "its values lie in other files");
        }
        if (!full) {
            return leave_out(path, fmt::format("it has {}", describe_type(type)));
        }
        if (H5Sget_simple_extent_ndims(space) > static_cast<int>(array::max_axes)) {
            return leave_out(path, fmt::format("it has more than {} axes", array::max_axes));
        }
        found.type = {full->normalised(), address_of_type(type)};
        found.has_null_space = H5Sget_simple_extent_type(space) == H5S_NULL;
        found.array.shape = found.has_null_space ? array::Coords{0} : shape_of(space);
        found.limits.resize(found.array.shape.size());
        checked(H5Sget_simple_extent_dims(space, nullptr, found.limits.data()));
        const bool is_virtual = H5Pget_layout(creation) == H5D_VIRTUAL;
        if (is_virtual && !found.has_null_space) {
            found.array.shape = file_->view(path).shape();
        }
        found.info = {.file = file_,
                      .path = path,
                      .stored = full->element(),
                      .shape = found.array.shape,
                      .padding = full->padding};
        found.array.elements = open_elements(dataset, creation, found.info);
        if (is_virtual) {
            inventory_->account.omit(fmt::format("the virtual dataset '{}' becomes an ordinary one", path));
        }
        found.array.variable = {.name = path, .type = found.info.stored.type};
        const bool is_string = full->stored.type.kind == array::Kind::string;
        found.unwritten = is_string ? fill_of_strings(type, creation) : found.info.blank;
        add_attributes(dataset, found);
        objects_.datasets.push_back(std::move(found));
    }

    void add_attributes(hid_t dataset, FoundDataset& found) {
        found.attributes = read_attributes(dataset, "'" + found.path() + "'", true, inventory_->account);
        const auto scales = read_scales(dataset, found.array.shape.size());
        found.scales = scales.value_or(std::vector<std::vector<haddr_t>>(found.array.shape.size()));
        // A scale's list of its datasets only repeats what those say.
        const bool has_stray_list = text_attribute(found.attributes.values, "CLASS") != "DIMENSION_SCALE" &&
                                    checked(H5Aexists(dataset, "REFERENCE_LIST")) > 0;
        if (!scales || has_stray_list) {
            inventory_->account.omit(
                fmt::format("attribute '{}' of '{}' is left out: it does not tie a dataset to its dimension scales",
                            scales ? "REFERENCE_LIST" : "DIMENSION_LIST", found.path()));
        }
    }

    Inventory* inventory_;
    std::shared_ptr<File> file_;
    FoundObjects objects_;
    haddr_t root_address_ = HADDR_UNDEF;
    std::set<haddr_t> groups_;
    // Empty until an object with several names is met.
    std::map<haddr_t, std::string> first_names_;
    // For messages.
    std::string place_;
};

}  // namespace

extern "C" MUSTER_INTERNAL SurveyFunction muster_hdf5_survey;

void muster_hdf5_survey(Inventory& inventory, bool as_hdf5, bool is_lazy) {
    const auto lock = lock_quietly();
    Walk(inventory).run(as_hdf5, is_lazy);
}

}  // namespace muster::formats::hdf5::source
