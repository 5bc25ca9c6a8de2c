#include <muster/formats/netcdf/module/writer_header.hpp>

#include <muster/base/escape.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/interruption.hpp>
#include <muster/formats/fixed/attributes.hpp>
#include <muster/formats/hdf5/module/writer_store.hpp>
#include <muster/formats/marks.hpp>
#include <muster/formats/pieces/inventory.hpp>

#include <netcdf.h>

#include <array>
#include <bit>

namespace muster::formats::netcdf::writer {
namespace {

using array::Attribute;
using array::ElementType;
using array::Kind;
using fixed::Array;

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

bool is_wide_text(const ElementType& type) { return type.kind == Kind::characters && type.size > 1; }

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

class Header {
public:
    Header(const fixed::Plan& plan, const HeaderOptions& options) : plan_(&plan), options_(&options) {
        for (const Array& array : plan.arrays) {
            paths_.insert(array.path);
        }
    }

    // After a failure the file stays open: libnetcdf prints or crashes when it cannot close one.
    std::vector<Defined> write(const Context& context) {
        {
            const Uninterrupted until_created;
            check(nc_create(options_->path.c_str(), NC_NETCDF4 | NC_CLOBBER, &root_));
        }
        for (const auto& [path, attributes] : plan_->groups) {
            int& group = groups_[path] = root_;
            if (!path.empty()) {
                check(nc_def_grp(groups_.at(fixed::group_of(path)), fixed::leaf_of(path).c_str(), &group), path);
            }
        }
        const std::vector<std::vector<int>> dimensions = define_dimensions();
        std::vector<Defined> defined;
        for (std::size_t i = 0; i < dimensions.size(); ++i) {
            defined.push_back(define_variable(plan_->arrays[i], dimensions[i]));
        }
        for (const auto& [path, attributes] : plan_->groups) {
            for (const Attribute& attribute : attributes) {
                if (!define_unused_dimension(attribute)) {
                    put_attribute(groups_.at(path), NC_GLOBAL, path, attribute);
                }
            }
        }
        check(nc_enddef(root_));
        check(nc_sync(root_));
        // The last write and the close itself are left to libhdf5, which can fail without crashing.
        const hid_t file = share_open_file(options_->path);
        check(nc_close(root_));
        check(file == H5I_INVALID_HID || H5Fclose(file) >= 0 ? NC_NOERR : NC_EHDFERR);
        lost_.report(context, rules().title);
        return defined;
    }

private:
    struct Dimension {
        fixed::Axis axis;
        int id;
    };

    void check(int status, const std::string& what = "") const {
        if (status != NC_NOERR) {
            hdf5::writer::throw_if_disk_failed(options_->name);
            fail(Fault::io, "{}: libnetcdf cannot write {}: {}", options_->name,
                 what.empty() ? "it" : fmt::format("'{}'", what), nc_strerror(status));
        }
    }

    // Outer groups first, so that inner ones can share their dimensions and nothing is hidden after it was used.
    std::vector<std::vector<int>> define_dimensions() {
        std::multimap<std::int64_t, std::size_t> by_depth;
        std::vector<std::vector<int>> ids(plan_->arrays.size());
        for (std::size_t i = 0; i < ids.size(); ++i) {
            const Array& array = plan_->arrays[i];
            by_depth.emplace(std::ranges::count(array.path, '/'), i);
            if (!array.steps.empty()) {
                ids[i].push_back(dimension("", array.axes.front(), array.is_unlimited));
            }
        }
        for (const auto& [depth, i] : by_depth) {
            const Array& array = plan_->arrays[i];
            for (const fixed::Axis& axis : std::span(array.axes).subspan(ids[i].size())) {
                ids[i].push_back(dimension(fixed::group_of(array.path), axis, false));
            }
        }
        for (const auto& [depth, i] : by_depth) {
            if (const Array& array = plan_->arrays[i]; is_wide_text(array.type)) {
                ids[i].push_back(text_dimension(fixed::group_of(array.path), array.type.size));
            }
        }
        return ids;
    }

