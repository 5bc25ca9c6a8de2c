#include <muster/formats/array/adios/layout.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/adios/attribute_index.hpp>

#include <filesystem>
#include <set>

namespace muster::formats::adios {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t header_size = 64;
constexpr std::size_t footer_size = 28;

Bytes read_part(InputFile& file, std::uint64_t begin, std::uint64_t end) {
    if (begin > end || end > file.size()) {
        malformed("a table is said to run from byte {} to {}", begin, end);
    }
    Bytes bytes(end - begin);
    file.read(begin, bytes);
    return bytes;
}

Error missing(const std::string& path) {
    return {Fault::truncated, path + ": is missing from its set",
            "the files of a set are copied together, and keep their names"};
}

Error cut_short(const std::string& path, std::uint64_t size, std::uint64_t needed) {
    return {Fault::truncated,
            fmt::format("{}: truncated: it has {} bytes, and the set's index needs {}", path, size, needed)};
}

void refuse_big_endian(const std::string& path, bool is_big_endian) {
    if (is_big_endian) {
        fail(Fault::limit, "{}: was written on a big-endian machine, and only little-endian BP is read", path);
    }
}

class Inspector {
public:
    Inspector(const Context& context, InputFile& main) : context_(&context), main_(&main) {}

    Layout run() {
        try {
            at_fault_ = main_->name();
            if (as_text(main_->head(8)) == "ADIOS-BP") {
                inspect_folder();
            } else {
                inspect_bp3();
            }
        } catch (const Malformed& cause) {
            fail(Fault::damaged, "{}: damaged: {}", at_fault_, cause.what());
        }
        account_for_files();
        return std::move(layout_);
    }

private:
    // A step of BP5.
    struct StepRecord {
        std::uint64_t metadata_offset;
        std::uint64_t flushes;
        // The data file of each rank.
        ByteView files;
        // For each rank, an offset and a size for each early flush, and then the offset of the rest.
        ByteView offsets;
    };

    void inspect_bp3() {
        const std::uint64_t size = main_->size();
        layout_.path = main_->name();
        layout_.version = 3;
        const Bytes footer = read_part(*main_, size - std::min(size, footer_size), size);
        if (!is_footer(footer, size)) {
            throw Error(Fault::truncated, layout_.path + ": truncated: it does not end with the index of a BP3 file",
                        "it was cut, or its writer did not close it");
        }
        refuse_big_endian(layout_.path, footer[24] != 0);
        if (footer[27] != 3) {
            fail(Fault::limit, "{}: is BP version {}, which only ADIOS 1 reads", layout_.path, footer[27]);
        }
        if (!layout_.path.ends_with(".bp")) {
            fail(Fault::usage, "{}: ADIOS2 reads BP3 only from a file whose name ends in .bp", layout_.path);
        }
        const bool has_data_files = (footer[26] & 1U) != 0;
        if (has_data_files) {
            layout_.data_stem = fmt::format("{}.dir/{}.", layout_.path, fs::path(layout_.path).filename().native());
        }
        layout_.index.emplace(3, has_data_files);
        layout_.metadata_size = size - load<std::uint64_t>(footer.data());
        add_tables(*main_, footer.data(), size - footer_size);
        check_indexed_files();
    }

    static bool is_footer(ByteView footer, std::uint64_t file_size) {
        if (footer.size() < footer_size || footer[27] < 1 || footer[27] > 3 || footer[25] != 0) {
            return false;
        }
        const auto offset = [&](std::size_t i) {
            const auto stored = load<std::uint64_t>(footer.data() + 8 * i);
            return footer[24] == 0 ? stored : byte_swapped(stored);
        };
        return offset(0) < offset(1) && offset(1) < offset(2) && offset(2) < file_size;
    }

    // `offsets` are those of the tables of ranks, variables and attributes, which stops before `end`.
    void add_tables(InputFile& file, const std::uint8_t* offsets, std::uint64_t end) {
        const auto offset = [&](std::size_t i) { return load<std::uint64_t>(offsets + 8 * i); };
        at_fault_ = file.name();
        layout_.index->add_groups(read_part(file, offset(0), offset(1)));
        layout_.index->add_variables(read_part(file, offset(1), offset(2)), layout_.declarations);
        read_attribute_index(read_part(file, offset(2), end), layout_.attributes, layout_.account);
    }

