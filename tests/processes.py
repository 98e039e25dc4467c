"""Real processes for tests: any command, Redis and PostgreSQL. All listen on loopback only."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest


def until(condition, seconds=90, interval=0.05):
    """Wait for `condition()` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(interval)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Process:
    def __init__(self, command, log, **options):
        self._log = log
        with log.open("wb") as output:
            self.popen = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
            )
        self.pid = self.popen.pid

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_for(self, text):
        until(lambda: text in self.output or self.popen.poll() is not None)
        assert text in self.output, self.output
        return self

    def send(self, number):
        self.popen.send_signal(number)

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def stop(self, number=signal.SIGTERM):
        self.send(signal.SIGCONT)
        self.send(number)
        try:
            return self.popen.wait(30)
        finally:
            self.kill()


class RedisServer:
    def __init__(self, folder):
        if not shutil.which("redis-server"):
            pytest.skip("No redis-server on the PATH.")
        self._folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self, *options):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        command += ["--maxmemory-policy", "volatile-lru", *options]
        self.process = Process(command, self._folder / "redis.log", cwd=self._folder)
        self.process.wait_for("Ready to accept connections")
        return self

    def client(self, db=0):
        from redis import Redis

        return Redis("127.0.0.1", self.port, db)


class PostgresServer:
    def __init__(self):
        found = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        if not found:
            pytest.skip("No PostgreSQL: initdb is neither on the PATH nor in /usr/lib/postgresql.")
        self._bin, self.port = Path(found).resolve().parent, free_port()
        # PostgreSQL refuses to run as root, and other users cannot enter pytest's folders.
        self._folder = Path(tempfile.mkdtemp(prefix="whatif-postgres-"))
        self._options = {"cwd": self._folder}
        if os.geteuid() == 0:
            self._options["user"] = "nobody"
            shutil.chown(self._folder, "nobody")
        create = [self._bin / "initdb", "-D", "data", "-U", "whatif", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*create, "--no-sync"], check=True, capture_output=True, **self._options)
        self._databases = 0

    def start(self):
        command = [self._bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port)]
        self.process = Process([*command, "-k", "", "-F"], self._folder / "log", **self._options)
        self.process.wait_for("ready to accept connections")
        return self

    def stop(self):
        self.process.stop(signal.SIGINT)

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    @contextmanager
    def pooled(self, user):
        """The URL of a PgBouncer that gives each transaction any of two sessions."""
        program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        if not program:
            pytest.skip("No pgbouncer on the PATH.")
        port, configuration = free_port(), self._folder / "pgbouncer.ini"
        configuration.write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self.port} user={user}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
        )
        pooler = Process([program, configuration], self._folder / "pooler.log", **self._options)
        try:
            pooler.wait_for("process up")
            yield f"postgresql://{user}@127.0.0.1:{port}/postgres"
        finally:
            pooler.kill()

    def new_database(self):
        """The URL of an empty catalog: a user's own schema, far lighter than a database."""
        import psycopg

        self._databases += 1
        user, server = f"test{self._databases}", f"127.0.0.1:{self.port}/postgres"
        with psycopg.connect(f"postgresql://whatif@{server}") as connection:
            connection.execute(f"CREATE USER {user}; CREATE SCHEMA AUTHORIZATION {user}")
        return f"postgresql://{user}@{server}"
