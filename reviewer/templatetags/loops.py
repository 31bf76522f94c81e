"""`{% for … in answers.values %}` always loops over the mapping.

Django would first look for a key named `values`, and users and traces choose keys: a question's id, a class, a lineage.
"""

import re
from typing import Any

from django import template
from django.template import defaulttags
from django.template.base import Node, Parser, Token

register = template.Library()

VIEW = re.compile(r"\.(items|keys|values)(?=\||$| reversed$)")


@register.tag("for")
def loop(parser: Parser, token: Token) -> Node:
    token.contents = VIEW.sub(r'|attribute:"\1"', token.contents)
    return defaulttags.do_for(parser, token)


@register.filter
def attribute(owner: Any, name: str) -> Any:
    found = getattr(owner, name, ())
    return found() if callable(found) else found
