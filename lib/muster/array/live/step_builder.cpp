#include <muster/array/live/step_builder.hpp>

#include <muster/array/codec/tile_codec.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>

#include <fcntl.h>

namespace muster::array {
namespace {

using Batch = StepBuilder::Batch;

using container::IndexKey;

// The first byte of a tile's entry.
enum class TileHome : std::uint8_t { entry, store, file };

// A field's directories come before its tiles, in the order in which they were added.
IndexKey directory_key(std::size_t variable, std::int64_t order) {
    return {static_cast<std::int64_t>(variable), -1, order};
}

IndexKey tile_key(const TileAddress& address) {
    return {static_cast<std::int64_t>(address.variable), address.chunk, address.tile};
}

Bytes read_again(const std::string& file, ByteReader& entry) {
    const std::uint64_t offset = entry.varint();
    const auto header = entry.get<container::FrameHeader>();
    Bytes payload(header.payload_size);
    payload.resize(Descriptor::open(file, O_RDONLY, file).read_at(offset + container::frame_header_size, payload));
    decode_at(file, offset, [&] { check_payload(header, payload); });
    return payload;
}

// Empty if there is none.
Bytes tile_in(const Batch& batch, const TileAddress& address, const std::string& file) {
    Bytes payload;
    batch.entries.scan(tile_key(address), tile_key(address), [&](const IndexKey& /*key*/, ByteReader& entry) {
        if (const auto home = entry.get<TileHome>(); home == TileHome::entry) {
            payload.append(entry.bytes(entry.remaining()));
        } else {
            payload = home == TileHome::store ? batch.store->read(entry.get<Store::Place>()) : read_again(file, entry);
        }
        return false;
    });
    return payload;
}

ByteView body_of(const Bytes& payload) {
    ByteReader reader(payload);
    static_cast<void>(decode_tile_address(reader));
    return reader.bytes(reader.remaining());
}

// Of a chunk, and as many chunks: so that one number tells the tiles of a field apart.
constexpr std::int64_t most_tiles = std::int64_t{1} << 31U;

class StepSource final : public Source {
public:
    StepSource(std::string name, Contents contents, std::shared_ptr<const Batch> batch, StepBuilder::Fetch fetch)
        : name_(std::move(name)), contents_(std::move(contents)), batch_(std::move(batch)), fetch_(std::move(fetch)) {
        if (batch_->step != no_step) {
            contents_.steps = {batch_->step};
        }
    }

    [[nodiscard]] const std::string& name() const override { return name_; }
    [[nodiscard]] const Contents& contents() const override { return contents_; }
    [[nodiscard]] const std::vector<Variable>& variables() const override { return *batch_->variables; }
    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        const Batch& batch = batch_of(variable);
        return variable < batch.has_field.size() && batch.has_field[variable] != 0 ? std::vector{batch.step}
                                                                                   : std::vector<Step>();
    }
    [[nodiscard]] Field field(std::size_t variable, Step /*step*/) const override {
        return directories_of(variable, INT64_MAX);
    }

    void read(const ChunkAddress& address, const View& into, const ReadAhead& ahead) const override {
        const Chunk& chunk = *address.chunk;
        const void* const owner = &batch_of(address.variable).has_field.at(address.variable);
        for_each_cell(chunk.box, chunk.grain, into.box, [&](const Box& tile, std::int64_t position) {
            const auto decode = [&](ByteSpan to) {
                decode_at(name_, 0, [&] { decode_tile(body_of(payload_of(address, tile)), to); });
            };
            const std::int64_t wanted = volume(intersection(tile, *ahead.wanted).shape);
            read_tile({{owner, chunk.number * most_tiles + position}, tile, chunk.element_size, wanted, decode},
                      into.part(intersection(tile, into.box)), ahead.cache);
        });
    }

    [[nodiscard]] Origins origins(const ChunkAddress& address) const override {
        const Batch& batch = batch_of(address.variable);
        return decode_at(name_, 0, [&] {
            return decode_origins(*address.chunk, [&](std::uint64_t number) {
                return std::optional(container::unpack(batch.lasting_store->read(batch.origins.at(number))));
            });
        });
    }

    [[nodiscard]] bool copy_tile(const ChunkAddress& address, const Box& box, int level, Bytes& out) const override {
        bool is_a_tile = false;
        for_each_cell(address.chunk->box, address.chunk->grain, box,
                      [&](const Box& tile, std::int64_t) { is_a_tile = tile == box; });
        const Bytes payload = is_a_tile ? payload_of(address, box) : Bytes();
        if (ByteReader body(is_a_tile ? body_of(payload) : ByteView());
            !is_a_tile || !get_tile_summary(body).can_be_copied(level)) {
            return false;
        }
        out.append(body_of(payload));
        return true;
    }

private:
    [[nodiscard]] const Batch& batch_of(std::size_t variable) const {
        return variables()[variable].constant ? *batch_->constants : *batch_;
    }

