"""What the program advises reaches Python in the keywords of `bvsweep.run`."""

import re

import pytest

import bvsweep
from bvsweep.sending.spelling import in_keywords


@pytest.mark.parametrize(
    ("message", "spelled"),
    [
        ("add --force to replace it, or --resume", "add force=True to replace it, or resume=True"),
        (
            "Use --test-folds 10, which tests every row.",
            "Use test_folds=10, which tests every row.",
        ),
        (
            "a smaller --samples, or --resample bootstrap.",
            "a smaller samples=, or resample='bootstrap'.",
        ),
        ("shorten --complexity, --lambda or -K", "shorten K=, lambda_= or K="),
        ("it applies to --learner ridge, not knn", "it applies to learner='ridge', not knn"),
        ("--sigma '-1': it is negative", "sigma='-1': it is negative"),
        ("it has 3 values, but --dim is 2", "it has 3 values, but dim= is 2"),
        ("'--force' is a column; use srun --mpi=pmix", None),
        ("trial 3, K = 1: ValueError: give --force", None),
    ],
)
def test_options_are_spelled_as_keywords(program, message, spelled):
    assert in_keywords(message, program) == (spelled or message)


def test_the_advice_of_a_refusal_can_be_followed(program, tmp_path):
    study = {"K": 1, "lambda_": 1, "trials": 300, "output": tmp_path / "a.h5", "program": program}
    bvsweep.run(**study)
    with pytest.raises(bvsweep.InputError) as caught:
        bvsweep.run(**study)
    assert "--" not in str(caught.value)
    advised = re.findall(r"(\w+)=True", str(caught.value))
    assert advised == ["force", "resume"]
    for keyword in advised:
        assert bvsweep.run(**study, **{keyword: True}).attrs["trials"] == 300


def test_a_warning_names_keywords(program):
    with pytest.warns(bvsweep.BvsweepWarning, match="raise trials= and add resume=True"):
        bvsweep.run(K=1, lambda_=1, trials=300, precision=1e-5, program=program)
