import threading

import pytest

from spacy_crowdcoref.runtime import threads


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 3)


def test_items_are_worked_on_side_by_side_and_keep_their_order():
    together = threading.Barrier(3, timeout=30)

    def square(number):
        together.wait()
        return number**2

    assert threads.spread(square, range(9)) == [number**2 for number in range(9)]


@pytest.mark.parametrize("in_caller", [True, False])
def test_a_failure_in_any_thread_is_raised_and_leaves_no_thread(in_caller):
    together, caller = threading.Barrier(3, timeout=30), threading.current_thread()
    before = set(threading.enumerate())

    def fail(_):
        together.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise KeyError

    with pytest.raises(KeyError):
        threads.spread(fail, range(3))
    assert set(threading.enumerate()) <= before
