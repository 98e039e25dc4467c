"""Redis behind TLS, and PostgreSQL behind PgBouncer."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import psycopg
from kombu import pools
from sqlalchemy import text

from tests.processes import RedisServer, free_port
from tests.servers import Deployment
from tests.workers.test_jobs import accept, claim
from workers.brokers.redis import RedisOutbox
from workers.store.home import Home


def test_celery_trusts_only_the_certificates_that_redis_py_trusts(tmp_path):
    certificate, key, port = tmp_path / "certificate.pem", tmp_path / "key.pem", free_port()
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ["--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key]
    redis = RedisServer(tmp_path).start(*tls, "--tls-auth-clients", "no")
    client = redis.client()
    client.config_set("requirepass", "p@ss/word")

    def publishes(host, query):
        # Kombu keeps a pool for each address, with the certificates that it was first given.
        pools.reset()
        outbox = RedisOutbox(f"rediss://:p%40ss%2Fword@{host}:{port}/0{query}")
        outbox.publish("1", "train")
        return outbox.reachable

    try:
        assert not publishes("127.0.0.1", "")
        assert not publishes("localhost", f"?ssl_ca_certs={certificate}")
        assert not {"cmdstat_auth", "cmdstat_lpush"} & set(client.info("commandstats"))
        assert publishes("127.0.0.1", f"?ssl_ca_certs={certificate}")
        assert client.llen("whatif:train") == 1
    finally:
        redis.process.kill()


def test_the_catalog_works_behind_pgbouncer_and_leaves_its_sessions_unchanged(tmp_path, postgres):
    user = urlsplit(postgres.new_database()).username
    with postgres.pooled(user) as url:
        settings = Deployment(tmp_path, database_url=url).settings
        with closing(Home(settings, durable=False)) as home, ThreadPoolExecutor(4) as pool:
            accepted = set(pool.map(lambda _: accept(home), range(24)))
            assert set(pool.map(lambda _: claim(home, "worker").id, range(24))) == accepted
            with home.catalog.write() as db:
                assert db.scalar(text("SHOW idle_in_transaction_session_timeout")) == "5s"
            assert home.catalog.row(text("SHOW synchronous_commit")) == ("on",)


def test_a_urls_own_search_path_is_kept(tmp_path, postgres):
    with psycopg.connect(url := postgres.new_database()) as connection:
        user = connection.info.user
        connection.execute(f"ALTER ROLE {user} SET search_path = nowhere")
    settings = Deployment(tmp_path, database_url=f"{url}?options=-csearch_path%3D{user}").settings
    with closing(Home(settings)) as home:
        assert home.catalog.row(text("SELECT current_schema()")) == (user,)
