"""The results of different runs never mix, and no job waits or dies without a word."""

import fcntl
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import templat

EXAMPLES = Path(__file__).resolve().parent.parent.parent / "examples"
RUN = ["run", "lphi4", "N=8", "baseSeed=1", "tuning=off"]
# The wall time only ends a job that a failing test has left behind.
ENDLESS = [*RUN, "tMax=1e6", "progress=off", "maxWallTime=200"]
BACKUP = "out/lphi4_backup.h5"


def start(*words, **options):
    return subprocess.Popen([os.environ["TEMPLAT_PROGRAM"], *map(str, words)], text=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, **options)


def until(condition, job):
    while not condition():
        assert job.poll() is None, job.stdout.read()
        time.sleep(0.01)


def texts_in(folder):
    return {path.name: path.read_text() if path.suffix == ".txt" else "" for path in Path(folder).iterdir()}


def test_of_two_jobs_started_at_once_one_is_refused_and_the_other_runs_as_if_alone(program):
    words = [*RUN, "tMax=2", "tBackupFreq=1"]
    program(*words, "q=100", "outputfile=alone/100")
    program(*words, "q=200", "outputfile=alone/200")
    for attempt in range(20):
        jobs = {q: start(*words, f"q={q}", f"outputfile={attempt}") for q in ("100", "200")}
        said = {q: job.communicate()[0] for q, job in jobs.items()}
        winner, loser = sorted(jobs, key=lambda q: jobs[q].returncode)
        assert (jobs[winner].returncode, jobs[loser].returncode) == (0, 2), said
        assert texts_in(str(attempt)) == texts_in(f"alone/{winner}")
        assert templat.load(str(attempt)).parameters["q"] == winner


def test_a_live_job_keeps_others_from_its_outputs_and_checkpoint_and_a_killed_one_does_not(program):
    backup = "shared/lphi4_backup.h5"
    with start(*ENDLESS, "tBackupFreq=1", "outputfile=out", "backup_dir=shared") as job:
        try:
            until(Path(backup).exists, job)
            for words in (["resume", backup], [*RUN, "outputfile=out", "overwriteFiles=true"],
                          [*RUN, "outputfile=out", "appendToFiles=true"]):
                assert "another job is writing" in program(*words, code=2)
            other = [*RUN, "tMax=1", "tBackupFreq=1", "overwriteFiles=true"]
            assert "another job keeps" in program(*other, "outputfile=other", "backup_dir=shared", code=2, ranks=2)
            program(*other, "outputfile=out/beside_")
        finally:
            job.kill()
    assert "unfinished run" in program(*other, "outputfile=other", "backup_dir=shared", code=2)
    with h5py.File(backup) as file:
        end = file["tSave"][0] + 1
    program("resume", backup, f"tMax={end}")
    assert_allclose(templat.load("out/run.h5").series["energies"].t, np.arange(round(end / 0.2) + 1) * 0.2)
    assert not list(Path().rglob("*.lock"))


def test_two_runs_that_are_stopped_keep_a_checkpoint_each(program):
    commands = {}
    for q in (100, 200):
        said = program(*RUN, f"q={q}", "maxWallTime=1e-9", f"outputfile=a b/{q}", "backup_dir=a b", code=4)
        commands[q] = shlex.split(re.search("To go on: templat (.*)", said)[1])
    program(*commands[200], code=4)
    assert "Choose another backup_dir" in program(*commands[200], "tBackupFreq=1", code=2)
    for q, command in commands.items():
        program(*command, "maxWallTime=none", "tMax=1")
        run = templat.load(f"a b/{q}")
        assert run.series["energies"].t[-1] == 1 and run.parameters["q"] == str(q)


