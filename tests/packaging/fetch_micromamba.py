"""The set-up on a machine with no conda of any kind, against a loopback server and a stand-in for micromamba."""

import functools
import hashlib
import http.server
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

INSTALL = Path(__file__).resolve().parents[2] / "scripts" / "install-deps"
STAND_IN = b'#!/bin/sh\necho "$MAMBA_ROOT_PREFIX $*" >>calls\n'


class FetchMicromamba(unittest.TestCase):
    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        (self.work / "served").write_bytes(STAND_IN)
        (self.work / "bin").mkdir()
        for tool in ["basename", "chmod", "curl", "dirname", "mkdir", "mv", "rm", "sha256sum", "uname"]:
            (self.work / "bin" / tool).symlink_to(shutil.which(tool))
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=self.work)
        self.server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.shutdown)

    def install(self, name="served", content=STAND_IN):
        environment = {
            "PATH": str(self.work / "bin"),
            "MICROMAMBA_URL": f"http://127.0.0.1:{self.server.server_port}/{name}",
            "MICROMAMBA_SHA256": hashlib.sha256(content).hexdigest(),
        }
        command = [INSTALL, "environment.yml", ".deps/build"]
        return subprocess.run(command, cwd=self.work, env=environment, capture_output=True, text=True)

    def test_it_is_fetched_once_and_keeps_its_files_in_the_checkout(self):
        self.assertEqual(self.install().returncode, 0)
        self.assertEqual(self.install(name="gone").returncode, 0)
        call = f"{self.work}/.deps/mamba env create --quiet --prefix {self.work}/.deps/build --file environment.yml\n"
        self.assertEqual((self.work / "calls").read_text(), 2 * call)

    def test_a_wrong_or_failed_download_is_neither_run_nor_kept(self):
        for result, message in [(self.install(content=b"other"), "checksum"), (self.install(name="gone"), "404")]:
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(message, result.stderr)
        self.assertEqual(list((self.work / ".deps").iterdir()), [])
        self.assertFalse((self.work / "calls").exists())

    def test_an_installer_on_the_path_is_used_instead(self):
        (self.work / "bin" / "conda").write_bytes(STAND_IN)
        (self.work / "bin" / "conda").chmod(0o755)
        self.assertEqual(self.install(name="gone").returncode, 0)
        self.assertIn("env create", (self.work / "calls").read_text())


if __name__ == "__main__":
    unittest.main()
