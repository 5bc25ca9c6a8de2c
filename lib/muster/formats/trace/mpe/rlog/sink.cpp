#include <muster/formats/trace/mpe/rlog/sink.hpp>

#include <muster/formats/trace/mpe/rlog/arrow_maker.hpp>
#include <muster/formats/trace/mpe/writing.hpp>
#include <muster/trace/open_states.hpp>

#include <queue>

namespace muster::formats::rlog {
namespace {

using trace::Kind;

// Viewers find the colour of messages, and the logger's own state, under these ids.
constexpr std::int32_t arrow_id = 1499;
constexpr std::int32_t disk_id = 1500;

class RlogSink : public trace::Sink {
public:
    RlogSink(const Context& context, const trace::Definitions& definitions, OutputFile& output)
        : definitions_(&definitions),
          omissions_(context, output.name(), "RLOG"),
          file_(context, output),
          arrows_(context, definitions, file_, omissions_),
          quota_(trace::quota_for_following(context)) {
        for (const trace::LocationInfo& info : definitions.locations) {
            file_.add_rank(info.location.rank);
            omissions_.drop("threads other than 0", info.location.thread == 0 ? 0 : 1);
        }
        define_states();
    }

    Commit prepare(trace::SlicePointer slice) override {
        return in_time_order(std::move(slice), [this](const Occurrence& event) { write(event); });
    }

    void finish() override {
        close_open_states();
        arrows_.finish();
        if (has_nameless_states_) {
            file_.add_state(ids_[0], *rgb_text("gray"), "");
        }
        file_.write();
        omissions_.report();
    }

private:
    struct OpenStates {
        explicit OpenStates(std::uint64_t& weight) : stack(weight) {}

        /// The tags are the levels.
        trace::StateStack stack;
        /// States that do not nest leave gaps. Filling the lowest keeps each level free of overlaps.
        std::priority_queue<std::int32_t, std::vector<std::int32_t>, std::greater<>> free_levels;
    };
    void define_states() {
        std::int32_t next = 0;
        bool has_arrow = false;
        for (const trace::Name& name : definitions_->names) {
            const bool is_plain = name.category.empty();
            if (is_plain && (name.text == "Arrow" || name.text == "RLOG_DISK")) {
                ids_.push_back(name.text == "Arrow" ? arrow_id : disk_id);
            } else {
                next = next == arrow_id ? disk_id + 1 : next;
                ids_.push_back(next++);
            }
            has_arrow = has_arrow || ids_.back() == arrow_id;
            const std::string_view text = mpe::fitted(name.text, name_size);
            is_cut_.push_back(text != name.text);
            omissions_.drop("the ends of long names", is_cut_.back() ? 1 : 0);
            const std::optional<std::string> colour = rgb_text(name.colour);
            omissions_.drop("colours that muster knows no numbers for", colour || name.colour.empty() ? 0 : 1);
            if (ids_.size() > 1) {
                file_.add_state(ids_.back(), colour ? *colour : *rgb_text(mpe::default_colour(ids_.size())), text);
            }
        }
        if (!has_arrow) {
            file_.add_state(arrow_id, *rgb_text("white"), "Arrow");
        }
    }

    void write(const Occurrence& event) {
        last_time_ = event.time;
        if (event.location.thread != 0) {
            alter(omissions_, mpe::other_threads, event);
            return;
        }
        if (event.kind == Kind::enter) {
            enter(event);
        } else if (event.kind == Kind::leave) {
            leave(event);
        } else if (is_message(event.kind)) {
            arrows_.add(event);
        } else {
            leave_out(omissions_, event);
            return;
        }
        if (!event.attributes.empty()) {
            omissions_.drop("the attributes of events");
        }
    }

    OpenStates& states_of(trace::Rank rank) {
        const auto [entry, is_new] = open_.try_emplace(rank, open_weight_);
        if (is_new) {
            file_.add_rank(rank);
        }
        return entry->second;
    }

    void enter(const Occurrence& event) {
        if (is_cut_[event.name]) {
            alter(omissions_, {.what = "names of more than 39 bytes", .remedy = "cut short"}, event);
        }
        has_nameless_states_ = has_nameless_states_ || event.name == 0;
        OpenStates& open = states_of(event.location.rank);
        auto level = static_cast<std::int32_t>(open.stack.states().size());
        if (!open.free_levels.empty()) {
            level = open.free_levels.top();
            open.free_levels.pop();
        }
        mpe::check_seconds(event, omissions_);
        open.stack.enter({.start = event.time, .name = event.name, .tag = static_cast<std::uint64_t>(level)});
        if (open_weight_ > most_open_) [[unlikely]] {
            most_open_ = open_weight_;
            quota_.require(most_open_);
        }
    }

    void leave(const Occurrence& event) {
        OpenStates& open = states_of(event.location.rank);
        const std::optional<std::size_t> position = open.stack.find(event.name);
        if (!position) {
            alter(omissions_, {.what = "leaves that close no state"}, event);
            return;
        }
        const trace::OpenState state = open.stack.remove(*position);
        const auto level = static_cast<std::int32_t>(state.tag);
        open.free_levels.push(level);
        file_.add_event(event.location.rank, ids_[event.name], level, mpe::seconds_of(state.start),
                        mpe::seconds_of(event, omissions_));
    }

    // A state that is never closed ends with the trace.
    void close_open_states() {
        for (auto& [rank, open] : open_) {
            omissions_.drop("open ends of states, which now end with the trace", open.stack.states().size());
            while (!open.stack.states().empty()) {
                leave({{.rank = rank},
                       last_time_,
                       Kind::leave,
                       open.stack.states().back().name,
                       trace::Slice::no_detail});
            }
        }
    }

    const trace::Definitions* definitions_;
    Omissions omissions_;
    FileBuilder file_;
    ArrowMaker arrows_;
    Quota quota_;
    std::uint64_t open_weight_ = 0;
    std::uint64_t most_open_ = 0;
    /// Both by name.
    std::vector<std::int32_t> ids_;
    std::vector<bool> is_cut_;
    bool has_nameless_states_ = false;
    trace::Time last_time_ = 0;
    std::unordered_map<trace::Rank, OpenStates> open_;
};

}  // namespace

std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                         OutputFile& output) {
    return std::make_unique<RlogSink>(context, definitions, output);
}

}  // namespace muster::formats::rlog
