"""Where the cluster tests get a search cluster and a PostgreSQL server, and how they clean up after themselves."""

import os
import uuid
from contextlib import ExitStack, contextmanager

import httpx
import sqlalchemy as sa

VARIABLES = ("TEST_SEARCH_URL", "TEST_DATABASE_URL")
MISSING = f"{' and '.join(VARIABLES)} name no servers. Use `scripts/services pytest`, or --containers with Docker."
ELASTICSEARCH = "docker.elastic.co/elasticsearch/elasticsearch:9.3.0"
POSTGRESQL = "postgres:17"


class Servers:
    """Either may be blank, and its embedded counterpart is then used."""

    def __init__(self, search_url="", database_url=""):
        self.search_url, self.database_url = search_url, database_url
        self._namespaces = []

    def settings(self):
        """Those that put a new installation on these servers."""
        if not self.search_url and not self.database_url:
            return {}
        self._namespaces.append(namespace := f"test_{uuid.uuid4().hex[:12]}")
        return {"search_url": self.search_url, "database_url": self.database_url, "namespace": namespace}

    def cluster(self, method, path, body=None):
        return httpx.request(method, self.search_url + path, json=body, trust_env=False, timeout=120).json()

    def sql(self, statement):
        url = sa.make_url(self.database_url).set(drivername="postgresql+psycopg")
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
            result = connection.execute(sa.text(statement))
            return result.scalar() if result.returns_rows else None

    def remove(self, namespace):
        if self.search_url and (indexes := self.cluster("GET", f"/{namespace}-*/_alias")):
            self.cluster("DELETE", f"/{','.join(indexes)}")  # Elasticsearch deletes by no wildcard
        if self.database_url:
            self.sql(f'DROP SCHEMA IF EXISTS "{namespace}" CASCADE')
        if namespace in self._namespaces:
            self._namespaces.remove(namespace)

    def remove_all(self):
        for namespace in list(self._namespaces):
            self.remove(namespace)


@contextmanager
def containers():
    """Elasticsearch and PostgreSQL in Docker, named by the same variables as any other servers."""
    from testcontainers.community.elasticsearch import ElasticSearchContainer
    from testcontainers.community.postgres import PostgresContainer

    with ExitStack() as stack:
        image = os.environ.get("TEST_ELASTICSEARCH_IMAGE", ELASTICSEARCH)
        search = stack.enter_context(ElasticSearchContainer(image).with_env("ES_JAVA_OPTS", "-Xms1g -Xmx1g"))
        database = stack.enter_context(PostgresContainer(POSTGRESQL, driver=None))
        os.environ["TEST_SEARCH_URL"] = f"http://{search.get_container_host_ip()}:{search.get_exposed_port(9200)}"
        os.environ["TEST_DATABASE_URL"] = database.get_connection_url()
        yield
