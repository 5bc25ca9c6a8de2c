#include <muster/formats/array/gridded/parts.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/datatype.hpp>
#include <muster/formats/array/gridded/marks.hpp>

#include <set>

namespace muster::formats {
namespace {

using array::Box;
using array::Coords;
using array::Step;

class PartsSource final : public array::Source {
public:
    // The dataset joins what its sources say, so only the first to have a definition passes on all of it.
    PartsSource(FileParts file, std::set<const void*>& told) : file_(std::move(file)) {
        contents_ = {.format = file_.is_netcdf ? "netcdf" : "hdf5",
                     .data_model = array::DataModel::named_arrays,
                     .identity = file_.identity,
                     .has_whole_definitions = true,
                     .lacks_arrays = file_.lacks_arrays,
                     .account = std::move(file_.account)};
        contents_.account.close();
        if (told.insert(file_.attributes.get()).second) {
            contents_.attributes = *file_.attributes;
        }
        contents_.variables.reserve(file_.parts.size());
        const std::vector<Step>* last_steps = nullptr;
        for (const Part& part : file_.parts) {
            check(part);
            const array::Variable& known = *part.variable;
            contents_.variables.push_back(told.insert(&known).second ? known
                                                                     : array::Variable{.name = known.name,
                                                                                       .type = known.type,
                                                                                       .axes = known.axes,
                                                                                       .fill = known.fill,
                                                                                       .repeats_definition = true});
            contents_.variables.back().constant = !part.steps && file_.step == array::no_step;
            if (part.steps && part.steps.get() != last_steps) {
                last_steps = part.steps.get();
                add_steps(*last_steps);
            }
        }
        if (file_.step != array::no_step) {
            add_steps({file_.step});
        }
    }

    [[nodiscard]] const std::string& name() const override { return file_.name(); }
    [[nodiscard]] const array::Contents& contents() const override { return contents_; }

    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        const Part& part = file_.parts[variable];
        return part.steps ? *part.steps : std::vector{file_.step};
    }

    [[nodiscard]] array::Field field(std::size_t variable, Step /*step*/) const override {
        const Part& part = file_.parts[variable];
        const std::size_t size = part.variable->type.size;
        const auto slab = [&](const Box& box) {
            constexpr std::size_t good_read = std::size_t{1} << 14U;
            return array::slab_shape(box.shape, static_cast<std::int64_t>(std::max<std::size_t>(good_read / size, 1)));
        };
        Coords grain = part.elements->grain();
        if (grain.empty()) {
            grain = slab(part.box);
        } else if (part.steps) {
            grain.erase(grain.begin());
        }
        // A scalar without a writer must agree with its copies, as the times of netCDF tiles have to.
        const std::int64_t writer = part.is_placed || !file_.is_netcdf ? file_.writer : array::no_rank;
        array::Field field{.shape = part.shape, .window = Box::whole(part.shape)};
        for (const Box& box : part.boxes()) {
            field.chunks.push_back({.box = box, .grain = grain, .writer = writer, .element_size = size});
        }
        if (part.masked) {
            for (const Box& box : *part.masked) {
                field.chunks.push_back({.box = box, .grain = slab(box), .element_size = size, .is_made_up = true});
            }
        }
        return field;
    }

    void read(const array::ChunkAddress& address, const array::View& into,
              const array::ReadAhead& ahead) const override {
        const Part& part = file_.parts[address.variable];
        if (address.chunk->is_made_up) {
            fill(into, part.variable->fill);
        } else {
            part.read(part.steps ? std::ranges::lower_bound(*part.steps, address.step) - part.steps->begin() : 0, into,
                      ahead);
        }
    }

    [[nodiscard]] std::uint64_t size_on_disk() const override { return file_.file->size(); }

private:
    void check(const Part& part) const {
        if (!array::fits(part.shape, part.variable->type.size)) {
            fail(Fault::limit, "{}: '{}' cannot have the shape {}", name(), part.name(), array::to_text(part.shape));
        }
        if (!part.box.lies_in(part.shape)) {
            fail(Fault::conflict, "{}: its box {} of '{}' does not lie in the shape {}", name(), to_text(part.box),
                 part.name(), array::to_text(part.shape));
        }
    }

    void add_steps(const std::vector<Step>& steps) {
        std::vector<Step> all;
        std::ranges::set_union(contents_.steps, steps, std::back_inserter(all));
        contents_.steps = std::move(all);
    }

    FileParts file_;
    array::Contents contents_;
};

// The model has only an enumeration's numbers and a compound's bytes, and would join any with any.
void require_one_type_each(const std::vector<FileParts>& files) {
    std::map<std::string_view, std::pair<const FileParts*, std::string>> first_types;
    std::set<const array::Variable*> seen;
    for (const FileParts& file : files) {
        for (const Part& part : file.parts) {
            if (!seen.insert(part.variable.get()).second) {
                continue;
            }
            const auto type = gridded::Datatype::parse(text_attribute(part.variable->attributes, marks::type));
            const bool has_meaning = type && (type->is_raw() || type->family == gridded::Datatype::Class::enumeration);
            const std::string own = has_meaning ? type->unnamed().text() : "";
            const auto& [first, expected] = first_types.try_emplace(part.name(), &file, own).first->second;
            if (own != expected) {
                fail(Fault::conflict, "{}: the type of '{}' has other members than in {}", file.name(), part.name(),
                     first->name());
            }
        }
    }
}

}  // namespace

void Part::read(std::int64_t record, const array::View& into, const array::ReadAhead& ahead) const {
    array::View stored = into;
    Box wanted = intersection(*ahead.wanted, box);
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        const std::int64_t shift = (ghost.empty() ? 0 : ghost[axis]) - box.origin[axis];
        stored.box.origin[axis] += shift;
        wanted.origin[axis] += shift;
    }
    if (steps) {
        const auto prepend = [](Coords& list, std::int64_t value) { list.insert(list.begin(), value); };
        prepend(stored.box.origin, record);
        prepend(stored.box.shape, 1);
        prepend(stored.strides, static_cast<std::int64_t>(into.size_in_bytes()));
        // What is decoded for one step is kept for the others that it holds.
        prepend(wanted.origin, 0);
        prepend(wanted.shape, std::ssize(*steps));
    }
    elements->read(stored, {.cache = ahead.cache, .wanted = &wanted});
}

array::Sources open_parts(std::vector<FileParts> files) {
    require_one_type_each(files);
    array::Sources sources;
    std::set<const void*> told;
    for (FileParts& file : files) {
        sources.push_back(std::make_unique<PartsSource>(std::move(file), told));
    }
    return sources;
}

}  // namespace muster::formats
