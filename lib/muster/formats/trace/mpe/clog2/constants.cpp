#include <muster/formats/trace/mpe/clog2/constants.hpp>

#include <muster/formats/trace/mpe/clog2/block_writer.hpp>
#include <muster/formats/trace/mpe/writing.hpp>
#include <muster/trace/attributes.hpp>

namespace muster::formats::clog2 {
namespace {

using trace::Correction;

constexpr std::int32_t constant_event = -201;
constexpr std::size_t name_at = 32;

// A correction's value is its rank. Its name, by method, is short enough to leave room after the NUL for three 64-bit
// numbers: the least, the most and the count. Time shift records would claim measurements that nobody made.
constexpr std::array<std::string_view, Correction::method_names.size()> correction_names{"muster0", "muster1",
                                                                                         "muster2"};
constexpr std::size_t numbers_at = name_at + 8;

}  // namespace

void Constants::add(const Record& record, Account& account) {
    const std::int32_t value = record.integer(28);
    const std::string name = record.text(name_at, name_size);
    const auto* method = std::ranges::find(correction_names, name);
    if (method == correction_names.end()) {
        // A log has three. The limit keeps the attribute small.
        constexpr std::size_t most_values = 1000;
        values.size() < most_values ? mpe::redefine(account, values, name, value)
                                    : account.omit("constants beyond the first 1000 are left out");
        return;
    }
    if (value < Correction::all_ranks || value > trace::max_rank) {
        malformed("a correction has the rank {}", value);
    }
    corrections.push_back({.method = static_cast<Correction::Method>(method - correction_names.begin()),
                           .rank = value,
                           .least = record.at<trace::Time>(numbers_at),
                           .most = record.at<trace::Time>(numbers_at + 8),
                           .count = record.at<std::uint64_t>(numbers_at + 16)});
}

void Constants::add_to(trace::Definitions& definitions) const {
    definitions.corrections.insert(definitions.corrections.end(), corrections.begin(), corrections.end());
    trace::Attributes all;
    for (const auto& [name, value] : values) {
        all.add(name, std::int64_t{value});
    }
    if (!values.empty()) {
        definitions.attributes.append(
            trace::Attributes().add(constants_key, trace::NestedAttributes{.bytes = all}).bytes());
    }
}

void write_constants(const trace::Definitions& definitions, BlockWriter& blocks, double seconds) {
    const auto write = [&](std::string_view name, std::int64_t value) {
        const NewRecord record = blocks.add(Type::const_def, seconds, world_id, 0, 0);
        record.numbers({constant_event, static_cast<std::int32_t>(value)});
        std::ranges::copy(mpe::fitted(name, name_size), record.at(name_at));
        return record;
    };
    for (trace::AttributeReader reader(definitions.attributes); reader.next();) {
        const auto* all = std::get_if<trace::NestedAttributes>(&reader.value());
        for (trace::AttributeReader each(all != nullptr && reader.key() == constants_key ? all->bytes : ByteView());
             each.next();) {
            if (const auto* value = std::get_if<std::int64_t>(&each.value())) {
                write(each.key(), *value);
            }
        }
    }
    for (const Correction& correction : definitions.corrections) {
        const NewRecord record = write(correction_names[static_cast<std::size_t>(correction.method)], correction.rank);
        store(record.at(numbers_at), byte_swapped(correction.least));
        store(record.at(numbers_at + 8), byte_swapped(correction.most));
        store(record.at(numbers_at + 16), byte_swapped(correction.count));
    }
}

}  // namespace muster::formats::clog2
