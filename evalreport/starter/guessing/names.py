"""What the names of columns and files say about them. Each pattern is searched for in a name's `words`."""

import re
from collections.abc import Iterable


def words(name: str) -> str:
    """`SalePrice`, `sale-price` and `Sale price` all give `sale_price`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()


def named(pattern: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.search(pattern, words(name))]


def unnamed(pattern: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if not re.search(pattern, words(name))]


def _word(choices: str) -> str:
    return rf"(^|_)({choices})\d*($|_)"


def _whole(choices: str) -> str:
    return rf"^({choices})$"


# From the surest to the least sure.
ACTUAL = (
    _whole("actuals?|observed|y_true|y_test|truth|ground_truth|oracle_value"),
    _word("actuals?|observed|true|truth|real|measured"),
    _whole("y|target|outcome|label|obs|observation"),
)
PREDICTION = _word(r"pred\w*|forecasts?|fcst|y_?hat|model|estimated?|oof")
ALGORITHM = _word(
    r"baseline|current|production|candidate|champion|challenger|naive|ensemble|linear|ols|ridge|lasso|rf|forest"
    r"|xgb\w*|lgb\w*|light_?gbm|gbm|\w*boost\w*|svr|knn|mlp|nn|lstm|\w*arima|ets|theta|prophet"
)
INTERVAL = r"_(lo|hi)(_\d+)*$|" + _word("lower|upper")
WEIGHT = _whole("(sample_|case_)?weights?")
BYPRODUCT = _word("costs?|errors?|residuals?|std|sd")

ID = r"(^|_)(id|uuid|key)$|^id_|" + _whole("case")
ROW_NUMBER = _whole(r"row(_index|_number)?|unnamed_\d+|index|index_level_\d+|level_\d+")
MODEL = _whole(r"(model|method|team|algorithm|algo|forecaster|estimator)(_name|_id|_desc)?")
GROUP = r"._id$|" + _whole(
    "(series|item|sku|store|shop|product|patient|customer|user|subject|site|clinic|hospital|location|station|sensor"
    "|restaurant|group)(_name|_nbr|_no|_number|_code)?"
)
_RESAMPLING = "k?fold|split|repeat|rep|repetition|resample|bootstrap|seed|iteration"
FOLD = _whole(rf"(cv_)?({_RESAMPLING})(_id|_no|_number|_index|_idx)?")
FOLD_LABEL = rf"^({_RESAMPLING})_?\d+"  # as in Fold1.Rep2
QUANTILE_LEVEL = _whole("quantiles?(_level)?|percentile|output_type_id|tau")
DRAW = _whole("(sample|draw|member|ensemble_member)(_id|_index|_idx|_no|_number)?")
ROW_LABEL = f"{QUANTILE_LEVEL}|{DRAW}"
TARGET = _whole("target(_type|_name|_variable)?")
PERIOD = _word("(year|yr|iso|fiscal)?(week|wk|month|quarter|qtr|period)|year|yyyy[a-z]+")
OUTCOME_LABEL = _whole(r"(actuals?|observed)(_[a-z]+)?|truth|ground_truth|y_true")
LEAD = _whole("horizon|h|step|lead|lead_time")
TIME = _whole("ds|t|time|timestamp|date|datetime|day|week|period|time_idx|target_(end_)?date")
ORIGIN = _word("cutoff|cut_off|origin|as_of|issued") + "|" + _whole("forecast_date|reference_date")

OUTCOMES_FILE = _word(
    "actuals?|outcomes?|truth|solutions?|labels?|observed|observations|answers|targets?|y_test|y_true"
)
TEST_FILE = _word("test|holdout|valid|validation")
ATTRIBUTES_FILE = _word("attributes|series|static|meta|metadata|hierarchy|items|products|stores|locations")
HISTORY_FILE = _word("history|past")
TRAINING_FILE = _word("train|training")
