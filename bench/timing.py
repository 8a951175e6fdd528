"""What every benchmark shares: timing contenders in turn, and one line for each result."""

import time
from collections.abc import Callable


def best_seconds(*contenders: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each contender's fastest run. They take turns, so that a noisy spell on the machine hits them alike."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for i, run in enumerate(contenders):
            start = time.perf_counter()
            run()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def report(job: str, ours: float, peer: str, theirs: float, quality: str = "") -> None:
    print(f"{job:<44} assay {ours:8.4f} s   {peer:<22} {theirs:8.4f} s   {theirs / ours:5.1f}x   {quality}", flush=True)
