#include <muster/formats/array/gridded/parts.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/datatype.hpp>
#include <muster/formats/array/gridded/deflated_elements.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/record_buffers.hpp>

#include <set>

namespace muster::formats {
namespace {

using array::Box;
using array::Coords;
using array::Step;

// What the sources of one command hold together.
struct PartsRoom {
    Claim parts;
    Claim records;
    std::int64_t most_records = 0;
};

// Where the cells that the file holds begin, in the whole variable.
Coords stored_origin(const Part& part) {
    Coords origin = part.box.origin;
    std::ranges::transform(part.ghost, origin, origin.begin(),
                           [](std::int64_t ghost, std::int64_t own) { return own - ghost; });
    return origin;
}

class PartsSource final : public array::DeflatedSource {
public:
    // The dataset joins what its sources say, so only the first to have a definition passes on all of it.
    PartsSource(FileParts file, std::set<const void*>& told, std::shared_ptr<const PartsRoom> room)
        : file_(std::move(file)), room_(std::move(room)), buffers_(file_, room_->most_records) {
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
            add_field(field_of(part));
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
        return *lasting_field(variable);
    }

    [[nodiscard]] const array::Field* lasting_field(std::size_t variable) const override {
        return &fields_[field_numbers_[variable]];
    }

    void read(const array::ChunkAddress& address, const array::View& into,
              const array::ReadAhead& ahead) const override {
        const Part& part = file_.parts[address.variable];
        if (address.chunk->is_made_up) {
            fill(into, part.variable->fill);
        } else if (!buffers_.read(address.variable, address.step, into, ahead)) {
            part.read(part.steps ? record_of(*part.steps, address.step) : 0, into, ahead);
        }
    }

    [[nodiscard]] std::optional<Box> deflated_grid(const array::ChunkAddress& address) const override {
        const Part& part = file_.parts[address.variable];
        const DeflatedElements* elements = deflated_elements(address);
        Coords shape = elements != nullptr ? elements->deflated_shape() : Coords();
        if (shape.empty() || (part.steps && shape.front() != 1)) {
            return std::nullopt;
        }
        shape.erase(shape.begin(), shape.begin() + (part.steps ? 1 : 0));
        return Box{.origin = stored_origin(part), .shape = std::move(shape)};
    }

    [[nodiscard]] std::optional<Bytes> deflated_chunk(const array::ChunkAddress& address,
                                                      const array::WantedChunk& wanted) const override {
        const DeflatedElements* elements = deflated_elements(address);
        if (elements == nullptr) {
            return std::nullopt;
        }
        const Part& part = file_.parts[address.variable];
        array::WantedChunk own = wanted;
        std::ranges::transform(own.cells.origin, stored_origin(part), own.cells.origin.begin(), std::minus());
        if (part.steps) {
            own.cells.origin.insert(own.cells.origin.begin(), record_of(*part.steps, address.step));
            own.cells.shape.insert(own.cells.shape.begin(), 1);
            own.shape.insert(own.shape.begin(), 1);
        }
        return elements->deflated_chunk(own);
    }

    [[nodiscard]] const array::Variable& definition(std::size_t variable) const override {
        return *file_.parts[variable].variable;
    }
    [[nodiscard]] const std::vector<array::Attribute>& attributes() const override { return *file_.attributes; }

    [[nodiscard]] array::Series series(std::size_t variable, Step first, Step last) const override {
        const Part& part = file_.parts[variable];
        array::Series series;
        if (part.steps) {
            const auto begin = std::ranges::lower_bound(*part.steps, first);
            series.steps.assign(begin, std::upper_bound(begin, part.steps->end(), last));
            if (!series.steps.empty()) {
                part.read_records(begin - part.steps->begin(), std::ssize(series.steps), series.values, nullptr);
            }
        }
        return series;
    }

    [[nodiscard]] std::uint64_t size_on_disk() const override {
        std::uint64_t size = file_.file->size();
        for (const Part& part : file_.parts) {
            size += part.elements->size_of_other_files();
        }
        return size;
    }

private:
    [[nodiscard]] const DeflatedElements* deflated_elements(const array::ChunkAddress& address) const {
        const Elements* elements = file_.parts[address.variable].elements.get();
        return address.chunk->is_made_up ? nullptr : dynamic_cast<const DeflatedElements*>(elements);
    }

    [[nodiscard]] array::Field field_of(const Part& part) const {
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

    // A file's variables have few grids between them.
    void add_field(array::Field field) {
        constexpr std::size_t most_compared = 16;
        const auto is_alike = [&](const array::Field& known) {
            const auto members = [](const array::Chunk& chunk) {
                return std::tie(chunk.box, chunk.grain, chunk.writer, chunk.element_size, chunk.is_made_up);
            };
            return known.shape == field.shape && std::ranges::equal(known.chunks, field.chunks, {}, members, members);
        };
        const auto recent = std::span(fields_).last(std::min(fields_.size(), most_compared));
        const auto found = std::ranges::find_if(recent, is_alike);
        field_numbers_.push_back(fields_.size() - (recent.end() - found));
        if (found == recent.end()) {
            fields_.push_back(std::move(field));
        }
    }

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
    std::shared_ptr<const PartsRoom> room_;
    mutable RecordBuffers buffers_;
    array::Contents contents_;
    std::vector<array::Field> fields_;
    std::vector<std::size_t> field_numbers_;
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

void Part::read_records(std::int64_t first, std::int64_t count, Bytes& cells, array::TileCache* cache) const {
    Box wanted{.origin = ghost.empty() ? Coords(box.axes(), 0) : ghost, .shape = box.shape};
    wanted.origin.insert(wanted.origin.begin(), 0);
    wanted.shape.insert(wanted.shape.begin(), std::ssize(*steps));
    Box run = wanted;
    run.origin.front() = first;
    run.shape.front() = count;
    elements->read(array::View::in(cells, variable->type.size, run), {.cache = cache, .wanted = &wanted});
}

array::Sources open_parts(const Context& context, std::vector<FileParts> files) {
    require_one_type_each(files);
    const auto room = std::make_shared<PartsRoom>(PartsRoom{.parts = Claim(context), .records = Claim(context)});
    for (const FileParts& file : files) {
        room->parts.hold(room->parts.held() + file.parts.size() * memory_of_a_part);
    }
    // A salvage would report the damage in records that were only read ahead.
    room->most_records = context.salvage ? 0 : RecordBuffers::share_room(room->records, files);
    array::Sources sources;
    std::set<const void*> told;
    for (FileParts& file : files) {
        sources.push_back(std::make_unique<PartsSource>(std::move(file), told, room));
    }
    return sources;
}

}  // namespace muster::formats