def test_resuming_does_not_take_over_a_run_that_began_alike(program):
    program(*RUN, "tMax=0.2", "save_dir=saved", "outputfile=out")
    (state,) = Path("saved").iterdir()
    for folder, more in (("waves", "withGWs=true"), ("snapshots", "snapshots=S"), ("out", "withGWs=true")):
        program(*RUN, "tMax=1", more, f"outputfile={folder}", "overwriteFiles=true")
        before = texts_in(folder)
        program("resume", state, "tMax=0.4", f"outputfile={folder}", code=2)
        assert texts_in(folder) == before


@pytest.mark.parametrize("listed", [True, False], ids=["listed", "as the first release wrote it"])
def test_overwriting_removes_the_old_runs_files_and_nothing_else(program, listed):
    old = [*RUN[:2], "N=12", "tMax=0.2", "tBackupFreq=0.1", "snapshots=S E_V", "withGWs=true", "snapshot.u=phi"]
    program(*old, "outputfile=out")
    program(*old, "outputfile=out/other_")
    if not listed:
        with h5py.File("out/run.h5", "r+") as file:
            del file.attrs["files"], file.attrs["backup_file"]
    for name in ("notes.txt", "average_mine.txt", "snapshot_mine.h5"):
        Path("out", name).write_text("mine")
    others = {name for name in os.listdir("out") if name.startswith("other_") or "mine" in name or "notes" in name}
    program(*RUN, "tMax=0.1", "snapshots=E", "outputfile=fresh")
    program(*RUN, "tMax=0.1", "snapshots=E", "outputfile=out", "overwriteFiles=true")
    assert set(os.listdir("out")) == set(os.listdir("fresh")) | others


def test_overwriting_keeps_the_state_that_it_loads_and_that_of_the_folder_it_was_copied_from(program):
    program(*RUN, "tMax=0.2", "tBackupFreq=0.2", "outputfile=out")
    shutil.copytree("out", "copy")
    program(*RUN, "tMax=0.1", "outputfile=copy", "overwriteFiles=true")
    program("run", "lphi4", f"load_file={BACKUP}", "tMax=0.4", "tBackupFreq=-1", "outputfile=out",
            "overwriteFiles=true")
    assert Path(BACKUP).exists() and not Path("copy/lphi4_backup.h5").exists()


@pytest.mark.parametrize("model, words, cause", [
    ("lphi4", ["mean.u=phi", "mean.b=chi"], "columns"), ("lphi4", ["mean.u=chi"], "another mean.u"),
    ("lphi4", ["mean.u=phi", "mask.u=phi>0"], "another mask.u"), ("tanh2", [], "another model"),
    ("lphi4", ["mean.u=phi", "lambda=1e-13"], "other units"), ("lphi4", ["PS_type=2"], "another PS_type"),
    ("lphi4", ["mean.u=phi", "friction.phi=1", "bath=true"], "columns")])
def test_appending_refuses_rows_of_another_meaning(program, model, words, cause):
    program(*RUN, "tMax=0.2", "mean.u=phi", "outputfile=out")
    before = texts_in("out")
    assert cause in program("run", model, "N=8", "tMax=0.2", *words, "outputfile=out", "appendToFiles=true", code=2)
    assert texts_in("out") == before


def test_appending_other_physics_is_recorded_and_ends_the_first_run(program):
    program(*RUN, "tMax=0.2", "tBackupFreq=0.2", "outputfile=out")
    program(*RUN, "tMax=0.2", "q=100", "outputfile=out", "appendToFiles=true")
    assert "q is '100', and was '300'" in templat.load("out").warnings[0]
    assert "another run was appended" in program("resume", BACKUP, "tMax=0.4", code=2)
    assert len(np.loadtxt("out/average_energies.txt")) == 4
    program("resume", BACKUP, "tMax=0.4", "outputfile=rest")
    assert_allclose(templat.load("rest").series["energies"].t, [0.2, 0.4])


