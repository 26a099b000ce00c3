"""Lists the field names and enum values in JSON schemas, without their Python class names."""

COMBINATORS = ("anyOf", "oneOf", "allOf")


def list_fields(schemas):
    """Returns one line for each object in `{location: (schema, document)}`.

    `document` is what the schema's `$ref`s point into. A line is `location: field optional?
    enum=a|b`. An object with the same fields as an earlier one is `location = earlier location`.
    """
    lines, locations_by_signature = [], {}

    def add_lines(location, objects):
        for fields in objects:
            first_location = locations_by_signature.setdefault(repr(fields), location)
            if first_location != location:
                lines.append(f"{location} = {first_location}")
                continue
            lines.append(f"{location}: {' '.join(label for label, _ in fields.values())}")
            for name, (_, children) in fields.items():
                add_lines(f"{location}.{name}", children)

    for location, (schema, document) in sorted(schemas.items()):
        add_lines(location, _parse_objects(schema, document, ()))
    return lines


def _parse_objects(schema, document, ancestor_references):
    """Returns `{field name: (label, child objects)}` for each object that `schema` allows."""
    objects = []
    for variant, references in _iterate_variants(schema, document, ancestor_references):
        fields = {}
        for name, field in sorted(variant.get("properties", {}).items()):
            label = name if name in variant.get("required", ()) else f"{name}?"
            if values := _list_enum_values(field, document, references):
                label += f"={'|'.join(values)}"
            fields[name] = (label, _parse_objects(field, document, references))
        if fields:
            objects.append(fields)
    return objects


def _list_enum_values(schema, document, references):
    values = set()
    for variant, _ in _iterate_variants(schema, document, references):
        values.update(variant.get("enum", [variant["const"]] if "const" in variant else []))
    return sorted(map(str, values))


def _iterate_variants(schema, document, references):
    """Yields `schema` and each schema in its unions, arrays and maps, with `$ref`s resolved."""
    if not isinstance(schema, dict):
        return
    if reference := schema.get("$ref"):
        if reference not in references:
            target = document
            for key in reference.split("/")[1:]:
                target = target[key]
            yield from _iterate_variants(target, document, (*references, reference))
        return
    yield schema, references
    members = [member for keyword in COMBINATORS for member in schema.get(keyword, ())]
    for member in [*members, schema.get("items"), schema.get("additionalProperties")]:
        yield from _iterate_variants(member, document, references)
