// Plain HDF5, with h5py's conventions for the types that HDF5 lacks.

#include <muster/formats/hdf5/module/sink.hpp>

#include <muster/base/interruption.hpp>
#include <muster/formats/fixed/attributes.hpp>
#include <muster/formats/hdf5/module/writer_store.hpp>

namespace muster::formats::hdf5 {
namespace writer {
namespace {

using array::Attribute;
using array::ElementType;
using array::Kind;

constexpr std::string_view labels_attribute = "DIMENSION_LABELS";

bool holds(const ElementType& type) { return type.kind != Kind::double_double; }

class Hdf5Store final : public FileStore {
public:
    using FileStore::FileStore;

    [[nodiscard]] fixed::Rules rules() const override {
        return {.title = "HDF5", .holds = holds, .allows_name = [](std::string_view /*name*/) { return true; }};
    }

private:
    [[nodiscard]] std::vector<Dataset> create(const fixed::Plan& plan) override {
        {
            const Uninterrupted until_created;
            file = check.own(
                H5Fcreate(target.path().c_str(), H5F_ACC_TRUNC, group_creation(H5P_FILE_CREATE), file_access()));
        }
        const Id links = check.own(H5Pcreate(H5P_LINK_CREATE));
        check(H5Pset_char_encoding(links, H5T_CSET_UTF8));
        for (const auto& [path, attributes] : plan.groups) {
            const Id group = check.own(
                path.empty() ? H5Gopen2(file, "/", H5P_DEFAULT)
                             : H5Gcreate2(file, path.c_str(), links, group_creation(H5P_GROUP_CREATE), H5P_DEFAULT));
            put_attributes(group, path, attributes);
        }
        std::vector<Dataset> datasets;
        for (const fixed::Array& array : plan.arrays) {
            create_dataset(array, links);
            datasets.push_back({.path = array.path, .padding = array.fill});
        }
        lost_.report(*context, rules().title);
        return datasets;
    }

    // Without times, the same inputs give the same bytes.
    [[nodiscard]] Id object_creation(hid_t kind) const {
        Id list = check.own(H5Pcreate(kind));
        check(H5Pset_obj_track_times(list, false));
        return list;
    }

