"""Random pairs of config files, written in the many styles that people use, and an independent reader for each."""

import configparser
import io
import json
import re
import tomllib

import dotenv
import javaproperties
import yaml

KEYS = ["a", "b", "c", "d", "name", "x/y", "é", "two words"]
SCALARS = [
    0,
    1,
    2.5,
    True,
    False,
    "x",
    "y",
    "no",
    "8080",
    "a, b",
    "a: b # c",
    "",
    " x ",
    "one\ntwo\n",
    "l1\n  l2",
    "é😀",
]


def data(random, depth=3, scalars=SCALARS, keys=KEYS):
    return {key: value(random, depth - 1, scalars, keys) for key in random.sample(keys, random.randint(0, 4))}


def value(random, depth, scalars, keys):
    kind = random.random() if depth else 1
    if kind < 0.35:
        return data(random, depth, scalars, keys)
    if kind < 0.5:
        return [value(random, depth - 1, scalars, keys) for _ in range(random.randint(0, 3))]
    return random.choice(scalars)


def mutated(random, old, depth=3, scalars=SCALARS, keys=KEYS):
    if isinstance(old, dict) and (depth == 3 or random.random() < 0.9):
        items = [(k, mutated(random, v, depth - 1, scalars, keys)) for k, v in old.items() if random.random() < 0.85]
        for key in random.sample(keys, random.choice([0, 0, 1, 2])):
            if key not in old:
                items.insert(random.randint(0, len(items)), (key, value(random, max(depth - 1, 0), scalars, keys)))
        return dict(random.sample(items, len(items)) if random.random() < 0.15 else items)
    if isinstance(old, list) and random.random() < 0.8:
        items = [mutated(random, item, depth - 1, scalars, keys) for item in old if random.random() < 0.8]
        return items + [value(random, max(depth - 1, 0), scalars, keys)] * (random.random() < 0.3)
    return old if random.random() < 0.7 else value(random, max(depth, 0), scalars, keys)


def maybe(random, text, chance=0.2):
    return text if random.random() < chance else ""


def write_json(random, value, indent=""):
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=random.random() < 0.5)
    inner, brackets = indent + random.choice(["  ", "\t"]), "{}" if isinstance(value, dict) else "[]"
    items = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    parts = [("" if key is None else f"{json.dumps(key)}: ") + write_json(random, v, inner) for key, v in items]
    if not parts or random.random() < 0.4:
        return brackets[0] + random.choice([", ", ",", " , ", ", /* c, */ "]).join(parts) + brackets[1]
    commas = [","] * (len(parts) - 1) + [maybe(random, ",")]
    lines = (
        maybe(random, f"{inner}// above,\n") + f"{inner}{part}{comma}{maybe(random, ' // after,')}\n"
        for part, comma in zip(parts, commas, strict=True)
    )
    return f"{brackets[0]}\n{''.join(lines)}{indent}{brackets[1]}"


def read_json(text):
    text = re.sub(r"//.*|/\*.*?\*/", "", text)
    return json.loads(re.sub(r'("(?:[^"\\]|\\.)*")|(?<=[\]}\w"])\s*,(?=\s*[\]}])|(?<=")\s*,(?=\s*[\]}])', r"\1", text))


