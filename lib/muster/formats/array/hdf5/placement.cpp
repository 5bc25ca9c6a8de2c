#include <muster/formats/array/hdf5/placement.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/placing/process_grid.hpp>

#include <fmt/ranges.h>

namespace muster::formats::hdf5 {
namespace {

using array::Attribute;
using array::Coords;

struct Found {
    Coords numbers;
    bool is_inherited = false;
    /// The attribute's name, with its group if it is inherited. Empty if an option gives the numbers.
    std::string key;
};

// On the dataset, or else on the nearest group around it, if that has a number for each axis.
std::optional<Found> find_list(const FileParts& file, const Part& part, const std::string& name) {
    const auto numbers_in = [&](const std::vector<Attribute>& attributes, const std::string& key) {
        std::optional<Coords> numbers = integers_attribute(attributes, key);
        if (!numbers && find_attribute(attributes, key) != nullptr) {
            fail(Fault::conflict, "{}: the attribute '{}' for '{}' does not hold whole numbers", file.name(), name,
                 part.name());
        }
        return numbers;
    };
    if (name.empty() || part.shape.empty()) {
        return std::nullopt;
    }
    if (const std::optional<Coords> own = numbers_in(part.variable->attributes, name)) {
        if (own->size() != part.shape.size()) {
            fail(Fault::conflict, "{}: '{}' has {} axes, and its attribute '{}' has {}", file.name(), part.name(),
                 part.shape.size(), name, own->size());
        }
        return Found{*own, false, name};
    }
    for (std::string group = part.name(); !group.empty();) {
        group.pop_back();
        group.erase(group.rfind('/') + 1);
        if (const auto numbers = numbers_in(*file.attributes, group + name);
            numbers && numbers->size() == part.shape.size()) {
            return Found{*numbers, true, group + name};
        }
    }
    return std::nullopt;
}

class Placer {
public:
    Placer(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options)
        : context_(&context),
          files_(files),
          placing_(&options.placing),
          join_(&options.join),
          accepts_missing_(options.join.accepts_missing() || options.only_lists) {}

    void by_attribute() {
        for (FileParts& file : files_) {
            for (Part& part : file.parts) {
                if (const std::optional<Found> offset = find_list(file, part, placing_->offset_attribute)) {
                    put(file, part, placing_->shown(offset->numbers));
                }
            }
        }
        refuse_unplaced_files(fmt::format("has the attribute '{}', on itself or a group, with a number for each axis",
                                          placing_->offset_attribute));
        finish();
    }

    void by_rows(std::span<const Piece> rows) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            take_row(files_[i], rows[i]);
        }
        finish();
    }

    void on_grid() {
        std::map<std::string, std::vector<std::pair<FileParts*, Part*>>> variables;
        for (FileParts& file : files_) {
            for (Part& part : file.parts) {
                if (part.shape.size() == placing_->grid.size()) {
                    put(file, part, part.box.origin);
                    variables[part.name()].emplace_back(&file, &part);
                }
            }
        }
        refuse_unplaced_files(fmt::format("has the {} axes of --grid", placing_->grid.size()));
        Placing unshaped = *placing_;
        unshaped.shape.reset();
        for (const auto& [name, members] : variables) {
            std::vector<Piece> pieces;
            for (const auto& [file, part] : members) {
                pieces.push_back({.file = file->file, .count = part->box.shape});
            }
            place_on_grid(pieces, unshaped, *join_);
            for (std::size_t i = 0; i < pieces.size(); ++i) {
                members[i].second->box.origin = *pieces[i].offset;
                members[i].first->identity = pieces[i].identity;
            }
        }
        finish();
    }

private:
    void put(const FileParts& file, Part& part, Coords offset) const {
        const std::size_t axes = part.shape.size();
        const Coords& ghost = placing_->ghost;
        if (ghost.size() > 1 && ghost.size() != axes) {
            fail(Fault::usage, "{}: '{}' has {} axes, and --ghost has {}", file.name(), part.name(), axes,
                 ghost.size());
        }
        part.ghost = ghost.size() == 1 ? Coords(axes, ghost.front()) : placing_->shown(ghost);
        for (std::size_t axis = 0; axis < part.ghost.size(); ++axis) {
            if (part.box.shape[axis] -= 2 * part.ghost[axis]; part.box.shape[axis] < 0) {
                fail(Fault::conflict, "{}: '{}' of the shape {} has no room for {} ghost cells on both sides",
                     file.name(), part.name(), array::to_text(part.shape), part.ghost[axis]);
            }
        }
        part.box.origin = std::move(offset);
        part.is_placed = true;
    }

