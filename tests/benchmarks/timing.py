"""What the benchmarks share: the clock, and Markdown tables to paste into the book."""

import timeit


def measure_seconds(work, repeats=5):
    """The best of several calls, after one that warms caches and compiles."""
    work()
    return min(timeit.repeat(work, number=1, repeat=repeats))


def print_heading(title, *columns):
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|:-|" + "-:|" * (len(columns) - 1))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
