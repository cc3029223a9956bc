"""Repairs of time stamps, for clocks that wrap, repeat, are rounded or step back."""

import numpy as np

_DAYS = (86_400.0, 86_400e3, 86_400e4)  # In seconds, in milliseconds and in Xsens's ticks.
_STEPS_SEEN = 50_000


def usual_step(stamps: np.ndarray) -> float:
    """The mean step between stamps, leaving out gaps. It is 0 if they do not mostly advance.

    A median would take 600 Hz stamps that are rounded to milliseconds for 500 Hz.
    """
    steps = np.diff(stamps[:_STEPS_SEEN])
    if (steps > 0).sum() <= (steps < 0).sum():
        return 0.0
    longest = 2.5 * np.percentile(steps[steps > 0], 80, method="lower")
    return max(float(steps[np.abs(steps) <= longest].mean()), 0.0)


def unwrap(stamps: np.ndarray) -> np.ndarray:
    """Undo the overflows of a clock that wraps at a power of two or of ten, or once a day."""
    steps = np.diff(stamps)
    top = stamps.max()
    if top < 9 or (steps >= 0).all():
        return stamps
    moduli = [day for day in _DAYS if day > top]
    if (stamps == np.round(stamps)).all():
        moduli += [base ** np.ceil(np.log(top + 0.5) / np.log(base)) for base in (2.0, 10.0)]
    modulus = min(moduli, default=np.inf)
    wraps = np.concatenate([[0], np.cumsum(steps < -0.75 * modulus)])
    return stamps + modulus * wraps if wraps[-1] else stamps


def spread_repeats(stamps: np.ndarray) -> np.ndarray:
    """Space out samples that share a stamp, as a coarse clock or a radio's bursts leave them."""
    changes = stamps[1:] != stamps[:-1]
    if changes.all() or not changes.any():
        return stamps
    first = np.append(0, np.flatnonzero(changes) + 1)
    counts = np.diff(first, append=len(stamps))
    steps = np.diff(stamps[first]) / counts[:-1]
    usual = np.median(steps[1:] if len(steps) > 1 else steps)
    gap = (steps <= 0) | (steps > 2 * usual)  # A gap after a burst stays a gap.
    starts = stamps[first]
    if counts[0] < counts[1] and steps[0] * counts[0] < 1.5 * usual * counts[1]:
        # The recording began part of the way through a tick of the clock.
        starts[0], gap[0] = starts[1] - usual * counts[0], True
    steps = np.append(np.where(gap, usual, steps), usual)
    run = np.repeat(np.arange(len(first)), counts)
    spread = starts[run] + (np.arange(len(stamps)) - first[run]) * steps[run]
    return spread + (stamps[0] - spread[0])


def undo_rounding(stamps: np.ndarray) -> np.ndarray:
    """Even out the stamps of a steady camera that were rounded, as 600 Hz is to 2, 1, 2 ms.

    No stamp moves by as much as the rounding could have moved it.
    """
    steps = np.diff(stamps[:_STEPS_SEEN])
    if not (step := usual_step(stamps)):
        return stamps
    tick = 1.0 if step > 0.5 else 1e-3  # Whole numbers, or seconds with three decimals.
    is_rounded = np.abs(steps / tick - np.round(steps / tick)).max() < 0.01
    if not (is_rounded and 0.5 < step / tick < 10 and 0.1 < step / tick % 1 < 0.9):
        return stamps
    steps = np.diff(stamps)
    samples = np.where(np.abs(steps - step) < tick, 1, np.round(steps / step))
    error = stamps - stamps[0] - step * np.append(0, np.cumsum(samples))
    drift = np.convolve(np.pad(error, 15, "reflect"), np.full(31, 1 / 31), "valid")
    return stamps + np.clip(drift - error, -0.45 * tick, 0.45 * tick)


def row_counter(line: np.ndarray) -> np.ndarray:
    """Stamps for a table with no clock, from its rows' lines.

    One empty row is taken for layout, and a run of them for samples that were lost.
    """
    steps = np.diff(line, prepend=line[0])
    return np.cumsum(np.where(steps == 2, 1, steps), dtype=float)


def in_order(time: np.ndarray) -> np.ndarray:
    """Which samples (N,) are later than all those before them."""
    return np.append(True, time[1:] > np.maximum.accumulate(time)[:-1])
