#include <muster/array/native/records.hpp>

#include <muster/base/fail.hpp>

namespace muster::array {
namespace {

constexpr unsigned constant_flag = 1;
constexpr unsigned local_flag = 2;

void refuse(const std::string& flaw) {
    if (!flaw.empty()) {
        throw Malformed(flaw);
    }
}

std::int64_t get_index(ByteReader& reader) {
    return static_cast<std::int64_t>(reader.varint_up_to(max_array_size, "an index"));
}

void put_type(Bytes& out, const ElementType& type) {
    put(out, type.kind);
    put_varint(out, type.size);
}

ElementType get_type(ByteReader& reader) { return {.kind = reader.get<Kind>(), .size = reader.varint()}; }

void put_attributes(Bytes& out, const std::vector<Attribute>& attributes) {
    put_varint(out, attributes.size());
    for (const Attribute& attribute : attributes) {
        put_string(out, attribute.name);
        put_type(out, attribute.type);
        put_varint(out, attribute.is_list ? 1 : 0);
        Bytes elements = attribute.elements;
        normalise(elements, {.type = attribute.type});
        put_blob(out, elements);
    }
}

std::vector<Attribute> get_attributes(ByteReader& reader) {
    std::vector<Attribute> attributes;
    for (std::size_t left = reader.count(); left > 0; --left) {
        attributes.push_back({.name = std::string(reader.string()),
                              .type = get_type(reader),
                              .is_list = reader.varint_up_to(1, "an attribute's form") == 1,
                              .elements = Bytes(reader.blob())});
    }
    refuse(flaw_in(attributes));
    return attributes;
}

void put_coords(Bytes& out, const Coords& coords) {
    for (const std::int64_t number : coords) {
        put_varint(out, number);
    }
}

Coords get_coords(ByteReader& reader, std::size_t axes) {
    Coords coords(axes);
    std::ranges::generate(coords, [&] { return get_index(reader); });
    return coords;
}

void put_box(Bytes& out, const Box& box) {
    put_coords(out, box.origin);
    put_coords(out, box.shape);
}

Box get_box(ByteReader& reader, const Box& within) {
    Box box{.origin = get_coords(reader, within.axes()), .shape = get_coords(reader, within.axes())};
    if (!within.contains(box)) {
        malformed("the box {} lies outside {}", to_text(box), to_text(within));
    }
    return box;
}

Chunk get_chunk(ByteReader& reader, const Box& window, std::int64_t number, std::size_t element_size) {
    Chunk chunk{.box = get_box(reader, window),
                .grain = get_coords(reader, window.axes()),
                .writer = static_cast<std::int64_t>(reader.varint_up_to(max_rank + 1, "a rank")) - 1,
                .number = number,
                .element_size = element_size};
    const std::int64_t cells = fits(chunk.grain, element_size) ? volume(chunk.grain) : 0;
    if (cells == 0 || cells * static_cast<std::int64_t>(element_size) > max_tile_size) {
        malformed("a tile cannot have the shape {}", to_text(chunk.grain));
    }
    return chunk;
}

}  // namespace

Bytes encode_file(const Identity& identity, const std::vector<Attribute>& attributes) {
    Bytes out;
    put_varint(out, identity.rank + 1);
    put_varint(out, identity.writers);
    put_attributes(out, attributes);
    return out;
}

void decode_file(ByteReader& reader, Contents& contents) {
    contents.identity = {.rank = get_index(reader) - 1, .writers = get_index(reader)};
    refuse(flaw_in(contents.identity));
    contents.attributes = get_attributes(reader);
    reader.expect_end();
}

Bytes encode_variable(const Variable& variable) {
    Bytes out;
    put_string(out, variable.name);
    put_type(out, variable.type);
    put_varint(out, (variable.constant ? constant_flag : 0) | (variable.local ? local_flag : 0));
    put_varint(out, variable.axes);
    put_varint(out, variable.axis_names.size());
    for (const std::string& name : variable.axis_names) {
        put_string(out, name);
    }
    put_blob(out, variable.fill);
    put_attributes(out, variable.attributes);
    return out;
}

Variable decode_variable(ByteReader& reader) {
    Variable variable{.name = std::string(reader.string()), .type = get_type(reader)};
    const std::uint64_t flags = reader.varint_up_to(constant_flag | local_flag, "a variable's flags");
    variable.constant = (flags & constant_flag) != 0;
    variable.local = (flags & local_flag) != 0;
    variable.axes = reader.varint();
    for (std::size_t left = reader.varint_up_to(max_axes, "the number of axis names"); left > 0; --left) {
        variable.axis_names.emplace_back(reader.string());
    }
    variable.fill = Bytes(reader.blob());
    variable.attributes = get_attributes(reader);
    refuse(flaw_in(variable));
    reader.expect_end();
    return variable;
}

Bytes encode_directory(const Directory& directory) {
    const Field& field = directory.field;
    Bytes out;
    put_varint(out, directory.variable);
    put_step(out, directory.step);
    put_coords(out, field.shape);
    put_box(out, field.window);
    put_varint(out, field.holes.size());
    for (const Box& hole : field.holes) {
        put_box(out, hole);
    }
    put_varint(out, field.chunks.size());
    if (!field.chunks.empty()) {
        put_varint(out, field.chunks.front().number);
        put_varint(out, field.chunks.front().element_size);
    }
    for (const Chunk& chunk : field.chunks) {
        put_box(out, chunk.box);
        put_coords(out, chunk.grain);
        put_varint(out, chunk.writer + 1);
    }
    if (!field.chunks.empty() && field.chunks.front().origins != 0) {
        put_varint(out, field.chunks.front().origins);
    }
    return out;
}

Directory decode_directory(ByteReader& reader, const std::vector<Variable>& variables) {
    Directory directory{.variable = reader.varint(), .step = get_step(reader)};
    if (directory.variable >= variables.size() ||
        variables[directory.variable].constant != (directory.step == no_step)) {
        malformed("a directory does not fit the definition of variable {}", directory.variable);
    }
    const Variable& variable = variables[directory.variable];
    Field& field = directory.field;
    field.shape = get_coords(reader, variable.axes);
    field.window = get_box(reader, Box::whole(field.shape));
    for (std::size_t left = reader.count(); left > 0; --left) {
        field.holes.push_back(get_box(reader, field.window));
    }
    const std::size_t count = reader.count();
    const std::int64_t first = count == 0 ? 0 : get_index(reader);
    const ElementType type{.kind = variable.type.kind, .size = count == 0 ? variable.type.size : reader.varint()};
    if (!type.is_valid() || !type.matches(variable.type) || !fits(field.shape, type.size)) {
        malformed("'{}' cannot have {} elements of {} bytes", variable.name, to_text(field.shape), type.size);
    }
    for (std::size_t i = 0; i < count; ++i) {
        field.chunks.push_back(get_chunk(reader, field.window, first + static_cast<std::int64_t>(i), type.size));
    }
    if (!reader.at_end()) {
        const auto origins = static_cast<std::uint32_t>(reader.varint_up_to(UINT32_MAX, "the number of the origins"));
        std::ranges::for_each(field.chunks, [origins](Chunk& chunk) { chunk.origins = origins; });
    }
    reader.expect_end();
    return directory;
}

// As differences, a regular decomposition compresses to next to nothing.
Bytes encode_origin_boxes(const Origins& origins) {
    Bytes out;
    put_varint(out, origins.axes());
    put_varint(out, origins.size());
    Box box;
    Coords before(origins.axes());
    for (std::size_t i = 0; i < origins.size(); ++i) {
        origins.get_box(i, box);
        for (std::size_t axis = 0; axis < box.axes(); ++axis) {
            put_signed(out, box.origin[axis] - std::exchange(before[axis], box.origin[axis]));
        }
        put_coords(out, box.shape);
        put_signed(out, origins.rank(i) - (i == 0 ? 0 : origins.rank(i - 1)));
    }
    return out;
}

Bytes encode_origin_files(const Origins& origins) {
    Bytes out;
    std::string_view before;
    for (std::size_t i = 0; i < origins.size(); ++i) {
        const std::string_view file = origins.file(i);
        const auto shared = static_cast<std::size_t>(std::ranges::mismatch(file, before).in1 - file.begin());
        put_varint(out, shared);
        put_string(out, file.substr(shared));
        before = file;
    }
    return out;
}

namespace {

// From readers at the two parts of a record. Without `files`, they follow the boxes.
Origins decode_origin_parts(ByteReader boxes, std::optional<ByteReader> files) {
    Box box = Box::whole(Coords(boxes.varint_up_to(max_axes, "the number of axes")));
    const std::size_t count = boxes.varint_up_to(Origins::most_boxes, "the number of origins");
    ByteReader names = files.value_or(boxes);
    for (std::size_t left = files ? 0 : count * (2 * box.axes() + 1); left > 0; --left) {
        names.varint();
    }
    const auto move = [&](std::int64_t& number, std::int64_t least, std::int64_t most) {
        number = wrapping_add(number, boxes.signed_varint());
        if (number < least || number > most) {
            malformed("origins cannot have the index or rank {}", number);
        }
    };
    Origins origins;
    std::int64_t rank = 0;
    std::string file;
    for (std::size_t i = 0; i < count; ++i) {
        std::ranges::for_each(box.origin, [&](std::int64_t& index) { move(index, 0, max_array_size); });
        std::ranges::generate(box.shape, [&] { return get_index(boxes); });
        move(rank, no_rank, max_rank);
        file.resize(names.varint_up_to(file.size(), "the shared part of a name"));
        file += names.string();
        if (!origins.add(box, rank, file)) {
            malformed("the names of origins have over {} bytes", Origins::most_name_bytes);
        }
    }
    names.expect_end();
    return origins;
}

}  // namespace

Origins decode_origins(const Chunk& chunk, const OriginRecords& records) {
    const std::optional<Bytes> own = records(chunk.origins);
    if (!own) {
        return {};
    }
    ByteReader record(*own);
    const std::uint64_t number = record.varint_up_to(chunk.origins - 1, "the number of the boxes");
    Origins found;
    if (number == 0) {
        found = decode_origin_parts(record, std::nullopt);
    } else if (const std::optional<Bytes> earlier = records(number)) {
        ByteReader boxes(*earlier);
        boxes.varint_up_to(0, "the number of the boxes");
        found = decode_origin_parts(boxes, record);
    }
    if (found.axes() != 0 && found.axes() != chunk.box.axes()) {
        malformed("origins of {} axes do not fit their chunk", found.axes());
    }
    return found;
}

Bytes encode_tile_address(const TileAddress& address) {
    Bytes out;
    put_varint(out, address.variable);
    put_step(out, address.step);
    put_varint(out, address.chunk);
    put_varint(out, address.tile);
    return out;
}

TileAddress decode_tile_address(ByteReader& reader) {
    return {
        .variable = reader.varint(), .step = get_step(reader), .chunk = get_index(reader), .tile = get_index(reader)};
}

// The zigzag code of `no_step` is the largest, so one more wraps it to 0.
void put_step(Bytes& out, Step step) { put_varint(out, zigzag(step) + 1); }

Step get_step(ByteReader& reader) { return unzigzag(reader.varint() - 1); }

Bytes encode_steps(const std::vector<Step>& steps) {
    StepList list;
    for (const Step step : steps) {
        list.add(step);
    }
    return std::move(list.encoded);
}

std::vector<Step> decode_steps(ByteReader& reader) {
    std::vector<Step> steps;
    while (!reader.at_end()) {
        const Step step = wrapping_add(steps.empty() ? 0 : steps.back(), reader.signed_varint());
        if (!steps.empty() && step <= steps.back()) {
            malformed("step {} follows step {}", step, steps.back());
        }
        steps.push_back(step);
    }
    return steps;
}

}  // namespace muster::array
