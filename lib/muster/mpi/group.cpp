#include <muster/mpi/group.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>

namespace muster::mpi {
namespace {

enum class Remark : std::uint8_t { note, loss, omission };

}  // namespace

Group::Group(MPI_Comm communicator, const Context& context) : outer_(&context), context_(context) {
    int support = MPI_THREAD_SINGLE;
    MPI_Query_thread(&support);
    complete([&](MPI_Request& request) { MPI_Comm_idup(communicator, &communicator_, &request); });
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);

    std::array<std::uint64_t, 2> least{support < MPI_THREAD_SERIALIZED ? 1 : thread_count(context), context.memory};
    complete([&](MPI_Request& request) {
        MPI_Iallreduce(MPI_IN_PLACE, least.data(), 2, MPI_UINT64_T, MPI_MIN, communicator_, &request);
    });
    context_.threads = static_cast<unsigned>(least[0]);
    context_.memory = least[1];
    const auto keep = [this](Remark kind) {
        return [this, kind](const std::string& message = {}) {
            put(remarks_, kind);
            put_string(remarks_, message);
        };
    };
    context_.on_note = keep(Remark::note);
    context_.on_loss = keep(Remark::loss);
    context_.on_omission = keep(Remark::omission);
    context_.on_progress = is_root() ? context.on_progress : nullptr;
}

Group::~Group() { MPI_Comm_free(&communicator_); }

void Group::together(const std::function<void()>& work) {
    std::optional<Error> own;
    try {
        work();
        report();
    } catch (const Error& error) {
        own = error;
    } catch (const std::bad_alloc&) {
        own = Error(Fault::limit, "out of memory", "a lower --memory or -j needs less");
    } catch (const std::exception& error) {
        own = Error(Fault::io, error.what());
    }
    agree(own);
}

void Group::check() { agree(std::nullopt); }

void Group::agree(const std::optional<Error>& own) {
    if (!failure_) {
        int failed = own ? rank_ : size_;
        complete([&](MPI_Request& request) {
            MPI_Iallreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, communicator_, &request);
        });
        if (failed == size_) {
            return;
        }
        Bytes bytes;
        if (failed == rank_) {
            put(bytes, own->fault());
            put_string(bytes, rank_ == 0 ? own->what() : fmt::format("process {}: {}", rank_, own->what()));
            put_string(bytes, own->hint());
        }
        bytes = broadcast_from(failed, std::move(bytes));
        ByteReader reader(bytes);
        const auto fault = reader.get<Fault>();
        const std::string message(reader.string());
        failure_ = Error(fault, message, std::string(reader.string()));
    }
    throw Error(*failure_);
}

Bytes Group::broadcast_from(int root, Bytes bytes) {
    std::uint64_t size = bytes.size();
    complete([&](MPI_Request& request) { MPI_Ibcast(&size, 1, MPI_UINT64_T, root, communicator_, &request); });
    bytes.resize(size);
    for (std::size_t at = 0; at < size; at += max_piece) {
        complete([&](MPI_Request& request) {
            MPI_Ibcast(bytes.data() + at, static_cast<int>(std::min(max_piece, size - at)), MPI_BYTE, root,
                       communicator_, &request);
        });
    }
    bytes_sent += rank_ == root ? size : 0;
    return bytes;
}

Bytes Group::broadcast(Bytes bytes) {
    check();
    return broadcast_from(0, std::move(bytes));
}

void Group::gather(Bytes own, const std::function<void(int, ByteView)>& visit) {
    check();
    if (!is_root()) {
        bytes_sent += own.size();
        Outbox(communicator_, collective_tag).post(0, std::move(own));
        return;
    }
    std::exception_ptr error;
    for (int sender = 0; sender < size_; ++sender) {
        if (sender > 0) {
            own = receive(communicator_, sender, collective_tag);
        }
        try {
            if (!error) {
                visit(sender, own);
            }
        } catch (...) {
            error = std::current_exception();
        }
    }
    if (error) {
        std::rethrow_exception(error);
    }
}

std::vector<Bytes> Group::share(Bytes own) {
    Bytes joined;
    gather(std::move(own), [&](int, ByteView bytes) { put_blob(joined, bytes); });
    joined = broadcast(std::move(joined));
    std::vector<Bytes> all;
    for (ByteReader reader(joined); !reader.at_end();) {
        all.emplace_back(reader.blob());
    }
    return all;
}

std::vector<Bytes> Group::exchange(std::vector<Bytes> outgoing) {
    std::vector<std::uint8_t> sends(size_);
    std::vector<std::uint8_t> receives(size_);
    std::vector<Bytes> incoming(size_);
    incoming[rank_] = std::exchange(outgoing[rank_], {});
    std::ranges::transform(outgoing, sends.begin(), [](const Bytes& bytes) { return !bytes.empty(); });
    check();
    complete([&](MPI_Request& request) {
        MPI_Ialltoall(sends.data(), 1, MPI_BYTE, receives.data(), 1, MPI_BYTE, communicator_, &request);
    });
    // Each starts with its neighbours, so that no process is everyone's first.
    Outbox outbox(communicator_, collective_tag);
    for (int step = 1; step < size_; ++step) {
        if (const int receiver = (rank_ + step) % size_; sends[receiver] != 0) {
            outbox.post(receiver, std::move(outgoing[receiver]));
        }
    }
    for (int step = 1; step < size_; ++step) {
        if (const int sender = (rank_ + size_ - step) % size_; receives[sender] != 0) {
            incoming[sender] = receive(communicator_, sender, collective_tag);
        }
    }
    bytes_sent += outbox.bytes_posted();
    return incoming;
}

void Group::report() {
    gather(std::exchange(remarks_, {}), [this](int, ByteView bytes) {
        for (ByteReader reader(bytes); !reader.at_end();) {
            const auto kind = reader.get<Remark>();
            if (const auto [message, is_new] = reported_.emplace(reader.string()); is_new && kind != Remark::omission) {
                kind == Remark::loss ? outer_->loss(*message) : outer_->note(*message);
            } else if (is_new && outer_->on_omission) {
                outer_->on_omission();
            }
        }
    });
}

}  // namespace muster::mpi
