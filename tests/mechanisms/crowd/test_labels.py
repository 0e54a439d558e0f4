import pandas as pd
import pytest

from mechanisms.crowd import labels, prepare_labels
from mechanisms.errors import InputError


def table(*rows):
    return pd.DataFrame([row.split(",") for row in rows], columns=["worker", "task", "label", "truth"])


def test_a_truth_on_one_row_holds_for_its_task_and_a_blank_is_no_category():
    found = prepare_labels(table("a,1,cat,", "b,1,dog,dog", "a,2,cat,", "b,2,,"))
    assert found.categories == ("cat", "dog")
    assert found.truth.tolist() == [1, labels.UNKNOWN]
    assert found.responses().correct.tolist() == [False, True]
    assert found.notices == ("Left out, because the label is blank: 1 row.",)


def test_repeats_count_unless_dropped_and_then_the_last_stands():
    rows = table("a,1,x,x", "b,1,x,x", "a,1,y,x")
    assert prepare_labels(rows).label.tolist() == [0, 1, 0]
    assert "1 label. All count" in prepare_labels(rows).notices[0]
    assert prepare_labels(rows, drop_repeats=True).label.tolist() == [1, 0]
    assert prepare_labels(rows).responses().without_repeats().correct.tolist() == [False, True]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,1,x,x", "b,1,y,x", "c,1,y,x", "d,1,z,x"], "On row 3, 'z' is a third category"),
        (["a,1,x,x", "b,1,y,y"], "On row 1, the task '1' has the truth 'y', but on row 0 it has 'x'"),
        (["a,1,yes,1", "a,2,no,0"], "The labels are 'no' and 'yes', but the truths are '0' and '1'"),
        (["a,1,x,x", "b,1,x,x"], "the only value is 'x'"),
        (["a,1,x,x", ",1,y,x"], "On row 1, there is a label but no worker"),
        (["a,1,x,x", "b,,y,x"], "On row 1, the task is blank"),
        (["a,1,,x"], "There are no labels"),
    ],
)
def test_a_fault_is_named(rows, cause):
    with pytest.raises(InputError, match=cause):
        prepare_labels(table(*rows))


def test_too_many_labels_are_refused(monkeypatch):
    monkeypatch.setattr(labels, "MAX_LABELS", 1)
    with pytest.raises(InputError, match="the limit is 1"):
        prepare_labels(table("a,1,x,x", "b,1,y,x"))
