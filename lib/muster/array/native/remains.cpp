#include <muster/array/native/remains.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/index.hpp>
#include <muster/container/section.hpp>

namespace muster::array {

namespace {

// Beside `field_table`, which has the tiles, and `origins_table`.
constexpr std::int64_t framed_directories = origins_table + 1;
constexpr std::int64_t indexed_directories = origins_table + 2;

}  // namespace

Remains::Remains(const Context& context, const container::Reader& reader) : found_(context) {
    container::read_past_damage(reader, gaps, [this](const container::Frame& frame) { add(frame); });
    try {
        if (!gaps.empty()) {
            complete_from_index(reader);
        }
    } catch (const Error& error) {
        if (!error.is_loss()) {
            throw;
        }
    }
    sorted_ = {std::make_shared<Store>(context), *found_};
    found_.reset();
}

void Remains::for_each_directory(const std::function<void(ByteView, bool)>& visit) const {
    const std::int64_t table = has_index_ ? indexed_directories : framed_directories;
    sorted_.scan({table, INT64_MIN}, {table + 1, INT64_MIN}, [&](const container::IndexKey& key, ByteReader& value) {
        visit(value.bytes(value.remaining()), has_index_ || key[3] < directories_committed_);
        return true;
    });
}

void Remains::for_each_tile(TileAddress chunk, std::int64_t count,
                            const std::function<void(std::int64_t, ByteView)>& visit) const {
    chunk.tile = 0;
    const container::IndexKey first = key_of(chunk);
    chunk.tile = count - 1;
    sorted_.scan(first, key_of(chunk), [&](const container::IndexKey& key, ByteReader& value) {
        visit(key.back(), value.bytes(value.remaining()));
        return true;
    });
}

void Remains::for_each_origins(const std::function<void(const container::IndexKey&, ByteView)>& visit) const {
    sorted_.scan({origins_table}, {origins_table, INT64_MAX}, [&](const container::IndexKey& key, ByteReader& value) {
        visit(key, value.bytes(value.remaining()));
        return true;
    });
}

void Remains::add_directory(std::int64_t table, ByteView record) {
    container::IndexKey key{table, 0, 0, directories_++};
    try {
        ByteReader head(record);
        key[1] = static_cast<std::int64_t>(head.varint());
        key[2] = get_step(head);
    } catch (const Malformed& /*cause*/) {
        key[1] = -1;  // Whoever decodes it will say what is wrong.
    }
    found_->add(key, record);
}

void Remains::add(const container::Frame& frame) {
    for (; gaps_passed_ < gaps.size(); ++gaps_passed_) {
        const container::Gap& gap = gaps[gaps_passed_];
        may_lack_directory_ = gap.type != commit_frame && (may_lack_directory_ || gap.may_hold(directory_frame));
    }
    if (frame.header.type == tile_frame || frame.header.type == small_tile_frame) {
        ByteReader payload(frame.payload());
        const container::IndexKey key = key_of(decode_tile_address(payload));
        found_->add(key, tile_entry(frame.header.type, payload, frame.ref));
        return;
    }
    if (frame.header.type == origins_frame) {
        found_->add({origins_table, frame.header.base}, origins_entry(frame.ref));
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
        add_directory(framed_directories, record);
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
    directories_committed_ = directories_;
    if (const bool is_unsure = std::exchange(may_lack_directory_, false); step != no_step) {
        (is_unsure ? unsure_steps : sure_steps).insert(step);
    }
}

// The index repeats all but the large tiles.
void Remains::complete_from_index(const container::Reader& reader) {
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
            add_directory(indexed_directories, bytes);
        } else if (key[0] == field_table && value.varint() == 0) {
            found_->add(key, bytes);
        }
        return true;
    });
    if (all_steps) {
        has_index_ = true;
        sure_steps = {all_steps->begin(), all_steps->end()};
        unsure_steps.clear();
    }
}

}  // namespace muster::array
