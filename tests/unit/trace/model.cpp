#include <trace/model.hpp>

#include <support/property.hpp>

#include <muster/trace/log_writer.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

namespace muster::test {
namespace {

using trace::Kind;

class ModelMaker {
public:
    ModelMaker(const ModelShape& shape, std::uint64_t seed) : shape_(shape), random_(seed) {}

    ModelEvent next() {
        // Low ranks are busy, and high ones quiet.
        ModelEvent event{.location = {.rank = below(1 + below(shape_.ranks)),
                                      .thread = static_cast<std::uint32_t>(below(shape_.threads))}};
        Track& track = tracks_.try_emplace(event.location, Track{.time = shape_.start}).first->second;
        event.time = track.time += static_cast<trace::Time>(random_() % (shape_.longest_gap + 1));
        event.name = "name " + std::to_string(below(below(10) == 0 ? 300 : 4));
        event.kind = static_cast<Kind>(below(2) == 0 ? below(2) : below(8));
        if (event.kind != Kind::counter && below(8) == 0) {
            event.note = std::string(1 + below(30), static_cast<char>('a' + below(26)));
        }
        if (event.kind == Kind::enter) {
            track.open.push_back(event.name);
        } else if (event.kind == Kind::leave) {
            close(track, event);
        } else if (trace::is_communication(event.kind)) {
            communicate(event);
        } else if (event.kind != Kind::instant) {
            event.number = random_() >> below(64);
            event.variant = below(3);
        }
        return event;
    }

private:
    struct Track {
        trace::Time time;
        std::vector<std::string> open;
    };

    int below(int count) { return static_cast<int>(random_() % count); }

    void close(Track& track, ModelEvent& event) {
        if (shape_.misnested && below(4) == 0) {
            return;
        }
        if (track.open.empty()) {
            event.kind = Kind::instant;
        } else {
            event.name = track.open.back();
            track.open.pop_back();
        }
    }

    void communicate(ModelEvent& event) {
        event.peer = below(shape_.ranks + 1) - 1;
        event.bytes = below(4) == 0 ? -1 : static_cast<std::int64_t>(random_() >> (1 + below(63)));
        event.communicator = below(2) == 0 ? "world" : "";
        if (event.kind == Kind::collective) {
            event.variant = below(trace::operation_names.size());
            event.lead = below(1000);
        } else {
            event.name.clear();
            event.tag = below(3) - 1;
        }
        const bool message = trace::is_message(event.kind);
        event.number =
            counts_[{event.location.rank, event.kind, message ? event.peer : 0, event.tag, event.communicator}]++;
    }

