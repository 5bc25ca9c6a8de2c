#include <muster/array/native/salvage.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/native/remains.hpp>
#include <muster/array/subscript.hpp>
#include <muster/base/fail.hpp>

#include <ranges>

namespace muster::array {
namespace {

using container::IndexKey;

Box tile_at(const Chunk& chunk, std::int64_t position) {
    Box tile = chunk.box;
    for (std::size_t axis = tile.axes(); axis-- > 0;) {
        const std::int64_t count = divide_up(chunk.box.shape[axis], chunk.grain[axis]);
        tile.origin[axis] += position % count * chunk.grain[axis];
        tile.shape[axis] = std::min(chunk.grain[axis], chunk.box.end(axis) - tile.origin[axis]);
        position /= count;
    }
    return tile;
}

class Salvager {
public:
    Salvager(const container::Reader& reader, bool keeps_parts) : remains_(reader), keeps_parts_(keeps_parts) {
        variables_.resize(remains_.variables.empty() ? 0 : remains_.variables.rbegin()->first + 1);
        for (auto& [number, variable] : remains_.variables) {
            const std::size_t kept = new_numbers_.size();
            new_numbers_[number] = kept;
            entries_.add({variable_table, static_cast<std::int64_t>(kept)}, encode_variable(variable));
            variables_[number] = std::move(variable);
        }
        entries_.add({file_table}, remains_.file_record.value_or(encode_file({}, {})));
        for (const Step step : remains_.unsure_steps) {
            lack({step, 0}, "whatever the lost bytes held");
        }
        for (const Remains::Announcement& announcement : remains_.directories) {
            examine(announcement);
        }
    }

    Salvage finish(const Context& context, const std::string& name) {
        std::set<Step> steps;
        std::ranges::copy_if(remains_.sure_steps, std::inserter(steps, steps.end()),
                             [&](Step step) { return is_kept({step, 0}); });
        std::vector<std::set<Step>> variable_steps(new_numbers_.size());
        for (Directory& directory : directories_) {
            if (const Step step = directory.step; is_kept(unit_of(directory)) && add(directory)) {
                variable_steps[new_numbers_.at(directory.variable)].insert(step);
                steps.insert(step);
            }
        }
        steps.erase(no_step);
        const std::vector<Step> kept(steps.begin(), steps.end());
        entries_.add({steps_table, whole_file}, encode_steps(kept));
        for (std::int64_t number = 0; const std::set<Step>& own : variable_steps) {
            entries_.add({steps_table, number++}, encode_steps({own.begin(), own.end()}));
        }
        report(context, name, kept);
        return {.entries = std::move(entries_), .is_damaged = !remains_.gaps.empty() || !lacks_.empty()};
    }

private:
    /// What is kept or left out as a whole: a step, or one constant.
    using Unit = std::pair<Step, std::size_t>;
    struct Lack {
        std::string first_items;
        std::uint64_t count = 0;
    };
    static constexpr std::uint64_t most_items = 4;

    static Unit unit_of(const Directory& directory) {
        return {directory.step, directory.step == no_step ? directory.variable : 0};
    }
    [[nodiscard]] bool is_kept(const Unit& unit) const { return keeps_parts_ || !lacks_.contains(unit); }

    void lack(const Unit& unit, const std::string& item) {
        if (Lack& found = lacks_[unit]; found.count >= most_items) {
            ++found.count;
        } else if (!found.first_items.ends_with(item)) {
            found.first_items += (found.count++ == 0 ? "" : ", ") + item;
        }
    }

    [[nodiscard]] auto tiles_of(const Directory& directory, const Chunk& chunk) const {
        const auto from = [&](std::int64_t tile) {
            return remains_.tiles.lower_bound(key_of({directory.variable, directory.step, chunk.number, tile}));
        };
        return std::ranges::subrange(from(0), from(cell_count(chunk.box.shape, chunk.grain)));
    }

