#include "halo.hpp"

#include <muster/trace/log_writer.hpp>

#include <fmt/core.h>

namespace bench {

void write_native(const Halo& halo, const std::string& folder) {
    using muster::trace::LogWriter;
    using Kind = HaloEvent::Kind;
    const std::vector<std::string> texts = Halo::names();
    for (int rank = 0; rank < halo.ranks; ++rank) {
        LogWriter writer(fmt::format("{}/rank{}.mtr", folder, rank), {.rank = rank, .job_size = halo.ranks});
        muster::trace::ThreadLog& log = writer.thread();
        // Each rank numbers its names as it meets them, as in a real job.
        std::vector<muster::trace::NameId> ids(texts.size());
        std::int64_t previous = 0;
        for (const HaloEvent& event : halo.events_of(rank)) {
            muster::trace::NameId& name = ids[event.name];
            name = name == 0 ? writer.name(texts[event.name]) : name;
            const muster::trace::Message message{event.peer, event.tag, event.bytes, LogWriter::world()};
            switch (event.kind) {
                case Kind::enter:
                    log.enter(event.time, name);
                    break;
                case Kind::leave:
                    log.leave(event.time, name);
                    break;
                case Kind::send:
                    log.send(event.time, message);
                    break;
                case Kind::recv:
                    log.recv(event.time, message);
                    break;
                case Kind::collective:
                    log.collective(event.time, name,
                                   {.operation = muster::trace::Operation::allreduce,
                                    .begin = previous,
                                    .bytes = event.bytes,
                                    .communicator = LogWriter::world()});
            }
            previous = event.time;
        }
        writer.close();
    }
}

}  // namespace bench
