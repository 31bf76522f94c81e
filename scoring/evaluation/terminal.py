"""A scorecard for the terminal."""

from collections.abc import Iterator, Sequence

from scoring.evaluation.scorecard import Scorecard, Share
from scoring.evaluation.taxonomy import LEVELS


def as_text(card: Scorecard) -> str:
    balanced = "-" if card.balanced_accuracy is None else f"{card.balanced_accuracy:.1%}"
    summary = [
        ["traces", f"{card.cases:,}, of which {card.errors:,} gave errors and count as wrong"],
        ["compared", LEVELS[card.level].lower()],
        ["benign labels", ", ".join(card.benign) or "none; name them with --benign"],
        ["balanced accuracy", balanced],
        ["accuracy", _share(card.accuracy)],
        ["at the right step", _share(card.right_step)],
    ]
    rows = [[row.label, str(row.recall.of), _share(row.precision), _share(row.recall)] for row in card.rows]
    lengths = [[steps, str(share.of), _share(share)] for steps, share in card.by_length.items()]
    answers = list(next(iter(card.confusion.values())))
    confusion = [[label, *(str(count or ".") for count in counts.values())] for label, counts in card.confusion.items()]
    tables = [
        summary,
        [["label", "traces", "precision (95%)", "recall (95%)"], *rows],
        [["steps", "traces", "accuracy (95%)"], *lengths],
        [["known \\ said", *(f"#{number}" for number in range(1, len(answers) + 1))], *confusion],
        [[f"#{number}", answer] for number, answer in enumerate(answers, 1)],
    ]
    return "\n\n".join("\n".join(_table(table)) for table in tables)


def _share(share: Share) -> str:
    return f"{share.value:.1%} ({share.low:.1%} to {share.high:.1%})" if share.of else "-"


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    # Labels come from traces, and must not drive the terminal.
    cells = [[cell if cell.isprintable() else ascii(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
