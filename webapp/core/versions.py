"""How a database's schema stands to this version of the code."""

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader


def is_from_later_version(connection: BaseDatabaseWrapper) -> bool:
    loader = MigrationLoader(connection)
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    return any(app in loader.migrated_apps for app, _ in unknown)


def is_from_earlier_version(connection: BaseDatabaseWrapper) -> bool:
    loader = MigrationLoader(connection)
    return not loader.applied_migrations.keys() >= set(loader.graph.leaf_nodes())
