// Formats name and shape the same cells differently, so what is compared is each variable's cells in their order.

#include <muster/operations/verification.hpp>

#include <muster/array/copy.hpp>
#include <muster/array/grid.hpp>
#include <muster/base/digest.hpp>
#include <muster/base/fail.hpp>

namespace muster::operations {
namespace {

using array::Choice;
using array::Selection;

class DigestSink final : public array::Sink {
public:
    /// `owners` has a digest's number for each choice. `with_places` counts steps, boxes and holes too.
    DigestSink(std::vector<std::size_t> owners, std::size_t count, bool with_places)
        : digests(count), owners_(std::move(owners)), with_places_(with_places) {}

    [[nodiscard]] Needs needs() const override { return {.holes = Holes::skipped, .in_order = true}; }
    [[nodiscard]] array::Coords tile_shape(const array::Coords& chunk, std::size_t element_size) const override {
        return array::slab_shape(chunk, static_cast<std::int64_t>((std::size_t{1} << 18U) / element_size));
    }
    void begin(const array::Dataset& /*dataset*/, const Selection& /*selection*/,
               const array::Identity& /*identity*/) override {}

    void begin_field(const array::OutputField& field) override {
        std::int64_t missing = 0;
        for (const array::Box& hole : field.holes) {
            missing += array::volume(hole.shape);
        }
        const array::Survey& survey = field.assembly.survey();
        if (with_places_) {
            digests[owners_[field.choice]].add(as_bytes(fmt::format(
                "{} {} {} {}", survey.step, survey.writer, to_text(field.assembly.region().window()), missing)));
        }
    }

    [[nodiscard]] Commit encode(const array::OutputField& field, const array::Chunk& /*chunk*/,
                                const array::View& tile) override {
        Bytes cells;
        copy(tile, array::View::in(cells, tile.element_size, tile.box));
        if (field.assembly.type().is_text()) {
            cells.resize(static_cast<std::size_t>(std::remove(cells.begin(), cells.end(), 0) - cells.begin()));
        }
        return [&digest = digests[owners_[field.choice]], cells = std::move(cells)] { digest.add(cells); };
    }

    std::vector<Digest> digests;

private:
    std::vector<std::size_t> owners_;
    bool with_places_;
};

bool is_everything(const array::Dataset& dataset, const Selection& selection) {
    return selection.choices.size() == dataset.variables().size() && !dataset.options().partial &&
           dataset.options().overlap == array::Overlap::refuse &&
           std::ranges::all_of(selection.choices, [&](const Choice& choice) {
               return choice.subscripts.empty() && choice.steps == dataset.steps_of(choice.number);
           });
}

// The variables of the output that hold the cells of `choice`, in order.
std::vector<std::size_t> counterparts(const Choice& choice, const array::Dataset& written, const Format& format) {
    if (format.name == "npy" || format.name == "raw") {
        return {0};
    }
    if (const std::optional<std::size_t> same = written.find(choice.variable.name)) {
        return {*same};
    }
    std::vector<std::size_t> numbers;
    for (const array::Step step : choice.steps) {
        if (const auto found = written.find(fmt::format("{}.step{}", choice.variable.name, step))) {
            numbers.push_back(*found);
        }
    }
    return numbers;
}

}  // namespace

void verify_arrays(const array::Dataset& dataset, const Selection& selection, const Format& format,
                   OutputFile& output) {
    const Context context = for_reading_back(dataset.context());
    const std::vector<Input> inputs = reopen(context, output);
    formats::ArrayInputOptions options{.from = std::string(format.name)};
    if (format.name == "raw") {
        const array::ElementType type = selection.choices.front().variable.type;
        options.placing.type = {.type = type.is_text() ? array::ElementType{array::Kind::characters, 1} : type};
        options.placing.shape =
            array::Coords{static_cast<std::int64_t>(inputs.front().file->size() / options.placing.type->type.size)};
    }
    const array::Dataset written = formats::open_arrays(context, inputs, options);

    const Selection all = array::select(written, {});
    Selection back{.steps = all.steps};
    std::vector<std::size_t> own_numbers;
    std::vector<std::size_t> owners;
    for (const Choice& choice : selection.choices) {
        for (const std::size_t number : counterparts(choice, written, format)) {
            back.choices.push_back(all.choices.at(number));
            owners.push_back(own_numbers.size());
        }
        own_numbers.push_back(own_numbers.size());
    }
    DigestSink expected(own_numbers, own_numbers.size(), format.name == "mar");
    DigestSink found(owners, own_numbers.size(), format.name == "mar");
    array::copy(dataset, selection, expected);
    array::copy(written, back, found);
    for (const std::size_t number : own_numbers) {
        if (expected.digests[number].value() != found.digests[number].value()) {
            throw_unverified(output, fmt::format("'{}' differs", selection.choices[number].variable.name));
        }
    }
    if (!is_everything(dataset, selection)) {
        dataset.context().omit("the output may lack some of the job's values");
    }
}

}  // namespace muster::operations
