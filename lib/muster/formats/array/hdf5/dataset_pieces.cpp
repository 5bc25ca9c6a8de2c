#include <muster/formats/array/hdf5/dataset_pieces.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/tiling/by_coordinates.hpp>
#include <muster/formats/array/tiling/by_grid.hpp>
#include <muster/formats/array/tiling/tile.hpp>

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
                    add(file, part, {.offset = placing_->shown(offset->numbers)});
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

    // For what has not been placed by the names of its axes.
    void on_grid() {
        const bool has_gone_by_names = !files_.empty() && files_.front().identity.writers > 0;
        for (FileParts& file : files_) {
            for (Part& part : file.parts) {
                if (part.shape.size() == placing_->grid.size() && placing_->grid_axes.empty() &&
                    (!has_gone_by_names || part.variable->axis_names.empty())) {
                    add(file, part, {});
                }
            }
        }
        refuse_unplaced_files(fmt::format("has the {} axes of --grid", placing_->grid.size()));
        finish();
    }

private:
    /// A dataset that is a piece.
    struct Member {
        FileParts* file = nullptr;
        Part* part = nullptr;
        std::optional<Coords> offset;
        std::optional<Coords> count;
    };

    void add(FileParts& file, Part& part, Member member) {
        member.file = &file;
        member.part = &part;
        part.is_placed = true;
        variables_[part.name()].push_back(std::move(member));
    }

    void take_row(FileParts& file, const Piece& row) {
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
                add(file, part, {.offset = row.offset, .count = row.count});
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
        for (const auto& [name, members] : variables_) {
            place(members);
        }
        number_writers();
        for (FileParts* file : inferred_) {
            if (!check_stated_ranks(*file) && placing_->grid.empty() && !join_->expected_ranks) {
                file->account.doubt(
                    "nothing states the array's shape, so a piece at its edge may be missing; "
                    "--shape, --shape-attr or --expect settles it");
            }
        }
        std::set<std::string> repeated;
        for (FileParts& file : files_) {
            for (const Part& part : file.parts) {
                if (!part.is_placed && variables_.contains(part.name())) {
                    fail(Fault::conflict, "{}: nothing places its '{}', as it does in other files", file.name(),
                         part.name());
                }
                // The names of their axes show that most of those are not divided.
                const bool is_plain = !part.variable->axis_names.empty() && part.shape.size() < placing_->grid.size();
                if (!part.is_placed && !part.shape.empty() && !is_plain) {
                    repeated.insert("'" + part.name() + "'");
                }
            }
            drop_placing_attributes(file);
            tiling::give_scalars_to_rank(file);
        }
        if (!repeated.empty() && files_.size() > 1) {
            context_->note(fmt::format("nothing places {}, so each file must have the same whole copy",
                                       fmt::join(repeated, ", ")));
        }
    }

    void place(const std::vector<Member>& members) {
        std::vector<Piece> pieces;
        std::vector<Piece*> pointers;
        pieces.reserve(members.size());
        for (const Member& member : members) {
            pointers.push_back(&pieces.emplace_back(piece_of(member)));
        }
        // --shape is not that of every dataset, so each piece has its own.
        Placing unshaped = *placing_;
        unshaped.shape.reset();
        place_variable(*context_, pointers, unshaped, *join_);
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            Part& part = *members[i].part;
            part.box = {.origin = *pieces[i].offset, .shape = *pieces[i].count};
            part.shape = pieces[i].shape;
            part.ghost = placing_->ghost.empty() ? Coords() : pieces[i].ghost;
            members[i].file->identity = pieces[i].identity;
            if (!pieces[i].given_shape) {
                inferred_.insert(members[i].file);
            }
        }
    }

    [[nodiscard]] Piece piece_of(const Member& member) const {
        const Part& part = *member.part;
        std::optional<Found> given = find_list(*member.file, part, placing_->shape_attribute);
        if (placing_->shape && placing_->shape->size() == part.shape.size()) {
            given = Found{*placing_->shape, true};
        }
        if (!given && (placing_->shape || !placing_->shape_attribute.empty())) {
            fail(Fault::conflict, "{}: neither --shape nor --shape-attr gives '{}' a shape of {} axes",
                 member.file->name(), part.name(), part.shape.size());
        }
        return {.file = member.file->file,
                .name = part.name(),
                .stated_shape = part.box.shape,
                .offset = member.offset,
                .count = member.count,
                .given_shape = given ? std::optional(placing_->shown(given->numbers)) : std::nullopt,
                .shares_shape = given && given->is_inherited};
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
    std::map<std::string, std::vector<Member>> variables_;
    /// The files with a piece whose whole shape nothing gives.
    std::set<FileParts*> inferred_;
};

// Pieces that happen to hold the same values would pass for copies of one whole array. Lesser datasets, such as
// coordinates, may well be that.
void refuse_unplaced_sets(std::span<const FileParts> files, const array::JoinOptions& join) {
    std::map<std::tuple<array::Step, std::string_view, array::Box>, const FileParts*> first_of;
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
            const FileParts* first =
                first_of.try_emplace({step, part.name(), part.is_placed ? part.box : array::Box()}, &file)
                    .first->second;
            if (first->file->identity() != file.file->identity()) {
                refuse_unplaced(*first->file, *file.file, part.name(), "--offset-attr, --grid or --manifest");
            }
        }
    }
}

void give_axis_names(std::span<FileParts> files, const Placing& placing) {
    if (!placing.axes.empty() && !files.empty() && !tiling::name_axes(files, placing.shown(placing.axes))) {
        fail(Fault::usage, "{}: has no dataset with {} axes that lack names, as --axes needs", files.front().name(),
             placing.axes.size());
    }
}

void doubt_stepless_files(std::span<FileParts> files) {
    for (FileParts& file : files) {
        if (!file.is_marked && std::ranges::all_of(file.parts, [](const Part& part) { return !part.steps; })) {
            doubt_its_step(file.account);
        }
    }
}

}  // namespace

void place_datasets(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options) {
    const Placing& placing = options.placing;
    give_axis_names(files, placing);
    if (!placing.offset_attribute.empty()) {
        Placer(context, files, options).by_attribute();
        return;
    }
    if (!placing.grid.empty()) {
        if (placing.shape_attribute.empty() || !placing.grid_axes.empty()) {
            tiling::place_by_grid(context, files, options);
        }
        Placer(context, files, options).on_grid();
        return;
    }
    tiling::place_by_coordinates(context, files, options);
    const auto is_tile = [](const FileParts& file) { return !file.is_marked && file.identity.rank != array::no_rank; };
    if (!placing.ghost.empty() && !files.empty() && std::ranges::none_of(files, is_tile)) {
        throw Error(Fault::usage,
                    files.front().name() + ": --ghost describes pieces, and nothing says where they belong",
                    "give --offset-attr, --grid or --manifest");
    }
    if (!options.join.concat && options.join.overlap == array::Overlap::refuse) {
        refuse_unplaced_sets(files, options.join);
    } else if (options.join.concat && !options.join.expected_ranks && files.size() > 1) {
        doubt_stepless_files(files);
    }
}

void place_rows(const Context& context, std::span<FileParts> files, std::span<const Piece> rows,
                const ArrayInputOptions& options) {
    give_axis_names(files, options.placing);
    Placer(context, files, options).by_rows(rows);
}

}  // namespace muster::formats::hdf5
