#include <support/folder.hpp>
#include <support/test.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/base/text/escape.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/text/text_width.hpp>
#include <muster/base/threads/parallel.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <numeric>

namespace muster::test {
namespace {

using Names = std::vector<std::string>;

template <class Append>
std::string escaped(const Append& append, std::string_view text) {
    std::string out;
    append(out, text);
    return out;
}

Names listed(const Folder& folder, Names arguments) {
    for (std::string& argument : arguments) {
        argument = argument.starts_with('@') ? "@" + folder / argument.substr(1) : folder / argument;
    }
    Names names;
    for (const Input& input : list_files({}, arguments)) {
        names.push_back(input.file->name().substr(input.file->name().rfind('/') + 1));
    }
    return names;
}

TEST_CASE("an output appears whole or not at all", "[base]") {
    const Folder folder;
    {
        OutputFile output = OutputFile::atomic(folder / "a", Overwrite::no);
        output.write(as_bytes(std::string(100'000, 'x')));
        CHECK(status_of(folder / "a").type == FileStatus::Type::missing);
    }
    CHECK(folder.names().empty());

    OutputFile output = OutputFile::atomic(folder / "a", Overwrite::no);
    output.write(as_bytes("new"));
    SECTION("and is there after the commit") {
        output.commit();
        CHECK(folder.names() == Names{"a"});
        CHECK(read_file(folder / "a") == "new");
    }
    SECTION("and spares a file that another process made meanwhile") {
        write_file(folder / "a", "theirs");
        CHECK_THAT(message_of([&] { output.commit(); }), Contains("already exists"));
        CHECK(read_file(folder / "a") == "theirs");
    }
}

TEST_CASE("a replaced file keeps its permissions and the links to it", "[base]") {
    const Folder folder;
    write_file(folder / "private", "old");
    REQUIRE(::chmod((folder / "private").c_str(), 0600) == 0);
    REQUIRE(::symlink("private", (folder / "link").c_str()) == 0);
    OutputFile output = OutputFile::atomic(folder / "link", Overwrite::yes);
    output.write(as_bytes("new"));
    output.commit();
    CHECK(read_file(folder / "private") == "new");
    CHECK(status_of(folder / "private").permissions == 0600);
}

TEST_CASE("numbered names sort by value unless their order was chosen", "[base]") {
    const Folder folder;
    for (const char* name : {"r1.x", "r2.x", "r10.x", ".hidden"}) {
        write_file(folder / name, "data");
    }
    const Names natural{"r1.x", "r2.x", "r10.x"};
    CHECK(listed(folder, {""}) == natural);
    CHECK(listed(folder, {"r1.x", "r10.x", "r2.x"}) == natural);
    CHECK(listed(folder, {"r10.x", "r1.x", "r2.x"}) == natural);  // as a shell sorts in an English locale
    CHECK(listed(folder, {"r2.x", "r10.x", "r1.x"}) == Names{"r2.x", "r10.x", "r1.x"});

    write_file(folder / "list", "\xEF\xBB\xBF" + folder / "r2.x" + "\r\n\r\n  " + folder / "r1.x" + " ");
    CHECK(listed(folder, {"@list"}) == Names{"r2.x", "r1.x"});
}

TEST_CASE("text from files stays text", "[base]") {
    CHECK(escaped(append_tsv_text, "a\tb\n\\\"\x1b[é\xff\xc2\x9b") == R"(a\tb\n\\"\x1b[é\xff\xc2\x9b)");
    CHECK(escaped(append_json_string, "a\t\"\\\x01é\xe9\xed\xb5\x80") == R"("a\t\"\\\u0001é\\xe9\\xed\\xb5\\x80")");
    CHECK(escaped(append_csv_text, "plain") == "plain");
    CHECK(escaped(append_csv_text, "=1+1") == "'=1+1");
    CHECK(escaped(append_csv_text, "'@x") == "''@x");
    CHECK(escaped(append_csv_text, R"(a,"b")") == R"("a,""b""")");
    CHECK(printable("two\nlines\x1b\\") == "two\nlines\\x1b\\");
}

TEST_CASE("text is measured in a terminal's columns", "[base]") {
    CHECK(width_of("längst") == 6);
    CHECK(width_of("la\u0308ngst") == 6);
    CHECK(width_of("温度") == 4);
    CHECK(fitted("abcdefghijklmnop", 9) == "abcd...op");
    CHECK(fitted("温度温度温度温度", 9) == "温度...度");
    CHECK(fitted("温度温度温度温度", 8) == "温度...");
}

TEST_CASE("sizes read as people type them", "[base]") {
    CHECK(parse_size("4096", "") == 4096);
    CHECK(parse_size("64k", "") == 65'536);
    CHECK(parse_size(" 1.5 GiB", "") == 1'610'612'736);
    CHECK(parse_size("512MB", "") == 536'870'912);
    for (const char* text : {"", "G", "-1M", "1X", "1,5G", "nan", "1e30"}) {
        CHECK_THAT(message_of([&] { return parse_size(text, "--memory"); }), Contains("--memory"));
    }
}

TEST_CASE("a pipeline commits in order, up to the first error in any stage", "[base]") {
    const Context context{.threads = static_cast<unsigned>(GENERATE(1, 4))};
    const int failing_stage = GENERATE(0, 1, 2);
    const auto fail_in = [&](int stage, int item) {
        if (stage == failing_stage && item >= 70) {
            throw Error(Fault::io, std::to_string(item));
        }
    };
    std::vector<int> committed;
    int next = 0;
    const auto source = [&]() -> Task {
        fail_in(0, next);
        return [&, item = next++]() -> Commit {
            fail_in(1, item);
            return [&, item] {
                fail_in(2, item);
                committed.push_back(item);
            };
        };
    };
    CHECK(message_of([&] { run_pipeline(context, 8, source); }) == "70");
    std::vector<int> expected(70);
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(committed == expected);
}

TEST_CASE("a parallel loop reports its lowest failure", "[base]") {
    const auto body = [](std::size_t index) {
        if (index % 100 == 37) {
            throw Error(Fault::io, std::to_string(index));
        }
    };
    CHECK(message_of([&] { parallel_for({.threads = 4}, 10'000, body); }) == "37");
}

}  // namespace
}  // namespace muster::test
