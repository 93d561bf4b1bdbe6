from django.apps import AppConfig
from django.db.models.signals import post_migrate


class DashboardsConfig(AppConfig):
    name = "dashboards"

    def ready(self) -> None:
        from dashboards.work import grouping, looking, subjects, upgrading, upkeep
        from evaluations import signals

        signals.runs_stored.connect(grouping.group_runs)
        signals.project_changed.connect(upkeep.bring_up_to_date)
        signals.project_changed.connect(looking.look_later)
        signals.subject_changed.connect(subjects.follow_subject)
        post_migrate.connect(upgrading.after_migrating, sender=self)
