import pytest

from pdmcore._base.batch import run_batch
from pdmcore.errors import InputError


def halve(number):
    if number % 2:
        raise InputError(f"{number} is odd")
    return 10 // number


@pytest.mark.parametrize("jobs", [0, 1, 3])
def test_a_batch_keeps_its_order_and_goes_on_past_bad_input(jobs):
    outcomes = list(run_batch(halve, [2, 3, 10], jobs=jobs))
    assert [(one.item, one.value, str(one.error)) for one in outcomes] == [
        (2, 5, "None"),
        (3, None, "3 is odd"),
        (10, 1, "None"),
    ]


def test_a_fault_of_the_program_is_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        list(run_batch(halve, [2, 0], jobs=2))
