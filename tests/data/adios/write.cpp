// Wrote odd-*.bp: mpirun -n 5 ./write ENGINE PATH C|F
#include <adios2.h>
#include <mpi.h>

#include <numeric>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int world_rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    const size_t rank = world_rank;
    const bool fortran = argv[3][0] == 'F';
    const auto dims = [&](adios2::Dims list) { return fortran ? adios2::Dims(list.rbegin(), list.rend()) : list; };
    adios2::ADIOS adios(MPI_COMM_WORLD);
    adios2::IO io =
        adios.DeclareIO("io", fortran ? adios2::ArrayOrdering::ColumnMajor : adios2::ArrayOrdering::RowMajor);
    io.SetEngine(argv[1]);
    io.SetParameters({{"NumAggregators", "2"}, {"StripeSize", "64"}, {"Profile", "Off"}});

    auto late = io.DefineVariable<double>("late", dims({5, 2}), dims({rank, 0}), dims({1, 2}));
    auto packed = io.DefineVariable<float>("packed", dims({10, 40}), dims({2 * rank, 0}), dims({2, 40}));
    auto ghosts = io.DefineVariable<int32_t>("ghosts", {11}, {2 * rank}, {3});
    auto clash = io.DefineVariable<int32_t>("clash", {11}, {2 * rank}, {3});
    auto gappy = io.DefineVariable<float>("a.b[0]", {10}, {2 * rank}, {1});
    auto cloud = io.DefineVariable<int16_t>("cloud", {}, {}, dims({1, 3}));
    auto packed_cloud = io.DefineVariable<double>("packed_cloud", {}, {}, {30 + rank});
    auto wide = io.DefineVariable<long double>("wide", {5}, {rank}, {1});
    auto who = io.DefineVariable<int32_t>("who");
    auto host = io.DefineVariable<std::string>("host");
    auto names = io.DefineVariable<std::string>("names", {adios2::LocalValueDim});
    auto some = io.DefineVariable<int32_t>("some", {adios2::LocalValueDim});
    packed.AddOperation("bzip2");
    packed_cloud.AddOperation("bzip2");
    io.DefineAttribute<float>("_FillValue", -1, "a.b[0]");
    io.DefineAttribute<std::string>("nobody/units", "m");

    adios2::Engine engine = io.Open(argv[2], adios2::Mode::Write);
    const auto put = [&](auto variable, auto first) {
        std::vector<decltype(first)> values(variable.SelectionSize());
        std::iota(values.begin(), values.end(), first);
        engine.Put(variable, values.data(), adios2::Mode::Sync);
    };
    for (size_t step = 0; step < 4; ++step) {
        engine.BeginStep();
        if (step > 0) {
            const size_t width = step == 1 ? 2 : 3;
            late.SetShape(dims({5, width}));
            late.SetSelection({dims({rank, 0}), dims({1, width})});
            put(late, 100.0 * step + rank * width);
        }
        if (step % 2 == 1) {
            put(packed, 1000.0F * step + 80 * rank);
            engine.PerformDataWrite();
            put(packed_cloud, 1000.0 * step + 100 * rank);
            // Rank 1 has no block, rank 2 has two, and that of rank 4 is empty.
            for (size_t block = 0; block < (rank == 1 ? 0 : rank == 2 ? 2 : 1); ++block) {
                cloud.SetSelection({{}, dims({rank == 4 ? 0 : rank + 1, 3})});
                put(cloud, int16_t(1000 * step + 100 * rank + 50 * block));
            }
        }
        if (step == 2) {
            put(ghosts, int32_t(2 * rank));
            put(clash, int32_t(10 * rank));
            put(gappy, float(rank));
            put(wide, rank + 0.5L);
            engine.Put(names, std::string(rank + 1, 'n'));
            if (rank % 2 == 1) {
                engine.Put(who, int32_t(7 * rank));
                engine.Put(host, "node" + std::to_string(5 * rank));
                engine.Put(some, int32_t(11 * rank));
            }
        }
        engine.EndStep();
    }
    engine.Close();
    MPI_Finalize();
}
