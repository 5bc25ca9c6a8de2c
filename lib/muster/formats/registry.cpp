#include <muster/formats/registry.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/formats/array/format.hpp>
#include <muster/formats/input_copies.hpp>
#include <muster/formats/trace/format.hpp>

#include <algorithm>

namespace muster::formats {
namespace {

const char* name_of(Half half) { return half == Half::array ? "array" : "trace"; }

std::string names_that(Half half, bool Format::* able) {
    std::string names;
    for (const Format* format : formats_of(half)) {
        if (format->*able) {
            names += fmt::format("{}{}", names.empty() ? "" : ", ", format->name);
        }
    }
    return names;
}

const Format& named(Half half, std::string_view name, bool Format::* able) {
    for (const Format* format : formats_of(half)) {
        if (format->*able && format->name == lower_case(name)) {
            return *format;
        }
    }
    throw Error(Fault::usage,
                fmt::format("'{}' is not among the {} formats that can be {}", name, name_of(half),
                            able == &Format::reads ? "read" : "written"),
                "choose from " + names_that(half, able));
}

const Format* recognise_in(Half half, ByteView head) {
    for (const Format* format : formats_of(half)) {
        if (format->recognise != nullptr && format->recognise(head)) {
            return format;
        }
    }
    return nullptr;
}

struct Verdict {
    const Format* format = nullptr;
    bool empty = false;
    bool zeros = false;
};

Verdict judge(InputFile& file, Half likely) {
    const Bytes head = file.head(Format::head_size);
    const Format* format = recognise_in(likely, head);
    format = format != nullptr ? format : recognise_in(likely == Half::array ? Half::trace : Half::array, head);
    for (const Format* row : formats_of(Half::trace)) {
        const auto recognises = as_trace_format(*row).recognise_past_head;
        if (format == nullptr && recognises != nullptr && (likely == Half::trace || !file.is_pipe()) &&
            recognises(file, head)) {
            format = row;
        }
    }
    return {.format = format,
            .empty = head.empty(),
            .zeros = as_text(head).find_first_not_of('\0') == std::string_view::npos};
}

// That takes a few more reads. Null if it is of none.
const Format* recognise_past_head(InputFile& file) {
    for (const Format* format : formats_of(Half::array)) {
        const auto recognises = as_array_format(*format).recognise_past_head;
        if (recognises != nullptr && file.status().type == FileStatus::Type::regular && recognises(file)) {
            return format;
        }
    }
    return nullptr;
}

// Options that describe raw data would make nonsense of a file that begins as one of these does.
std::string hint_for_unknown_array(InputFile& file) {
    constexpr auto hints = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"\x1f\x8b\x08", "it is compressed with gzip; unpack it first"},
        {"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it first"},
        {"BZh", "it is compressed with bzip2; unpack it first"},
        {"\xfd"
         "7zXZ",
         "it is compressed with xz; unpack it first"},
        {"PK\x03\x04", "it is a zip archive, as .npz files and some Zarr stores are; unpack it first"},
        {"\x0e\x03\x13\x01", "it is HDF4; convert it to HDF5 first"},
        {"GRIB", "it is GRIB; convert it to netCDF first"},
    });
    const Bytes head = file.head(sizeof(std::uint64_t));
    for (const auto& [magic, hint] : hints) {
        if (as_text(head).starts_with(magic)) {
            return std::string(hint);
        }
    }
    return "raw data needs --dtype and --shape, and Fortran unformatted files need --records";
}

Error unusable(InputFile& file, Half half, const Format* found) {
    if (found != nullptr) {
        return {Fault::wrong_format,
                fmt::format("{}: is {} data ({})", file.name(), name_of(found->half), found->title),
                fmt::format("the 'muster {}' commands read it", name_of(found->half))};
    }
    return {Fault::wrong_format,
            fmt::format("{}: is in no {} format that muster recognises", file.name(), name_of(half)),
            half == Half::array ? hint_for_unknown_array(file)
                                : "--from chooses one of " + names_that(half, &Format::reads)};
}

