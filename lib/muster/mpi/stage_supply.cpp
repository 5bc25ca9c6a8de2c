#include <muster/mpi/stage_supply.hpp>

#include <muster/base/fail.hpp>

namespace muster::mpi {
namespace {

using array::StepStatus;

std::optional<int> sender_waiting(MPI_Comm communicator, int tag) {
    const auto lock = lock_mpi();
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, communicator, &found, &status);
    return found != 0 ? std::optional(status.MPI_SOURCE) : std::nullopt;
}

struct Request {
    std::size_t writer;
    array::TileAddress address;
};

}  // namespace

StageSupply::StageSupply(const Staging& staging, const QueueLimits& limits, std::function<void(const Error&)> on_stall,
                         std::function<void()> before_meeting)
    : network_(staging.network(Staging::Role::reader)),
      limits_(limits),
      on_stall_(std::move(on_stall)),
      before_meeting_(std::move(before_meeting)) {
    note_progress();
    MPI_Comm_dup(staging.communicator(), &readers_);
    replies_ = std::make_unique<Outbox>(readers_, wire::reply_tag);
    for (std::size_t writer = 0; writer < network_.writers.size(); ++writer) {
        const auto from_owner = [this, writer](const array::TileAddress& address, const array::Variable& variable,
                                               const array::Field& field, const array::Box& tile) {
            return fetch(writer,
                         wire::owner_of(variable, field.shape, tile.origin, static_cast<std::int64_t>(writer),
                                        network_.readers.size()),
                         address);
        };
        writers_.push_back({.steps = array::StepBuilder(fmt::format("writer {}", writer), from_owner)});
        if (network_.rank == 0) {
            // Small enough to go without a receiver, which may be long in coming.
            MPI_Request request = MPI_REQUEST_NULL;
            MPI_Isend(&limits_, sizeof limits_, MPI_BYTE, network_.writers[writer], wire::limits_tag,
                      network_.communicator, &request);
            MPI_Request_free(&request);
        }
    }
    set_idle_work([this](std::chrono::duration<double> waited) {
        attend();
        // A reader may have computed for long since its last step, and only now begun to wait.
        if (waited > limits_.timeout) {
            check_patience();
        }
    });
}

StageSupply::~StageSupply() {
    answerer_.reset();
    set_idle_work({});
    if (int is_finalised = 0; MPI_Finalized(&is_finalised), is_finalised != 0 || replies_->pending() > 0) {
        static_cast<void>(replies_.release());
    } else {
        MPI_Comm_free(&readers_);
    }
}

void StageSupply::check_patience() {
    if (std::chrono::steady_clock::now() - last_progress_.load() > limits_.timeout) {
        const Error error(Fault::io, fmt::format("staging: reader {} has waited {} s for another process",
                                                 network_.rank, limits_.timeout.count()));
        if (on_stall_) {
            on_stall_(error);
        }
        throw Error(error);
    }
}

void StageSupply::answer_in_background() {
    if (network_.readers.size() == 1) {
        return;
    }
    if (int level = 0; MPI_Query_thread(&level), level < MPI_THREAD_MULTIPLE) {
        throw Error(Fault::usage,
                    "staging: several readers need MPI_THREAD_MULTIPLE, to serve each other while they compute",
                    "start MPI with MPI_Init_thread");
    }
    answers_in_background_ = true;
}

void StageSupply::answer_requests() {
    while (const std::optional<int> reader = sender_waiting(readers_, wire::request_tag)) {
        Request request{};
        if (const auto lock = lock_mpi(); lock) {
            MPI_Recv(&request, sizeof request, MPI_BYTE, *reader, wire::request_tag, readers_, MPI_STATUS_IGNORE);
        }
        const std::shared_ptr<const Bytes> tile = writers_.at(request.writer).steps.find_tile(request.address);
        replies_->post(*reader, tile ? *tile : Bytes());
    }
    static_cast<void>(replies_->pending());
}

void StageSupply::attend() {
    // A thread that is in here already may come again, while it waits for the rest of a message.
    thread_local bool is_inside = false;
    std::unique_lock lock(attending_, std::defer_lock);
    if (is_inside || !lock.try_lock()) {
        return;
    }
    is_inside = true;
    const std::shared_ptr<void> leave(nullptr, [](void*) { is_inside = false; });
    answer_requests();
    for (std::size_t writer = sender_waiting(network_.communicator, wire::frame_tag) ? 0 : writers_.size();
         writer < writers_.size(); ++writer) {
        take_frames(writer);
    }
}

// The present step and the next; anything more waits with its writer.
void StageSupply::take_frames(std::size_t number) {
    Writer& writer = writers_[number];
    while (writer.state == StepStatus::ready && writer.steps.whole_steps() < 2) {
        std::optional<Bytes> message = try_receive(network_.communicator, network_.writers[number], wire::frame_tag);
        if (!message) {
            return;
        }
        const std::uint8_t type = message->back();
        message->resize(message->size() - 1);
        auto payload = std::make_shared<const Bytes>(std::move(*message));
        if (type == wire::closed || type == wire::abandoned) {
            writer.state = type == wire::closed ? StepStatus::ended : StepStatus::writer_lost;
        } else {
            decode_at(writer.steps.name(), 0, [&] { writer.steps.add(type, *payload, [payload] { return payload; }); });
        }
    }
}

std::shared_ptr<const Bytes> StageSupply::fetch(std::size_t writer, std::size_t owner,
                                                const array::TileAddress& address) {
    const std::scoped_lock lock(fetching_);
    note_progress();
    const Request request{writer, address};
    complete([&](MPI_Request& handle) {
        MPI_Isend(&request, sizeof request, MPI_BYTE, static_cast<int>(owner), wire::request_tag, readers_, &handle);
    });
    auto tile = std::make_shared<const Bytes>(receive(readers_, static_cast<int>(owner), wire::reply_tag));
    if (tile->empty()) {
        fail(Fault::damaged, "staging: a tile of writer {} has not reached reader {}", writer, owner);
    }
    return tile;
}

template <std::size_t count>
void StageSupply::agree_on_most(std::array<int, count>& values) {
    note_progress();
    if (before_meeting_) {
        before_meeting_();
    }
    complete([&](MPI_Request& request) {
        MPI_Iallreduce(MPI_IN_PLACE, values.data(), count, MPI_INT, MPI_MAX, readers_, &request);
    });
    note_progress();
}

// Every reader gets every commit, so all come to the same answer, though not at the same time.
StepStatus StageSupply::wait(Seconds timeout) {
    const Patience patience(timeout);
    StepStatus found = StepStatus::not_yet;
    wait_until([&] {
        note_progress();
        attend();
        return (found = status()) != StepStatus::not_yet || patience.has_run_out();
    });
    std::array<int, 2> answers{static_cast<int>(found == StepStatus::not_yet),
                               static_cast<int>(found == StepStatus::writer_lost)};
    agree_on_most(answers);
    if (answers[1] != 0) {
        wait_until([&] { return status() == StepStatus::writer_lost; });
        return StepStatus::writer_lost;
    }
    if (answers[0] == 0 && found == StepStatus::ready && answers_in_background_) {
        answerer_.emplace(std::chrono::microseconds(500), [this] {
            if (const std::unique_lock lock(attending_, std::try_to_lock); lock) {
                answer_requests();
            }
        });
    }
    return answers[0] != 0 ? StepStatus::not_yet : found;
}

void StageSupply::release() {
    answerer_.reset();
    std::array<int, 1> nothing{};
    agree_on_most(nothing);
    StepSupply::release();
}

}  // namespace muster::mpi
