#pragma once

#include <muster/record/orders.hpp>
#include <muster/trace/journal/decoder.hpp>
#include <muster/trace/native/file_writer.hpp>

namespace muster::record {

/// A rank's journal, and the log that is made of it.
class Log {
public:
    Log(std::string path, const Membership& membership);
    Log(const Log&) = delete;
    Log& operator=(const Log&) = delete;
    ~Log();

    /// For the rank to map.
    [[nodiscard]] int journal_descriptor() const { return journal_number_; }

    /// Writes the entries that the rank will not change any more.
    void drain();
    /// For a rank that has left MPI.
    void finish();
    /// For one that has ended without. Its log stays unfinished.
    void abandon();

private:
    void open_journal();
    [[nodiscard]] bool map_journal(int number);
    void decode_up_to(trace::journal::Position end);
    void write_blocks();
    void set_mark();
    void end(bool is_finished);

    std::string path_;
    Membership membership_;
    OutputFile output_;
    trace::native::FileWriter writer_;
    trace::journal::Decoder decoder_;

    std::string journal_path_;
    int journal_number_ = -1;
    Descriptor journal_;
    std::uint64_t capacity_;
    trace::journal::Header* header_ = nullptr;
    trace::journal::Position tail_ = 0;
    std::size_t saved_sites_ = 0;
    std::uint64_t journal_size_;
    Bytes joined_;
};

}  // namespace muster::record
