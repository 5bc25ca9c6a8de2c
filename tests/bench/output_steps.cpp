// output-steps [FILE]: writes 125 MiB a step, to a stager if there is one, and prints the median seconds that a step's
// calls take. With FILE, it then prints how many steps had reached that while it computed without calling MPI.

#include <muster/mpi/staging.hpp>

#include <cmath>
#include <filesystem>
#include <iostream>
#include <random>
#include <thread>

int main(int argc, char** argv) {
    using namespace muster::array;
    using Clock = std::chrono::steady_clock;
    constexpr std::int64_t side = 320;
    MPI_Init(&argc, &argv);
    {
        const muster::mpi::Staging staging(muster::mpi::Staging::Role::writer);
        Writer writer = staging.has_partners() ? staging.open_writer() : Writer("out/own.mar");
        const VariableId field = writer.define({.name = "T", .type = type_of<float>(), .shape = {side, side, side}});
        std::vector<float> cells(side * side * side);
        std::minstd_rand random(1);
        std::normal_distribution<float> noise(0, 0.01F);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            cells[i] = 280 + 10 * std::sin(static_cast<float>(i % side) / 17) + noise(random);
        }
        std::vector<double> seconds;
        int arrived = 0;
        const auto size = [&] { return argc > 1 ? std::filesystem::file_size(argv[1]) : 0; };
        for (Step step = 0; step < 5; ++step) {
            const std::uintmax_t before = size();
            const Clock::time_point start = Clock::now();
            writer.begin_step(step);
            writer.put(field, Box::whole({side, side, side}), cells);
            writer.end_step();
            seconds.push_back(muster::Seconds(Clock::now() - start).count());
            std::this_thread::sleep_for(std::chrono::milliseconds(600));
            arrived += size() > before + cells.size() ? 1 : 0;
        }
        writer.close();
        std::ranges::sort(seconds);
        std::cout << seconds[seconds.size() / 2] << ' ' << arrived << '\n';
    }
    MPI_Finalize();
}
