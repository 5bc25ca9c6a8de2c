#pragma once

#include <muster/array/native/records.hpp>
#include <muster/base/io/descriptor.hpp>

#include <deque>
#include <functional>
#include <map>

namespace muster::array {

/// Returns a tile's payload, wherever it is kept. Safe on any thread.
using TileKeeper = std::function<std::shared_ptr<const Bytes>()>;

/// Makes one writer's frames into steps, as they come.
class MUSTER_INTERNAL StepBuilder {
public:
    /// For a tile that was not added: `box` is the tile's, in `field`.
    using Fetch = std::function<std::shared_ptr<const Bytes>(const TileAddress&, const Variable&, const Field& field,
                                                             const Box& box)>;

    explicit StepBuilder(std::string name, Fetch fetch = {}) : name_(std::move(name)), fetch_(std::move(fetch)) {}

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Identity& identity() const { return contents_.identity; }

    /// `keeper` is for a tile. Throws `Malformed` if the frame breaks the format's rules.
    void add(container::FrameType type, ByteView payload, TileKeeper keeper);

    /// The steps that are whole and have not been dropped.
    [[nodiscard]] std::size_t whole_steps() const { return whole_.size(); }
    /// Of the first of them.
    [[nodiscard]] Step first_step() const;
    void drop_first() { whole_.pop_front(); }
    /// The first of them and the constants so far, or only those. It may outlive the builder.
    [[nodiscard]] std::unique_ptr<Source> source(bool with_step) const;
    /// Of a step that has not been dropped, or of a constant. Null if it was not added.
    [[nodiscard]] std::shared_ptr<const Bytes> find_tile(const TileAddress& address) const;

    /// One step's fields, or the constants.
    struct Batch {
        Step step = no_step;
        std::map<std::size_t, Field> fields;
        std::map<std::tuple<std::size_t, std::int64_t, std::int64_t>, TileKeeper> tiles;
        /// For a step: what had been defined and committed by then.
        std::size_t variables = 0;
        std::shared_ptr<const Batch> constants;
    };

private:
    [[nodiscard]] Batch& open_batch(Step step);
    void add_directory(Directory directory);
    void commit(Step step);

    std::string name_;
    Fetch fetch_;
    Contents contents_{.format = "mar"};
    Step last_step_ = no_step;
    Batch open_step_;
    std::shared_ptr<Batch> open_constants_;
    std::shared_ptr<const Batch> constants_ = std::make_shared<Batch>();
    std::deque<std::shared_ptr<const Batch>> whole_;
};

}  // namespace muster::array
