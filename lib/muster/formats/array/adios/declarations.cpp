#include <muster/formats/array/adios/declarations.hpp>

#include <algorithm>

namespace muster::formats::adios {
namespace {

// Takes the text up to `end`, and that character too.
std::string_view take_until(std::string_view& text, char end) {
    const std::string_view part = text.substr(0, text.find(end));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
}

// A field's name begins with BP and a letter for its kind. A value's is BPg_NAME or BPl_NAME, and the next text is its
// type. An array's is as BPG_SIZE_TYPE_NAME; a struct has an id before its name, and a derived variable has
// -LENGTH-EXPRESSION- for the first '_'.
void add_field(std::string_view field, std::string_view next, Declarations& declarations) {
    constexpr std::string_view struct_type = "16";
    constexpr std::size_t prefix_size = 4;
    if (field.size() <= prefix_size || std::string_view("gGJlL").find(field[2]) == std::string_view::npos ||
        (field[3] != '_' && field[3] != '-')) {
        return;
    }
    const char kind = field[2];
    const bool is_derived = field[3] == '-';
    field.remove_prefix(prefix_size);
    if (kind == 'g' || kind == 'l') {
        declare(declarations, field, next);
        return;
    }
    if (is_derived) {
        take_until(field, '-');
        take_until(field, '-');
    }
    take_until(field, '_');
    const std::string_view type = take_until(field, '_');
    if (type == struct_type) {
        take_until(field, '_');
    }
    Declaration& declaration = declare(declarations, field, type);
    declaration.is_struct = type == struct_type;
    declaration.is_derived = is_derived;
    declaration.is_joined = declaration.is_joined || kind == 'J';
}

}  // namespace

Declaration& declare(Declarations& declarations, std::string_view name, std::string_view type) {
    auto found = declarations.find(name);
    if (found == declarations.end()) {
        found = declarations.emplace(name, Declaration{.type = std::string(type)}).first;
    }
    found->second.changes_type = found->second.changes_type || found->second.type != type;
    return found->second;
}

Declarations declarations_in(std::string_view formats) {
    constexpr std::string_view mark("\0BP", 3);
    Declarations declarations;
    for (std::size_t at = formats.find(mark); at != std::string_view::npos; at = formats.find(mark, at + 1)) {
        std::string_view rest = formats.substr(at + 1);
        const std::string_view field = take_until(rest, '\0');
        add_field(field, take_until(rest, '\0'), declarations);
    }
    return declarations;
}

}  // namespace muster::formats::adios
