#include <muster/formats/array/mitgcm/meta.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <charconv>
#include <map>

namespace muster::formats::mitgcm {
namespace {

using Values = std::vector<std::string_view>;

// Reads entries of the form `key = [ a, b ];` or `key = { 'a' 'b' };`.
class Scanner {
public:
    explicit Scanner(std::string_view text) : rest_(without_byte_order_mark(text)) {}

    bool at_end() {
        skip_blanks();
        return rest_.empty();
    }

    // Empty if no entry begins here.
    std::string_view key() {
        skip_blanks();
        const std::string_view name = word();
        return take("=") && take("[{") ? name : "";
    }

    Values values(std::string_view key) {
        Values found;
        while (!take("]}")) {
            const bool is_quoted = take("'");
            found.push_back(is_quoted ? trim(up_to(rest_.find('\''))) : word());
            if (is_quoted ? !take("'") : found.back().empty()) {
                malformed("the list of '{}' is not closed", key);
            }
        }
        take(";");
        return found;
    }

    [[nodiscard]] std::string_view line() const {
        return trim(rest_.substr(0, rest_.find_first_of("\r\n")).substr(0, 40));
    }

    /// Those passed so far.
    [[nodiscard]] const Values& comments() const { return comments_; }

private:
    std::string_view up_to(std::size_t end) {
        const std::string_view part = rest_.substr(0, end);
        rest_.remove_prefix(part.size());
        return part;
    }

    std::string_view word() { return up_to(rest_.find_first_of(" \t\r\n,;='[]{}")); }

    bool take(std::string_view any_of) {
        const bool is_there = !at_end() && any_of.find(rest_.front()) != std::string_view::npos;
        rest_.remove_prefix(is_there ? 1 : 0);
        return is_there;
    }

    void skip_blanks() {
        while (true) {
            up_to(rest_.find_first_not_of(" \t\r\n,"));
            if (rest_.starts_with("//")) {
                comments_.push_back(trim(up_to(rest_.find_first_of("\r\n")).substr(2)));
            } else if (const std::size_t end = rest_.starts_with("/*") ? rest_.find("*/", 2) : std::string_view::npos;
                       end != std::string_view::npos) {
                comments_.push_back(trim(up_to(end + 2).substr(2, end - 2)));
            } else {
                return;
            }
        }
    }

    std::string_view rest_;
    Values comments_;
};

// It remembers which entries were read, so that no other can be passed over in silence.
class Table {
public:
    explicit Table(std::string_view text) {
        Scanner scanner(text);
        while (!scanner.at_end()) {
            const std::string_view line = scanner.line();
            const std::string_view key = scanner.key();
            if (key.empty()) {
                malformed("'{}' is not of the form 'key = [ values ];'", line);
            }
            if (!entries_.try_emplace(lower_case(key), scanner.values(key)).second) {
                malformed("'{}' is given twice", key);
            }
            unread_[lower_case(key)] = key;
        }
        comments_ = fmt::to_string(fmt::join(scanner.comments(), "\n"));
    }

    [[nodiscard]] const std::string& comments() const { return comments_; }

    void account_for_the_unread(Account& account) const {
        for (const auto& [lower, key] : unread_) {
            account.omit(fmt::format("the entry '{}' of its .meta file is left out", key));
        }
    }

    [[nodiscard]] bool has(std::string_view key) const { return entries_.contains(lower_case(key)); }

    [[nodiscard]] const Values& list(std::string_view key, std::optional<std::int64_t> count = {}) const {
        if (!has(key)) {
            malformed("'{}' is missing", key);
        }
        unread_.erase(lower_case(key));
        const Values& values = entries_.at(lower_case(key));
        if (count && std::ssize(values) != *count) {
            malformed("'{}' has {} values, where {} are needed", key, values.size(), *count);
        }
        return values;
    }

    [[nodiscard]] std::string_view text(std::string_view key) const { return list(key, 1).front(); }

    [[nodiscard]] std::vector<std::int64_t> integers(std::string_view key, std::int64_t count) const {
        std::vector<std::int64_t> numbers;
        for (const std::string_view value : list(key, count)) {
            if (!to_integer(value)) {
                malformed("'{}' holds '{}', which is not an integer", key, value);
            }
            numbers.push_back(*to_integer(value));
        }
        return numbers;
    }

    [[nodiscard]] std::int64_t integer(std::string_view key) const { return integers(key, 1).front(); }

