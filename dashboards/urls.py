from django.urls import include, path

from dashboards.views import artifacts, audit, documents, overview, projects, run, runs, trends, uploads

in_project = [
    path("", overview.overview, name="overview"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/bulk/", runs.bulk, name="runs-bulk"),
    path("runs.<slug:kind>", runs.download, name="runs-download"),
    path("runs/<int:pk>/", run.detail, name="run"),
    path("runs/<int:pk>/edit/", run.edit, name="run-edit"),
    path("runs/<int:pk>/delete/", run.delete, name="run-delete"),
    path("trends/", trends.trends, name="trends"),
    path("audit/", audit.audit, name="audit"),
    path("sessions/", artifacts.sessions, name="sessions"),
    path("sessions/<int:pk>/", artifacts.session, name="session"),
    path("skills/", artifacts.skills, name="skills"),
    path("skills/<int:pk>/", artifacts.skill, name="skill"),
    path("artifacts/<int:pk>/delete/", artifacts.delete, name="artifact-delete"),
    path("originals/<int:pk>/", documents.original, name="original"),
    path("uploads/", uploads.upload, name="upload"),
    path("uploads/<int:pk>/", uploads.receipt, name="receipt"),
    path("uploads/<int:pk>/undo/", uploads.undo, name="upload-undo"),
    path("settings/", projects.settings, name="settings"),
    path("delete/", projects.delete, name="project-delete"),
]

urlpatterns = [
    path("", projects.home, name="home"),
    path("projects/new/", projects.create, name="project-new"),
    path("p/<str:slug>/", include(in_project)),
]