    // False if the attribute stands for none, or its name has another meaning here.
    bool define_unused_dimension(const Attribute& attribute) {
        if (!attribute.name.starts_with(marks::dimension)) {
            return false;
        }
        const std::string name = attribute.name.substr(marks::dimension.size());
        const std::int64_t length = integer_attribute({attribute}, attribute.name).value_or(-1);
        if (const Dimension* known = visible("", name)) {
            return known->axis.length == length || known->axis.whole == length || length == 0;
        }
        if (length < 0 || !allows_name(name) || paths_.contains(name) || groups_.contains(name)) {
            return false;
        }
        dimension("", {.name = name, .length = length, .whole = length}, length == 0);
        return true;
    }

    // The one of this name that is seen from `group`.
    [[nodiscard]] const Dimension* visible(std::string group, const std::string& name) const {
        for (;; group = fixed::group_of(group)) {
            if (const auto found = dimensions_.find(fixed::path_in(group, name)); found != dimensions_.end()) {
                return &found->second;
            }
            if (group.empty()) {
                return nullptr;
            }
        }
    }

    int dimension(const std::string& group, const fixed::Axis& axis, bool is_unlimited) {
        const std::string path = fixed::path_in(group, axis.name);
        const Dimension* seen = visible(group, axis.name);
        if (seen != nullptr && seen->axis == axis && (dimensions_.contains(path) || !paths_.contains(path))) {
            return seen->id;
        }
        int id = 0;
        check(nc_def_dim(groups_.at(group), axis.name.c_str(), is_unlimited ? NC_UNLIMITED : axis.length, &id), path);
        dimensions_.emplace(path, Dimension{axis, id});
        return id;
    }

    int text_dimension(const std::string& group, std::size_t size) {
        const auto length = static_cast<std::int64_t>(size);
        for (fixed::Axis axis{.name = fmt::format("string{}", size), .length = length, .whole = length};;
             axis.name += '_') {
            const std::string path = fixed::path_in(group, axis.name);
            const Dimension* seen = visible(group, axis.name);
            if ((seen == nullptr || seen->axis == axis) && !paths_.contains(path) && !groups_.contains(path)) {
                return dimension(group, axis, false);
            }
        }
    }

    nc_type type_for(const ElementType& type) {
        constexpr std::array<nc_type, 4> signed_types{NC_BYTE, NC_SHORT, NC_INT, NC_INT64};
        constexpr std::array<nc_type, 4> unsigned_types{NC_UBYTE, NC_USHORT, NC_UINT, NC_UINT64};
        switch (type.kind) {
            case Kind::boolean:
            case Kind::signed_integer:
                return signed_types.at(std::countr_zero(type.size));
            case Kind::unsigned_integer:
                return unsigned_types.at(std::countr_zero(type.size));
            case Kind::real:
                return type.size == 4 ? NC_FLOAT : NC_DOUBLE;
            case Kind::complex:
                return complex_type(type);
            default:
                return type.kind == Kind::string ? NC_STRING : NC_CHAR;
        }
    }

    nc_type complex_type(const ElementType& type) {
        const auto [found, is_new] = complex_types_.try_emplace(type.size);
        if (is_new) {
            std::string name = type.name();
            while (paths_.contains(name) || groups_.contains(name) || dimensions_.contains(name)) {
                name += '_';
            }
            const nc_type part = type.size == 8 ? NC_FLOAT : NC_DOUBLE;
            check(nc_def_compound(root_, type.size, name.c_str(), &found->second), name);
            check(nc_insert_compound(root_, found->second, "r", 0, part), name);
            check(nc_insert_compound(root_, found->second, "i", type.size / 2, part), name);
        }
        return found->second;
    }

