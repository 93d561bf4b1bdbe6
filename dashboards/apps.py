from django.apps import AppConfig


class DashboardsConfig(AppConfig):
    name = "dashboards"

    def ready(self) -> None:
        from dashboards.work import grouping, looking, upkeep
        from evaluations import signals

        signals.runs_stored.connect(grouping.group_runs)
        signals.project_changed.connect(upkeep.bring_up_to_date)
        signals.project_changed.connect(looking.look_later)
