import pytest


def pytest_collection_modifyitems(items):
    # The first use of a program installs it.
    for item in items:
        item.add_marker(pytest.mark.timeout(900))
        item.add_marker(pytest.mark.cold)
