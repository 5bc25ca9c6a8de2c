#include <muster/formats/array/tiling/whole_sources.hpp>

#include <muster/formats/array/tiling/by_coordinates.hpp>

namespace muster::formats::tiling {
namespace {

using array::Box;
using array::Step;

// The cells of a constant.
class SourceElements final : public Elements {
public:
    SourceElements(const array::Source& source, std::size_t variable) : source_(&source), variable_(variable) {}

    void read(const array::View& into, const array::ReadAhead& /*ahead*/) const override {
        fill(into, {});
        for (const array::Chunk& chunk : source_->field(variable_, array::no_step).chunks) {
            if (const Box box = intersection(chunk.box, into.box); !box.empty()) {
                source_->read({variable_, array::no_step, &chunk}, into.part(box), {.wanted = &box});
            }
        }
    }

private:
    const array::Source* source_;
    std::size_t variable_;
};

FileParts describe_as_parts(const WholeSource& whole) {
    const array::Source& source = *whole.source;
    // Its axes go by their names, as netCDF's do.
    FileParts file{.file = whole.file,
                   .is_netcdf = true,
                   .is_stray_piece = whole.is_stray_piece,
                   .attributes = std::make_shared<const std::vector<array::Attribute>>(source.attributes())};
    const auto some_steps = std::make_shared<const std::vector<Step>>(source.steps());
    for (std::size_t i = 0; i < source.variables().size(); ++i) {
        const auto variable = std::make_shared<array::Variable>(source.variables()[i]);
        const std::vector<Step> steps = source.steps_of(i);
        const array::Field field =
            steps.empty() ? array::Field{.shape = array::Coords(variable->axes)} : source.field(i, steps.front());
        // A part's strings are as wide as the longest.
        for (const array::Chunk& chunk : field.chunks) {
            variable->type.size = std::max(variable->type.size, chunk.element_size);
        }
        file.parts.push_back({.variable = variable,
                              .elements = std::make_shared<SourceElements>(source, i),
                              .steps = variable->constant ? nullptr : some_steps,
                              .shape = field.shape,
                              .box = Box::whole(field.shape),
                              .is_placed = source.contents().identity.writers > 0});
    }
    return file;
}

// A coordinate that placing has given other values.
bool is_replaced(const Part& part) { return dynamic_cast<const SourceElements*>(part.elements.get()) == nullptr; }

template <class Operation>
Box moved(Box box, const array::Coords& by, Operation operation) {
    std::ranges::transform(box.origin, by, box.origin.begin(), operation);
    return box;
}

class PlacedSource final : public array::Source {
public:
    PlacedSource(std::unique_ptr<array::Source> source, FileParts file)
        : source_(std::move(source)), parts_(std::move(file.parts)), contents_(source_->contents()) {
        contents_.identity = file.identity;
        contents_.account.include(file.account);
    }

    [[nodiscard]] const std::string& name() const override { return source_->name(); }
    [[nodiscard]] const array::Contents& contents() const override { return contents_; }
    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        return source_->steps_of(variable);
    }
    [[nodiscard]] array::Series series(std::size_t variable, Step first, Step last) const override {
        return source_->series(variable, first, last);
    }
    [[nodiscard]] std::uint64_t size_on_disk() const override { return source_->size_on_disk(); }
    void verify_rest() const override { source_->verify_rest(); }

    [[nodiscard]] array::Field field(std::size_t variable, Step step) const override {
        const Part& part = parts_[variable];
        array::Field field = source_->field(variable, step);
        field.shape = part.shape;
        field.window = Box::whole(part.shape);
        for (Box& hole : field.holes) {
            hole = moved(hole, part.box.origin, std::plus());
        }
        for (array::Chunk& chunk : field.chunks) {
            chunk.box = is_replaced(part) ? part.box : moved(chunk.box, part.box.origin, std::plus());
            chunk.writer = part.is_placed ? contents_.identity.rank : array::no_rank;
        }
        return field;
    }

    void read(const array::ChunkAddress& address, const array::View& into,
              const array::ReadAhead& ahead) const override {
        const Part& part = parts_[address.variable];
        const Box wanted = intersection(ahead.wanted != nullptr ? *ahead.wanted : into.box, part.box);
        if (is_replaced(part)) {
            part.read(0, into, {.wanted = &wanted});
            return;
        }
        const auto in_source = [&](const Box& box) { return moved(box, part.box.origin, std::minus()); };
        array::Chunk chunk = *address.chunk;
        chunk.box = in_source(chunk.box);
        const Box own_wanted = in_source(wanted);
        source_->read({address.variable, address.step, &chunk},
                      {into.data, into.element_size, in_source(into.box), into.strides},
                      {.cache = ahead.cache, .wanted = &own_wanted});
    }

private:
    std::unique_ptr<array::Source> source_;
    std::vector<Part> parts_;
    array::Contents contents_;
};

}  // namespace

array::Sources place_sources(const Context& context, std::vector<WholeSource> sources,
                             const ArrayInputOptions& options) {
    std::vector<FileParts> files;
    if (sources.size() > 1) {
        std::ranges::transform(sources, std::back_inserter(files), describe_as_parts);
        // The options that describe pieces are for other inputs.
        ArrayInputOptions plain = options;
        plain.placing = {};
        place_by_coordinates(context, files, plain);
    }
    array::Sources placed;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        std::unique_ptr<array::Source>& source = sources[i].source;
        const bool has_changed = !files.empty() && (files[i].identity.rank != array::no_rank ||
                                                    std::ranges::any_of(files[i].parts, is_replaced));
        placed.push_back(has_changed ? std::make_unique<PlacedSource>(std::move(source), std::move(files[i]))
                                     : std::move(source));
    }
    return placed;
}

}  // namespace muster::formats::tiling
