"""Say whether a user can log in to a host, and whether their batch job can start there.

It prints the files and lines that decide each and, of live hosts, what stands in the way now. The exit code is 0 if
both answers are yes, 1 if one is no, and 3 if one is unknown.
"""

import argparse
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from muster.cli import arguments, sources
from muster.cli.arguments import Arguments
from muster.cli.sources import Source
from muster.cli.status import ERRORS_FOUND, NO_ERRORS, NOT_ALL_READ
from muster.failure import MusterError, suggestion
from muster.model import running
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.terms import Answer, Place
from muster.report import json_report
from muster.report.quoting import where
from muster.report.terminal import printable, span, wrap
from muster.rules import presence
from muster.rules.engine import judge
from muster.systems.access.model.inquiry import Inquiry, Reply
from muster.systems.access.obstacles import Obstacle, Obstacles
from muster.systems.access.variables import ASK_ABOUT, LOOKUP_USERS
from muster.systems.slurm import Slurm

EXAMPLES = """\
muster why alice node07 -i site.yml -e muster_directory_ldif=people.ldif
muster why alice node07 friday.snapshot --format json"""
_PLAIN_NAME = r"\w[\w.@-]*"
_FILES_ONLY = " Only files were judged: whether the daemons run, and what they say, is not known."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER")
    parser.add_argument("host", metavar="HOST")
    arguments.add_source(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Arguments) -> int:
    cluster = Cluster(sources.read(_with_lookup(options.source, options.user, options.host)).snapshot)
    host = cluster.inventory.get(options.host)
    if host is None or host.record.is_skipped:
        hint = suggestion(options.host, cluster.inventory.keys() - {options.host})
        raise MusterError(f"{options.host} is not among the hosts{hint}")
    doubts = _doubts_about_slurm(cluster, host)
    inquiry = Inquiry(cluster, options.user, host)
    login, job = inquiry.login(), inquiry.job()
    if doubts and job.answer in (None, Answer.YES):
        job.answer = Answer.UNKNOWN
        job.notes += [f"Unknown, because {each}." for each in doubts]
    obstacles = Obstacles(judge(cluster), host)
    _add(login, obstacles.to_login(options.user, inquiry.is_local, [place for place, _ in login.chain]))
    _add(job, obstacles.to_job(options.user, inquiry.is_local))
    is_of_files = not running.has_state(host)
    basis = inquiry.basis + (_FILES_ONLY if is_of_files else "")
    if host.record.is_remembered:
        age = span(cluster.snapshot.taken - (host.record.taken or 0))
        basis += f" {host.name} is outside this run, and was last read {age} ago."
    if options.format == "json":
        asked = {"version": json_report.VERSION, "user": options.user, "host": host.name, "basis": basis}
        asked["files_only"] = is_of_files
        print(json_report.dumps(asked | {"login": _as_json(cluster, login), "job": _as_json(cluster, job)}))
    else:
        blocks = [
            [f"Can {options.user} log in to {host.name}? {_answer_in_words(login)}", *_as_text(cluster, login)],
            [f"Can {options.user}'s batch job start on {host.name}? {_answer_in_words(job)}", *_as_text(cluster, job)],
            wrap(basis, ""),
        ]
        print("\n\n".join("\n".join(map(printable, block)) for block in blocks))
    answers = {login.answer, job.answer}
    if Answer.NO in answers:
        return ERRORS_FOUND
    return NOT_ALL_READ if Answer.UNKNOWN in answers else NO_ERRORS


def _with_lookup(source: Source, user: str, host: str) -> Source:
    """Have live hosts look the user up, and this one judge the account. No name that could be a template is sent."""
    if source.path or not re.fullmatch(_PLAIN_NAME, user):
        return source
    wanted: dict[str, object] = {LOOKUP_USERS.name: [user]}
    if re.fullmatch(_PLAIN_NAME, host):
        wanted[ASK_ABOUT.name] = f"{{{{ ['{user}'] if inventory_hostname == '{host}' else [] }}}}"
    return replace(source, extra_vars=(*source.extra_vars, json.dumps(wanted)))


def _add(reply: Reply, obstacles: Iterable[Obstacle]) -> None:
    """A no outranks an unknown, which outranks a yes. An obstacle with a yes is only a remark."""
    if reply.answer is None:
        return
    for each in obstacles:
        if each.answer is Answer.NO and reply.answer is not Answer.NO:
            reply.answer, reply.refused_by = Answer.NO, each.place
        elif each.answer is Answer.UNKNOWN and reply.answer is Answer.YES:
            reply.answer = Answer.UNKNOWN
        if each.place:
            reply.chain.append((each.place, each.text))
        else:
            reply.notes.append(each.text)


def _doubts_about_slurm(cluster: Cluster, host: Host) -> list[str]:
    """What keeps Slurm's rules from being checked on a host also hides whether it runs jobs, and whose."""
    if host.record.failure:
        return []
    slurm = cluster.system(Slurm)
    found = presence.find(slurm)
    unread = [gap.reason for gap in host.gaps if gap.is_unread]
    obstacle = slurm.obstacle(host) if host in found and not unread else ""
    return [obstacle] if obstacle else unread


def _answer_in_words(reply: Reply) -> str:
    return f"{reply.answer.value.capitalize()}." if reply.answer is not None else "It runs no batch jobs."


def _as_json(cluster: Cluster, reply: Reply) -> dict[str, Any]:
    chain = [
        {"host": place.host, "path": place.path, "line": place.line, "text": _quote(cluster, place), "result": result}
        for place, result in reply.chain
    ]
    refused_by = reply.refused_by and vars(reply.refused_by)
    answer = None if reply.answer is None else reply.answer.value
    return {"answer": answer, "chain": chain, "refused_by": refused_by, "notes": reply.notes}


def _as_text(cluster: Cluster, reply: Reply) -> list[str]:
    rows = []
    for place, result in reply.chain:
        mark = ">" if place == reply.refused_by else " "
        other_host = "" if place.host == reply.host and place.path else f"{place.host} "
        rows.append(f"{mark} {other_host}{where(place)}  {_quote(cluster, place)}".rstrip())
        if result:
            rows.append(f"      {result}")
    return rows + [row for note in reply.notes for row in wrap(note)]


def _quote(cluster: Cluster, place: Place) -> str:
    line = cluster.inventory[place.host].line_text(place.path, place.line) if place.path and place.line else None
    return " ".join((line or "").split())
