"""The files that a site's own rules need."""

from ..survey import Survey


def probe(survey: Survey) -> None:
    for path in survey.variables.get("muster_extra_files", ()):
        # This probe runs after the others, so that a file whose secrets they have hidden stays as they left it.
        if path not in survey.files:
            survey.read(path)
