#include <muster/trace/analysis/waits/kernel_scan.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/trace/analysis/rank_order.hpp>
#include <muster/trace/open_states.hpp>

#include <map>

namespace muster::trace::waits {
namespace {

// As NCCL's kernels and PyTorch's attribute "Collective name" spell them.
Operation operation_in(std::string_view text) {
    using enum Operation;
    std::string letters = lower_case(text.substr(0, text.find('(')));
    std::erase(letters, '_');
    for (const auto& [word, operation] : {std::pair("allreduce", allreduce),
                                          {"allgather", allgather},
                                          {"reducescatter", reduce_scatter},
                                          {"barrier", barrier},
                                          {"alltoall", alltoall},
                                          {"broadcast", broadcast},
                                          {"reduce", reduce}}) {
        if (letters.find(word) != std::string::npos) {
            return operation;
        }
    }
    return other;
}

// A line shows one thing at a time. So of all that runs on a rank, it shows what comes last in this order.
enum class Layer : std::uint8_t { annotation, transfer, compute, communication };

struct Device {
    std::optional<LineId> line;
    Time since = 0;
    /// By layer, and then in the order of their starts.
    std::map<std::pair<Layer, std::uint64_t>, ActivityId> running;
};

class KernelScan {
public:
    KernelScan(const Trace& trace, const GpuNames& names, History& history, Collectives& collectives)
        : definitions_(&trace.definitions()),
          names_(&names),
          history_(&history),
          collectives_(&collectives),
          open_quota_(quota_for_listing(trace.context())),
          group_quota_(trace.context()) {}

    void add(const Slice& slice) {
        for_each_in_rank_order(slice, [&](std::size_t run, std::span<const Event> events) {
            std::ranges::for_each(events, [&](const Event& event) { add(slice.runs[run].location, slice, event); });
        });
        open_quota_.require(open_.weight());
    }

private:
    // While a GPU is idle, the program's own annotations tell what it waits for, such as a data loader.
    [[nodiscard]] std::optional<Layer> layer_of(Location location, NameId id) const {
        const Name& name = definitions_->names[id];
        switch (names_->of(location, id)) {
            case GpuWork::communication:
                return Layer::communication;
            case GpuWork::compute:
                return Layer::compute;
            case GpuWork::transfer:
                return Layer::transfer;
            default:
                return name.category == "user_annotation" && !name.text.starts_with("ProfilerStep#")
                           ? std::optional(Layer::annotation)
                           : std::nullopt;
        }
    }

    void add(Location location, const Slice& slice, const Event& event) {
        const std::optional<Layer> layer = event.kind() <= Kind::leave ? layer_of(location, event.name) : std::nullopt;
        if (!layer) {
            return;
        }
        Device& device = devices_[location.rank];
        Line& line = pass_time(device, location, event.time);
        StateStack& stack = open_.of(location);
        if (event.kind() == Kind::enter) {
            const ByteView attributes = *layer == Layer::communication ? slice.attributes(event) : ByteView();
            stack.enter({.start = event.time, .name = event.name, .attributes = Bytes(attributes), .tag = ++starts_});
            device.running[{*layer, starts_}] = history_->activities.of(event.name);
        } else if (const std::optional<std::size_t> position = stack.find(event.name)) {
            const OpenState state = stack.remove(*position);
            device.running.erase({*layer, state.tag});
            if (*layer == Layer::communication) {
                line.location = std::exchange(line.communicates, true) ? line.location : location;
                add_kernel(location.rank, *device.line, state, event.time);
            }
        }
    }

    Line& pass_time(Device& device, Location location, Time now) {
        if (!device.line) {
            device.line = history_->add_line(location);
            history_->lines.back().begin = device.since = now;
            history_->lines.back().is_gpu = true;
        }
        Line& line = history_->lines[*device.line];
        const auto shown = device.running.rbegin();
        const bool is_idle = device.running.empty();
        line.add(std::exchange(device.since, now), now, is_idle ? Activities::idle_gpu : shown->second,
                 !is_idle && shown->first.first == Layer::communication);
        line.end = now;
        return line;
    }

    void add_kernel(Rank rank, LineId line, const OpenState& kernel, Time end) {
        Member member{.number = unnumbered,
                      .call = {kernel.start, end, line, history_->activities.of(kernel.name)},
                      .posting = {kernel.start, line},
                      .rank = rank,
                      .operation = operation_in(definitions_->names[kernel.name].text),
                      .is_guessed = true,
                      .is_kernel = true};
        std::string group;
        std::optional<std::int64_t> number;
        for (AttributeReader reader(kernel.attributes); reader.next();) {
            const auto* text = std::get_if<std::string_view>(&reader.value());
            if (text != nullptr && reader.key() == "Collective name") {
                member.operation = operation_in(*text);
            } else if (text != nullptr &&
                       (reader.key() == "Process Group Name" || reader.key() == "Process Group Ranks")) {
                group += *text;
            } else if (const auto* own = std::get_if<std::int64_t>(&reader.value());
                       own != nullptr && reader.key() == "Seq") {
                number = *own;
            }
        }
        // Sends and receives are counted by each rank for itself.
        member.number = number >= 0 && member.operation != Operation::other ? *number : unnumbered;
        member.series = static_cast<std::uint32_t>(member.operation);
        const auto [entry, is_new] = groups_.try_emplace(group, groups_.size());
        if (is_new) {
            group_quota_.add(Name{.text = group});
        }
        member.group = entry->second;
        collectives_->add(member);
    }

    const Definitions* definitions_;
    const GpuNames* names_;
    History* history_;
    Collectives* collectives_;
    OpenStates open_;
    Quota open_quota_;
    NameQuota group_quota_;
    std::map<Rank, Device> devices_;
    std::map<std::string, std::uint32_t> groups_;
    std::uint64_t starts_ = 0;
};

}  // namespace

void scan_kernels(const Trace& trace, const GpuNames& names, History& history, Collectives& collectives) {
    KernelScan scan(trace, names, history, collectives);
    for_each_slice(trace.context(), *trace.read(), [&](const Slice& slice) { scan.add(slice); }, trace.event_count());
}

}  // namespace muster::trace::waits
