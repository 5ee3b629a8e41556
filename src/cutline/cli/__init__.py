"""The `cutline` command."""

import gc

from cutline.cli.processor import avoid_slow_sort


def main() -> None:
    avoid_slow_sort()  # before anything imports NumPy
    gc.set_threshold(*gc.get_threshold()[:2], 100)  # full sweeps during the imports are a tenth of a short run
    from cutline.cli.app import app
    from cutline.cli.failures import reporting_failures
    from cutline.progress import logs_progress

    logging = logs_progress.set(True)
    try:
        with reporting_failures():
            app(prog_name="cutline", windows_expand_args=False)  # a pattern is one argument, and cutline expands it
    finally:
        logs_progress.reset(logging)
        gc.freeze()  # spares the exit a last sweep over every imported module, which is a tenth of a short run
