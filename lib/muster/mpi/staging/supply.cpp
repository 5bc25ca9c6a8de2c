#include <muster/mpi/staging/supply.hpp>

#include <muster/base/fail.hpp>

namespace muster::mpi {
namespace {

using array::StepStatus;

struct Request {
    std::size_t writer;
    array::TileAddress address;
};

}  // namespace

StageSupply::StageSupply(const Context& context, std::shared_ptr<StageLink> link, const QueueLimits& limits,
                         Group* group)
    : StepSupply(context),
      link_(std::move(link)),
      // A stager cannot leave another in the midst of MPI-IO. The writers' timeout frees the job from both.
      timeout_(group != nullptr ? forever : limits.timeout),
      group_(group),
      replies_(std::make_unique<Outbox>(link_->peers(), wire::reply_tag)),
      is_dismissed_(link_->writers()) {
    link_->open();
    for (std::size_t writer = 0; writer < link_->writers(); ++writer) {
        const auto from_owner = [this, writer](const array::TileAddress& address, const array::Variable& variable,
                                               const array::Coords& shape, const array::Box& tile) {
            return fetch(
                writer,
                wire::owner_of(variable, shape, tile.origin, static_cast<std::int64_t>(writer), link_->readers()),
                address);
        };
        writers_.push_back({.steps = array::StepBuilder(stores_, fmt::format("writer {}", writer), from_owner)});
    }
    if (link_->rank() == 0) {
        link_->offer({.limits = limits, .stores = group != nullptr});
    }
    set_idle_work([this] { attend(); });
}

StageSupply::~StageSupply() {
    answerer_.reset();
    set_idle_work({});
    link_->leave();
    // MPI may still read what is on its way, so that is never freed.
    if (int is_finalised = 0; MPI_Finalized(&is_finalised), is_finalised != 0 || replies_->pending() > 0) {
        static_cast<void>(replies_.release());
    }
}

void StageSupply::answer_requests() {
    while (const std::optional<int> reader = sender_waiting(link_->peers(), wire::request_tag)) {
        Request request{};
        if (const auto lock = lock_mpi(); lock) {
            MPI_Recv(&request, sizeof request, MPI_BYTE, *reader, wire::request_tag, link_->peers(), MPI_STATUS_IGNORE);
        }
        Bytes tile;
        try {
            tile = writers_.at(request.writer).steps.find_tile(request.address);
        } catch (const Error&) {
            failure_ = std::current_exception();
        }
        replies_->post(*reader, std::move(tile));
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
    try {
        for (std::size_t writer = !failure_ && link_->has_frames() ? 0 : writers_.size(); writer < writers_.size();
             ++writer) {
            take_frames(writer);
        }
    } catch (const std::exception&) {
        failure_ = std::current_exception();
    }
}

// The present step and the next; anything more waits with its writer.
void StageSupply::take_frames(std::size_t number) {
    Writer& writer = writers_[number];
    while (writer.state == StepStatus::ready && writer.steps.whole_steps() < 2) {
        std::optional<Bytes> message = link_->take_frame(number);
        if (!message) {
            return;
        }
        const std::uint8_t type = message->back();
        message->resize(message->size() - 1);
        if (wire::is_last(type)) {
            writer.state = type == wire::closed ? StepStatus::ended : StepStatus::writer_lost;
        } else {
            decode_at(writer.steps.name(), 0, [&] { writer.steps.add(type, *message); });
        }
    }
}

// The writers must hear of it first. They may be waiting for this reader, and the other readers for them.
void StageSupply::report_failure() {
    try {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    } catch (const std::exception& error) {
        link_->leave(error.what());
        throw;
    }
}

// A writer that closes before the others need not wait for the end of the file, which may hang on its going on.
void StageSupply::dismiss_closed_writers() {
    for (std::size_t writer = 0; writer < writers_.size(); ++writer) {
        if (writers_[writer].state == StepStatus::ended && writers_[writer].steps.whole_steps() == 0 &&
            !is_dismissed_[writer]) {
            is_dismissed_[writer] = true;
            link_->tell_stored(writer);
        }
    }
}

void StageSupply::wait_for_readers(const std::function<bool()>& is_done,
                                   const std::function<bool(std::size_t, const StageLink::Farewell&)>& is_needed) {
    const Backoff backoff(timeout_);
    const auto give_up = [&](const std::string& reason) {
        has_lost_a_reader_ = true;
        link_->leave(reason);
        fail(Fault::io, "staging: {}", reason);
    };
    wait_until([&] {
        if (is_done()) {
            return true;
        }
        for (const auto& [reader, farewell] : link_->listen()) {
            if (group_ == nullptr && is_needed(reader, farewell)) {
                give_up(fmt::format("reader {} has stopped{}{}", reader, farewell.reason.empty() ? "" : ": ",
                                    farewell.reason));
            }
        }
        if (backoff.has_run_out()) {
            give_up(fmt::format("reader {} has waited {} s for another", link_->rank(), timeout_.count()));
        }
        return false;
    });
}

void StageSupply::check_readers() const {
    if (has_lost_a_reader_) {
        fail(Fault::io, "staging: a reader has been lost, so the others cannot go on");
    }
}

Bytes StageSupply::fetch(std::size_t writer, std::size_t owner, const array::TileAddress& address) {
    const std::scoped_lock lock(fetching_);
    check_readers();
    const Request request{writer, address};
    complete([&](MPI_Request& handle) {
        MPI_Isend(&request, sizeof request, MPI_BYTE, static_cast<int>(owner), wire::request_tag, link_->peers(),
                  &handle);
    });
    std::optional<Bytes> tile;
    wait_for_readers(
        [&] { return (tile = try_receive(link_->peers(), static_cast<int>(owner), wire::reply_tag)).has_value(); },
        [&](std::size_t reader, const StageLink::Farewell&) { return reader == owner; });
    if (tile->empty()) {
        fail(Fault::damaged, "staging: a tile of writer {} has not reached reader {}", writer, owner);
    }
    return std::move(*tile);
}

std::array<int, 2> StageSupply::agree_on_most(std::array<int, 2> votes) {
    check_readers();
    if (group_ != nullptr) {
        group_->check();
    }
    link_->votes = votes;
    MPI_Request request = MPI_REQUEST_NULL;
    if (const auto lock = lock_mpi(); lock) {
        MPI_Iallreduce(MPI_IN_PLACE, link_->votes.data(), 2, MPI_INT, MPI_MAX, link_->peers(), &request);
    }
    std::uint64_t& meetings = link_->progress.meetings;
    wait_for_readers([&] { return has_completed(request); },
                     [&](std::size_t, const StageLink::Farewell& farewell) { return farewell.meetings <= meetings; });
    ++meetings;
    return link_->votes;
}

// Every reader gets every commit, so all come to the same answer, though not at the same time.
StepStatus StageSupply::wait(Timeout timeout) {
    // A writer that has not said otherwise lives: the launcher ends a job in which a process dies.
    const Backoff backoff(timeout.spares_the_living ? forever : timeout.span);
    StepStatus found = StepStatus::not_yet;
    wait_until([&] {
        attend();
        report_failure();
        found = status();
        if (found == StepStatus::not_yet && group_ != nullptr && group_->is_root()) {
            dismiss_closed_writers();
        }
        return found != StepStatus::not_yet || backoff.has_run_out();
    });
    const auto [is_late, is_lost] = agree_on_most(
        {static_cast<int>(found == StepStatus::not_yet), static_cast<int>(found == StepStatus::writer_lost)});
    if (is_lost != 0) {
        wait_until([&] {
            report_failure();
            return status() == StepStatus::writer_lost;
        });
        return StepStatus::writer_lost;
    }
    if (is_late != 0) {
        return StepStatus::not_yet;
    }
    link_->progress.step = next_step().value_or(link_->progress.step);
    if (found == StepStatus::ready && group_ == nullptr && link_->readers() > 1) {
        answerer_.emplace(std::chrono::microseconds(500), [this] {
            if (const std::unique_lock lock(attending_, std::try_to_lock); lock) {
                answer_requests();
            }
        });
    }
    return found;
}

void StageSupply::release() {
    answerer_.reset();
    static_cast<void>(agree_on_most({}));
    StepSupply::release();
}

}  // namespace muster::mpi
