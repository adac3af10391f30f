"""--resume continues or extends the same study, and no other."""

import pytest
from cluster_tools import BAD_INPUT, DONE, assert_exit, attributes, saved_trials

TABLE = "a,b,y\n" + "".join(f"{i},{i * i % 7},{i * 3 % 11}\n" for i in range(40))


def test_resume_starts_an_output_that_does_not_exist(work):
    assert_exit(work.run("--resume"), DONE)
    work.assert_matches_straight_run()


def test_resuming_a_finished_run_leaves_the_file_alone(work):
    work.make(work.output.name)
    before = work.output.read_bytes(), work.output.stat().st_mtime_ns
    assert_exit(work.run("--resume", ranks=2), DONE)
    assert (work.output.read_bytes(), work.output.stat().st_mtime_ns) == before


@pytest.mark.slow
def test_every_leg_may_have_another_number_of_ranks(work):
    for ranks in (3, 1, 2):
        work.start_endless(ranks=ranks).stop()
    work.assert_resumes_to_the_same_bits(ranks=5)


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    "steps", [(3, 4), (5, 3000), (1024, 1025), (2048, 4096), (1001, 1002, 2500, 7777)], ids=str
)
def test_a_finished_run_extends_to_more_trials(work, steps):
    for trials in steps:
        assert_exit(work.run("--trials", trials, "--resume"), DONE)
    work.assert_matches_straight_run("--trials", steps[-1])


def test_a_run_with_fewer_trials_than_kept_fits_extends(work):
    for trials in (2, 100):
        assert_exit(work.run("--trials", trials, "--resume"), DONE)
    work.assert_matches_straight_run("--trials", 100)


def test_a_finished_run_extends_to_a_finer_precision(work):
    light_tails = ("--lambda", "1,10")
    work.make(work.output.name, *light_tails, "--precision", 0.02)
    coarse = saved_trials(work.output)
    assert_exit(work.run(*light_tails, "--precision", 0.003, "--resume", ranks=2), DONE)
    assert saved_trials(work.output) > coarse
    work.assert_matches_straight_run(*light_tails, "--precision", 0.003)


def test_an_interrupted_search_for_a_precision_ends_where_a_straight_one_does(work):
    light_tails = ("--lambda", "1,10")
    work.start_endless(*light_tails, "--precision", 1e-6).stop()
    goal = (*light_tails, "--precision", 1e-6, "--trials", saved_trials(work.output) + 2501)
    assert_exit(work.run(*goal, "--resume"), DONE, "trials ran out")
    work.assert_matches_straight_run(*goal)


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    ("option", "value", "name"),
    [
        ("--seed", 6, "seed"),
        ("--lambda", "0,0.1,11", "lambda"),
        ("-K", "0,2", "complexity"),
        ("--truth", "x", "truth"),
        ("--sigma", 0.5, "sigma"),
        ("--samples", 13, "samples"),
        ("--noise", "laplace", "noise"),
        ("--at", 1, "at is"),
        ("--shard", "0/2", "--shard"),
        ("--trials", 100, "--trials"),
    ],
)
def test_another_study_is_refused_by_name(work, option, value, name):
    before = work.make(work.output.name).read_bytes()
    assert_exit(work.run(option, value, "--resume"), BAD_INPUT, "cannot resume", name)
    assert work.output.read_bytes() == before


def test_the_same_study_may_be_spelt_differently(work):
    work.make(work.output.name, "--trials", 100)
    assert_exit(work.run("--lambda", "1e1,0.10,0", "--resume"), DONE)
    work.assert_matches_straight_run()


@pytest.fixture
def tables(work):
    work.study.write_text("data = train.csv\ntest-data = test.csv\ntarget = y\nlambda = 0.1, 1\n")
    for name in ("train.csv", "test.csv"):
        (work.folder / name).write_text(TABLE)
    work.make(work.output.name, "--trials", 100)


@pytest.mark.usefixtures("tables")
@pytest.mark.parametrize("name", ["train.csv", "test.csv"])
def test_a_changed_data_file_is_refused_by_name(work, name):
    before = work.output.read_bytes()
    (work.folder / name).write_text(TABLE.replace("\n1,1,3", "\n1,1,4"))
    assert_exit(work.run("--resume"), BAD_INPUT, "has changed", name)
    assert work.output.read_bytes() == before


@pytest.mark.usefixtures("tables")
def test_a_data_file_may_move(work):
    moved = (work.folder / "train.csv").rename(work.folder / "moved.csv")
    assert_exit(work.run("--data", moved, "--trials", 120, "--resume", ranks=2), DONE)
    work.assert_matches_straight_run("--data", moved, "--trials", 120)


def test_a_resumed_run_keeps_the_vector_path_of_its_file(work):
    work.make(work.output.name, "--trials", 3000, env={"BVSWEEP_ISA": "baseline"})
    assert_exit(work.run("--resume"), DONE)
    assert attributes(work.output)["instruction_set"] == "baseline"


def test_mixing_vector_paths_gives_a_warning(work):
    if attributes(work.make(work.output.name, "--trials", 3000))["instruction_set"] == "baseline":
        pytest.skip("this processor has one vector path")
    assert_exit(work.run("--resume", env={"BVSWEEP_ISA": "baseline"}), DONE, "vector paths")
