#pragma once

#include <muster/array/native/records.hpp>
#include <muster/array/shared_lists.hpp>
#include <muster/container/spilled_entries.hpp>

#include <deque>
#include <functional>
#include <map>

namespace muster::array {

/// What the builders of one job share. From one thread at a time.
class MUSTER_INTERNAL StepStores {
public:
    explicit StepStores(Context context) : context_(std::move(context)) {}

    /// One for all the writers, which goes when the last has dropped the step.
    [[nodiscard]] std::shared_ptr<Store> store_for(Step step);

    /// For records of origins, to which any later step may refer.
    [[nodiscard]] const std::shared_ptr<Store>& lasting_store() const { return lasting_; }

    SharedLists lists;

private:
    Context context_;
    std::map<Step, std::weak_ptr<Store>> stores_;
    std::shared_ptr<Store> lasting_ = std::make_shared<Store>(context_);
};

/// Makes one writer's frames into steps, as they come. Their tiles and directories wait in the steps' stores.
class MUSTER_INTERNAL StepBuilder {
public:
    /// For a tile that was not added: `box` is the tile's, in an array of that `shape`.
    using Fetch = std::function<Bytes(const TileAddress&, const Variable&, const Coords& shape, const Box& box)>;

    /// `stores` must outlive the builder.
    StepBuilder(StepStores& stores, std::string name, Fetch fetch = {});

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Identity& identity() const { return contents_.identity; }

    /// Throws `Malformed` if the frame breaks the format's rules.
    void add(container::FrameType type, ByteView payload);
    /// For a frame that can be read again, from the file of the builder's name. A large tile is then not copied.
    void add_from_file(const container::Frame& frame);

    /// The steps that are whole and have not been dropped.
    [[nodiscard]] std::size_t whole_steps() const { return whole_.size(); }
    /// Of the first of them.
    [[nodiscard]] Step first_step() const;
    void drop_first() { whole_.pop_front(); }
    /// The first of them and the constants so far, or only those. It may outlive the builder.
    [[nodiscard]] std::unique_ptr<Source> source(bool with_step) const;
    /// Of a step that has not been dropped, or of a constant. Empty if it was not added.
    [[nodiscard]] Bytes find_tile(const TileAddress& address) const;

    /// One step's fields, or the constants.
    struct Batch {
        Step step = no_step;
        std::shared_ptr<Store> store;
        /// The directories, and where the tiles lie.
        container::SpilledEntries entries;
        /// By variable.
        std::vector<std::uint8_t> has_field;
        /// For a step: what had been defined and committed by then.
        SharedVariables variables;
        std::shared_ptr<const Batch> constants;
        /// Where the records of origins that its directories refer to lie, by their numbers.
        std::shared_ptr<Store> lasting_store;
        std::map<std::uint64_t, Store::Place> origins;
    };

private:
    /// A batch that has no commit yet.
    struct Draft {
        Step step = no_step;
        std::shared_ptr<Store> store;
        /// Its entries as they came, encoded as in a page: those in the store, and then the latest.
        std::vector<Store::Place> stored;
        Bytes latest;
        container::IndexKey last_key{};
        std::int64_t count = 0;

        void add(const container::IndexKey& key, ByteView value);
        [[nodiscard]] container::IndexEntries sorted() const;
    };

    [[nodiscard]] const std::vector<Variable>& variables() const { return growing_.empty() ? *variables_ : growing_; }
    [[nodiscard]] Draft& draft_of(Step step);
    [[nodiscard]] Batch finish(const Draft& draft) const;
    void add_origins(std::uint64_t number, Batch& batch) const;
    void commit(Step step);

    StepStores* stores_;
    std::string name_;
    Fetch fetch_;
    Contents contents_{.format = "mar", .is_live = true};
    /// As of the last commit; and all of them, if more have come since.
    SharedVariables variables_;
    std::vector<Variable> growing_;
    /// A record of origins as it came, and the number of the one that has its boxes, or 0.
    struct OriginRecord {
        Store::Place place;
        std::uint64_t boxes = 0;
    };
    std::vector<OriginRecord> origins_;
    Step last_step_ = no_step;
    Draft open_step_;
    Draft open_constants_;
    std::shared_ptr<const Batch> constants_ = std::make_shared<Batch>();
    std::deque<std::shared_ptr<const Batch>> whole_;
};

}  // namespace muster::array
