#include <muster/formats/otf2/otf2.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/json/values.hpp>
#include <muster/formats/otf2/entry_points.hpp>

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
    return fs::path(anchor).extension() == anchor_ending ? anchor.substr(0, anchor.size() - anchor_ending.size()) : "";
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

bool recognise(ByteView head) {
    return starts_a_chunk(head) && as_text(head.subspan(2)).starts_with(std::string_view("OTF2\0", 5));
}

bool is_archive_folder(const std::string& path) {
    std::error_code error;
    const fs::directory_iterator entries(path, error);
    return !error && std::ranges::all_of(entries, is_location_file);
}

void open(const TraceSurvey& survey) {
    // One after the other, since each is read on all threads.
    for (const InputPointer& file : survey.files) {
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
