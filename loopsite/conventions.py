"""What an app offers the site by naming a module, as Django finds `admin` and `models`.

| Module             | Holds                 | Which is                                       |
|--------------------|-----------------------|------------------------------------------------|
| `api`              | `routes`              | served under /api/v1                           |
| `chores`           | `CHORES`              | scheduled: (function, interval in seconds)     |
| `diagnoses`        | `DIAGNOSES`           | run by `doctor`, and by `serve` as it starts   |
| `guards`           | `GUARDS`              | installed in the database as triggers          |
| `halt_hooks`       | `LEASE_EXTENDERS`     | called with (log, duration) when a halt clears |
| `revocation_hooks` | `REVOCATION_HANDLERS` | called with (log, key) when a key is revoked   |
"""

from importlib import import_module
from typing import Any

from django.apps import apps
from django.utils.module_loading import module_has_submodule


def collect(module: str, name: str) -> list[Any]:
    return [
        item
        for app in apps.get_app_configs()
        if module_has_submodule(app.module, module)
        for item in getattr(import_module(f"{app.name}.{module}"), name, ())
    ]
