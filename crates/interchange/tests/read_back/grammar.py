"""Holds an FCPXML to what version 1.10's DTD allows of the elements that hold sound.

The DTD is Apple's, and is not in this repository.
"""

from __future__ import annotations

import re
import xml.etree.ElementTree as ET

from expect import same

TIMED = "lane offset name start duration enabled format tcStart tcFormat"
STORY = "(note )?(conform-rate )?(asset-clip )*((marker|rating|keyword) )*"
#: Children in order, the attributes that it needs, and the others that it may have.
RULES = {
    "event": ("((asset-clip|sync-clip|project) )*", "", "name"),
    "spine": ("((asset-clip|sync-clip) )*", "", ""),
    "sync-clip": (STORY + "(sync-source )*(metadata )?", "duration", TIMED),
    "asset-clip": (STORY + "(audio-channel-source )*(metadata )?", "ref", TIMED + " audioRole"),
    "sync-source": ("(audio-role-source )*", "sourceID", ""),
    "audio-role-source": ("", "role", "active"),
    "audio-channel-source": ("", "srcCh", "role"),
}


def check_fcpxml_grammar(root: ET.Element) -> None:
    ids = [resource.attrib["id"] for resource in root.findall("resources/*")]
    same(len(set(ids)), len(ids))
    for element in root.iter():
        same({element.get(name, ids[0]) for name in ("ref", "format")} - set(ids), set())
        if element.tag in RULES:
            order, needed, optional = RULES[element.tag]
            children = "".join(f"{child.tag} " for child in element)
            same((children, bool(re.fullmatch(order, children))), (children, True))
            same(set(element.attrib) - set(f"{needed} {optional}".split()), set())
            same(set(needed.split()) - set(element.attrib), set())
