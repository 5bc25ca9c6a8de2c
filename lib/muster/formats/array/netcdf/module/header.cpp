#include <muster/formats/array/netcdf/module/header.hpp>

#include <muster/base/io/descriptor.hpp>
#include <muster/base/io/interruption.hpp>
#include <muster/base/text/escape.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/netcdf/module/attributes.hpp>

#include <fcntl.h>
#include <sys/file.h>

namespace muster::formats::netcdf::writer {
namespace {

using array::Attribute;
using array::ElementType;
using array::Kind;
using gridded::Array;
using gridded::Datatype;

// One more reference to the file that libnetcdf has open. There is none if it has a libhdf5 of its own.
hid_t share_open_file(const std::string& path) {
    std::vector<hid_t> files(
        static_cast<std::size_t>(std::max<ssize_t>(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE), 0)));
    if (files.empty() || H5Fget_obj_ids(H5F_OBJ_ALL, H5F_OBJ_FILE, files.size(), files.data()) < 0) {
        return H5I_INVALID_HID;
    }
    std::string name(path.size(), '\0');
    const auto found = std::ranges::find_if(files, [&](hid_t file) {
        return H5Fget_name(file, name.data(), name.size() + 1) == std::ssize(path) && name == path;
    });
    return found != files.end() && H5Iinc_ref(*found) >= 0 ? *found : H5I_INVALID_HID;
}

// libnetcdf has libhdf5 lock the file, and fails where it cannot: on NFS without a lock daemon, or Cray's DVS.
bool can_be_locked(const std::string& path) {
    const int number = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (number < 0) {
        return true;
    }
    Descriptor file(number, path);
    const bool is_lockable = ::flock(number, LOCK_EX | LOCK_NB) == 0 && ::flock(number, LOCK_UN) == 0;
    file.close();
    return is_lockable;
}

class Header {
public:
    Header(const Context& context, const gridded::Plan& plan, const HeaderOptions& options)
        : plan_(&plan),
          options_(&options),
          file_{.context = &context, .name = options.name},
          dimensions_(file_, plan),
          types_(file_, dimensions_),
          attributes_(plan.groups),
          omissions_(context, options.name, rules().title) {
        for (const Array& array : plan.arrays) {
            file_.variables.insert(array.path);
        }
    }

    // After a failure the file stays open: libnetcdf prints or crashes when it cannot close one.
    std::vector<Defined> write() {
        const bool is_in_memory = !can_be_locked(options_->path);
        {
            const Uninterrupted until_created;
            file_.check(
                nc_create(options_->path.c_str(), NC_NETCDF4 | NC_CLOBBER | (is_in_memory ? NC_DISKLESS : 0), &root_));
        }
        define_groups();
        std::vector<std::vector<int>> dimensions = dimensions_.define_for_arrays();
        define_marked();
        std::multimap<std::int64_t, std::size_t> texts_by_depth;
        for (std::size_t i = 0; i < dimensions.size(); ++i) {
            if (const Array& array = plan_->arrays[i]; is_wide_text(array.type) && !named_type_of(array)) {
                texts_by_depth.emplace(std::ranges::count(array.path, '/'), i);
            }
        }
        for (const auto& [depth, i] : texts_by_depth) {
            const Array& array = plan_->arrays[i];
            dimensions[i].push_back(dimensions_.for_text(gridded::group_of(array.path), array.type.size));
        }
        std::vector<Defined> defined;
        for (std::size_t i = 0; i < dimensions.size(); ++i) {
            defined.push_back(define_variable(plan_->arrays[i], dimensions[i]));
        }
        for (auto& [path, attributes] : attributes_) {
            Attributes(file_, types_, omissions_, path, file_.groups.at(path), NC_GLOBAL)
                .put_all(std::move(attributes));
        }
        file_.check(nc_enddef(root_));
        file_.check(nc_sync(root_));
        // The last write and the close itself are left to libhdf5, which can fail without crashing.
        const hid_t shared = share_open_file(options_->path);
        file_.check(nc_close(root_));
        if (is_in_memory) {
            save_from_memory(shared);
        }
        file_.check(shared == H5I_INVALID_HID || H5Fclose(shared) >= 0 ? NC_NOERR : NC_EHDFERR);
        omissions_.report();
        return defined;
    }

private:
    // Straight from the driver's memory: the library's own copy, H5Fget_file_image, has a wrong checksum in releases
    // that are still in use.
    void save_from_memory(hid_t file) const {
        if (file == H5I_INVALID_HID) {
            throw Error(Fault::io, options_->name + ": libnetcdf cannot write it: its file system has no locks",
                        "write HDF5 or Zarr, or write to another file system");
        }
        void* memory = nullptr;
        const ssize_t size = H5Fflush(file, H5F_SCOPE_LOCAL) < 0 ? -1 : H5Fget_file_image(file, nullptr, 0);
        file_.check(size > 0 && H5Fget_vfd_handle(file, H5P_DEFAULT, &memory) >= 0 ? NC_NOERR : NC_EHDFERR);
        Descriptor target = Descriptor::open(options_->path, O_WRONLY | O_TRUNC, options_->name);
        target.write({*static_cast<const std::uint8_t* const*>(memory), static_cast<std::size_t>(size)});
        target.close();
    }

