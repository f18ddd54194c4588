import gc
import shutil

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("systems.torque.sites", "compare.compared")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


def pytest_collection_finish():
    """What is imported by now lives to the end, so no garbage collection need go through it."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


@pytest.fixture(autouse=True, scope="session")
def own_home(tmp_path_factory):
    """The digest key, the cache and the history of whoever runs the tests are left alone."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def site(tmp_path):
    from systems.torque.sites import Site

    return Site(tmp_path / "tree")


@pytest.fixture
def muster(capsys):
    """Run the command, and give its exit code, standard output and standard error."""
    from muster.cli.main import main

    def run(*arguments):
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def compare(muster):
    from compare.compared import Compared

    return lambda *arguments: Compared(muster, *arguments)


@pytest.fixture
def since_friday(site, compare, tmp_path):
    """Compare the site with itself as it was when the test began."""
    shutil.copytree(site.top, tmp_path / "friday")
    return lambda *arguments: compare(tmp_path / "friday", site.top, *arguments)
