"""Which trials to run next: noisy expected improvement, by drawing what the responses might be.

One draw gives every design a worth, which is 0 if it misses a limit. A trial gains what it adds to the best worth
among the designs that were run, are under way or were chosen before it. So noise, limits, formulas over responses
and trials that must differ all follow from one rule.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from core.errors import InputError
from core.performance.design.conditions import Aim, Condition
from core.performance.design.conflicts import conflicting, in_words
from core.performance.design.evolution import evolve
from core.performance.design.requirements import Requirements
from core.performance.design.space import Space
from core.performance.preparation.domain import Domain
from core.performance.regression.latent import Latent

MOST_SUGGESTIONS = 100
_DRAWS, _QUICK_DRAWS, _MOST_RIVALS = 512, 48, 40
# Trials are chosen as if the model were this share as unsure as it is: a campaign is too short for all its doubts.
_DOUBT = 0.6
# In lengths of a range: how far apart trials are kept, where the limits leave room.
_APART = 0.12
_ROWS_PER_INPUT = 12
_WORTH_TRYING = 0.02


@dataclass(frozen=True)
class Suggestion:
    """`chosen` are positions among the candidates, if there were any."""

    designs: np.ndarray
    chosen: np.ndarray
    chance: float
    """That one of these trials or those under way meets the limits and clearly beats every design so far."""
    gain: float
    """What they are expected to add, in standard deviations of the goal over the designs so far."""

    @property
    def worth_trying(self) -> bool:
        return self.gain >= _WORTH_TRYING and self.chance >= 0.1


class Campaign:
    """What has been run and is under way, and what is wanted. `measured` are the limits that rest on responses."""

    def __init__(
        self,
        latents: Mapping[str, Latent],
        said: Requirements,
        aims: Sequence[Aim],
        measured: Sequence[Condition],
        space: Space,
        known: np.ndarray,
        pending: np.ndarray,
        random_state: int = 0,
    ) -> None:
        self.aims, self.measured, self.space, self.known, self.pending = aims, measured, space, known, pending
        self.random = np.random.default_rng(random_state)
        self.quantities = said.quantities(aims)
        read = {
            name
            for each in (*self.quantities, *(each.formula for each in measured))
            if each
            for name in each.columns
        }
        self.latents = {name: latent for name, latent in latents.items() if name in read}
        if not self.latents:
            raise InputError(
                "Neither goal nor limits name a response, so no trial is needed. Add one that does."
            )
        ranks = ndtri((np.arange(_QUICK_DRAWS) + 0.5) / _QUICK_DRAWS)
        self.quick = {name: self.random.permutation(ranks)[:, None] for name in self.latents}
        # Each draw weighs several goals in its own way, so that the trials spread along the trade-off.
        self.mixes = self.random.dirichlet(np.ones(len(aims)), _DRAWS)[:, None]
        some = known[:: len(known) // 1000 + 1]
        usual = space.values(some) | {
            name: each.scale.back(each.predict(some)[0]) for name, each in self.latents.items()
        }
        self.spreads = [np.nanstd(each.formula(usual)) or 1.0 for each in measured]
        losses, short = self._outcome(usual)
        self.spread, self.worst = np.nanstd(losses, axis=0), np.nanmax(losses, axis=0)
        self.spread = np.where(self.spread > 0, self.spread, 1.0)
        self.ideal = np.nanmin(losses, axis=0)
        valid = space.breach(some) < 1e-3
        promise = self._worth(losses[None], 0 * short[None])[0] - 3 * short
        self.leaders = some[np.argsort(-(promise - 100 * ~valid), kind="stable")[:_MOST_RIVALS]]
        self.rivals = self.leaders[: valid.sum()]
        self.bar = self._worth(losses[None, valid], short[None, valid], _QUICK_DRAWS).max(axis=1, initial=0)

    def _outcome(self, values: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """(..., goals) of losses, and how far short of the limits each design falls."""
        shape = values[next(iter(self.latents))].shape
        excess = [
            np.nan_to_num(each.excess(values) / spread, nan=10.0)
            for each, spread in zip(self.measured, self.spreads, strict=True)
        ]
        worst = np.max(excess, axis=0) if excess else np.zeros(shape)
        losses = [
            aim.loss(each(values)) if each else worst
            for aim, each in zip(self.aims, self.quantities, strict=True)
        ]
        return np.stack([np.broadcast_to(loss, shape) for loss in losses], axis=-1), np.maximum(worst, 0)

    def _worth(self, losses: np.ndarray, short: np.ndarray, draws: int = 0) -> np.ndarray:
        """(draws, designs). A design that meets the limits is worth something, however poor at the goal."""
        scaled, mixes = (losses - self.ideal) / self.spread, self.mixes[: draws or len(losses)]
        joined = 0.95 * (scaled * mixes).max(axis=-1) + 0.05 * (scaled * mixes).sum(axis=-1)
        worth = ((self.worst - self.ideal) / self.spread).max() + 1 - joined
        return np.where(short > 0, 0.0, np.maximum(np.nan_to_num(worth), 0.01))

    def _drawn(
        self, designs: np.ndarray, modelled: Mapping[str, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        responses = {name: self.latents[name].scale.back(draws) for name, draws in modelled.items()}
        return self._outcome(self.space.values(designs) | responses)

    def promise(self, designs: np.ndarray) -> np.ndarray:
        """Each design's expected gain on its own. Where no draw gains, it is negative: how far the best falls short."""
        pieces = []
        for piece in np.array_split(designs, len(designs) // 2000 + 1):
            moments = {name: latent.predict(piece) for name, latent in self.latents.items()}
            losses, short = self._drawn(
                piece,
                {
                    name: mean + _DOUBT * np.sqrt(variance) * self.quick[name]
                    for name, (mean, variance) in moments.items()
                },
            )
            ahead = self._worth(losses, 0 * short) - self.bar[:, None]
            gain = (np.maximum(ahead, 0) * (short == 0)).mean(axis=0)
            pieces.append(np.where(gain > 0, gain, (np.minimum(ahead, 0) - 3 * short).max(axis=0)))
        return np.concatenate(pieces)

    def choose(self, candidates: np.ndarray, runs: int, apart: float = 0.0) -> Suggestion:
        """The best trials among candidates that meet the space's conditions. Repeats come last."""
        fresh = _is_new(candidates, np.vstack([self.known, self.pending]))
        promise = self.promise(candidates)
        listed = np.lexsort((-promise, ~fresh))[
            : len(candidates) if apart else 20 + 25 * (runs + len(self.pending))
        ][:800]
        designs, first = (
            np.vstack([self.rivals, self.pending, candidates[listed]]),
            len(self.rivals) + len(self.pending),
        )
        means, noises = {}, {}
        for name, latent in self.latents.items():
            covariance = latent.covariance(designs)
            covariance[np.diag_indices(len(designs))] += (
                1e-6 * covariance.diagonal().max() + 1e-9 * latent.noise + 1e-300
            )
            half = self.random.standard_normal((_DRAWS // 2, len(designs))) @ _root(covariance).T
            means[name], noises[name] = latent.predict(designs)[0], np.vstack([half, -half])
        worth = self._worth(
            *self._drawn(designs, {name: means[name] + _DOUBT * noises[name] for name in means})
        )
        best, unit = worth[:, :first].max(axis=1, initial=0), self.space.unit(np.nan_to_num(designs))
        gaps = np.full(len(listed), np.inf)
        for other in unit[len(self.rivals) : first]:
            gaps = np.minimum(gaps, np.linalg.norm(unit[first:] - other, axis=1))
        open_ = np.ones(len(listed), dtype=bool)
        picks: list[int] = []
        for _ in range(runs):
            gains = np.maximum(worth[:, first:] - best[:, None], 0).mean(axis=0)
            if not picks and not len(self.pending):
                # Nothing depends on it yet, and the figure for each design alone has no sampling noise.
                gains = promise[listed]
            pick = np.lexsort(
                (promise[listed], gains, np.minimum(gaps, apart + 1e-12), fresh[listed], open_)
            )[-1]
            best, open_[pick] = np.maximum(best, worth[:, first + pick]), False
            gaps = np.minimum(gaps, np.linalg.norm(unit[first:] - unit[first + pick], axis=1))
            picks.append(pick)
        rows = np.r_[:first, first + np.array(picks)]
        worth = self._worth(
            *self._drawn(designs[rows], {name: (means[name] + noises[name])[:, rows] for name in means})
        )
        gains = worth[:, len(self.rivals) :].max(axis=1) - worth[:, : len(self.rivals)].max(axis=1, initial=0)
        return Suggestion(
            candidates[listed[picks]],
            listed[picks],
            float(np.mean(gains > _WORTH_TRYING)),
            float(np.maximum(gains, 0).mean()),
        )

    def from_list(self, candidates: np.ndarray, runs: int) -> Suggestion:
        """As many as `runs` of the candidates that meet the limits on variables and formulas."""
        _check(runs)
        allowed = np.flatnonzero(self.space.breach(candidates) == 0)
        if not len(allowed):
            values = self.space.values(candidates)

            def can_hold(conditions: list[Condition]) -> bool:
                return bool(np.any(np.all([each.excess(values) <= 0 for each in conditions], axis=0)))

            raise InputError(in_words(conflicting(self.space.conditions, can_hold), "among the candidates"))
        found = self.choose(candidates[allowed], min(runs, len(allowed)))
        return Suggestion(found.designs, allowed[found.chosen], found.chance, found.gain)

    def first_of(self, candidates: np.ndarray, runs: int) -> np.ndarray:
        """The positions that `from_list` gives. A single trial with none under way needs no joint draws."""
        allowed = np.flatnonzero(self.space.breach(candidates) == 0)
        if runs != 1 or len(self.pending) or not len(allowed):
            return self.from_list(candidates, runs).chosen
        listed = candidates[allowed]
        return allowed[np.lexsort((-self.promise(listed), ~_is_new(listed, self.known)))[:1]]

    def anywhere(self, runs: int) -> Suggestion:
        """Candidates are drawn over the whole space, and then ever closer around the most promising."""
        _check(runs)
        space, random, latent = self.space, self.random, next(iter(self.latents.values()))
        inputs, domain = latent.inputs(self.known[:: len(self.known) // 2000 + 1])[0], None
        if len(inputs) >= _ROWS_PER_INPUT * inputs.shape[1]:
            # So many rows show what goes together, such as the parts of a mix that must fill a cubic metre.
            domain = Domain.of(inputs, holes=False)
        designs = buildable(space, self.leaders, 600, random)
        kept: list[np.ndarray] = []
        for stride in (0.3, 0.2, 0.12, 0.07, 0.04, 0.02):
            usual = (
                domain.beyond_jointly(latent.inputs(designs)[0]) == 0
                if domain
                else np.ones(len(designs), dtype=bool)
            )
            if usual.sum() >= runs or kept:
                designs = designs[usual]
            else:
                domain = None
            designs = designs[np.argsort(-self.promise(designs), kind="stable")]
            kept.append(_spread_out(designs, space, max(60, runs), stride / 2))
            parents = np.vstack([kept[-1][:20], kept[-1][:5], self.leaders[:3]])
            around = parents[random.integers(len(parents), size=350)]
            moves = (
                stride
                * space.widths
                * random.standard_normal(around.shape)
                * (random.random(around.shape) < 0.6)
            )
            designs = space.settle(
                np.where(random.random(around.shape) < stride / 3, space.sample(350, random), around + moves)
            )
            designs = np.unique(np.vstack([kept[-1], designs[space.breach(designs) == 0]]), axis=0)
        candidates = np.unique(np.vstack(kept), axis=0)
        return self.choose(candidates, min(runs, len(candidates)), _APART)


def buildable(space: Space, near: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Up to `count` different designs that meet the space's conditions. If there are none, the limits are named."""
    designs = _meeting(space, near, count, random)
    if not len(designs):

        def can_hold(conditions: list[Condition]) -> bool:
            return len(_meeting(space.under(conditions), near, 100, random)) > 0

        raise InputError(in_words(conflicting(space.stated, can_hold), "within the variables' ranges"))
    return designs


def _meeting(space: Space, near: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    start = space.settle(np.vstack([near, space.sample(3 * count, random)]))
    designs = start[space.breach(start) == 0]
    if len(designs) < count / 10:
        people, breach = evolve(lambda rows, _: space.breach(rows), space, start, 60, 60, random, 1e-12)
        designs = np.vstack([designs, people[breach == 0]])
        # A narrow region is filled by stepping from the designs found in it towards others.
        for _ in range(6 if len(designs) else 0):
            inside = designs[random.integers(len(designs), size=count)]
            more = space.settle(
                inside + random.random((count, 1)) ** 3 * (space.sample(count, random) - inside)
            )
            designs = np.vstack([designs, more[space.breach(more) == 0]])
    return designs[np.sort(np.unique(designs, axis=0, return_index=True)[1])][:count]


def _check(runs: int) -> None:
    if not 1 <= runs <= MOST_SUGGESTIONS or runs != int(runs):
        raise InputError(f"Ask for 1 to {MOST_SUGGESTIONS} trials at a time, not {runs:,}.")


def _root(covariance: np.ndarray) -> np.ndarray:
    try:
        return np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        # Designs that all but coincide in a noise-free simulation leave rounding errors below zero.
        sizes, axes = np.linalg.eigh(covariance)
        return axes * np.sqrt(np.maximum(sizes, 0))


def _is_new(designs: np.ndarray, known: np.ndarray) -> np.ndarray:
    rows = {row.tobytes() for row in known[-20_000:] + 0.0}
    return np.array([row.tobytes() not in rows for row in designs + 0.0], dtype=bool)


def _spread_out(designs: np.ndarray, space: Space, count: int, gap: float) -> np.ndarray:
    """The first designs that are each `gap` from those before them, and then the others."""
    unit, free = space.unit(designs), np.ones(len(designs), dtype=bool)
    taken: list[int] = []
    while free.any() and len(taken) < count:
        taken.append(int(free.argmax()))
        free &= np.linalg.norm(unit - unit[taken[-1]], axis=1) > gap
    return designs[np.r_[taken, np.setdiff1d(np.arange(len(designs)), taken)].astype(int)[:count]]