    [[nodiscard]] Id group_creation(hid_t kind) const {
        Id list = object_creation(kind);
        check(H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
        return list;
    }

    void create_dataset(const fixed::Array& array, hid_t links) {
        const auto axes = static_cast<int>(array.shape.size());
        const Id type = type_for(array.type);
        const Id creation = object_creation(H5P_DATASET_CREATE);
        std::vector<hsize_t> limits = sizes_of(array.shape);
        if (axes > 0 && array::volume(array.shape) > 0) {
            check(H5Pset_chunk(creation, axes, sizes_of(array.chunk).data()));
            limits.front() = array.is_unlimited ? H5S_UNLIMITED : limits.front();
        }
        const Filters filters = filters_of(array);
        if (filters.shuffle) {
            check(H5Pset_shuffle(creation));
        }
        if (filters.deflate > 0) {
            check(H5Pset_deflate(creation, filters.deflate));
        }
        if (!array.fill.empty() && !array.type.is_text()) {
            check(H5Pset_fill_value(creation, type, array.fill.data()));
        }
        const Id space = check.own(H5Screate_simple(axes, sizes_of(array.shape).data(), limits.data()));
        const Id dataset = check.own(H5Dcreate2(file, array.path.c_str(), type, space, links, creation, H5P_DEFAULT));
        put_attributes(dataset, array.path, array.attributes);
        std::vector<std::string> labels;
        std::ranges::transform(array.axes, std::back_inserter(labels),
                               [](const fixed::Axis& axis) { return axis.name.substr(0, axis.name.find('\0')); });
        if (std::ranges::count(labels, "") < axes) {
            put_attribute(dataset, Attribute::texts(std::string(labels_attribute), labels));
        }
    }

    void put_attributes(hid_t object, const std::string& owner, const std::vector<Attribute>& attributes) {
        for (const Attribute& attribute : attributes) {
            const std::string& name = attribute.name;
            if (holds(attribute.type) && !name.empty() && name.size() <= array::max_name_size &&
                name.find('\0') == std::string::npos && name != labels_attribute) {
                put_attribute(object, attribute);
            } else {
                lost_.add(owner, name);
            }
        }
    }

    void put_attribute(hid_t object, const Attribute& attribute) const {
        const hsize_t count = attribute.count();
        const Id type = type_for(attribute.type);
        const Id space = check.own(H5Screate_simple(attribute.is_list ? 1 : 0, &count, nullptr));
        const Id made = check.own(H5Acreate2(object, attribute.name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
        if (count > 0 && attribute.type.kind == Kind::string) {
            Texts texts(attribute.elements, attribute.type.size);
            check(H5Awrite(made, type, static_cast<const void*>(texts.data())));
        } else if (count > 0) {
            check(H5Awrite(made, type, attribute.elements.data()));
        }
    }

    [[nodiscard]] Id real_type(std::size_t size, std::size_t exponent_bits, std::size_t mantissa_bits) const {
        const std::size_t sign_bit = exponent_bits + mantissa_bits;
        Id type = check.own(H5Tcopy(H5T_IEEE_F64LE));
        // The fields must lie within the precision, and that within the size, after every call.
        check(H5Tset_size(type, 16));
        check(H5Tset_precision(type, 128));
        check(H5Tset_fields(type, sign_bit, mantissa_bits, exponent_bits, 0, mantissa_bits));
        check(H5Tset_precision(type, sign_bit + 1));
        check(H5Tset_size(type, size));
        check(H5Tset_ebias(type, (std::size_t{1} << (exponent_bits - 1)) - 1));
        return type;
    }

    [[nodiscard]] Id type_for(const ElementType& element) const {
        Id type;
        switch (element.kind) {
            case Kind::boolean:
                type = check.own(H5Tenum_create(H5T_STD_I8LE));
                for (const std::int8_t value : std::array<std::int8_t, 2>{0, 1}) {
                    check(H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value));
                }
                return type;
            case Kind::signed_integer:
            case Kind::unsigned_integer:
                type = check.own(H5Tcopy(element.kind == Kind::signed_integer ? H5T_STD_I64LE : H5T_STD_U64LE));
                check(H5Tset_size(type, element.size));
                return type;
            case Kind::real:
                return element.size == 2 ? real_type(2, 5, 10)
                                         : check.own(H5Tcopy(element.size == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE));
            case Kind::complex: {
                const Id part = type_for({.kind = Kind::real, .size = element.size / 2});
                type = check.own(H5Tcreate(H5T_COMPOUND, element.size));
                check(H5Tinsert(type, "r", 0, part));
                check(H5Tinsert(type, "i", element.size / 2, part));
                return type;
            }
            case Kind::x87_extended:
                type = real_type(16, 15, 64);
                check(H5Tset_norm(type, H5T_NORM_NONE));
                return type;
            case Kind::characters:
                type = check.own(H5Tcopy(H5T_C_S1));
                check(H5Tset_size(type, element.size));
                check(H5Tset_strpad(type, H5T_STR_NULLPAD));
                return type;
            case Kind::string:
                type = check.own(H5Tcopy(H5T_C_S1));
                check(H5Tset_size(type, H5T_VARIABLE));
                check(H5Tset_cset(type, H5T_CSET_UTF8));
                return type;
            default:
                return real_type(16, 15, 112);
        }
    }

    fixed::LostAttributes lost_;
};

}  // namespace
}  // namespace writer

fixed::Store* muster_create_hdf5_store(const Context& context, OutputFile& output) {
    return new writer::Hdf5Store(context, output);
}

}  // namespace muster::formats::hdf5
