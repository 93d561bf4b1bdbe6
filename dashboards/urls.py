from django.urls import include, path

from dashboards.views.data import artifacts, documents, evaluate, judging, run, runs, uploads
from dashboards.views.insights import audit, compare, overview, shifts, trends
from dashboards.views.settings import alerts, people, projects, team
from dashboards.views.work import lists, topics, triage

in_project = [
    path("", overview.overview, name="overview"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/bulk/", runs.bulk, name="runs-bulk"),
    path("runs.<slug:kind>", runs.download, name="runs-download"),
    path("runs/<int:pk>/", run.detail, name="run"),
    path("runs/<int:pk>/edit/", run.edit, name="run-edit"),
    path("runs/<int:pk>/delete/", run.delete, name="run-delete"),
    path("trends/", trends.trends, name="trends"),
    path("shifts/", shifts.shift_list, name="shifts"),
    path("shifts/<int:pk>/review/", shifts.review, name="shift-review"),
    path("notes/", shifts.notes, name="notes"),
    path("compare/", compare.compare, name="compare"),
    path("compare/groups/", compare.groups, name="compare-groups"),
    path("bugs/", lists.bugs, name="bugs"),
    path("bugs/triage/", triage.triage, {"kind": "bug"}, name="bug-triage"),
    path("bugs/<int:pk>/", topics.detail, {"kind": "bug"}, name="bug"),
    path("recommendations/", lists.recommendations, name="recommendations"),
    path("recommendations/triage/", triage.triage, {"kind": "recommendation"}, name="recommendation-triage"),
    path("recommendations/<int:pk>/", topics.detail, {"kind": "recommendation"}, name="recommendation"),
    path("topics/bulk/", topics.bulk, name="topics-bulk"),
    path("topics/<int:pk>/set/", topics.quick, name="topic-set"),
    path("topics/<int:pk>/decide/", triage.decide, name="topic-decide"),
    path("plan.md", lists.plan, name="plan"),
    path("my-work/", people.mine, name="my-work"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/", people.person, name="person"),
    path("judges/", judging.agreement, name="judges"),
    path("versions/<int:pk>/by-hand/", judging.by_hand, name="judge-by-hand"),
    path("versions/<int:pk>/by-model/", judging.by_model, name="judge-by-model"),
    path("audit/", audit.audit, name="audit"),
    path("sessions/", artifacts.sessions, name="sessions"),
    path("sessions/<int:pk>/", artifacts.session, name="session"),
    path("skills/", artifacts.skills, name="skills"),
    path("skills/<int:pk>/", artifacts.skill, name="skill"),
    path("evaluate/", evaluate.start, name="evaluate"),
    path("evaluate/outputs/<int:pk>/", evaluate.examined, {"kind": "output"}, name="output"),
    path("evaluate/analyses/<int:pk>/", evaluate.examined, {"kind": "analysis"}, name="analysis"),
    path("evaluate/stories/<int:pk>/", evaluate.examined, {"kind": "story"}, name="story"),
    path("artifacts/<int:pk>/delete/", artifacts.delete, name="artifact-delete"),
    path("originals/<int:pk>/", documents.original, name="original"),
    path("uploads/", uploads.upload, name="upload"),
    path("uploads/<int:pk>/", uploads.receipt, name="receipt"),
    path("uploads/<int:pk>/undo/", uploads.undo, name="upload-undo"),
    path("questions/<int:pk>/answer/", uploads.answer, name="question-answer"),
    path("settings/", projects.settings, name="settings"),
    path("settings/members/", team.members, name="members"),
    path("settings/tokens/", team.tokens, name="tokens"),
    path("settings/alerts/", alerts.alerts, name="alerts"),
    path("delete/", projects.delete, name="project-delete"),
]

urlpatterns = [
    path("", projects.home, name="home"),
    path("projects/new/", projects.create, name="project-new"),
    path("p/<str:slug>/", include(in_project)),
]
