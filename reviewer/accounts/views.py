from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewer.accounts.forms import TokenForm
from reviewer.accounts.links import linked_user
from reviewer.accounts.tokens import issue_token
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest


@login_not_required
def sign_in_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    """Only a POST spends the link, since chat programs fetch the links that they are sent."""
    user = linked_user(user_id, token)
    if not user:
        raise Refused("This link has been used or has expired. Sign in with your password, or ask for a new link.")
    if request.method != "POST":
        return render(request, "accounts/link.html", {"username": user.username})
    login(request, user)
    request.session["by_link"] = True
    return redirect("account" if user.has_usable_password() else "home")


def account(request: PageRequest) -> HttpResponse:
    # Whoever came by a link has no password, or has forgotten it.
    form_class = SetPasswordForm if request.session.get("by_link") else PasswordChangeForm
    form = form_class(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop("by_link", None)
        messages.success(request, "Your password is set.")
        return redirect("home")
    return render(request, "accounts/account.html", {"form": form, "token_form": TokenForm(request.user)})


@require_POST
def create_token(request: PageRequest) -> HttpResponse:
    form = TokenForm(request.user, request.POST)
    key = issue_token(request.user, **form.cleaned_data) if form.is_valid() else None
    form = TokenForm(request.user) if key else form
    return render(request, "accounts/_tokens.html", {"key": key, "token_form": form})


@require_POST
def revoke_token(request: PageRequest, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.api_tokens, pk=token_id).delete()
    return render(request, "accounts/_tokens.html", {"token_form": TokenForm(request.user)})
