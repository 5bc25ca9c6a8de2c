// Wrote changing-*, struct-*, retyped-* and nul-*, and printed changing.tsv.
#include <adios2.h>

#include <functional>
#include <iostream>

using Step = std::function<void(adios2::IO&, adios2::Engine&, int)>;

// Each step has T = [step, 10].
void write(const std::string& name, int version, adios2::Mode mode, int first, int end, const Step& more) {
    adios2::ADIOS adios;
    adios2::IO io = adios.DeclareIO("io");
    io.SetEngine("BP" + std::to_string(version));
    io.SetParameters({{"StripeSize", "64"}, {"Profile", "Off"}});
    auto field = io.DefineVariable<double>("T", {2}, {0}, {2});
    adios2::Engine engine = io.Open(name + "-bp" + std::to_string(version) + ".bp", mode);
    for (int step = first; step < end; ++step) {
        engine.BeginStep();
        const double values[] = {1.0 * step, 10};
        engine.Put(field, values, adios2::Mode::Sync);
        more(io, engine, step);
        engine.EndStep();
    }
    engine.Close();
}

void change(adios2::IO& io, adios2::Engine&, int step) {
    const std::vector<int32_t> levels(step / 2 + 1, step / 2);
    const std::vector<std::string> phases{"spin-up", std::string(step + 1, 'x')};
    io.DefineAttribute<std::string>("title", "the same");
    io.DefineAttribute<double>("time", 0.125 + step, "", "/", true);
    io.DefineAttribute<int32_t>("levels", levels.data(), levels.size(), "T", "/", true);
    if (step > 0) {
        io.DefineAttribute<std::string>("run/phases", phases.data(), phases.size(), "", "/", true);
    }
}

int main() {
    using adios2::Mode;
    write("changing", 3, Mode::Write, 0, 3, change);
    for (int version : {4, 5}) {
        write("changing", version, Mode::Write, 0, 3, change);
        write("changing", version, Mode::Append, 3, 5, change);
    }
    write("retyped", 5, Mode::Write, 0, 1, [](adios2::IO& io, adios2::Engine& engine, int) {
        engine.Put(io.DefineVariable<int32_t>("U", {1}, {0}, {1}), 1, Mode::Sync);
        io.DefineAttribute<int32_t>("dt", 1);
    });
    write("retyped", 5, Mode::Append, 1, 2, [](adios2::IO& io, adios2::Engine& engine, int) {
        engine.Put(io.DefineVariable<float>("U", {1}, {0}, {1}), 1.5F, Mode::Sync);
    });
    write("nul", 4, Mode::Write, 0, 1, [](adios2::IO& io, adios2::Engine& engine, int) {
        engine.Put(io.DefineVariable<std::string>("word"), std::string("a\0b", 3), Mode::Sync);
        io.DefineAttribute<std::string>("note", std::string("c\0d", 3));
    });
    write("struct", 5, Mode::Write, 0, 1, [](adios2::IO& io, adios2::Engine& engine, int) {
        const int32_t pair[] = {1, 2};
        adios2::StructDefinition definition = io.DefineStruct("pair", sizeof pair);
        definition.AddField("a", 0, adios2::DataType::Int32, 2);
        adios2::VariableNT pairs = io.DefineStructVariable("my_pairs", definition, {1}, {0}, {1});
        engine.Put(pairs, static_cast<const void*>(pair), Mode::Sync);
    });

    adios2::ADIOS adios;
    adios2::IO io = adios.DeclareIO("in");
    adios2::Engine engine = io.Open("changing-bp5.bp", Mode::Read);
    for (; engine.BeginStep() == adios2::StepStatus::OK; engine.EndStep()) {
        for (auto& [name, details] : io.AvailableAttributes()) {
            std::cout << engine.CurrentStep() << '\t' << name << '\t' << details["Value"] << '\n';
        }
    }
    engine.Close();
}
