"""Invented files in the formats that people import."""

import base64
import io
import json
import struct
import zipfile
import zlib

MAY_2023 = 1684929600  # 2023-05-24, at noon

CARD = {
    "spec": "chara_card_v2",
    "data": {
        "name": "Pip",
        "description": "{{char}} is a lighthouse keeper and loves storms.\r\n{{char}} always calls {{user}} captain.",
        "personality": "dry, patient",
        "first_mes": "Ahoy.",
        "creator_notes": "Works best with zebra settings.",
    },
}
LISTING = """---
session_count: 12
---

# User Interests

## Infrastructure
- **keywords**: [Docker, CI/CD, C++]
- **description**: How things ship

## Cooking
- **keywords**: [pão de queijo, "salt, fat and acid", Docker]

## Recently Explored
- 2025-01-03: sourdough
"""
GRAPH = {
    "version": 1,
    "meta": {"totalSessions": 7, "lastUpdated": "2025-03-01", "halfLifeDays": 60},
    "concepts": {
        "node.js": {
            "labels": {"en": "Node.js", "zh": "节点"},
            "category": "Programming",
            "weight": 2.5,
            "lastSeen": "2025-02-20",
            "sessionCount": 3,
            "broader": ["programming"],
            "narrower": [],
            "related": ["docker"],
            "bandit": {"alpha": 4, "beta": 2},
        },
        "docker": {
            "labels": {"en": "Docker"},
            "category": "",
            "weight": 0.75,
            "lastSeen": "2025-01-05",
            "sessionCount": 1,
            "broader": [],
            "narrower": [],
            "related": ["node.js"],
            "bandit": {"alpha": 1, "beta": 3},
        },
    },
    "edges": [{"src": "node.js", "tgt": "docker", "w": 2, "lastSeen": "2025-01-05"}],
}
FACTS = 'fact,project,date\nI keep bees.,,2021-03-21\n"I use tabs, not spaces.",Café,2022-11-05\n'


def gpt_node(parent, role, text, at=None, **more):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": at, "content": content, **more}}


def chatgpt(name, *texts, at=MAY_2023, **more):
    """The person speaks first, and then every other time."""
    mapping = {"0": {"parent": None, "message": None}}
    for number, text in enumerate(texts, 1):
        mapping[str(number)] = gpt_node(str(number - 1), "user" if number % 2 else "assistant", text, at + number)
    return {"id": name, "title": name, "create_time": at, "current_node": str(len(texts)), "mapping": mapping, **more}


def as_json(data):
    return json.dumps(data).encode()


def zipped(files):
    target = io.BytesIO()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return target.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def png(**cards):
    """`ccv3` is compressed."""
    chunks = [(b"IHDR", bytes(13)), (b"IDAT", b"x")]
    for name, card in cards.items():
        text = base64.b64encode(as_json(card))
        packed = (b"zTXt", b"\0" + zlib.compress(text)) if name == "ccv3" else (b"tEXt", text)
        chunks.append((packed[0], name.encode() + b"\0" + packed[1]))
    body = (struct.pack(">I4s", len(data), kind) + data + bytes(4) for kind, data in [*chunks, (b"IEND", b"")])
    return b"\x89PNG\r\n\x1a\n" + b"".join(body)
