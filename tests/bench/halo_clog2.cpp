// Per-rank CLOG2 files, laid out as MPE2 writes them on a little-endian machine.

#include "halo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace bench {
namespace {

constexpr std::size_t preamble_size = 1024;
constexpr std::size_t block_size = 65536;
constexpr int first_event = 600;

class RankFile {
public:
    RankFile(int rank, int ranks) : rank_(rank), ranks_(ranks), bytes_(preamble_size, '\0') {}

    // Starts a record; `field` fills in its body.
    void record(double time, int type, std::size_t size) {
        const std::size_t used = (bytes_.size() - preamble_size) % block_size;
        if (type > 1 && used + size + 24 >= block_size) {
            record(time, 1, block_size - used);
        }
        start_ = bytes_.size();
        bytes_.resize(start_ + size);
        field(0, time);
        field(12, rank_);
        field(20, type);
    }
    template <class T>
    void field(std::size_t offset, T value) {
        std::memcpy(&bytes_[start_ + offset], &value, sizeof value);
    }
    void text(std::size_t offset, const std::string& value) { value.copy(&bytes_[start_ + offset], value.size()); }

    void save(const std::string& path) {
        record(1e8, 0, block_size - (bytes_.size() - preamble_size) % block_size);
        std::string preamble = fmt::format(
            "CLOG-02.44|is_big_endian=|FALSE|is_finalzed=|FALSE|block_size=|{}|num_buffered_blocks=|128|"
            "max_comm_world_size=|{}|max_thread_count=|1|known_eventID_start=|0|user_eventID_start=|600|"
            "known_solo_eventID_start=|-10|user_solo_eventID_start=|5000|known_stateID_count=|300|"
            "user_stateID_count=|100|known_solo_eventID_count=|10|user_solo_eventID_count=|100|"
            "commtable_fptr=|0|1073741824|{}|",
            block_size, ranks_, bytes_.size());
        std::ranges::replace(preamble, '|', '\0');
        bytes_.replace(0, preamble.size(), preamble);
        start_ = bytes_.size();
        bytes_.resize(start_ + 44);
        field(0, 1);
        field(40, 1);
        std::ofstream file(path, std::ios::binary);
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file << bytes_ << std::flush;
    }

private:
    int rank_;
    int ranks_;
    std::string bytes_;
    std::size_t start_ = 0;
};

void add_event(RankFile& file, const HaloEvent& event) {
    using Kind = HaloEvent::Kind;
    const double time = static_cast<double>(event.time) * 1e-9;
    if (event.kind == Kind::enter || event.kind == Kind::leave) {
        file.record(time, 5, 32);
        file.field(24, first_event + 2 * event.name + (event.kind == Kind::leave ? 1 : 0));
    } else if (event.kind != Kind::collective) {  // MPE logs a collective as a state alone.
        file.record(time, 7, 48);
        file.field(24, event.kind == Kind::send ? -101 : -102);
        file.field(28, -999999999);
        file.field(32, event.peer);
        file.field(36, event.tag);
        file.field(40, event.bytes);
    }
}

}  // namespace

void write_clog2(const Halo& halo, const std::string& folder) {
    for (int rank = 0; rank < halo.ranks; ++rank) {
        RankFile file(rank, halo.ranks);
        file.record(0, 11, 32);
        file.field(24, rank * 1.7e-6);
        file.record(0, 9, 72);
        file.field(32, rank);
        file.field(36, rank);
        for (const HaloEvent& event : halo.events_of(rank)) {
            add_event(file, event);
        }
        int event = first_event;
        for (const std::string& name : rank == 0 ? Halo::names() : std::vector<std::string>()) {
            file.record(1e3, 2, 136);
            file.field(24, event / 2);
            file.field(28, event++);
            file.field(32, event++);
            file.text(40, "blue");
            file.text(64, name);
        }
        file.save(fmt::format("{}/clog2_bench_taskID={:06}", folder, rank));
    }
}

}  // namespace bench
