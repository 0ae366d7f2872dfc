"""Fits parts of a calibration: of the denoiser beside a guide or, with `--guide none`, alone. The others stay.

python -m benchmarks.calibrate JOB --help
"""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from benchmarks import fitting
from benchmarks.harness import Bench, options
from lacuna.model.calibration import calibration_path, parts_of
from lacuna.model.loading.catalog import NO_GUIDE


def main() -> None:
    first = argparse.ArgumentParser(description=__doc__)
    first.add_argument("job", choices=[module.name for module in iter_modules(fitting.__path__)])
    job = import_module(f"benchmarks.fitting.{first.parse_args(sys.argv[1:2]).job}")
    parser = options(job.__doc__, rows=80, takes_data=False)
    parser.add_argument("--out", type=Path, help="default: where Lacuna reads this model's calibration")
    # The other benchmarks report on the first 150 rows.
    parser.set_defaults(skip=150, one_guide=True)
    job.add_options(parser)
    arguments = parser.parse_args(sys.argv[2:])
    parts, sources = job.fitted(bench := Bench(arguments))
    models = (bench.denoiser.calibration.denoiser, None if arguments.guide == NO_GUIDE else arguments.guide)
    own = parts_of(*models)
    own |= parts | {"fitted_on": own.get("fitted_on", {}) | sources, "version": 1}
    (arguments.out or calibration_path(*models)).write_text(json.dumps(own, indent=2) + "\n")


if __name__ == "__main__":
    main()
