#include <muster/formats/trace/otf2/otf2.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/trace/json/values.hpp>
#include <muster/formats/trace/otf2/entry_points.hpp>

#include <algorithm>
#include <filesystem>

namespace muster::formats::otf2 {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view anchor_ending = ".otf2";

// Every file of an archive starts with a chunk's mark and a byte order.
bool starts_a_chunk(ByteView head) { return head.size() >= 2 && head[0] == 3 && (head[1] == 'B' || head[1] == '#'); }

bool is_location_file(const fs::directory_entry& entry) {
    const std::string number = entry.path().stem();
    const fs::path ending = entry.path().extension();
    std::error_code ignored;
    return entry.is_regular_file(ignored) && number.find_first_not_of("0123456789") == std::string::npos &&
           (ending == ".evt" || ending == ".def" || ending == ".snap");
}

// Empty unless `anchor` is named as one.
std::string stem_of(const std::string& anchor) {
    // The folder of such an archive would be the one that it lies in, or the one above.
    const fs::path path(anchor);
    const bool is_named = path.extension() == anchor_ending && path.stem() != "." && path.stem() != "..";
    return is_named ? anchor.substr(0, anchor.size() - anchor_ending.size()) : "";
}

bool is_anchor(ByteView head) {
    return starts_a_chunk(head) && as_text(head.subspan(2)).starts_with(std::string_view("OTF2\0", 5));
}

// The first chunk of any other file starts with record 1.
bool is_member(ByteView head) {
    if (head.size() < 10 || !starts_a_chunk(head)) {
        return false;
    }
    const auto first = load<std::uint64_t>(&head[2]);
    return first == 1 || byte_swapped(first) == 1;
}

[[noreturn]] void refuse_member(const std::string& name) {
    const fs::path path(name);
    const bool is_numbered = path.stem().native().find_first_not_of("0123456789") == std::string::npos;
    const std::string stem =
        is_numbered ? fs::absolute(path).lexically_normal().parent_path() : path.parent_path() / path.stem();
    if (status_of(stem + ".otf2").type != FileStatus::Type::missing) {
        fail(Fault::usage, "{}: is part of an OTF2 archive, which is read through {}.otf2", name, stem);
    }
    throw Error(Fault::conflict,
                fmt::format("{}: is part of an OTF2 archive that was never finished: there is no {}.otf2", name, stem),
                "a job writes that file last, with the names, ranks and clock rate that its events refer to, so "
                "nothing can be salvaged if it was killed before");
}

// NAME is often the traced program itself, which --force must not cost.
void refuse_strangers(const std::string& stem) {
    const auto refuse = [&](const std::string& path) {
        throw Error(Fault::usage,
                    fmt::format("{}: is in the way of {}.otf2, and is no part of an archive, so even --force does not "
                                "replace it",
                                path, stem),
                    "give the output another name");
    };
    if (status_of(stem).type != FileStatus::Type::missing && !is_archive_folder(stem)) {
        refuse(stem);
    }
    const std::string definitions = stem + ".def";
    if (const FileStatus::Type type = status_of(definitions).type;
        type != FileStatus::Type::missing &&
        (type != FileStatus::Type::regular || !starts_a_chunk(InputFile(definitions).head(2)))) {
        refuse(definitions);
    }
}

}  // namespace

bool recognise(ByteView head) { return is_anchor(head) || is_member(head); }

std::string event_file_in(const std::string& folder) {
    std::string first;
    if (is_archive_folder(folder)) {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
            if (entry.path().extension() == ".evt" && entry.file_size() > 0 &&
                (first.empty() || entry.path() < first)) {
                first = entry.path();
            }
        }
    }
    return first;
}

bool is_archive_folder(const std::string& path) {
    std::error_code error;
    const fs::directory_iterator entries(path, error);
    return !error && std::ranges::all_of(entries, is_location_file);
}

void open(const TraceSurvey& survey) {
    // One after the other, since each is read on all threads.
    for (const InputPointer& file : survey.files) {
        if (!file->is_pipe() && is_member(file->head(Format::head_size))) {
            refuse_member(file->name());
        }
        const std::string stem = stem_of(file->name());
        if (file->is_pipe() || stem.empty()) {
            fail(Fault::usage,
                 "{}: an OTF2 archive is read through its file NAME.otf2, with NAME.def and NAME/ beside it",
                 file->name());
        }
        trace::Part part{.name = file->name(), .format = "otf2", .is_merged = true, .is_read_only = true};
        try {
            otf2_module.find<ReadArchive>("muster_otf2_read")(survey, stem, part);
        } catch (const Error& error) {
            survey.context.salvage_or_throw(error, "left out");
            continue;
        }
        survey.add(std::move(part));
    }
}

std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                         OutputFile& output) {
    const std::string stem = stem_of(output.name());
    if (stem.empty()) {
        fail(Fault::usage, "{}: the name of an OTF2 archive must end in .otf2", output.name());
    }
    refuse_strangers(stem);
    return std::unique_ptr<trace::Sink>(otf2_module.find<CreateSink>("muster_otf2_sink")(context, definitions, output));
}

void add_json_members(trace::Attributes& attributes, std::string_view object) {
    thread_local simdjson::ondemand::parser parser;
    try {
        const simdjson::padded_string padded(object);
        simdjson::ondemand::document document = parser.iterate(padded);
        json::add_members(attributes, document.get_object());
    } catch (const simdjson::simdjson_error& error) {
        malformed("an attribute is not the JSON that it claims to be: {}", error.what());
    }
}

}  // namespace muster::formats::otf2
