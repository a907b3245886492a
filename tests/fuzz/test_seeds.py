import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.slow
def test_property_holds_for_the_seeds_and_for_all_that_fuzzing_has_found(name):
    check, seeds = TARGETS[name]
    assert seeds
    for seed in seeds:
        try:
            check(seed)
        except Exception as error:
            error.add_note(f"The input: {seed[:500]!r}")
            raise
