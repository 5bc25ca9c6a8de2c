#include <muster/array/native/source.hpp>

#include <muster/array/codec/tile_codec.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/native/catalogue.hpp>
#include <muster/array/native/dump_set.hpp>
#include <muster/array/native/salvage.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/fail.hpp>
#include <muster/container/index.hpp>
#include <muster/container/reader.hpp>
#include <muster/container/section.hpp>

namespace muster::array {
namespace {

using container::IndexKey;

// What the index says of a tile: its summary and where it lies, or else its whole body.
struct TileEntry {
    TileAddress address;
    Bytes head;
    std::optional<container::FrameRef> frame;
};

class NativeSource final : public Source {
public:
    NativeSource(const Context& context, const InputPointer& file, bool keeps_parts)
        : context_(&context),
          set_(DumpSet::of(context)),
          reader_(file, container::FileKind::array, last_array_frame, context.salvage),
          is_salvaged_(context.salvage) {
        if (is_salvaged_) {
            Salvage kept = salvage(context, reader_, keeps_parts, set_->store());
            contents_.cut_short = kept.is_damaged;
            index_.emplace(reader_, std::move(kept.entries));
        } else {
            index_.emplace(reader_);
        }
        set_->admit(*index_);
        look_up({file_table}, [&](ByteReader& value) { decode_file(value, contents_); });
        contents_.has_whole_definitions = contents_.identity.rank == no_rank;
        std::vector<Variable> defined;
        index_->scan_prefix({variable_table}, [&](const IndexKey& /*key*/, ByteReader& value) {
            defined.push_back(decode_variable(value));
            return true;
        });
        variables_ = set_->lists.share(std::move(defined));
        look_up({steps_table, whole_file}, [&](ByteReader& value) { steps_ = set_->lists.share(decode_steps(value)); });
        contents_.account.close();
    }

    [[nodiscard]] const std::string& name() const override { return reader_.name(); }
    [[nodiscard]] const Contents& contents() const override { return contents_; }
    [[nodiscard]] const std::vector<Variable>& variables() const override { return *variables_; }
    [[nodiscard]] const std::vector<Step>& steps() const override { return *steps_; }

    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        std::vector<Step> steps;
        look_up({steps_table, static_cast<std::int64_t>(variable)},
                [&](ByteReader& value) { steps = decode_steps(value); });
        return steps;
    }

    [[nodiscard]] Field field(std::size_t variable, Step step) const override {
        std::optional<Field> whole;
        const auto add = [&](const IndexKey& /*key*/, ByteReader& value) {
            Directory directory = decode_directory(value, variables());
            Field& part = directory.field;
            const bool same_array =
                !whole || variables()[variable].local || (part.shape == whole->shape && part.window == whole->window);
            if (directory.variable != variable || directory.step != step || !same_array) {
                malformed("the directories of {} disagree", describe(variables()[variable], step));
            }
            if (whole) {
                std::ranges::move(part.holes, std::back_inserter(whole->holes));
                std::ranges::move(part.chunks, std::back_inserter(whole->chunks));
            } else {
                whole = std::move(part);
            }
            return true;
        };
        index_->scan_prefix({field_table, static_cast<std::int64_t>(variable), step, directory_part}, add);
        if (!whole) {
            throw_incomplete_index();
        }
        return std::move(*whole);
    }

    void read(const ChunkAddress& address, const View& into, const ReadAhead& ahead) const override {
        const Chunk& chunk = *address.chunk;
        for_each_cell(chunk.box, chunk.grain, into.box, [&](const Box& tile, std::int64_t position) {
            const TileEntry entry = entry_of(address, position);
            read_tile({.key = {this, entry.frame ? entry.frame->offset : 0},
                       .box = tile,
                       .element_size = chunk.element_size,
                       .wanted = entry.frame ? volume(intersection(tile, *ahead.wanted).shape) : 0,
                       .decode = [&](ByteSpan to) { decode(entry, to); }},
                      into.part(intersection(tile, into.box)), ahead.cache);
        });
    }

    [[nodiscard]] std::optional<Bytes> stored_ranges(const ChunkAddress& address) const override {
        Bytes ranges;
        scan_summaries(address, 0, cell_count(address.chunk->box.shape, address.chunk->grain) - 1,
                       [&](std::int64_t /*position*/, const TileSummary* summary) { ranges.append(summary->range); });
        return ranges;
    }

    bool scan_summaries(const ChunkAddress& address, std::int64_t first, std::int64_t last,
                        const SummaryVisitor& visit) const override {
        const std::size_t size = variables()[address.variable].type.size;
        const auto key_at = [&](std::int64_t position) {
            return key_of({address.variable, address.step, address.chunk->number, position});
        };
        std::int64_t next = first;
        index_->scan(key_at(first), key_at(last), [&](const IndexKey& key, ByteReader& value) {
            if (key.back() != next) {
                return false;
            }
            static_cast<void>(value.varint());
            const TileSummary summary = get_tile_summary(value);
            if (!summary.range.empty() && summary.range.size() != 2 * size) {
                malformed("a tile's range is not two elements");
            }
            visit(next++, &summary);
            return true;
        });
        if (next <= last) {
            throw_incomplete_index();
        }
        return true;
    }

    [[nodiscard]] Origins origins(const ChunkAddress& address) const override {
        std::uint64_t offset = 0;
        const std::optional<Bytes> own = origins_record(address.chunk->origins, offset);
        return decode_at(name(), offset, [&] {
            return decode_origins(*address.chunk, [&](std::uint64_t number) {
                return number == address.chunk->origins ? own : origins_record(number, offset);
            });
        });
    }