    void take_row(FileParts& file, const Piece& row) const {
        if (!row.name.empty()) {
            std::erase_if(file.parts, [&](const Part& part) { return part.name() != array::bare_name(row.name); });
        }
        bool is_used = false;
        for (Part& part : file.parts) {
            if (part.steps && row.step != array::no_step) {
                fail(Fault::usage, "{}: '{}' has steps of its own, so its row cannot give it one", file.name(),
                     part.name());
            }
            if (part.shape.size() != row.offset->size()) {
                continue;
            }
            is_used = true;
            if (!part.shape.empty()) {
                put(file, part, *row.offset);
            }
            if (row.count && row.count != part.box.shape) {
                fail(Fault::conflict, "{}: '{}' has the shape {}, and its count is given as {}", file.name(),
                     part.name(), array::to_text(placing_->shown(part.box.shape)),
                     array::to_text(placing_->shown(*row.count)));
            }
        }
        if (!is_used) {
            fail(Fault::conflict, "{}: has no dataset{} with the {} axes of its offset in {}", file.name(),
                 row.name.empty() ? "" : " '" + row.name + "'", row.offset->size(), placing_->manifest);
        }
        file.step = row.step;
    }

    void refuse_unplaced_files(const std::string& condition) const {
        for (const FileParts& file : files_) {
            if (std::ranges::none_of(file.parts, &Part::is_placed)) {
                fail(Fault::conflict, "{}: cannot be placed: no dataset {}", file.name(), condition);
            }
        }
    }

    void finish() {
        number_writers();
        std::map<std::string, Coords> ends;
        std::set<std::string> repeated;
        for (const FileParts& file : files_) {
            for (const Part& part : file.parts) {
                if (!part.is_placed) {
                    if (!part.shape.empty()) {
                        repeated.insert("'" + part.name() + "'");
                    }
                    continue;
                }
                Coords& end = ends[part.name()];
                end.resize(std::max(end.size(), part.box.axes()));
                for (std::size_t axis = 0; axis < part.box.axes(); ++axis) {
                    end[axis] = std::max(end[axis], part.box.end(axis));
                }
            }
        }
        for (FileParts& file : files_) {
            for (Part& part : file.parts) {
                if (part.is_placed) {
                    part.shape = shape_of(file, part, ends[part.name()]);
                } else if (ends.contains(part.name())) {
                    fail(Fault::conflict, "{}: nothing places its '{}', as it does in other files", file.name(),
                         part.name());
                }
            }
            drop_placing_attributes(file);
        }
        if (!repeated.empty() && files_.size() > 1) {
            context_->note(fmt::format("nothing places {}, so each file must have the same whole copy",
                                       fmt::join(repeated, ", ")));
        }
    }

    // `end` is where the variable's pieces end, at any step.
    Coords shape_of(FileParts& file, const Part& part, Coords end) {
        end.resize(part.box.axes());
        std::optional<Found> given = find_list(file, part, placing_->shape_attribute);
        if (placing_->shape && placing_->shape->size() == end.size()) {
            given = Found{*placing_->shape, true};
        }
        if (!given && (placing_->shape || !placing_->shape_attribute.empty())) {
            fail(Fault::conflict, "{}: neither --shape nor --shape-attr gives '{}' a shape of {} axes", file.name(),
                 part.name(), end.size());
        }
        if (!given) {
            if (!check_stated_ranks(file) && placing_->grid.empty() && !join_->expected_ranks) {
                file.account.doubt(
                    "nothing states the array's shape, so a piece at its edge may be missing; "
                    "--shape, --shape-attr or --expect settles it");
            }
            note_once(part, fmt::format("inferred the shape {}{}", array::to_text(end),
                                        placing_->grid.empty()
                                            ? "; with --shape-attr or --shape, a piece missing at an edge is noticed"
                                            : ""));
            return end;
        }
        Coords shape = placing_->shown(given->numbers);
        // The shape of a whole file counts cells, and a field on their faces has one more.
        const auto [ours, theirs] = std::ranges::mismatch(end, shape);
        if (given->is_inherited && ours != end.end() && *ours == *theirs + 1 &&
            std::equal(ours + 1, end.end(), theirs + 1)) {
            note_once(part, fmt::format("is one longer than {} on one axis, as on cell faces", array::to_text(shape)));
            return end;
        }
        return shape;
    }

    // An inferred shape cannot show that the last pieces are lost, but a count of ranks can. True if the file has
    // one that is right.
    [[nodiscard]] bool check_stated_ranks(const FileParts& file) const {
        bool is_right = false;
        for (const std::string_view name : {"nranks", "nprocs"}) {
            const std::int64_t stated = integer_attribute(*file.attributes, name).value_or(0);
            if (stated > writers_ && placing_->grid.empty() && !accepts_missing_) {
                throw Error(Fault::conflict,
                            fmt::format("{}: its attribute '{}' is {}, and the inputs have {}", file.name(), name,
                                        stated, writers_),
                            "a piece may be missing; if none is, give --shape or --shape-attr");
            }
            is_right = is_right || stated == writers_;
        }
        return is_right;
    }