    // profiling.json has the writer's timings of its own output, which no reader shows.
    void account_for_files() {
        if (layout_.data_stem.empty()) {
            return;
        }
        const fs::path stem(layout_.data_stem);
        const std::string start = stem.filename();
        const std::set<std::string_view> others{"md.idx", "md.0", "mmd.0", "profiling.json"};
        std::set<std::string> strays;
        std::error_code error;
        for (fs::directory_iterator entry(stem.parent_path(), error), end; entry != end; entry.increment(error)) {
            const std::string name = entry->path().filename();
            const auto number = static_cast<std::uint64_t>(to_integer(name.substr(name.rfind('.') + 1)).value_or(-1));
            if (!others.contains(name) && (name != start + std::to_string(number) || number >= data_files_)) {
                strays.insert(name);
            }
        }
        if (error) {
            layout_.account.doubt("its folder cannot be listed: " + error.message());
        }
        for (const std::string& name : strays) {
            layout_.account.omit(fmt::format("'{}' is no part of the set, and is left out", name));
        }
    }

    void inspect_folder() {
        const fs::path path(main_->name());
        if (path.filename() != "md.idx") {
            throw Error(Fault::usage, main_->name() + ": is only a part of a BP4 or BP5 set",
                        "give the set's folder, which holds md.idx");
        }
        layout_.path = path.has_parent_path() ? path.parent_path() : ".";
        layout_.data_stem = layout_.path + "/data.";
        const Bytes index = main_->head(main_->size());
        if (index.size() < header_size) {
            throw cut_short(main_->name(), index.size(), header_size);
        }
        refuse_big_endian(layout_.path, index[36] != 0);
        layout_.version = index[37];
        if (layout_.version != 4 && layout_.version != 5) {
            fail(Fault::too_new, "{}: is BP version {}, and versions 3 to 5 are read", layout_.path, layout_.version);
        }
        layout_.is_flattened = layout_.version == 5 && index[41] != 0;
        is_unfinished_ = index[layout_.version == 4 ? 38 : 39] != 0;
        if (is_unfinished_) {
            context_->salvage_or_throw(
                Error(Fault::truncated, layout_.path + ": is unfinished: its writer is still running, or was killed",
                      "--salvage reads the steps that are complete"),
                "kept the steps that are complete");
        }
        const InputPointer metadata = open_part("md.0");
        layout_.metadata_size = index.size() + metadata->size();
        const ByteReader records(ByteView(index).subspan(header_size));
        if (layout_.version == 4) {
            inspect_bp4(records, *metadata);
        } else {
            inspect_bp5(records, *metadata);
        }
    }

    [[nodiscard]] InputPointer open_part(std::string_view name) const {
        const std::string path = fmt::format("{}/{}", layout_.path, name);
        if (status_of(path).type != FileStatus::Type::regular) {
            throw missing(path);
        }
        return std::make_shared<InputFile>(path);
    }

    // `end` is that of the last step in the index.
    void check_metadata(std::size_t steps, const ByteReader& rest, const InputFile& metadata, std::uint64_t end) {
        // The library may see steps that a running writer has added since.
        if (is_unfinished_) {
            layout_.end = static_cast<array::Step>(steps);
        }
        if (metadata.size() < end) {
            throw cut_short(metadata.name(), metadata.size(), end);
        }
        if (!is_unfinished_ && (!rest.at_end() || metadata.size() > end)) {
            fail(Fault::truncated, "{}: truncated: it does not list all the steps of {}", main_->name(),
                 metadata.name());
        }
    }

    void inspect_bp4(ByteReader records, InputFile& metadata) {
        constexpr std::size_t record_size = 64;
        std::vector<ByteView> steps;
        while (records.remaining() >= record_size) {
            steps.push_back(records.bytes(record_size));
        }
        check_metadata(steps.size(), records, metadata,
                       steps.empty() ? header_size : load<std::uint64_t>(&steps.back()[40]));
        layout_.index.emplace(4, true);
        for (const ByteView step : steps) {
            add_tables(metadata, &step[16], load<std::uint64_t>(&step[40]));
        }
        check_indexed_files();
    }

