from django.apps import AppConfig
from django.db.models.signals import post_migrate


class DashboardsConfig(AppConfig):
    name = "dashboards"

    def ready(self) -> None:
        from dashboards import schedule
        from dashboards.queries import counts
        from dashboards.topics import grouping, subjects, upgrade, upkeep
        from evaluations import signals

        signals.runs_stored.connect(grouping.group_runs)
        signals.runs_stored.connect(counts.add_batch)
        signals.project_changed.connect(upkeep.bring_up_to_date)
        signals.project_changed.connect(counts.update)
        signals.project_changed.connect(schedule.look_later)
        signals.project_changed.connect(schedule.refresh_later)
        signals.project_changed.connect(schedule.group_after_upload)
        signals.subject_changed.connect(subjects.follow_subject)
        post_migrate.connect(upgrade.after_migrating, sender=self)
