// staged-job [SETTING=VALUE...]: writes every kind of variable, to stagers if there are any, and else to dump.RANK.mar.
// Settings: steps, side; die, stop, quit or skip, for the step in which the last writer does so; pause, in ms after
// each step; linger, in ms after MPI_Finalize. With 1: gate waits for a file "go" after the first step; survive goes on
// after an error; forget never closes the writer; turns has the ranks close one after the other.

#include <muster/array/model.hpp>
#include <muster/mpi/staging.hpp>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <numeric>
#include <thread>

namespace {

using namespace muster::array;

struct Job {
    std::map<std::string, std::int64_t> settings{
        {"steps", 3},  {"side", 700}, {"die", -1},    {"stop", -1},  {"quit", -1}, {"skip", -1}, {"pause", 0},
        {"linger", 0}, {"gate", 0},   {"survive", 0}, {"forget", 0}, {"turns", 0}, {"round", 0}};
    MPI_Comm writers = MPI_COMM_NULL;
    int rank = 0;
    int ranks = 0;

    // Cell (y, x) of step s is s + y + x / 1024, among ghosts of -1.
    [[nodiscard]] static std::vector<double> cells_of(const Box& box, Step step) {
        std::vector<double> cells((box.shape[0] + 2) * (box.shape[1] + 2), -1);
        for (std::int64_t y = 0; y < box.shape[0]; ++y) {
            for (std::int64_t x = 0; x < box.shape[1]; ++x) {
                cells[(y + 1) * (box.shape[1] + 2) + x + 1] =
                    static_cast<double>(step + box.origin[0] + y) + static_cast<double>(box.origin[1] + x) / 1024;
            }
        }
        return cells;
    }

    [[nodiscard]] Box own_box() const {
        const std::int64_t side = settings.at("side");
        const std::int64_t columns = ranks % 2 == 0 ? 2 : 1;
        const Coords origin{side * (rank / columns) / (ranks / columns), side * (rank % columns) / columns};
        return {origin,
                {side * (rank / columns + 1) / (ranks / columns) - origin[0],
                 side * (rank % columns + 1) / columns - origin[1]}};
    }

    void run(Writer& writer) const {
        const std::int64_t side = settings.at("side");
        const Box box = own_box();
        const bool is_last = rank == ranks - 1;
        const auto field = writer.define({.name = "T",
                                          .type = type_of<double>(),
                                          .shape = {side, side},
                                          .axis_names = {"y", "x"},
                                          .attributes = {Attribute::text("units", "K")}});
        writer.set_tolerance(field, settings.at("round") == 0 ? 0 : 0.01);
        const auto turned =
            writer.define({.name = "F", .type = type_of<double>(), .shape = {side, side}, .order = Order::fortran});
        const auto x = writer.define({.name = "x", .type = type_of<int>(), .shape = {ranks}, .constant = true});
        const auto time = writer.define({.name = "time", .type = type_of<double>()});
        const auto load = writer.define({.name = "load", .type = type_of<int>()});
        const auto label = writer.define({.name = "label", .type = string_type});
        const auto particles =
            writer.define({.name = "particles", .type = type_of<int>(), .shape = {0}, .local = true});
        std::optional<VariableId> psi;
        writer.put(x, {{rank}, {1}}, std::array{10 * rank});
        for (Step step = 0; step < settings.at("steps"); ++step) {
            if (is_last && step == settings.at("skip")) {
                continue;
            }
            writer.begin_step(10 * step);
            // In step 1, the last writer has nothing.
            if (step != 1) {
                const std::vector<double> cells = cells_of(box, step);
                writer.put(field, box, cells, {1, 1});
                writer.put(turned, {reversed(box.origin), reversed(box.shape)}, cells, {1, 1});
            }
            if (step != 1 || !is_last || ranks == 1) {
                writer.put_scalar(time, 0.5 * static_cast<double>(step));
                writer.put_scalar(load, step == 0 ? 7 : rank);
                writer.put_scalar(label, "step " + std::string(step + 1, '!'));
                writer.put(particles, Box::whole({rank + step}), std::vector<int>(rank + step, rank));
            }
            if (is_last && step >= 2) {
                psi = psi ? psi : writer.define({.name = "psi", .type = type_of<std::complex<float>>(), .shape = {2}});
                writer.put(*psi, Box::whole({2}), std::array<std::complex<float>, 2>{{{1, 2}, {3, 4}}});
            }
            if (is_last && (step == settings.at("die") || step == settings.at("stop"))) {
                std::this_thread::sleep_for(std::chrono::seconds(1));
                static_cast<void>(std::raise(step == settings.at("die") ? SIGKILL : SIGSTOP));
            }
            if (is_last && step == settings.at("quit")) {
                return;
            }
            writer.end_step();
            after_step(step);
        }
        close(writer);
    }

    void after_step(Step step) const {
        if (rank == ranks - 1) {
            std::cout << "ended " << step << '\n' << std::flush;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(settings.at("pause")));
        while (settings.at("gate") != 0 && !std::filesystem::exists("go")) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }

    void close(Writer& writer) const {
        const bool takes_turns = settings.at("turns") != 0;
        if (takes_turns && rank > 0) {
            MPI_Recv(nullptr, 0, MPI_BYTE, rank - 1, 0, writers, MPI_STATUS_IGNORE);
        }
        if (settings.at("forget") == 0) {
            writer.close();
        }
        if (takes_turns && rank + 1 < ranks) {
            MPI_Send(nullptr, 0, MPI_BYTE, rank + 1, 0, writers);
        }
    }
};

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    Job job;
    std::optional<muster::mpi::Staging> staging;
    std::optional<Writer> writer;
    try {
        for (const std::string word : std::span(argv + 1, argv + argc)) {
            job.settings.at(word.substr(0, word.find('='))) = std::stoll(word.substr(word.find('=') + 1));
        }
        job.writers = staging.emplace(muster::mpi::Staging::Role::writer).communicator();
        MPI_Comm_rank(job.writers, &job.rank);
        MPI_Comm_size(job.writers, &job.ranks);
        job.run(writer.emplace(staging->has_partners() ? staging->open_writer()
                                                       : Writer("dump." + std::to_string(job.rank) + ".mar",
                                                                {.rank = job.rank, .writers = job.ranks})));
    } catch (const std::exception& error) {
        if (job.settings.at("survive") == 0) {
            std::cerr << "staged-job: " << error.what() << '\n';
            MPI_Abort(MPI_COMM_WORLD, 2);
        }
        std::cout << "caught " + std::string(error.what()) + "\nfinalising\n" << std::flush;
    }
    if (job.settings.at("forget") == 0) {
        writer.reset();
        staging.reset();
    }
    MPI_Finalize();
    std::this_thread::sleep_for(std::chrono::milliseconds(job.settings.at("linger")));
    if (job.settings.at("survive") != 0) {
        std::ofstream("exited." + std::to_string(job.rank)) << '\n';
    }
}