    void note_once(const Part& part, const std::string& message) {
        if (noted_.insert(part.name()).second) {
            context_->note(fmt::format("'{}': {}", part.name(), message));
        }
    }

    // A namesake that has placed nothing is an attribute like any other.
    void drop_placing_attributes(FileParts& file) const {
        std::set<std::string> inherited;
        for (Part& part : file.parts) {
            for (const std::string& name : {placing_->offset_attribute, placing_->shape_attribute}) {
                const std::optional<Found> used = part.is_placed ? find_list(file, part, name) : std::nullopt;
                if (used && used->is_inherited) {
                    inherited.insert(used->key);
                } else if (used) {
                    array::Variable variable = *part.variable;
                    drop_attribute(variable.attributes, used->key);
                    part.variable = std::make_shared<const array::Variable>(std::move(variable));
                }
            }
        }
        if (!inherited.empty()) {
            std::vector<Attribute> attributes = *file.attributes;
            std::ranges::for_each(inherited, [&](const std::string& key) { drop_attribute(attributes, key); });
            file.attributes = std::make_shared<const std::vector<Attribute>>(std::move(attributes));
        }
    }

    // Files whose pieces start at one cell are one writer's.
    void number_writers() {
        std::map<Coords, std::int64_t> ranks;
        for (FileParts& file : files_) {
            const auto placed = std::ranges::find(file.parts, true, &Part::is_placed);
            if (placing_->grid.empty() && placed != file.parts.end()) {
                file.identity = {.rank = ranks.try_emplace(placed->box.origin, std::ssize(ranks)).first->second};
            }
            file.writer = file.identity.rank;
        }
        writers_ = std::ssize(ranks);
    }

    const Context* context_;
    std::span<FileParts> files_;
    const Placing* placing_;
    const array::JoinOptions* join_;
    bool accepts_missing_;
    std::int64_t writers_ = 0;
    std::set<std::string> noted_;
};

// Pieces that happen to hold the same values would pass for copies of one whole array. Lesser datasets, such as
// coordinates, may well be that.
void refuse_unplaced_sets(std::span<const FileParts> files, const array::JoinOptions& join) {
    std::map<std::pair<array::Step, std::string_view>, const FileParts*> first_of;
    for (const FileParts& file : files) {
        if (file.is_netcdf || file.is_marked || file.parts.empty()) {
            continue;
        }
        const auto axes_of = [](const Part& part) { return part.shape.size(); };
        const std::size_t most_axes = axes_of(*std::ranges::max_element(file.parts, {}, axes_of));
        const array::Step step = join.step_pattern.empty() ? 0 : array::step_in_name(file.name(), join.step_pattern);
        for (const Part& part : file.parts) {
            if (axes_of(part) < std::max<std::size_t>(most_axes, 1)) {
                continue;
            }
            const FileParts* first = first_of.try_emplace({step, part.name()}, &file).first->second;
            if (first->file->identity() != file.file->identity()) {
                throw Error(Fault::conflict,
                            fmt::format("{} and {} overlap: nothing says where they belong in '{}'", first->name(),
                                        file.name(), part.name()),
                            "if they are blocks, give --offset-attr, --grid or --manifest; if they are steps, "
                            "--step-from or --concat");
            }
        }
    }
}

// Only its place among the others says which step such a file is.
void doubt_stepless_files(std::span<FileParts> files) {
    for (FileParts& file : files) {
        if (!file.is_marked && std::ranges::all_of(file.parts, [](const Part& part) { return !part.steps; })) {
            file.account.doubt(
                "nothing states how many files there are, and --concat would number the steps wrongly "
                "without one; --expect states it");
        }
    }
}

}  // namespace

bool places_pieces(const Placing& placing) {
    return !placing.offset_attribute.empty() || !placing.grid.empty() || !placing.manifest.empty();
}

void place_files(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options) {
    if (!options.placing.offset_attribute.empty()) {
        Placer(context, files, options).by_attribute();
    } else if (!options.placing.grid.empty()) {
        Placer(context, files, options).on_grid();
    } else if (!options.join.concat && options.join.overlap == array::Overlap::refuse) {
        refuse_unplaced_sets(files, options.join);
    } else if (options.join.concat && !options.join.expected_ranks && files.size() > 1) {
        doubt_stepless_files(files);
    }
}

void place_rows(const Context& context, std::span<FileParts> files, std::span<const Piece> rows,
                const ArrayInputOptions& options) {
    Placer(context, files, options).by_rows(rows);
}

}  // namespace muster::formats::hdf5
