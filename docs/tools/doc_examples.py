"""Run a page's examples, in order and in the current folder, and put in what they print.

| Block | Is run | Shows its output |
| `pycon`, `console` | the `>>>` or `$` lines | yes; a line of `...` stands for lines left out |
| `python`, `sh` | all, or the `cutline` lines that end by themselves | no |
"""

import difflib
import doctest
import io
import math
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

from cutline.cli import main

BLOCK = re.compile(r"^```(pycon|console|python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ENDS_BY_ITSELF = re.compile(r"^cutline (?:eval|report|check|table|compare|to-label|simulate) .*", re.MULTILINE)
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)
GAP = "...\n"


def refreshed(page):
    names = {}

    def run(block):
        language, code = block.groups()
        if language == "pycon":
            code = _session(code, names)
        elif language == "console":
            code = PROMPT.sub(lambda typed: f"$ {typed[1]}{excerpt(typed[2], _command(typed[1]))}", code)
        elif language == "python":
            exec(compile(code, "<example>", "exec"), names)
        else:
            for line in ENDS_BY_ITSELF.findall(code.replace("\\\n", "")):
                _command(line)
        return f"```{language}\n{code}```"

    return BLOCK.sub(run, page)


def excerpt(shown, printed):
    """What was printed, with gaps where the page has them: each stretch becomes the lines that are most like it."""
    if GAP not in shown.splitlines(keepends=True):
        return printed
    stretches, lines = re.split(r"^\.\.\.\n", shown, flags=re.MULTILINE), printed.splitlines(keepends=True)
    for index, stretch in enumerate(stretches):
        if size := stretch.count("\n"):
            runs = ["".join(lines[start : start + size]) for start in range(max(1, len(lines) - size + 1))]
            runs = runs[:1] if index == 0 else runs[-1:] if index == len(stretches) - 1 else runs
            stretches[index] = difflib.get_close_matches(stretch, runs, 1, 0)[0]
            lines = lines[runs.index(stretches[index]) + size :]
    return GAP.join(stretches)


def _command(line):
    """Its output and remarks, as a log would hold them. It must end with 0, or as a comment `# exits with 1` says."""
    words, expected = shlex.split(line.replace("\\\n", ""), comments=True), re.search(r"# exits with (\d+)", line)
    log, status = io.StringIO(), None
    no_progress = mock.patch("cutline.progress.QUIET_SECONDS", math.inf)  # it depends on the machine's speed
    with mock.patch("sys.argv", words), no_progress, redirect_stdout(log), redirect_stderr(log):
        try:
            main()
        except SystemExit as ended:
            status = ended.code
    if words[0] != "cutline" or status != int(expected[1] if expected else 0):
        raise RuntimeError(f"{line.strip()} ended with {status}:\n{log.getvalue()}")
    return log.getvalue()


class _Recorder(doctest.DocTestRunner):
    """Keeps what each example printed, in place of what it was expected to print."""

    def report_failure(self, out, test, example, got):
        if example.exc_msg:  # a traceback names files and lines, so only its last line is shown
            got = re.sub(r"\n(?:  .*\n)+", "\n  ...\n", got, count=1)
        example.want = re.sub(r"^\n", "<BLANKLINE>\n", got, flags=re.MULTILINE)

    def report_unexpected_exception(self, out, test, example, exc_info):
        raise exc_info[1]


def _session(code, names):
    test = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
    _Recorder(verbose=False).run(test, clear_globs=False)
    names |= test.globs
    typed = [">>> " + example.source.rstrip("\n").replace("\n", "\n... ") for example in test.examples]
    return "".join(f"{source}\n{example.want}" for source, example in zip(typed, test.examples, strict=True))
