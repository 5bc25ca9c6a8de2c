#include <muster/formats/array/placing/manifest.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/table/table_numbers.hpp>
#include <muster/base/table/table_reader.hpp>
#include <muster/base/text/parse.hpp>

#include <filesystem>
#include <map>

namespace muster::formats {
namespace {

class Manifest {
public:
    Manifest(const Placing& placing, const std::string& output)
        : placing_(&placing),
          output_(&output),
          file_(std::make_shared<InputFile>(placing.manifest)),
          table_(file_, {"file", "offset"}) {
        refuse_as_output(*file_, output);
    }

    std::vector<Piece> read() {
        std::vector<Piece> pieces;
        while (table_.next()) {
            pieces.push_back(read_row());
        }
        if (pieces.empty()) {
            fail(Fault::usage, "{}: lists no pieces", file_->name());
        }
        return pieces;
    }

private:
    [[nodiscard]] std::string_view cell(std::string_view column) const {
        return trim(table_.cell(table_.column(column)));
    }
    [[nodiscard]] std::string what(std::string_view column) const {
        return fmt::format("{}: {}", table_.place(), column);
    }

    [[nodiscard]] std::int64_t integer(std::string_view column, std::int64_t least) const {
        return with_place(table_, [&] { return integer_cell(cell(column), table_.delimiter(), column, least); });
    }

    Piece read_row() {
        Piece piece{
            .file = open(cell("file")), .name = placing_->name, .stored = placing_->type, .skip = placing_->skip};
        piece.offset = placing_->shown(parse_coords(cell("offset"), what("offset")));
        if (!cell("count").empty()) {
            piece.count = placing_->shown(parse_coords(cell("count"), what("count")));
            if (piece.count->size() != piece.offset->size()) {
                fail(Fault::usage, "{}: the offset has {} axes, and the count has {}", table_.place(),
                     piece.offset->size(), piece.count->size());
            }
        }
        if (!cell("name").empty()) {
            piece.name = cell("name");
        }
        if (!cell("step").empty()) {
            piece.step = integer("step", array::no_step + 1);
        }
        if (!cell("dtype").empty()) {
            piece.stored = array::parse_type(cell("dtype"), what("dtype"));
        }
        if (!cell("skip").empty()) {
            piece.skip = static_cast<std::uint64_t>(integer("skip", 0));
        }
        return piece;
    }

    InputPointer open(std::string_view name) {
        if (name.empty()) {
            fail(Fault::usage, "{}: names no file", table_.place());
        }
        InputPointer& file = files_[std::string(name)];
        if (file) {
            return file;
        }
        // One folder serves all rows, so that a lost piece is never replaced by its namesake from elsewhere.
        const auto exists = [](const std::string& path) { return status_of(path).type != FileStatus::Type::missing; };
        if (!folder_ && !name.starts_with('/')) {
            const std::filesystem::path beside = std::filesystem::path(placing_->manifest).parent_path();
            folder_ = exists(beside / name) || !exists(std::string(name)) ? beside : "";
        }
        const std::string path = folder_.value_or("") / name;
        if (!exists(path)) {
            fail(Fault::conflict, "{}: there is no file '{}'", table_.place(), path);
        }
        file = std::make_shared<InputFile>(path == "-" ? "./-" : path);
        refuse_as_output(*file, *output_);
        return file;
    }

    const Placing* placing_;
    const std::string* output_;
    InputPointer file_;
    TableReader table_;
    std::optional<std::filesystem::path> folder_;
    std::map<std::string, InputPointer> files_;
};

}  // namespace

std::vector<Piece> read_manifest(const Placing& placing, const std::string& output) {
    std::vector<Piece> pieces = Manifest(placing, output).read();
    std::map<const InputFile*, std::uint64_t> last_skips;
    for (const Piece& piece : pieces) {
        std::uint64_t& last = last_skips[piece.file.get()];
        last = std::max(last, piece.skip);
    }
    for (Piece& piece : pieces) {
        piece.is_followed = piece.skip < last_skips[piece.file.get()];
    }
    expect_input_files(last_skips.size());
    return pieces;
}

}  // namespace muster::formats
