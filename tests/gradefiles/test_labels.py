import io

import pytest

from gradefiles.labels import read_labels
from mechanisms.errors import InputError
from tests.crowds import crowd


def read(text, **options):
    return read_labels(text.encode(), **options)


def test_a_workbook_and_a_titled_export_read_as_the_clean_file_does():
    frame, book = crowd(tasks=10), io.BytesIO()
    renamed = frame.set_axis(["Annotator ID", "Item", "Response", "Ground truth"], axis=1).iloc[:, ::-1]
    renamed.to_excel(book, index=False, startrow=2)
    clean = read(frame.to_csv(index=False))
    for found in (
        read_labels(book.getvalue()),
        read("\ufeffExport\r\n\r\n" + renamed.to_csv(index=False, sep=";")),
    ):
        for name in ("workers", "tasks", "worker", "task", "label", "truth"):
            assert getattr(found, name).tolist() == getattr(clean, name).tolist()


def test_ids_stay_text():
    found = read("worker,task,label\n007,NA,a\n7,NA,b\n")
    assert (found.workers.tolist(), found.tasks.tolist()) == (["007", "7"], ["NA"])
    assert "'007' and '7' are taken to be different" in found.notices[0]
    assert "are taken to be different" in read("worker,task,label\na,12,x\nb,１２,y\n").notices[0]


@pytest.mark.parametrize(
    ("rows", "categories", "truth"),
    [
        ("a,1,1,1.0\nb,2,0,\n", ("0", "1"), [1, -1]),
        ("a,1,Yes,Yes\nb,1,yes ,\nb,2,No,NA\n", ("No", "Yes"), [1, -1]),
        ("a,1,1,1\nb,1,１,1\nb,2,0,0\n", ("0", "1"), [1, 0]),
        ("a,1,-1,-1\nb,2,+1,+1\n", ("+1", "-1"), [1, 0]),
        ("a,1,a,a\nb,2,A,A\n", ("A", "a"), [1, 0]),
        ("a,1,EU,EU\nb,2,NA,NA\n", ("EU", "NA"), [0, 1]),
    ],
)
def test_labels_are_any_two_values_however_they_are_spelled(rows, categories, truth):
    found = read("worker,task,label,truth\n" + rows)
    assert (found.categories, found.truth.tolist()) == (categories, truth)


def test_columns_can_be_named_and_the_truth_ignored():
    found = read("who,task,label,truth\na,1,x,x\nb,1,y,x\n", columns={"worker": "who", "truth": ""})
    assert found.truth.tolist() == [-1]
    assert found.notices == ("Columns that were not used: 'truth'.",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("worker,task\na,1\n", "The 'label' column is missing"),
        ("worker,task,label\n", "There are no labels"),
        (
            "worker,task,label\na,1,x\n\nb,1,x\nc,1,y\nd,1,y\ne,1,maybe\n",
            "On line 7, 'maybe' is a third category",
        ),
        ("worker,task,label\na,1,x\nb,1," + "y" * 201, "On line 3, the label is longer than 200"),
    ],
)
def test_a_fault_is_named_with_its_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
