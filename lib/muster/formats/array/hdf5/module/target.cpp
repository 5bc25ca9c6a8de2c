#include <muster/formats/array/hdf5/module/target.hpp>

#include <muster/base/io/interruption.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>

namespace muster::formats::hdf5::writer {
namespace {

constexpr unsigned read_and_write = S_IRUSR | S_IWUSR;

std::string spool_folder(const Context& context) {
    const char* variable = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing here sets it.
    if (!context.tmpdir.empty()) {
        return context.tmpdir;
    }
    return variable != nullptr && *variable != '\0' ? variable : P_tmpdir;
}

}  // namespace

Target::Target(const Context& context, OutputFile* output) : output_(output) {
    if (output == nullptr) {
        return;
    }
    if (output->temporary().empty()) {
        const std::string folder = spool_folder(context);
        const Uninterrupted until_created;
        path_ = std::filesystem::absolute(spool_.emplace(Temporary::name_beside(folder + "/")).path());
        file_ = Descriptor::open(path_, O_RDWR | O_CREAT | O_EXCL, "a temporary file in " + folder);
        file_.set_permissions(read_and_write);
        return;
    }
    path_ = std::filesystem::absolute(output->temporary());
    file_ = Descriptor::open(path_, O_RDONLY, output->name());
    // It has the permissions of the file that it replaces, which may be read-only.
    permissions_ = file_.status().permissions;
    if ((permissions_ & S_IWUSR) == 0) {
        file_.set_permissions(permissions_ | S_IWUSR);
    }
}

void Target::deliver() {
    if (spool_) {
        Bytes piece(std::size_t{1} << 20U);
        while (const std::size_t count = file_.read(piece)) {
            output_->write(ByteView(piece).first(count));
        }
    } else if ((permissions_ & S_IWUSR) == 0) {
        file_.set_permissions(permissions_);
    }
}

}  // namespace muster::formats::hdf5::writer
