"""What a score tells the cut-off review, and how much of that holds for a score made from it."""

from scoreform.definition.schema import (
    CautionSpec,
    ReviewSpec,
    Score,
    ScoreReviewSpec,
    Scoring,
)


def reviews_in(score: Score) -> dict[str, ReviewSpec]:
    """By the names of `Score.scorings`."""
    if not (review := score.review):
        return {}
    has_own = review.data().keys() - {"classifications"}
    return {**({"": review} if has_own else {}), **review.classifications}


def carried_review(source: Score, score: Score) -> ScoreReviewSpec | None:
    """The review of `source`, less what may be untrue of `score`."""
    if not source.review:
        return score.review
    parts = {
        name: _carried(review, source.scorings[name], score.scorings[name], source)
        for name, review in reviews_in(source).items()
        if name in score.scorings
    }
    parts |= reviews_in(score)
    own = vars(parts.pop("", ReviewSpec.model_construct()))
    return source.review.model_copy(update=own | {"classifications": parts})


def _carried(review: ReviewSpec, old: Scoring, new: Scoring, source: Score) -> ReviewSpec:
    def general(caution: CautionSpec) -> CautionSpec:
        said = f"Said of {source.id} version {source.version}, with other points: {caution.say}"
        is_of_total = caution.from_ is not None
        return caution.model_copy(update={"say": said, "from_": None} if is_of_total else {})

    words = {
        result: word
        for result, word in review.words.items()
        if _actions_from(result, old) == _actions_from(result, new)
    }
    is_same_total = _points(old) == _points(new)
    return review.model_copy(
        update={
            "words": words,
            "not_for": tuple(result for result in review.not_for if result in new.results),
            "cautions": review.cautions if is_same_total else tuple(map(general, review.cautions)),
        }
    )


def _actions_from(result: str, scoring: Scoring) -> list[str | None]:
    """Those of this result and of all that are more severe."""
    names = list(scoring.results)
    reached = names[: names.index(result) + 1] if result in names else []
    return [scoring.results[name].action for name in reached]


def _points(scoring: Scoring) -> dict[str, object]:
    return {
        name: (item.if_, item.add, [(case.if_, case.add) for case in item.cases], item.table)
        for name, item in scoring.points.items()
    }
