#include <muster/formats/array/zarr/data_type.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/attributes.hpp>
#include <muster/formats/array/zarr/values.hpp>

#include <chrono>

namespace muster::formats::zarr {
namespace {

using array::Attribute;
using array::Kind;
using array::type_of;

constexpr std::int64_t not_a_time = INT64_MIN;
constexpr std::size_t utf32_character = 4;

std::optional<DataType> time_type(bool is_date, std::string_view unit, std::int64_t scale) {
    struct Unit {
        std::string_view code;
        std::string_view name;
        std::int64_t factor = 1;
    };
    constexpr auto units = std::to_array<Unit>({{"Y", "days", 12},
                                                {"M", "days"},
                                                {"W", "days", 7},
                                                {"D", "days"},
                                                {"h", "hours"},
                                                {"m", "minutes"},
                                                {"s", "seconds"},
                                                {"ms", "milliseconds"},
                                                {"us", "microseconds"},
                                                {"μs", "microseconds"},
                                                {"ns", "nanoseconds"},
                                                {"generic", ""}});
    const auto* const found = std::ranges::find(units, unit, &Unit::code);
    const bool counts_months = unit == "Y" || unit == "M";
    // A month has no length, and a date needs a unit.
    if (found == units.end() || scale < 1 || scale > INT32_MAX || (is_date ? found->name.empty() : counts_months)) {
        return std::nullopt;
    }
    return DataType{.stored = {type_of<std::int64_t>()},
                    .time = TimeType{is_date, found->name, scale * found->factor, counts_months}};
}

// As in "M8[10s]".
std::optional<DataType> time_type_coded(std::string_view code) {
    const std::vector<std::string_view> parts = split(code, "[]");
    if (parts.size() != 3) {
        return parts.size() == 1 ? time_type(code.front() == 'M', "generic", 1) : std::nullopt;
    }
    const std::size_t digits = std::min(parts[1].find_first_not_of("0123456789"), parts[1].size());
    return time_type(code.front() == 'M', parts[1].substr(digits),
                     digits == 0 ? 1 : to_integer(parts[1].substr(0, digits)).value_or(0));
}

std::optional<DataType> utf32_type(std::uint64_t size) {
    const bool fits = size > 0 && size <= array::max_element_size && size % utf32_character == 0;
    return fits ? std::optional(DataType{.stored = {array::string_type}, .utf32_size = size}) : std::nullopt;
}

std::optional<DataType> raw_type(std::uint64_t size) {
    const array::ElementType type{.kind = Kind::characters, .size = size};
    return type.is_valid() ? std::optional(DataType{.stored = {type}, .is_binary = true}) : std::nullopt;
}

std::optional<DataType> type_called(std::string_view name, Json data_type) {
    if (name == "fixed_length_utf32" || name == "raw_bytes") {
        const std::uint64_t size = data_type["configuration"]["length_bytes"];
        return name == "raw_bytes" ? raw_type(size) : utf32_type(size);
    }
    if (name == "numpy.datetime64" || name == "numpy.timedelta64") {
        const Json settings = data_type["configuration"];
        return time_type(name == "numpy.datetime64", settings["unit"], settings["scale_factor"]);
    }
    if (name == "variable_length_bytes" || name == "bytes") {
        return DataType{.stored = {array::string_type}, .is_binary = true};
    }
    const std::optional<array::ElementType> type = read_type(data_type);
    return type ? std::optional(DataType{.stored = {*type}}) : std::nullopt;
}

// `code` is without its byte order.
std::optional<DataType> type_coded(std::string_view code, std::string_view object_codec) {
    if (code == "O") {
        const DataType type{.stored = {array::string_type}, .is_binary = object_codec == "vlen-bytes"};
        return type.serialiser() == object_codec ? std::optional(type) : std::nullopt;
    }
    if (code.starts_with("M8") || code.starts_with("m8")) {
        return time_type_coded(code);
    }
    if (code.starts_with('U') || code.starts_with('V')) {
        const auto length = std::min<std::uint64_t>(to_integer(code.substr(1)).value_or(0), UINT32_MAX);
        return code.starts_with('U') ? utf32_type(length * utf32_character) : raw_type(length);
    }
    const std::optional<array::StoredType> type = numpy_type(code);
    return type ? std::optional(DataType{.stored = *type}) : std::nullopt;
}

// False if the calendar of <chrono> does not reach so far.
bool make_days_of_months(std::int64_t& count) {
    namespace chrono = std::chrono;
    constexpr std::int64_t most = std::int64_t{12} * 30000;
    if (count < -most || count > most) {
        return false;
    }
    const chrono::year_month month = chrono::year(1970) / chrono::January + chrono::months(count);
    count = chrono::sys_days(month / 1).time_since_epoch().count();
    return true;
}

}  // namespace

Error Unsupported::in(const std::string& file) const {
    return {fault(),
            fmt::format("{}: {}muster does not read {}", file, fault() == Fault::too_new ? "too new: " : "", what())};
}

std::vector<Attribute> TimeType::attributes() const {
    std::vector<Attribute> all{Attribute::number(std::string(gridded::fill_attribute), not_a_time)};
    if (!unit.empty()) {
        all.push_back(Attribute::text("units", fmt::format("{}{}", unit, is_date ? " since 1970-01-01" : "")));
    }
    if (is_date) {
        all.push_back(Attribute::text("calendar", "proleptic_gregorian"));
    }
    return all;
}

void TimeType::convert(ByteSpan counts) const {
    for (std::size_t at = 0; at < counts.size(); at += sizeof(std::int64_t)) {
        auto count = load<std::int64_t>(&counts[at]);
        if (count != not_a_time &&
            (__builtin_mul_overflow(count, scale, &count) || (counts_months && !make_days_of_months(count)))) {
            malformed("a time is too far off to be counted in {}", unit);
        }
        store(&counts[at], count);
    }
}

DataType DataType::of(Json data_type) {
    const std::string_view name(data_type.is_object() ? data_type["name"].value() : data_type);
    const std::optional<DataType> type = type_called(name, data_type);
    if (!type) {
        throw Unsupported(fmt::format("the data type '{}'", name));
    }
    return *type;
}

DataType DataType::of_dtype(Json dtype, std::string_view object_codec) {
    const std::string_view name = dtype.is_string() ? std::string_view(dtype) : "";
    std::optional<DataType> type =
        name.find_first_of("<>|") == 0 ? type_coded(name.substr(1), object_codec) : std::nullopt;
    if (!type) {
        throw Unsupported(name == "|O" ? fmt::format("objects under the codec '{}'", object_codec)
                                       : "the data type " + json_text(dtype));
    }
    type->stored.big_endian = name.starts_with('>');
    return *type;
}

std::string_view DataType::serialiser() const {
    if (!is_string() || utf32_size > 0) {
        return "bytes";
    }
    return is_binary ? "vlen-bytes" : "vlen-utf8";
}

Bytes DataType::fill_of(Json value) const {
    const array::ElementType longest_bytes{.kind = Kind::characters, .size = array::max_element_size};
    std::optional<Bytes> fill = time && json_text(value) == R"("NaT")"
                                    ? array::bytes_of(not_a_time)
                                    : read_fill(value, is_binary && is_string() ? longest_bytes : stored.type);
    // Writers of Zarr 2 have put 0.0 in arrays of integers, and 0 in those of bytes.
    if (!fill && value.is_number()) {
        fill = stored.type.is_text()
                   ? Bytes()
                   : gridded::element_of(Attribute::number("", static_cast<double>(value)), stored.type);
    }
    if (is_string() && (fill ? std::ranges::count(*fill, 0) > 0 : value.is_string() && !is_binary)) {
        throw Unsupported("a fill value that holds a NUL or is not Unicode", Fault::limit);
    }
    if (!fill) {
        malformed("the fill value is no {}", stored.type.name());
    }
    if (time) {
        time->convert(*fill);
    }
    return std::move(*fill);
}

std::string_view DataType::change() const {
    if (time) {
        return time->is_date ? "datetime64 becomes int64 with units" : "timedelta64 becomes int64 with units";
    }
    return is_binary ? "raw bytes become texts" : "";
}

std::optional<array::StoredType> numpy_type(std::string_view name) {
    try {
        const array::StoredType stored = array::parse_type(name, "");
        return holds(stored.type) && stored.type.kind != Kind::string ? std::optional(stored) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace muster::formats::zarr
