from django.urls import path

from reviewer.alerts import api as calls
from reviewer.alerts import views

ALERTS = "projects/<int:project_id>/alerts/"
ALERT = "alerts/<int:alert_id>/"

pages = [
    path(ALERTS, views.alerts, name="alerts"),
    path(f"{ALERT}deliveries/", views.deliveries, name="alert_deliveries"),
    path(f"{ALERT}test/", views.send_test, name="test_alert"),
    path(f"{ALERT}delete/", views.delete, name="delete_alert"),
]
api = [
    path(ALERTS, calls.alerts, name="alerts"),
    path(ALERT, calls.alert, name="alert"),
    path(f"{ALERT}test/", calls.send_test, name="test_alert"),
]
