#include <muster/formats/array/hdf5/remote_file.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/helper/pool.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/hdf5/sources.hpp>

#include <sys/resource.h>

#include <atomic>
#include <map>

namespace muster::formats::hdf5 {
namespace {

using protocol::Question;

constexpr Module reader{.file = "read-hdf5", .package = hdf5_module.package};

// Each takes two of our descriptors.
std::size_t most_processes(std::uint64_t memory) {
    constexpr std::uint64_t memory_of_each = std::uint64_t{1} << 25U;
    rlimit descriptors{};
    ::getrlimit(RLIMIT_NOFILE, &descriptors);
    return std::max<std::uint64_t>(std::min<std::uint64_t>(memory / memory_of_each, descriptors.rlim_cur / 32), 1);
}

std::uint64_t next_file_number() {
    static std::atomic<std::uint64_t> files = 0;
    return ++files;
}

template <class Answer>
Answer decoded(std::string_view answer) {
    try {
        return helper::decoded<Answer>(answer);
    } catch (const std::length_error& error) {
        throw Malformed(error.what());
    }
}

// Filled by the first thread that needs it, while the others wait.
struct CachedPage {
    std::mutex asking;
    protocol::Page places;
    std::optional<std::string> damage;
};

}  // namespace

class Readers {
public:
    explicit Readers(const Context& context)
        : most_processes_(most_processes(largest_whole(context))), claim_(context) {}

    helper::Reply exchange(std::string_view question, ByteSpan into, const Descriptor& file) {
        return pool_.exchange(question, into, most_processes_, file.number());
    }

    std::shared_ptr<CachedPage> page(std::uint64_t file, const std::string& dataset, std::int64_t number) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = pages_.find(std::tie(file, number, dataset)); found != pages_.end()) {
            return found->second;
        }
        // Reading goes forward, so few of them will be missed.
        if (pages_.size() >= least_pages && claim_.held() >= claim_.spare_room()) {
            pages_.clear();
        }
        claim_.hold((pages_.size() + 1) * memory_of_a_page);
        return pages_[{file, number, dataset}] = std::make_shared<CachedPage>();
    }

private:
    static constexpr std::uint64_t memory_of_a_page = protocol::page_length * sizeof(protocol::Place) + 256;
    static constexpr std::size_t least_pages = 64;

    helper::Pool pool_{reader, helper::Pool::Blame::if_repeated};
    std::size_t most_processes_;
    std::mutex mutex_;
    Claim claim_;
    std::map<std::tuple<std::uint64_t, std::int64_t, std::string>, std::shared_ptr<CachedPage>, std::less<>> pages_;
};

std::shared_ptr<Readers> share_readers(const Context& context) {
    static std::mutex mutex;
    static std::weak_ptr<Readers> shared;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<Readers> readers = shared.lock();
    if (!readers) {
        shared = readers = std::make_shared<Readers>(context);
    }
    return readers;
}

RemoteFile::RemoteFile(const Context& context, InputPointer input)
    : readers_(share_readers(context)), input_(std::move(input)), number_(next_file_number()) {}

std::string RemoteFile::exchange(protocol::Request request, ByteSpan into) const {
    request.file = input_->name();
    request.file_number = number_;
    helper::Reply reply = readers_->exchange(helper::encoded(std::move(request)), into, *input_->descriptor());
    if (!reply.failure) {
        return std::move(reply.answer);
    }
    const auto& [fault, cause, hint] = *reply.failure;
    const std::string prefix = input_->name() + ": ";
    if (cause.starts_with(prefix)) {
        throw Error(fault, cause, hint);
    }
    if (fault == Fault::damaged) {
        throw Malformed(cause);
    }
    throw Error(fault, prefix + cause, hint);
}

protocol::Listing RemoteFile::survey(protocol::SurveyOptions options) const {
    return decoded<protocol::Listing>(exchange({.question = Question::survey, .survey = options}, {}));
}

std::vector<protocol::Place> RemoteFile::locate_all(const protocol::Dataset& dataset) const try {
    return decoded<protocol::Page>(exchange({.question = Question::locate_all, .dataset = dataset}, {}));
} catch (const Malformed& /*cause*/) {
    // Page by page, the damage is found where it is.
    return {};
}

protocol::Place RemoteFile::locate(const protocol::Dataset& dataset, std::int64_t position) const {
    const std::int64_t number = position / protocol::page_length;
    const std::shared_ptr<CachedPage> page = readers_->page(number_, dataset.path, number);
    const std::scoped_lock lock(page->asking);
    if (page->places.empty() && !page->damage) {
        try {
            page->places = decoded<protocol::Page>(
                exchange({.question = Question::locate, .dataset = dataset, .page = number}, {}));
        } catch (const Malformed& cause) {
            page->damage = cause.what();
        }
    }
    if (page->damage) {
        throw Malformed(*page->damage);
    }
    return page->places.at(position % protocol::page_length);
}

void RemoteFile::read(const protocol::Dataset& dataset, const array::View& into) const {
    const std::size_t element_size = dataset.stored.type.size;
    const bool is_direct = into.element_size == element_size && into.is_dense();
    Bytes storage;
    const array::View cells = is_direct ? into : array::View::in(storage, element_size, into.box);
    static_cast<void>(exchange({.question = Question::read, .dataset = dataset, .box = into.box},
                               {cells.data, cells.size_in_bytes()}));
    if (!is_direct) {
        copy(cells, into);
    }
}

}  // namespace muster::formats::hdf5
