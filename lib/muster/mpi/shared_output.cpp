#include <muster/mpi/shared_output.hpp>

#include <muster/base/fail.hpp>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <filesystem>

namespace muster::mpi {

namespace {

// A name for a file that MPI-IO can take. ROMIO reads all before a colon as the name of a file system, and Open MPI
// overflows a buffer from about 245 bytes on. Such a file goes by a descriptor, whose number is the same on every
// process because Open MPI derives a shared name from it. Collective.
class PlainName {
public:
    PlainName(Group& group, const std::string& path, const std::string& name) : text_(path) {
        constexpr std::size_t longest = 200;
        if (path.size() <= longest && path.find(':') == std::string::npos) {
            return;
        }
        int number = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
        for (;;) {
            if (number < 0) {
                throw_system_error(name, "open", errno);
            }
            file_ = Descriptor(number, name);
            const auto [least, most] = std::ranges::minmax(group.all_gather(number));
            if (least == most) {
                break;
            }
            number = ::fcntl(number, F_DUPFD_CLOEXEC, most + 1);
        }
        text_ = fmt::format("/proc/self/fd/{}", number);
    }

    [[nodiscard]] const char* text() const { return text_.c_str(); }

private:
    Descriptor file_;
    std::string text_;
};

}  // namespace

SharedOutput::SharedOutput(Group& group, const std::function<OutputFile()>& open) : group_(&group) {
    Bytes names;
    if (group.is_root()) {
        file_.emplace(open());
        put_string(names, file_->name());
        const std::string path = file_->temporary();
        put_string(names, path.empty() ? "" : std::filesystem::absolute(path).string());
        put(names, file_->is_seekable());
    }
    names = group.broadcast(std::move(names));
    ByteReader reader(names);
    name_ = reader.string();
    temporary_ = reader.string();
    if (!temporary_.empty()) {
        guard_.emplace(reader.get<bool>() ? temporary_ : std::filesystem::path(temporary_).parent_path().string());
    }
}

// The temporary has a random name, so a process that finds it is on the root's file system.
bool SharedOutput::is_in_reach_of_all() {
    const bool is_in_reach = guard_ && ::access(guard_->path().c_str(), W_OK) == 0;
    return std::ranges::min(group_->all_gather<int>(is_in_reach ? 1 : 0)) != 0;
}

void SharedOutput::commit() {
    // No file may appear unless every process has done its part.
    group_->check();
    if (file_) {
        file_->close();
    }
    group_->check();
    // From here on, the temporary may hold the only copy of what the output replaces.
    if (guard_) {
        guard_->keep();
    }
    if (file_) {
        file_->commit();
    }
    group_->check();
}

void SharedFrames::write_all(Group& group, SharedOutput& output, container::Writer* writer, Writing writing,
                             const std::function<void(SharedFrames&)>& work) {
    SharedFrames frames(group, output.name(), writing);
    if (writer != nullptr) {
        output.file().flush();
    }
    frames.go_on_from(writer != nullptr ? writer->place() : container::Place());
    frames.run(output.temporary(), work);
    if (writer != nullptr) {
        writer->skip_to(frames.place_);
    }
}

container::Place SharedFrames::write_in_place(Group& group, const std::string& path, Writing writing,
                                              const std::function<void(SharedFrames&)>& work) {
    SharedFrames frames(group, path, writing);
    const std::string absolute(as_text(group.broadcast(Bytes(as_bytes(std::filesystem::absolute(path).native())))));
    // On NFS, Open MPI locks the whole file for each write, and would wait for ever for the lock that the root holds.
    struct statfs system{};
    if (!group.all_gather<int>(::statfs(absolute.c_str(), &system) == 0 && system.f_type == NFS_SUPER_MAGIC).front()) {
        frames.run(absolute, work);
    } else {
        frames.gathered_ = group.is_root() ? Descriptor::open(absolute, O_WRONLY, path) : Descriptor();
        work(frames);
    }
    return frames.place_;
}

void SharedFrames::run(const std::string& path, const std::function<void(SharedFrames&)>& work) {
    if (!group_->is_root()) {
        if (status_of(path).type != FileStatus::Type::regular) {
            throw Error(Fault::io, name_ + ": its folder is not one that this process shares",
                        "write to a shared file system; 'trace merge --plan tree' needs none");
        }
        // MPI may hang where only some processes can open a file, and does not say why they cannot.
        static_cast<void>(Descriptor::open(path, O_WRONLY, name_));
    } else if (writing_ == Writing::collective) {
        reserving_ = Descriptor::open(path, O_WRONLY, name_);
    }
    const PlainName plain(*group_, path, name_);
    group_->check();
    check(MPI_File_open(group_->communicator(), plain.text(), MPI_MODE_WRONLY, MPI_INFO_NULL, &file_), "open");
    try {
        group_->together([&] {
            work(*this);
            flush();
        });
    } catch (const Error&) {
        MPI_File_close(&file_);
        throw;
    }
    const int synced = MPI_File_sync(file_);
    check(MPI_File_close(&file_), "close");
    check(synced, "sync");
    group_->check();
}

std::vector<container::FrameRef> SharedFrames::append(std::span<const container::SealedFrame> frames) {
    struct Share {
        std::uint64_t frames = 0;
        std::uint64_t bytes = 0;
    };
    Share own{.frames = frames.size()};
    for (const container::SealedFrame& frame : frames) {
        own.bytes += container::frame_header_size + frame.payload.size();
    }
    flush();
    buffer_.reserve(own.bytes);
    container::Place next;
    std::uint64_t most_bytes = 0;
    for (int rank = 0; const Share& share : group_->all_gather(own)) {
        next = rank++ == group_->rank() ? place_ : next;
        place_.offset += share.bytes;
        place_.sequence += share.frames;
        most_bytes = std::max(most_bytes, share.bytes);
    }
    buffer_offset_ = next.offset;
    std::vector<container::FrameRef> refs;
    for (const container::SealedFrame& frame : frames) {
        container::FrameHeader header = frame.header;
        refs.push_back(next.take(header));
        buffer_.append(encode(header));
        buffer_.append(frame.payload);
    }
    if (gathered_) {
        group_->gather(std::exchange(buffer_, {}), [this](int, ByteView bytes) {
            gathered_->write_at(std::exchange(buffer_offset_, buffer_offset_ + bytes.size()), bytes);
        });
    } else if (writing_ == Writing::collective) {
        reserve(buffer_offset_, place_.offset);
        write(buffer_offset_, buffer_, most_bytes);
        buffer_.clear();
    }
    return refs;
}

void SharedFrames::flush() {
    write(buffer_offset_, buffer_, buffer_.size());
    buffer_.clear();
}

void SharedFrames::sync() {
    flush();
    group_->check();
    if (!gathered_) {
        const auto lock = lock_mpi();
        check(MPI_File_sync(file_), "sync");
    } else if (gathered_->is_open()) {
        gathered_->sync();
    }
    group_->check();
}

// Open MPI 5 hangs if a collective write fails, so a full disk has to show before. Not all file systems can tell.
void SharedFrames::reserve(std::uint64_t begin, std::uint64_t end) {
    if (reserving_.is_open() && end > begin &&
        ::fallocate(reserving_.number(), 0, static_cast<off_t>(begin), static_cast<off_t>(end - begin)) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
        throw_system_error(name_, "write", errno);
    }
    group_->check();
}

// Every process makes as many calls as the one with the most bytes, even after a failure.
void SharedFrames::write(std::uint64_t offset, ByteView bytes, std::uint64_t most_bytes) {
    int failure = MPI_SUCCESS;
    bool is_short = false;
    for (std::uint64_t at = 0; at < most_bytes; at += max_piece) {
        const ByteView rest = bytes.subspan(std::min(at, bytes.size()));
        const auto count = static_cast<int>(std::min(rest.size(), max_piece));
        const auto lock = lock_mpi();
        MPI_Status status;
        int written = 0;
        const int code = (writing_ == Writing::collective ? MPI_File_write_at_all : MPI_File_write_at)(
            file_, static_cast<MPI_Offset>(offset) + static_cast<MPI_Offset>(at), rest.data(), count, MPI_BYTE,
            &status);
        failure = code == MPI_SUCCESS ? failure : code;
        is_short = is_short ||
                   (code == MPI_SUCCESS && count > 0 && (MPI_Get_count(&status, MPI_BYTE, &written), written != count));
    }
    check(failure, "write");
    if (is_short) {
        fail(Fault::io, "{}: cannot write all at byte {}: the disk or a quota may be full", name_, offset);
    }
}

void SharedFrames::check(int code, std::string_view action) const {
    if (code != MPI_SUCCESS) {
        std::array<char, MPI_MAX_ERROR_STRING> text{};
        int length = 0;
        MPI_Error_string(code, text.data(), &length);
        fail(Fault::io, "{}: cannot {}: {}", name_, action, text.data());
    }
}

void append_array_frames(Group& group, SharedFrames& file, const std::vector<container::SealedFrame>& frames,
                         array::Catalogue& catalogue) {
    const std::vector<container::FrameRef> refs = file.append(frames);
    Bytes report;
    for (std::size_t i = 0; i < refs.size(); ++i) {
        const ByteView payload = frames[i].payload;
        put(report, frames[i].header.type);
        container::put_frame_ref(report, refs[i]);
        // A tile's address and summary are shorter than the smallest large tile.
        put_blob(report,
                 frames[i].header.type == array::tile_frame ? payload.first(array::max_small_tile_size) : payload);
    }
    group.gather(std::move(report), [&](int, ByteView bytes) {
        for (ByteReader reader(bytes); !reader.at_end();) {
            const auto type = reader.get<container::FrameType>();
            const container::FrameRef ref = container::get_frame_ref(reader);
            catalogue.add(type, reader.blob(), ref);
        }
    });
}

}  // namespace muster::mpi
