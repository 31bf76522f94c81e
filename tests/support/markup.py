import re


def unwrapped(response):
    """A page's HTML on one line, so that a test does not depend on where the formatter breaks a template's lines."""
    one_line = re.sub(r"\s*\n\s*", " ", response.text)
    return one_line.replace(" >", ">")