    [[nodiscard]] std::vector<double> reals(std::string_view key, std::optional<std::int64_t> count = {}) const {
        std::vector<double> numbers;
        for (const std::string_view value : list(key, count)) {
            // Fortran may mark an exponent with D, and does not mark one of three digits at all.
            std::string plain = lower_case(value.substr(value.starts_with('+') ? 1 : 0));
            std::ranges::replace(plain, 'd', 'e');
            if (const std::size_t sign = plain.find_first_of("+-", 1);
                sign != std::string::npos && plain[sign - 1] != 'e') {
                plain.insert(sign, "e");
            }
            const auto [end, error] =
                std::from_chars(plain.data(), plain.data() + plain.size(), numbers.emplace_back());
            if (error != std::errc() || end != plain.data() + plain.size()) {
                malformed("'{}' holds '{}', which is not a number", key, value);
            }
        }
        return numbers;
    }

private:
    // Both by their keys in lower case.
    std::map<std::string, Values> entries_;
    mutable std::map<std::string, std::string_view> unread_;
    std::string comments_;
};

array::ElementType read_type(const Table& table) {
    const std::string name =
        lower_case(table.text(table.has("format") && !table.has("dataprec") ? "format" : "dataprec"));
    if (name == "float32" || name == "real*4") {
        return array::type_of<float>();
    }
    if (name != "float64" && name != "real*8") {
        malformed("'dataprec' is '{}', not float32 or float64", name);
    }
    return array::type_of<double>();
}

void read_extent(const Table& table, Meta& meta) {
    const std::int64_t axes = table.integer("nDims");
    if (axes < 1 || axes >= static_cast<std::int64_t>(array::max_axes)) {
        malformed("'nDims' is {}", axes);
    }
    const std::vector<std::int64_t> list = table.integers("dimList", 3 * axes);
    for (std::int64_t axis = axes; axis-- > 0;) {
        const auto [length, first, last] = std::tuple(list[3 * axis], list[3 * axis + 1], list[3 * axis + 2]);
        if (first < 1 || last < first || length < last) {
            malformed("'dimList' puts the cells {} to {} on an axis of {}", first, last, length);
        }
        meta.shape.push_back(length);
        meta.box.origin.push_back(first - 1);
        meta.box.shape.push_back(last - first + 1);
    }
    meta.records = table.integer("nrecords");
    array::Coords all = meta.shape;
    all.insert(all.begin(), meta.records);
    if (meta.records < 1 || !array::fits(all, meta.type.size)) {
        malformed("there cannot be {} records of {}", meta.records, array::to_text(meta.shape));
    }
}

void read_details(const Table& table, Meta& meta) {
    if (table.has("nFlds") || table.has("fldList")) {
        const Values& names =
            table.list("fldList", table.has("nFlds") ? std::optional(table.integer("nFlds")) : std::nullopt);
        meta.fields.assign(names.begin(), names.end());
    }
    if (table.has("missingValue")) {
        meta.missing_value = table.reals("missingValue", 1).front();
    }
    if (table.has("timeStepNumber")) {
        meta.iteration = table.integer("timeStepNumber");
    }
    meta.times = table.has("timeInterval") ? table.reals("timeInterval") : std::vector<double>();
    meta.date = table.has("timeStepDate") ? table.text("timeStepDate") : "";
    const Values parts = table.has("simulation") ? table.list("simulation") : Values();
    meta.simulation = fmt::to_string(fmt::join(parts, ""));
    if (parts.size() > 1) {
        meta.account.omit("the quotes and spaces between the parts of its 'simulation' are left out");
    }
    meta.comments = table.comments();
}

// Takes a dot and a number of `least` to `most` digits from the end of `name`.
std::optional<std::int64_t> take_number(std::string_view& name, std::size_t least, std::size_t most) {
    const std::size_t dot = name.find_last_not_of("0123456789");
    if (dot == std::string_view::npos || dot == 0 || name[dot] != '.' || name.size() - dot <= least ||
        name.size() - dot > most + 1) {
        return std::nullopt;
    }
    return to_integer(std::exchange(name, name.substr(0, dot)).substr(dot + 1));
}

// PREFIX[.ITERATION][.XXX.YYY].meta
Meta from_name(std::string_view path) {
    if (!path.ends_with(".meta")) {
        fail(Fault::usage, "{}: MITgcm's metadata must lie in a file NAME.meta, beside its NAME.data", path);
    }
    std::string_view name = path.substr(path.rfind('/') + 1);
    name = name.substr(0, name.rfind('.'));
    std::string_view rest = name;
    const std::optional<std::int64_t> row = take_number(rest, 3, 5);
    const std::optional<std::int64_t> column = row ? take_number(rest, 3, 5) : std::nullopt;
    name = column ? rest : name;
    const array::Step step = take_number(name, 10, 10).value_or(array::no_step);
    return {.prefix = std::string(name), .step = step, .is_later_tile = column && (column > 1 || row > 1)};
}

}  // namespace

bool looks_like_meta(std::string_view text) {
    const std::string key = lower_case(Scanner(text).key());
    return key == "ndims" || key == "simulation" ||
           (!key.empty() && lower_case(text).find("dimlist") != std::string::npos);
}

Meta read_meta(InputFile& file) {
    constexpr std::uint64_t largest = std::uint64_t{1} << 20U;
    Meta meta = from_name(file.name());
    const Bytes text = file.head(std::min(file.size(), largest));
    try {
        if (file.size() > largest || as_text(text).find('\0') != std::string_view::npos) {
            malformed("it is not a short text");
        }
        const Table table(as_text(text));
        if (table.has("map2glob") && table.integers("map2glob", 2) != std::vector<std::int64_t>{0, 1}) {
            throw Error(Fault::limit, file.name() + ": its 'map2glob' folds the tile, which muster cannot place",
                        "let the model write whole files, with useSingleCpuIO");
        }
        meta.type = read_type(table);
        read_extent(table, meta);
        read_details(table, meta);
        table.account_for_the_unread(meta.account);
    } catch (const Malformed& cause) {
        fail(Fault::damaged, "{}: damaged: {}", file.name(), cause.what());
    }
    return meta;
}

}  // namespace muster::formats::mitgcm
