// Formats name and shape the same cells differently, so what is compared is each variable's cells in their order.

#include <muster/operations/verification.hpp>

#include <muster/array/codec/rounding.hpp>
#include <muster/array/copy/copy.hpp>
#include <muster/array/grid.hpp>
#include <muster/base/digest.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/operations/array_comparison.hpp>

namespace muster::operations {
namespace {

using array::Choice;
using array::Selection;

class DigestSink final : public array::Sink {
public:
    /// `owners` has a digest's number for each choice. `with_places` counts steps, boxes and holes too.
    DigestSink(std::vector<std::size_t> owners, std::size_t count, bool with_places)
        : digests(count), owners_(std::move(owners)), with_places_(with_places) {}

    [[nodiscard]] array::Needs begin(const array::Delivery& /*delivery*/) override {
        return {.holes = array::Needs::Holes::skipped, .in_order = true};
    }

    [[nodiscard]] Commit begin_field(array::OutputField& field) override {
        array::Chunk& chunk = field.chunks.front();
        chunk.grain =
            array::slab_shape(chunk.box.shape, static_cast<std::int64_t>((std::size_t{1} << 18U) / chunk.element_size));
        if (!with_places_) {
            return {};
        }
        std::int64_t missing = 0;
        for (const array::Box& hole : field.holes) {
            missing += array::volume(hole.shape);
        }
        const array::JoinedField& joined = field.assembly.joined();
        return
            [&digest = digests[owners_[field.choice]],
             place = fmt::format("{} {} {} {}", joined.step, joined.writer, to_text(field.assembly.region().window()),
                                 missing)] { digest.add(as_bytes(place)); };
    }

    [[nodiscard]] Commit prepare(const array::OutputField& field, const array::Chunk& /*chunk*/,
                                 array::OutputTile& output) override {
        const array::View& tile = output.cells();
        Bytes cells;
        copy(tile, array::View::in(cells, tile.element_size, tile.box));
        if (const array::Rounding* rounding = roundings.empty() ? nullptr : roundings[field.choice].get()) {
            Bytes exact;
            rounding->apply(cells);
            if (!rounding->holds_for(tile.gather(exact), cells)) {
                return [this, choice = field.choice] { past_bound.insert(choice); };
            }
        }
        if (field.assembly.type().is_text()) {
            cells.resize(static_cast<std::size_t>(std::remove(cells.begin(), cells.end(), 0) - cells.begin()));
        }
        return [&digest = digests[owners_[field.choice]], cells = std::move(cells)] { digest.add(cells); };
    }

