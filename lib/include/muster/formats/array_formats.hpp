#pragma once

#include <muster/array/sink.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/formats/array/placing/placing.hpp>
#include <muster/formats/registry.hpp>

namespace muster::formats {

[[nodiscard]] std::span<const Format* const> array_formats();

struct ArrayInputOptions {
    /// The format of all inputs. Empty: by content.
    std::string from;
    Placing placing;
    array::JoinOptions join;
    /// Where the caller will write, which no file of the manifest may be.
    std::string output;
    /// The caller only describes the inputs, so a set of tiles that is not complete is noted rather than refused.
    bool only_lists = false;
};

/// How a format reads files that explain one another. The sources come in the order in which they are to be joined.
using OpenArraySet = array::Sources(const Context& context, std::span<const InputPointer> files,
                                    const ArrayInputOptions& options);
using CreateArraySink = std::unique_ptr<array::Sink>(const Context& context, OutputFile& output);

/// Opens files of any array formats as one dataset. The manifest's files are inputs whether `inputs` has them or not.
/// `context` must outlive the dataset.
[[nodiscard]] MUSTER_API array::Dataset open_arrays(const Context& context, std::span<const Input> inputs,
                                                    const ArrayInputOptions& options = {});

/// `format` is one of `array_formats` that writes. The caller commits `output` when the sink has been filled.
[[nodiscard]] MUSTER_API std::unique_ptr<array::Sink> create_array_sink(const Context& context, const Format& format,
                                                                        OutputFile& output);

}  // namespace muster::formats
