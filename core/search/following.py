"""Lets an app above say which passages are about whoever a query names."""

from collections.abc import Callable
from dataclasses import dataclass

from core.models import User


@dataclass(frozen=True)
class Followed:
    """Ids of passages."""

    about_them: frozenset[int] = frozenset()
    about_others: frozenset[int] = frozenset()


Follower = Callable[[User, str], Followed]
_followers: list[Follower] = []


def register(follower: Follower) -> Follower:
    _followers.append(follower)
    return follower


def follow(user: User, text: str) -> Followed:
    found = [follower(user, text) for follower in _followers]
    for followed in found:
        if followed.about_them:
            return followed
    return Followed()
