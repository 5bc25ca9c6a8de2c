#include <muster/formats/array/gridded/datatype.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <array>

namespace muster::formats::gridded {
namespace {

using array::ElementType;
using array::Kind;
using array::StoredType;
using Class = Datatype::Class;

// In the order of their enumerations.
constexpr std::array<std::string_view, 7> class_words{"number", "bitfield", "enum",    "string",
                                                      "opaque", "array",    "compound"};
constexpr std::array<std::string_view, 3> padding_words{"nullterm", "nullpad", "spacepad"};
constexpr std::array<std::string_view, 2> charset_words{"ascii", "utf8"};

// "float128" would be whichever long double the reading machine has.
std::string number_text(const StoredType& stored) {
    const Kind kind = stored.type.kind;
    return (stored.big_endian ? ">" : "") +
           (kind == Kind::x87_extended ? "x87" : (kind == Kind::binary128 ? "binary128" : stored.type.name()));
}

std::string lines_of(const Datatype& type) {
    const std::size_t size = type.stored.type.size;
    std::string text = fmt::format("{} ", class_words.at(static_cast<std::size_t>(type.family)));
    switch (type.family) {
        case Class::string:
            text += fmt::format("{} {} {}", type.stored.type.kind == Kind::string ? "variable" : std::to_string(size),
                                padding_words.at(static_cast<std::size_t>(type.padding)),
                                charset_words.at(type.is_utf8 ? 1 : 0));
            break;
        case Class::opaque:
            text += type.tag.empty() ? std::to_string(size) : fmt::format("{} {}", size, type.tag);
            break;
        case Class::array:
            text += fmt::format("{}\n{}", fmt::join(type.shape, " "), lines_of(type.parts.front()));
            break;
        case Class::compound:
            text += fmt::format("{} {}", size, type.members.size());
            break;
        case Class::enumeration:
            text += fmt::format("{} {}", number_text(type.stored), type.members.size());
            break;
        default:
            text += number_text(type.stored);
    }
    for (std::size_t i = 0; i < type.members.size(); ++i) {
        text += fmt::format("\n{} {}", type.members[i].number, type.members[i].name);
        text += type.parts.empty() ? "" : '\n' + lines_of(type.parts[i]);
    }
    return text;
}

// Throws `Error` at the first word that does not fit.
class Parser {
public:
    explicit Parser(std::string_view text) : lines_(split(text, "\n")) {}

    Datatype run() {
        std::string name;
        if (lines_.front().starts_with("named ")) {
            next_line();
            word();
            name = line_;
        }
        Datatype type = next_type(0);
        require(next_ == lines_.size());
        type.name = std::move(name);
        return type;
    }

private:
    static constexpr auto largest = static_cast<std::int64_t>(array::max_element_size);

    static void require(bool holds) {
        if (!holds) {
            malformed("no type");
        }
    }

    void next_line() {
        require(next_ < lines_.size());
        line_ = lines_[next_++];
    }

    std::string_view word() {
        const std::string_view first = line_.substr(0, line_.find(' '));
        line_.remove_prefix(std::min(first.size() + 1, line_.size()));
        return first;
    }

    std::size_t choice(std::span<const std::string_view> words) {
        const auto found = std::ranges::find(words, word());
        require(found != words.end());
        return found - words.begin();
    }

    std::int64_t positive() { return parse_integer(word(), "", 1, largest); }
    static StoredType bytes(std::int64_t size) { return {{Kind::characters, static_cast<std::size_t>(size)}}; }

    StoredType number(Kind last_kind) {
        const std::string_view text = word();
        const StoredType stored =
            text.ends_with("x87") || text.ends_with("binary128")
                ? StoredType{{text.ends_with("x87") ? Kind::x87_extended : Kind::binary128, 16}, text.starts_with('>')}
                : array::parse_type(text, "");
        require(stored.type.kind != Kind::boolean && stored.type.kind != Kind::complex &&
                stored.type.kind <= last_kind);
        return stored;
    }

    void add_members(Datatype& type, int depth) {
        for (std::int64_t left = positive(); left > 0; --left) {
            next_line();
            const std::int64_t value = parse_integer(word(), "");
            type.members.push_back({value, std::string(line_)});
            if (type.family == Class::compound) {
                const std::size_t size = type.parts.emplace_back(next_type(depth + 1)).stored.type.size;
                require(value >= 0 && value + size <= type.stored.type.size);
            }
        }
    }

