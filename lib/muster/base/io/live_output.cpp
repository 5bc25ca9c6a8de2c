#include <muster/base/io/live_output.hpp>

#include <muster/base/error.hpp>
#include <muster/base/io/atomic_rename.hpp>
#include <muster/base/io/file_writers.hpp>
#include <muster/base/io/interruption.hpp>
#include <muster/base/io/write_lock.hpp>

#include <fcntl.h>

#include <cerrno>

namespace muster {

LiveOutput::LiveOutput(std::string path, Overwrite overwrite) : name_(std::move(path)) {
    if (name_ == "-" || status_of(name_).type == FileStatus::Type::other) {
        ready_.emplace(OutputFile::live(name_, overwrite));
        return;
    }
    refuse_if_written(std::span(&name_, 1));
    static_cast<void>(check_target(name_, overwrite));
    const Uninterrupted until_guarded;
    constexpr int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
    number_ = ::open(name_.c_str(), flags | O_EXCL, 0666);
    const bool is_new = number_ >= 0;
    if (!is_new && errno == EEXIST && overwrite == Overwrite::yes) {
        number_ = ::open(name_.c_str(), flags, 0666);
    }
    if (number_ < 0) {
        throw_system_error(name_, "create", errno);
    }
    claim_ = Descriptor(number_, name_);
    take_write_lock(number_, name_, WriteLock::claimed);
    if (is_new) {
        created_ = std::make_unique<Temporary>(name_);
    }
}

OutputFile LiveOutput::begin() {
    if (ready_) {
        return std::move(*ready_);
    }
    // The file is never without a lock, or a follower would take its writer for lost.
    admit_writer(number_);
    if (created_) {
        created_->keep();
    }
    OutputFile file = OutputFile::live(name_, Overwrite::yes);
    claim_ = {};
    return file;
}

}  // namespace muster
