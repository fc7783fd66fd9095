"""Makes a text smaller while it keeps a property, knowing only lines and brackets."""

import re


def without_lines(text):
    lines = text.splitlines(keepends=True)
    size = len(lines) // 2
    while size > 0:
        for start in reversed(range(0, len(lines), size)):
            yield "".join(lines[:start] + lines[start + size :])
        size //= 2


def find_groups(text):
    """The start and end of each pair of brackets, the longest first."""
    groups, opened = [], []
    for bracket in re.finditer(r"[({)}]", text):
        if bracket[0] in "({":
            opened.append(bracket.start())
        elif opened:
            groups.append((opened.pop(), bracket.end()))
    return sorted(groups, key=lambda group: group[0] - group[1])


def with_simpler_groups(text):
    groups = find_groups(text)
    for start, end in groups:
        before, after = text[:start], text[end:]
        if text[start] == "{":
            head = before[: before.rfind("\n") + 1]
            yield from [head + after, head + text[start + 1 : end - 1] + after]
            continue
        inner = [text[a:b] for a, b in groups if start < a and b < end]
        for part in ["", "1", "(1)", *inner[:3]]:
            yield before + part + after


def with_fewer_names(text):
    """Drops a line `%x = op %y ...` of MLIR, and uses `%y` for `%x`."""
    for line in reversed([*re.finditer(r"(?m)^(%\w+) = [^{\n]*\n", text)]):
        rest = text[: line.start()] + text[line.end() :]
        for operand in re.findall(r"%\w+", line[0])[1:]:
            yield re.sub(rf"{line[1]}\b", operand, rest)


def shrink(text, still_holds, tries=3000):
    seen = set()
    while True:
        size = len(text)
        for make_candidates in [without_lines, with_simpler_groups, with_fewer_names]:
            # After a success the search goes on from the same place.
            position = 0
            candidates = [*make_candidates(text)]
            while position < len(candidates) and len(seen) < tries:
                candidate = candidates[position]
                is_new = len(candidate) < len(text) and candidate not in seen
                if is_new:
                    seen.add(candidate)
                if is_new and still_holds(candidate):
                    text = candidate
                    candidates = [*make_candidates(text)]
                else:
                    position += 1
        if len(text) == size:
            return text
