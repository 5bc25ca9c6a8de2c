#include <muster/formats/array/mitgcm/mitgcm.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/numbers.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/formats/array/flat/stored_source.hpp>
#include <muster/formats/array/mitgcm/meta.hpp>

#include <set>

namespace muster::formats::mitgcm {
namespace {

using array::Attribute;
using array::Box;
using array::Coords;

struct Tile {
    InputPointer data;
    Meta meta;
};

// One .data file, whose variables are of one size and follow one another.
class TileSource final : public array::Source {
public:
    TileSource(const Tile& tile, array::Contents contents)
        : data_(tile.data), shape_(tile.meta.shape), box_(tile.meta.box), contents_(std::move(contents)) {
        if (contents_.variables.front().axes > shape_.size()) {
            shape_.insert(shape_.begin(), tile.meta.records);
            box_.origin.insert(box_.origin.begin(), 0);
            box_.shape.insert(box_.shape.begin(), tile.meta.records);
        }
    }

    [[nodiscard]] const std::string& name() const override { return data_->name(); }
    [[nodiscard]] const array::Contents& contents() const override { return contents_; }

    [[nodiscard]] std::vector<array::Step> steps_of(std::size_t /*variable*/) const override {
        return contents_.steps.empty() ? std::vector{array::no_step} : contents_.steps;
    }

    [[nodiscard]] array::Field field(std::size_t variable, array::Step /*step*/) const override {
        constexpr std::size_t good_read = std::size_t{1} << 14U;
        const std::size_t size = contents_.variables[variable].type.size;
        const Coords grain = array::slab_shape(box_.shape, static_cast<std::int64_t>(good_read / size));
        return {.shape = shape_,
                .window = Box::whole(shape_),
                .chunks = {{.box = box_, .grain = grain, .element_size = size}}};
    }

    void read(const array::ChunkAddress& address, const array::View& into,
              const array::ReadAhead& /*ahead*/) const override {
        const array::ElementType& type = contents_.variables[address.variable].type;
        read_stored(*data_, address.variable * array::volume(box_.shape) * type.size,
                    {.type = type, .big_endian = true}, box_, into);
    }

private:
    InputPointer data_;
    Coords shape_;
    Box box_;
    array::Contents contents_;
};

// The model writes NAME.data, and also reads NAME.
std::string data_path(const std::string& name) {
    const auto is_file = [](const std::string& path) { return status_of(path).type == FileStatus::Type::regular; };
    return !is_file(name + ".data") && is_file(name) ? name : name + ".data";
}

Tile open_tile(InputFile& file) {
    Meta meta = read_meta(file);
    const std::string path = data_path(file.name().substr(0, file.name().rfind('.')));
    const FileStatus status = status_of(path);
    if (status.type != FileStatus::Type::regular) {
        fail(Fault::truncated, "{}: is missing, though {} is there", path, file.name());
    }
    if (const std::uint64_t needed = meta.records * array::volume(meta.box.shape) * meta.type.size;
        status.size != needed) {
        fail(status.size < needed ? Fault::truncated : Fault::damaged,
             "{}: has the wrong size: {} bytes, where its .meta file has {}x{} elements of {}, which need {}", path,
             status.size, meta.records, array::to_text(meta.box.shape), meta.type.name(), needed);
    }
    return {std::make_shared<InputFile>(path), std::move(meta)};
}

// A pickup has more records than names, and does not say how many belong to each.
bool has_a_name_for_each_record(const Meta& meta) {
    const std::set<std::string_view> names(meta.fields.begin(), meta.fields.end());
    return std::ssize(meta.fields) == meta.records && names.size() == meta.fields.size() && !names.contains("");
}

std::vector<std::string> names_in(const Meta& meta) {
    return has_a_name_for_each_record(meta) ? meta.fields : std::vector{meta.prefix};
}

// The files that have one prefix.
class Series {
public:
    void add(const Tile& tile) {
        const Tile& first = *steps_.try_emplace(tile.meta.step, &tile).first->second;
        // A run that dies while it overwrites pickup.ckptA leaves such a mixture.
        if (tile.meta.iteration != first.meta.iteration || tile.meta.times != first.meta.times) {
            fail(Fault::conflict, "{}: is of another time than {}: their timeStepNumber or timeInterval differ",
                 tile.data->name(), first.data->name());
        }
        if (tile.meta.fields != first.meta.fields) {
            fail(Fault::conflict, "{}: has another fldList than {}", tile.data->name(), first.data->name());
        }
        has_record_axis_ = has_record_axis_ || (tile.meta.records > 1 && !has_a_name_for_each_record(tile.meta));
    }