    Defined define_variable(const Array& array, const std::vector<int>& dimensions) {
        const int group = groups_.at(fixed::group_of(array.path));
        int id = 0;
        check(nc_def_var(group, fixed::leaf_of(array.path).c_str(), type_for(array.type),
                         static_cast<int>(dimensions.size()), dimensions.data(), &id),
              array.path);
        if (!array.shape.empty()) {
            std::vector<std::size_t> chunk(array.chunk.begin(), array.chunk.end());
            chunk.resize(dimensions.size(), array.type.size);
            check(nc_def_var_chunking(group, id, NC_CHUNKED, chunk.data()), array.path);
            check(nc_set_var_chunk_cache(group, id, 1, 1, 1), array.path);
        }
        if (const auto [shuffle, level] = options_->filters_of(array); level > 0) {
            check(nc_def_var_deflate(group, id, shuffle ? 1 : 0, 1, level), array.path);
        }
        for (const Attribute& attribute : array.attributes) {
            if (attribute.name == fixed::fill_attribute) {
                put_fill(group, id, array, attribute);
            } else {
                put_attribute(group, id, array.path, attribute);
            }
        }
        if (array.type.kind == Kind::boolean) {
            put_attribute(group, id, array.path, Attribute::text("dtype", "bool"));
        }
        return describe(group, id, array);
    }

    [[nodiscard]] Defined describe(int group, int id, const Array& array) const {
        std::size_t length = 0;
        check(nc_inq_grpname_len(group, &length));
        std::string text(std::max<std::size_t>(length, NC_MAX_NAME) + 2, '\0');
        check(nc_inq_grpname_full(group, nullptr, text.data()));
        Defined defined{.group = text.substr(0, text.find('\0')) + (group == root_ ? "" : "/")};
        check(nc_inq_varname(group, id, text.data()));
        defined.name = text.substr(0, text.find('\0'));
        if (!array.type.is_text() && array.type.kind != Kind::complex) {
            defined.fill.resize(array.type.size);
            check(nc_inq_var_fill(group, id, nullptr, defined.fill.data()), array.path);
        }
        return defined;
    }

    // netCDF-4 demands the variable's own type, which older files did not.
    void put_fill(int group, int id, const Array& array, const Attribute& attribute) {
        const std::optional<Bytes> value = fixed::element_of(attribute, array.type);
        if (!value || attribute.count() > 1 || is_wide_text(array.type)) {
            lost_.add(array.path, attribute.name);
            return;
        }
        put_attribute(group, id, array.path,
                      {.name = attribute.name,
                       .type = {.kind = array.type.kind, .size = value->size()},
                       .is_list = array.type.kind == Kind::string,
                       .elements = *value});
    }

    void put_attribute(int group, int id, const std::string& owner, const Attribute& attribute) {
        const char* name = attribute.name.c_str();
        int status = NC_EBADNAME;
        if (!holds(attribute.type) || attribute.name.find('\0') != std::string::npos) {
            status = NC_EBADTYPE;
        } else if (!attribute.type.is_text()) {
            status =
                nc_put_att(group, id, name, type_for(attribute.type), attribute.count(), attribute.elements.data());
        } else if (attribute.is_list) {
            hdf5::writer::Texts texts(attribute.elements, attribute.type.size);
            status = nc_put_att_string(group, id, name, attribute.count(), texts.data());
        } else {
            const std::string_view text =
                attribute.type.kind == Kind::string ? array::text_of(attribute.elements) : as_text(attribute.elements);
            status = nc_put_att_text(group, id, name, text.size(), text.data());
        }
        if (status == NC_EBADNAME || status == NC_EMAXNAME || status == NC_ENAMEINUSE || status == NC_EBADTYPE) {
            lost_.add(owner, attribute.name);
        } else {
            check(status, attribute.name);
        }
    }

    const fixed::Plan* plan_;
    const HeaderOptions* options_;
    int root_ = 0;
    std::set<std::string> paths_;
    std::map<std::string, int> groups_;
    std::map<std::string, Dimension> dimensions_;
    std::map<std::size_t, nc_type> complex_types_;
    fixed::LostAttributes lost_;
};

}  // namespace

fixed::Rules rules() {
    return {.title = "netCDF",
            .holds = holds,
            .allows_name = allows_name,
            .allows_axis_name = allows_name,
            .has_records = true};
}

std::vector<Defined> write_header(const Context& context, const fixed::Plan& plan, const HeaderOptions& options) {
    return Header(plan, options).write(context);
}

}  // namespace muster::formats::netcdf::writer
