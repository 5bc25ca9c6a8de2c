#pragma once

#include <muster/array/native/catalogue.hpp>
#include <muster/container/writer.hpp>
#include <muster/mpi/conversion.hpp>
#include <muster/mpi/group.hpp>

namespace muster::mpi {

/// The output of a job. The root holds the file; every process removes its temporary when a signal ends the job, in
/// case the root was the one that was killed. All calls are collective.
class SharedOutput {
public:
    /// `open` is called on the root.
    SharedOutput(Group& group, const std::function<OutputFile()>& open);

    /// On the root.
    [[nodiscard]] OutputFile& file() { return *file_; }
    /// Empty if the output is a pipe or a device, which only the root can write.
    [[nodiscard]] const std::string& temporary() const { return temporary_; }
    [[nodiscard]] const std::string& name() const { return name_; }

    /// Whether every process can write at the `temporary`.
    [[nodiscard]] bool is_in_reach_of_all();

    void commit();

private:
    Group* group_;
    std::optional<OutputFile> file_;
    std::string name_;
    std::string temporary_;
    /// The file, or the hidden folder around an output of several files.
    std::optional<Temporary> guard_;
};

/// Lets all processes append frames to a native file that the root has begun, through MPI-IO. All calls are
/// collective.
class SharedFrames {
public:
    /// Opens the file, runs `work`, and closes it. `writer` is the root's, and null elsewhere; it can go on afterwards.
    static void write_all(Group& group, SharedOutput& output, container::Writer* writer, Writing writing,
                          const std::function<void(SharedFrames&)>& work);
    /// The same for a file that exists under the root's `path`. `work` calls `go_on_from` before it appends. Returns
    /// where the frames end.
    [[nodiscard]] static container::Place write_in_place(Group& group, const std::string& path, Writing writing,
                                                         const std::function<void(SharedFrames&)>& work);

    /// The next frame goes to the root's `place`.
    void go_on_from(const container::Place& place) { place_ = group_->all_gather(place).front(); }
    /// Each process's frames follow those of the process before it. Returns where ours lie.
    /// Independent writing waits for `flush`, the next call, or the end.
    std::vector<container::FrameRef> append(std::span<const container::SealedFrame> frames);
    /// Not collective.
    void flush();
    /// Returns when all that any process has appended is on the storage, where other machines see it.
    void sync();

private:
    SharedFrames(Group& group, std::string name, Writing writing)
        : group_(&group), name_(std::move(name)), writing_(writing) {}

    void run(const std::string& path, const std::function<void(SharedFrames&)>& work);
    void reserve(std::uint64_t begin, std::uint64_t end);
    void write(std::uint64_t offset, ByteView bytes, std::uint64_t most_bytes);
    void check(int code, std::string_view action) const;

    Group* group_;
    std::string name_;
    Writing writing_;
    MPI_File file_ = MPI_FILE_NULL;
    /// Set if the root writes for all, without MPI-IO; and open only there.
    std::optional<Descriptor> gathered_;
    /// Open on the root, for `reserve`, if MPI writes collectively.
    Descriptor reserving_;
    container::Place place_;
    Bytes buffer_;
    std::uint64_t buffer_offset_ = 0;
};

/// Collective: `SharedFrames::append`, with entries in the root's `catalogue`.
void append_array_frames(Group& group, SharedFrames& file, const std::vector<container::SealedFrame>& frames,
                         array::Catalogue& catalogue);

}  // namespace muster::mpi