    ModelShape shape_;
    std::mt19937_64 random_;
    std::map<trace::Location, Track> tracks_;
    std::map<std::tuple<trace::Rank, Kind, trace::Rank, int, std::string>, std::uint64_t> counts_;
};

void log_counter(trace::ThreadLog& log, trace::NameId name, const ModelEvent& event) {
    if (event.variant == 0) {
        log.counter(event.time, name, static_cast<std::int64_t>(event.number));
    } else if (event.variant == 1) {
        log.counter(event.time, name, event.number);
    } else {
        log.counter(event.time, name, std::bit_cast<double>(event.number));
    }
}

void log_event(trace::LogWriter& writer, const ModelEvent& event) {
    trace::ThreadLog& log = writer.thread(event.location.thread);
    const trace::NameId name = writer.name(event.name);
    const trace::CommunicatorId communicator = event.communicator.empty() ? 0 : trace::LogWriter::world();
    const trace::Message message{event.peer, event.tag, event.bytes, communicator};
    trace::Attributes attributes;
    if (!event.note.empty()) {
        attributes.add("note", event.note);
    }
    switch (event.kind) {
        case Kind::enter:
            return log.enter(event.time, name, attributes);
        case Kind::leave:
            return log.leave(event.time, name, attributes);
        case Kind::instant:
            return log.instant(event.time, name, attributes);
        case Kind::send:
            return log.send(event.time, message, attributes);
        case Kind::recv:
            return log.recv(event.time, message, attributes);
        case Kind::collective:
            return log.collective(
                event.time, name,
                {static_cast<trace::Operation>(event.variant), event.time - static_cast<trace::Time>(event.lead),
                 event.peer, event.bytes, communicator},
                attributes);
        case Kind::counter:
            return log_counter(log, name, event);
        case Kind::flow:
            return log.flow(event.time, name, static_cast<trace::FlowPhase>(event.variant), event.number, attributes);
    }
}

}  // namespace

ModelShape any_shape() {
    return {.ranks = pick::one_of<int>({1, 2, 3, 7, 40}),
            .threads = pick::one_of<int>({1, 1, 3}),
            .events = pick::one_of<int>({0, 1, 20, 300, 3000}),
            .start = pick::one_of<trace::Time>({0, -5000, 1'700'000'000'000'000'000, -9'000'000'000'000'000'000}),
            .longest_gap = pick::one_of<trace::Time>({0, 1, 3, 1000, 100'000, 1'000'000'000'000'000}),
            .misnested = pick::coin()};
}

Model make_model(const ModelShape& shape, std::uint64_t seed) {
    ModelMaker maker(shape, seed);
    Model model(shape.events);
    std::ranges::generate(model, [&] { return maker.next(); });
    return model;
}

Model sorted(Model model) {
    std::ranges::stable_sort(model, {},
                             [](const ModelEvent& event) { return std::pair(event.time, event.location.key()); });
    return model;
}

std::vector<std::string> write_logs(const Folder& folder, const Model& model, int ranks, std::size_t block_events,
                                    const std::string& prefix) {
    std::vector<std::string> paths;
    std::vector<std::unique_ptr<trace::LogWriter>> writers;
    for (int rank = 0; rank < ranks; ++rank) {
        paths.push_back(folder / (prefix + std::to_string(rank) + ".mtr"));
        writers.push_back(std::make_unique<trace::LogWriter>(
            paths.back(), trace::LogOptions{.rank = rank, .job_size = ranks, .block_events = block_events}));
    }
    for (const ModelEvent& event : model) {
        log_event(*writers[event.location.rank], event);
    }
    for (const auto& writer : writers) {
        writer->close();
    }
    return paths;
}

trace::Trace open_paths(const Context& context, const std::vector<std::string>& paths) {
    return formats::open_trace(context, list_inputs(context, paths));
}

std::string save(const trace::Trace& trace, const std::string& path) {
    OutputFile output = OutputFile::atomic(path, Overwrite::no);
    formats::write_trace(trace, formats::output_format(formats::Half::trace, path, ""), output);
    output.commit();
    return path;
}

Model events_of(const trace::Slice& slice, const trace::Definitions& definitions) {
    Model model;
    for (const trace::Position at : trace::time_order(slice)) {
        const trace::Event& event = slice.events[at.event];
        const trace::Detail& detail = slice.detail(event);
        trace::AttributeReader attributes(slice.attributes(event));
        model.push_back({event.time, slice.runs[at.run].location, event.kind(), definitions.names.at(event.name).text,
                         detail.peer, detail.tag, detail.bytes, definitions.communicators.at(detail.communicator).key,
                         detail.number, detail.lead, detail.variant,
                         attributes.next() && attributes.key() == "note"
                             ? std::string(std::get<std::string_view>(attributes.value()))
                             : ""});
    }
    return model;
}

Model events_of(const Context& context, trace::Stream& stream, const trace::Definitions& definitions) {
    Model model;
    trace::for_each_slice(context, stream, [&](const trace::Slice& slice) {
        std::ranges::move(events_of(slice, definitions), std::back_inserter(model));
    });
    return model;
}

Model events_of(const trace::Trace& trace) { return events_of(trace.context(), *trace.read(), trace.definitions()); }

Context any_context() {
    return {.threads = pick::one_of<unsigned>({1, 2, 5}),
            .memory = pick::one_of<std::uint64_t>({1U << 16U, 1U << 20U, 1U << 30U}),
            .level = pick::one_of<int>({0, 1})};
}

}  // namespace muster::test