    [[nodiscard]] bool has_record_axis() const { return has_record_axis_; }

    // One value stands for all the tiles of a step, or for all the files.
    void account_for(const Meta& meta, Account& account) const {
        const Meta& first = steps_.begin()->second->meta;
        if (meta.date != steps_.at(meta.step)->meta.date) {
            account.omit("its timeStepDate differs from that of another tile, which is kept");
        }
        if (meta.comments != first.comments) {
            account.omit("the comment in its .meta file differs from that of another file, which is kept");
        }
        if (meta.missing_value.has_value() != first.missing_value.has_value()) {
            account.omit("only some of the files of its prefix have a missingValue, which is given to all");
        }
    }

    // With the iterations beside them, the lists stay true when some steps are extracted. The steps alone say enough
    // if they `keep_their_numbers`, and are what the files state.
    [[nodiscard]] std::vector<Attribute> attributes(bool keep_their_numbers) const {
        std::vector<std::int64_t> steps;
        std::vector<std::int64_t> iterations;
        std::vector<double> times;
        std::vector<std::string> dates;
        std::size_t width = 0;
        bool has_dates = false;
        for (const auto& [step, tile] : steps_) {
            width = std::max(width, tile->meta.times.size());
            has_dates = has_dates || !tile->meta.date.empty();
        }
        for (const auto& [step, tile] : steps_) {
            if (step != array::no_step || tile->meta.iteration) {
                steps.push_back(step);
                iterations.push_back(tile->meta.iteration.value_or(step));
            }
            dates.push_back(tile->meta.date);
            times.insert(times.end(), tile->meta.times.begin(), tile->meta.times.end());
            times.resize(dates.size() * width, std::numeric_limits<double>::quiet_NaN());
        }
        std::vector<Attribute> attributes;
        if (!iterations.empty() && (width > 0 || has_dates || iterations != steps || !keep_their_numbers)) {
            attributes.push_back(Attribute::numbers("timeStepNumber", iterations));
        }
        if (iterations != steps && !steps_.contains(array::no_step)) {
            attributes.push_back(Attribute::numbers("iteration", steps));
        }
        if (width > 0) {
            attributes.push_back(Attribute::numbers("timeInterval", times));
        }
        if (has_dates) {
            attributes.push_back(Attribute::texts("timeStepDate", dates));
        }
        if (const std::string& comments = steps_.begin()->second->meta.comments; !comments.empty()) {
            attributes.push_back(Attribute::text("comment", comments));
        }
        return attributes;
    }

private:
    std::map<array::Step, const Tile*> steps_;
    bool has_record_axis_ = false;
};

// Names the variables of each file in view of all the others.
class Run {
public:
    Run(const std::vector<Tile>& tiles, const array::JoinOptions& join)
        : keeps_steps_(!join.concat && join.step_pattern.empty()) {
        for (const Tile& tile : tiles) {
            series_[tile.meta.prefix].add(tile);
            ranks_.emplace(corner_of(tile.meta), 0);
            for (const std::string& name : names_in(tile.meta)) {
                prefixes_[name].insert(tile.meta.prefix);
            }
        }
        std::int64_t next = 0;
        for (auto& [corner, rank] : ranks_) {
            rank = next++;
        }
    }

