#include <muster/formats/array/adios/helper/open_set.hpp>

#include <muster/formats/array/adios/helper/watch.hpp>
#include <muster/formats/array/adios/histories.hpp>

#include <adios2.h>
#include <unistd.h>

#include <numeric>
#include <optional>

namespace muster::formats::adios {
namespace {

using protocol::Numbers;
using protocol::Request;

template <class T>
constexpr bool is_string = std::is_same_v<T, std::string>;

// Calls `action` with a value of the type that ADIOS2 calls `name`. False if it is none of them.
template <class Action>
bool with_type(const std::string& name, const Action& action) {
    const std::tuple<char, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                     std::uint32_t, std::uint64_t, float, double, long double, std::complex<float>,
                     std::complex<double>, std::string>
        types;
    const auto attempt = [&]<class T>(const T& type) { return name == adios2::GetType<T>() && (action(type), true); };
    return std::apply([&](const auto&... type) { return (attempt(type) || ...); }, types);
}

template <class T>
array::ElementType element_type() {
    if constexpr (is_string<T>) {
        return array::string_type;
    } else {
        return array::type_of<std::conditional_t<std::is_same_v<T, char>, std::int8_t, T>>();
    }
}

template <class T>
std::string bytes_of(const T& value) {
    if constexpr (is_string<T>) {
        return value;
    } else {
        return {reinterpret_cast<const char*>(&value), sizeof value};
    }
}

Numbers numbers(const adios2::Dims& list) { return {list.begin(), list.end()}; }
adios2::Dims dims(const Numbers& list) { return {list.begin(), list.end()}; }

std::size_t cells_in(const Numbers& count) {
    return std::accumulate(count.begin(), count.end(), std::size_t{1}, std::multiplies());
}

bool file_holds(int descriptor, std::uint64_t offset, std::string_view expected) {
    std::string found(expected.size(), '\0');
    return ::pread(descriptor, found.data(), found.size(), static_cast<off_t>(offset)) == std::ssize(found) &&
           found == expected;
}

template <class T>
class TypedVariable {
public:
    TypedVariable(adios2::Engine& engine, adios2::Variable<T> variable, int version)
        : engine_(&engine), variable_(variable), version_(version) {}

    protocol::Variable describe() {
        protocol::Variable described{.name = variable_.Name(),
                                     .type = element_type<T>(),
                                     .local = variable_.ShapeID() == adios2::ShapeID::LocalArray,
                                     .steps = numbers(engine_->GetAbsoluteSteps(variable_))};
        if (!described.steps.empty() && !is_scalar()) {
            const auto first = infos(described.steps.front(), 0);
            described.axes = first.empty() ? variable_.Shape().size() : first.front().Count.size();
        }
        return described;
    }

    std::string answer(const Request& request) {
        variable_.SetStepSelection({request.step_position, 1});
        if (request.question == protocol::Question::blocks) {
            return encoded(blocks(request));
        }
        if constexpr (is_string<T>) {
            throw std::invalid_argument("strings are not stored in blocks");
        } else {
            return request.question == protocol::Question::locate ? encoded(locate(request)) : decode(request);
        }
    }

private:
    using Info = typename adios2::Variable<T>::Info;

    [[nodiscard]] bool is_scalar() const { return variable_.ShapeID() == adios2::ShapeID::GlobalValue; }

    // Only BP5 counts here over the variable's own steps.
    std::vector<Info> infos(std::int64_t step, std::int64_t position) {
        return engine_->BlocksInfo(variable_, version_ == 5 ? position : step);
    }

    protocol::Blocks blocks(const Request& request) {
        protocol::Blocks found;
        const bool is_global = !is_scalar() && variable_.ShapeID() != adios2::ShapeID::LocalArray;
        if (is_global && version_ == 5) {
            found.shape = numbers(variable_.Shape(request.step_position));
        }
        for (const Info& info : infos(request.step, request.step_position)) {
            protocol::Block& block = found.blocks.emplace_back();
            found.reversed = info.IsReverseDims;
            block.writer = info.WriterID;
            if (!is_scalar()) {
                block.count = numbers(info.Count);
                block.start = is_global ? numbers(info.Start) : Numbers(info.Count.size(), 0);
            }
            block.is_value = is_scalar() || is_string<T> || (info.IsValue && version_ != 5);
            if (block.is_value) {
                block.elements = bytes_of(value_of(info));
            } else if constexpr (std::is_arithmetic_v<T>) {
                block.elements = info.Min <= info.Max ? bytes_of(info.Min) + bytes_of(info.Max) : "";
            }
        }
        return found;
    }

    T value_of(const Info& info) {
        T value = info.Value;
        if (version_ == 5 && !is_scalar()) {
            variable_.SetSelection({info.Start, info.Count});
            engine_->Get(variable_, &value, adios2::Mode::Sync);
        }
        return value;
    }

    // The library does not say where a block lies, but that shows when it fetches the first cell and the last.
    protocol::Location locate(const Request& request) {
        const std::uint64_t size = cells_in(request.count) * sizeof(T);
        adios2::Dims last = dims(request.start);
        for (std::size_t axis = 0; axis < last.size(); ++axis) {
            last[axis] += request.count[axis] - 1;
        }
        const std::optional<FileRead> first = find_cell(request, dims(request.start), 0, size);
        const std::optional<FileRead> again = first ? find_cell(request, last, size - sizeof(T), size) : std::nullopt;
        if (!again || again->descriptor != first->descriptor || again->offset != first->offset) {
            return {};
        }
        return {.file = path_of(first->descriptor), .offset = first->offset};
    }

