"""Merging from a folder or a list, and onto an earlier result."""

import pytest
from cluster_tools import BAD_INPUT, DONE, INCOMPLETE, assert_exit


@pytest.fixture
def shards(work):
    (work.folder / "shards").mkdir()
    (work.folder / "shards" / "notes.txt").touch()
    return [work.make(f"shards/{i}.h5", "--shard", f"{i}/2", "--trials", 3000) for i in range(2)]


def test_a_folder_or_a_list_stands_for_its_files(work, shards):
    (work.folder / "list").write_text(f"{shards[1]}\n\nshards/0.h5")
    for words in (["shards"], ["--files-from", "list", "--force"]):
        assert_exit(work.merge(*words), DONE)
        work.assert_matches_straight_run("--trials", 3000)


def test_an_empty_or_wrong_folder_or_list_is_refused(work, shards):
    (work.folder / "empty").mkdir()
    assert_exit(work.merge("empty"), BAD_INPUT, "'empty'", "no .h5 file")
    for name, cause in {
        "absent": "No such file",
        "shards": "Is a directory",
        "shards/notes.txt": "names no file",
        "shards/0.h5": "not a list",
    }.items():
        assert_exit(work.merge("--files-from", name), BAD_INPUT, "--files-from", cause)
    assert not work.output.exists()


def test_update_never_loses_trials_or_another_study(work, shards):
    assert_exit(work.merge(shards[0], "--update"), INCOMPLETE)
    assert_exit(work.merge(*shards, "--update"), DONE)
    for options, cause in [
        (("--trials", 3001), "it holds 3,001 trials, and the shards only 3,000"),
        (("--trials", 300, "--seed", 6), "different study"),
    ]:
        before = work.make(work.output.name, "--force", *options).read_bytes()
        assert_exit(work.merge(*shards, "--update"), BAD_INPUT, cause)
        assert work.output.read_bytes() == before
