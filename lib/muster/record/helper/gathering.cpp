#include <muster/record/helper/gathering.hpp>

#include <muster/base/error.hpp>
#include <muster/formats/trace_formats.hpp>

#include <fcntl.h>

#include <filesystem>

namespace muster::record {
namespace {

bool is_here(const LogFile& log, const std::string& path) {
    try {
        InputFile file(path);
        return file.size() == log.size && std::ranges::equal(file.head(log.first_bytes.size()), log.first_bytes, {}, {},
                                                             [](char byte) { return static_cast<std::uint8_t>(byte); });
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

bool Gathering::offer(const LogFile& log, const std::string& path) {
    if (is_here(log, path)) {
        paths_.push_back(path);
        return true;
    }
    if (!folder_) {
        std::filesystem::create_directory(folder_.emplace(Temporary::name_beside(destination_.path)).path());
    }
    const std::string& copy = paths_.emplace_back(folder_->path() / std::filesystem::path(path).filename());
    copy_ = Descriptor::open(copy, O_WRONLY | O_CREAT | O_EXCL, copy);
    return false;
}

void Gathering::add_piece(ByteView bytes) { copy_.write(bytes); }

void Gathering::merge(const Context& context) {
    copy_ = {};
    const std::vector<Input> inputs = list_inputs(context, paths_, destination_.path);
    formats::write_trace(formats::open_trace(context, inputs), destination_);
}

}  // namespace muster::record
