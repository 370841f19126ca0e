"""Single edits of a manifest. They know nothing of any rule, so some leave it valid; the API server
says which. The values are those at the edges of upstream's validation, and common slips."""
import copy

TEXTS = ["Upper", "under_score", "a b", "-dash", "dot.ted", "a/b", "a/b/c", "../up", "/root", "1x",
         "x" * 64, "x" * 254, " pad", "Never", "Always", "Exists", "In", "Gt", "NoExecute", "None",
         "ScheduleAnyway", "Recreate", "app", "tier", "0%", "101%", "5", "500m", "3Mi", "1GB",
         "-1", "8Gi"]
NUMBERS = [-1, 0, 1, 2, 101, 512, 65536, 2**31]
KEYS = ["gpu", "pods", "Bad Key", "a/b/c", "example.com/other", "hugepages-1Gi", "storage",
        "requests.example.com/x", "kubernetes.io/x", "app"]


def places(value, path=()):
    """The path of everything inside the value."""
    children = (value.items() if isinstance(value, dict) else
                enumerate(value) if isinstance(value, list) else ())
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def at(value, path):
    for key in path:
        value = value[key]
    return value


def other_value(dice, root, path, donor):
    """Another value of the same type: an odd one, or one from elsewhere in the manifest."""
    value = at(root, path)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return dice.choice(NUMBERS)
    if isinstance(value, list):
        return value + copy.deepcopy(value[:1])
    if isinstance(value, dict):
        # A field that a struct of the same name has elsewhere often clashes with one here.
        others = [at(donor, other) for other in places(donor)
                  if name_of(other) == name_of(path) and isinstance(at(donor, other), dict)]
        fields = [field for other in others for field in other.items() if field[0] not in value]
        return value | dict(dice.sample(fields, min(1, len(fields))))
    peers = [at(root, other) for other in places(root) if other[-1] == path[-1]]
    return dice.choice([dice.choice(TEXTS)] * 3 + [p for p in peers if isinstance(p, str)][:2])


def name_of(path):
    return [key for key in path if isinstance(key, str)][-1], isinstance(path[-1], int)


def with_other_value(dice, manifest, paths, donor):
    """The manifest with one value replaced, and a description of that."""
    result, path = copy.deepcopy(manifest), dice.choice(paths)
    value = at(result, path[:-1])[path[-1]] = other_value(dice, result, path, donor)
    return result, f"{path} = {value!r:.200}"


def with_mistake(dice, manifest, paths, donor):
    """The same for any kind of mistake."""
    how = dice.choice(["value"] * 8 + ["remove"] * 3 + ["misspell", "move", "type", "empty", "key"])
    if how == "value":
        return with_other_value(dice, manifest, paths, donor)
    result, path = copy.deepcopy(manifest), dice.choice(paths)
    parent, key = at(result, path[:-1]), path[-1]
    value = parent[key]
    if how == "type":
        parent[key] = dice.choice([True, 7, 1.5, str(value), [value], {"name": value}])
    elif how == "empty":
        parent[key] = dice.choice([type(value)(), None])
    else:
        del parent[key]
    if isinstance(key, str) and how in ("misspell", "key"):
        parent[dice.choice([key[:-1], key + "s", key.lower(), key.capitalize()]
                           if how == "misspell" else KEYS)] = value
    above = at(result, path[:-2])
    if isinstance(key, str) and how == "move" and isinstance(above, dict):
        above.setdefault(key, value)
    return result, f"{how} {path}"


def merge_patch(before, after):
    if not isinstance(before, dict) or not isinstance(after, dict):
        return after
    return {key: merge_patch(before.get(key), after.get(key)) for key in before | after
            if before.get(key) != after.get(key)}
