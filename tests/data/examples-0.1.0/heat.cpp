// Heat spreading from a warm spot on a plate with cold edges, on any number of MPI ranks.
// Each rank writes its part of the field to dump.RANK.mar, and what it did to log.RANK.mtr. At the end, the
// ranks merge their logs into heat.mtr. If stagers run beside it, they get the field instead.
//
// Usage: mpirun -n 4 heat [CELLS_PER_SIDE [STEPS [STEPS_PER_DUMP]]] [: -n 2 muster-mpi array stage -o run.mar]

#include <muster/array/writer.hpp>
#include <muster/mpi/logs.hpp>
#include <muster/mpi/staging.hpp>
#include <muster/trace/log_writer.hpp>

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <vector>

namespace {

namespace array = muster::array;
namespace trace = muster::trace;

// A state of the log that lasts as long as this object.
class State {
public:
    State(trace::LogWriter& log, const std::string& name) : log_(&log.thread()), name_(log.name(name)) {
        log_->enter(trace::now(), name_);
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { log_->leave(trace::now(), name_); }

private:
    trace::ThreadLog* log_;
    trace::NameId name_;
};

// One rank's box of the plate, with a ghost cell on every side.
class Plate {
public:
    Plate(int side, int rank, int ranks) {
        std::array<int, 2> grid{};
        MPI_Dims_create(ranks, 2, grid.data());
        const std::array place{rank / grid[1], rank % grid[1]};
        for (std::size_t axis = 0; axis < 2; ++axis) {
            const int stride = axis == 0 ? grid[1] : 1;
            box_.origin.push_back(std::int64_t{side} * place[axis] / grid[axis]);
            box_.shape.push_back(std::int64_t{side} * (place[axis] + 1) / grid[axis] - box_.origin[axis]);
            neighbours_[2 * axis] = place[axis] > 0 ? rank - stride : MPI_PROC_NULL;
            neighbours_[2 * axis + 1] = place[axis] + 1 < grid[axis] ? rank + stride : MPI_PROC_NULL;
        }
        cells_.resize((box_.shape[0] + 2) * (box_.shape[1] + 2));
        for_each_cell([&](std::int64_t y, std::int64_t x) {
            const double dy = static_cast<double>(box_.origin[0] + y) / side - 0.4;
            const double dx = static_cast<double>(box_.origin[1] + x) / side - 0.6;
            cells_[at(y, x)] = 100 * std::exp(-80 * (dy * dy + dx * dx));
        });
    }

    [[nodiscard]] const array::Box& box() const { return box_; }
    [[nodiscard]] const std::vector<double>& cells() const { return cells_; }

    void exchange(MPI_Comm job, trace::LogWriter& log) {
        const State state(log, "exchange");
        for (int side = 0; side < 4; ++side) {
            const int to = neighbours_[side];
            const int from = neighbours_[side ^ 1];
            const auto length = static_cast<int>(box_.shape[1 - side / 2]);
            const std::int64_t bytes = length * std::int64_t{sizeof(double)};
            std::vector<double> edge(length);
            for (int along = 0; along < length; ++along) {
                edge[along] = cells_[on_side(side, 0, along)];
            }
            if (to != MPI_PROC_NULL) {
                log.thread().send(trace::now(), {to, side, bytes, trace::LogWriter::world()});
            }
            MPI_Sendrecv_replace(edge.data(), length, MPI_DOUBLE, to, side, from, side, job, MPI_STATUS_IGNORE);
            if (from != MPI_PROC_NULL) {
                log.thread().recv(trace::now(), {from, side, bytes, trace::LogWriter::world()});
                for (int along = 0; along < length; ++along) {
                    cells_[on_side(side ^ 1, 1, along)] = edge[along];
                }
            }
        }
    }

