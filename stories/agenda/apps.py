from django.apps import AppConfig


class AgendaConfig(AppConfig):
    name = "stories.agenda"
    label = "agenda"
