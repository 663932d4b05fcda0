from types import SimpleNamespace

from skelexp.display.comparison import comparison
from skelexp.store.record import KEY


def stored(correct, subjects):
    scores = ("cv_accuracy", "test_accuracy", "test_accuracy_low", "test_accuracy_high")
    return SimpleNamespace(
        id=f"run{correct}",
        name="hod",
        synthetic=True,
        tags={KEY: str(correct)},
        data_and_split=("data", "loso"),
        params={"dataset": "demo", "protocol": "loso", "representation": "hod"},
        metrics=dict.fromkeys(scores, correct / 10) | {"n_test": 10 * subjects},
        result={"subjects": {str(subject): [correct, 10] for subject in range(subjects)}},
    )


def test_a_gap_is_not_called_noise_where_no_outcome_could_be_more():
    runs = [stored(correct, subjects=6) for correct in (10, 2, 1)]
    three = comparison(runs, "test_accuracy", 20)
    assert three.count("cannot tell") == 2 and "noise" not in three and "Name two runs" in three
    assert "more than noise" in comparison(runs[:2], "test_accuracy", 20)
