"""Giving decoded frames their true numbers and times, when some frames are lost.

Each packet books a slot at its timestamp, and each decoded frame takes one. Slots that no frame
takes are normal: a second field, a hidden reference frame, the lead-in of a cut. So they count as
lost frames only between a sign of damage and the next key frame.
"""

import heapq
from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """Where a decoded frame belongs."""

    index: int
    time: float  # seconds from the first frame
    lost: range  # the numbers of the frames that were lost just before it


class Numbering:
    """Timestamps are in ticks of `tick` seconds; `interval` is the usual seconds between frames."""

    def __init__(self, tick: float, interval: float, *, has_index: bool) -> None:
        self.unexplained = 0  # slots between two frames that went unused with no sign of damage
        self._has_index = has_index  # so that even a damaged packet books its slot
        self._tick = tick
        self._interval = interval
        self._slots: list[int] = []  # a heap
        self._failed: set[int] = set()
        self._damage_at: int | None = None  # the latest timestamp with a sign of damage
        self._hole = False
        self._next_index = 0
        self._previous: int | None = None  # the timestamp of the last frame, good or lost
        self._time = 0.0  # of that frame

    def expect(self, stamp: int) -> None:
        """Books the slot of a packet."""
        heapq.heappush(self._slots, stamp)

    def fail(self, stamp: int) -> None:
        """Notes that a booked packet is damaged."""
        self._failed.add(stamp)
        self._note_damage(stamp)
        if not self._has_index:
            self._hole = True

    def is_lost(self, stamp: int, *, is_key: bool, in_order: bool) -> bool:
        """Whether a picture is of a damaged packet, or one that damage has held back too long."""
        if stamp in self._failed:
            return True
        is_late = in_order and self._previous is not None and stamp <= self._previous
        return is_late and self._damage_at is not None and not is_key

    def hole_before(self, stamp: int) -> None:
        """Notes that packets may be missing before this one. Only their time tells how many."""
        self._hole = True
        self._note_damage(stamp)

    def place(self, stamp: int, *, is_key: bool, in_order: bool) -> Place:
        """Gives a good frame its slot. `stamp` is its packet's.

        That is its own slot if the stamps are `in_order` of showing. AVI and raw streams stamp
        packets in order of decoding, which only a key frame is sure to share.
        """
        first_lost = self._next_index
        starts_again = self._previous is not None and stamp < self._previous
        while self._slots and self._is_unused(self._slots[0], stamp, is_key, in_order):
            unused = heapq.heappop(self._slots)
            # Across a hole, the next good frame's time does the counting.
            counted_by_time = self._hole and self._previous is not None
            if self._damage_at is not None and not counted_by_time:
                # After damage, a decoder may give a frame before an earlier one's packet is booked.
                if self._previous is not None and unused < self._previous <= stamp:
                    self._next_index += 1  # The clock has passed that slot already.
                else:
                    self._advance(unused)
            elif self._damage_at is None and self._previous is not None:
                self.unexplained += 1
        has_slot = bool(self._slots) and (self._slots[0] == stamp or not in_order)
        self._advance(heapq.heappop(self._slots) if has_slot else stamp)
        if is_key and self._damage_at is not None and (stamp >= self._damage_at or starts_again):
            self._damage_at = None
            self._hole = False
            self._failed.clear()
        index = self._next_index - 1
        return Place(index, self._time, lost=range(first_lost, index))

    def is_waiting(self) -> bool:
        """Whether some packet has not yet given its frame."""
        return bool(self._slots)

    def lost_at_end(self) -> range:
        """The numbers of the frames that were lost after the last good one."""
        left = 0 if self._damage_at is None else len(self._slots)
        return range(self._next_index, self._next_index + left)

    def _is_unused(self, slot: int, stamp: int, is_key: bool, in_order: bool) -> bool:
        """Whether the frame of the packet at `stamp` shows that none will take `slot`."""
        if in_order:
            return slot < stamp
        return slot in self._failed or (is_key and slot < stamp)

    def _note_damage(self, stamp: int) -> None:
        self._damage_at = stamp if self._damage_at is None else max(self._damage_at, stamp)

    def _advance(self, stamp: int) -> None:
        """Moves the count and the clock on to the frame at `stamp`."""
        steps = 1
        if self._previous is not None:
            elapsed = (stamp - self._previous) * self._tick
            # Joined recordings start their clocks again.
            self._time += elapsed if elapsed > 0 else self._interval
            if self._hole:
                steps = max(1, round(elapsed / self._interval))
        self._next_index += steps
        self._previous = stamp
