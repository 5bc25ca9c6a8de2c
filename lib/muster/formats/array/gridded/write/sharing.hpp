#pragma once

#include <muster/array/copy/schedule.hpp>
#include <muster/formats/array/gridded/write/division.hpp>
#include <muster/formats/array/gridded/write/relay.hpp>
#include <muster/formats/array/gridded/write/store.hpp>

#include <deque>
#include <mutex>

namespace muster::formats::gridded {

/// One process's part in filling an output together. It takes the tasks that meet its portions, and stands between the
/// sink and the store, so that each chunk reaches its writer in the order in which one process would have written it.
class Sharing final : public array::Schedule {
public:
    /// Both must outlive it.
    Sharing(Relay& relay, Store& store) : relay_(&relay), store_(&store) {}

    /// In the place of `Store::define`. Collective.
    void define(const array::Delivery& delivery, const Plan& plan);

    [[nodiscard]] bool takes(const array::Work& work) override;
    void passed(std::uint64_t bytes) override;
    /// Deals out cells that no task has, before the sink puts them. Returns whether we have a part in them.
    bool deal(std::size_t number, const array::Box& cells, bool begins_field = true);
    /// The same for the fill values at missing steps, up to `step`.
    void deal_fills(array::Step step);

    /// Visits the parts of a chunk or a block that are ours to encode. On any thread.
    void for_each_own(std::size_t number, const array::Box& unit, const std::function<void(const array::Box&)>& visit);
    /// In the place of `Store::write`.
    void write(std::size_t number, const array::Box& box, ByteView encoded);

    /// Collective. On the root, it adds the cells that the others have encoded of each array, and returns true.
    [[nodiscard]] bool gather(std::vector<std::int64_t>& cells);

private:
    /// A portion that we encode or write, in the order in which the tasks complete them.
    struct Due {
        Portion portion;
        /// How many tasks come before the one that completes it.
        std::uint64_t task = 0;
        /// Its writer's portion before it has the same encoder.
        bool goes_on = false;
        std::int64_t chunks_left = 0;
    };

    [[nodiscard]] bool is_root() const { return relay_->process() == 0; }
    [[nodiscard]] bool takes_next_chore() { return std::cmp_equal(chores_++ % relay_->processes(), relay_->process()); }
    [[nodiscard]] std::uint64_t label_of(std::size_t number, const array::Box& chunk) const;
    /// Writes the others' portions that the first `tasks` complete, as far as our own next one.
    void receive(std::uint64_t tasks = UINT64_MAX);
    void forget(const Portion& portion);

    Relay* relay_;
    Store* store_;
    const Plan* plan_ = nullptr;
    std::optional<Division> division_;
    std::vector<std::size_t> padded_;
    /// Those whose fill values have not been dealt.
    std::span<const array::Step> steps_left_;
    std::uint64_t offered_ = 0;
    std::uint64_t passed_ = 0;
    /// Tasks that only check the inputs.
    std::uint64_t chores_ = 0;
    std::deque<Due> due_;
    /// For each writer.
    std::vector<int> last_encoders_;
    std::mutex mutex_;
    /// The portions that we encode, until that is done.
    std::multimap<Division::Key, array::Box> own_;
};

}  // namespace muster::formats::gridded