    void examine(const Remains::Announcement& announcement) {
        Directory directory;
        try {
            ByteReader head(announcement.record);
            directory = {.variable = head.varint(), .step = get_step(head)};
            if (!new_numbers_.contains(directory.variable)) {
                malformed("a variable whose definition is lost");
            }
            ByteReader reader(announcement.record);
            directory = decode_directory(reader, variables_);
        } catch (const Malformed& cause) {
            lack(unit_of(directory), cause.what());
            return;
        }
        for (const Chunk& chunk : directory.field.chunks) {
            list_lost_tiles(directory, chunk);
        }
        const bool is_committed = directory.step == no_step ? announcement.is_committed
                                                            : remains_.sure_steps.contains(directory.step) ||
                                                                  remains_.unsure_steps.contains(directory.step);
        if (!is_committed && !lacks_.contains(unit_of(directory))) {
            lack(unit_of(directory), "its end");
        }
        directories_.push_back(std::move(directory));
    }

    void list_lost_tiles(const Directory& directory, const Chunk& chunk) {
        const auto lose = [&](std::int64_t position, std::int64_t end) {
            for (; position < end && lacks_[unit_of(directory)].count < most_items; ++position) {
                lack(unit_of(directory), variables_[directory.variable].name + to_text(tile_at(chunk, position)));
            }
            if (position < end) {
                lacks_[unit_of(directory)].count += end - position;
            }
        };
        std::int64_t next = 0;
        for (const auto& [key, entry] : tiles_of(directory, chunk)) {
            lose(std::exchange(next, key.back() + 1), key.back());
        }
        lose(next, cell_count(chunk.box.shape, chunk.grain));
    }

    // The sound tiles of a chunk that is not whole become chunks themselves. False if nothing is left.
    bool add(const Directory& stored) {
        Directory kept{.variable = new_numbers_.at(stored.variable), .step = stored.step, .field = stored.field};
        kept.field.chunks.clear();
        auto& [directory_count, chunk_count] = counts_[{stored.step, stored.variable}];
        for (const Chunk& chunk : stored.field.chunks) {
            const auto tiles = tiles_of(stored, chunk);
            const bool is_whole = std::ranges::distance(tiles) == cell_count(chunk.box.shape, chunk.grain);
            if (!is_whole && variables_[stored.variable].local) {
                return false;
            }
            if (is_whole) {
                kept.field.chunks.push_back(chunk);
                kept.field.chunks.back().number = chunk_count++;
            }
            for (const auto& [key, entry] : tiles) {
                if (!is_whole) {
                    const Box tile = tile_at(chunk, key.back());
                    kept.field.chunks.push_back({.box = tile,
                                                 .grain = tile.shape,
                                                 .writer = chunk.writer,
                                                 .number = chunk_count++,
                                                 .element_size = chunk.element_size});
                }
                entries_.add(
                    key_of({kept.variable, kept.step, kept.field.chunks.back().number, is_whole ? key.back() : 0}),
                    entry);
            }
        }
        entries_.add(key_of({kept.variable, kept.step, directory_part, directory_count++}), encode_directory(kept));
        return true;
    }

    void report(const Context& context, const std::string& name, const std::vector<Step>& kept) const {
        const char* const outcome = keeps_parts_ ? "kept the rest of it" : "left out; --partial keeps the rest of it";
        std::string steps = kept.empty() ? "no step was kept" : "kept steps " + steps_text(kept);
        if (!remains_.file_record) {
            steps += "; the file's rank and attributes are lost";
        }
        container::losses_in(remains_.gaps).report(context, name, steps);
        Losses lacks;
        for (const auto& [unit, lack] : lacks_) {
            lacks.add(fmt::format(
                "{}: {} lacks {}{}; {}", name,
                unit.first == no_step ? "a constant" : fmt::format("step {}", unit.first), lack.first_items,
                lack.count > most_items ? fmt::format(" and {} more", lack.count - most_items) : "", outcome));
        }
        lacks.report(context, name, "");
    }

    Remains remains_;
    bool keeps_parts_;
    /// By their stored numbers, with blanks for those that are lost.
    std::vector<Variable> variables_;
    std::map<std::size_t, std::size_t> new_numbers_;
    std::vector<Directory> directories_;
    std::map<Unit, Lack> lacks_;
    /// Of the directories and the chunks that each variable has at each step.
    std::map<std::pair<Step, std::size_t>, std::pair<std::int64_t, std::int64_t>> counts_;
    container::IndexEntries entries_;
};

}  // namespace

Salvage salvage(const Context& context, const container::Reader& reader, bool keeps_parts) {
    return Salvager(reader, keeps_parts).finish(context, reader.name());
}

}  // namespace muster::array
