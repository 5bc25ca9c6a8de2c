#include <muster/operations/array_merge.hpp>

#include <muster/array/reduce/reduce.hpp>
#include <muster/base/text/escape.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/operations/verification.hpp>

#include <fmt/ranges.h>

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

// As a shell takes it.
std::string as_typed(std::string_view word) {
    if (!word.empty() && word.find_first_of(" \t\n\"'`$&|;<>()[]{}*?!#~\\") == std::string_view::npos) {
        return std::string(word);
    }
    return fmt::format("'{}'", fmt::join(split(word, "'"), R"('\'')"));
}

// It has no date and none of the options that leave the values alone, so that equal extracts are equal files.
std::string history_of(const ArrayMerge& merge) {
    const std::vector<std::string>& inputs = merge.inputs;
    std::string line = merge.reduction ? "muster array reduce" : "muster array extract";
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        line += i < 3 || i + 1 == inputs.size() ? " " + as_typed(inputs[i]) : i == 3 ? " ..." : "";
    }
    const auto add = [&](std::string_view option, const std::string& value) {
        line += value.empty() ? "" : fmt::format(" {} {}", option, as_typed(value));
    };
    std::ranges::for_each(merge.request.variables, [&](const std::string& one) { add("-v", one); });
    std::ranges::for_each(merge.request.excluded, [&](const std::string& one) { add("--exclude", one); });
    add("--step", merge.request.steps);
    add("--time", merge.request.times);
    std::ranges::for_each(merge.options.join.fills, [&](const std::string& one) { add("--fill", one); });
    std::ranges::for_each(merge.request.tolerances, [&](const std::string& one) { add("--tolerance", one); });
    std::ranges::for_each(merge.request.keepbits, [&](const std::string& one) { add("--keepbits", one); });
    if (const std::optional<array::Reduction>& reduction = merge.reduction) {
        add(reduction->option(), fmt::format("{}", fmt::join(reduction->axes, ",")));
        add("--by", std::string(array::grouping_names.at(static_cast<std::size_t>(reduction->grouping))));
        add("--weights", fmt::format("{}", fmt::join(reduction->weights, ",")));
        return printable_line(line) + (reduction->equal_steps ? " --equal-steps" : "") +
               (merge.options.join.unpack ? "" : " --raw");
    }
    return printable_line(line) + (merge.options.join.unpack ? " --unpack" : "");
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
    formats::ArrayInputOptions options = merge_->options;
    options.wants_steps |= formats::as_array_format(*output_->format).has_geometry;
    const array::Dataset opened = formats::open_arrays(team_->context(), inputs, options);
    array::Reduced wanted = merge_->reduction ? array::reduce(opened, merge_->request, *merge_->reduction)
                                              : array::Reduced{opened, array::select(opened, merge_->request)};
    dataset_ = wanted.dataset;
    selection_ = std::move(wanted.selection);
    selection_.history = merge_->is_extract || merge_->reduction ? history_of(*merge_) : "";
    if (!team_->is_root()) {
        return {};
    }
    claim(files_of_manifest(opened, placing));
    return accounts_of(opened);
}

void ArrayConversion::write_values(const array::Delivery& delivery) {
    if (team_->is_root()) {
        array::copy_shared(delivery, *formats::create_array_sink(team_->context(), *output_->format, team_->file()),
                           nullptr);
    }
}

void ArrayConversion::write() {
    write_values({.dataset = *dataset_, .selection = selection_, .layout = merge_->layout});
    if (team_->is_root() && formats::as_array_format(*output_->format).data_model != array::DataModel::whole &&
        selection_.choices.size() == dataset_->variables().size()) {
        name_empty_steps(team_->context(), selection_);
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
