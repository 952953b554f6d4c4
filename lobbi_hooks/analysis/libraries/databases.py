"""Database drivers and SQLAlchemy. The queries made through them are followed in `analysis.orm`."""

from lobbi_hooks.analysis.libraries.kinds import DATABASE, Kind, each

_CONNECTS = """sqlite3.connect psycopg2.connect psycopg.connect psycopg.Connection.connect
    pymysql.connect MySQLdb.connect mysql.connector.connect pyodbc.connect pymssql.connect
    oracledb.connect"""

KINDS = {
    "connection": Kind(
        blocking=each("commit rollback executescript callproc", DATABASE),
        gives={"cursor": "connection"},
    ),
    "database pool": Kind(gives=each("getconn connection get_connection", "connection")),
    "unknown connection": Kind(),
    "async connection": Kind(gives=each("cursor acquire connection", "async connection")),
    "engine": Kind(
        gives=each("connect begin", "session") | {"raw_connection": "connection"},
        blocking=each("connect begin raw_connection", DATABASE),
    ),
    "async engine": Kind(gives=each("connect begin", "async session")),
    "session": Kind(blocking=each("commit flush get get_one", DATABASE)),
    # Of a model that is not the project's.
    "query": Kind(
        blocking=each("all first one one_or_none scalar count get update delete", DATABASE),
        is_fluent=True,
    ),
    "async session": Kind(),
    "session maker": Kind(gives={"begin": "session", "": "session"}),
    "async session maker": Kind(gives={"begin": "async session", "": "async session"}),
    "flask database": Kind(properties={"session": "session", "engine": "engine"}),
}

MAKERS = {
    **each(
        f"""{_CONNECTS} duckdb.connect sqlite3.Connection sqlite3.Cursor psycopg.Connection
        psycopg.Cursor psycopg2.extensions.connection psycopg2.extensions.cursor
        pymysql.Connection""",
        "connection",
    ),
    **each(
        """psycopg2.pool.SimpleConnectionPool psycopg2.pool.ThreadedConnectionPool
        psycopg_pool.ConnectionPool mysql.connector.pooling.MySQLConnectionPool""",
        "database pool",
    ),
    **each(
        """aiosqlite.connect aiosqlite.Connection asyncpg.connect asyncpg.Connection asyncpg.Pool
        asyncpg.create_pool psycopg.AsyncConnection psycopg.AsyncConnection.connect
        psycopg_pool.AsyncConnectionPool""",
        "async connection",
    ),
    **each(
        """sqlalchemy.create_engine sqlalchemy.engine.create_engine sqlalchemy.Engine
        sqlmodel.create_engine""",
        "engine",
    ),
    **each("sqlalchemy.orm.Session sqlmodel.Session sqlalchemy.Connection", "session"),
    **each(
        "sessionmaker session.sessionmaker scoped_session scoping.scoped_session",
        "session maker",
        "sqlalchemy.orm.",
    ),
    **each("create_async_engine AsyncEngine", "async engine", "sqlalchemy.ext.asyncio."),
    **each("AsyncSession AsyncConnection", "async session", "sqlalchemy.ext.asyncio."),
    "sqlmodel.ext.asyncio.session.AsyncSession": "async session",
    "sqlalchemy.ext.asyncio.async_sessionmaker": "async session maker",
    "flask_sqlalchemy.SQLAlchemy": "flask database",
}

OBJECTS = {"django.db.connection": "connection"}

BLOCKING = {
    **each(_CONNECTS, DATABASE),
    **each("authenticate login logout", DATABASE, "django.contrib.auth."),
    "django.core.management.call_command": DATABASE,
}