    std::vector<Digest> digests;
    /// Empty, or one for each choice. The sink then rounds the cells itself, and checks each against its bound.
    std::vector<std::shared_ptr<const array::Rounding>> roundings;
    std::set<std::size_t> past_bound;

private:
    std::vector<std::size_t> owners_;
    bool with_places_;
};

// Empty if the request is for all that the inputs have.
std::string_view what_narrows(const array::Dataset& dataset, const Selection& selection) {
    if (dataset.join().options().partial) {
        return "with --partial, the output may lack a part of the job";
    }
    if (dataset.join().options().overlap != array::Overlap::refuse) {
        return "with --overlap, the output may lack values that another input overrules";
    }
    if (dataset.join().options().unpack) {
        return "with --unpack, the output may lack the values as they were stored";
    }
    if (std::ranges::any_of(selection.choices, [](const Choice& choice) { return choice.rounding != nullptr; })) {
        return "the values are rounded, so the output lacks the exact ones";
    }
    const bool is_all = selection.choices.size() == dataset.variables().size() &&
                        std::ranges::all_of(selection.choices, [&](const Choice& choice) {
                            return choice.subscripts.empty() && choice.steps == dataset.steps_of(choice.number);
                        });
    return is_all ? "" : "the output has only what is selected";
}

// The variables of the output that hold the cells of `choice`, in order.
std::vector<std::size_t> counterparts(const Choice& choice, const array::Dataset& written, const Format& format) {
    if (!formats::as_array_format(format).has_names()) {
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

// Blocks that are joined, and steps that become arrays of their own, have told the user of their new forms.
bool keeps_its_form(const array::Dataset& dataset, const Choice& ours, const array::Dataset& written,
                    const Choice& theirs) {
    if (array::bare_name(ours.variable.name) != array::bare_name(theirs.variable.name)) {
        return true;
    }
    if (ours.steps != theirs.steps) {
        return false;
    }
    return ours.variable.local || !ours.subscripts.empty() || ours.steps.empty() ||
           join_fields(dataset, ours, ours.steps.front()).front().shape ==
               join_fields(written, theirs, ours.steps.front()).front().shape;
}

void name_lacking_details(const array::Dataset& dataset, const Selection& selection, const array::Dataset& written,
                          const Selection& back, std::span<const std::size_t> owners, const OutputFile& output) {
    const bool lacks_axis_names = !dataset.join().states_axis_names();
    std::vector<std::string> lacks = lacking_details(dataset, written);
    for (std::size_t i = 0; i < owners.size(); ++i) {
        const Choice& ours = selection.choices[owners[i]];
        if (!keeps_its_form(dataset, ours, written, back.choices[i])) {
            lacks.push_back(fmt::format("the shape or the steps of '{}'", ours.variable.name));
        }
        if (ours.subscripts.empty()) {
            array::Variable stated = ours.variable;
            stated.axis_names.resize(lacks_axis_names ? 0 : stated.axis_names.size());
            std::ranges::move(lacking_details(stated, back.choices[i].variable), std::back_inserter(lacks));
        }
    }
    if (!lacks.empty()) {
        dataset.context().omit(fmt::format("{}: reads back without {}{}", output.name(), lacks.front(),
                                           lacks.size() > 1 ? fmt::format(", and {} more", lacks.size() - 1) : ""));
    }
}

}  // namespace

array::Dataset open_output(const Context& context, const Format& format, std::span<const Input> files,
                           const array::ElementType& type) {
    formats::ArrayInputOptions options{.from = std::string(format.name), .join = {.partial = true}};
    if (!formats::as_array_format(format).has_names()) {
        options.placing.name = "the array";
    }
    if (formats::as_array_format(format).data_model == array::DataModel::elements) {
        options.placing.type = {.type = type.is_text() ? array::ElementType{array::Kind::characters, 1} : type};
        options.placing.shape =
            array::Coords{static_cast<std::int64_t>(files.front().file->size() / options.placing.type->type.size)};
    }
    return formats::open_arrays(context, files, options);
}

void verify_arrays(const array::Dataset& dataset, const Selection& selection, const Format& format,
                   OutputFile& output) {
    const Context context = for_reading_back(dataset.context());
    const array::Dataset written =
        open_output(context, format, reopen(context, output),
                    selection.choices.empty() ? array::ElementType() : selection.choices.front().variable.type);
    const bool is_whole = formats::as_array_format(format).data_model == array::DataModel::whole;

    const Selection all = array::select(written, {});
    Selection back{.steps = all.steps};
    std::vector<std::size_t> own_numbers;
    std::vector<std::size_t> owners;
    for (const Choice& choice : selection.choices) {
        for (const std::size_t number : counterparts(choice, written, format)) {
            Choice& theirs = back.choices.emplace_back(all.choices.at(number));
            // On an axis of time it has fill values at the steps that it lacked.
            if (!is_whole && !choice.steps.empty() && std::ranges::includes(theirs.steps, choice.steps) &&
                std::ranges::includes(selection.steps, theirs.steps)) {
                theirs.steps = choice.steps;
            }
            owners.push_back(own_numbers.size());
        }
        own_numbers.push_back(own_numbers.size());
    }
    DigestSink expected(own_numbers, own_numbers.size(), is_whole);
    DigestSink found(owners, own_numbers.size(), is_whole);
    Selection exact = selection;
    for (Choice& choice : exact.choices) {
        expected.roundings.push_back(std::exchange(choice.rounding, nullptr));
    }
    array::copy(dataset, exact, expected);
    array::copy(written, back, found);
    for (const std::size_t number : own_numbers) {
        if (expected.past_bound.contains(number)) {
            throw_unverified(output, fmt::format("'{}' is past its bound", selection.choices[number].variable.name));
        }
        if (expected.digests[number].value() != found.digests[number].value()) {
            throw_unverified(output, fmt::format("'{}' differs", selection.choices[number].variable.name));
        }
    }
    if (formats::as_array_format(format).has_names()) {
        name_lacking_details(dataset, selection, written, back, owners, output);
    }
    if (const std::string_view cause = what_narrows(dataset, selection); !cause.empty()) {
        dataset.context().omit(std::string(cause));
    }
}

}  // namespace muster::operations