    // Where the block must be, if the cell was fetched from `place` bytes into it.
    std::optional<FileRead> find_cell(const Request& request, const adios2::Dims& cell, std::uint64_t place,
                                      std::uint64_t size) {
        if (request.block >= 0) {
            variable_.SetBlockSelection(request.block);
        }
        variable_.SetSelection({cell, adios2::Dims(cell.size(), 1)});
        T value{};
        const std::vector<FileRead> reads = reads_during([&] { engine_->Get(variable_, &value, adios2::Mode::Sync); });
        if (reads.size() != 1 || (reads[0].size != sizeof(T) && reads[0].size != size)) {
            return std::nullopt;
        }
        const FileRead block{reads[0].descriptor, reads[0].offset - (reads[0].size == size ? 0 : place), size};
        return file_holds(block.descriptor, block.offset + place, bytes_of(value)) ? std::optional(block)
                                                                                   : std::nullopt;
    }

    std::string decode(const Request& request) {
        if (request.block >= 0) {
            variable_.SetBlockSelection(request.block);
        }
        if (request.block < 0 || variable_.ShapeID() == adios2::ShapeID::LocalArray) {
            variable_.SetSelection({dims(request.start), dims(request.count)});
        }
        std::string elements(cells_in(request.count) * sizeof(T), '\0');
        engine_->Get(variable_, reinterpret_cast<T*>(elements.data()), adios2::Mode::Sync);
        return elements;
    }

    adios2::Engine* engine_;
    adios2::Variable<T> variable_;
    int version_;
};

adios2::Engine open(adios2::IO& io, const std::string& path, int version, adios2::Mode mode) {
    io.SetEngine("BP" + std::to_string(version));
    io.SetParameters({{"Threads", "1"}, {"MetadataThreads", "1"}, {"OpenTimeoutSecs", "0"}});
    // When it flattens steps itself, it fetches blocks from the wrong one.
    io.SetParameter("IgnoreFlattenSteps", "true");
    return io.Open(path, mode);
}

// The names of those whose types muster lacks go to `unreadable`.
std::vector<protocol::Attribute> attributes_in(adios2::IO& io, std::vector<std::string>& unreadable) {
    std::vector<protocol::Attribute> found;
    for (const auto& entry : io.AvailableAttributes()) {
        const auto add = [&]<class T>(const T& /*type*/) {
            const adios2::Attribute<T> attribute = io.InquireAttribute<T>(entry.first);
            found.push_back({entry.first, element_type<T>(), !attribute.IsValue()});
            for (const T& element : attribute.Data()) {
                found.back().elements.push_back(bytes_of(element));
            }
        };
        if (!with_type(io.AttributeType(entry.first), add)) {
            unreadable.push_back(entry.first);
        }
    }
    return found;
}

// Only a reader that goes step by step sees an attribute's earlier values.
std::vector<protocol::History> histories_in(const Request& request) {
    adios2::ADIOS adios;
    adios2::IO io = adios.DeclareIO("steps");
    adios2::Engine engine = open(io, request.path, request.version, adios2::Mode::Read);
    Histories histories;
    std::vector<std::string> unreadable;
    for (std::int64_t step = 0; step <= request.step; ++step) {
        if (engine.BeginStep(adios2::StepMode::Read, 0) != adios2::StepStatus::OK) {
            throw std::runtime_error("it does not find step " + std::to_string(step));
        }
        for (protocol::Attribute& attribute : attributes_in(io, unreadable)) {
            attribute.step = step;
            histories.add(std::move(attribute));
        }
        engine.EndStep();
        // So that the next step lists only those that it sets.
        io.RemoveAllAttributes();
    }
    engine.Close();
    return histories.of_the_changed();
}

}  // namespace

struct OpenSet::Library {
    adios2::ADIOS adios;
    adios2::IO io = adios.DeclareIO("muster");
    adios2::Engine engine;
    int version = 0;

    template <class Action>
    bool with_variable(const std::string& name, const Action& action) {
        return with_type(io.VariableType(name), [&]<class T>(const T& /*type*/) {
            action(TypedVariable<T>(engine, io.InquireVariable<T>(name), version));
        });
    }

    protocol::Listing survey(const Request& request) {
        protocol::Listing found{.steps = static_cast<std::int64_t>(engine.Steps())};
        for (const auto& entry : io.AvailableVariables(true)) {
            if (!with_variable(entry.first, [&](auto variable) { found.variables.push_back(variable.describe()); })) {
                found.unreadable.push_back(entry.first);
            }
        }
        found.attributes = attributes_in(io, found.unreadable);
        if (request.step > 0) {
            found.histories = histories_in(request);
        }
        return found;
    }
};

OpenSet::OpenSet(const std::string& path, int version) : library_(std::make_unique<Library>()) {
    library_->version = version;
    library_->engine = open(library_->io, path, version, adios2::Mode::ReadRandomAccess);
}

OpenSet::~OpenSet() { library_->engine.Close(); }

std::string OpenSet::answer(const Request& request) {
    if (request.question == protocol::Question::survey) {
        return encoded(library_->survey(request));
    }
    std::string answer;
    if (!library_->with_variable(request.variable, [&](auto variable) { answer = variable.answer(request); })) {
        throw std::invalid_argument("the variable is no longer there");
    }
    return answer;
}

}  // namespace muster::formats::adios
