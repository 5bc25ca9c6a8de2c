#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>
#include <muster/mpi/stage_wire.hpp>

namespace muster::mpi {
namespace {

class StageOutlet final : public array::FrameOutlet {
public:
    explicit StageOutlet(Staging::Network network)
        : network_(network), outbox_(std::make_unique<Outbox>(network.communicator, wire::frame_tag)) {
        std::optional<Bytes> limits;
        wait_for([&] {
            return (limits = try_receive(network.communicator, network.readers.front(), wire::limits_tag)).has_value();
        });
        limits_ = load<QueueLimits>(limits->data());
    }

    // MPI may still read what is on its way, so that is never freed.
    ~StageOutlet() override {
        if (int is_finalised = 0; MPI_Finalized(&is_finalised), !is_closed_ && is_finalised == 0) {
            tell_all({}, wire::abandoned);
        }
        if (!is_closed_) {
            static_cast<void>(outbox_.release());
        }
    }

    void append(container::SealedFrame frame) override {
        const auto type = static_cast<std::uint8_t>(frame.header.type);
        wait_for([&] {
            forget_delivered();
            return sizes_.empty() ||
                   (queued_bytes_ + frame.payload.size() <= limits_.bytes && queued_steps_ < limits_.steps);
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
        tell_all(frame.payload, type, type == array::commit_frame && array::get_step(reader) != array::no_step);
    }

    void finish() override {
        tell_all({}, wire::closed);
        wait_for([&] { return outbox_->pending() == 0; });
        is_closed_ = true;
    }

private:
    // The tiles that follow are those of its one chunk.
    void find_owners(const array::Directory& directory) {
        owners_.clear();
        for (const array::Chunk& chunk : directory.field.chunks) {
            for_each_cell(chunk.box, chunk.grain, chunk.box, [&](const array::Box& tile, std::int64_t) {
                owners_.push_back(wire::owner_of(variables_[directory.variable], directory.field.shape, tile.origin,
                                                 network_.rank, network_.readers.size()));
            });
        }
    }

    void tell_all(const Bytes& payload, std::uint8_t type, bool ends_step = false) {
        for (std::size_t reader = 0; reader < network_.readers.size(); ++reader) {
            post(reader, payload, type, ends_step && reader + 1 == network_.readers.size());
        }
    }

    void post(std::size_t reader, Bytes message, std::uint8_t type, bool ends_step) {
        message.push_back(type);
        sizes_.emplace_back(message.size(), ends_step);
        queued_bytes_ += message.size();
        queued_steps_ += static_cast<std::uint64_t>(ends_step);
        outbox_->post(network_.readers[reader], std::move(message));
    }

    void forget_delivered() {
        for (const std::size_t left = outbox_->pending(); sizes_.size() > left; sizes_.pop_front()) {
            queued_bytes_ -= sizes_.front().first;
            queued_steps_ -= static_cast<std::uint64_t>(sizes_.front().second);
        }
    }

    void wait_for(const std::function<bool()>& is_done) const {
        wait_until([&, patience = Patience(limits_.timeout)] {
            if (is_done()) {
                return true;
            }
            if (patience.has_run_out()) {
                fail(Fault::io, "staging: the readers have taken nothing from writer {} for {} s", network_.rank,
                     limits_.timeout.count());
            }
            return false;
        });
    }

    Staging::Network network_;
    QueueLimits limits_;
    std::unique_ptr<Outbox> outbox_;
    std::vector<array::Variable> variables_;
    std::vector<std::size_t> owners_;
    /// Of each message on its way, and whether it ends a step.
    std::deque<std::pair<std::size_t, bool>> sizes_;
    std::uint64_t queued_bytes_ = 0;
    std::uint64_t queued_steps_ = 0;
    bool is_closed_ = false;
};

}  // namespace

array::Writer Staging::open_writer(array::WriterOptions options) const {
    const Network partners = network(Role::writer);
    options.rank = partners.rank;
    options.writers = std::ssize(partners.writers);
    options.level = 0;
    options.threads = 1;
    return {"staging", std::make_unique<StageOutlet>(partners), options};
}

}  // namespace muster::mpi