// Null if the input is to be left out.
const Format* accept(const Context& context, Half half, const Input& input, Verdict verdict, const Format* fallback) {
    if (verdict.format != nullptr && verdict.format->half == half) {
        return verdict.format;
    }
    if (verdict.format == nullptr && fallback != nullptr) {
        return fallback;
    }
    if (verdict.empty) {
        // Where arrays are placed by their order, the next would take the place of one that is left out.
        const std::string_view way_out = half == Half::trace ? "; --salvage goes on without it" : "";
        context.salvage_or_throw(Error(Fault::truncated, input.file->name() + ": is empty",
                                       fmt::format("its writer may have been killed{}", way_out)),
                                 "left out");
    } else if (verdict.zeros && half == Half::trace) {
        context.salvage_or_throw(
            Error(Fault::damaged, input.file->name() + ": damaged at byte 0: it starts with zeros only",
                  "its machine may have crashed; --salvage goes on without it"),
            "left out");
    } else if (input.from_directory) {
        context.omit(std::string(unusable(*input.file, half, verdict.format).what()) + "; left out");
    } else {
        throw unusable(*input.file, half, verdict.format);
    }
    return nullptr;
}

}  // namespace

const Format* recognise(InputFile& file) {
    const Format* format = judge(file, Half::array).format;
    return format != nullptr ? format : recognise_past_head(file);
}

std::vector<FormatGroup> group_by_format(const Context& context, Half half, std::span<const Input> inputs,
                                         std::string_view from, std::string_view fallback) {
    share_copies(context, inputs);
    std::vector<Verdict> verdicts(inputs.size());
    if (from.empty()) {
        parallel_for(context, inputs.size(), [&](std::size_t i) {
            Verdict& verdict = verdicts[i] = judge(*inputs[i].file, half);
            // Pieces that the options describe come in thousands, and are spared the search.
            if (half == Half::array && (verdict.format == nullptr ? fallback.empty() : verdict.format->half != half)) {
                const Format* format = recognise_past_head(*inputs[i].file);
                verdict.format = format != nullptr ? format : verdict.format;
            }
        });
    } else {
        std::ranges::fill(verdicts, Verdict{.format = &named(half, from, &Format::reads)});
    }
    const Format* otherwise = fallback.empty() ? nullptr : &named(half, fallback, &Format::reads);
    std::vector<FormatGroup> groups;
    std::size_t used = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (const Format* format = accept(context, half, inputs[i], verdicts[i], otherwise)) {
            auto group = std::ranges::find(groups, format, &FormatGroup::format);
            if (group == groups.end()) {
                group = groups.insert(group, {.format = format});
            }
            group->files.push_back(inputs[i].file);
            group->positions.push_back(used++);
        }
    }
    return groups;
}

void require_any(const std::vector<FormatGroup>& groups, Half half) {
    if (groups.empty()) {
        fail(Fault::wrong_format, "none of the inputs holds {} data", name_of(half));
    }
}

const Format& input_format(std::string_view from) {
    for (const Half half : {Half::array, Half::trace}) {
        for (const Format* format : formats_of(half)) {
            if (format->reads && format->name == lower_case(from)) {
                return *format;
            }
        }
    }
    throw Error(Fault::usage, fmt::format("'{}' is not among the formats that can be read", from),
                "'muster formats' lists them");
}

const Format& output_format(Half half, const std::string& path, std::string_view to) {
    if (!to.empty()) {
        return named(half, to, &Format::writes);
    }
    const std::string lower = lower_case(path.substr(0, path.find_last_not_of('/') + 1));
    for (const Format* format : formats_of(half)) {
        const auto chooses = [&](std::string_view extension) {
            return !extension.empty() && lower.ends_with(extension);
        };
        if (format->writes && std::ranges::any_of(split(format->extensions, " "), chooses)) {
            return *format;
        }
    }
    if (path == "-" || path == "/dev/stdout" || status_of(path).type == FileStatus::Type::other) {
        return *formats_of(half).front();
    }
    throw Error(Fault::usage,
                fmt::format("{}: its extension names no {} format that can be written", path, name_of(half)),
                "--to chooses one of " + names_that(half, &Format::writes));
}

}  // namespace muster::formats
