import numpy as np
import pytest

from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io.reading import read


def classes(labels, **options):
    return read(Request(labels, np.linspace(0, 1, len(labels)), **options))


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ([1, 0, 1], "1"),
        ([1.0, 0.0, 1.0], "1"),
        (["+1", "-1", "1.0"], "1"),
        (["1.000000000000000000e+00", "0.000000000000000000e+00", "1,0"], "1"),
        ([True, False, True], "True"),
        (["TRUE", " false", "true "], "true"),
        (["Yes", "NO", "Yes"], "Yes"),
        (["positive", "Negative", "positive"], "positive"),
        ([b"yes", b"no", b"yes"], "yes"),
    ],
)
@pytest.mark.parametrize("container", [list, np.array])
def test_conventional_labels_need_no_option(labels, positive, container):
    rows = classes(container(labels))
    assert rows.is_positive.tolist() == [True, False, True]
    assert rows.origin.positive == positive


@pytest.mark.parametrize(
    ("labels", "positive"), [([2, 1], "2"), (["2", "1"], 2), ([0, 1], "0"), ([False, True], "false")]
)
def test_positive_matches_whatever_its_type(labels, positive):
    assert classes(labels, positive=positive).is_positive.tolist() == [True, False]


@pytest.mark.parametrize(
    ("labels", "options", "words"),
    [
        (["ok", "fraud"], {}, "'fraud', 'ok'. Name the `positive`"),
        ([1, 2], {}, "'1', '2'"),
        (["yes", "0"], {}, "Name the `positive`"),
        ([0, 1, 2], {}, "`one_vs_rest`"),
        ([0, 1], {"negative": 1}, "Name the `positive`"),
        (list(range(50)), {}, "38 more: too many"),
        (["a", "b", "c"], {"positive": "a"}, "'c': more than two"),
        (["a", "b"], {"positive": "x"}, "but not 'x'"),
        (["a", "b", "c"], {"positive": "x", "one_vs_rest": True}, "but not 'x'"),
        (["a", "b"], {"positive": "a", "negative": "x"}, "but not 'x'"),
        (["a", "b"], {"positive": "a", "negative": "A"}, "both classes"),
        (["a", "b"], {"positive": "a", "negative": "b", "one_vs_rest": True}, "only one"),
        (["a", "b"], {"positive": " "}, "cannot be empty"),
        (["Severe", "None"], {"positive": "Severe", "drop_missing": True}, "a class or a missing value"),
    ],
)
def test_the_positive_class_is_never_guessed(labels, options, words):
    with pytest.raises(InputError, match=words):
        classes(labels, **options)


def test_a_third_label_is_left_out_or_counted_as_negative():
    labels = ["spam", "unsure", "ham", "unsure"]
    left_out = classes(labels, positive="spam", negative="ham")
    assert (left_out.kept.tolist(), left_out.origin.dropped_other_labels) == ([True, False, True, False], 2)
    rest = classes(labels, positive="spam", one_vs_rest=True)
    assert (rest.is_positive.tolist(), rest.origin.negative) == ([True, False, False, False], None)


def test_a_word_for_missing_is_a_class_once_it_is_named():
    assert classes(["Severe", "None"], positive="severe", negative="None").is_positive.tolist() == [True, False]
    rest = classes(["a", "None", "b"], positive="a", one_vs_rest=True, drop_missing=True)
    assert "'None' were dropped" in rest.origin.warnings[0]


def test_one_class_is_accepted_with_a_warning_if_the_name_may_be_mistyped():
    assert (classes(["no", "no"]).origin.positive, classes([0, 0]).origin.warnings) == ("yes", ())
    assert "No row is labelled 'fraud'" in classes(["ok", "ok"], positive="fraud").origin.warnings[0]


def test_users_text_cannot_pass_for_an_option_or_drive_a_terminal():
    with pytest.raises(InputError) as caught:
        classes(["`weights`\x1b[31m", "x" * 999])
    assert "`weights`" not in caught.value.message
    assert "\x1b" not in caught.value.message
    assert len(caught.value.message) < 200


def test_the_work_on_labels_grows_no_faster_than_their_number(monkeypatch):
    hashed = []

    class Key(str):
        def __hash__(self):
            hashed.append(self)
            return str.__hash__(self)

    monkeypatch.setattr("cutline.data.labels.identity", Key)
    assert classes([f"c{n}" for n in range(500)], positive="c7", one_vs_rest=True).is_positive.sum() == 1
    assert 500 < len(hashed) < 20 * 500
