#include <muster/formats/array/adios/attribute_index.hpp>

#include <muster/formats/array/adios/index_items.hpp>

namespace muster::formats::adios {
namespace {

// The length of a list comes before its elements.
protocol::Attribute get_value(const std::string& name, std::uint8_t code, ByteReader items) {
    const bool is_text = code == string_code || code == strings_code;
    protocol::Attribute attribute{.name = name, .type = is_text ? array::string_type : number_type_of(code)};
    std::uint64_t count = 1;
    while (!items.at_end()) {
        switch (const auto tag = items.get<std::uint8_t>()) {
            case value:
                for (std::uint64_t i = 0; i < (code == string_code ? 1 : count); ++i) {
                    attribute.elements.emplace_back(is_text ? get_name(items)
                                                            : as_text(items.bytes(attribute.type.size)));
                }
                break;
            case dimensions: {
                items.bytes(1);
                count = ByteReader(items.bytes(items.get<std::uint16_t>())).get<std::uint64_t>();
                break;
            }
            case step_number:
                attribute.step = std::int64_t{items.get<std::uint32_t>()} - 1;
                break;
            case header_offset:
            case payload_offset:
                items.bytes(8);
                break;
            case file_number:
                items.bytes(4);
                break;
            default:
                malformed("it has an item of the kind {}", tag);
        }
    }
    return attribute;
}

}  // namespace

void read_attribute_index(ByteView table, Histories& histories, Account& account) {
    std::string name;
    try {
        ByteReader attributes(table);
        const auto count = attributes.get<std::uint32_t>();
        attributes.bytes(8);
        for (std::uint32_t i = 0; i < count; ++i) {
            ByteReader reader(attributes.bytes(attributes.get<std::uint32_t>()));
            reader.bytes(4);
            get_name(reader);
            name = get_name(reader);
            if (const std::string_view path = get_name(reader); !path.empty()) {
                name = fmt::format("{}/{}", path, name);
            }
            const auto code = reader.get<std::uint8_t>();
            for (reader.bytes(8); !reader.at_end();) {
                reader.bytes(1);
                histories.add(get_value(name, code, ByteReader(reader.bytes(reader.get<std::uint32_t>()))));
            }
        }
    } catch (const Malformed&) {
        account.omit(
            fmt::format("its index of attributes is not understood from '{}' on, so values may be left out", name));
    }
}

}  // namespace muster::formats::adios
