"""Prints the rustdoc JSON of several crates as that of one, `workspace`, with a module for each.

Rustdoc gives only the path of an item in another crate. Here, each such mention leads to the item.
"""

import json
import sys

# The fields that hold an item's id, or a list of them.
ID_FIELDS = {"id", "items", "impls", "implementations", "fields", "variants", "tuple"}

new_ids = {"root": 0}


def new_id(crate, old):
    """Every crate knows an item by the path of its definition. One without a path is local."""
    summary = crate["paths"].get(str(old))
    key = (summary["kind"], *summary["path"]) if summary else (id(crate), int(old))
    return new_ids.setdefault(key, len(new_ids))


def renumbered(crate, value, field=None):
    if isinstance(value, dict):
        return {key: renumbered(crate, each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [renumbered(crate, each, field) for each in value]
    return new_id(crate, value) if field in ID_FIELDS and type(value) is int else value


crates = [json.load(open(name, encoding="utf-8")) for name in sys.argv[1:]]
merged = {**crates[0], "root": 0, "index": {}, "paths": {}}
for crate in crates:
    for table in ["index", "paths"]:
        for old, entry in crate[table].items():
            # The account of the crate that defines an item, numbered 0, replaces any other.
            if entry["crate_id"] == 0 or new_id(crate, old) not in merged[table]:
                merged[table][new_id(crate, old)] = renumbered(crate, entry)

for item in merged["index"].values():
    item["links"] = {}
roots = [merged["index"][new_id(crate, crate["root"])] for crate in crates]
for root in roots:
    root["inner"]["module"]["is_crate"] = False
module = {"is_crate": True, "is_stripped": False, "items": [root["id"] for root in roots]}
merged["index"][0] = {**roots[0], "id": 0, "name": "workspace", "inner": {"module": module}}
merged["paths"][0] = {"crate_id": 0, "path": ["workspace"], "kind": "module"}
sys.stdout.write(json.dumps(merged))
