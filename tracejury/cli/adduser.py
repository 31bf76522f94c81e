import sys

import click

from tracejury.cli._database import sign_in_url, start_django


@click.command("adduser")
@click.argument("name")
@click.option("--admin", is_flag=True, help="Admins can create projects, and lead those they create.")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
def command(name: str, admin: bool, password_stdin: bool) -> None:
    """Add an account. Without a password, prints a one-time sign-in link."""
    start_django()
    from reviewer.accounts.users import add_user
    from reviewer.web.errors import Refused

    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
    if password == "":
        raise click.ClickException("standard input held no password")
    try:
        user = add_user(name, admin=admin, password=password)
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from refusal
    click.echo(f"Added {name}." if password else f"Added {name}. One-time sign-in link: {sign_in_url(user)}")