    [[nodiscard]] Field directories_of(std::size_t variable, std::int64_t most) const {
        std::optional<Field> whole;
        batch_of(variable).entries.scan(directory_key(variable, 0), directory_key(variable, INT64_MAX),
                                        [&](const IndexKey& /*key*/, ByteReader& record) {
                                            if (Field part = decode_directory(record, variables()).field; whole) {
                                                std::ranges::move(part.holes, std::back_inserter(whole->holes));
                                                std::ranges::move(part.chunks, std::back_inserter(whole->chunks));
                                            } else {
                                                whole = std::move(part);
                                            }
                                            return --most > 0;
                                        });
        return std::move(whole).value();
    }

    [[nodiscard]] Bytes payload_of(const ChunkAddress& chunk, const Box& tile) const {
        const Batch& batch = batch_of(chunk.variable);
        const TileAddress address{chunk.variable, chunk.step, chunk.chunk->number,
                                  cell_position(chunk.chunk->box, chunk.chunk->grain, tile.origin)};
        if (Bytes payload = tile_in(batch, address, name_); !payload.empty()) {
            return payload;
        }
        if (!fetch_) {
            fail(Fault::damaged, "{}: a tile of {} is missing", name_,
                 describe(variables()[chunk.variable], chunk.step));
        }
        return fetch_(address, variables()[chunk.variable], directories_of(chunk.variable, 1).shape, tile);
    }

    std::string name_;
    Contents contents_;
    std::shared_ptr<const Batch> batch_;
    StepBuilder::Fetch fetch_;
};

}  // namespace

std::shared_ptr<Store> StepStores::store_for(Step step) {
    std::shared_ptr<Store> store = stores_[step].lock();
    if (!store) {
        std::erase_if(stores_, [](const auto& entry) { return entry.second.expired(); });
        stores_[step] = store = std::make_shared<Store>(context_);
    }
    return store;
}

StepBuilder::StepBuilder(StepStores& stores, std::string name, Fetch fetch)
    : stores_(&stores),
      name_(std::move(name)),
      fetch_(std::move(fetch)),
      variables_(stores.lists.share(std::vector<Variable>())) {
    contents_.is_staged = fetch_ != nullptr;
}

void StepBuilder::add(container::FrameType type, ByteView payload) {
    if (type == tile_frame || type == small_tile_frame) {
        ByteReader reader(payload);
        const TileAddress address = decode_tile_address(reader);
        Draft& draft = draft_of(address.step);
        Bytes entry;
        if (payload.size() <= max_small_tile_size) {
            put(entry, TileHome::entry);
            entry.append(payload);
        } else {
            put(entry, TileHome::store);
            put(entry, draft.store->append(payload));
        }
        draft.add(tile_key(address), entry);
        return;
    }
    const Bytes record = container::unpack(payload);
    ByteReader reader(record);
    if (type == file_frame) {
        decode_file(reader, contents_);
    } else if (type == variable_frame) {
        if (growing_.empty()) {
            growing_ = *variables_;
        }
        growing_.push_back(decode_variable(reader));
    } else if (type == origins_frame) {
        const std::uint64_t boxes = reader.varint_up_to(origins_.size(), "the number of the boxes");
        origins_.push_back({.place = stores_->lasting_store()->append(payload), .boxes = boxes});
    } else if (type == directory_frame) {
        const Directory directory = decode_directory(reader, variables());
        Draft& draft = draft_of(directory.step);
        draft.add(directory_key(directory.variable, draft.count), record);
    } else {
        commit(get_step(reader));
    }
}

void StepBuilder::add_from_file(const container::Frame& frame) {
    // Less is not worth an open.
    constexpr std::size_t least_to_read_again = std::size_t{1} << 14U;
    if (frame.header.type != tile_frame || frame.payload().size() < least_to_read_again) {
        add(frame.header.type, frame.payload());
        return;
    }
    ByteReader reader(frame.payload());
    const TileAddress address = decode_tile_address(reader);
    Bytes entry;
    put(entry, TileHome::file);
    put_varint(entry, frame.ref.offset);
    put(entry, frame.header);
    draft_of(address.step).add(tile_key(address), entry);
}

