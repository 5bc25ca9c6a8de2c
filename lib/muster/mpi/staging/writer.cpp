#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>
#include <muster/mpi/staging/link.hpp>

namespace muster::mpi {
namespace {

class StageOutlet final : public array::FrameOutlet {
public:
    explicit StageOutlet(std::shared_ptr<StageLink> link) : link_(std::move(link)) {
        link_->open();
        wait_for([&] { return link_->terms().has_value(); });
        limits_ = link_->terms()->limits;
    }

    ~StageOutlet() override { link_->leave(); }

    void append(container::SealedFrame frame) override {
        const auto type = static_cast<std::uint8_t>(frame.header.type);
        wait_for([&] {
            forget_delivered();
            return link_->listen().empty() &&
                   (sizes_.empty() ||
                    (queued_bytes_ + frame.payload.size() <= limits_.bytes && queued_steps_ < limits_.steps));
        });
        ByteReader reader(frame.payload);
        if (type == array::tile_frame || type == array::small_tile_frame) {
            const array::TileAddress address = array::decode_tile_address(reader);
            post(owners_.at(address.tile), std::move(frame.payload), type, false);
            return;
        }
        const Bytes record = container::unpack(frame.payload);
        reader = ByteReader(record);
        if (type == array::variable_frame) {
            variables_.push_back(array::decode_variable(reader));
        } else if (type == array::directory_frame) {
            find_owners(array::decode_directory(reader, variables_));
        }
        const array::Step ended = type == array::commit_frame ? array::get_step(reader) : array::no_step;
        last_step_ = std::max(last_step_, ended);
        for (std::size_t each = 0; each < link_->readers(); ++each) {
            post(each, frame.payload, type, ended != array::no_step && each + 1 == link_->readers());
        }
    }

    void finish() override {
        link_->end_frames(wire::closed);
        const auto has_got_all = [&](const auto& entry) {
            return entry.second.reason.empty() && entry.second.step >= last_step_;
        };
        wait_for([&] {
            const auto& farewells = link_->listen();
            if (link_->is_stored() || (!farewells.empty() && std::ranges::all_of(farewells, has_got_all))) {
                return true;
            }
            return link_->pending() == 0 && farewells.empty() && !link_->terms()->stores;
        });
    }

private:
    // The tiles that follow are those of its one chunk.
    void find_owners(const array::Directory& directory) {
        owners_.clear();
        for (const array::Chunk& chunk : directory.field.chunks) {
            for_each_cell(chunk.box, chunk.grain, chunk.box, [&](const array::Box& tile, std::int64_t) {
                owners_.push_back(wire::owner_of(variables_[directory.variable], directory.field.shape, tile.origin,
                                                 link_->rank(), link_->readers()));
            });
        }
    }

    void post(std::size_t reader, Bytes message, std::uint8_t type, bool ends_step) {
        message.push_back(type);
        sizes_.emplace_back(message.size(), ends_step);
        queued_bytes_ += message.size();
        queued_steps_ += static_cast<std::uint64_t>(ends_step);
        link_->post_frame(reader, std::move(message));
    }

    void forget_delivered() {
        for (const std::size_t left = link_->pending(); sizes_.size() > left; sizes_.pop_front()) {
            queued_bytes_ -= sizes_.front().first;
            queued_steps_ -= static_cast<std::uint64_t>(sizes_.front().second);
        }
    }

    // A writer that throws leaves at once, since the program may keep it for long.
    void wait_for(const std::function<bool()>& is_done) const {
        const Backoff backoff(limits_.timeout);
        wait_until([&] {
            // Before `is_done`, which may make good a farewell that has come by then.
            const bool is_alone = !link_->listen().empty();
            if (is_done()) {
                return true;
            }
            if (is_alone || backoff.has_run_out()) {
                link_->leave();
                fail(Fault::io, "staging: {}", is_alone ? why_readers_stopped() : why_too_late());
            }
            return false;
        });
    }

    [[nodiscard]] std::string why_readers_stopped() const {
        for (const auto& [reader, farewell] : link_->listen()) {
            if (!farewell.reason.empty()) {
                return "the readers have stopped: " + farewell.reason;
            }
        }
        return "the readers have stopped";
    }

    [[nodiscard]] std::string why_too_late() const {
        return fmt::format("writer {} has waited {} s for the readers", link_->rank(), limits_.timeout.count());
    }

    std::shared_ptr<StageLink> link_;
    QueueLimits limits_;
    std::vector<array::Variable> variables_;
    std::vector<std::size_t> owners_;
    /// Of each message on its way, and whether it ends a step.
    std::deque<std::pair<std::size_t, bool>> sizes_;
    std::uint64_t queued_bytes_ = 0;
    std::uint64_t queued_steps_ = 0;
    array::Step last_step_ = array::no_step;
};

}  // namespace

array::Writer Staging::open_writer(array::WriterOptions options) const {
    const std::shared_ptr<StageLink>& own = link(Role::writer);
    options.rank = own->rank();
    options.writers = static_cast<std::int64_t>(own->writers());
    options.level = 0;
    options.threads = 1;
    return {"staging", std::make_unique<StageOutlet>(own), options};
}

}  // namespace muster::mpi
