"""The statistics that the rules know: their names, their ranges, and the calls that give them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import inf

from evaluations.text.slugs import slug

_MODELS = r"ols|wls|glm|lm|logit|mixedlm|g?lmer|coxph\w*|linregress|summary"
TESTS = (
    r"pearsonr|spearmanr|kendalltau|pointbiserialr|\w*ttest\w*|\w*ztest|mannwhitneyu|mwu|wilcoxon|ranksums|kruskal"
    r"|f_oneway|aov|anova\w*|chi2_contingency|chisquare|fisher_exact|binom_?test|permutation_test|linregress|mcnemar"
    r"|logrank_test|ks_2samp|(?:t|cor|wilcox|chisq|fisher|kruskal|prop|binom)\.test"
)
_CORRELATIONS = r"pearsonr|spearmanr|kendalltau|pointbiserialr|corr\w*|cor|cor\.test|linregress|pcorr|partial_corr"
_SUMMARIES = r"describe|summary|agg:\w+"


@dataclass(frozen=True)
class Statistic:
    title: str
    label: str  # A pattern for its name, in words with single spaces.
    calls: str = ""  # A pattern for the calls that give it. Without one, any code may have computed it.
    names: str = ""  # And for what it is called in code that works it out by hand.
    low: float = -inf
    high: float = inf
    common: bool = False  # An analysis has many, so one in the text need not be one in the results.


P = Statistic(
    "p-value",
    r"p|(?:p|q) ?val(?:ue)?s?|p ?adj\w*|adj\w* p|p (?:two|one) \w+|pr t",
    rf"{TESTS}|{_MODELS}|\w*[._]test|\w*test|sf|cdf|erfc?|p(?:t|norm|chisq|f)|shapiro|levene|bartlett|adfuller"
    r"|jarque_bera|permutation|shuffle|\w*tukey\w*|betainc|comb",
    r"p|p ?val\w*",
    0,
    1,
)
R = Statistic(
    "correlation",
    r"r|rho|ρ|tau|τ|corr|correlation(?: coefficient)?|(?:pearson|spearman|kendall)(?: s)?",
    _CORRELATIONS,
    r"r|rho|tau|corr\w*|pearson|spearman",
    -1,
    1,
)
N = Statistic(
    "sample size", r"n|sample size|n ?obs\w*|n (?:rows|samples|total|used)|(?:num|total) rows|row count", low=0
)
INTERVAL = Statistic(
    "confidence interval",
    r"ci ?(?:95)?|(?:confidence|credible) intervals?|conf (?:int|low|high)",
    r"conf_?int\w*|confidence_interval|\w*confint|interval|bootstrap|ppf|inv_cdf|percentile|quantiles?|sem|boot\.ci"
    r"|\w+\.test|q(?:t|norm)|a?r?c?tanh|summary\w*|\w*tukey\w*|coxph\w*",
    r"ci\d*|lo|low(?:er)?|hi|upper|margin|moe|interval|half",
    common=True,
)
D = Statistic(
    "Cohen's d",
    r"cohens? (?:s )?d|hedges (?:s )?g|d",
    r"compute_effsize|cohens?[._]d|ttest",
    r"d|g|cohen\w*|"
    r"hedges|effect|pooled",
)
# Those whose names contain another's come first.
STATISTICS = (
    P,
    Statistic(
        "R²",
        r"r ?2|r ?sq(?:uared?)?|coefficient of determination",
        rf"r2_score|score|{_MODELS}|cross_val\w+",
        r"r ?2|rsq\w*|r squared|ss ?(?:res|tot)\w*",
        high=1,
    ),
    INTERVAL,
    D,
    Statistic("eta squared", r"(?:eta|omega|η) ?(?:sq(?:uared)?|2)", r"eta_?squared|anova", r"eta\w*|omega\w*", high=1),
    Statistic("Cramér's V", r"cram[eé]rs? (?:s )?v", r"association|cramers?_?v", r"cramer\w*|v", 0, 1),
    Statistic("odds ratio", r"odds ratios?", r"fisher[._]\w+|odds_?ratio|exp|table2x2", r"odds\w*|or", 0),
    Statistic("hazard ratio", r"hazard ratios?", r"coxph\w*|phreg", r"hazard\w*|hr", 0),
    Statistic("AUC", r"(?:roc )?auc|auroc", r"\w*auc\w*|\w+:roc_auc|trap\w+|roc", r"auc\w*", 0),
    Statistic("F1", r"f1(?: score)?", r"f1_score|\w+:f1\w*|classification_report|precision_recall\w+", r"f1", 0, 100),
    Statistic(
        "accuracy",
        r"accuracy",
        r"\w*accuracy\w*|score|cross_val\w+|classification_report|confusion\w+|mean"
        r"|evaluate",
        r"acc\w*|correct",
        0,
        100,
    ),
    Statistic("RMSE", r"rmse", r"\w*mean_squared_error|rmse|sqrt|\w+:neg_\w+", r"rmse", 0),
    Statistic("Sharpe ratio", r"sharpe(?: ratio)?", r"sharpe\w*", r"sharpe|sr"),
    Statistic("drawdown", r"drawdown", r"cummax|accumulate|max_drawdown", r"drawdown|m?dd|peak"),
    Statistic("Bayes factor", r"bayes factor|bf ?10", r"bayes\w*|\w*bf|ttest", r"bayes\w*|bf\w*", 0),
    Statistic(
        "chi-square",
        r"(?:chi|χ) ?(?:2|sq(?:uared?)?)(?: stat\w*)?",
        r"chi\w*(?:\.test)?|kruskal\S*|\w*logrank\w*"
        r"|survdiff|mcnemar|friedman\S*|bartlett\S*",
        r"chi\w*|expected",
        0,
    ),
    Statistic("t statistic", r"t|t ?(?:stat\w*|value)", rf"\w*ttest\w*|t\.test|cor\.test|{_MODELS}", r"t|t ?stat\w*"),
    Statistic(
        "F statistic",
        r"f|f ?(?:stat\w*|value|ratio)",
        rf"f_\w+|aov|\w*anova\w*|levene\w*|\w+\.test|{_MODELS}",
        r"f|f ?stat\w*",
        0,
    ),
    Statistic(
        "slope",
        r"slope",
        rf"{_MODELS}|polyfit|lstsq|\w*regress\w*|fit|curve_fit|theilslopes|nls",
        r"slope|b1?|m|beta\w*|coef\w*",
        common=True,
    ),
    Statistic(
        "power", r"(?:statistical|achieved|observed|post hoc) power", r"\S*power\S*|pwr\S+|cdf|sf", r"power", 0, 100
    ),
    R,
    Statistic(
        "standard deviation",
        r"sd|std|stdev|standard deviation",
        rf"\w*std\w*|sd|sqrt|var|{_SUMMARIES}",
        r"sd|std\w*|sigma",
        0,
        common=True,
    ),
    Statistic(
        "median",
        r"median",
        rf"\w*median|quantiles?|percentile|sorted|survfit|kaplan\w+|{_SUMMARIES}",
        r"median",
        common=True,
    ),
    Statistic("mean", r"mean|average|avg", common=True),
    N,
)
_SETTING = re.compile(
    r"\b(?:alpha|α|seed|random state|version|year|date|id|index|threshold|cut ?off|level|timestamp|elapsed|runtime"
    r"|seconds|tolerance|target|assumed|unnamed|generated|created)\b"
)
_TRANSFORMED = re.compile(r"\b(?:log\w*|count|num(?:ber)?|change|diff\w*|delta|below|above|significant|ratio of)\b")


def plain(label: str) -> str:
    return slug(label.replace("²", "2")).replace("_", " ")


def is_setting(label: str) -> bool:
    return bool(_SETTING.search(plain(label)))


@lru_cache(maxsize=4096)
def statistic_named(label: str) -> Statistic | None:
    """Return what a key or a column holds. A lone letter counts only where little else is in the label."""
    name = plain(label)
    if name.startswith("n ") and not re.fullmatch(N.label, name):
        return None
    if re.search(r"\bmean (?:sd|std|sem?)$", name):  # A cell of both begins with the mean.
        return statistic_named("mean")
    for statistic in STATISTICS:
        for match in re.finditer(rf"\b(?:{statistic.label})\b", name):
            is_lone = len(match[0]) == 1 and name != match[0]
            if is_lone and not (statistic in (P, R) and not re.search(r"\b(?:mean|total|soil|mg|sd|\d+)\b", name)):
                continue
            if statistic is R and re.search(r"\b(?:stat\w*|[tzns]|se|df)\b(?<!n s)", name):
                continue
            if not (_TRANSFORMED.search(name) and not statistic.common):
                return statistic
    return None
