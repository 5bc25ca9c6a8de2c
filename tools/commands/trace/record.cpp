#include <commands/trace/commands.hpp>

#include <cli/invocation.hpp>

#include <muster/record/settings.h>
#include <muster/base/fail.hpp>
#include <muster/base/io/module.hpp>
#include <muster/formats/registry.hpp>
#include <muster/record/folder.hpp>

#include <unistd.h>

#include <csignal>

namespace muster::cli {
namespace {

namespace fs = std::filesystem;

constexpr Module recorder{.file = "record.so", .package = "an MPI library, such as libopenmpi-dev"};

// NOLINTBEGIN(concurrency-mt-unsafe): this process has one thread.
void set_variable(const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); }

// After the others, some of which have to be first; but before an MPI library, which would take the calls itself.
void preload(const std::string& library) {
    if (library.find_first_of(" :") != std::string::npos) {
        fail(Fault::usage, "{}: cannot be preloaded from a path with a space or a colon", library);
    }
    const char* const set = std::getenv("LD_PRELOAD");
    std::string all = set != nullptr ? fmt::format(":{}:", set) : ":";
    std::size_t place = all.size() - 1;
    for (const char* name : {"libmpi.", "libmpi_", "libmpich", "libmpifort"}) {
        if (const std::size_t found = all.find(name); found != std::string::npos) {
            place = std::min(place, all.find_last_of(": ", found));
        }
    }
    all.insert(place, ":" + library);
    set_variable("LD_PRELOAD", all.substr(1, all.size() - 2));
}
// NOLINTEND(concurrency-mt-unsafe)

void check_writable(const fs::path& folder) {
    if (::access(folder.c_str(), W_OK | X_OK) != 0) {
        throw_system_error(folder.native(), "write", errno);
    }
}

[[noreturn]] void refuse_running(const std::string& path) {
    throw Error(Fault::conflict, path + ": a job that is still running writes it",
                "wait until it has ended, or give another name");
}

// No rank makes its log before all have passed MPI_Init, so any log here is from another run.
void prepare_folder(const std::string& folder, bool force) {
    std::error_code error;
    if (fs::create_directories(folder, error); error) {
        throw_system_error(folder, "make the folder", error.value());
    }
    check_writable(folder);
    const std::vector<fs::path> logs = record::logs_in(folder);
    if (const std::optional<fs::path> log = record::running_log(logs)) {
        refuse_running(*log);
    }
    if (!logs.empty() && !force) {
        throw Error(Fault::usage, fmt::format("{}: exists", logs.front().native()),
                    "--force removes the logs of the earlier run");
    }
}

// Now, and not when the job has run.
void check_merged(const std::string& path, bool force) {
    if (path == "-" || record::is_log_name(fs::path(path).filename().native())) {
        fail(Fault::usage, "--merge: {} cannot be the merged trace's name", path);
    }
    static_cast<void>(formats::output_format(formats::Half::trace, path, ""));
    if (has_write_lock(path)) {
        refuse_running(path);
    }
    if (!force && fs::exists(path)) {
        throw Error(Fault::usage, fmt::format("{}: exists", path), "--force replaces it");
    }
}

Exit run_trace_record(Invocation& call) {
    std::vector<std::string> command;
    std::string folder;
    std::string merged;
    bool force = false;
    call.operands("PROGRAM", "The program and its arguments, after --", command);
    call.option("-o,--output", "DIR", "The folder for the logs, one for each rank", folder);
    call.option("--merge", "OUT", "Also merge the logs into this trace, in MPI_Finalize", merged);
    call.flag("-f,--force", force, "Remove the logs of an earlier run, and replace OUT");
    call.parse();
    if (folder.empty()) {
        fail(Fault::usage, "give -o DIR, the folder for the logs");
    }

    preload(recorder.path());
    if (!merged.empty()) {
        check_merged(merged, force);
        merged = fs::absolute(merged);
    }
    prepare_folder(folder, force);
    if (!merged.empty()) {
        check_writable(fs::path(merged).parent_path());
    }
    set_variable(MUSTER_FOLDER_VARIABLE, fs::absolute(folder));
    set_variable(MUSTER_MERGE_VARIABLE, merged);
    set_variable(MUSTER_FORCE_VARIABLE, force ? "1" : "");

    std::vector<char*> words;
    for (std::string& word : command) {
        words.push_back(word.data());
    }
    words.push_back(nullptr);
    // muster ignores it, and the program would inherit that.
    static_cast<void>(std::signal(SIGXFSZ, SIG_DFL));
    ::execvp(words[0], words.data());
    throw_system_error(command[0], "run", errno);
}

}  // namespace

const Command trace_record{.name = "trace record",
                           .summary = "Log the MPI calls of an unmodified program",
                           .examples =
                               "mpirun -n 8 muster trace record -o logs -- ./app input.txt\n"
                               "mpirun -n 8 muster trace record -o logs --merge run.mtr -- ./app",
                           .run = run_trace_record};

}  // namespace muster::cli
