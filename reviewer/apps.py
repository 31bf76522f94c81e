from importlib import import_module

from django.apps import AppConfig


class ReviewerConfig(AppConfig):
    name = "reviewer"

    def ready(self) -> None:
        # Workers load no views, so receivers of signals are connected here.
        import_module("reviewer.triage.rescoring")
        import_module("reviewer.judge.following")
        import_module("reviewer.deletion.superseded")
