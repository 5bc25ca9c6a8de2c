#include <muster/formats/array/flat/npy.hpp>

#include <muster/array/copy/output_field.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/flat/sink.hpp>
#include <muster/formats/array/flat/stored_source.hpp>

#include <fmt/ranges.h>

namespace muster::formats::npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t version_at = 6;
constexpr std::size_t length_at = 8;

// What follows `key` in the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
    for (const char quote : {'\'', '"'}) {
        if (const std::size_t at = header.find(fmt::format("{0}{1}{0}", quote, key)); at != std::string_view::npos) {
            const std::string_view rest = trim(header.substr(at + key.size() + 2));
            if (rest.starts_with(':')) {
                return trim(rest.substr(1));
            }
        }
    }
    malformed("the header has no '{}'", key);
}

array::StoredType type_in(std::string_view header, const std::string& file) {
    const std::string_view value = value_of(header, "descr");
    if (value.starts_with('[')) {
        throw Error(Fault::wrong_format, file + ": holds a structured array, which muster does not read",
                    "save each of its fields as an array");
    }
    const std::size_t end = value.find_first_of("'\"", 1);
    if (value.find_first_of("'\"") != 0 || end == std::string_view::npos) {
        malformed("the header's 'descr' is no string");
    }
    return array::parse_type(value.substr(1, end - 1), file);
}

array::Coords shape_in(std::string_view header, const std::string& file) {
    const std::string_view value = value_of(header, "shape");
    if (!value.starts_with('(') || value.find(')') == std::string_view::npos) {
        malformed("the header's 'shape' is no tuple");
    }
    // Python 2 ended long numbers with an L.
    std::string tuple(value.substr(0, value.find(')') + 1));
    std::erase(tuple, 'L');
    return parse_coords(tuple, file + ": shape");
}

bool is_fortran_order(std::string_view header) {
    const std::string_view value = value_of(header, "fortran_order");
    if (!value.starts_with("True") && !value.starts_with("False")) {
        malformed("the header's 'fortran_order' is neither True nor False");
    }
    return value.starts_with("True");
}

void read_header(Piece& piece) {
    constexpr std::size_t usual_size = 128;
    constexpr std::size_t largest_size = std::size_t{1} << 20U;
    InputFile& file = *piece.file;
    Bytes head = file.head(usual_size);
    if (!recognise(head)) {
        fail(Fault::wrong_format, "{}: is not a .npy file", file.name());
    }
    if (head.size() < length_at + sizeof(std::uint32_t)) {
        fail(Fault::truncated, "{}: truncated at byte {}, in its header", file.name(), head.size());
    }
    const unsigned version = head[version_at];
    if (version < 1 || version > 3) {
        fail(Fault::too_new, "{}: has .npy version {}, and muster reads 1 to 3", file.name(), version);
    }
    const std::size_t begin = length_at + (version == 1 ? sizeof(std::uint16_t) : sizeof(std::uint32_t));
    piece.skip = begin + (version == 1 ? load<std::uint16_t>(&head[length_at]) : load<std::uint32_t>(&head[length_at]));
    if (piece.skip > largest_size) {
        malformed("the header claims {} bytes", piece.skip);
    }
    if (piece.skip > file.size()) {
        fail(Fault::truncated, "{}: truncated at byte {}, in its header", file.name(), file.size());
    }
    if (piece.skip > head.size()) {
        head = file.head(piece.skip);
    }
    const std::string_view header = as_text(head).substr(begin, piece.skip - begin);
    const array::StoredType stored = type_in(header, file.name());
    if (piece.stored && piece.stored->type != stored.type) {
        fail(Fault::conflict, "{}: holds {}, and its dtype is given as {}", file.name(), stored.type.name(),
             piece.stored->type.name());
    }
    piece.stored = stored;
    piece.stated_shape = shape_in(header, file.name());
    piece.transposed = is_fortran_order(header);
    // Each of those three keys has a colon, and none of their values.
    if (std::ranges::count(header, ':') > 3 || !trim(header.substr(header.rfind('}') + 1)).empty()) {
        piece.account.omit("its header has more than the type, the order and the shape, which is left out");
    }
}

void probe(Piece& piece) {
    if (piece.skip > 0) {
        throw Error(Fault::usage, piece.file->name() + ": is a .npy file, so it has no bytes to skip",
                    "--from raw reads it as raw data");
    }
    try {
        read_header(piece);
    } catch (const Malformed& cause) {
        fail(Fault::wrong_format, "{}: is no sound .npy file: {}", piece.file->name(), cause.what());
    }
}

std::unique_ptr<array::Source> open(const Context& /*context*/, const Piece& piece, const Placing& /*placing*/) {
    return open_flat(piece, "npy");
}

Bytes header_for(const Context& /*context*/, const array::ElementType& type, const array::Coords& shape) {
    constexpr std::size_t alignment = 64;
    const std::string code = array::numpy_code(type);
    if (code.empty()) {
        fail(Fault::limit, ".npy cannot hold {}, another machine's long double; raw output can", type.name());
    }
    std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", code,
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    text.append(alignment - 1 - (length_at + sizeof(std::uint16_t) + text.size()) % alignment, ' ') += '\n';
    Bytes header(as_bytes(magic));
    header.push_back(1);
    header.push_back(0);
    put(header, static_cast<std::uint16_t>(text.size()));
    header.append(as_bytes(text));
    return header;
}

}  // namespace

bool recognise(ByteView head) { return as_text(head).starts_with(magic); }

const PieceFormat pieces{.probe = probe, .open = open};

std::unique_ptr<array::Sink> create(const Context& /*context*/, OutputFile& output) {
    return create_flat(output, header_for);
}

}  // namespace muster::formats::npy
