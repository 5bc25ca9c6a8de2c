#include <muster/array/native/salvage.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/native/remains.hpp>
#include <muster/array/subscript.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {
namespace {

using container::IndexKey;

class Salvager {
public:
    Salvager(const Context& context, const container::Reader& reader, bool keeps_parts)
        : remains_(context, reader), keeps_parts_(keeps_parts), entries_(context) {
        variables_.resize(remains_.variables.empty() ? 0 : remains_.variables.rbegin()->first + 1);
        for (auto& [number, variable] : remains_.variables) {
            const std::size_t kept = new_numbers_.size();
            new_numbers_[number] = kept;
            entries_.add({variable_table, static_cast<std::int64_t>(kept)}, encode_variable(variable));
            variables_[number] = std::move(variable);
        }
        entries_.add({file_table}, remains_.file_record.value_or(encode_file({}, {})));
        remains_.for_each_origins([this](const IndexKey& key, ByteView entry) { entries_.add(key, entry); });
        for (const Step step : remains_.unsure_steps) {
            lack({step, 0}, "whatever the lost bytes held");
        }
        remains_.for_each_directory([this](ByteView record, bool is_committed) { examine(record, is_committed); });
    }

    Salvage finish(const Context& context, const std::string& name, std::shared_ptr<Store> store) {
        std::set<Step> steps;
        std::ranges::copy_if(remains_.sure_steps, std::inserter(steps, steps.end()),
                             [&](Step step) { return is_kept({step, 0}); });
        std::vector<StepList> variable_steps(new_numbers_.size());
        remains_.for_each_directory([&](ByteView record, bool /*is_committed*/) {
            Directory directory;
            if (decode(record, directory).empty() && is_kept(unit_of(directory)) && add(directory)) {
                if (StepList& own = variable_steps[new_numbers_.at(directory.variable)];
                    own.encoded.empty() || own.last != directory.step) {
                    own.add(directory.step);
                }
                steps.insert(directory.step);
            }
        });
        steps.erase(no_step);
        const std::vector<Step> kept(steps.begin(), steps.end());
        entries_.add({steps_table, whole_file}, encode_steps(kept));
        for (std::int64_t number = 0; const StepList& own : variable_steps) {
            entries_.add({steps_table, number++}, own.encoded);
        }
        report(context, name, kept);
        return {.entries = {std::move(store), entries_}, .is_damaged = !remains_.gaps.empty() || !lacks_.empty()};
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

    void for_each_tile(const Directory& directory, const Chunk& chunk,
                       const std::function<void(std::int64_t, ByteView)>& visit) const {
        remains_.for_each_tile({directory.variable, directory.step, chunk.number, 0},
                               cell_count(chunk.box.shape, chunk.grain), visit);
    }

    // Returns what is wrong with it, if anything is. `directory` then has at most its variable and step.
    [[nodiscard]] std::string decode(ByteView record, Directory& directory) const try {
        ByteReader head(record);
        directory = {.variable = head.varint(), .step = get_step(head)};
        if (!new_numbers_.contains(directory.variable)) {
            return "a variable whose definition is lost";
        }
        ByteReader reader(record);
        directory = decode_directory(reader, variables_);
        return "";
    } catch (const Malformed& cause) {
        return cause.what();
    }

    void examine(ByteView record, bool has_commit) {
        Directory directory;
        if (const std::string flaw = decode(record, directory); !flaw.empty()) {
            lack(unit_of(directory), flaw);
            return;
        }
        for (const Chunk& chunk : directory.field.chunks) {
            list_lost_tiles(directory, chunk);
        }
        const bool is_committed = directory.step == no_step ? has_commit
                                                            : remains_.sure_steps.contains(directory.step) ||
                                                                  remains_.unsure_steps.contains(directory.step);
        if (!is_committed && !lacks_.contains(unit_of(directory))) {
            lack(unit_of(directory), "its end");
        }
    }

    void list_lost_tiles(const Directory& directory, const Chunk& chunk) {
        const auto lose = [&](std::int64_t position, std::int64_t end) {
            for (; position < end && lacks_[unit_of(directory)].count < most_items; ++position) {
                lack(unit_of(directory),
                     variables_[directory.variable].name + to_text(cell_at(chunk.box, chunk.grain, position)));
            }
            if (position < end) {
                lacks_[unit_of(directory)].count += end - position;
            }
        };
        std::int64_t next = 0;
        for_each_tile(directory, chunk, [&](std::int64_t position, ByteView /*entry*/) {
            lose(std::exchange(next, position + 1), position);
        });
        lose(next, cell_count(chunk.box.shape, chunk.grain));
    }

    // The sound tiles of a chunk that is not whole become chunks themselves. False if nothing is left.
    bool add(const Directory& stored) {
        Directory kept{.variable = new_numbers_.at(stored.variable), .step = stored.step, .field = stored.field};
        kept.field.chunks.clear();
        if (const std::pair field(stored.variable, stored.step); std::exchange(latest_field_, field) != field) {
            directories_added_ = chunks_added_ = 0;
        }
        for (const Chunk& chunk : stored.field.chunks) {
            std::int64_t sound = 0;
            for_each_tile(stored, chunk, [&](std::int64_t /*position*/, ByteView /*entry*/) { ++sound; });
            const bool is_whole = sound == cell_count(chunk.box.shape, chunk.grain);
            if (!is_whole && variables_[stored.variable].local) {
                return false;
            }
            if (is_whole) {
                kept.field.chunks.push_back(chunk);
                kept.field.chunks.back().number = chunks_added_++;
            }
            for_each_tile(stored, chunk, [&](std::int64_t position, ByteView entry) {
                if (!is_whole) {
                    const Box tile = cell_at(chunk.box, chunk.grain, position);
                    kept.field.chunks.push_back({.box = tile,
                                                 .grain = tile.shape,
                                                 .writer = chunk.writer,
                                                 .number = chunks_added_++,
                                                 .element_size = chunk.element_size,
                                                 .origins = chunk.origins});
                }
                entries_.add(
                    key_of({kept.variable, kept.step, kept.field.chunks.back().number, is_whole ? position : 0}),
                    entry);
            });
        }
        entries_.add(key_of({kept.variable, kept.step, directory_part, directories_added_++}), encode_directory(kept));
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
    std::map<Unit, Lack> lacks_;
    /// The variable and step of the last directory that was added, and what that field has so far.
    std::pair<std::size_t, Step> latest_field_;
    std::int64_t directories_added_ = 0;
    std::int64_t chunks_added_ = 0;
    container::EntrySorter entries_;
};

}  // namespace

Salvage salvage(const Context& context, const container::Reader& reader, bool keeps_parts,
                std::shared_ptr<Store> store) {
    return Salvager(context, reader, keeps_parts).finish(context, reader.name(), std::move(store));
}

}  // namespace muster::array
