"""Statistical learning theory, measured against the exactly computed true risk."""

# "Name as Name" tells type checkers that the name is public.
from lecturelib._support.batches import Batch as Batch
from lecturelib.classes.balls import Ball as Ball
from lecturelib.classes.boxes import (
    Intervals as Intervals,
    Rectangles as Rectangles,
    Thresholds as Thresholds,
)
from lecturelib.classes.classifiers import ClassifierClass as ClassifierClass
from lecturelib.classes.finite import FiniteClass as FiniteClass
from lecturelib.classes.fits import Fits as Fits
from lecturelib.classes.halfspaces import HalfSpaces as HalfSpaces
from lecturelib.classes.hypothesis import (
    HypothesisClass as HypothesisClass,
    best_in_class as best_in_class,
    erm as erm,
)
from lecturelib.classes.kernels import (
    GaussianKernel as GaussianKernel,
    Kernel as Kernel,
    MinKernel as MinKernel,
    PolynomialKernel as PolynomialKernel,
)
from lecturelib.classes.linear import Linear as Linear
from lecturelib.classes.newton_form import Polynomial as Polynomial
from lecturelib.classes.polynomials import Polynomials as Polynomials
from lecturelib.classes.rkhs import RKHS as RKHS, KernelExpansion as KernelExpansion
from lecturelib.classes.scores import ScoreClass as ScoreClass, erm_many as erm_many
from lecturelib.classes.softmax import Softmax as Softmax
from lecturelib.estimate import Estimate as Estimate
from lecturelib.experiments.bias import (
    BiasVariance as BiasVariance,
    Curves as Curves,
    bias_variance as bias_variance,
)
from lecturelib.experiments.decomposition import (
    Decomposition as Decomposition,
    decompose as decompose,
)
from lecturelib.experiments.deviation import uniform_deviation as uniform_deviation
from lecturelib.experiments.excess import excess_risk as excess_risk
from lecturelib.experiments.outcomes import Results as Results
from lecturelib.experiments.repeats import Repeats as Repeats
from lecturelib.experiments.sampling import samples as samples
from lecturelib._support.errors import (
    ConvergenceError as ConvergenceError,
    NoMinimiserError as NoMinimiserError,
    TooLargeError as TooLargeError,
)
from lecturelib.laws import (
    ClassificationLaw as ClassificationLaw,
    GaussianClasses as GaussianClasses,
    Inputs as Inputs,
    KnownLaw as KnownLaw,
    LabelCurve as LabelCurve,
    Law as Law,
    NoisyCurve as NoisyCurve,
    NoisyLabels as NoisyLabels,
    NoisyLinear as NoisyLinear,
    RegressionLaw as RegressionLaw,
)
from lecturelib.learners.descent import (
    Path as Path,
    gradient_descent as gradient_descent,
    gradient_descent_many as gradient_descent_many,
)
from lecturelib.learners.lasso import Lasso as Lasso
from lecturelib.learners.learner import Learner as Learner
from lecturelib.learners.least_norm import LeastNorm as LeastNorm
from lecturelib.learners.minimiser import ERM as ERM
from lecturelib.learners.neighbours import NearestNeighbours as NearestNeighbours
from lecturelib.learners.selection import (
    Selection as Selection,
    cross_validate as cross_validate,
    hold_out as hold_out,
)
from lecturelib.learners.stopping import (
    early_stopping as early_stopping,
    early_stopping_many as early_stopping_many,
)
from lecturelib.likelihood.conditional import (
    ConditionalModel as ConditionalModel,
    GaussianErrors as GaussianErrors,
    LaplaceErrors as LaplaceErrors,
    LogisticModel as LogisticModel,
)
from lecturelib.likelihood.continuous import (
    Gaussian as Gaussian,
    Laplace as Laplace,
    MultivariateGaussian as MultivariateGaussian,
)
from lecturelib.likelihood.discrete import Bernoulli as Bernoulli, Binomial as Binomial
from lecturelib.likelihood.divergence import cross_entropy as cross_entropy, kl as kl
from lecturelib.likelihood.model import Model as Model
from lecturelib.losses import (
    AbsoluteLoss as AbsoluteLoss,
    CostLoss as CostLoss,
    Dual as Dual,
    ExponentialLoss as ExponentialLoss,
    HingeLoss as HingeLoss,
    HuberLoss as HuberLoss,
    LabelLoss as LabelLoss,
    LogisticLoss as LogisticLoss,
    LogLoss as LogLoss,
    Loss as Loss,
    LpLoss as LpLoss,
    MarginLoss as MarginLoss,
    ResidualLoss as ResidualLoss,
    ScalarLoss as ScalarLoss,
    SquareLoss as SquareLoss,
    ZeroOneLoss as ZeroOneLoss,
)
from lecturelib.predictors import (
    Constant as Constant,
    HalfSpace as HalfSpace,
    Interval as Interval,
    LinearFunction as LinearFunction,
    Rectangle as Rectangle,
    Threshold as Threshold,
    classifier as classifier,
    signed as signed,
)
from lecturelib.risks import (
    bayes_predictor as bayes_predictor,
    bayes_risk as bayes_risk,
    empirical_risk as empirical_risk,
    risk as risk,
)
from lecturelib.theory.bounds import (
    finite_class_bound as finite_class_bound,
    half_plane_bound as half_plane_bound,
    hoeffding_bound as hoeffding_bound,
    hoeffding_tail as hoeffding_tail,
    massart_bound as massart_bound,
    maximal_bound as maximal_bound,
    sample_size as sample_size,
    vc_bound as vc_bound,
)
from lecturelib.theory.calibration import (
    calibration_bound as calibration_bound,
    conditional_risk as conditional_risk,
    psi as psi,
    surrogate_minimiser as surrogate_minimiser,
)
from lecturelib.theory.complexity import rademacher as rademacher
from lecturelib.theory.counting import (
    growth as growth,
    labellings as labellings,
    realise as realise,
)
from lecturelib.theory.dimension import (
    VCDimension as VCDimension,
    shatters as shatters,
    vc_dimension as vc_dimension,
)
from lecturelib.theory.guarantees import (
    ball_bound as ball_bound,
    lasso_strength as lasso_strength,
    margin_bound as margin_bound,
    realisable_bound as realisable_bound,
    stability_bound as stability_bound,
    vc_lower_bound as vc_lower_bound,
    vc_pac_bound as vc_pac_bound,
)
from lecturelib.theory.method_bounds import (
    cover_hart_bound as cover_hart_bound,
    histogram_bound as histogram_bound,
    kernel_ridge_bound as kernel_ridge_bound,
    neighbour_distance_bound as neighbour_distance_bound,
    neighbours_bound as neighbours_bound,
    network_bound as network_bound,
)
from lecturelib.theory.sauer import log_sauer_bound as log_sauer_bound, sauer_sum as sauer_sum
from lecturelib.theory.structural import structural_risk as structural_risk

__all__ = [name for name, value in globals().items() if callable(value)]
