#include <muster/record/helper/log.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/native/amended_copy.hpp>
#include <muster/trace/recorded.hpp>
#include <muster/trace/runs.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <fstream>

namespace muster::record {
namespace {

namespace journal = trace::journal;

constexpr int level = 1;
// Each is a definition, which this process and every reader keep.
constexpr std::size_t most_communicators = 1'000'000;

// The largest entry is a communicator's, with four bytes for each rank.
std::uint64_t capacity_for(trace::Rank job_size) {
    return std::bit_ceil(std::max(std::uint64_t{1} << 19U, 16 * static_cast<std::uint64_t>(job_size)));
}

// Of one rank only, since the others' may differ.
void add_job(trace::Attributes& attributes, std::int64_t process) {
    trace::Attributes words;
    std::ifstream command(fmt::format("/proc/{}/cmdline", process));
    for (std::string word; std::getline(command, word, '\0');) {
        words.add("", std::string_view(word));
    }
    attributes.add(trace::recorded::command_key, trace::NestedAttributes{.is_list = true, .bytes = words});
    for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "JOB_ID"}) {
        if (const char* const id = std::getenv(name)) {  // NOLINT(concurrency-mt-unsafe): there is one thread.
            attributes.add(trace::recorded::job_key, std::string_view(id));
            break;
        }
    }
}

trace::Definitions& begin_definitions(trace::Definitions& definitions, const Membership& own) {
    trace::Attributes attributes;
    attributes.add(trace::run_key, std::string_view(fmt::format("{:x}.{}", own.run[0], own.run[1])));
    if (own.rank == 0) {
        add_job(attributes, own.process);
    }
    definitions.attributes = Bytes(attributes.bytes());
    definitions.job_size = own.job_size;
    definitions.communicators.push_back({.key = "world", .members = trace::RankList::world(own.job_size)});
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    definitions.locations.push_back({.location = {.rank = own.rank}, .host = host.data()});
    return definitions;
}

}  // namespace

Log::Log(std::string path, const Membership& membership)
    : path_(std::move(path)),
      membership_(membership),
      output_(OutputFile::live(path_, Overwrite::no)),
      writer_(output_, false, level),
      decoder_(begin_definitions(writer_.definitions(), membership), {}, {}),
      journal_path_(journal::path_beside(path_)),
      capacity_(capacity_for(membership.job_size)),
      journal_size_(journal::Header::size + capacity_) {
    open_journal();
    *header_ = {.magic = journal::magic, .file_id = writer_.file_id(), .capacity = capacity_};
    drain();
}

Log::~Log() { ::unlink(journal_path_.c_str()); }

// With all its blocks written, since a full disk would otherwise end the rank with SIGBUS.
bool Log::map_journal(int number) {
    journal_ = Descriptor(number, journal_path_);
    journal_number_ = number;
    void* const memory = number < 0 || ::posix_fallocate(number, 0, static_cast<off_t>(journal_size_)) != 0
                             ? MAP_FAILED
                             : ::mmap(nullptr, journal_size_, PROT_READ | PROT_WRITE, MAP_SHARED, number, 0);
    header_ = static_cast<journal::Header*>(memory);
    return memory != MAP_FAILED;
}

void Log::open_journal() {
    ::unlink(journal_path_.c_str());
    if (map_journal(::open(journal_path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) {
        return;
    }
    // Some network file systems map no files. This process still outlives a rank that crashes.
    ::unlink(journal_path_.c_str());
    if (!map_journal(::memfd_create("journal", MFD_CLOEXEC))) {
        fail(Fault::io, "{}: cannot make a journal of {} bytes", path_, journal_size_);
    }
}

void Log::decode_up_to(journal::Position end) {
    if (end - tail_ > capacity_) {
        fail(Fault::damaged, "{}: the program has written over its journal", path_);
    }
    const ByteView ring(reinterpret_cast<const std::uint8_t*>(header_) + journal::Header::size, capacity_);
    decode_at(journal_path_, journal::Header::size + tail_ % capacity_,
              [&] { decoder_.decode(journal::entries_between(ring, tail_, end, joined_), tail_, capacity_); });
    tail_ = end;
}

void Log::write_blocks() {
    writer_.write_definitions();
    for (const trace::ClockPoint point : std::exchange(decoder_.clocks, {})) {
        writer_.write_clock(membership_.rank, point);
    }
    decoder_.take_blocks([this](const trace::Slice& events) {
        for (const trace::native::PreparedBlock& block : trace::native::prepare_blocks(events, false, level)) {
            writer_.write(block);
        }
    });
    output_.flush();
}

void Log::set_mark() {
    Bytes sites;
    for (; saved_sites_ < decoder_.sites.size(); ++saved_sites_) {
        put_blob(sites, decoder_.sites[saved_sites_]);
    }
    journal_.write_at(std::exchange(journal_size_, journal_size_ + sites.size()), sites);
    const trace::Definitions& definitions = writer_.definitions();
    const std::uint64_t count = header_->mark_count + 1;
    header_->marks.at(count % 2) = {.tail = tail_,
                                    .log_size = output_.position(),
                                    .names = static_cast<std::uint32_t>(definitions.names.size()),
                                    .communicators = static_cast<std::uint32_t>(definitions.communicators.size()),
                                    .sites = static_cast<std::uint32_t>(saved_sites_),
                                    .threads = static_cast<std::uint32_t>(definitions.locations.size())};
    journal::release(header_->mark_count, count);
    journal::release(header_->tail, tail_);
}

void Log::drain() {
    journal::release(header_->alive, raw_time() + membership_.epoch);
    // In this order, so that an entry which is there is known to be held.
    const journal::Position head = journal::acquire(header_->head);
    const journal::Position end = std::min(head, journal::acquire(header_->held));
    if (end != tail_ || header_->mark_count == 0) {
        decode_up_to(end);
        write_blocks();
        set_mark();
    }
    if (writer_.definitions().communicators.size() > most_communicators) {
        fail(Fault::usage, "{}: the program has made more than {} communicators", path_, most_communicators);
    }
}

void Log::finish() {
    decode_up_to(journal::acquire(header_->head));
    end(true);
}

void Log::abandon() {
    header_->alive = raw_time() + membership_.epoch;
    decode_up_to(journal::acquire(header_->head));
    decoder_.add_end(*header_, false);
    end(false);
}

void Log::end(bool is_finished) {
    write_blocks();
    ::unlink(journal_path_.c_str());
    const std::uint64_t size = output_.position();
    const trace::Definitions definitions = decoder_.overdue.empty() ? trace::Definitions() : writer_.definitions();
    if (is_finished) {
        writer_.finish();
    }
    output_.commit();
    if (decoder_.overdue.empty()) {
        return;
    }
    OutputFile output = OutputFile::atomic(path_, Overwrite::yes);
    trace::native::FileWriter copy(output, false, level);
    copy.definitions() = definitions;
    trace::native::copy_amended(path_, size, decoder_.overdue, copy);
    if (is_finished) {
        copy.finish();
    }
    output.commit();
}

}  // namespace muster::record
