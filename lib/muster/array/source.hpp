#pragma once

#include <muster/array/model.hpp>
#include <muster/array/origins.hpp>
#include <muster/array/tile_summary.hpp>
#include <muster/array/view.hpp>
#include <muster/base/account.hpp>

#include <memory>
#include <optional>

namespace muster::array {

class TileCache;

/// A box of one variable at one step, as one writer gave it. A local variable's blocks have their origins at 0.
struct Chunk {
    Box box;
    /// The shape of the cells, counted from the box's origin, that are cheapest to read whole.
    Coords grain;
    std::int64_t writer = no_rank;
    /// For the source's own use.
    std::int64_t number = 0;
    std::size_t element_size = 0;
    /// No writer gave these cells, such as those of masked land. They read as the fill value, or else as zeros.
    bool is_made_up = false;
    /// In a merged file: the number of the `Source::origins` that tell who wrote its cells. Otherwise 0.
    std::uint32_t origins = 0;
};

/// What one source has of one variable at one step.
struct Field {
    Coords shape;
    /// The part of the array that the source is about: all of it, unless it was extracted.
    Box window;
    /// Cells that are known to have no value.
    std::vector<Box> holes;
    std::vector<Chunk> chunks;
};

/// How much of a dataset a file states.
enum class DataModel : std::uint8_t {
    elements,      ///< Only the bytes of one array.
    one_array,     ///< Also that array's type and shape.
    named_arrays,  ///< Arrays with names and attributes, whose steps are an axis.
    whole,         ///< All that a dataset can have.
};

struct Contents {
    std::string format;
    /// What a user has given by an option, or by the name of a file, does not count.
    DataModel data_model = DataModel::whole;
    /// The file does not name its axes, so any names are muster's own.
    bool lacks_axis_names = false;
    Identity identity;
    std::vector<Attribute> attributes;
    std::vector<Variable> variables;
    /// Ascending, with those in which nothing was written.
    std::vector<Step> steps;
    /// Steps may have been lost to damage.
    bool cut_short = false;
    /// An attribute that a variable lacks here is not one that another rank may have given.
    bool has_whole_definitions = false;
    /// It is one step of a running job, whose times must not give it another number.
    bool is_live = false;
    /// It came from a writer's memory, so its name is that of no file.
    bool is_staged = false;
    /// The file has arrays that muster cannot read.
    bool lacks_arrays = false;
    /// Of all else that the file holds.
    Account account;
};

struct ChunkAddress {
    std::size_t variable;
    Step step;
    const Chunk* chunk;
};

/// Lets a source keep what it decoded for one read, and that later reads will need.
struct ReadAhead {
    /// May be null if this read takes all that is `wanted`.
    TileCache* cache;
    /// What all the reads together will take.
    const Box* wanted;
};

/// A scalar's values, laid end to end, and their steps in ascending order.
struct Series {
    std::vector<Step> steps;
    Bytes values;
};

/// Gets a tile's position in its chunk, and a summary that is valid during the call. Null means that nothing is known.
using SummaryVisitor = std::function<void(std::int64_t, const TileSummary*)>;

/// One file's arrays. Every call is safe on several threads at once.
class MUSTER_INTERNAL Source {
public:
    Source() = default;
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    virtual ~Source() = default;

    /// For messages.
    [[nodiscard]] virtual const std::string& name() const = 0;
    [[nodiscard]] virtual const Contents& contents() const = 0;
    /// Ask these for the variables and the steps: a source that shares them with others leaves them out of its
    /// contents.
    [[nodiscard]] virtual const std::vector<Variable>& variables() const { return contents().variables; }
    [[nodiscard]] virtual const std::vector<Step>& steps() const { return contents().steps; }
    /// These two have also what it leaves out because an earlier source has said it. But only `variables` tells which
    /// are constant. Sources that define a variable alike may share its definition.
    [[nodiscard]] virtual const Variable& definition(std::size_t variable) const { return variables()[variable]; }
    [[nodiscard]] virtual const std::vector<Attribute>& attributes() const { return contents().attributes; }
    /// As the file has it, before any recoding.
    [[nodiscard]] virtual const Variable& stored_definition(std::size_t variable) const { return definition(variable); }
    /// Ascending. A constant has the one step `no_step`.
    [[nodiscard]] virtual std::vector<Step> steps_of(std::size_t variable) const = 0;
    /// Boxes must lie in the shape, and the shape must pass `fits`.
    [[nodiscard]] virtual Field field(std::size_t variable, Step step) const = 0;
    /// The same without a copy, if it is the same at all steps and lasts as long as the source. Otherwise null.
    [[nodiscard]] virtual const Field* lasting_field(std::size_t /*variable*/) const { return nullptr; }
    /// Fills `into`, whose box lies in the chunk's.
    virtual void read(const ChunkAddress& address, const View& into, const ReadAhead& ahead) const = 0;

    /// Ranges laid end to end, as `value_range` takes them, if they are known without reading the chunk.
    [[nodiscard]] virtual std::optional<Bytes> stored_ranges(const ChunkAddress& /*address*/) const { return {}; }
    /// Visits the chunk's grains from position `first` to `last`, or returns false if the format has no summaries.
    /// Ranges are exact. So are counts, unless the values are recoded; then they may be too high.
    virtual bool scan_summaries(const ChunkAddress& /*address*/, std::int64_t /*first*/, std::int64_t /*last*/,
                                const SummaryVisitor& /*visit*/) const {
        return false;
    }
    /// Reads what `Chunk::origins` refers to. Empty if it is lost.
    [[nodiscard]] virtual Origins origins(const ChunkAddress& /*address*/) const { return {}; }
    /// If `box` is stored as one native tile of this `level`, appends its verified body to `out` and returns true.
    [[nodiscard]] virtual bool copy_tile(const ChunkAddress& /*address*/, const Box& /*box*/, int /*level*/,
                                         Bytes& /*out*/) const {
        return false;
    }
    /// Of a global scalar that is no text, from step `first` to step `last`. It may leave out any step, such as one
    /// that has no value or several, and all of them if it is no quicker than `field` and `read`.
    [[nodiscard]] virtual Series series(std::size_t /*variable*/, Step /*first*/, Step /*last*/) const { return {}; }
    /// From a format that can tell of cells without storing them: the bytes that its files take.
    [[nodiscard]] virtual std::uint64_t size_on_disk() const { return UINT64_MAX; }
    /// Checks whatever reading every chunk would not.
    virtual void verify_rest() const {}
};

using Sources = std::vector<std::unique_ptr<Source>>;

}  // namespace muster::array
