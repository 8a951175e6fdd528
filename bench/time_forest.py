"""A random forest of 100 trees beside scikit-learn-intelex's, on all cores, with each one's held-out accuracy."""

from sklearn.metrics import average_precision_score, roc_auc_score
from sklearnex.ensemble import RandomForestClassifier

from bench.noisy_line import noisy_line
from bench.timing import best_seconds, report
from tools import probe

HELD_ROWS = 50_000


def compare(rows: int, columns: int, defect_share: float, rounds: int) -> None:
    x, y = noisy_line(rows + HELD_ROWS, columns, defect_share)
    train = probe.Samples(x[:rows], y[:rows])
    forms = []
    peer = RandomForestClassifier(n_jobs=-1, random_state=0)
    ours, theirs = best_seconds(
        lambda: forms.append(probe.fit("forest", train)), lambda: peer.fit(x[:rows], y[:rows]), rounds=rounds
    )
    risks = forms[0].score(probe.Samples(x[rows:])), peer.predict_proba(x[rows:])[:, 1]
    quality = ", ".join(
        f"{name} {metric(y[rows:], risks[0]):.4f} against {metric(y[rows:], risks[1]):.4f}"
        for name, metric in [("ROC-AUC", roc_auc_score), ("PR-AUC", average_precision_score)]
    )
    report(f"forest, {rows:,} x {columns}, {defect_share:.0%} defects", ours, "scikit-learn-intelex", theirs, quality)


if __name__ == "__main__":
    compare(13_600, 10, 0.5, rounds=3)
    compare(216_000, 28, 0.06, rounds=2)
