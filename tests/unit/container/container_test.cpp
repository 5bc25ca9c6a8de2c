#include <support/folder.hpp>
#include <support/property.hpp>
#include <support/test.hpp>

#include <muster/container/checksum.hpp>
#include <muster/container/index.hpp>
#include <muster/container/scanner.hpp>
#include <muster/container/writer.hpp>

#include <map>
#include <random>

namespace muster::test {
namespace {

using namespace container;
using Texts = std::vector<std::string>;
using Model = std::map<IndexKey, std::string>;

std::string file_of(const std::vector<SealedFrame>& frames, const Model& index = {}) {
    OutputFile output = OutputFile::scratch("");
    Writer writer(output, FileKind::trace, 0);
    for (const SealedFrame& frame : frames) {
        writer.append(frame);
    }
    IndexEntries entries;
    std::for_each(index.rbegin(), index.rend(),
                  [&](const auto& entry) { entries.add(entry.first, as_bytes(entry.second)); });
    writer.finish(std::move(entries), 1);
    const InputPointer input = output.read_back();
    return std::string(as_text(input->head(input->size())));
}

SealedFrame frame_of(const std::string& text, FrameType type = first_kind_frame) {
    return seal(type, Bytes(as_bytes(text)));
}

Reader reader_of(const std::string& content) {
    OutputFile output = OutputFile::scratch("");
    output.write(as_bytes(content));
    return {output.read_back(), FileKind::trace, first_kind_frame};
}

struct Scanned {
    Texts payloads;
    std::optional<Error> error;
};

Scanned scan(const std::string& content) {
    Scanned result;
    result.error = error_of([&] {
        const Reader reader(pipe_of(content), FileKind::trace, first_kind_frame);
        Scanner scanner(reader);
        for (Frame frame; scanner.next(frame);) {
            result.payloads.emplace_back(as_text(frame.payload()));
        }
    });
    return result;
}

TEST_CASE("a file cut at any byte gives exactly its whole frames, and says that it is cut", "[container]") {
    const std::string file = file_of({frame_of("first"), frame_of(""), frame_of("third")});
    const Texts all{"first", "", "third"};
    const std::vector<std::size_t> ends{32 + 53, 32 + 53 + 48, 32 + 53 + 48 + 53};
    CHECK(scan(file).payloads == all);
    CHECK(!scan(file).error);
    for (std::size_t size = 0; size < file.size(); ++size) {
        CAPTURE(size);
        const Scanned scanned = scan(file.substr(0, size));
        REQUIRE(scanned.payloads == Texts(all.begin(), all.begin() + std::ranges::count_if(ends, [&](std::size_t end) {
                                                           return end <= size;
                                                       })));
        REQUIRE(scanned.error.value().fault() == Fault::truncated);
        REQUIRE(error_of([&] { return reader_of(file.substr(0, size)).read_footer(); }).value().fault() ==
                Fault::truncated);
    }
}

TEST_CASE("a flipped bit anywhere is reported as damage", "[container]") {
    const std::string file = file_of({frame_of("first"), frame_of("second")}, {{{1}, "value"}});
    for (std::size_t at = 0; at < file.size(); ++at) {
        CAPTURE(at);
        std::string flipped = file;
        flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
        REQUIRE(scan(flipped).error.value().fault() == Fault::damaged);
    }
}

TEST_CASE("frames out of place are damage, though each is sound", "[container]") {
    const std::vector frames{frame_of("aaaa"), frame_of("bbbb")};
    const std::string file = file_of(frames);
    constexpr std::size_t size = 52;
    CHECK_THAT(scan(file.substr(0, 32) + file.substr(32 + size)).error.value().what(),
               Contains("frame 1 lies where frame 0 should"));
    CHECK_THAT(scan(file.substr(0, 32 + size) + file_of(frames).substr(32 + size)).error.value().what(),
               Contains("belongs to another file"));
    CHECK_THAT(message_of([&] { return reader_of(file + file).read_footer(); }),
               Contains("more bytes follow the footer"));
}

TEST_CASE("what a later release wrote is skipped if it may be, and otherwise called too new", "[container]") {
    SealedFrame unknown = frame_of("later", 99);
    CHECK(scan(file_of({unknown})).error.value().fault() == Fault::too_new);
    unknown.header.skippable = true;
    CHECK(scan(file_of({unknown, frame_of("known")})).payloads == Texts{"known"});

    Bytes file(as_bytes(file_of({})));
    ++file[10];
    store(&file[24], checksum(ByteView(file).first(24)));
    CHECK(scan(std::string(as_text(file))).error.value().fault() == Fault::too_new);
    CHECK(scan(std::string(100, 'x')).error.value().fault() == Fault::wrong_format);
}

TEST_CASE("the paged index agrees with a map", "[container][property]") {
    check_property(30, [] {
        std::mt19937_64 random(pick::seed());
        const auto any_key = [&] {
            return IndexKey{static_cast<std::int64_t>(random() % 3), 0, 0, static_cast<std::int64_t>(random()), 0};
        };
        // Values of a page's size make a tree of three levels from few entries.
        const auto value_size = pick::one_of<std::size_t>({1, 40, 9000});
        Model model;
        for (auto left = pick::one_of<int>({0, 1, 50, 1500}); left > 0; --left) {
            model[any_key()] = std::string(value_size, static_cast<char>(left));
        }
        const Reader reader = reader_of(file_of({}, model));
        const Index index(reader);
        for (int query = 0; query < 4; ++query) {
            const IndexKey first = model.empty() || query > 1
                                       ? any_key()
                                       : std::next(model.begin(), pick::between(0, std::ssize(model) - 1))->first;
            const IndexKey last = query == 0 ? first : std::max(first, any_key());
            std::vector<std::pair<IndexKey, std::string>> found;
            const auto collect = [&](const IndexKey& key, ByteReader& value) {
                found.emplace_back(key, as_text(value.bytes(value.remaining())));
                return true;
            };
            const decltype(found) expected(model.lower_bound(first), model.upper_bound(last));
            index.scan(first, last, collect);
            expect(found == expected, "a scan finds what the map holds");
            found.clear();
            index.scan_backward(first, last, collect);
            expect(std::equal(found.rbegin(), found.rend(), expected.begin(), expected.end()),
                   "so does a backward one");
        }
    });
}

TEST_CASE("shelved pages agree with maps, whether their keys are alike or not", "[container][property]") {
    check_property(10, [] {
        std::mt19937_64 random(pick::seed());
        const auto below = [&](std::uint64_t end) { return static_cast<std::int64_t>(random() % end); };
        const Context context{.memory = pick::one_of<std::uint64_t>({1U << 16U, 1U << 30U})};
        const auto tables = pick::one_of<std::uint64_t>({1, 2, 50});
        Shelves shelves(context, std::make_shared<Store>(context));
        std::vector<std::pair<Model, Shelves::Page>> pages;
        for (int page = 0; page < 200; ++page) {
            Model model;
            for (std::int64_t left = below(80), table = below(tables); left >= 0; --left) {
                model[{table, below(100)}] = std::string(below(30), static_cast<char>(page));
            }
            IndexEntries entries;
            std::ranges::for_each(model, [&](const auto& entry) { entries.add(entry.first, as_bytes(entry.second)); });
            if (const std::optional<Shelves::Page> shelved = shelves.add(entries)) {
                pages.emplace_back(model, *shelved);
            }
        }
        expect(pages.size() > 20, "one odd page does not keep the others out");
        for (const auto& [model, page] : pages) {
            const IndexKey first{model.begin()->first[0], below(100)};
            const IndexKey last{first[0], first[1] + below(2) * below(100)};
            std::vector<std::pair<IndexKey, std::string>> found;
            page.scan(first, last, [&](const IndexKey& key, ByteReader& value) {
                found.emplace_back(key, as_text(value.bytes(value.remaining())));
                return true;
            });
            expect(found == decltype(found)(model.lower_bound(first), model.upper_bound(last)), "a scan finds them");
        }
    });
}

}  // namespace
}  // namespace muster::test
