from django.apps import AppConfig
from django.contrib.admin import apps


class DashboardConfig(AppConfig):
    name = "loopsite.dashboard"
    label = "dashboard"


class DashboardAdminConfig(apps.SimpleAdminConfig):
    """Discovers the `admin` modules when the site is first routed, so commands start sooner."""

    default = False
    default_site = "loopsite.dashboard.site.Dashboard"