def yaml_flow(random, value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {yaml_flow(random, item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(yaml_flow(random, item) for item in value) + "]"
    return value if value in ("x", "y") and random.random() < 0.7 else json.dumps(value, ensure_ascii=False)


def yaml_after(random, value, indent, is_item, anchors):
    """What follows a key's colon, or a dash."""
    if anchors and random.random() < 0.1:
        return f" *{random.choice(anchors)}\n"
    name = anchors is not None and maybe(random, random.choice("pqr"), 0.15)
    name = name if name and name not in anchors and name not in random.open_anchors else ""
    random.open_anchors.append(name)
    lead, step = f" &{name}" if name else "", " " * random.choice([2, 2, 4])
    if value == "one\ntwo\n" and random.random() < 0.7:
        text = f"{lead} |\n{indent}{step}one\n{indent}{step}two\n"
    elif value == "a, b" and random.random() < 0.7:
        text = f"{lead} a,{random.choice([' ', chr(10) + indent + step])}b\n"
    elif value is None and random.random() < 0.7:
        text = f"{lead}\n"
    elif not (value and isinstance(value, dict | list)) or random.random() < 0.2:
        text = f"{lead} {yaml_flow(random, value)}{maybe(random, '  # after')}\n"
    elif is_item and not name and random.random() < 0.8:
        text = " " + yaml_block(random, value, indent + "  ", anchors, comment_first=False).lstrip(" ")
    else:
        flush = isinstance(value, list) and not is_item and random.random() < 0.5
        text = f"{lead}{maybe(random, ' # here')}\n" + yaml_block(random, value, indent + step * (not flush), anchors)
    if name:
        anchors.append(name)
    return text


def yaml_block(random, value, indent, anchors, comment_first=True):
    items = [(f"{k}:", v) for k, v in value.items()] if isinstance(value, dict) else [("-", item) for item in value]
    return "".join(
        maybe(random, random.choice(["\n", f"{indent}# above\n"]), 0.2 * bool(index or comment_first))
        + f"{indent}{mark}{yaml_after(random, item, indent, mark == '-', anchors)}"
        + maybe(random, f"{indent}    # below\n", 0.1 * (not isinstance(item, str | dict | list)))
        for index, (mark, item) in enumerate(items)
    )


def write_yaml(random, documents):
    texts, with_anchors = [], random.random() < 0.3
    for document in documents:
        random.open_anchors = []
        texts.append(yaml_block(random, document, "", [] if with_anchors else None) or "{}\n")
    return maybe(random, "# head\n") + maybe(random, "---\n") + "---\n".join(texts)


def toml_key(key):
    return key if re.fullmatch(r"[a-z]+", key) else f'"{key}"'


def toml_value(random, value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml_key(key)} = {toml_value(random, item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        items = [toml_value(random, item) for item in value]
        return (
            f"[{', '.join(items)}]"
            if random.random() < 0.6
            else f"[\n{''.join(f'  {i},  # c{chr(10)}' for i in items)}]"
        )
    return f"'''{value}'''" if value == "l1\n  l2" else json.dumps(value, ensure_ascii=False)


def toml_pairs(random, key, value):
    if value and isinstance(value, dict) and random.random() < 0.5:
        return "".join(toml_pairs(random, f"{key}.{toml_key(inner)}", item) for inner, item in value.items())
    return maybe(random, "# above\n") + f"{key} = {toml_value(random, value)}{maybe(random, '  # after')}\n"


def write_toml(random, table, path=""):
    pairs, sections = "", ""
    for key, item in table.items():
        name, as_section = path + toml_key(key), random.random() < 0.85
        if isinstance(item, dict) and as_section:
            body = write_toml(random, item, f"{name}.")
            sections += ("" if body.startswith("\n[") and random.random() < 0.7 else f"\n[{name}]\n") + body
        elif item and isinstance(item, list) and all(isinstance(one, dict) for one in item) and as_section:
            sections += "".join(f"\n[[{name}]]\n{write_toml(random, one, name + '.')}" for one in item)
        else:
            pairs += toml_pairs(random, toml_key(key), item)
    return pairs + sections


def write_ini(random, sections):
    indent = random.choice(["", "", "\t"])
    return "".join(
        maybe(random, "\n", 0.7)
        + f"[{name}]\n"
        + "".join(
            maybe(random, "; above\n")
            + f"{indent}{key}{random.choice([' = ', '=', ': '])}{text.replace(chr(10), chr(10) + indent + '    ')}\n"
            for key, text in members.items()
        )
        for name, members in sections.items()
    )


def read_ini(text):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def write_properties(random, values):
    return "".join(
        maybe(random, "! above\n")
        + javaproperties.join_key_value(key, text, random.choice(["=", " : ", " "])).replace(",", ",\\\n   ")
        + "\n"
        for key, text in values.items()
    )


def write_dotenv(random, values):
    return "".join(
        maybe(random, "\n# above\n")
        + f"{maybe(random, 'export ')}{key}="
        + (text if re.fullmatch(r"\w*", text) else f'"{text}"')
        + maybe(random, " # after")
        + "\n"
        for key, text in values.items()
    )


def flat(random, texts=("", "x", "y", "1", "a,b", "one\ntwo", "a # b")):
    return {key: random.choice(texts) for key in random.sample("ABCDEF", random.randint(0, 5))}


def pair_of(format, random):
    """The texts of a good and a bad file."""
    if format in ("properties", "dotenv-file", "text"):
        write = write_properties if format == "properties" else write_dotenv
        return write(random, flat(random)), write(random, flat(random))
    if format == "ini":
        texts = ("", "x", "y", "\none\ntwo", "\none\nthree", "one\ntwo")
        sides = ({name: flat(random, texts) for name in random.sample("pqr", random.randint(0, 3))} for _ in "ab")
        return tuple(write_ini(random, side) for side in sides)
    scalars = SCALARS if format == "toml" else [*SCALARS, None]
    good = [data(random, 3, scalars) for _ in range(random.choice([1, 1, 2, 3]) if format == "yaml" else 1)]
    bad = [mutated(random, document, 3, scalars) for document in good]
    if format == "yaml":
        bad = [document for document in bad if random.random() < 0.9] or bad
        bad[random.randint(0, len(bad)) : 0] = [data(random)] * (random.random() < 0.1)
        return write_yaml(random, good), write_yaml(random, bad)
    write = write_json if format == "json" else write_toml
    return write(random, good[0]) + "\n", write(random, bad[0]) + "\n"


READERS = {
    "json": read_json,
    "yaml": lambda text: list(yaml.load_all(text, yaml.CSafeLoader)),
    "toml": tomllib.loads,
    "ini": read_ini,
    "properties": javaproperties.loads,
    "dotenv-file": lambda text: dotenv.dotenv_values(stream=io.StringIO(text), interpolate=False),
    "text": str.split,
}