def test_an_appended_run_leaves_the_earlier_snapshots_and_names(program):
    words = ["snapshots=S", "tOutputRareFreq=0.2", "outputfile=out"]
    program(*RUN, "tMax=1", "mean.m=phi", *words)
    assert "snapshots of the times" in program(*RUN, "tMax=0.2", "tBackupFreq=0.2", "appendToFiles=true", *words)
    program("resume", BACKUP, "tMax=0.4")
    assert_allclose(templat.load("out").snapshots["S_0"].t, np.arange(6) * 0.2)
    assert "another mean.m" in program(*RUN, "tMax=0.2", "mean.m=chi", "appendToFiles=true", *words, code=2)


def test_a_changed_number_or_parameter_of_a_checkpoint_is_damage(program):
    program(*RUN, "tMax=0.2", "tBackupFreq=0.2", "outputfile=out")
    for name in ("aI", "Parameters", "dt", "step"):
        shutil.copy(BACKUP, "copy.h5")
        with h5py.File("copy.h5", "r+") as file:
            if name == "Parameters":
                file[name][...] = np.char.replace(file[name][:], b"q=300", b"q=301")
            elif name in file:
                file[name][0] = np.nextafter(file[name][0], 9)
            else:
                file.attrs[name] = np.nextafter(file.attrs[name], 99)
        assert "is damaged" in program("resume", "copy.h5", "tMax=1", code=2)


def test_resuming_needs_the_snapshots_so_far(program):
    program(*RUN, "tMax=0.2", "tBackupFreq=0.2", "snapshots=S", "outputfile=out")
    shutil.move("out/snapshot_scalar_singlet.h5", "away.h5")
    assert "snapshot_scalar_singlet.h5 is missing" in program("resume", BACKUP, "tMax=0.4", code=2)
    shutil.move("away.h5", "out/snapshot_scalar_singlet.h5")
    program("resume", BACKUP, "tMax=0.4")


@pytest.mark.parametrize("name", ["", "run.h5", "average_energies.txt"])
def test_outputs_that_are_deleted_during_a_run_end_it(name):
    with start(*ENDLESS, "outputfile=out") as job:
        until(Path("out/spectra_scalar_1.txt").exists, job)
        Path("out", name).rename("moved")
        job.send_signal(signal.SIGUSR1)
        assert "deleted" in job.communicate()[0] and job.returncode == 3


@pytest.mark.parametrize("version", [1, 2])
def test_a_run_that_stop_when_has_ended_stays_ended(program, version):
    program(*RUN, "tMax=3", "stopWhen=(t>0.5)*(t<0.7)", "tBackupFreq=0.01", "outputfile=out")
    if version == 1:
        with h5py.File(BACKUP, "r+") as file:
            del file.attrs["digest"], file.attrs["stop_step"]
            ledger = re.sub("(?m)^(appended|owned) .*\n", "", file.attrs["outputs"].decode())
            file.attrs.update(format_version=1.0, outputs=ledger)
    ended = texts_in("out")
    assert "Give stopWhen=0" in program("resume", BACKUP)
    assert texts_in("out") == ended
    program("resume", BACKUP, "stopWhen=0", "tBackupFreq=1")
    assert templat.load("out").series["energies"].t[-1] == 3


def test_a_loaded_state_gets_new_noise(program):
    """A friction this strong forgets the momenta within a step, so they are the last noise alone."""
    words = ["expansion=false", "friction.chi=1e6", "noiseTemperature=1", "snapshot.v=chi_dot"]
    program(*RUN, *words, "tMax=0.01", "tBackupFreq=0.01", "outputfile=out")
    program("run", "lphi4", f"load_file={BACKUP}", "dt=0.02", "tMax=0.03", "outputfile=second")
    first, second = (templat.load(path).snapshots["v"].read().ravel() for path in ("out", "second"))
    assert abs(np.corrcoef(first, second)[0, 1]) < 4 / np.sqrt(first.size)


def test_snapshots_very_close_in_time_are_all_kept(program):
    program(*RUN, "dt=1e-12", "tMax=4e-12", "tOutputRareFreq=1e-12", "tBackupFreq=3e-12", "snapshots=S",
            "outputfile=out")
    program("resume", BACKUP, "tMax=5e-12")
    assert_allclose(templat.load("out").snapshots["S_0"].t, np.arange(6) * 1e-12)


