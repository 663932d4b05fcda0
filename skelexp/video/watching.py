"""Keeping everybody in view: which frames are looked at, and where in them poses are estimated.

This finds poses and gives nobody a name. ``tracks`` decides afterwards which poses are of one person.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle

import numpy as np

from skelexp.skeleton import Array
from skelexp.video.appearance import Palette, blended, difference
from skelexp.video.estimator import Estimator, Pose
from skelexp.video.motion import Motion
from skelexp.video.picture import Picture, Square
from skelexp.video.search import Search
from skelexp.video.settings import PoseSettings

_PATIENCE = 1.0  # seconds for which a lost person is looked for where they should be
_PROBATION = 1.5  # seconds for which a person is followed before they must be verified
_BRIEFLY = 0.25  # seconds
_HINDSIGHT = 5.0  # seconds through which a newly found person is followed back
_HINDSIGHT_PIXELS = 100_000_000  # about 150 MB of frames
_FIRST_SEARCHES = 24
# The scores that a pose needs to be verified, to be followed at all, and to go without a second opinion.
_SURE, _LIKELY, _DOUBTFUL = 0.97, 0.95, 0.85
_SAME_SCORE = 0.02
_SAME_BODY = 0.06  # the mean distance of two poses of one body, in sides of their square
_SAME_HEAD = 0.035
_FAST = 1.5  # sides a second


@dataclass(frozen=True, eq=False)
class Sighting:
    pose: Pose
    colours: Array
    is_verified: bool
    """Whether more than its pose says that this is a person. A pose alone may be of a bed or a bush."""


@dataclass(frozen=True, eq=False)
class Look:
    """A frame in which poses were estimated."""

    time: float
    motion: Motion
    sightings: list[Sighting] = field(default_factory=list)


class _Person:
    """Where to look for somebody next. It works backward in time as well."""

    def __init__(self, time: float, sighting: Sighting) -> None:
        self.time, self.pose, self.colours = time, sighting.pose, sighting.colours
        self.found, self._first, self.is_verified = time, sighting, sighting.is_verified
        self.velocity = np.zeros(2)
        self.is_fast, self.last_doubted = False, time

    def as_first_found(self) -> "_Person":
        """As they were first found, but verified."""
        return _Person(self.found, replace(self._first, is_verified=True))

    def square_at(self, time: float) -> Square:
        square, (right, down) = self.pose.square, self.velocity * (time - self.time)
        return square._replace(x=square.x + right, y=square.y + down)

    def update(self, time: float, sighting: Sighting) -> None:
        pose, elapsed = sighting.pose, time - self.time
        self.velocity = (self.velocity + np.subtract(pose.square[:2], self.pose.square[:2]) / elapsed) / 2
        moves = np.linalg.norm(pose.points - self.pose.points, axis=1) * pose.confidences
        self.is_fast = np.sort(moves)[-3:].mean() > _FAST * pose.square.side * abs(elapsed)
        self.time, self.pose, self.colours = time, pose, blended(self.colours, sighting.colours)
        if self.is_verified and not sighting.is_verified:
            self.found, self._first = time, sighting
        self.is_verified = sighting.is_verified

    def needs_second_opinion(self, pose: Pose, time: float) -> bool:
        """A square can drift off the body, and often stays on its side after the person has bent down."""
        if pose.score < 0.995 and math.cos(pose.square.angle) < 0.7:
            return abs(time - self.last_doubted) > 2 * _BRIEFLY
        return pose.score < _DOUBTFUL

    def is_worth_following(self, time: float) -> bool:
        return abs(time - self.time) < _PATIENCE and (self.is_verified or abs(time - self.found) < _PROBATION)


class Watcher:
    """For one stretch of one video. With ``hindsight``, earlier looks gain the people who are found later."""

    def __init__(self, estimator: Estimator, settings: PoseSettings, hindsight: bool = True) -> None:
        self._estimator, self._settings, self._hindsight = estimator, settings, hindsight
        layout = estimator.layout
        self._palette = Palette(layout)
        self._head = layout.weights(["head"]) if layout.has("head") else layout.centroid
        self._people: list[_Person] = []
        self._recent: deque[tuple[Picture, Look]] = deque()
        self._search: Search | None = None
        self._motion: Motion | None = None
        self._zooms = cycle((1.0, 1.4, 0.75))

    def watch(self, pictures: Iterable[Picture]) -> Iterator[tuple[float, Look | None]]:
        """Each frame's time, and its look if it got one. The last frame may come again, to get one."""
        due, passed_over = -math.inf, None
        for picture in pictures:
            if picture.time < due - 1e-3:
                passed_over = picture
                yield picture.time, None
                continue
            passed_over = None
            yield picture.time, self._look(picture)
            interval = 1 / self._settings.rate
            if any(person.is_fast and person.time == picture.time for person in self._people):
                interval /= 2
            # Counting from when it was due keeps the rate where that is no divisor of the video's.
            due = due + interval if due + interval > picture.time else picture.time + interval
        if passed_over:
            yield passed_over.time, self._look(passed_over)

    def _look(self, picture: Picture) -> Look:
        self._motion = Motion(picture, self._motion)
        look = Look(picture.time, self._motion)
        self._follow_all(picture, look)
        self._search_for_more(picture, look)
        picture.release()
        if self._hindsight:
            self._recent.append((picture, look))
            most = _HINDSIGHT_PIXELS // math.prod(picture.size)
            while len(self._recent) > most or self._recent[0][1].time < look.time - _HINDSIGHT:
                self._recent.popleft()
        return look

    def _follow_all(self, picture: Picture, look: Look) -> None:
        found = [(person, seen) for person in self._people if (seen := self._follow(person, picture))]
        # Where two people cross, both squares may show the one in front. The colours tell who that is.
        found.sort(key=lambda each: (not each[0].is_verified, difference(each[0].colours, each[1].colours)))
        for person, sighting in found:
            if any(self._same_body(sighting, other) for other in look.sightings):
                if not person.is_verified:
                    self._people.remove(person)
                continue
            if sighting.is_verified and not person.is_verified:
                self._follow_back(person.as_first_found())
            person.update(picture.time, sighting)
            look.sightings.append(sighting)
        self._people = [person for person in self._people if person.is_worth_following(picture.time)]

    def _follow(self, person: _Person, picture: Picture) -> Sighting | None:
        square = person.square_at(picture.time)
        if not _touches(square, picture):
            return None
        pose = self._settled(_backdrop(picture, person.pose), square)
        if pose is None or person.needs_second_opinion(pose, picture.time):
            person.last_doubted = picture.time
            other = self._found_near(person, picture)
            if other and (pose is None or other.score > pose.score - _SAME_SCORE):
                pose = other
        # After a gap, whatever is found may be something else.
        is_verified = person.is_verified and abs(picture.time - person.time) < _BRIEFLY
        return self._sighting(picture, pose, is_verified) if pose else None

    def _found_near(self, person: _Person, picture: Picture) -> Pose | None:
        """Anywhere from where they were last seen to where they were heading."""
        last, guess = person.pose.square, person.square_at(picture.time)
        way = math.dist(last[:2], guess[:2])
        tile = Square((last.x + guess.x) / 2, (last.y + guess.y) / 2, 1.3 * last.side + way)
        for square in self._estimator.find(picture, tile):
            if math.dist(square[:2], tile[:2]) < 0.3 * last.side + way / 2:
                return self._confirmed(picture, square, _DOUBTFUL)
        return None

    def _sighting(self, picture: Picture, pose: Pose, is_verified: bool = False) -> Sighting:
        if not is_verified and pose.score >= _SURE:
            is_verified = self._is_all_that_moves(picture, pose) or self._is_detected(picture, pose)
        return Sighting(pose, self._palette.colours(picture, pose.points), is_verified)

    def _is_all_that_moves(self, picture: Picture, pose: Pose) -> bool:
        """The detector never sees some people, whose face is blurred or turned away."""
        if not self._motion or any(person.is_verified for person in self._people):
            return False
        is_now = self._motion.time == picture.time
        return is_now and self._motion.is_only_around(pose.points)

    def _is_detected(self, picture: Picture, pose: Pose) -> bool:
        # From one look to the next, the detector is shown the person larger and smaller.
        tile = pose.square._replace(side=next(self._zooms) * pose.square.side)
        return any(_alike(each, pose.square, slack=2) for each in self._estimator.find(picture, tile))

    def _search_for_more(self, picture: Picture, look: Look) -> None:
        searches = 1
        if self._search is None:
            self._search, searches = Search(picture.size), _FIRST_SEARCHES
        self._search.notice(look.time, look.motion, [each.pose for each in look.sightings])
        while searches and len(look.sightings) < self._settings.people:
            tile = self._search.next_tile(eager=not look.sightings)
            if tile is None:
                return
            searches -= 1
            for square in self._candidates(picture, tile, look):
                pose = self._confirmed(picture, square, _LIKELY)
                if pose and self._add(picture, pose, look):
                    searches += 2 * look.sightings[-1].is_verified  # people come in groups

    def _candidates(self, picture: Picture, tile: Square, look: Look) -> Iterable[Square]:
        # A detector tends to report only the plainest person, so those who are known are painted over.
        known = [(each.pose.points, each.pose.square.side / 16) for each in look.sightings]
        squares = self._estimator.find(picture.covering(known), tile)[: self._settings.people]
        is_vacant = all(math.dist(tile[:2], each.pose.square[:2]) > tile.side / 2 for each in look.sightings)
        if not squares and is_vacant and tile.side >= min(picture.size):
            return [tile._replace(side=1.2 * tile.side)]  # it misses people who fill the picture, or lie
        return [
            square for square in squares if not any(_alike(square, s.pose.square) for s in look.sightings)
        ]

    def _add(self, picture: Picture, pose: Pose, look: Look) -> bool:
        """Whether the pose is news: of somebody new, or better than the one that they had."""
        sighting = self._sighting(picture, pose)
        if not self._insert(sighting, look):
            return False
        in_view = [each.pose for each in look.sightings]
        self._people = [each for each in self._people if each.time < look.time or each.pose in in_view]
        self._people.append(_Person(look.time, sighting))
        if sighting.is_verified:
            self._follow_back(_Person(look.time, sighting))
        return True

    def _follow_back(self, person: _Person) -> None:
        misses, start = 0, person.time
        for picture, look in reversed(self._recent):
            if look.time >= start:
                continue
            seen = self._follow(person, picture)
            picture.release()
            if seen and self._insert(seen, look):
                person.update(look.time, seen)
                misses = 0
            elif (misses := misses + 1) == 3:
                return

    def _insert(self, new: Sighting, look: Look) -> bool:
        """A pose that was followed for long can drift off all but the head. A fresh one then replaces it."""
        twins = [each for each in look.sightings if self._same_body(new, each)]
        if not all(_is_better(new, old) for old in twins):
            return False
        if len(look.sightings) - len(twins) >= self._settings.people:
            return False
        look.sightings[:] = [*(each for each in look.sightings if each not in twins), new]
        return True

    def _same_body(self, one: Sighting, other: Sighting) -> bool:
        first, second = one.pose, other.pose
        small, large = sorted((first.square.side, second.square.side))
        if np.linalg.norm(self._head @ (first.points - second.points)) < _SAME_HEAD * large:
            return True
        # To the nearest joint, since two poses of one body may differ in what is left and what is right.
        gaps = np.linalg.norm(first.points[:, None] - second.points, axis=2)
        limit = _SAME_BODY * small if one.is_verified and other.is_verified else 2 * _SAME_BODY * large
        return min(gaps.min(axis=0).mean(), gaps.min(axis=1).mean()) < limit

    def _settled(self, picture: Picture, square: Square) -> Pose | None:
        """A pose from a square that fitted it badly is estimated again."""
        pose = self._estimator.pose(picture, square)
        if pose and not _alike(pose.square, square):
            pose = self._estimator.pose(picture, pose.square)
        return pose if pose and _is_possible(pose, picture) else None

    def _confirmed(self, picture: Picture, square: Square, least_score: float) -> Pose | None:
        """A new person's pose must be found again in the very square that it asks for."""
        first = self._settled(picture, square)
        pose = self._estimator.pose(_backdrop(picture, first), first.square) if first else None
        if first and pose and pose.score >= least_score and _alike(pose.square, first.square):
            return pose if _is_possible(pose, picture) else None
        return None


def _alike(first: Square, second: Square, slack: int = 1) -> bool:
    return (
        math.dist(first[:2], second[:2]) < 0.12 * slack * second.side
        and 0.8**slack < first.side / second.side < 1.25**slack
        and math.cos(first.angle - second.angle) > math.cos(math.radians(25 * slack))
    )


def _is_better(new: Sighting, old: Sighting) -> bool:
    if not (new.is_verified and old.is_verified):
        return new.is_verified
    return not _alike(new.pose.square, old.pose.square) and new.pose.score >= old.pose.score - _SAME_SCORE


def _touches(square: Square, picture: Picture) -> bool:
    reach = square.side / 2
    return -reach < square.x < picture.size[0] + reach and -reach < square.y < picture.size[1] + reach


def _is_possible(pose: Pose, picture: Picture) -> bool:
    in_view = (picture.holds(pose.points) & (pose.confidences > 0.5)).mean()
    return in_view >= 0.25 and 8 < pose.square.side < 8 * max(picture.size)


def _backdrop(picture: Picture, pose: Pose) -> Picture:
    """A repeated edge helps with people who touch it, but its streaks can pass for most of a body."""
    return picture if picture.holds(pose.points).mean() >= 0.75 else picture.on_black()
