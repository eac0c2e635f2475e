"""Split a signal into its rising and falling strokes, compiled."""

from numba import njit

from jointlab.data import Array


@njit(cache=True)
def find_strokes(value: Array, threshold: float, strokes: Array) -> int:
    """Fill rows of `strokes`, and return how many: first value, last value, and halfway index.

    A stroke ends once the signal has come back by more than `threshold`, or at the last sample.
    The halfway index is fractional: where the signal passes the middle of its travel.
    """
    count, begin, extreme, direction = 0, 0, 0, 0.0
    lowest, highest = 0, 0
    for index in range(1, len(value) + 1):
        if index < len(value):
            if direction == 0:
                lowest = index if value[index] <= value[lowest] else lowest
                highest = index if value[index] >= value[highest] else highest
                if value[highest] - value[lowest] > threshold:
                    begin, extreme = min(lowest, highest), index
                    direction = 1.0 if index == highest else -1.0
                continue
            change = direction * (value[index] - value[extreme])
            if change > 0:
                extreme = index
            if change >= -threshold:
                continue
        elif direction == 0:
            break
        middle = (value[begin] + value[extreme]) / 2
        after = begin + 1
        while direction * (value[after] - middle) < 0:
            after += 1
        strokes[count, 0], strokes[count, 1] = value[begin], value[extreme]
        strokes[count, 2] = after - (value[after] - middle) / (value[after] - value[after - 1])
        count += 1
        begin, extreme, direction = extreme, index, -direction
    return count
