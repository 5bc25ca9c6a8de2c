"""An installed muster, moved elsewhere, and its packages."""

import os
import re
import shutil

import h5py
import numpy as np
import pytest

from conftest import BIN, CONDA, ROOT, Shell, go_without, is_built
from manual import code_blocks

pytestmark = pytest.mark.skipif("MUSTER_SANITIZE" in os.environ, reason="other programs cannot link this build")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("install"))
    sh("cmake --install {} --prefix first && mv first moved", BIN.parent)
    return sh.folder / "moved"


def use(sh, prefix):
    sh.env["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
    sh.env["PKG_CONFIG_PATH"] = str(next(prefix.glob("lib*/**/pkgconfig")))


def run_main_job(sh, prefix, data):
    use(sh, prefix)
    job = f"""set -e
        muster array merge {data}/fms/ocean.nc.* -o ocean.nc; muster array extract ocean.nc -v temp -o temp.npy
        muster array merge ocean.nc --level 1 -o deflated.nc --verify; muster array merge ocean.nc -o ocean.zarr
        muster trace merge {data}/clog2/comms6/ranks -o run.mtr; muster trace plot run.mtr -o run.png
        mpirun -n 2 muster-mpi trace merge run.mtr -o again.mtr; muster trace diff run.mtr again.mtr
        mpirun -n 2 muster trace record -o logs -- {BIN.parent}/tests/record-calls 10; muster check logs"""
    modules = {"blosc.so", "hdf5.so", "inflate.so", "plot.so", "record.so", "lines.so"}
    for module, line in (("otf2.so", f"muster trace merge {data}/otf2/eztrace-halo8 -o halo.mtr"),
                         ("perfetto.so", "muster trace merge run.mtr -o run.pftrace")):
        if is_built(module):
            modules.add(module)
            job += f"; {line}"
    loaded = set(re.findall(r"calling init: (\S*muster\S*)", sh.run(f"export LD_DEBUG=files; {job}").stderr))
    assert {os.path.basename(path) for path in loaded} >= modules
    assert not [path for path in loaded if os.path.realpath(path).startswith(str(BIN.parent))]
    np.testing.assert_array_equal(np.load(sh.folder / "temp.npy"), np.load(data / "fms/expected/temp.npy"))


def test_a_moved_prefix_runs_the_main_job(sh, prefix, data):
    run_main_job(sh, prefix, data)
    if shutil.which("scdoc"):
        assert (prefix / "share/man/man1/muster-array-merge.1").read_text().count(".SH") > 3
    if is_built("read-adios"):
        assert "fields/T" in {row["name"] for row in sh.rows("muster array ls {}", data / "adios/adios2-bp5/run.bp")}


@pytest.mark.parametrize("generator, unpack, folder", [
    ("DEB", "dpkg-deb -x *.deb root", "root/usr"), ("TGZ", "mkdir root; tar -C root --strip 1 -xf *.tar.gz", "root")])
def test_a_package_runs_the_main_job(sh, data, generator, unpack, folder):
    if generator == "DEB" and str(CONDA) in sh("readelf -d {}", BIN / "muster"):
        go_without("a build from Debian's packages")
    sh(f"cpack -G {generator} --config {{}} -B . && {unpack}", BIN.parent / "CPackConfig.cmake")
    run_main_job(sh, sh.folder / folder, data)
    if generator == "DEB":
        assert "libnetcdf" in sh("dpkg-deb -f *.deb Depends")


def test_no_library_is_looked_for_in_the_current_folder(sh):
    headers = sh("cd {}; readelf -d bin/muster* lib/*.so lib/muster/*.so lib/muster/read-*", BIN.parent)
    paths = re.findall(r"PATH.*\[(.*)\]", headers)
    assert len(paths) > 5 and all(part.startswith(("/", "$ORIGIN")) for path in paths for part in path.split(":"))


def test_only_muster_s_own_names_are_exported(sh, prefix):
    headers = "".join(path.read_text() for path in (prefix / "include").glob("*.h"))
    exported = set()
    for name in ("libmuster", "libmuster-mpi"):
        library = next(prefix.glob(f"lib*/**/{name}.so"))
        assert f"[{name}.so.0]" in sh("readelf -d {}", library)
        symbols = re.findall(r"^\w+ \w (?:.* for )?(.*)@@(.*)", sh("nm -DC --defined-only {}", library), re.MULTILINE)
        assert all(re.match(r"([a-z ]+ )?muster(::|_)", symbol) for symbol, _ in symbols)
        exported |= {symbol for symbol, version in symbols if version == "MUSTER_0"}
    assert exported == set(re.findall(r"^\w.* \**(muster_\w+)\(", headers, re.MULTILINE))


def test_the_installed_headers_are_those_of_lib_include(prefix):
    def headers(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.h*")}
    assert headers(prefix / "include") == headers(ROOT / "lib" / "include")


def test_each_installed_header_compiles_alone(sh, prefix):
    use(sh, prefix)
    sh("find {} -name '*.hpp' | sed 's/.*/#include <&>/' | while read -r line; do echo \"$line\" | "
       "mpicxx -std=c++20 -fsyntax-only -DOMPI_SKIP_MPICXX $(pkg-config --cflags muster) -x c++ - || exit; done",
       prefix / "include")


def test_the_examples_of_the_first_release_build_and_run_unchanged(sh, prefix, data):
    use(sh, prefix)
    shutil.copytree(data / "examples-0.1.0", sh.folder, dirs_exist_ok=True)
    (sh.folder / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(old C CXX Fortran)
        find_package(muster 0.1 REQUIRED)
        find_package(MPI REQUIRED)
        add_executable(heat heat.cpp)
        target_link_libraries(heat muster::mpi MPI::MPI_CXX)
        add_executable(live-mean live_mean.c)
        target_link_libraries(live-mean muster::mpi MPI::MPI_C)
        add_executable(wave wave.f90)
        target_link_libraries(wave muster::mpi_fortran MPI::MPI_Fortran)""")
    sh("cmake -B build -DCMAKE_PREFIX_PATH={} && cmake --build build", prefix)
    sh("mkdir old new waves && (cd old && mpirun -n 2 ../build/heat) && (cd waves && mpirun -n 2 ../build/wave)")
    sh("cd new && mpirun -n 2 {} && muster array diff dump.*.mar --with ../old/dump.*.mar", BIN / "heat")
    assert sh("build/live-mean T old/dump.*.mar") == sh("{} T new/dump.*.mar", BIN / "live-mean") != ""


def fragments(page):
    """The page's #include lines, and its other blocks of code, without their ellipses."""
    includes, *blocks = code_blocks(f"man/{page}.scd")
    return includes, [block.replace("{ ... }", "{ ++count; }").replace("\n...\n", "\n") for block in blocks]


def manual_in_cpp():
    array_includes, (write, read, follow, convert) = fragments("muster-array.3")
    trace_includes, (log, walk, seek) = fragments("muster-trace.3")
    return f"""{array_includes}{trace_includes}
        #include <muster/array/live/step_reader.hpp>
        #include <muster/trace/query/cursor.hpp>
        #include <iostream>
        #include <numeric>
        void arrays() {{
            const std::string path = "dumps/0.mar";
            const int rank = 0, ranks = 1, steps = 2, ny = 12, nx = 2, y0 = 0, x0 = 0, my = ny, mx = nx;
            std::vector<double> values((ny + 2) * (nx + 2));
            std::iota(values.begin(), values.end(), 0);
            {write}
            {{ {read} std::cout << row[0] << ' ' << row[1] << ' ' << column[1] << '\\n'; }}
            {{ const Box box = Box::whole({{ny, nx}}); {follow} }}
            {convert}
        }}
        void traces() {{
            int count = 0;
            {log} {walk} {seek}
        }}
        int main() {{ arrays(); traces(); }}"""


def manual_under_mpi():
    includes, (logs, staging) = fragments("muster-mpi.3")
    return f"""{includes}
        using namespace muster::array;
        using muster::trace::LogWriter;
        int main() {{
            int rank, size;
            MPI_Init(nullptr, nullptr); MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Comm_size(MPI_COMM_WORLD, &size);
            const std::string path = "empty." + std::to_string(rank) + ".mar";
            const WriterOptions options{{.rank = rank, .writers = size}};
            {{ {staging} dump.close(); }}
            {logs}
        }}"""


def test_an_outside_project_builds_the_manual_s_examples(sh, prefix):
    use(sh, prefix)
    (sh.folder / "manual.cpp").write_text(manual_in_cpp())
    (sh.folder / "job.cpp").write_text(manual_under_mpi())
    (sh.folder / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(outside CXX)
        find_package(muster 0.1 REQUIRED)
        find_package(MPI REQUIRED)
        add_executable(manual manual.cpp)
        target_link_libraries(manual muster::muster)
        add_executable(job job.cpp)
        target_link_libraries(job muster::mpi MPI::MPI_CXX)""")
    sh("cmake -B build -DCMAKE_PREFIX_PATH={} && cmake --build build", prefix)
    sh("mkdir dumps && ln -s dumps/0.mar run.mar")
    assert sh("build/manual") == "45 46 14\n3 solve\n3 \n3 solve\n"
    assert np.load(sh.folder / "corner.npy").tolist() == [[5, 6], [9, 10], [13, 14], [17, 18]]
    sh("mpirun -n 2 build/job && muster check run.mtr empty.*.mar")


def test_a_caller_may_fork_and_is_left_with_no_process_or_descriptor(sh, prefix):
    use(sh, prefix)
    with h5py.File(sh.folder / "a.h5", "w") as file:
        # Only the helper process can read chunks with this filter.
        file.create_dataset("T", data=np.arange(900), chunks=(1,), scaleoffset=0)
    (sh.folder / "caller.cpp").write_text("""
        #include <muster/array/reader.hpp>
        #include <sys/wait.h>
        #include <unistd.h>
        #include <cassert>
        using namespace muster;
        void read_all(const array::Reader& reader) {
            const std::vector<std::int64_t> values = reader.read("T", 0).as<std::int64_t>();
            for (int i = 0; i < 900; ++i) assert(values[i] == i);
        }
        int main() {
            const int first_free = dup(0);
            close(first_free);
            {
                const array::Reader reader({"a.h5"});
                const pid_t child = fork();
                assert(chdir("/") == 0);
                read_all(reader);
                if (child == 0) return 0;
                int status = 0;
                assert(waitpid(child, &status, 0) == child && status == 0);
                read_all(reader);
            }
            assert(waitpid(-1, nullptr, WNOHANG) < 0);
            for (int i = 0; i < 9; ++i) assert(close(first_free + i) < 0);
        }""")
    sh("c++ -std=c++20 caller.cpp $(pkg-config --cflags --libs muster) "
       "-Wl,-rpath,$(pkg-config --variable libdir muster) && ./a.out")


def test_a_c_program_builds_through_pkg_config(sh, prefix):
    use(sh, prefix)
    _, (dump, read, log, walk, _) = fragments("muster.3")
    (sh.folder / "manual.c").write_text(f"""
        #include <muster.h>
        #include <muster/record/annotate.h>
        #include <stdio.h>
        int main(void) {{
            const int rank = 0, ranks = 1, step = 5, peer = 0, tag = 1;
            const int64_t whole[] = {{1, 2}}, origin[] = {{0, 0}}, *shape = whole, *ghost = NULL;
            const double cells[] = {{1.5, 2.5}}, time = 0.25, residual = 0;
            const size_t bytes = sizeof cells;
            {{ const char* path = "dump.mar"; {dump} }}
            {{ const char* path = "log.mtr"; muster_log* log; muster_thread* thread; uint32_t solve; {log} }}
            {{ const char* paths[] = {{"dump.mar"}}; double row[2]; {read} printf("%g %g\\n", row[0], row[1]); }}
            {{ const char* paths[] = {{"log.mtr"}}; {walk} }}
            {code_blocks("man/muster-trace-record.1.scd")[0].split(">", 1)[1]}
        }}""")
    sh("cc manual.c $(pkg-config --cflags --libs muster) -ldl -Wl,-rpath,$(pkg-config --variable libdir muster)")
    assert sh("./a.out") == "2.5 1.5\n0 solve\n0 \n0 solve\n"
    assert [row["value"] for row in sh.rows("muster array cat dump.mar -v T")] == ["1.5", "2.5"]
    assert [row["kind"] for row in sh.rows("muster trace cat log.mtr")] == ["enter", "send", "leave"]


# zsh completes only on a terminal, so its three ways to offer words are replaced by ones that print them.
COMPLETERS = {
    "bash": """. {0}/bash-completion/completions/muster; COMP_WORDS=({1}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _muster "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """,
    "zsh": """fpath=({0}/zsh/site-functions); autoload _muster; words=({1}); CURRENT=$#words; PREFIX=$words[-1]
        compadd() {{ shift; print -r -- ${{(M)@:#$PREFIX*}} }}; _describe() {{ compadd -- ${{${{(P)2}}%%:*}} }}
        _files() {{ }}; _muster""",
}


@pytest.mark.parametrize("shell", COMPLETERS)
@pytest.mark.parametrize("line, offers", [
    ("muster ''", "array trace check recover formats"),
    ("muster trace s", "shift sync stats stuck"),
    ("muster-mpi array ''", "merge reduce stage"),
    ("muster array merge a.mar --re", "--records --remove-inputs --report-memory"),
    ("muster trace stats --by s", "site step"),
    ("muster array plot --to p", "png pdf"),
    ("muster trace merge --to c", "clog2 chrome csv"),
    ("muster trace merge --from pe", ""),
    ("muster trace record -o logs -- ./app --f", ""),
    ("muster trace ls ''", ""),
])
def test_completion(sh, prefix, shell, line, offers):
    use(sh, prefix)
    assert sorted(sh(shell, stdin=COMPLETERS[shell].format(prefix / "share", line)).split()) == sorted(offers.split())