def test_a_snapshot_has_no_name_of_a_time_until_it_is_whole():
    """The limit on the size of a file ends the run inside a snapshot."""
    with start(*ENDLESS, "N=8", "snapshots=S", "tOutputRareFreq=0.01", "outputfile=out") as job:
        until(Path("out/snapshot_scalar_singlet.h5").exists, job)
        resource.prlimit(job.pid, resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))
        assert "ulimit -f" in job.communicate()[0] and job.returncode == 3
    subprocess.run([os.environ["TEMPLAT_PROGRAM"], *RUN, "t0=1e6", "tMax=1e6", "snapshots=S", "outputfile=out",
                    "appendToFiles=true"], check=True, capture_output=True)
    with h5py.File("out/snapshot_scalar_singlet.h5") as file:
        assert list(file["S_0"]) == list(file["S_1"]) and len(file["S_0"]) > 100
        assert all(np.all(array[...] != 0) for array in file["S_1"].values())


def test_resuming_may_add_measurements_and_moves_no_column(program):
    program(*RUN, "tMax=0.4", "tBackupFreq=0.4", "mean.u=phi", "outputfile=out")
    shutil.copy(BACKUP, "out/early.h5")
    program("resume", BACKUP, "tMax=0.8", "mean.b=chi^2", "snapshots=S", "spectrum.s=phi", "extremes=true")
    program("resume", BACKUP, "tMax=1.2", "mean.c=chi")
    run = templat.load("out")
    assert [list(run.series[name].columns) for name in ("observables", "observables_2", "observables_3")] == [
        ["u"], ["b"], ["c"]]
    assert_allclose(run.series["observables_2"]["b"], run.series["scalar_1"]["<phi^2>"][2:], rtol=1e-12)
    assert_allclose(run.snapshots["S_0"].t[-1], 1.2)
    for change in ("mean.u=chi", "mask.u=phi>0", "snap_stepcoord=2 2 2"):
        assert "cannot resume" in program("resume", BACKUP, "tMax=2", change, code=2)

    program("resume", "out/early.h5", "tMax=0.8")
    program(*RUN, "tMax=0.8", "tBackupFreq=0.4", "mean.u=phi", "outputfile=whole")
    assert texts_in("out") == texts_in("whole") | {"early.h5": ""}
    assert set(templat.load("out").series) == set(templat.load("whole").series)


def test_a_header_belongs_to_its_model(program):
    source = (EXAMPLES / "my_model.cpp").read_text().replace("q / 2 *", "share * q *")
    Path("mine.cpp").write_text("#include <c.hpp>\n" + source)
    Path("c.hpp").write_text("constexpr double share = 0.5;\n")
    words = ["run", "mine.cpp", EXAMPLES / "my_model.in", "N=4", "baseSeed=1", "tMax=0.1", "tBackupFreq=0.1"]
    # A request to stop, sent to every process of the job while the compiler runs, lets it finish.
    with start(*words, "outputfile=out", start_new_session=True) as job:
        assert "Compiling" in job.stdout.readline()
        time.sleep(0.3)
        os.killpg(job.pid, signal.SIGUSR1)
        assert "Stopped by SIGUSR1" in job.communicate()[0] and job.returncode == 4

    Path("c.hpp").write_text("constexpr double share = 1;\n")
    assert "a header of" in program("resume", "out/my_model_backup.h5", code=2)
    program(*words, "outputfile=second")
    Path("c.hpp").write_text("constexpr double share = 0.5;\n")
    assert "Compiling" not in program("resume", "out/my_model_backup.h5")
    first, second = (templat.load(path).series["energies"]["Vpot_term_1"][0] for path in ("out", "second"))
    assert second / first == pytest.approx(np.sqrt(2), rel=0.01)  # The vacuum's variance goes as 1 / mass.


