#include <muster/formats/trace/mpe/rlog/file_builder.hpp>

namespace muster::formats::rlog {
namespace {

constexpr std::uint64_t largest_section = INT32_MAX;
constexpr std::size_t listed_levels = 256;

[[noreturn]] void refuse_size(const OutputFile& output, const std::string& what) {
    throw Error(Fault::limit, fmt::format("{}: RLOG cannot hold {}: they pass 2 GiB", output.name(), what),
                "'muster trace extract' writes a part of the trace");
}

constexpr std::int64_t number_of(Section section) { return static_cast<std::int64_t>(section); }

}  // namespace

FileBuilder::FileBuilder(const Context& context, OutputFile& output)
    : output_(&output), store_(context), claim_(context), deep_events_(context) {}

void FileBuilder::add_state(std::int32_t id, std::string_view colour, std::string_view name) {
    std::uint8_t* state = states_.extend(state_size);
    std::fill_n(state, state_size, 0);
    store(state, id);
    std::ranges::copy(colour, state + 8);
    std::ranges::copy(name, state + 32);
    if (states_.size() > largest_section) {
        refuse_size(*output_, "the names");
    }
}

void FileBuilder::shelve(List& list) {
    if (const Bytes records = std::exchange(list.waiting, {}); !records.empty()) {
        list.stored_lists.emplace_back(store_.append(records).offset, records.size());
    }
}

std::uint8_t* FileBuilder::extend(List& list, std::size_t size) {
    // A list takes up to twice its size.
    waiting_ += size;
    if (!claim_.keeps(2 * waiting_)) {
        shelve(arrows_);
        for (auto& [rank, levels] : ranks_) {
            for (List& level : levels.lists) {
                shelve(level);
            }
        }
        waiting_ = size;
    }
    list.size += size;
    return list.waiting.extend(size);
}

void FileBuilder::add_event(trace::Rank rank, std::int32_t id, std::int32_t level, double start, double end) {
    Levels& levels = ranks_[rank];
    const auto place = static_cast<std::size_t>(level);
    if (place >= levels.count()) {
        levels.lists.resize(std::min(place + 1, listed_levels));
        levels.deep_counts.resize(place + 1 - levels.lists.size());
    }
    levels.event_bytes += event_size;
    if (levels.section_size() > largest_section) {
        refuse_size(*output_, fmt::format("the states of rank {}", rank));
    }
    const auto store_at = [&](std::uint8_t* event) {
        store(event, std::array<std::int32_t, 4>{rank, id, 0, level});
        store(event + 16, std::array{start, end});
    };
    if (place < listed_levels) [[likely]] {
        store_at(extend(levels.lists[place], event_size));
        return;
    }
    DeepEvent deep{.rank = rank, .level = level, .turn = deep_events_.size()};
    store_at(deep.record.data());
    deep_events_.add(deep);
    ++levels.deep_counts[place - listed_levels];
}

void FileBuilder::add_arrow(const Arrow& arrow) {
    if (arrows_.size + arrow_size > largest_section) {
        refuse_size(*output_, "the messages");
    }
    const std::int32_t is_left = arrow.received < arrow.sent ? 1 : 0;
    std::uint8_t* record = extend(arrows_, arrow_size);
    store(record, std::array<std::int32_t, 6>{arrow.sender, arrow.receiver, arrow.tag, arrow.length, is_left, 0});
    store(record + 24, std::array{std::min(arrow.sent, arrow.received), std::max(arrow.sent, arrow.received)});
}

void FileBuilder::write_numbers(std::initializer_list<std::int64_t> numbers) {
    Bytes bytes;
    for (const std::int64_t number : numbers) {
        put(bytes, static_cast<std::int32_t>(number));
    }
    output_->write(bytes);
}

void FileBuilder::write_list(const List& list) {
    for (const auto& [offset, size] : list.stored_lists) {
        store_.copy_to(*output_, {offset, size});
    }
    output_->write(list.waiting);
}

void FileBuilder::write() {
    std::vector<trace::Rank> ranks;
    ranks.reserve(ranks_.size());
    for (const auto& [rank, levels] : ranks_) {
        ranks.push_back(rank);
    }
    std::ranges::sort(ranks);
    write_numbers({number_of(Section::header), header_size, ranks.empty() ? 0 : ranks.front(),
                   ranks.empty() ? -1 : ranks.back()});
    write_numbers({number_of(Section::states), std::ssize(states_)});
    output_->write(states_);
    write_numbers({number_of(Section::arrows), static_cast<std::int64_t>(arrows_.size)});
    write_list(arrows_);
    const DeepEvent* deep = deep_events_.next();
    for (const trace::Rank rank : ranks) {
        const Levels& levels = ranks_[rank];
        write_numbers({number_of(Section::events), static_cast<std::int64_t>(levels.section_size()), rank,
                       static_cast<std::int64_t>(levels.count())});
        for (const List& level : levels.lists) {
            write_numbers({static_cast<std::int64_t>(level.size / event_size)});
        }
        for (const std::uint32_t count : levels.deep_counts) {
            write_numbers({count});
        }
        for (const List& level : levels.lists) {
            write_list(level);
        }
        for (; deep != nullptr && deep->rank == rank; deep = deep_events_.next()) {
            output_->write(deep->record);
        }
    }
}

}  // namespace muster::formats::rlog
