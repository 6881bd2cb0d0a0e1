"""Prices for a small shop. Its tests pass, and they run nearly every line."""

FREE_SHIPPING_FROM = 50


def discount(price: float, member: bool) -> float:
    if member and price > 100:
        return price * 0.5
    return price


def shipping(price: float) -> float:
    return 0 if price >= FREE_SHIPPING_FROM else 4


def refund(price: float, days_since_order: int) -> float:
    if days_since_order > 30:
        raise ValueError("too late for a refund")
    return price - shipping(price)
