"""Results as JSON, for `summary.json` and for printing. Programs rely on these keys.

A dataclass is written under its fields' names, so renaming a field changes a key too.
"""

from sorbkit.analysis.explanations.descriptors import DescriptorStudy
from sorbkit.analysis.explanations.effects import Effect
from sorbkit.analysis.explanations.explanation import Explanation
from sorbkit.analysis.explanations.shapley import Attributions
from sorbkit.analysis.isotherms.associations import MaterialSurvey
from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.experiments.notes import Code
from sorbkit.experiments.source import row_numbers
from sorbkit.planning.validate import Validation
from sorbkit.protocols.ablation import REPEATS, IonStudies, UnseenScores, VariantScores
from sorbkit.report.laboratory.summary import series_summary
from sorbkit.report.model.isotherms import own_constants
from sorbkit.report.model.methods import methods
from sorbkit.report.model.results import Results
from sorbkit.report.model.review import review
from sorbkit.report.model.workflow import phases
from sorbkit.system.remedies import plainly
from sorbkit.system.strict_json import JsonObject, as_object
from sorbkit.system.typeset import plain
from sorbkit.uncertainty.conformal import CONFIDENCE


def validation_summary(results: dict[str, Validation]) -> JsonObject:
    """`results` is by the name of each run."""
    return {
        "models": [
            {
                "run": name,
                "verdict": result.verdict,
                "coverage": result.runs["inside"].mean(),
                **as_object(result.accuracy),
                "runs": result.runs.to_dict("records"),
            }
            for name, result in results.items()
        ]
    }


def _attributions_summary(shap: Attributions) -> JsonObject:
    return {
        "importance": shap.importance.to_dict(),
        "importance_error": shap.importance_error.to_dict(),
        "shap": shap.values.to_dict("list"),
        "shap_error": shap.errors.to_dict("list"),
    }


def _effect_summary(effect: Effect) -> JsonObject:
    local = effect.local and {
        "edges": effect.local.factor.index.tolist(),
        "factor": effect.local.factor.tolist(),
        "effect": effect.local.change.tolist(),
    }
    return {"inputs": effect.names, "grids": effect.grids, "mean_q": effect.mean, "local": local}


def _descriptors_summary(study: DescriptorStudy | None) -> JsonObject:
    if study is None:
        return {}
    return {
        "ions": study.values.assign(response=study.response).to_dict("index"),
        "response_unit": study.unit,
        "independent": study.independent,
        "collinear": study.collinear,
        "separate_sets": study.sets,
        "smoothness": study.smoothness,
        "effects": [_effect_summary(effect) for effect in study.effects],
    }


def explanation_summary(explanation: Explanation) -> JsonObject:
    shap = explanation.shapley
    summary = {
        "scale": "mg/g",
        **_attributions_summary(shap.columns),
        "by_role": shap.by_role.to_dict(),
        "tested_range": explanation.ranking[["least", "most", "swing"]].dropna().to_dict("index"),
        "rows": row_numbers(shap.rows.index).tolist(),
        "base": [shap.base] * len(shap.rows),
        "q_pred": shap.predicted,
        "notes": explanation.notes.tolist(),
        "walks": shap.walks,
        "effects": [_effect_summary(effect) for effect in explanation.effects],
    }
    if split := shap.of_descriptors:
        summary["descriptors"] = _attributions_summary(split) | _descriptors_summary(explanation.descriptors)
    return summary


def _protocol_summary(result: Comparison) -> JsonObject:
    train, test = result.selection.split
    return {
        "winner": result.winner,
        "models": result.models,
        "train_rows": len(train),
        "test_rows": len(test),
        "trials": result.selection.protocol.trials,
        "imputation": result.selection.imputation or {},
        "unavailable": result.selection.missing,
        "intervals": result.widths,
    }


def _ions_summary(studies: IonStudies) -> JsonObject:
    def tested(scores: VariantScores) -> JsonObject:
        return as_object(scores.accuracy) | {"rmse_sd": scores.rmse_sd, "p": scores.p} | as_object(scores.widths)

    def unseen(scores: UnseenScores) -> JsonObject:
        return as_object(scores.accuracy) | {"rows": scores.rows}

    return {
        "regressor": studies.regressor or "auto",
        "repeats": REPEATS,
        "ablation": {ion: {name: tested(s) for name, s in own.items()} for ion, own in studies.ablation.items()},
        "unseen": {ion: {name: unseen(s) for name, s in own.items()} for ion, own in studies.unseen.items()},
    }


def _materials_summary(survey: MaterialSurvey) -> JsonObject:
    isotherms = survey.isotherms
    constants = isotherms.rows.filter(["study", "material", "solute"]).join(own_constants(isotherms))
    return {
        "materials": constants[isotherms.measured.any(axis=1)].reset_index(names="row").to_dict("records"),
        "unidentified": {
            note.values["constant"]: note.values["cause"] for note in isotherms.notes.only(Code.UNIDENTIFIED)
        },
        "associations": survey.associations,
    }


def run_summary(results: Results) -> JsonObject:
    train, card, data = results.predictor.train, results.card, results.exploration
    summary = {
        "simulated": train.source.simulated,
        "verdict": card.verdict,
        "scores": card.levels,
        "skipped": card.skipped,
        "mixtures": card.mixtures,
        "confidence": CONFIDENCE,
        "table": train.summary(plainly),
        "settings": results.settings,
        "explanation": explanation_summary(results.explanation),
        "exploration": {
            "statistics": data.statistics.to_dict("index"),
            "missing": data.missing.to_dict(),
            "correlation": data.correlation.to_dict(),
        },
        "isotherms": _materials_summary(results.materials),
        "series": [series_summary(series) for series in results.series],
        "methods": plain(methods(results).paragraph),
        "review": review(results),
        "workflow": phases(results),
        "command": results.command,
        "versions": results.versions,
    }
    if results.comparison:
        summary["protocol"] = _protocol_summary(results.comparison) | {"inputs": results.encoded_inputs}
    if results.ions:
        summary["ions"] = _ions_summary(results.ions)
    return summary
