"""One Markov chain of the hierarchical logit.

Each person's weights are normal about a population mean. Their covariance is inverse Wishart with a scale for each
weight, after Huang and Wand (2013). The scales scatter about a typical size that is learnt too. So the data decide how
much people differ, where the usual fixed prior would overstate small differences and inflate the part-worths.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from core.kansei.choices.likelihood import Likelihood

MEAN_VARIANCE = 25.0
"""The prior variance of a population mean."""
_SPARE_FREEDOM = 12
"""The Wishart's degrees of freedom beyond the fewest. More draw the correlations towards zero."""
_SCALE_FREEDOM = 3
"""A scale's square is chi-squared with these degrees of freedom, times `Chain._typical`."""
_ACCEPTED = 0.6


class Chain:
    """Gibbs steps for the population, and Langevin steps that are shaped by the likelihood's curvature."""

    def __init__(self, likelihood: Likelihood, start: np.ndarray, random: np.random.Generator) -> None:
        self._likelihood, self._random = likelihood, random
        width, people = len(start), len(likelihood.order)
        # Chains start apart, so that their agreement means something.
        self._scales = random.uniform(0.5, 1.5, width) * np.sqrt(_SPARE_FREEDOM)
        self.mean = start * random.uniform(1, 2) + random.normal(0, 0.3, width)
        self.precision = np.diag(_SPARE_FREEDOM / self._scales**2)
        self.tastes = (self.mean + random.normal(0, 0.5, (people, width))).T.astype(np.float32, order="C")
        self._fit, self._gradient = likelihood(self.tastes)
        self._steps, self._common_step = np.ones(people, np.float32), 1.0
        self._typical = _SPARE_FREEDOM / _SCALE_FREEDOM

    def warm_up(self, iterations: int) -> None:
        """Shape the proposals to where the chain stands, and tune their lengths."""
        self._pooled = self._likelihood.information(self.tastes)
        for at in range(iterations):
            own, common = self.step()
            rate = 2 / (at + 10)
            self._steps *= np.exp(rate * (own - _ACCEPTED))
            self._common_step *= np.exp(rate * (common - _ACCEPTED))

    def step(self) -> tuple[np.ndarray, bool]:
        """One iteration. Returns which people's moves were accepted, and whether everyone's together was."""
        accepted = self._move_each()
        self._draw_population()
        return accepted, self._move_all()

    def _move_each(self) -> np.ndarray:
        """The proposals follow the covariance as it stands, which can change tenfold where the data say little."""
        shape = _inverse_root(self._pooled / len(self._steps) + self.precision).astype(np.float32)
        mean, precision = self.mean.astype(np.float32)[:, None], self.precision.astype(np.float32)

        def weigh(tastes: np.ndarray, fit: np.ndarray, gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """Each person's log posterior, and half a step along its gradient in the proposal's axes."""
            departure = tastes - mean
            pull = precision @ departure
            return fit - _dots(departure, pull) / 2, shape.T @ (gradient - pull) * (self._steps / 2)

        noise = self._random.standard_normal(self.tastes.shape, np.float32)
        before, push = weigh(self.tastes, self._fit, self._gradient)
        momentum = noise + push
        tastes = self.tastes + shape @ momentum * self._steps
        fit, gradient = self._likelihood(tastes)
        after, push = weigh(tastes, fit, gradient)
        momentum += push
        gain = after - before + (_dots(noise, noise) - _dots(momentum, momentum)) / 2
        accepted = gain > -self._random.standard_exponential(len(gain))
        self.tastes = np.where(accepted, tastes, self.tastes)
        self._gradient = np.where(accepted, gradient, self._gradient)
        self._fit = np.where(accepted, fit, self._fit)
        return accepted

    def _draw_population(self) -> None:
        random, (width, people) = self._random, self.tastes.shape
        freedom, tastes = width - 1 + _SPARE_FREEDOM, self.tastes.astype(float)
        root = _inverse_root(people * self.precision + np.eye(width) / MEAN_VARIANCE)
        self.mean = root @ (root.T @ (self.precision @ tastes.sum(axis=1)) + random.standard_normal(width))
        tastes -= self.mean[:, None]
        # Bartlett's decomposition of a Wishart draw.
        bartlett = np.tril(random.standard_normal((width, width)), -1)
        np.fill_diagonal(bartlett, np.sqrt(random.chisquare(freedom + people - np.arange(width))))
        factor = _inverse_root(tastes @ tastes.T + np.diag(self._scales**2)) @ bartlett
        self.precision = factor @ factor.T
        rates = self.precision.diagonal() + 1 / self._typical
        self._scales = np.sqrt(random.chisquare(freedom + _SCALE_FREEDOM, width) / rates)
        squares = self._scales @ self._scales + _SPARE_FREEDOM / _SCALE_FREEDOM / 2
        self._typical = squares / random.chisquare(width * _SCALE_FREEDOM + 1)

    def _move_all(self) -> bool:
        """Shift and stretch everyone together. Where people hardly differ, the Gibbs steps alone would crawl."""
        width, people = self.tastes.shape
        standard = (self.tastes - self.mean.astype(np.float32)[:, None]) / self._scales.astype(np.float32)[
            :, None
        ]
        variances = np.array([[MEAN_VARIANCE], [self._typical]])
        curvatures = (self._pooled, self._pooled * (standard @ standard.T) / people)
        roots = self._common_step * np.array(
            [
                _inverse_root(each + np.eye(width) / prior)
                for each, prior in zip(curvatures, variances, strict=True)
            ]
        )

        def weigh(place: np.ndarray, fit: np.ndarray, gradient: np.ndarray) -> tuple[float, np.ndarray]:
            slope = (
                np.array([gradient.sum(axis=1), np.einsum("kn,kn->k", gradient, standard)])
                - place / variances
            )
            slope[1] += (_SCALE_FREEDOM - 1) / place[1]
            prior = (_SCALE_FREEDOM - 1) * np.log(np.abs(place[1])).sum() - (place**2 / variances).sum() / 2
            return fit.sum() + prior, np.vecmat(slope, roots) / 2

        noise, place = self._random.standard_normal((2, width)), np.array([self.mean, self._scales])
        before, push = weigh(place, self._fit, self._gradient)
        momentum = noise + push
        place = place + np.matvec(roots, momentum)
        mean, scales = place.astype(np.float32)[:, :, None]
        tastes = mean + scales * standard
        fit, gradient = self._likelihood(tastes)
        after, push = weigh(place, fit, gradient)
        gain = after - before + (noise**2 - (momentum + push) ** 2).sum() / 2
        if not gain > -self._random.standard_exponential():
            return False
        stretch = self._scales / place[1]
        self.precision = self.precision * np.outer(stretch, stretch)
        self.mean, self._scales = place[0], np.abs(place[1])
        self.tastes, self._fit, self._gradient = tastes, fit, gradient
        return True

    @property
    def log_likelihood(self) -> float:
        return float(self._fit.sum())


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("kn,kn->n", first, second)


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    """R such that R R' is the matrix's inverse. NumPy's wrappers would take longer than the work."""
    return dtrtri(dpotrf(matrix)[0])[0]
