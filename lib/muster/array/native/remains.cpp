#include <muster/array/native/remains.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/index.hpp>
#include <muster/container/section.hpp>

namespace muster::array {

Remains::Remains(const container::Reader& reader) {
    container::read_past_damage(reader, gaps, [this](const container::Frame& frame) { add(frame); });
    if (gaps.empty()) {
        return;
    }
    try {
        complete_from_index(reader);
    } catch (const Error& error) {
        if (!error.is_loss()) {
            throw;
        }
    }
}

void Remains::add(const container::Frame& frame) {
    for (; gaps_passed_ < gaps.size(); ++gaps_passed_) {
        const container::Gap& gap = gaps[gaps_passed_];
        may_lack_directory_ = gap.type != commit_frame && (may_lack_directory_ || gap.may_hold(directory_frame));
    }
    if (frame.header.type == tile_frame || frame.header.type == small_tile_frame) {
        ByteReader payload(frame.payload());
        const container::IndexKey key = key_of(decode_tile_address(payload));
        tiles.emplace(key, tile_entry(frame.header.type, payload, frame.ref));
        return;
    }
    Bytes record = container::unpack(frame.payload());
    ByteReader reader(record);
    if (frame.header.type == file_frame) {
        Contents contents;
        decode_file(reader, contents);
        file_record = std::move(record);
    } else if (frame.header.type == variable_frame) {
        add_variable(gaps.empty() ? std::ssize(variables) : frame.header.base, reader);
    } else if (frame.header.type == directory_frame) {
        directories.push_back({std::move(record)});
    } else {
        commit(get_step(reader));
    }
}

void Remains::add_variable(std::int64_t number, ByteReader& record) {
    constexpr std::uint64_t most_lost = 1U << 16U;
    if (static_cast<std::uint64_t>(number) > variables.size() + most_lost) {
        malformed("too many variables are lost");
    }
    variables.try_emplace(static_cast<std::size_t>(number), decode_variable(record));
}

void Remains::commit(Step step) {
    for (; directories_committed_ < directories.size(); ++directories_committed_) {
        directories[directories_committed_].is_committed = true;
    }
    if (const bool is_unsure = std::exchange(may_lack_directory_, false); step != no_step) {
        (is_unsure ? unsure_steps : sure_steps).insert(step);
    }
}

// The index repeats all but the large tiles.
void Remains::complete_from_index(const container::Reader& reader) {
    std::vector<Announcement> all_directories;
    std::optional<std::vector<Step>> all_steps;
    container::Index(reader).scan_prefix({}, [&](const container::IndexKey& key, ByteReader& value) {
        const ByteView bytes = ByteReader(value).bytes(value.remaining());
        if (key[0] == file_table) {
            file_record = Bytes(bytes);
        } else if (key[0] == variable_table) {
            add_variable(key[1], value);
        } else if (key[0] == steps_table && key[1] == whole_file) {
            all_steps = decode_steps(value);
        } else if (key[0] == field_table && key[3] == directory_part) {
            all_directories.push_back({.record = Bytes(bytes), .is_committed = true});
        } else if (key[0] == field_table && value.varint() == 0) {
            tiles.emplace(key, Bytes(bytes));
        }
        return true;
    });
    if (all_steps) {
        directories = std::move(all_directories);
        sure_steps = {all_steps->begin(), all_steps->end()};
        unsure_steps.clear();
    }
}

}  // namespace muster::array
