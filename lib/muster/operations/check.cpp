#include <muster/operations/check.hpp>

#include <muster/array/native/verify.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/formats/trace_files.hpp>
#include <muster/trace/native/verify.hpp>

#include <atomic>

namespace muster::formats {
namespace {

// Throws at the first fault, or under salvage reports them all. False if it has arrays that cannot be read.
bool examine(const Context& context, const Input& input, const Format& format, Depth depth, Finding& finding) {
    const bool verifies = depth == Depth::full && !context.salvage;
    if (format.half == Half::trace) {
        if (verifies && is_native(format)) {
            trace::native::verify(context, input.file);
        }
        const trace::Trace trace =
            open_trace(context, {&input, 1}, {.from = std::string(format.name), .notes_gaps = false});
        if (depth == Depth::full && !is_native(format)) {
            trace::for_each_slice(context, *trace.read(), [](const trace::Slice&) {});
        }
        std::ranges::copy(ranks_of(trace.definitions()), std::inserter(finding.ranks, finding.ranks.end()));
        return true;
    }
    if (verifies && is_native(format)) {
        array::verify_native(context, input.file);
    }
    // A reader that is not held to one format may know better, as when an HDF5 file turns out to be netCDF-4.
    const std::string from(recognise(*input.file) == &format ? "" : format.name);
    const array::Dataset dataset = open_arrays(context, {&input, 1}, {.from = from, .only_lists = true});
    bool lacks_arrays = false;
    for (const auto& source : dataset.join().sources()) {
        lacks_arrays = lacks_arrays || source->contents().lacks_arrays;
        if (verifies) {
            array::verify_cells(context, *source);
        }
        if (const std::int64_t rank = source->contents().identity.rank; rank != array::no_rank) {
            finding.ranks.insert(rank);
        }
        finding.format = input_format(source->contents().format).name;
    }
    return !lacks_arrays;
}

std::vector<std::string> losses_of(Context context, const Input& input, const Format& format) {
    std::vector<std::string> losses;
    context.salvage = true;
    context.on_loss = [&](const std::string& message) { losses.push_back(message); };
    try {
        Finding unused;
        examine(context, input, format, Depth::full, unused);
    } catch (const Error& error) {
        if (losses.empty() && error.is_loss()) {
            losses.emplace_back(error.what());
        }
    }
    return losses;
}

std::optional<Finding> check_one(const Context& context, const Input& input, const Format* format, Depth depth) {
    Finding finding{.name = input.file->name()};
    const Context quiet{
        .threads = context.threads, .memory = context.memory, .tmpdir = context.tmpdir, .ledger = context.ledger};
    try {
        input.file->spool(context.tmpdir);
        if (input.file->size() == 0) {
            fail(Fault::truncated, "{}: is empty", finding.name);
        }
        format = format != nullptr ? format : recognise(*input.file);
        if (format == nullptr) {
            const std::string message = finding.name + ": is in no format that muster recognises";
            if (input.from_directory) {
                context.note(message + "; left out");
                return std::nullopt;
            }
            throw Error(Fault::wrong_format, message);
        }
        finding.format = format->name;
        if (!examine(quiet, input, *format, depth, finding)) {
            context.note(finding.name + ": has arrays that muster does not read, and so cannot check");
        }
    } catch (const Error& error) {
        using enum Finding::State;
        finding.state = !error.is_loss() ? unreadable : error.fault() == Fault::truncated ? unfinished : damaged;
        if (error.is_loss() && format != nullptr && depth == Depth::full) {
            finding.problems = losses_of(quiet, input, *format);
        }
        if (finding.problems.empty()) {
            finding.problems.emplace_back(error.what());
        }
    }
    return finding;
}

}  // namespace

std::vector<Finding> check(const Context& context, std::span<const Input> inputs, const std::string& from,
                           Depth depth) {
    const Format* format = from.empty() ? nullptr : &input_format(from);
    std::vector<std::optional<Finding>> all(inputs.size());
    std::atomic<std::uint64_t> done = 0;
    const auto helpers = keep_helpers(context);
    parallel_for(context, inputs.size(), [&](std::size_t i) {
        all[i] = check_one(context, inputs[i], format, depth);
        context.progress(++done, inputs.size());
    });
    std::vector<Finding> findings;
    for (std::optional<Finding>& finding : all) {
        if (finding) {
            findings.push_back(std::move(*finding));
        }
    }
    if (findings.empty()) {
        fail(Fault::wrong_format, "none of the inputs is in a format that muster recognises");
    }
    return findings;
}

}  // namespace muster::formats
