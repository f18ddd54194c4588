import pytest
from hypothesis import settings

pytest.register_assert_rewrite("sites")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def site(tmp_path):
    from sites import Site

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
