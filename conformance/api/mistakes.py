"""Mutates a manifest by a single edit, to make likely mistakes.

The edits know no validation rule, so some leave the manifest valid, and the API server decides
which. The values are the boundary cases of upstream's validation, and common typing errors.
"""
import copy

TEXTS = ["Upper", "under_score", "a b", "-dash", "dot.ted", "a/b", "a/b/c", "../up", "/root", "1x",
         "x" * 64, "x" * 254, " pad", "Never", "Always", "Exists", "In", "Gt", "NoExecute", "None",
         "ScheduleAnyway", "Recreate", "app", "tier", "0%", "101%", "5", "500m", "3Mi", "1GB",
         "-1", "8Gi"]
NUMBERS = [-1, 0, 1, 2, 101, 512, 65536, 2**31]
KEYS = ["gpu", "pods", "Bad Key", "a/b/c", "example.com/other", "hugepages-1Gi", "storage",
        "requests.example.com/x", "kubernetes.io/x", "app"]


def paths_in(value, path=()):
    """Yields the path of every value that is nested in this one."""
    children = (value.items() if isinstance(value, dict) else
                enumerate(value) if isinstance(value, list) else ())
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


def at(value, path):
    for key in path:
        value = value[key]
    return value


def other_value(rng, root, path, donor):
    """Returns another value of the same type: a boundary case, or one found in a manifest."""
    value = at(root, path)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return rng.choice(NUMBERS)
    if isinstance(value, list):
        return value + copy.deepcopy(value[:1])
    if isinstance(value, dict):
        # Adds a field from a struct of the same name in the donor. Such fields often exclude each
        # other.
        others = [at(donor, other) for other in paths_in(donor)
                  if name_of(other) == name_of(path) and isinstance(at(donor, other), dict)]
        fields = [field for other in others for field in other.items() if field[0] not in value]
        return value | dict(rng.sample(fields, min(1, len(fields))))
    peers = [at(root, other) for other in paths_in(root) if other[-1] == path[-1]]
    return rng.choice([rng.choice(TEXTS)] * 3 + [p for p in peers if isinstance(p, str)][:2])


def name_of(path):
    return [key for key in path if isinstance(key, str)][-1], isinstance(path[-1], int)


def with_other_value(rng, manifest, paths, donor):
    """Returns a copy of the manifest with one value replaced, and a description of the edit."""
    result, path = copy.deepcopy(manifest), rng.choice(paths)
    value = at(result, path[:-1])[path[-1]] = other_value(rng, result, path, donor)
    return result, f"{path} = {value!r:.200}"


def with_mistake(rng, manifest, paths, donor):
    """Returns a copy of the manifest with one mistake of any type, and a description of it."""
    how = rng.choice(["value"] * 8 + ["remove"] * 3 + ["misspell", "move", "type", "empty", "key"])
    if how == "value":
        return with_other_value(rng, manifest, paths, donor)
    result, path = copy.deepcopy(manifest), rng.choice(paths)
    parent, key = at(result, path[:-1]), path[-1]
    value = parent[key]
    if how == "type":
        parent[key] = rng.choice([True, 7, 1.5, str(value), [value], {"name": value}])
    elif how == "empty":
        parent[key] = rng.choice([type(value)(), None])
    else:
        del parent[key]
    if isinstance(key, str) and how in ("misspell", "key"):
        parent[rng.choice([key[:-1], key + "s", key.lower(), key.capitalize()]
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
