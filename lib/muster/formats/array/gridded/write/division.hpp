#pragma once

#include <muster/formats/array/gridded/plan.hpp>

#include <functional>

namespace muster::formats::gridded {

/// Whole chunks of one shard, which one process encodes.
struct Portion {
    std::size_t array = 0;
    array::Box box;
    int encoder = 0;
    int writer = 0;
};

/// Says which process encodes each chunk of a plan, and which writes it. Every process has one, and gets the same
/// answers, since it asks the same questions in the same order.
///
/// Each file has a crew, whose first member writes it and whose members take turns at encoding. An output of one file
/// has all processes for its crew. A shard has one, unless that would be more than a fair share of the whole.
class Division {
public:
    /// An array, and a position in one of its grids.
    using Key = std::pair<std::size_t, std::int64_t>;
    using Visit = std::function<void(const Portion& portion, bool is_new, bool is_complete)>;

    /// `plan` outlives it. `shards` are as a `Store` gives them. A turn is at most about `longest_turn` bytes.
    Division(const Plan& plan, std::vector<array::Coords> shards, int processes, std::uint64_t longest_turn);

    /// Visits, in C order, the portions that a task's `cells` meet. Each cell is dealt once.
    void deal(std::size_t number, const array::Box& cells, bool begins_field, const Visit& visit);

    /// These two are safe beside `deal`. The first visits the parts of `box` that each lie in one shard.
    void for_each_part(std::size_t number, const array::Box& box,
                       const std::function<void(const array::Box&)>& visit) const;
    /// A chunk, or such a part of a block, has the same key as its portion. Few portions have one key at a time.
    [[nodiscard]] Key key_of(std::size_t number, const array::Box& box) const;

private:
    struct Crew {
        std::vector<int> members;
        /// The bytes of work that each has had in this file.
        std::vector<double> loads;
        double turn_size = 0;
        /// The member whose turn it is, what it has had in that, and the last task that it had.
        std::size_t turn = 0;
        double turn_load = 0;
        std::uint64_t task = 0;
        /// Of a shard: those that are in no portion yet.
        std::int64_t cells_left = 0;
    };
    /// A portion that later tasks have cells of.
    struct Unfinished {
        Portion portion;
        std::int64_t cells_left = 0;
    };

    [[nodiscard]] Crew crew_of(std::vector<int> members, double bytes) const;
    [[nodiscard]] Crew crew_for_shard(const Array& array, const array::Box& shard);
    [[nodiscard]] Portion assign(std::size_t number, const array::Box& box, bool begins_field);
    [[nodiscard]] int encoder_in(Crew& crew, double bytes, bool begins_field) const;

    const Plan* plan_;
    std::vector<array::Coords> shards_;
    double longest_turn_;
    /// The bytes of shards that each process has had, and what it would have in the end if all were even.
    std::vector<double> loads_;
    double fair_share_ = 0;
    std::uint64_t task_ = 0;
    /// If there are no shards.
    Crew everyone_;
    std::map<Key, Crew> crews_;
    std::map<Key, Unfinished> unfinished_;
};

}  // namespace muster::formats::gridded
