"""Synthetic respondents with known tastes. The tests and the benchmark share them."""

from itertools import product
from random import Random

import numpy as np

from core.store.questionnaires import Person


class Panel:
    """Part-worths have the standard deviation `effect`, and people differ from them by `tastes`."""

    def __init__(self, questions, effect=0.5, tastes=0.3, seed=0):
        self.questions, self.tastes, self.people = questions, tastes, []
        self.random, self.order = np.random.default_rng(seed), Random(seed)
        self.levels = list(
            dict.fromkeys(level for card in questions.every_card for level in card.form.items())
        )
        # A row for each word, and a last one for the choices.
        self.worths = self.random.normal(0, effect, (len(questions.words) + 1, len(self.levels)))

    def marks(self, forms):
        return np.array(
            [[form.get(name) == level for name, level in self.levels] for form in forms], dtype=float
        )

    def rating(self, felt):
        return np.clip(np.rint(felt + (1 + self.questions.points) / 2), 1, self.questions.points).astype(int)

    def answer(self, worths, forms, rating):
        felt = self.marks(forms) @ worths.T
        if rating:
            return self.rating(felt[0, :-1] + self.random.normal(size=len(worths) - 1)).tolist()
        utilities = np.append(felt[:, -1], [0] * self.questions.none)
        return [1 + int(np.argmax(utilities + self.random.gumbel(size=len(utilities))))]

    def first(self, count):
        questions = self.questions
        while len(self.people) < count:
            version = len(self.people) % max(len(questions.versions), 1)
            own, screens = self.random.normal(self.worths, self.tastes), questions.deal(version, self.order)
            given = [
                self.answer(own, [card.form for card in questions.cards(version, each)], each.product)
                for each in screens
            ]
            seconds = self.random.uniform(6, 12, len(screens)).tolist()
            self.people.append(Person(version, screens, len(screens), len(self.people) + 1, given, seconds))
        return self.people[:count]

    def regret(self, form, wishes):
        """By how much the best of all forms beats this one, among very many such people.

        That is in rating points for wishes, and without any in the log odds of a choice between the two.
        """
        offered = [[level for name, level in self.levels if name == element] for element in form]
        marks = self.marks([form, *(dict(zip(form, levels, strict=True)) for levels in product(*offered))])
        random = np.random.default_rng(0)
        felt = random.normal(self.worths, self.tastes, (5000, *self.worths.shape)) @ marks.T
        if not wishes:
            share = (1 / (1 + np.exp(felt[:, -1, :1] - felt[:, -1]))).mean(axis=0).max()
            return np.log(share / (1 - share))
        means = self.rating(felt + random.normal(size=(5000, 1, 1))).mean(axis=0)
        words = [word.name for word in self.questions.words]
        ends = {"high": self.questions.points, "low": 1}
        misses = [means[words.index(word)] - ends.get(wish, wish) for word, wish in wishes.items()]
        distance = np.sqrt(np.mean(np.square(misses), axis=0))
        return distance[0] - distance.min()
