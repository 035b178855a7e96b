"""Times every feature beside its peer. Run it on an idle machine.

python -m benchmarks.speed --data DIR --work DIR [PART...]
"""

import argparse
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from benchmarks.timing import HEADING

PARTS = sorted(path.stem.removeprefix("speed_") for path in Path(__file__).parent.glob("speed_*.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="A folder for inputs, outputs and peers.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Of {', '.join(PARTS)}; by default all.")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    print(HEADING, flush=True)
    for part in options.parts or PARTS:
        # A child's peak memory is never reported below its parent's, so each part gets a fresh process.
        timed = get_context("spawn").Process(
            target=_print, args=(part, options.data.resolve(), options.work.resolve())
        )
        timed.start()
        timed.join()
        if timed.exitcode:
            raise SystemExit(f"the part {part} failed")


def _print(part: str, data: Path, work: Path) -> None:
    for row in import_module(f"benchmarks.speed_{part}").measure(data, work):
        print(row, flush=True)


if __name__ == "__main__":
    main()