def is_compiled_again(*launcher):
    """The file registers no model, so it compiles in a moment, and is then refused."""
    done = subprocess.run([*launcher, os.environ["TEMPLAT_PROGRAM"], "build", "a model/empty.cpp"], text=True,
                          capture_output=True)
    assert "registers 0 models" in done.stderr
    return "Compiling" in done.stderr


def test_the_cache_follows_every_header_however_it_is_included():
    headers = [Path(name) for name in ("a model/deep/first.h", "a model/second $#.inc", "above.h", "absolute.h")]
    headers[0].parent.mkdir(parents=True)
    for header, text in zip(headers, ['#include "second $#.inc"\n', "\n", "\n", "\n"]):
        header.write_text(text)
    Path("a model/empty.cpp").write_text('#define NAME <deep/first.h>\n/**/ # include NAME\n#include "../above.h"\n'
                                         f'#include "{headers[3].absolute()}"\n')
    assert is_compiled_again() and not is_compiled_again()
    for header in headers:
        header.write_text(header.read_text() + "// edited\n")
        assert is_compiled_again()
    assert not is_compiled_again()


def test_the_cache_tells_processors_apart(program):
    Path("a model").mkdir()
    Path("a model/empty.cpp").write_text("// For another processor.\n")
    Path("cpuinfo").write_text(re.sub("(flags|Features)(.*)", r"\1\2 more", Path("/proc/cpuinfo").read_text()))
    elsewhere = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                 'mount --bind cpuinfo /proc/cpuinfo && exec "$@"', "sh"]
    command = Path(os.environ["TEMPLAT_PROGRAM"]).parent.parent / "share/templat/model-command.txt"
    if "=native" not in command.read_text() or subprocess.run([*elsewhere, "true"], capture_output=True).returncode:
        pytest.skip("the build is for any processor, or the system cannot show another one")
    assert is_compiled_again() and is_compiled_again(*elsewhere)
    assert not is_compiled_again() and not is_compiled_again(*elsewhere)


def test_no_reader_ends_a_live_run():
    with start(*ENDLESS, "snapshots=S", "tOutputRareFreq=5", "outputfile=out",
               env=os.environ | {"HDF5_USE_FILE_LOCKING": "TRUE"}) as job:
        path = Path("out/snapshot_scalar_singlet.h5")
        until(path.exists, job)
        with open(path) as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            size = path.stat().st_size
            until(lambda: path.stat().st_size > size + 30_000, job)
        job.send_signal(signal.SIGUSR1)
        assert "Stopped by SIGUSR1" in job.communicate()[0] and job.returncode == 4


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_that_the_launcher_has_blocked_stops_the_run(number):
    with start(*ENDLESS, preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [number])) as job:
        until(Path("run.h5").exists, job)
        job.send_signal(number)
        assert f"Stopped by {number.name}" in job.communicate()[0] and job.returncode == 4


SWALLOWS_SIGNALS = """#include <signal.h>
#include <unistd.h>
int PMPI_Init_thread(void*, void*, int, int*);
static void swallow(int number) {}
int MPI_Init_thread(void* argc, void* argv, int wanted, int* given) {
  signal(NUMBER, swallow);
  kill(getpid(), NUMBER);
  return PMPI_Init_thread(argc, argv, wanted, given);
}
"""


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM], ids=lambda number: number.name)
def test_a_library_that_sets_its_own_handler_while_mpi_starts_swallows_no_request(number):
    subprocess.run(["cc", "-shared", "-fPIC", f"-DNUMBER={number.value}", "-o", "swallow.so", "-xc", "-"],
                   input=SWALLOWS_SIGNALS, text=True, check=True)
    with start(*RUN, "tMax=1", env=os.environ | {"LD_PRELOAD": "./swallow.so"}) as job:
        assert f"Stopped by {number.name}" in job.communicate()[0] and job.returncode == 4


