from django.urls import path

from reviewer.results import api as calls
from reviewer.results import views

pages = [
    path("studies/<int:study_id>/results/", views.results, name="results"),
    path("studies/<int:study_id>/report.html", views.report, name="report"),
    path("studies/<int:study_id>/import/", views.import_file, name="import_labels"),
    path("studies/<int:study_id>/imports/<int:import_number>/withdraw/", views.withdraw_import, name="withdraw_import"),
    path("items/<int:item_id>/", views.adjudicate, name="adjudicate"),
]
api = [
    path("studies/<int:study_id>/concordance/", calls.concordance, name="concordance"),
    path("studies/<int:study_id>/report.html", calls.report, name="report"),
    path("studies/<int:study_id>/labels/", calls.import_file, name="import_labels"),
    path("studies/<int:study_id>/imports/", calls.list_imports, name="imports"),
    path("studies/<int:study_id>/imports/<int:import_number>/withdraw/", calls.withdraw_import, name="withdraw_import"),
    path("items/<int:item_id>/adjudicate/", calls.adjudicate, name="adjudicate"),
]
