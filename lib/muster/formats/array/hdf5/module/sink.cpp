// Plain HDF5, with h5py's conventions for the types that HDF5 lacks, and with the real thing for each of its marks.

#include <muster/formats/array/hdf5/entry_points.hpp>

#include <muster/base/io/interruption.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/hdf5/module/axes.hpp>
#include <muster/formats/array/hdf5/module/store.hpp>

namespace muster::formats::hdf5 {
namespace writer {
namespace {

using array::Attribute;
using array::Kind;
using gridded::Datatype;
using gridded::take_attribute;

// Empty unless `array` is a second name of another in `arrays`, which has come out just like it.
std::optional<std::size_t> find_first_name(const gridded::Array& array, const std::vector<gridded::Array>& arrays) {
    std::vector<Attribute> attributes = array.attributes;
    const std::optional<Attribute> mark = take_attribute(attributes, marks::same_as);
    const auto first =
        mark ? std::ranges::find(arrays, array::text_of(mark->elements), &gridded::Array::path) : arrays.end();
    const bool is_alike = first != arrays.end() && first->attributes == attributes && first->type == array.type &&
                          first->axes == array.axes && first->steps == array.steps && first->chunk == array.chunk;
    return is_alike ? std::optional<std::size_t>(first - arrays.begin()) : std::nullopt;
}

// HDF5's fill value: that of the mark, which it takes, or else the variable's. Empty for zeros.
Bytes take_unwritten(const gridded::Array& array, std::vector<Attribute>& attributes) {
    const Attribute* mark = find_attribute(attributes, marks::unwritten);
    const bool fits = mark != nullptr &&
                      (array.type.is_text() ? mark->type == array::type_of<std::uint8_t>() &&
                                                  (array.type.kind == Kind::string || mark->count() == array.type.size)
                                            : mark->type == array.type && mark->count() == 1);
    if (!fits) {
        return array.type.is_text() ? Bytes() : array.fill;
    }
    Bytes element = mark->elements;
    static_cast<void>(take_attribute(attributes, marks::unwritten));
    return element;
}

class Hdf5Store final : public FileStore {
public:
    using FileStore::FileStore;

    [[nodiscard]] gridded::Rules rules() const override {
        return {.title = "HDF5", .holds = holds, .allows_name = [](std::string_view /*name*/) { return true; }};
    }

private:
    // What defining the file needs, and must be closed before it.
    struct Tools {
        Id links;
        Types types;
        Attributes attributes;
        Axes axes;
        /// Of all the objects that have been made.
        std::set<std::string> paths;
    };