    [[nodiscard]] bool copy_tile(const ChunkAddress& address, const Box& box, int level, Bytes& out) const override {
        const Chunk& chunk = *address.chunk;
        for (std::size_t axis = 0; axis < box.axes(); ++axis) {
            if ((box.origin[axis] - chunk.box.origin[axis]) % chunk.grain[axis] != 0 ||
                box.shape[axis] != std::min(chunk.grain[axis], chunk.box.end(axis) - box.origin[axis])) {
                return false;
            }
        }
        const TileEntry entry = entry_of(address, cell_position(chunk.box, chunk.grain, box.origin));
        if (ByteReader head(entry.head); !get_tile_summary(head).can_be_copied(level)) {
            return false;
        }
        out.append(body_of(entry));
        return true;
    }

    // Small tiles lie in the index, each after its step's directories.
    [[nodiscard]] Series series(std::size_t variable, Step first, Step last) const override {
        const std::size_t size = variables()[variable].type.size;
        Series series;
        std::optional<IndexKey> expected;
        index_->scan(key_of({variable, first, directory_part, 0}), key_of({variable, last, 0, 0}),
                     [&](const IndexKey& key, ByteReader& value) {
                         const Step step = key[2];
                         if (key == key_of({variable, step, directory_part, 0})) {
                             const Directory directory = decode_directory(value, variables());
                             const bool is_plain = directory.variable == variable && directory.step == step &&
                                                   directory.field.holes.empty() && directory.field.chunks.size() == 1;
                             expected = is_plain ? std::optional(key_of({variable, step, 0, 0})) : std::nullopt;
                         } else if (std::exchange(expected, std::nullopt) == key && value.varint() == 0) {
                             decode_tile(value.bytes(value.remaining()), {series.values.extend(size), size});
                             series.steps.push_back(step);
                         }
                         return true;
                     });
        return series;
    }

    [[nodiscard]] std::uint64_t size_on_disk() const override { return reader_.file().size(); }

    void verify_rest() const override {
        if (!is_salvaged_ && reader_.verify_all_but(tile_frame) > 0) {
            context_->omit(name() + ": what a later release has added to it is left out");
        }
    }

private:
    [[noreturn]] void throw_incomplete_index() const {
        throw_damaged(name(), reader_.file().size(), "the index lacks an entry");
    }

    void look_up(const IndexKey& key, const std::function<void(ByteReader&)>& use) const {
        bool found = false;
        index_->scan(key, key, [&](const IndexKey& /*key*/, ByteReader& value) {
            use(value);
            found = true;
            return false;
        });
        if (!found) {
            throw_incomplete_index();
        }
    }

    // Nothing if salvage has not found it.
    [[nodiscard]] std::optional<Bytes> origins_record(std::uint64_t number, std::uint64_t& offset) const {
        const IndexKey key{origins_table, static_cast<std::int64_t>(number)};
        std::optional<container::FrameRef> ref;
        index_->scan(key, key, [&](const IndexKey& /*key*/, ByteReader& value) {
            ref = container::get_frame_ref(value);
            return false;
        });
        if (!ref && !is_salvaged_) {
            throw_incomplete_index();
        }
        if (!ref) {
            return std::nullopt;
        }
        container::Frame frame;
        reader_.read(*ref, origins_frame, frame);
        offset = ref->offset;
        return reader_.decode(frame, [&] { return container::unpack(frame.payload()); });
    }

    [[nodiscard]] TileEntry entry_of(const ChunkAddress& chunk, std::int64_t position) const {
        TileEntry entry{.address = {chunk.variable, chunk.step, chunk.chunk->number, position}};
        look_up(key_of(entry.address), [&](ByteReader& value) {
            const bool elsewhere = value.varint_up_to(1, "a tile's place") == 1;
            entry.head.append(value.bytes(value.remaining()));
            ByteReader head(entry.head);
            static_cast<void>(get_tile_summary(head));
            if (elsewhere) {
                entry.frame = container::get_frame_ref(head);
            }
        });
        return entry;
    }

    // Valid until this thread's next call.
    [[nodiscard]] ByteView body_of(const TileEntry& entry) const {
        if (!entry.frame) {
            return entry.head;
        }
        thread_local container::Frame frame;
        reader_.read(*entry.frame, tile_frame, frame);
        return reader_.decode(frame, [&] {
            ByteReader payload(frame.payload());
            if (decode_tile_address(payload) != entry.address && !is_salvaged_) {
                malformed("the index points to the wrong tile");
            }
            return payload.bytes(payload.remaining());
        });
    }

    void decode(const TileEntry& entry, ByteSpan elements) const {
        const ByteView body = body_of(entry);
        // Unlike `decode_at`, this looks the file up only for an error.
        try {
            decode_tile(body, elements);
        } catch (const Malformed& cause) {
            throw_damaged(name(), entry.frame ? entry.frame->offset : reader_.file().size(), cause.what());
        }
    }

    // These two come first, since a merge of many dumps needs nothing else of each for a field of small tiles.
    SharedVariables variables_;
    std::optional<container::Index> index_;
    const Context* context_;
    std::shared_ptr<DumpSet> set_;
    container::Reader reader_;
    bool is_salvaged_;
    Contents contents_{.format = "mar"};
    SharedSteps steps_;
};

}  // namespace

std::unique_ptr<Source> open_native(const Context& context, const InputPointer& file, bool keeps_parts) {
    file->spool(context.tmpdir);
    const auto held = file->hold();
    return std::make_unique<NativeSource>(context, file, keeps_parts);
}

}  // namespace muster::array