StepBuilder::Draft& StepBuilder::draft_of(Step step) {
    Draft& draft = step == no_step ? open_constants_ : open_step_;
    if (draft.store) {
        if (draft.step != step) {
            malformed("step {} has no commit", draft.step);
        }
        return draft;
    }
    draft = {.step = step, .store = stores_->store_for(step)};
    if (step == no_step) {
        constants_->entries.scan({INT64_MIN}, {INT64_MAX}, [&](const IndexKey& key, ByteReader& value) {
            draft.add(key, value.bytes(value.remaining()));
            return true;
        });
    }
    return draft;
}

// Thousands of writers may be in the middle of a step, but they finish it one at a time.
void StepBuilder::Draft::add(const IndexKey& key, ByteView value) {
    constexpr std::size_t most_latest = 2048;
    container::put_entry(latest, last_key, key, value);
    ++count;
    if (latest.size() > most_latest) {
        stored.push_back(store->append(std::exchange(latest, {})));
    }
}

container::IndexEntries StepBuilder::Draft::sorted() const {
    container::IndexEntries entries;
    IndexKey key{};
    const auto take = [&](ByteView page) {
        for (ByteReader reader(page); !reader.at_end();) {
            const ByteView value = container::get_entry(reader, key);
            entries.add(key, value);
        }
    };
    for (const Store::Place& place : stored) {
        take(store->read(place));
    }
    take(latest);
    entries.sort();
    return entries;
}

StepBuilder::Batch StepBuilder::finish(const Draft& draft) const {
    const container::IndexEntries entries = draft.sorted();
    Batch batch{.step = draft.step,
                .store = draft.store,
                .has_field = std::vector<std::uint8_t>(variables().size()),
                .lasting_store = stores_->lasting_store()};
    Field first;
    std::int64_t chunks = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (entries.key(i)[1] >= 0) {
            continue;
        }
        ByteReader record(entries.value(i));
        const Directory directory = decode_directory(record, variables());
        const Variable& variable = variables()[directory.variable];
        const Field& part = directory.field;
        if (std::exchange(batch.has_field[directory.variable], 1) == 0) {
            first = {.shape = part.shape, .window = part.window};
            chunks = 0;
        }
        if ((!variable.local && (part.shape != first.shape || part.window != first.window)) ||
            (!part.chunks.empty() && part.chunks.front().number != chunks)) {
            malformed("the directories of {} disagree", describe(variable, directory.step));
        }
        chunks += std::ssize(part.chunks);
        add_origins(part.chunks.empty() ? 0 : part.chunks.front().origins, batch);
        const auto is_too_fine = [](const Chunk& chunk) {
            return cell_count(chunk.box.shape, chunk.grain) > most_tiles;
        };
        if (chunks > most_tiles || std::ranges::any_of(part.chunks, is_too_fine)) {
            malformed("{} has more than {} tiles", describe(variable, directory.step), most_tiles);
        }
    }
    batch.entries = {draft.store, entries};
    return batch;
}

void StepBuilder::add_origins(std::uint64_t number, Batch& batch) const {
    if (number > origins_.size()) {
        malformed("a directory comes before its origins");
    }
    while (number != 0 && batch.origins.emplace(number, origins_[number - 1].place).second) {
        number = origins_[number - 1].boxes;
    }
}

void StepBuilder::commit(Step step) {
    if (!growing_.empty()) {
        variables_ = stores_->lists.share(std::exchange(growing_, {}));
    }
    if (open_constants_.store) {
        constants_ = std::make_shared<Batch>(finish(std::exchange(open_constants_, {})));
    }
    if (step == no_step) {
        return;
    }
    if (const Step last = std::exchange(last_step_, step); step <= last) {
        malformed("step {} follows step {}", step, last);
    }
    Batch batch = finish(std::exchange(draft_of(step), {}));
    batch.variables = variables_;
    batch.constants = constants_;
    whole_.push_back(std::make_shared<Batch>(std::move(batch)));
}

Step StepBuilder::first_step() const { return whole_.front()->step; }

std::unique_ptr<Source> StepBuilder::source(bool with_step) const {
    if (with_step) {
        return std::make_unique<StepSource>(name_, contents_, whole_.front(), fetch_);
    }
    const SharedVariables defined = growing_.empty() ? variables_ : stores_->lists.share(growing_);
    return std::make_unique<StepSource>(
        name_, contents_, std::make_shared<Batch>(Batch{.variables = defined, .constants = constants_}), fetch_);
}

Bytes StepBuilder::find_tile(const TileAddress& address) const {
    return tile_in(address.step == no_step || whole_.empty() ? *constants_ : *whole_.front(), address, name_);
}

}  // namespace muster::array
