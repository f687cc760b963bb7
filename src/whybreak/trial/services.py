"""Find the remote databases and queues that trials will be given."""

import re
from collections.abc import Iterable

_STORES = (
    r"postgres(?:ql)?|postgis|pg|mysql|mariadb|mssql|sqlserver|oracle|cockroach(?:db)?|mongo(?:db)?|rediss?|valkey"
    r"|amqps?|rabbit(?:mq)?|kafka|nats|mqtts?|cassandra|clickhouse|neo4j|bolt|memcached?|couch(?:db|base)|snowflake"
    r"|elastic(?:search)?|opensearch|pulsar|stomp|sqs|dynamo(?:db)?|influx(?:db)?"
)
_URL = re.compile(rf"\b(?P<kind>{_STORES})(?:\+\w+)?://(?:[^\s'\"]*@)?(?P<host>[\w.-]+|\[[\w:]+\])", re.IGNORECASE)
_NAMED = re.compile(
    rf"(?:^|[_./-])(?:{_STORES}|db|database|sql|queue|broker|mq)s?(?:[_./-]\w*?)?"
    r"(?:host(?:name|s|addr)?|addr(?:ess)?|servers?|brokers?|endpoint|ur[il]|dsn|nodes|connection_?string)$",
    re.IGNORECASE,
)
_HOST = re.compile(
    r"(?:.*\b(?:host|server|data source)=(?:tcp:)?|[\w+:]+://(?:\S*@)?|\S*@(?:tcp\()?)?"
    r"(?P<host>[\w.-]+)(?![\w.-]*:/)(?:[:,;/ )]|$)",
    re.IGNORECASE,
)
_LOCAL = re.compile(
    r"localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\]|host\.docker\.internal|\.+|sqlite|file|\d+", re.IGNORECASE
)


def remote_services(values: Iterable[tuple[str, str]]) -> list[str]:
    """One line for each, with the name that holds it and its host, but no credentials."""
    found: dict[str, None] = {}
    for name, value in values:
        matches = list(_URL.finditer(value)) if "://" in value else []
        if not matches and _NAMED.search(name) and (match := _HOST.match(value.strip("\"'"))):
            matches = [match]
        for match in matches:
            if not _LOCAL.fullmatch(match["host"]):
                found[f"{match['host']} ({name})"] = None
    return list(found)