    // Returns the largest change.
    double diffuse(trace::LogWriter& log) {
        const State state(log, "diffuse");
        const std::vector<double> old = cells_;
        double largest = 0;
        for_each_cell([&](std::int64_t y, std::int64_t x) {
            const double around = old[at(y - 1, x)] + old[at(y + 1, x)] + old[at(y, x - 1)] + old[at(y, x + 1)];
            const double change = 0.2 * (around - 4 * old[at(y, x)]);
            cells_[at(y, x)] += change;
            largest = std::max(largest, std::abs(change));
        });
        return largest;
    }

private:
    [[nodiscard]] std::size_t at(std::int64_t y, std::int64_t x) const { return (y + 1) * (box_.shape[1] + 2) + x + 1; }

    // Sides are low y, high y, low x, high x. `outward` is 0 for our own edge, and 1 for the ghost cells beyond it.
    [[nodiscard]] std::size_t on_side(int side, int outward, int along) const {
        const std::int64_t across = side % 2 == 0 ? -outward : box_.shape[side / 2] - 1 + outward;
        return side < 2 ? at(across, along) : at(along, across);
    }

    template <class Visit>
    void for_each_cell(const Visit& visit) const {
        for (std::int64_t y = 0; y < box_.shape[0]; ++y) {
            for (std::int64_t x = 0; x < box_.shape[1]; ++x) {
                visit(y, x);
            }
        }
    }

    array::Box box_;
    std::array<int, 4> neighbours_{};
    std::vector<double> cells_;
};

double largest_of_all(MPI_Comm job, trace::LogWriter& log, double value) {
    const trace::Time begin = trace::now();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, job);
    log.thread().collective(trace::now(), log.name("MPI_Allreduce"),
                            {.operation = trace::Operation::allreduce,
                             .begin = begin,
                             .bytes = sizeof value,
                             .communicator = trace::LogWriter::world()});
    return value;
}

void simulate(int side, int steps, int steps_per_dump) {
    const muster::mpi::Staging staging(muster::mpi::Staging::Role::writer);
    MPI_Comm job = staging.communicator();
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(job, &rank);
    MPI_Comm_size(job, &ranks);
    if (side < ranks || steps_per_dump < 1) {
        throw std::invalid_argument("a side needs a cell for each rank, and a dump at least one step");
    }
    trace::LogWriter log("log." + std::to_string(rank) + ".mtr", {.rank = rank, .job_size = ranks});
    array::Writer dump = staging.has_partners()
                             ? staging.open_writer()
                             : array::Writer("dump." + std::to_string(rank) + ".mar", {.rank = rank, .writers = ranks});
    const array::VariableId temperature = dump.define({.name = "T",
                                                       .type = array::type_of<double>(),
                                                       .shape = {side, side},
                                                       .axis_names = {"y", "x"},
                                                       .attributes = {array::Attribute::text("units", "degC")}});
    const array::VariableId residual = dump.define({.name = "residual", .type = array::type_of<double>()});

    muster::mpi::measure_clock(job, log);
    Plate plate(side, rank, ranks);
    for (int step = 1; step <= steps; ++step) {
        const State whole_step(log, "step");
        plate.exchange(job, log);
        const double change = plate.diffuse(log);
        if (step % steps_per_dump == 0) {
            const double largest = largest_of_all(job, log, change);
            log.thread().counter(trace::now(), log.name("residual"), largest);
            const State dumping(log, "dump");
            dump.begin_step(step);
            dump.put(temperature, plate.box(), plate.cells(), {1, 1});
            dump.put_scalar(residual, largest);
            dump.end_step();
        }
    }
    dump.close();
    muster::mpi::measure_clock(job, log);
    muster::mpi::merge_logs(job, log, "heat.mtr");
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    try {
        const auto argument = [&](int place, int otherwise) {
            return place < argc ? std::stoi(argv[place]) : otherwise;
        };
        simulate(argument(1, 128), argument(2, 200), argument(3, 50));
    } catch (const std::exception& error) {
        std::cerr << "heat: " << error.what() << '\n';
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    MPI_Finalize();
}
