#include <muster/formats/array/adios/adios.hpp>

#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/adios/source.hpp>

namespace muster::formats::adios {

// The mark of BP3 is at its end, which a cut file lacks; so it is known by the structure that it begins with.
bool recognise(ByteView head) { return as_text(head).starts_with("ADIOS-BP v") || looks_like_bp3(head); }

array::Sources open(const Context& context, std::span<const InputPointer> files, const ArrayInputOptions& options) {
    // Sets that share their steps may each be one rank's part, and then a hole is the sign of a lost one.
    const bool is_complete = files.size() == 1 || options.join.concat;
    const auto shared = std::make_shared<Shared>(
        largest_whole(context), is_complete && !options.join.accepts_missing() ? Uncovered::filled : Uncovered::left,
        files.size());
    array::Sources sources;
    for (const InputPointer& file : files) {
        try {
            sources.push_back(open_source(context, inspect(context, *file), shared));
        } catch (const Error& error) {
            context.salvage_or_throw(error, "left out");
        }
    }
    return sources;
}

}  // namespace muster::formats::adios
