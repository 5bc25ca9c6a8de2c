#include <muster/array/reduce/reduce.hpp>

#include <muster/array/conventions/recoding.hpp>
#include <muster/array/derived_source.hpp>
#include <muster/array/reduce/outline.hpp>
#include <muster/array/reduce/plain_values.hpp>
#include <muster/array/reduce/reducer.hpp>

namespace muster::array {
namespace {

class ReducedSource final : public DerivedSource {
public:
    ReducedSource(Dataset inputs, const Request& request, const Reduction& reduction)
        : inputs_(std::move(inputs)),
          name_(inputs_.name()),
          selection_(select(inputs_, request)),
          outline_(make_outline(inputs_, selection_, reduction)),
          contents_{.data_model = std::max(inputs_.join().data_model(), DataModel::one_array),
                    .lacks_axis_names = !inputs_.join().states_axis_names(),
                    .attributes = inputs_.attributes(),
                    .has_whole_definitions = true},
          reducer_(inputs_) {
        std::set<Step> steps;
        for (const Outcome& outcome : outline_.outcomes) {
            Variable& variable = contents_.variables.emplace_back(outcome.variable);
            // NaN says enough, and the output would have to report these as lost.
            if (reduction.is_bare && outcome.way == Outcome::Way::reduced) {
                store_plainly(variable, variable.type, {});
                remove_attribute(variable, "cell_methods");
            }
            steps.insert(outcome.steps.begin(), outcome.steps.end());
        }
        steps.erase(no_step);
        contents_.steps.assign(steps.begin(), steps.end());
    }

    [[nodiscard]] const Outline& outline() const { return outline_; }
    [[nodiscard]] const Selection& selection() const { return selection_; }

    [[nodiscard]] const std::string& name() const override { return name_; }
    [[nodiscard]] const Contents& contents() const override { return contents_; }
    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        return outline_.outcomes[variable].steps;
    }

    // A chunk's number is that of the input's cells in each of its own.
    [[nodiscard]] Field field(std::size_t variable, Step step) const override {
        const Outcome& outcome = outline_.outcomes[variable];
        Chunk chunk{.number = 1, .element_size = outcome.variable.type.size};
        if (outcome.way == Outcome::Way::listed) {
            chunk.grain = Coords(outcome.variable.axes, 2);
            chunk.box = Box::whole(chunk.grain);
            return {.shape = chunk.grain, .window = chunk.box, .chunks = {chunk}};
        }
        const std::vector<WeightedStep> members = outcome.members_of(step);
        const Assembly input = plan_field(inputs_, *outcome.choice, members.front().step);
        const Box& window = input.region().window();
        Field field{.shape = outcome.kept(window.shape), .window = Box::whole(outcome.kept(window.shape))};
        std::vector<Box> boxes{window};
        if (outcome.way == Outcome::Way::copied) {
            chunk.element_size = input.type().size;
            if (!outcome.choice->filler) {
                boxes = input.partition().covered();
                for (const Box& hole : input.partition().holes()) {
                    field.holes.push_back(to_output(outcome, window, hole));
                }
            }
        } else if (!field.window.empty() &&
                   __builtin_mul_overflow(volume(window.shape) / volume(field.shape), members.size(), &chunk.number)) {
            chunk.number = INT64_MAX;
        }
        chunk.grain = outcome.kept(input.grain());
        for (const Box& box : boxes) {
            if (chunk.box = to_output(outcome, window, box); !chunk.box.empty()) {
                field.chunks.push_back(chunk);
            }
        }
        return field;
    }

    [[nodiscard]] double effort(const ChunkAddress& address) const override {
        return static_cast<double>(address.chunk->number);
    }

    void read(const ChunkAddress& address, const View& into, const ReadAhead& ahead) const override {
        const Outcome& outcome = outline_.outcomes[address.variable];
        if (outcome.way == Outcome::Way::reduced) {
            reducer_.read(outcome, address.step, into);
        } else if (outcome.way == Outcome::Way::copied) {
            read_copy(outcome, address.step, into, ahead.cache);
        } else {
            const std::int64_t count = volume(address.chunk->box.shape);
            const std::int64_t position = std::ranges::lower_bound(outcome.steps, address.step) - outcome.steps.begin();
            std::array<double, 2> values{};
            std::copy_n(&outcome.values[position * count], count, values.begin());
            copy(View::dense(values.data(), sizeof(double), address.chunk->box).part(into.box), into);
        }
    }

private:
    static Box to_output(const Outcome& outcome, const Box& window, Box box) {
        std::ranges::transform(box.origin, window.origin, box.origin.begin(), std::minus());
        return {.origin = outcome.kept(box.origin), .shape = outcome.kept(box.shape)};
    }

    void read_copy(const Outcome& outcome, Step step, const View& into, TileCache* cache) const {
        const Assembly input = plan_field(inputs_, *outcome.choice, step);
        const Box& window = input.region().window();
        View cells{into.data, into.element_size, window,
                   Coords(window.axes(), static_cast<std::int64_t>(into.element_size))};
        for (std::size_t i = 0; i < into.box.axes(); ++i) {
            const std::size_t axis = outcome.kept_axes[i];
            cells.box.origin[axis] += into.box.origin[i];
            cells.box.shape[axis] = into.box.shape[i];
            cells.strides[axis] = into.strides[i];
        }
        // An assembly wants dense rows, and an index may have taken their axis away.
        Bytes storage;
        const View dense = View::in(storage, into.element_size, cells.box);
        TileCache own(inputs_.context());
        input.read(dense, cache != nullptr ? *cache : own);
        copy(dense, cells);
    }

    Dataset inputs_;
    std::string name_;
    Selection selection_;
    Outline outline_;
    Contents contents_;
    mutable Reducer reducer_;
};

}  // namespace

Reduced reduce(const Dataset& dataset, const Request& request, const Reduction& reduction) {
    Request of_inputs = request;
    of_inputs.with_coordinates = true;
    Request of_results{.tolerances = std::exchange(of_inputs.tolerances, {}),
                       .keepbits = std::exchange(of_inputs.keepbits, {}),
                       .is_for_native = request.is_for_native};
    auto source = std::make_unique<ReducedSource>(dataset, of_inputs, reduction);
    const bool has_one_step =
        source->outline().reduces_steps ? reduction.grouping == Grouping::all : source->selection().single_step;
    if (reduction.is_bare) {
        of_results.variables = source->outline().answers;
    }
    Reduced reduced{.dataset = join_sources(dataset.context(), [&](const Context& /*context*/) {
                        Sources sources;
                        sources.push_back(std::move(source));
                        return sources;
                    })};
    reduced.selection = select(reduced.dataset, of_results);
    reduced.selection.single_step = has_one_step;
    return reduced;
}

}  // namespace muster::array
