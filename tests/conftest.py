import glob
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from cutline.engine import blocks, search, sorting


@pytest.fixture(params=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    """Run a test as usual, and again with sizes so small that a few rows take the paths of many millions."""
    if request.param == "many blocks":
        monkeypatch.setattr(blocks, "BLOCK_ROWS", 6)
        monkeypatch.setattr(sorting, "CHUNK_ROWS", 8)
        monkeypatch.setattr(sorting, "FEW_ROWS", 4)
        monkeypatch.setattr(search, "SPARSE_STEP", 2)
        monkeypatch.setattr(search, "WORTH_NARROWING", 3)
        monkeypatch.setattr(search, "LANDMARK_STEP", 2)
        monkeypatch.setattr(search, "WORTH_THINNING", 1)


@pytest.fixture(scope="session")
def postgres():
    """The address of a PostgreSQL server of the tests' own, on loopback. Its user has the password in the address."""
    folders = [*sorted(glob.glob("/usr/lib/postgresql/*/bin")), *os.get_exec_path()]
    programs = Path(shutil.which("initdb", path=os.pathsep.join(folders)) or pytest.fail("Install PostgreSQL.")).parent
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text("open-sesame")
        for path in (folder, f"{folder}/password") if user else ():
            shutil.chown(path, user)

        def run(program, *arguments):
            words = [programs / program, "-D", "data", *arguments]
            subprocess.run(words, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "tester", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "start")
        try:
            yield f"postgresql://tester:open-sesame@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
