from django import template

from scoring.codebooks import in_words

register = template.Library()
register.filter("answer", in_words)
