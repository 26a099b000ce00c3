from django.apps import AppConfig


class ArraysConfig(AppConfig):
    name = "arrays"
    label = "arrays"
