#include <support/folder.hpp>
#include <support/test.hpp>

#include <muster/array/live/step_reader.hpp>
#include <muster/array/writer.hpp>
#include <muster/base/io/live_output.hpp>
#include <muster/trace/live/follow.hpp>
#include <muster/trace/log_writer.hpp>

#include <sys/stat.h>

#include <thread>

namespace muster::test {
namespace {

using namespace array;
using namespace std::chrono_literals;

// The default, but with far less than its ten minutes.
Timeout brief_default() {
    Timeout timeout;
    timeout.span = 10ms;
    return timeout;
}

void write_step(Writer& writer, Step step) {
    writer.begin_step(step);
    writer.end_step();
}

TEST_CASE("a reader waits for a writer that lives, unless it is given a time", "[live]") {
    const Folder folder;
    const std::string path = folder / "dump.mar";
    const bool is_fifo = GENERATE(false, true);
    REQUIRE((!is_fifo || ::mkfifo(path.c_str(), S_IRWXU) == 0));
    StepReader reader({path});
    REQUIRE(reader.wait(brief_default()) == StepStatus::not_yet);

    Writer writer(path);
    REQUIRE(reader.wait(10ms) == StepStatus::not_yet);
    const std::jthread job([&] {
        std::this_thread::sleep_for(200ms);
        write_step(writer, 7);
    });
    REQUIRE(reader.wait(brief_default()) == StepStatus::ready);
    REQUIRE(reader.step() == 7);
}

TEST_CASE("an unfinished file that nobody holds runs into the default timeout", "[live]") {
    const Folder folder;
    std::ignore = Writer(folder / "dump.mar");
    REQUIRE(StepReader({folder / "dump.mar"}).wait(brief_default()) == StepStatus::not_yet);
}

TEST_CASE("logs are followed while their writer lives", "[live]") {
    const Folder folder;
    trace::LogWriter log(folder / "log.mtr", {});
    const std::jthread job([&] {
        std::this_thread::sleep_for(200ms);
        log.thread().instant(5, log.name("late"));
        log.close();
    });
    trace::live::follow({}, {folder / "log.mtr"}, {.table = {.columns = {"name"}}, .timeout = brief_default()},
                        [&] { return LiveOutput(folder / "rows", Overwrite::no); });
    REQUIRE(read_file(folder / "rows") == "name\nlate\n");
}

TEST_CASE("a follower does not take a claimed file's old steps for new ones", "[live]") {
    const Folder folder;
    const std::string path = folder / "dump.mar";
    Writer earlier(path);
    write_step(earlier, 1);
    earlier.close();
    StepReader reader({path});
    std::optional<LiveOutput> claim(std::in_place, path, Overwrite::yes);
    REQUIRE(reader.wait(0ms) == StepStatus::not_yet);
    REQUIRE_THROWS_AS(Writer(path, {.overwrite = Overwrite::yes}), Error);
    claim.reset();
    REQUIRE(reader.wait(0ms) == StepStatus::ready);
}

TEST_CASE("writers leave a file that is in use, or that they were wrongly asked to replace", "[live]") {
    const Folder folder;
    const std::string path = folder / "file";
    Writer first(path);
    write_step(first, 1);
    const auto stays = [&](const auto& open) {
        const std::string before = read_file(path);
        REQUIRE_THROWS_AS(open(), Error);
        REQUIRE(read_file(path) == before);
    };
    stays([&] { return Writer(path, {.overwrite = Overwrite::yes}); });
    stays([&] { return trace::LogWriter(path, {.overwrite = Overwrite::yes}); });
    first.close();
    stays([&] { return Writer(path, {.level = 99, .overwrite = Overwrite::yes}); });
    stays([&] { return trace::LogWriter(path, {.rank = -1, .overwrite = Overwrite::yes}); });
    stays([&] { return trace::LogWriter(path, {.overwrite = Overwrite::yes, .run = "two words"}); });
    Writer(path, {.overwrite = Overwrite::yes}).close();
    REQUIRE(StepReader({path}).wait(0ms) == StepStatus::ended);
}

}  // namespace
}  // namespace muster::test
