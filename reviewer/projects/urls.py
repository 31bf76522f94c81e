from django.urls import path

from reviewer.projects import api as calls
from reviewer.projects.views import people, projects, uploads

pages = [
    path("", projects.home, name="home"),
    path("projects/<int:project_id>/", projects.project, name="project"),
    path("projects/<int:project_id>/rename/", projects.rename, name="rename_project"),
    path("projects/<int:project_id>/files/", projects.uploads, name="uploads"),
    path("projects/<int:project_id>/uploads/", uploads.upload_files, name="upload_files"),
    path("projects/<int:project_id>/people/", people.people, name="people"),
    path("projects/<int:project_id>/people/<int:member_id>/remove/", people.remove_person, name="remove_person"),
    path("uploads/<int:upload_id>/", uploads.upload, name="upload"),
    path("traces/<int:trace_id>/original/", uploads.original, name="trace_original"),
]
api = [
    path("projects/", calls.projects, name="projects"),
    path("projects/<int:project_id>/rename/", calls.rename, name="rename_project"),
    path("projects/<int:project_id>/members/", calls.members, name="members"),
    path("projects/<int:project_id>/uploads/", calls.uploads, name="uploads"),
    path("uploads/<int:upload_id>/", calls.upload, name="upload"),
    path("traces/<int:trace_id>/original/", calls.original, name="trace_original"),
]