    void check_indexed_files() {
        struct DataFile {
            FileStatus status;
            // Of the last block that begins within the file.
            std::optional<array::Step> last_step;
            std::uint64_t needed = 0;
        };
        data_files_ = layout_.index->writers();
        std::map<std::uint32_t, DataFile> files;
        for (const auto& [step, variables] : layout_.index->steps()) {
            for (const auto& variable : variables) {
                for (const BlockIndex::Place& place : variable.second.places) {
                    DataFile& file = files[place.file];
                    if (!file.last_step) {
                        file = {.status = status_of(layout_.data_file(place.file)), .last_step = step};
                        layout_.data_size += file.status.size;
                    }
                    file.last_step = place.offset <= file.status.size ? step : file.last_step;
                    file.needed = std::max(file.needed, place.offset);
                }
            }
        }
        for (const auto& [number, file] : files) {
            const std::string path = layout_.data_file(number);
            if (file.status.type != FileStatus::Type::regular) {
                lose(*file.last_step, missing(path));
            } else if (file.status.size < file.needed || (!is_unfinished_ && !ends_properly(path))) {
                lose(*file.last_step,
                     {Fault::truncated,
                      fmt::format("{}: truncated at byte {}: its last step has no end", path, file.status.size)});
            }
        }
    }

    [[nodiscard]] bool ends_properly(const std::string& path) const {
        InputFile file(path);
        const Bytes tail = read_part(file, file.size() - std::min(file.size(), footer_size), file.size());
        return layout_.version == 4 ? as_text(tail).ends_with("PGI]") : is_footer(tail, file.size());
    }

    void lose(array::Step step, const Error& error) {
        if (step == 0 || layout_.is_flattened) {
            throw Error(error);
        }
        context_->salvage_or_throw(Error(error.fault(), error.what(), "--salvage reads the steps that are complete"),
                                   fmt::format("left out the steps from {} on", step));
        layout_.end = std::min(step, layout_.end.value_or(step));
    }

    void inspect_bp5(ByteReader records, InputFile& metadata) {
        std::vector<StepRecord> steps;
        ByteView files;
        std::uint64_t end = 0;
        constexpr std::size_t type_and_size = 9;
        while (records.remaining() >= type_and_size) {
            ByteReader ahead = records;
            const char type = ahead.get<char>();
            const auto size = ahead.get<std::uint64_t>();
            if (size > ahead.remaining()) {
                break;
            }
            ByteReader record(ahead.bytes(size));
            records = ahead;
            if (type == 'w') {
                record.bytes(16);
                data_files_ = std::max(data_files_, record.get<std::uint64_t>());
                files = record.bytes(record.remaining());
            } else if (type == 's') {
                const auto offset = record.get<std::uint64_t>();
                end = offset + record.get<std::uint64_t>();
                const auto flushes = record.get<std::uint64_t>();
                if (flushes > size || files.empty() || record.remaining() != (2 * flushes + 1) * files.size()) {
                    malformed("the record of step {} has the wrong size", steps.size());
                }
                steps.push_back({offset, flushes, files, record.bytes(record.remaining())});
            } else {
                malformed("a record has the unknown type {}", static_cast<int>(type));
            }
        }
        check_metadata(steps.size(), records, metadata, end);
        check_formats(!steps.empty());
        at_fault_ = metadata.name();
        check_data_sizes(steps, metadata);
        array::Step step = layout_.end.value_or(std::ssize(steps)) - 1;
        while (step > 0 && !sets_attributes(steps[step], metadata)) {
            --step;
        }
        layout_.last_attribute_step = step;
    }

    static bool sets_attributes(const StepRecord& step, InputFile& metadata) {
        const std::uint64_t start = step.metadata_offset + 8 + step.files.size();
        const Bytes sizes = read_part(metadata, start, start + step.files.size());
        return std::ranges::count(sizes, 0) < std::ssize(sizes);
    }

