"""The same examples as other people would have typed or laid them out."""

import re
from random import Random

from fstag.core.examples import Example, labels_of
from fstag.core.markup import Chunk, chunks_of, example_from_chunks
from fstag.core.words import label_words

# The shares of a pool that are in lower case and that lose their punctuation: as written, all alike, or mixed, as
# when support and queries come from different hands.
CASE_STYLES = ((0, 0), (0, 0), (0, 0), (1, 1), (1, 0.5), (0.4, 0.3), (0.4, 0.3))
# The shares of a pool that get each layout. One is drawn for each pool.
TOKEN_SHARES = (0, 0, 0, 0, 0, 0, 0.4, 1)
WRAP_SHARES = (0, 0, 0, 0.15, 0.5)
JOIN_SHARES = (0, 0, 0, 0, 0.3)
EMPHASIS_SHARES = (0, 0, 0, 0, 0, 0.2)

LIST_COUNTS = (0, 0, 1, 2)  # bare lists that are added to a pool

LIST_ITEMS = range(2, 6)
LIST_JOINTS = (("", "\n"), ("", "\n"), ("", "\n"), ("", ", "), ("- ", "\n- "), ("", "; "))
TABLE_SHARE, BLANK_LIST_SHARE = 0.15, 0.08  # of pools
HEADER_SHARE = 0.4  # of tables
TABLES, TABLE_SIDES = 2, range(2, 5)  # in a pool; the numbers of their rows and columns
CELL_CHARACTERS, LEAST_CELLS = 28, 4  # a column needs this many values that are this short
CELL_JOINTS = (" ", " ", " | ", ", ", " - ")
ONE_WORD_SHARE = 0.7  # of a label's values, if only blanks are to part them

LINE_WIDTHS = range(18, 70)
JOINED_CHARACTERS = 150
JOINTS = (("", "\n"), ("", "\n"), ("", "\n\n"), ("- ", "\n- "), ("> ", "\n> "), ("* ", "\n* "), ("", " "))
EMPHASES = (("**", "**"), ("*", "*"), ('"', '"'), ("`", "`"), ("(", ")"), ("“", "”"), ("_", "_"), ("'", "'"))


def recased(groups: list[list[Example]], random: Random) -> list[list[Example]]:
    lower_share, bare_share = random.choice(CASE_STYLES)

    def recase(example: Example) -> Example:
        chunks = list(chunks_of(example))
        if random.random() < lower_share:
            chunks = [(text.lower(), label) for text, label in chunks]
        if random.random() < bare_share:
            chunks = [(text if label else _unpunctuated(text), label) for text, label in chunks]
        return example_from_chunks(chunks)

    return [[recase(example) for example in group] for group in groups]


def laid_out(pool: list[Example], random: Random) -> list[Example]:
    """Some examples joined into lists, wrapped, with their values emphasised, or spaced as tokens."""
    pool = _joined(pool, random.choice(JOIN_SHARES), random)
    for layout, shares in ((emphasised, EMPHASIS_SHARES), (as_tokens, TOKEN_SHARES), (wrapped, WRAP_SHARES)):
        share = random.choice(shares)
        pool = [layout(example, random) if random.random() < share else example for example in pool]
    return pool


def bare_lists(pool: list[Example], values: dict[str, list[str]], random: Random) -> list[Example]:
    """Values of one of the pool's labels with no sentence around them, so that a line break also parts two spans."""
    labels = [label for label in labels_of(pool) if len(set(values.get(label, ()))) >= LIST_ITEMS.stop]
    lists = []
    for label in random.choices(labels, k=random.choice(LIST_COUNTS)) if labels else ():
        opening, joint = random.choice(LIST_JOINTS)
        chunks: list[Chunk] = []
        for value in random.sample(sorted(set(values[label])), random.choice(LIST_ITEMS)):
            chunks += [(joint if chunks else opening, None), (value, label)]
        lists.append(example_from_chunks(chunks))
    return lists


def tables(pool: list[Example], values: dict[str, list[str]], random: Random) -> list[Example]:
    """Rows of values with no sentence around them, and lists of one-word values that only blanks part."""
    short = {label: [one for one in values.get(label, ()) if len(one) < CELL_CHARACTERS] for label in labels_of(pool)}
    cells = {label: found for label, found in short.items() if len(found) >= LEAST_CELLS}
    made = []
    if len(cells) >= TABLE_SIDES.start and random.random() < TABLE_SHARE:
        columns = random.sample(sorted(cells), min(len(cells), random.choice(TABLE_SIDES)))
        joint = random.choice(CELL_JOINTS)
        made += [_table({label: cells[label] for label in columns}, joint, random) for _ in range(TABLES)]
    words = {label: [one for one in found if " " not in one] for label, found in cells.items()}
    listable = [label for label in words if len(words[label]) >= max(LEAST_CELLS, ONE_WORD_SHARE * len(cells[label]))]
    if listable and random.random() < BLANK_LIST_SHARE:
        label = random.choice(listable)
        listed = random.sample(words[label], random.choice(TABLE_SIDES))
        made.append(example_from_chunks([chunk for word in listed for chunk in ((word, label), (" ", None))][:-1]))
    return made


def _table(columns: dict[str, list[str]], joint: str, random: Random) -> Example:
    header = joint.join(map(label_words, columns)).title() + "\n"
    chunks: list[Chunk] = [(header, None)] if random.random() < HEADER_SHARE else []
    for _ in range(random.choice(TABLE_SIDES)):
        chunks += [
            chunk for label, cells in columns.items() for chunk in ((random.choice(cells), label), (joint, None))
        ]
        chunks[-1] = ("\n", None)
    return example_from_chunks(chunks[:-1])


def emphasised(example: Example, random: Random) -> Example:
    opening, closing = random.choice(EMPHASES)
    chunks: list[Chunk] = []
    for text, label in chunks_of(example):
        marked = label is not None and random.random() < 0.6
        chunks += [(opening, None), (text, label), (closing, None)] if marked else [(text, label)]
    return example_from_chunks(chunks)


def as_tokens(example: Example, random: Random) -> Example:
    """With blanks around punctuation, as corpora that come split have it."""
    loose = re.compile(r"[,;?!()\"]|[.:](?!\w)|['’]s\b")
    return example_from_chunks((loose.sub(r" \g<0> ", text), label) for text, label in chunks_of(example))


def wrapped(example: Example, random: Random) -> Example:
    """With a line break in place of a blank wherever a line would grow too long, inside spans too."""
    width, characters, line_start, last_blank = random.choice(LINE_WIDTHS), list(example.text), 0, None
    for position, character in enumerate(example.text):
        if character == "\n":
            line_start, last_blank = position + 1, None
        elif character == " ":
            last_blank = position
        elif position - line_start >= width and last_blank is not None:
            characters[last_blank], line_start, last_blank = "\n", last_blank + 1, None
    return Example("".join(characters), example.spans)


def _joined(pool: list[Example], share: float, random: Random) -> list[Example]:
    opening, joint = random.choice(JOINTS)
    groups: list[list[Example]] = []
    for example in pool:
        fits = groups and sum(len(member.text) for member in (*groups[-1], example)) < JOINED_CHARACTERS
        if fits and random.random() < share:
            groups[-1].append(example)
        else:
            groups.append([example])
    return [
        example_from_chunks(
            chunk
            for place, member in enumerate(group)
            for chunk in ((joint if place else opening, None), *chunks_of(member))
        )
        if len(group) > 1
        else group[0]
        for group in groups
    ]


def _unpunctuated(text: str) -> str:
    return re.sub(r"[.,?!](?!\w)", " ", text).replace("'", "")
