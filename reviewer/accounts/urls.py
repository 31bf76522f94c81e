from django.contrib.auth.views import LoginView, LogoutView
from django.urls import URLPattern, path

from reviewer.accounts import views
from reviewer.accounts.forms import SignInForm

sign_in = LoginView.as_view(template_name="accounts/login.html", authentication_form=SignInForm)

pages = [
    path("accounts/", views.account, name="account"),
    path("accounts/login/", sign_in, name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/link/<int:user_id>/<slug:token>/", views.sign_in_link, name="sign_in_link"),
    path("accounts/tokens/", views.create_token, name="create_token"),
    path("accounts/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke_token"),
]
api: list[URLPattern] = []
