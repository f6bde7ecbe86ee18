#!/usr/bin/env python3
"""Tests how ./dev finds a JDK, with stand-ins for the package managers and a local server for Adoptium."""

import hashlib
import http.server
import json
import shutil
import subprocess
import tempfile
import threading
import unittest
from functools import partial
from pathlib import Path

DEV = Path(__file__).resolve().parent.parent / "dev"
TOOLS = "bash cat cp curl dirname env gzip mkdir mktemp mv python3 realpath rm sed sha256sum tar".split()


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class FindingAJdk(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="dév test ")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.write("bin/.keep", "")
        for tool in TOOLS:  # With only these on the PATH, no real package manager can run.
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool, path="/usr/bin:/bin"))

        server = http.server.HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=self.folder / "site"))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.site = f"http://127.0.0.1:{server.server_port}"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def make_tool(self, name, script):
        self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n")

    def make_jdk(self, name, version="25.0.1"):
        for part in ("lib/modules", "include/jni.h", "bin/javac"):
            self.write(f"{name}/{part}", "")
        self.write(f"{name}/release", f'JAVA_VERSION="{version}"\n')
        return str(self.folder / name)

    def publish(self, checksum=None):
        archive = shutil.make_archive(str(self.folder / "site/jdk"), "gztar", Path(self.make_jdk("stock/jdk")).parent, "jdk")
        checksum = checksum or hashlib.sha256(Path(archive).read_bytes()).hexdigest()
        package = {"link": f"{self.site}/jdk.tar.gz", "checksum": checksum}
        self.write("site/v3/assets/latest/25/hotspot", json.dumps([{"binary": {"package": package}}]))

    def find(self, **variables):
        environment = {"PATH": str(self.folder / "bin"), "HOME": str(self.folder), "BROMO_ADOPTIUM_API": self.site,
                       "BROMO_JDK_FOLDERS": str(self.folder / "jvm"), **variables}
        done = subprocess.run([DEV, "jdk"], env=environment, text=True, capture_output=True, check=False, timeout=60)
        self.assertEqual(done.returncode == 0, bool(done.stdout), done.stderr)
        return done.stdout.strip(), done.stderr

    def test_java_home_comes_first(self):
        self.make_jdk("jvm/other")
        home = self.make_jdk("mine", "25")
        self.assertEqual(self.find(JAVA_HOME=home), (home, ""))

    def test_a_java_home_of_another_version_is_passed_over(self):
        old = self.make_jdk("jvm/a", "17.0.2")
        wanted = self.make_jdk("jvm/b")
        home, messages = self.find(JAVA_HOME=old)
        self.assertEqual(home, wanted)
        self.assertIn("Java 17.0.2", messages)

    def test_a_named_jdk_of_another_version_is_refused(self):
        self.make_jdk("jvm/b")
        home, messages = self.find(BROMO_JDK=self.make_jdk("new", "26"))
        self.assertEqual(home, "")
        self.assertRegex(messages, "needs a full JDK 25.*Java 26")

    def test_the_distribution_comes_before_conda(self):
        self.make_jdk("stock")
        self.make_tool("sudo", 'exec "$@"')
        self.make_tool("apt-cache", "true")
        self.make_tool("apt-get", 'case "$*" in *install*openjdk-25*) mkdir ~/jvm; cp -r ~/stock ~/jvm/apt;; esac')
        self.make_tool("conda", "exit 1")
        home, messages = self.find()
        self.assertEqual((home, messages), (str(self.folder / "jvm/apt"), "dev: installing openjdk-25-jdk-headless\n"))

    def test_conda_comes_before_adoptium(self):
        self.publish()
        self.make_tool("mamba", 'while [ "$1" != -p ]; do shift; done; mkdir -p "$2/lib"; cp -r ~/stock/jdk "$2/lib/jvm"')
        self.assertEqual(self.find()[0], str(self.folder / ".cache/bromo-dev/conda/lib/jvm"))

    def test_temurin_is_downloaded_once(self):
        self.publish()
        home, messages = self.find()
        self.assertTrue(Path(home, "bin/javac").is_file(), messages)
        self.assertEqual(self.find(), (home, ""))

    def test_a_wrong_checksum_leaves_nothing_and_each_route_gives_its_reason(self):
        self.publish(checksum="0" * 64)
        home, messages = self.find()
        self.assertEqual(home, "")
        self.assertRegex(messages, "(?s)has no openjdk-25.*none of micromamba.*checksum.*is wrong.*set JAVA_HOME")
        self.assertEqual([path for path in (self.folder / ".cache").rglob("*") if path.is_file()], [])


if __name__ == "__main__":
    unittest.main()
