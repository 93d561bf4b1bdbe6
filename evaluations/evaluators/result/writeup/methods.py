"""The methods that the rules know, as prose names them and as Python and R call them."""

import re
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Method:
    title: str
    family: str  # Those of one family stand in for each other.
    words: str
    calls: str
    by_hand: str = ""  # What code that works it out itself would name.

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![a-z])(?:{self.words})(?![a-z]|\w*\.(?:py|r|csv|json|png)\b)", re.I)


_T = r"t[- _]?tests?"
METHODS = (
    Method(
        "Pearson correlation",
        "correlation",
        r"pearsonr?(?!(?:'s)? (?:chi|χ|resid|type))|product[- ]moment",
        r"pearsonr|corrcoef|linregress|pointbiserialr|\w+:pearson|r_regression",
        r"pearson|r|corr\w*|cov\w*",
    ),
    Method(
        "Spearman correlation",
        "correlation",
        r"spearmanr?(?!-brown)",
        r"spearmanr|\w+:spearman|correlation:ranked",
        r"spearman|rank\w*",
    ),
    Method(
        "Kendall's tau", "correlation", r"kendall(?:tau)?", r"kendalltau|\w+:kendall|mk\.test", r"kendall|concordant"
    ),
    Method(
        "a t-test",
        "comparison",
        rf"{_T}|ttest\w*",
        r"\w*ttest\w*|\S*t\.test|t_test|ols|lm|linregress",
        r"t|t ?stat\w*|welch|ttest",
    ),
    Method(
        "Welch's t-test",
        "comparison",
        r"welch(?!(?:'s)? (?:anova|method|period))",
        r"ttest_ind\w*:(?:equal_var=false|unequal)|t\.test|ttest",
        r"welch|satterthwaite|dof|t",
    ),
    Method(
        "a paired t-test",
        "comparison",
        rf"(?<!un-)paired(?:[- ]samples?)? {_T}",
        r"ttest_rel|ttest_1samp|t\.test:paired=true|ttest:paired=true",
        r"paired|diffs?",
    ),
    Method(
        "the Mann-Whitney test",
        "comparison",
        r"mann[- –_]?whitneyu?|rank[- ]sum",
        r"mannwhitneyu|ranksums|mwu|wilcox[._]test",
        r"whitney|u|u stat\w*",
    ),
    Method("the signed-rank test", "comparison", r"signed[- ]ranks?", r"wilcoxon|wilcox[._]test", r"signed rank"),
    Method(
        "ANOVA",
        "comparison",
        r"anc?ova|analysis of variance",
        r"f_oneway|\w*anc?ova\w*|aov|oneway\.test",
        r"anova|ssb|ss between|f stat\w*",
    ),
    Method("the Kruskal-Wallis test", "comparison", r"kruskal", r"kruskal\S*", r"kruskal"),
    Method(
        "a permutation test",
        "comparison",
        r"(?:permutation|randomi[sz]ation) tests?",
        r"permut\w+|shuffle|sample|combinations",
    ),
    Method(
        "a chi-square test",
        "counts",
        r"(?:chi|χ)[- ]?(?:squared?|2|²)(?: tests?| contingency)",
        r"\w*chi2\w*|\w*chisq\S*",
        r"chi\w*|expected",
    ),
    Method("Fisher's exact test", "counts", r"fisher(?:'?s)?[ _]exact", r"fisher[._]\w+", r"fisher|hypergeom"),
    Method("a z-test", "counts", r"z[- ]tests?", r"\w*ztest|prop\.test", r"z|z stat\w*|z score"),
    Method(
        "linear regression",
        "model",
        r"linear (?:regression|model)|ols|ordinary least[- ]squares",
        r"ols|wls|g?lm|linregress|linear_?regression|polyfit|lstsq|curve_fit|fit|mixedlm|lmer|solve|p?inv",
        r"slope|beta\w*|ols|intercept",
    ),
    Method(
        "logistic regression",
        "model",
        r"logistic (?:regression|model)",
        r"logit|logisticregression\w*|glm:binomial|binomial|mnlogit|multinom",
        r"sigmoid|logistic|logit|expit",
    ),
    Method("a mixed model", "model", r"mixed[- ](?:effects? )?(?:models?|regression)", r"mixedlm|g?lmer?"),
    Method("Cox regression", "model", r"cox (?:proportional|regression|model|ph)", r"coxph\w*|phreg"),
    Method("a random forest", "model", r"random[- ]forests?", r"randomforest\w*|ranger|train:rf"),
    Method(
        "gradient boosting",
        "model",
        r"gradient[- ]boost\w+|xgboost|lightgbm",
        r"\w*gradientboosting\w*|xgb\S*|lgb\S*|gbm|catboost\w*|train",
    ),
    Method("the lasso", "model", r"lasso", r"lasso\w*|\S*glmnet|\w+:l1|fit_regularized"),
    Method("ridge regression", "model", r"ridge regression", r"ridge\w*|\S*glmnet|fit_regularized", r"ridge|lam\w*"),
    Method("ARIMA", "model", r"s?arimax?", r"\S*arima\w*"),
    Method("k-means", "clustering", r"k-?means", r"\w*kmeans\w*", r"centroids?|kmeans"),
    Method("DBSCAN", "clustering", r"h?dbscan", r"h?dbscan"),
    Method(
        "hierarchical clustering", "clustering", r"hierarchical clustering", r"linkage|agglomer\w+|hclust|clustermap"
    ),
    Method("PCA", "pca", r"pca|principal components? analysis", r"\w*pca|prcomp|princomp|svd|eigh?"),
    Method(
        "Kaplan-Meier estimation", "survival", r"kaplan[- –]meier", r"kaplan\w+|survfit|survfunc\w+|ecdf", r"surv\w*"
    ),
    Method(
        "the Bonferroni correction", "correction", r"(?<!holm.)bonferroni", r"\S+:bonf\w*", r"bonf\w*|alpha|\w*adj\w*"
    ),
    Method("the Holm correction", "correction", r"holm", r"\S+:holm\S*|p\.adjust|pairwise\S+", r"holm"),
    Method(
        "the Benjamini-Hochberg correction",
        "correction",
        r"benjamini|(?-i:BH)",
        r"false_discovery_control|fdrcorrection|\S+:(?:fdr\w*|bh)|deseq\w*|toptable|toptags",
        r"bh|fdr|benjamini|q|q ?val\w*|\w*adj\w*",
    ),
    Method("Tukey's test", "correction", r"tukey(?:'s)?[ _]?(?:hsd|test|post|honest)", r"\w*tukey\w*|emmeans|glht"),
    Method("the Shapiro-Wilk test", "normality", r"shapiro", r"shapiro\S*|normality"),
    Method("the Kolmogorov-Smirnov test", "normality", r"kolmogorov", r"ks[._]?\w+|lilliefors", r"ks"),
    Method("the Jarque-Bera test", "normality", r"jarque", r"jarque\S+|summary", r"jb|jarque"),
    Method("Levene's test", "variance", r"levene", r"levene\w*|homoscedasticity"),
    Method(
        "the Breusch-Pagan test", "variance", r"breusch", r"het_breuschpagan|bptest|acorr_breusch\w+", r"bp|breusch"
    ),
    Method(
        "the bootstrap", "bootstrap", r"bootstrap\w*", r"\w*boot\S*|resample|choices?|sample|integers|rand(?:int|range)"
    ),
    Method(
        "cross-validation",
        "validation",
        r"cross[- ]validat\w+",
        r"cross_val\w+|\w*fold\w*|\w+cv|\w+split|cv\.\w+"
        r"|leave\w+out|traincontrol",
        r"folds?",
    ),
)
# A library outside these may hold any method under any name.
_LIBRARIES_WORDS = """
    numpy pandas scipy statsmodels sklearn matplotlib seaborn plotly openpyxl polars yaml tabulate tqdm stats
    dplyr tidyr readr readxl ggplot2 tidyverse jsonlite broom data.table knitr
"""
LIBRARIES = frozenset(_LIBRARIES_WORDS.split())
