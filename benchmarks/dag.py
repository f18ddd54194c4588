"""Time `muster dag` on a master DAG of many inner DAGs, beside condor_dag_checker."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

MUSTER = Path(sys.executable).with_name("muster")
CHECKER = Path(__file__).resolve().parent.parent / "build/htcondor/25.7.2/bin/condor_dag_checker"


def write(top: Path, count: int) -> list[str]:
    """Each inner DAG has a directory, a submit file and a script of its own. No two of the files are alike."""
    names = [f"case{number}" for number in range(count)]
    (top / "master.dag").write_text("".join(f"SUBDAG EXTERNAL {name} test.dag DIR {name}\n" for name in names))
    for name in names:
        (top / name).mkdir()
        (top / name / "test.dag").write_text(f"JOB run_{name} test.sub\nSCRIPT PRE run_{name} prepare.sh {name}\n")
        (top / name / "test.sub").write_text(f"executable = /bin/true\narguments = {name}\nqueue\n")
        (top / name / "prepare.sh").touch(0o755)
    return [f"{name}/test.dag" for name in names]


def measure(command: Sequence[str | Path], top: Path, repeats: int) -> tuple[float, float, float, str]:
    """The medians of the wall and CPU seconds, the peak of the MiB, and the output."""
    environment = os.environ | {"CONDOR_CONFIG": "ONLY_ENV"}
    walls, cpus, peaks = [], [], []
    for _ in range(repeats):
        began = time.perf_counter()
        with subprocess.Popen(command, cwd=top, env=environment, stdout=subprocess.PIPE, text=True) as run:
            output = run.stdout.read() if run.stdout else ""
            _, status, usage = os.wait4(run.pid, 0)
        walls.append(time.perf_counter() - began)
        cpus.append(usage.ru_utime + usage.ru_stime)
        peaks.append(usage.ru_maxrss / 1024)
        if status:
            sys.exit(f"{command[0]} failed: {output[:500]}")
    return statistics.median(walls), statistics.median(cpus), max(peaks), output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dags", type=int, nargs="+", default=[2000, 20000])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--checker", type=Path, default=CHECKER, help="by default, the one that the tests install")
    options = parser.parse_args()
    seconds = []
    for count in options.dags:
        with tempfile.TemporaryDirectory() as scratch:
            top = Path(scratch)
            inner = write(top, count)
            commands: dict[str, Sequence[str | Path]] = {
                "muster dag": [MUSTER, "dag", "master.dag", "--format", "json"]
            }
            if options.checker.exists():
                # It follows no SUBDAG, and looks for no submit file or script.
                commands["condor_dag_checker, the master alone"] = [options.checker, "master.dag"]
                commands["condor_dag_checker, given every DAG"] = [options.checker, "master.dag", *inner]
            for name, command in commands.items():
                wall, cpu, peak, output = measure(command, top, options.repeats)
                print(
                    f"{count:>6} inner DAGs  {name:<38}{wall:>6.2f} s{cpu:>6.2f} s of CPU{peak:>5.0f} MiB", flush=True
                )
                if command[0] == MUSTER:
                    check_report(output, count)
                    seconds.append(wall)
    if not options.checker.exists():
        print(f"There is no {options.checker}: run the tests once, or give --checker.")
    print(f"{options.dags[-1]} take {seconds[-1] / seconds[0]:.1f} times as long as {options.dags[0]}.")


def check_report(output: str, count: int) -> None:
    report = json.loads(output)
    if report["unknown"] or [f"{count:,} inner DAGs" in each["detail"] for each in report["findings"]] != [True]:
        sys.exit(f"muster dag did not report the overload alone: {output[:500]}")


if __name__ == "__main__":
    main()
