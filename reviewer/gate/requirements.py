"""Change what a project's gate asks. Pages and the API check their input with the same serializers."""

from django.db import transaction

from reviewer.models.gate import GateSetup
from reviewer.web.errors import Refused

MAX_TOOLS = 200


@transaction.atomic
def require(project_id: int, tool: str, full_guard: bool = False, lineages: int = 0) -> None:
    setup, _ = GateSetup.objects.select_for_update().get_or_create(project_id=project_id)
    setup.requirements.pop(tool, None)
    if full_guard or lineages:
        setup.requirements[tool] = {"full_guard": full_guard, "lineages": lineages}
    if len(setup.requirements) > MAX_TOOLS:
        raise Refused(f"The limit is {MAX_TOOLS} tools with a requirement.")
    setup.save()


def set_wait(project_id: int, wait_minutes: int) -> None:
    """Calls that are already waiting keep their deadline."""
    GateSetup.objects.update_or_create(project_id=project_id, defaults={"wait_minutes": wait_minutes})


def described(project_id: int) -> dict[str, object]:
    setup = GateSetup.of(project_id)
    requirements = [{"tool": tool, **fields} for tool, fields in sorted(setup.requirements.items())]
    return {"wait_minutes": setup.wait_minutes, "requirements": requirements}