    // mmd.0 is a series of names and descriptions, each pair after its two lengths.
    void check_formats(bool has_steps) {
        const InputPointer file = open_part("mmd.0");
        const Bytes bytes = file->head(file->size());
        layout_.metadata_size += bytes.size();
        layout_.declarations = declarations_in(as_text(bytes));
        try {
            for (ByteReader reader(bytes); std::exchange(has_steps, false) || (!reader.at_end() && !is_unfinished_);) {
                const auto name_size = reader.get<std::uint64_t>();
                reader.bytes(name_size + reader.get<std::uint64_t>());
            }
        } catch (const Malformed&) {
            fail(Fault::truncated, "{}: truncated at byte {}: its last record has no end", file->name(), bytes.size());
        }
    }

    // Goes back from the last step, until each file has been seen to hold all of a step.
    void check_data_sizes(const std::vector<StepRecord>& steps, InputFile& metadata) {
        std::map<std::uint64_t, FileStatus> statuses;
        std::set<std::uint64_t> settled;
        std::map<std::uint64_t, std::pair<array::Step, Error>> losses;
        for (array::Step step = std::ssize(steps); step-- > 0;) {
            for (const auto& [number, needed] : ends_of_data(steps[step], metadata, settled)) {
                const std::string path = layout_.data_file(number);
                if (!statuses.contains(number)) {
                    layout_.data_size += (statuses[number] = status_of(path)).size;
                }
                if (const FileStatus& status = statuses[number]; status.size >= needed) {
                    settled.insert(number);
                } else {
                    const Error error =
                        status.type == FileStatus::Type::missing ? missing(path) : cut_short(path, status.size, needed);
                    losses.try_emplace(number, step, error).first->second.first = step;
                    if (!context_->salvage) {
                        lose(step, error);
                    }
                }
            }
        }
        for (const auto& [number, loss] : losses) {
            lose(loss.first, loss.second);
        }
    }

    // By data file. A step's metadata begins with its size, then the sizes of each rank's variables and attributes.
    static std::map<std::uint64_t, std::uint64_t> ends_of_data(const StepRecord& step, InputFile& metadata,
                                                               const std::set<std::uint64_t>& settled) {
        const std::size_t ranks = step.files.size() / 8;
        const auto file_of = [&](std::size_t rank) { return load<std::uint64_t>(&step.files[8 * rank]); };
        std::map<std::uint64_t, std::uint64_t> ends;
        Bytes sizes;
        std::uint64_t record = step.metadata_offset + 8 + 16 * ranks;
        for (std::size_t rank = 0, passed = 0; rank < ranks; ++rank) {
            if (settled.contains(file_of(rank))) {
                continue;
            }
            if (sizes.empty()) {
                sizes = read_part(metadata, step.metadata_offset + 8, record);
            }
            for (; passed < rank; ++passed) {
                record += load<std::uint64_t>(&sizes[8 * passed]);
            }
            std::uint64_t left = data_size_of(metadata, record, load<std::uint64_t>(&sizes[8 * rank]));
            ByteReader offsets(step.offsets.subspan(8 * rank * (2 * step.flushes + 1)));
            for (std::uint64_t flush = 0; flush <= step.flushes; ++flush) {
                const auto offset = offsets.get<std::uint64_t>();
                const std::uint64_t size = flush < step.flushes ? offsets.get<std::uint64_t>() : left;
                left -= std::min(size, left);
                if (size > 0) {
                    ends[file_of(rank)] = std::max(ends[file_of(rank)], offset + size);
                }
            }
        }
        return ends;
    }

    // A rank's record has a header of 24 bytes; its third member is the size of the rank's data. 0 if that is unknown.
    static std::uint64_t data_size_of(InputFile& metadata, std::uint64_t offset, std::uint64_t size) {
        constexpr std::size_t needed = 48;
        constexpr std::uint8_t known_encoding = 2;
        const Bytes record = size < needed ? Bytes() : read_part(metadata, offset, offset + needed);
        return !record.empty() && record[0] == known_encoding ? load<std::uint64_t>(&record[needed - 8]) : 0;
    }

    const Context* context_;
    InputFile* main_;
    Layout layout_;
    bool is_unfinished_ = false;
    // The set has no more than so many.
    std::uint64_t data_files_ = 0;
    // The file that is being decoded.
    std::string at_fault_;
};

}  // namespace

Layout inspect(const Context& context, InputFile& main) { return Inspector(context, main).run(); }

}  // namespace muster::formats::adios
