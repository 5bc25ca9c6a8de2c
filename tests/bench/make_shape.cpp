// make-shape SHAPE FOLDER RANKS N: native logs of one of the awkward shapes that real jobs have.

#include <muster/trace/log_writer.hpp>

#include <filesystem>
#include <iostream>
#include <map>

namespace {

using namespace muster::trace;

// One rank's log, with a clock that each event moves on.
class Script {
public:
    Script(const std::string& folder, Rank own, Rank all, int count)
        : rank(own),
          ranks(all),
          rounds(count),
          writer(folder + "/r" + std::to_string(own) + ".mtr", {.rank = own, .job_size = all}),
          log(&writer.thread()),
          work(writer.name("work")) {}

    Time tick() { return time += 100; }
    void call(NameId name) {
        log->enter(tick(), name);
        log->leave(tick(), name);
    }
    void send(Rank ahead, int tag = 0) { log->send(tick(), to(ahead, tag)); }
    void receive(Rank behind, int tag = 0) { log->recv(tick(), to(ranks - behind, tag)); }
    void note(std::size_t bytes, int round) {
        log->instant(tick(), work, Attributes().add("text", std::string(bytes, 'a') + std::to_string(round)));
    }
    void repeat(const std::function<void(int)>& round) const {
        for (int number = 0; number < rounds; ++number) {
            round(number);
        }
    }
    void ring() {
        repeat([this](int) {
            call(work);
            send(1);
            receive(1);
        });
    }
    void skew() { time += Time{rank} * 37 % 101 * 500'000; }

    Rank rank;
    Rank ranks;
    int rounds;
    LogWriter writer;
    ThreadLog* log;
    NameId work;
    Time time = 1'000'000'000;

private:
    [[nodiscard]] Message to(Rank ahead, int tag) const {
        return {.peer = (rank + ahead) % ranks, .tag = tag, .bytes = 8, .communicator = LogWriter::world()};
    }
};

// Rank 0 gets at the start what the last rank sends at the end.
void wrong_match(Script& s) {
    s.rank == 0 ? s.receive(1, 9) : void(s.tick());
    s.ring();
    s.rank == s.ranks - 1 ? s.send(1, 9) : void();
}

void all_to_all(Script& s) {
    s.skew();
    s.repeat([&](int) {
        for (Rank step = 1; step < 2 * s.ranks - 1; ++step) {
            step < s.ranks ? s.send(step) : s.receive(step - s.ranks + 1);
        }
    });
}

void on_threads(Script& s, int threads, int calls) {
    const Time start = s.time;
    for (int thread = 0; thread < threads; ++thread) {
        s.log = &s.writer.thread(thread);
        s.time = calls > 1 ? start : s.time;
        for (int call = 0; call < calls; ++call) {
            s.call(s.work);
        }
        s.log->flush();
    }
}

void new_communicators(Script& s) {
    RankList all;
    all.append({.first = 0, .stride = 1, .count = s.ranks});
    s.repeat([&](int) {
        const Time begin = s.tick();
        s.log->collective(s.tick(), s.work,
                          {.operation = Operation::barrier,
                           .begin = begin,
                           .communicator = s.writer.derive_communicator(LogWriter::world(), all)});
    });
}

const std::map<std::string, void (*)(Script&)> shapes{
    {"ring", [](Script& s) { s.ring(); }},
    {"skewed", [](Script& s) { s.skew(), s.ring(); }},
    {"wrong", wrong_match},
    {"a2a", all_to_all},
    {"unmatched", [](Script& s) { s.repeat([&](int) { s.send(1); }); }},
    {"tags", [](Script& s) { s.repeat([&](int tag) { s.send(1, tag), s.receive(1, tag); }); }},
    {"comms", new_communicators},
    {"names",
     [](Script& s) {
         s.repeat([&](int n) { s.call(s.writer.name("task " + std::to_string(n * s.ranks + s.rank))); });
     }},
    {"shared",
     [](Script& s) {
         s.repeat([&](int n) { s.call(s.writer.name("a kernel of all ranks, number " + std::to_string(n))); });
     }},
    {"args", [](Script& s) { s.repeat([&](int n) { s.note(200, n); }); }},
    {"fat", [](Script& s) { s.repeat([&](int n) { s.note(4000, n); }); }},
    {"leak",
     [](Script& s) {
         s.repeat([&, open = s.writer.name("open")](int) { s.log->enter(s.tick(), open), s.call(s.work); });
     }},
    {"deep",
     [](Script& s) {
         s.repeat([&](int) { s.log->enter(s.tick(), s.work); });
         s.repeat([&](int) { s.log->leave(s.tick(), s.work); });
     }},
    {"sametime", [](Script& s) { s.repeat([&](int) { s.log->enter(s.time, s.work), s.log->leave(s.time, s.work); }); }},
    {"threads", [](Script& s) { on_threads(s, s.rounds, 1); }},
    {"omp", [](Script& s) { on_threads(s, 64, s.rounds); }},
};

}  // namespace

int main(int argc, char** argv) {
    if (argc != 5 || !shapes.contains(argv[1])) {
        std::cerr << "usage: make-shape SHAPE FOLDER RANKS N\n";
        return 2;
    }
    std::filesystem::create_directories(argv[2]);
    const int ranks = std::stoi(argv[3]);
    for (Rank rank = 0; rank < ranks; ++rank) {
        Script script(argv[2], rank, ranks, std::stoi(argv[4]));
        shapes.at(argv[1])(script);
        script.writer.close();
    }
}