    [[nodiscard]] std::vector<Dataset> create(const gridded::Plan& plan) override {
        {
            const Uninterrupted until_created;
            file = check.own(
                H5Fcreate(target.path().c_str(), H5F_ACC_TRUNC, group_creation(H5P_FILE_CREATE), file_access()));
        }
        Omissions omissions(*context, check.file, rules().title);
        Tools tools{.links = check.own(H5Pcreate(H5P_LINK_CREATE)),
                    .types = Types(check),
                    .attributes = Attributes(check, tools.types, omissions),
                    .axes = Axes(*context, check, tools.attributes, plan)};
        check(H5Pset_char_encoding(tools.links, H5T_CSET_UTF8));
        std::map<std::string, std::vector<Attribute>> groups = plan.groups;
        for (const auto& [path, attributes] : groups) {
            if (!path.empty()) {
                const Id group = check.own(
                    H5Gcreate2(file, path.c_str(), tools.links, group_creation(H5P_GROUP_CREATE), H5P_DEFAULT));
            }
            tools.paths.insert(path);
        }
        std::ranges::transform(plan.arrays, std::inserter(tools.paths, tools.paths.end()), &gridded::Array::path);
        for (auto& [group, attributes] : groups) {
            for (const auto& [path, type] : gridded::take_named_types(group, attributes)) {
                if (tools.paths.insert(path).second) {
                    tools.types.commit(file, path, type, tools.links);
                } else {
                    omissions.drop_attribute(group, marks::name_for(marks::named_type, gridded::leaf_of(path)));
                }
            }
        }
        std::vector<Dataset> datasets = create_datasets(plan, tools);
        for (auto& [path, attributes] : groups) {
            std::erase_if(attributes,
                          [&, &group = path](const Attribute& mark) { return create_link(group, mark, tools); });
            tools.attributes.put_all(check.own(H5Gopen2(file, ('/' + path).c_str(), H5P_DEFAULT)), path, attributes);
        }
        omissions.report();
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

    // False if the attribute stands for none that this file can have.
    [[nodiscard]] bool create_link(const std::string& group, const Attribute& mark, const Tools& tools) const {
        const std::string name = marks::subject_of(marks::link, mark.name).value_or("");
        const std::string path = gridded::path_in(group, name);
        if (name.empty() || name == "." || name != gridded::leaf_of(name) || tools.paths.contains(path)) {
            return false;
        }
        const std::vector<std::string_view> views = split(array::text_of(mark.elements), "\n");
        const std::vector<std::string> lines(views.begin(), views.end());
        if (lines.size() == 2 && lines[0] == "soft") {
            check(H5Lcreate_soft(lines[1].c_str(), file, path.c_str(), tools.links, H5P_DEFAULT));
        } else if (lines.size() == 2 && lines[0] == "hard" &&
                   tools.paths.contains(std::string(array::bare_name(lines[1])))) {
            check(H5Lcreate_hard(file, lines[1].c_str(), file, path.c_str(), tools.links, H5P_DEFAULT));
        } else if (lines.size() == 3 && lines[0] == "external") {
            check(H5Lcreate_external(lines[1].c_str(), lines[2].c_str(), file, path.c_str(), tools.links, H5P_DEFAULT));
        } else {
            return false;
        }
        return true;
    }

    [[nodiscard]] std::vector<Dataset> create_datasets(const gridded::Plan& plan, Tools& tools) const {
        std::vector<Dataset> datasets;
        for (const gridded::Array& array : plan.arrays) {
            std::vector<Attribute> attributes = array.attributes;
            datasets.push_back({.path = array.path,
                                .padding = take_unwritten(array, attributes),
                                .same_as = find_first_name(array, plan.arrays)});
            const Datatype type = take_type(array, attributes, tools.types);
            datasets.back().pads_with_spaces =
                array.type.kind == Kind::characters && type.padding == Datatype::Padding::spaces;
            if (!datasets.back().same_as) {
                create_dataset(array, tools.types.make(type), std::move(attributes), datasets.back().padding, tools);
            }
            if (array.type.kind == Kind::string) {
                datasets.back().padding.clear();  // It is never written, and may be longer than any element.
            }
        }
        for (const Dataset& dataset : datasets) {
            if (const std::optional<std::size_t> first = dataset.same_as) {
                check(H5Lcreate_hard(file, datasets[*first].path.c_str(), file, dataset.path.c_str(), tools.links,
                                     H5P_DEFAULT));
            }
        }
        tools.axes.attach_scales(file);
        return datasets;
    }

    // Takes the mark that gives it, if that fits.
    [[nodiscard]] static Datatype take_type(const gridded::Array& array, std::vector<Attribute>& attributes,
                                            const Types& types) {
        const std::optional<Datatype> marked = Datatype::parse(text_attribute(attributes, marks::type));
        if (!marked || !marked->element().type.matches(array.type) || !types.can_make(*marked) ||
            *marked != marked->normalised()) {
            return Datatype::of(array.type);
        }
        static_cast<void>(take_attribute(attributes, marks::type));
        return *marked;
    }

    void create_dataset(const gridded::Array& array, const Id& type, std::vector<Attribute> attributes,
                        const Bytes& unwritten, Tools& tools) const {
        const auto axes = static_cast<int>(array.shape.size());
        const Id creation = object_creation(H5P_DATASET_CREATE);
        const std::vector<hsize_t> shape = sizes_of(array.shape);
        const std::vector<hsize_t> limits = maximum_shape(array);
        if (axes > 0 && (array::volume(array.shape) > 0 || limits != shape)) {
            check(H5Pset_chunk(creation, axes, sizes_of(array.chunk).data()));
        }
        const Filters filters = filters_of(array);
        if (filters.shuffle) {
            check(H5Pset_shuffle(creation));
        }
        if (filters.deflate > 0) {
            check(H5Pset_deflate(creation, filters.deflate));
        }
        if (!unwritten.empty()) {
            Texts text(unwritten, unwritten.size());
            check(H5Pset_fill_value(
                creation, type,
                array.type.kind == Kind::string ? static_cast<const void*>(text.data()) : unwritten.data()));
        }
        const bool is_null = array.shape == array::Coords{0} && take_attribute(attributes, marks::null_space);
        const Id space = check.own(is_null ? H5Screate(H5S_NULL) : H5Screate_simple(axes, shape.data(), limits.data()));
        const Id dataset =
            check.own(H5Dcreate2(file, array.path.c_str(), type, space, tools.links, creation, H5P_DEFAULT));
        std::erase_if(attributes,
                      [](const Attribute& mark) { return mark.name == marks::axes || mark.name == marks::scale; });
        tools.attributes.put_all(dataset, array.path, std::move(attributes));
        tools.axes.describe(dataset, array);
    }
};

}  // namespace
}  // namespace writer

gridded::Store* muster_create_hdf5_store(const Context& context, OutputFile* output) {
    return new writer::Hdf5Store(context, output);
}

}  // namespace muster::formats::hdf5
