HOURLY_RATE = 45


def repair_quote(hours: float, parts: float = 0) -> str:
    return f"The repair costs {hours * HOURLY_RATE + parts:g} euros."