    void define_groups() {
        for (const auto& [path, attributes] : plan_->groups) {
            int& group = file_.groups[path] = root_;
            if (!path.empty()) {
                const std::string outer = gridded::group_of(path);
                file_.check(nc_def_grp(file_.groups.at(outer), gridded::leaf_of(path).c_str(), &group), path);
                given_paths_[path] =
                    gridded::path_in(given_paths_[outer],
                                     file_.given_name(path, [&](char* name) { return nc_inq_grpname(group, name); }));
            }
        }
    }

    // The dimensions and the types that the groups' attributes stand for.
    void define_marked() {
        std::map<std::string, Datatype> named;
        for (auto& [path, attributes] : attributes_) {
            std::erase_if(attributes,
                          [&, &group = path](const Attribute& mark) { return dimensions_.define_marked(group, mark); });
            named.merge(gridded::take_named_types(path, attributes));
        }
        for (const std::string& path : types_.define_named(named)) {
            file_.context->omit(fmt::format("netCDF cannot have the named type '{}', which stays an attribute", path));
            attributes_[gridded::group_of(path)].push_back(
                Attribute::text(marks::name_for(marks::named_type, gridded::leaf_of(path)), named.at(path).text()));
        }
    }

    [[nodiscard]] std::optional<nc_type> named_type_of(const Array& array) const {
        const std::optional<Datatype> type = Datatype::parse(text_attribute(array.attributes, marks::type));
        return type && type->element().type == array.type ? types_.find(*type) : std::nullopt;
    }

    Defined define_variable(const Array& array, const std::vector<int>& dimensions) {
        const int group = file_.groups.at(gridded::group_of(array.path));
        const std::optional<nc_type> named = named_type_of(array);
        const nc_type type = named ? *named : types_.usual(array.type);
        int id = 0;
        file_.check(nc_def_var(group, gridded::leaf_of(array.path).c_str(), type, static_cast<int>(dimensions.size()),
                               dimensions.data(), &id),
                    array.path);
        if (!array.shape.empty()) {
            std::vector<std::size_t> chunk(array.chunk.begin(), array.chunk.end());
            chunk.resize(dimensions.size(), array.type.size);
            file_.check(nc_def_var_chunking(group, id, NC_CHUNKED, chunk.data()), array.path);
            file_.check(nc_set_var_chunk_cache(group, id, 1, 1, 1), array.path);
        }
        if (const auto [shuffle, level] = options_->filters_of(array); level > 0) {
            file_.check(nc_def_var_deflate(group, id, shuffle ? 1 : 0, 1, level), array.path);
        }
        put_attributes(array, group, id, type, named.has_value());

        Defined defined{
            .group = given_paths_[gridded::group_of(array.path)],
            .name = file_.given_name(array.path, [&](char* name) { return nc_inq_varname(group, id, name); })};
        if (type < NC_STRING && type != NC_CHAR) {
            defined.fill.resize(array.type.size);
            file_.check(nc_inq_var_fill(group, id, nullptr, defined.fill.data()), array.path);
        } else if (!array.type.is_text()) {
            defined.fill = array.fill;
        }
        return defined;
    }

    void put_attributes(const Array& array, int group, int id, nc_type type, bool has_named_type) {
        std::vector<Attribute> attributes = array.attributes;
        const auto state = [&](Attribute attribute) {
            if (gridded::take_attribute(attributes, attribute.name).value_or(attribute) != attribute) {
                omissions_.drop_attribute(array.path, attribute.name);
            }
            attributes.push_back(std::move(attribute));
        };
        if (has_named_type) {
            static_cast<void>(gridded::take_attribute(attributes, marks::type));
        } else if (array.type.kind == Kind::boolean) {
            state(Attribute::text("dtype", "bool"));
        } else if (is_wide_text(array.type)) {
            state(Attribute::number(std::string(marks::width), static_cast<std::int32_t>(array.type.size)));
        }
        const Attributes writer(file_, types_, omissions_, array.path, group, id);
        writer.put_fill(attributes, array.type, type);
        writer.put_all(std::move(attributes));
    }

    const gridded::Plan* plan_;
    const HeaderOptions* options_;
    int root_ = 0;
    File file_;
    Dimensions dimensions_;
    Types types_;
    /// Of each group, less the marks that have been used.
    std::map<std::string, std::vector<Attribute>> attributes_;
    /// As libnetcdf spells the groups.
    std::map<std::string, std::string> given_paths_;
    Omissions omissions_;
};

}  // namespace

bool holds(const ElementType& type) {
    return type.is_text() || (type.kind <= Kind::complex && type != array::half_type);
}

bool allows_name(std::string_view name) {
    // With room for the prefix and the numbers that may be added.
    constexpr std::size_t longest = NC_MAX_NAME - namesake_prefix.size() - 1;
    if (name.empty() || name.size() > longest || name.starts_with(namesake_prefix)) {
        return false;
    }
    const auto first = static_cast<unsigned char>(name.front());
    return (std::isalnum(first) != 0 || first == '_' || first >= 0x80) && name.back() != ' ' &&
           name.find_first_of("/\n\t") == std::string_view::npos && printable(name) == name;
}

gridded::Rules rules() {
    return {.title = "netCDF",
            .holds = holds,
            .allows_name = allows_name,
            .allows_axis_name = allows_name,
            .has_records = true,
            .has_coordinates = true};
}

std::vector<Defined> write_header(const Context& context, const gridded::Plan& plan, const HeaderOptions& options) {
    return Header(context, plan, options).write();
}

}  // namespace muster::formats::netcdf::writer
