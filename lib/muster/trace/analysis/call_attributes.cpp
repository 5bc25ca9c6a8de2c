#include <muster/trace/analysis/call_attributes.hpp>

#include <muster/trace/recorded.hpp>

namespace muster::trace {
namespace {

// Text formats do not keep a number's type.
std::optional<std::int64_t> count_in(const AttributeValue& value, std::int64_t most = INT64_MAX) {
    const auto* as_unsigned = std::get_if<std::uint64_t>(&value);
    const auto* as_signed = std::get_if<std::int64_t>(&value);
    const std::int64_t count = as_unsigned != nullptr ? static_cast<std::int64_t>(*as_unsigned)
                               : as_signed != nullptr ? *as_signed
                                                      : -1;
    return count >= 0 && count <= most ? std::optional(count) : std::nullopt;
}

template <class T>
T value_or_empty(const AttributeValue& value) {
    const T* found = std::get_if<T>(&value);
    return found != nullptr ? *found : T();
}

}  // namespace

CallAttributes CallAttributes::of(ByteView attributes) {
    using namespace recorded;
    CallAttributes found;
    for (AttributeReader reader(attributes); reader.next();) {
        const std::string_view key = reader.key();
        const AttributeValue& value = reader.value();
        if (key == site_key) {
            found.site = value_or_empty<std::string_view>(value);
        } else if (key == function_key) {
            found.function = value_or_empty<std::string_view>(value);
        } else if (key == comm_key || key == "communicator") {
            (key == comm_key ? found.comm : found.communicator) = value_or_empty<std::string_view>(value);
        } else if (key == peer_key) {
            found.peer = static_cast<Rank>(count_in(value, max_rank).value_or(unknown));
        } else if (key == tag_key) {
            found.tag = static_cast<std::int32_t>(count_in(value, INT32_MAX).value_or(unknown));
        } else if (key == bytes_key) {
            found.bytes = count_in(value).value_or(unknown);
        } else if (key == request_key) {
            found.request = count_in(value);
        } else if (key == requests_key) {
            found.requests = value_or_empty<NestedAttributes>(value).bytes;
            found.unlisted = count_in(value).value_or(0);
        } else if (key == completed_key) {
            found.completed = value_or_empty<NestedAttributes>(value).bytes;
        } else if (key == signal_key) {
            found.signal = value_or_empty<std::string_view>(value);
        } else if (key == status_key) {
            found.status =
                std::holds_alternative<std::int64_t>(value) ? std::get<std::int64_t>(value) : count_in(value);
        } else if (key == "recovered") {
            found.is_recovered = true;
        }
    }
    return found;
}

std::vector<std::uint64_t> ids_in(ByteView list) {
    std::vector<std::uint64_t> ids;
    for (AttributeReader reader(list); reader.next();) {
        if (const std::optional<std::int64_t> id = count_in(reader.value())) {
            ids.push_back(*id);
        }
    }
    return ids;
}

}  // namespace muster::trace