def test_jobs_do_not_rely_on_the_temporary_folder_that_open_mpi_shares_between_them(program, monkeypatch, tmp_path):
    """A job that ends removes that folder, even while another starts. Here a file stands in its way for good."""
    Path(f"ompi.{os.uname().nodename.split('.')[0]}.{os.getuid()}").touch()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert "Done" in program(*RUN, "tMax=0.1", "outputfile=alone")
    program("scan", *RUN[1:], "tMax=0.1", "--seeds", 2, "--jobs", 2, "--ranks", 2, "--no-report", "--launcher",
            os.environ["TEMPLAT_TEST_MPIEXEC"])
    assert templat.load("scan/ensemble").status == "mean of 2" and not list(tmp_path.glob("templat.*"))


def test_the_first_ranks_variables_hold_for_all():
    words = [os.environ["TEMPLAT_PROGRAM"], "run", "lphi4", "N=48", "tMax=0.3", "overwriteFiles=true"]
    for first, second in (("off", "on"), ("on", "off")):
        done = subprocess.run([os.environ["TEMPLAT_TEST_MPIEXEC"],
                               "-n", "1", "env", f"TEMPLAT_TUNING={first}", *words, ":",
                               "-n", "1", "env", f"TEMPLAT_TUNING={second}", "TEMPLAT_CACHE=other", *words],
                              capture_output=True, timeout=120)
        assert done.returncode == 0 and not Path("other").exists()


def test_ranks_share_the_cores_and_standard_output_is_ours():
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    said = subprocess.run([os.environ["TEMPLAT_TEST_MPIEXEC"], "-n", "2", os.environ["TEMPLAT_PROGRAM"], "info"],
                          env=environment, text=True, capture_output=True).stdout
    assert said.startswith("templat ")
    assert int(re.search(r"threads +(\d+)", said)[1]) <= max(len(os.sched_getaffinity(0)) // 2, 1)


@pytest.mark.parametrize("words", [["--help"], ["run", "--help"], ["bench", "-h"]])
def test_the_help_is_ours_alone(program, words):
    assert "kokkos" not in program(*words).lower()


def limited(limit, *words):
    return subprocess.run(["sh", "-c", f'ulimit {limit} && exec "$@"', "sh", os.environ["TEMPLAT_PROGRAM"], *words],
                          text=True, capture_output=True)


def test_many_fields_need_few_open_files():
    assert limited("-Sn 256", "run", "nflation", "N=4", "nFields=128", "tMax=0.02", "covariance=false").returncode == 0
    assert_array_equal(np.loadtxt("average_scalar_127.txt")[:, 0], [0, 0.02])


def test_the_memory_check_knows_the_limit_of_the_process_and_the_tables_of_the_start(program):
    words = ["check", "lphi4", "dimensions=2", "N=200000", "dt=1e-6", "precision=float"]
    needs = [float(re.search(r"needs ([\d.]+) (GB|TB)", said)[1]) * (1000 if " TB of" in said else 1)
             for said in (program(*words, code=2), program(*words, "startSpectrum.phi=k", code=2))]
    on_gpu = "Cuda" in program("info")
    assert needs[1] - needs[0] == pytest.approx((1 if on_gpu else 2) * 8 * 200000**2 / 2 / 1e9, rel=0.1)
    if not on_gpu:
        done = limited("-v 2000000", "run", "lphi4", "N=400", "dt=0.001")
        assert done.returncode == 2 and "is free. Lower N" in done.stderr


def test_a_long_path_works_on_two_ranks(program):
    folder = "/".join(["long" * 20] * 3) + "/results"
    program(*RUN, "tMax=0.1", "snapshots=S", "tBackupFreq=0.1", f"outputfile={folder}", ranks=2)
    assert np.all(templat.load(folder).snapshots["S_0"].read() != 0)
    assert "shorter path" in program(*RUN, "snapshots=S", f"outputfile={'x' * 230}_", code=2)