    array::Contents contents_of(const Tile& tile) {
        const Meta& meta = tile.meta;
        array::Contents contents{.format = "mds",
                                 .data_model = array::DataModel::named_arrays,
                                 .lacks_axis_names = true,
                                 .identity = {.rank = ranks_.at(corner_of(meta))},
                                 .account = meta.account};
        if (meta.step != array::no_step) {
            contents.steps = {meta.step};
        }
        if (!meta.simulation.empty()) {
            contents.attributes.push_back(Attribute::text("simulation", meta.simulation));
        }
        for (const std::string& name : names_in(meta)) {
            contents.variables.push_back(variable(meta, name));
            if (const std::string flaw = flaw_in(contents.variables.back()); !flaw.empty()) {
                fail(Fault::limit, "{}: {}", tile.data->name(), flaw);
            }
        }
        series_.at(meta.prefix).account_for(meta, contents.account);
        if (meta.is_later_tile && meta.box.shape == meta.shape) {
            contents.account.doubt("it is named as one of several tiles, and its dimList does not tell of the others");
        }
        contents.account.close();
        return contents;
    }

private:
    static Coords corner_of(const Meta& meta) {
        return {meta.box.axes() > 1 ? meta.box.origin[meta.box.axes() - 2] : 0, meta.box.origin.back()};
    }

    array::Variable variable(const Meta& meta, const std::string& name) {
        const Series& series = series_.at(meta.prefix);
        const bool is_field = has_a_name_for_each_record(meta);
        const bool has_records = !is_field && series.has_record_axis();
        array::Variable variable{.name = is_field && prefixes_.at(name).size() > 1 ? meta.prefix + "/" + name : name,
                                 .type = meta.type,
                                 .axes = meta.shape.size() + (has_records ? 1 : 0),
                                 .constant = meta.step == array::no_step};
        if (meta.shape.size() == 2 || meta.shape.size() == 3) {
            variable.axis_names = {"record", "z", "y", "x"};
            std::erase_if(variable.axis_names, [&](const std::string& axis) {
                return (axis == "record" && !has_records) || (axis == "z" && meta.shape.size() == 2);
            });
        }
        if (meta.missing_value) {
            variable.fill = meta.type.size == sizeof(float) ? array::bytes_of(static_cast<float>(*meta.missing_value))
                                                            : array::bytes_of(*meta.missing_value);
        }
        // The lists grow with the steps, so one file carries them for all.
        if (described_.insert(variable.name).second) {
            variable.attributes = series.attributes(keeps_steps_);
        }
        if (meta.missing_value && array::to_number(meta.type, variable.fill)->real() != *meta.missing_value) {
            variable.attributes.push_back(Attribute::number("missingValue", *meta.missing_value));
        }
        if (!is_field && !meta.fields.empty()) {
            variable.attributes.push_back(Attribute::texts("fldList", meta.fields));
        }
        return variable;
    }

    bool keeps_steps_;
    std::map<std::string, Series> series_;
    std::map<std::string, std::set<std::string>> prefixes_;
    std::map<Coords, std::int64_t> ranks_;
    std::set<std::string> described_;
};

}  // namespace

bool recognise(ByteView head) { return looks_like_meta(as_text(head)); }

std::string meta_of_bare_data(std::string_view path, bool is_folder) {
    const std::string name(path);
    if (is_folder || status_of(name + ".meta").type != FileStatus::Type::regular || data_path(name) != name) {
        return "";
    }
    // Other programs too put a NAME.meta beside a file.
    InputFile meta(name + ".meta");
    return recognise(meta.head(Format::head_size)) ? meta.name() : "";
}

array::Sources open(const Context& context, std::span<const InputPointer> files, const ArrayInputOptions& options) {
    std::vector<Tile> tiles(files.size());
    parallel_for(context, files.size(), [&](std::size_t i) {
        try {
            tiles[i] = open_tile(*files[i]);
        } catch (const Error& error) {
            context.salvage_or_throw(error, "left out");
        }
    });
    std::erase_if(tiles, [](const Tile& tile) { return !tile.data; });
    Run run(tiles, options.join);
    array::Sources sources;
    for (const Tile& tile : tiles) {
        sources.push_back(std::make_unique<TileSource>(tile, run.contents_of(tile)));
    }
    return sources;
}

}  // namespace muster::formats::mitgcm
