from django.apps import AppConfig


class TenantsConfig(AppConfig):
    name = "loopsite.tenants"
    label = "tenants"
