#include <muster/array/native/catalogue.hpp>

#include <muster/array/codec/tile_codec.hpp>
#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>

namespace muster::array {

container::IndexKey key_of(const TileAddress& address) {
    return {field_table, static_cast<std::int64_t>(address.variable), address.step, address.chunk, address.tile};
}

Bytes tile_entry(container::FrameType type, ByteReader reader, const container::FrameRef& ref) {
    const ByteView body = ByteReader(reader).bytes(reader.remaining());
    static_cast<void>(get_tile_summary(reader));
    Bytes value;
    if (type == small_tile_frame) {
        value.push_back(0);
        value.append(body);
    } else {
        value.push_back(1);
        value.append(body.first(body.size() - reader.remaining()));
        container::put_frame_ref(value, ref);
    }
    return value;
}

Bytes origins_entry(const container::FrameRef& ref) {
    Bytes value;
    container::put_frame_ref(value, ref);
    return value;
}

void Catalogue::add(container::FrameType type, ByteView payload, const container::FrameRef& ref) {
    if (has_file_record_ == (type == file_frame)) {
        malformed("the file's record must come first, and once");
    }
    if (type == tile_frame || type == small_tile_frame) {
        add_tile(type, payload, ref);
        return;
    }
    if (type == origins_frame) {
        entries_.add({origins_table, ++origins_}, origins_entry(ref));
        return;
    }
    const Bytes record = container::unpack(payload);
    ByteReader reader(record);
    if (type == file_frame) {
        Contents contents;
        decode_file(reader, contents);
        entries_.add({file_table}, record);
        has_file_record_ = true;
    } else if (type == variable_frame) {
        variables_.push_back(decode_variable(reader));
        entries_.add({variable_table, static_cast<std::int64_t>(variable_steps_.size())}, record);
        variable_steps_.emplace_back();
    } else if (type == directory_frame) {
        add_directory(record);
    } else {
        const Step step = get_step(reader);
        reader.expect_end();
        commit(step);
    }
}

std::int64_t Catalogue::next_chunk(std::size_t variable, Step step) const {
    const auto found = tallies_.find({variable, step});
    return found == tallies_.end() ? 0 : found->second.chunks;
}

void Catalogue::add_directory(ByteView record) {
    ByteReader reader(record);
    const Directory directory = decode_directory(reader, variables_);
    Tally& tally = tallies_[{directory.variable, directory.step}];
    for (const Chunk& chunk : directory.field.chunks) {
        if (chunk.number != tally.chunks++) {
            malformed("chunk {} is out of turn", chunk.number);
        }
        if (chunk.origins > origins_) {
            malformed("a directory comes before its origins");
        }
        tiles_due_ += cell_count(chunk.box.shape, chunk.grain);
    }
    pending_fields_.emplace_back(directory.variable, directory.step);
    entries_.propose(key_of({directory.variable, directory.step, directory_part, tally.directories++}), record);
}

void Catalogue::add_tile(container::FrameType type, ByteView payload, const container::FrameRef& ref) {
    ByteReader reader(payload);
    const TileAddress address = decode_tile_address(reader);
    if (tiles_due_ == 0 || address.chunk >= next_chunk(address.variable, address.step)) {
        malformed("a tile comes before its directory");
    }
    --tiles_due_;
    entries_.propose(key_of(address), tile_entry(type, reader, ref));
}

void Catalogue::commit(Step step) {
    if (tiles_due_ > 0) {
        malformed("a commit comes {} tiles early", tiles_due_);
    }
    if (step != no_step && !steps_.encoded.empty() && step <= steps_.last) {
        malformed("step {} follows step {}", step, steps_.last);
    }
    for (const FieldKey& field : pending_fields_) {
        if (field.second != no_step && field.second != step) {
            malformed("step {} has no commit", field.second);
        }
    }
    for (const FieldKey& field : std::exchange(pending_fields_, {})) {
        StepList& steps = variable_steps_[field.first];
        if (steps.encoded.empty() || steps.last != field.second) {
            steps.add(field.second);
        }
        // A constant may get more chunks later.
        if (field.second != no_step) {
            tallies_.erase(field);
        }
    }
    if (step != no_step) {
        steps_.add(step);
    }
    entries_.confirm();
}

container::EntrySorter& Catalogue::finish() {
    entries_.add({steps_table, whole_file}, steps_.encoded);
    for (std::size_t variable = 0; variable < variables_.size(); ++variable) {
        entries_.add({steps_table, static_cast<std::int64_t>(variable)}, variable_steps_[variable].encoded);
    }
    return entries_;
}

}  // namespace muster::array
