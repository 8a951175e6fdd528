"""The libraries' own trees in our form, the gains of our learners, and the scores of columns."""

import ctypes
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.probe import Form, Params, Samples, call


def from_lightgbm(booster: Any) -> Form:
    return Form("probe_lightgbm_form", booster.model_to_string(), free="probe_form_free")


def from_xgboost(booster: Any) -> Form:
    learner = json.loads(booster.save_config())["learner"]
    (start,) = json.loads(learner["learner_model_param"]["base_score"])
    bias = np.log(start / (1 - start)) if learner["objective"]["name"] == "binary:logistic" else start
    model = bytes(booster.save_raw("ubj"))
    return Form("probe_xgboost_form", model, len(model), float(bias), free="probe_form_free")


def fit_with_gains(learner: str, train: Samples, settings: str = "") -> tuple[Form, NDArray[np.float64]]:
    gains = np.zeros(train.columns)
    params = Params(f"{learner}_learner", settings)
    return Form("probe_fit_with_gains", params, train, gains, free="probe_form_free"), gains


def score_singly(form: Form, samples: Samples) -> NDArray[np.float64]:
    out = np.empty(samples.rows)
    call("probe_score_singly", form, samples, out)
    return out


def column_scores(selector: str, train: Samples, settings: str = "") -> NDArray[np.float64]:
    scores = np.empty(train.columns)
    params = Params(f"{selector.replace('-', '_')}_selector", settings)
    if not call("probe_column_scores", params, train, scores, result=ctypes.c_void_p):
        raise RuntimeError(call("probe_error_message", result=ctypes.c_char_p).decode())
    return scores
