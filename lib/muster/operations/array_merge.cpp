#include <muster/operations/array_merge.hpp>

#include <muster/formats/array_files.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/operations/verification.hpp>

#include <fmt/core.h>

namespace muster::operations {
namespace {

// A format whose steps are an axis of each variable has no place for a step in which none was written.
void name_empty_steps(const Context& context, const array::Selection& selection) {
    std::set<array::Step> empty(selection.steps.begin(), selection.steps.end());
    for (const array::Choice& choice : selection.choices) {
        std::ranges::for_each(choice.steps, [&](array::Step step) { empty.erase(step); });
    }
    if (!empty.empty()) {
        context.omit(fmt::format("the output's format has no place for steps without values: {}",
                                 array::steps_text(std::vector(empty.begin(), empty.end()))));
    }
}

// It may lie among the pieces, but is the user's own.
std::vector<Input> without_manifest(std::vector<Input> inputs, const formats::Placing& placing) {
    if (!placing.manifest.empty()) {
        const FileIdentity manifest = status_of(placing.manifest).identity;
        std::erase_if(inputs, [&](const Input& input) { return input.file->identity() == manifest; });
    }
    return inputs;
}

}  // namespace

Accounts accounts_of(const array::Dataset& dataset) {
    Accounts accounts;
    for (const auto& source : dataset.join().sources()) {
        accounts.add(source->name(), source->contents().account);
    }
    return accounts;
}

std::vector<Input> files_of_manifest(const array::Dataset& dataset, const formats::Placing& placing) {
    std::vector<Input> files;
    for (const auto& source : dataset.join().sources()) {
        if (!placing.manifest.empty() && status_of(source->name()).type == FileStatus::Type::regular) {
            files.push_back({.file = std::make_shared<InputFile>(source->name())});
        }
    }
    return files;
}

std::vector<Input> ArrayConversion::list() { return list_inputs(team_->context(), merge_->inputs, output_->path); }

Accounts ArrayConversion::open(const Claim& claim) {
    const std::vector<Input> inputs = list();
    const formats::Placing& placing = merge_->options.placing;
    if (team_->is_root()) {
        claim(without_manifest(inputs, placing));
    }
    dataset_.emplace(formats::open_arrays(team_->context(), inputs, merge_->options));
    selection_ = array::select(*dataset_, merge_->request);
    if (!team_->is_root()) {
        return {};
    }
    claim(files_of_manifest(*dataset_, placing));
    return accounts_of(*dataset_);
}

void ArrayConversion::write() {
    if (!team_->is_root()) {
        return;
    }
    const Context& context = team_->context();
    array::copy(*dataset_, selection_, *formats::create_array_sink(context, *output_->format, team_->file()),
                merge_->layout);
    if (formats::as_array_format(*output_->format).data_model != array::DataModel::whole &&
        selection_.choices.size() == dataset_->variables().size()) {
        name_empty_steps(context, selection_);
    }
}

void ArrayConversion::verify() {
    if (team_->is_root()) {
        verify_arrays(*dataset_, selection_, *output_->format, team_->file());
    }
}

void merge_arrays(const Context& context, const ArrayMerge& merge, const Output& output) {
    Audit audit(context);
    Team team(audit.context());
    ArrayConversion conversion(team, merge, output);
    convert(team, audit, conversion, output);
}

}  // namespace muster::operations
