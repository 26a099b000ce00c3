"""Databases and backups record `(app label, migration name)` pairs, so those must not change."""

import hashlib
import inspect
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.db.migrations.loader import MigrationLoader

RELEASED_DIGESTS = dict(
    line.split()
    for path in Path(__file__).parent.glob("releases/*/migrations.txt")
    for line in path.read_text().splitlines()
)


@pytest.fixture(scope="module")
def loader():
    return MigrationLoader(connection=None)


@pytest.mark.parametrize("migration_name", sorted(RELEASED_DIGESTS))
def test_a_released_migration_is_unchanged(loader, migration_name):
    migration = loader.graph.nodes[tuple(migration_name.split("."))]
    source = Path(inspect.getfile(type(migration))).read_bytes()

    assert hashlib.sha256(source).hexdigest() == RELEASED_DIGESTS[migration_name]


def test_no_migration_is_squashed(loader):
    assert loader.replacements == {}


def test_every_app_declares_its_label():
    """The default label is the package's name, which changes when the package is renamed."""
    project_packages = {path.parent.name for path in settings.BASE_DIR.glob("*/__init__.py")}
    configs = [
        config
        for config in apps.get_app_configs()
        if config.name.partition(".")[0] in project_packages
    ]

    assert [config.name for config in configs if "label" not in vars(type(config))] == []
    assert {config.label for config in configs} >= {name.split(".")[0] for name in RELEASED_DIGESTS}
