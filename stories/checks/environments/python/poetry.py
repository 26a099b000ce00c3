"""Converts Poetry's and Pipenv's dependency tables to PEP 508 requirements."""

import re
from typing import Any

from stories.checks.syntax import strings


def format_requirement(name: str, spec: dict[str, Any]) -> str:
    extras = ",".join(strings(spec.get("extras")))
    pythons = re.findall(r"([<>=!]+)([\d.*]+)", convert_constraint(str(spec.get("python", ""))))
    markers = [f"python_full_version {operator} '{version}'" for operator, version in pythons]
    markers += [f"({marker})" for marker in strings(spec.get("markers"))]
    markers += [f"sys_platform == '{platform}'" for platform in strings(spec.get("platform"))]
    line = (
        name + (f"[{extras}]" if extras else "") + convert_constraint(str(spec.get("version", "")))
    )
    return f"{line} ; {' and '.join(markers)}" if markers else line


def convert_constraint(constraint: str) -> str:
    if "|" in constraint:
        return ""
    clauses = []
    for operator, version in re.findall(r"([\^~<>=!]*)\s*(\d[\w.*+]*)", constraint[:200]):
        numbers = [int(number) for number in re.findall(r"\d+", version)[:3]]
        if operator in ("^", "~"):
            first = next((i for i, number in enumerate(numbers) if number), len(numbers) - 1)
            index = first if operator == "^" else min(1, len(numbers) - 1)
            ceiling = ".".join(map(str, [*numbers[:index], numbers[index] + 1]))
            clauses += [f">={version}", f"<{ceiling}"]
        else:
            clauses.append(("==" if operator in ("", "=") else operator) + version)
    return ",".join(clauses)