    void read_array(Datatype& type, int depth) {
        while (!line_.empty()) {
            type.shape.push_back(positive());
        }
        const std::size_t size = type.parts.emplace_back(next_type(depth + 1)).stored.type.size;
        require(!type.shape.empty() && type.shape.size() <= array::max_axes && array::fits(type.shape, size));
        type.stored = bytes(array::volume(type.shape) * static_cast<std::int64_t>(size));
    }

    Datatype next_type(int depth) {
        constexpr int deepest = 64;
        require(depth < deepest);
        next_line();
        Datatype type{.family = static_cast<Class>(choice(class_words))};
        if (type.family <= Class::enumeration) {
            type.stored = number(type.family == Class::number ? Kind::binary128 : Kind::unsigned_integer);
        } else if (type.family == Class::array) {
            read_array(type, depth);
        } else if (type.family == Class::string && depth == 0 && line_.starts_with("variable ")) {
            word();
            type.stored = {array::string_type};
        } else {
            type.stored = bytes(positive());
        }
        if (type.family == Class::string) {
            type.padding = static_cast<Datatype::Padding>(choice(padding_words));
            type.is_utf8 = choice(charset_words) == 1;
        } else if (type.family == Class::opaque) {
            type.tag = line_;
        } else if (type.family == Class::enumeration || type.family == Class::compound) {
            add_members(type, depth);
        }
        require(type.stored.type.is_valid());
        return type;
    }

    std::vector<std::string_view> lines_;
    std::size_t next_ = 0;
    /// What is left of the current one.
    std::string_view line_;
};

bool is_complex(const Datatype& type, const std::string& names) {
    const ElementType& part = type.parts.front().stored.type;
    return (names == "r i" || names == "re im" || names == "real imag") && part.kind == Kind::real && part.size > 2 &&
           type.parts.front() == type.parts.back() && type.members.front().number == 0 &&
           std::cmp_equal(type.members.back().number, part.size) && type.stored.type.size == 2 * part.size;
}

}  // namespace

Datatype Datatype::of(const ElementType& type) {
    if (type.kind == Kind::boolean) {
        return {.family = Class::enumeration,
                .stored = {array::type_of<std::int8_t>()},
                .members = {{0, "FALSE"}, {1, "TRUE"}}};
    }
    if (type.kind == Kind::complex) {
        const Datatype part = of({.kind = Kind::real, .size = type.size / 2});
        return {.family = Class::compound,
                .stored = {{Kind::characters, type.size}},
                .members = {{0, "r"}, {static_cast<std::int64_t>(type.size / 2), "i"}},
                .parts = {part, part}};
    }
    if (type.kind == Kind::string) {
        return {.family = Class::string,
                .stored = {array::string_type},
                .padding = Padding::null_terminated,
                .is_utf8 = true};
    }
    return {.family = type.is_text() ? Class::string : Class::number, .stored = {type}};
}

std::optional<Datatype> Datatype::parse(std::string_view text) {
    try {
        return text.empty() ? std::nullopt : std::optional(Parser(text).run());
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string Datatype::text() const { return (name.empty() ? "" : "named " + name + '\n') + lines_of(*this); }

StoredType Datatype::element() const {
    if (members.size() != 2) {
        return stored;
    }
    const std::string names = lower_case(members.front().name + ' ' + members.back().name);
    if (family == Class::compound) {
        return is_complex(*this, names) ? StoredType{{Kind::complex, stored.type.size}, parts.front().stored.big_endian}
                                        : stored;
    }
    const bool is_bool =
        stored.type.size == 1 && names == "false true" && members.front().number == 0 && members.back().number == 1;
    return is_bool ? StoredType{array::type_of<bool>()} : stored;
}

Datatype Datatype::normalised() const {
    Datatype type = *this;
    if (!is_raw()) {
        type.stored.big_endian = false;
        std::ranges::for_each(type.parts, [](Datatype& part) { part.stored.big_endian = false; });
    }
    return type;
}

std::string_view without_padding(ByteView element, Datatype::Padding padding) {
    const std::string_view text = array::text_of(element);
    if (padding == Datatype::Padding::spaces) {
        return text.substr(0, text.find_last_not_of(' ') + 1);
    }
    return padding == Datatype::Padding::null_terminated ? text.substr(0, text.find('\0')) : text;
}

Datatype Datatype::unnamed() const {
    Datatype type = *this;
    type.name.clear();
    return type;
}

}  // namespace muster::formats::gridded
