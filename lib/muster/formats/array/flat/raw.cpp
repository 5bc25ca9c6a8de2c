#include <muster/formats/array/flat/raw.hpp>

#include <muster/array/copy/output_field.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/flat/sink.hpp>
#include <muster/formats/array/flat/stored_source.hpp>

namespace muster::formats::raw {
namespace {

void probe(Piece& piece) {
    if (!piece.stored) {
        fail(Fault::usage, "{}: is taken for raw data, so it needs --dtype", piece.file->name());
    }
}

std::unique_ptr<array::Source> open(const Context& /*context*/, const Piece& piece, const Placing& /*placing*/) {
    return open_flat(piece, "raw");
}

// The file cannot say what it holds, so the user is told.
Bytes no_header(const Context& context, const array::ElementType& type, const array::Coords& shape) {
    context.note(fmt::format("the output is {} {}, little-endian, last axis fastest", array::to_text(shape),
                             type.is_text() ? array::numpy_code(type).substr(1) : type.name()));
    return {};
}

}  // namespace

const PieceFormat pieces{.probe = probe, .open = open};

std::unique_ptr<array::Sink> create(const Context& /*context*/, OutputFile& output) {
    return create_flat(output, no_header);
}

}  // namespace muster::formats::raw
